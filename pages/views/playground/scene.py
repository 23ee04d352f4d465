"""A simulated scene with its controls. The words of the address say what it shows."""

from collections.abc import Callable, Mapping
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from engine.cache import digest
from engine.errors import HalflabelError, plain
from engine.methods import METHODS
from engine.playground.setup import SCENE_KINDS, Setup

from ...session.state import session
from ...widgets import live
from ...widgets.slider import described


def _film(request: Request) -> Response:
    """A film follows from its words alone. So the page can draw it first, and leave Streamlit's redraw for later."""
    words = dict(request.query_params)
    try:
        return JSONResponse({"film": Setup.of(words).film(), "key": digest(words)}, headers=live.UNPACKED)
    except HalflabelError:
        return JSONResponse(None)  # the redraw will say why


ROUTE = Route("/{base:path}playground-film", _film)


def _choice(name: str, options: Mapping[str, str], value: str, keeps: list[str]) -> dict[str, Any]:
    """`keeps` names the only words that outlast a change of it."""
    return {"name": name, "label": name.capitalize(), "options": list(options.items()), "value": value, "keeps": keeps}


def _controls(setup: Setup) -> dict[str, Any]:
    methods = {key: method.name for key, method in METHODS.items()}
    choices = [
        _choice("method", methods, setup.method.key, ["scene"]),
        _choice("scene", SCENE_KINDS, setup.kind, ["method"]),
    ]
    sliders = [{"name": parameter.name, **described(parameter, value)} for parameter, value in setup.sliders]
    if setup.experiment.labels_per_class:
        each = len(setup.dataset.label_names) / setup.dataset.n_samples
        sliders[0]["options"] = [(n, f"{n} ({1 - each * int(n):.0%} hidden)") for n, _ in sliders[0]["options"]]
    return {"choices": choices, "sliders": sliders, "draw": setup.changes["draw"]}


def show_scene(words: Mapping[str, str], on_change: Callable[[dict[str, str]], None], talk: bool = False) -> Setup:
    """In the `talk` it has no controls, and only clicks on its points change it."""
    state = session().choices.setdefault("playground", {"serial": 0, "problem": ""})

    def hear(sent: Mapping[str, Any]) -> None:
        state.update(serial=sent["serial"], problem="")
        wanted = {str(name): str(word) for name, word in sent["words"].items()}
        try:
            Setup.of(wanted).film()
            on_change(wanted)
        except HalflabelError as error:  # the picture stays as it was
            state["problem"] = plain(error)

    setup, problem = Setup.of(words), state.pop("problem", "")
    try:
        film = setup.film()
    except HalflabelError as error:
        words = {"method": setup.method.key, "scene": setup.kind}
        setup, problem = Setup.of(words), f"Part of this link could not be used. {plain(error)}"
        film = setup.film()
    words = {"method": setup.method.key, **words}
    data = {
        "film": film,
        "key": digest(words),
        "story": f"{setup.method.key} {setup.kind}",
        "words": words,
        "serial": state["serial"],
        "lesson": f"Simulated data. {setup.demo.says}",
        "problem": problem,
        **({"talk": True} if talk else _controls(setup)),
    }
    live.mount("playground", data, "playground", words=hear)
    return setup
