"""What a slider on the Run page asks for while it moves: the verdict and the main figures of the new setting.

The move takes effect here, and its job is the page's own, so the redraw that follows finds both in place.
"""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ..session import running
from ..session.state import TABS, acting_for
from ..widgets import live, slider
from .drawn import in_view
from .results import live_parts

PATIENCE = 1.5  # seconds. Past it a held slider asks again, and otherwise the redraw shows progress and Cancel.


def _first_look(request: Request) -> Response:
    """Where it gives no parts, the redraw will say why."""
    tab, asked = TABS.get(request.headers.get("Halflabel-Tab", "")), request.query_params
    if tab is None or tab.page != "run" or not tab.opened:
        return JSONResponse({})
    with acting_for(tab):
        try:
            slider.move(asked["slider"], asked["word"], int(asked["serial"]))
        except (KeyError, ValueError):
            return JSONResponse({}, 400)
        running.collect()
        if job := running.start(0):
            job.wait(PATIENCE)
        view, old = in_view()
        if view and not old:
            return JSONResponse({"parts": live_parts(view)}, headers=live.UNPACKED)
        return JSONResponse({"working": bool(job and job.status == "running")})


ROUTE = Route("/{base:path}first-look", _first_look, methods=["POST"])
