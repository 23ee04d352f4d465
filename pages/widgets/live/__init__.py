"""A figure that stays on the page and is updated in place. Pages reach it through `show.figure`.

The scripts beside this file, and plotly.js from the installed package, are served by `ROUTE`.
"""

import time
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
import xxhash
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

_FOLDER = Path(__file__).parent
_OURS = sorted(_FOLDER.rglob("*.js"))
_SCRIPTS = {path.relative_to(_FOLDER).as_posix(): str(path) for path in _OURS}
_SCRIPTS["plotly.js"] = str(files("plotly") / "package_data" / "plotly.min.js")
# It is part of the scripts' address, so that a browser can keep them for good and still sees an upgrade.
_VERSION = xxhash.xxh32_hexdigest(plotly.__version__.encode() + b"".join(path.read_bytes() for path in _OURS))
# Streamlit runs a component's script from a blob, which cannot import its neighbours. So that script is only this.
_LOADER = """
const script = import(new URL("live-chart/{version}/{script}", document.baseURI));
export default async component => (await script).default(component);
"""


def _script(request: Request) -> Response:
    if path := _SCRIPTS.get(request.path_params["name"]):
        return FileResponse(path, media_type="text/javascript", headers={"Cache-Control": "max-age=31536000"})
    return Response(status_code=404)


ROUTE = Route("/{base:path}live-chart/{version}/{name:path}", _script)


def mount(key: str, data: dict[str, Any], folder: str = "", **listeners: Callable[[Any], None] | None) -> None:
    """Give `data` to chart.js, or to the main.js of `folder`, whose main.css is kept apart from the page's styles.

    Each listener is called, before the next redraw, with what the event of its name sent.
    """
    key = key.replace("__", "_-")  # Streamlit keeps a double underscore for itself
    heard = {event: listener for event, listener in listeners.items() if listener}
    callbacks: dict[str, Any] = {f"on_{event}_change": partial(_tell, key, event, heard[event]) for event in heard}
    js = _LOADER.format(version=_VERSION, script=f"{folder}/main.js" if folder else "chart.js")
    css = (_FOLDER / folder / "main.css").read_text("utf-8") if folder else None
    component = st.components.v2.component(f"live_{folder or 'chart'}", js=js, css=css, isolate_styles=bool(folder))
    component(key=key, data={**data, "events": list(heard)}, **callbacks)


def recall(earlier: list[dict[str, Any]]) -> None:
    """Give recall.js the earlier results that one slider leads back to. Call it after their verdict and figures."""
    js = _LOADER.format(version=_VERSION, script="recall.js")
    # With the time it differs at each redraw, so the script always hears that the server has answered.
    data = {"earlier": earlier, "time": time.time()}
    st.components.v2.component("live_recall", js=js, isolate_styles=False)(key="recall", data=data)


def _tell(key: str, event: str, listener: Callable[[Any], None]) -> None:
    listener(st.session_state[key][event]["value"])
