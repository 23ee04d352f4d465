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

PATIENCE = 1.5  # seconds. Past it the redraw takes over, which has a progress bar and Cancel.


def _first_look(request: Request) -> Response:
    """Where it gives nothing, the redraw will say why."""
    tab, asked = TABS.get(request.headers.get("Halflabel-Tab", "")), request.query_params
    if tab is None or tab.page != "run" or not tab.opened:
        return JSONResponse(None)
    with acting_for(tab):
        try:
            slider.move(asked["slider"], asked["word"], int(asked["serial"]))
        except (KeyError, ValueError):
            return JSONResponse(None, 400)
        running.collect()
        if job := running.start(0):
            job.wait(PATIENCE)
        view, old = in_view(job)
        return JSONResponse(live_parts(view) if view and not old else None, headers=live.UNPACKED)


ROUTE = Route("/{base:path}first-look", _first_look, methods=["POST"])
