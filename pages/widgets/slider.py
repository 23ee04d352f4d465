"""The slider. Streamlit's own redraws the page when it is let go; ours lets a result follow the thumb."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.methods.parameters import Parameter, Value

from ..session.state import session
from . import live


@dataclass
class _Listening:
    parameter: Parameter
    on_change: Callable[[Any], None]
    serial: int = 0  # the browser counts a slider's moves; this is the last that was heard


def _sliders() -> dict[str, _Listening]:
    sliders: dict[str, _Listening] = session().choices.setdefault("sliders", {})
    return sliders


def described(parameter: Parameter, value: Value) -> dict[str, Any]:
    """What range.js draws. Each option is the word that a move sends, and how it is shown."""
    # A link or a run file may hold a value between two stops.
    options = [*parameter.words, *sorted({*parameter.stops, *([] if isinstance(value, str) else [value])})]
    return {
        "label": parameter.label,
        "help": parameter.help,
        "options": [(str(option), parameter.show(option)) for option in options],
        "value": str(options[options.index(value)]),  # the stop's own word: 1 is 1.0
    }


def slider(parameter: Parameter, value: Value, on_change: Callable[[Any], None], key: str, note: str = "") -> None:
    """It shows `value`, and hands the user's moves to `on_change`. `note` follows the label."""
    heard = _sliders().setdefault(key, _Listening(parameter, on_change))
    heard.parameter, heard.on_change = parameter, on_change
    data = {**described(parameter, value), "note": note, "key": key, "tab": session().tab, "serial": heard.serial}
    live.mount(f"slider-{key}", data, "slider", move=lambda sent: move(key, sent["word"], sent["serial"]))


def move(key: str, word: str, serial: int) -> None:
    """A move may arrive twice, from the slider's own request and with the redraw, or after a later one."""
    with session().store.lock:
        if (heard := _sliders().get(key)) and serial > heard.serial:
            heard.serial = serial
            heard.on_change(heard.parameter.check(word))
