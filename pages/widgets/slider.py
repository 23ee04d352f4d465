"""The slider. Streamlit's own redraws the page when it is let go; ours lets a result follow the thumb."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from engine.methods.parameters import Parameter, Value

from ..session import address
from ..session.state import session
from . import live


@dataclass
class _Listening:
    on_change: Callable[[Any], None]
    values: dict[str, Value] = field(default_factory=dict)  # by word, all that it has offered
    serial: int = 0  # the browser counts a slider's moves; this is the last that was heard


def _sliders() -> dict[str, _Listening]:
    sliders: dict[str, _Listening] = session().choices.setdefault("sliders", {})
    return sliders


def _options(parameter: Parameter, value: Value) -> list[Value]:
    """A link or a run file may hold a value between two stops."""
    return [*parameter.words, *sorted({*parameter.stops, *([] if isinstance(value, str) else [value])})]


def described(parameter: Parameter, value: Value) -> dict[str, Any]:
    """What range.js draws. Each option is the word that a move sends, and how it is shown."""
    options = _options(parameter, value)
    return {
        "label": parameter.label,
        "help": parameter.help,
        "options": [(str(option), parameter.show(option)) for option in options],
        "value": str(options[options.index(value)]),  # the stop's own word: 1 is 1.0
    }


def slider(
    parameter: Parameter,
    value: Value,
    on_change: Callable[[Any], None],
    key: str,
    note: str = "",
    followed: bool = False,
) -> None:
    """It shows `value`, and hands the user's moves to `on_change`. `note` follows the label.

    A slider that sets the experiment is `followed`: by the Run page's result, while it is held.
    """
    heard = _sliders().setdefault(key, _Listening(on_change))
    heard.on_change = on_change
    heard.values |= {str(option): option for option in _options(parameter, value)}
    data = {"note": note, "followed": followed, "key": key, "tab": session().tab, "serial": heard.serial}
    data |= described(parameter, value)
    live.mount(f"slider-{key}", data, "slider", move=lambda sent: move(key, sent["word"], sent["serial"]))


def number_in_address(parameter: Parameter) -> int:
    """A slider over whole numbers, whose value the page's address holds under its name. It gives that value."""
    name, default = parameter.name, parameter.default
    value = int(address.get(name) if address.get(name) in map(str, parameter.stops) else default)
    slider(parameter, value, lambda new: address.put(**{name: None if new == default else new}), name)
    return value


def move(key: str, word: str, serial: int) -> None:
    """A move may arrive twice, from the slider's own request and with the redraw, or after a later one."""
    with session().store.lock:
        if (heard := _sliders().get(key)) and serial > heard.serial:
            heard.serial = serial
            if word in heard.values:
                heard.on_change(heard.values[word])
