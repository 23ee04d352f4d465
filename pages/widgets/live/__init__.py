"""Components that stay on the page and are updated in place: figures, sliders, the verdict and the playground.

The scripts beside this file, and plotly.js from the installed package, are served by `ROUTE`.
"""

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
UNPACKED = {"Content-Encoding": "identity"}  # for what a component fetches: compressing takes longer than sending


def _script(request: Request) -> Response:
    if path := _SCRIPTS.get(request.path_params["name"]):
        return FileResponse(path, media_type="text/javascript", headers={"Cache-Control": "max-age=31536000"})
    return Response(status_code=404)


ROUTE = Route("/{base:path}live-chart/{version}/{name:path}", _script)


def mount(key: str, data: dict[str, Any], name: str = "chart", **listeners: Callable[[Any], None] | None) -> None:
    """Give `data` to NAME.js, or to NAME/main.js, whose main.css is kept apart from the page's styles.

    Each listener is called, before the next redraw, with what the event of its name sent.
    """
    key = key.replace("__", "_-")  # Streamlit keeps a double underscore for itself
    heard = {event: listener for event, listener in listeners.items() if listener}
    callbacks: dict[str, Any] = {f"on_{event}_change": partial(_tell, key, event, heard[event]) for event in heard}
    apart = f"{name}.js" not in _SCRIPTS
    js = _LOADER.format(version=_VERSION, script=f"{name}/main.js" if apart else f"{name}.js")
    css = (_FOLDER / name / "main.css").read_text("utf-8") if apart else None
    component = st.components.v2.component(f"live_{name}", js=js, css=css, isolate_styles=apart)
    component(key=key, data={**data, "events": list(heard)}, **callbacks)


def _tell(key: str, event: str, listener: Callable[[Any], None]) -> None:
    if sent := st.session_state[key][event]:
        listener(sent["value"])
