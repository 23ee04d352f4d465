"""An upload's receipt: questions and things to check, then the sheet to point at, and what was read."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from engine.data.recipe import SCALES
from engine.data.roles import ROLES
from engine.errors import plain
from engine.storage.uploads import Reading

from ..session.state import session
from ..widgets import controls, text
from . import sheet

_MOST_OPTIONS = 1000  # a browser chokes on a list of 60,000 genes; other names can be typed
_NEVER_NONE = ("sheet", "positive", "layer", "object", "encoding")
_IN_VIEW = ("samples_in", "transform", "sheet", "layer", "object", "encoding", "join", "keep_class")
_ELSEWHERE = ("descriptors", "identity", "model")  # see `proteins`
_STEPS = {
    "detection-limits": "<LOD is low",
    "log": "logarithm",
    "log-cpm": "log-CPM",
    "arcsinh": "arcsinh",
    "clr": "centred log-ratio",
    "drop-missing": "drop mostly missing",
    "impute-low": "fill gaps with low values",
}
_ANSWERS: dict[str, dict[str, Any]] = {
    "minus_one": {"-1 is a class, or “no”": "class", "-1 is unknown": "unknown"},
    "absent": {"Absent means no": "no", "Absent is unknown": "unknown"},
}


def _set(reading: Reading, role: str, value: Any) -> None:
    session().read_again(reading, sheet.with_role(reading.receipt, role, value))


def _options(offered: Sequence[str], chosen: Sequence[str]) -> list[str]:
    half = _MOST_OPTIONS // 2
    return list(dict.fromkeys([*offered[:half], *offered[-half:], *chosen]))


def _steps(reading: Reading, name: str, help: str) -> None:
    def change(steps: list[str]) -> None:
        replaced = [step for step in steps if step in SCALES][:-1]  # a new scale takes the place of the old
        _set(reading, name, ",".join(step for step in steps if step not in replaced) or "none")

    chosen = [step for step in reading.receipt.choices[name].value.split(",") if step in _STEPS]
    shared = controls.mirror(f"role-{name}-{reading.tag}", chosen, change)
    st.multiselect(
        ROLES[name].title, list(_STEPS), format_func=_STEPS.__getitem__, placeholder="as they are", help=help, **shared
    )


def _control(name: str, reading: Reading) -> None:
    receipt = reading.receipt
    role, choice = ROLES[name], receipt.choices[name]
    value, help = receipt.roles.get(name, choice.value), role.help[0].upper() + role.help[1:] + "."
    if role.kind == "steps":
        _steps(reading, name, "One change of scale, and what to do about gaps. Gaps are filled inside each split.")
        return
    shared = {
        "help": help,
        **controls.mirror(f"role-{name}-{reading.tag}", value, lambda new: _set(reading, name, new)),
    }
    typed = len(choice.options) > _MOST_OPTIONS or name in ("features", "encoding", "skip")
    if role.kind == "switch":
        st.toggle(role.title, **shared)
    elif role.kind == "count":
        st.number_input(role.title, min_value=0, step=1, **shared)
    elif role.kind == "word":
        st.selectbox(role.title, role.words, **shared)
    elif role.kind == "name":
        options = _options(choice.options if name in _NEVER_NONE else ["", *choice.options], [value])
        st.selectbox(role.title, options, format_func=lambda x: x or "none", accept_new_options=typed, **shared)
    else:
        empty = "all measurements" if name == "features" else "none"
        st.multiselect(
            role.title, _options(choice.options, value), placeholder=empty, accept_new_options=typed, **shared
        )


def _buttons(reading: Reading, role: str, answers: Mapping[str, Any]) -> None:
    for number, (label, value) in enumerate(answers.items()):
        key = f"answer-{role}-{number}-{reading.tag}"
        words = f"Predict {text.code(label)}" if role == "target" and value else label  # those are the user's words
        st.button(words, key, on_click=_set, args=(reading, role, value))


def problem(reading: Reading) -> None:
    """Why the files could not be read or, if that is a question, its answers."""
    question = reading.receipt.question
    text.notice(reading.problem, "warning" if question else "error")
    if question:
        with st.container(horizontal=True):
            _buttons(reading, question.role, question.answers)


def checks(reading: Reading) -> None:
    receipt, asked = reading.receipt, set[str]()
    with st.container(key="checks", gap="xsmall"):
        for note in dict.fromkeys(note for note in receipt.entries if note.level == "check"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.notice(plain(note.text), "warning")
                if note.role not in asked and note.role in receipt.choices:
                    group = note.role == "group" and receipt.choices["group"].value
                    answers = {"Yes, keep them together": group, "No, they are independent": ""}
                    _buttons(reading, note.role, answers if group else _ANSWERS.get(note.role, {}))
                asked.add(note.role)


def _grid(names: list[str], reading: Reading) -> None:
    for start in range(0, len(names), 2):
        for place, name in zip(st.columns(2, vertical_alignment="top"), names[start : start + 2], strict=False):
            with place:
                _control(name, reading)


def _sheets(reading: Reading) -> None:
    receipt, change = reading.receipt, partial(session().read_again, reading)
    corners = {"file": receipt.corner, "facts": receipt.facts}
    titles = {"file": receipt.corner.file if receipt.corner else "", "facts": "About the samples"}
    shown = {name: corner for name, corner in corners.items() if corner}
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if shown:
            text.caption("This is how your file was read. Click any cell to say what its column or row is.")
        if receipt.roles:
            undo, key = partial(change, {}), f"undo-{reading.tag}"
            st.button("Undo my changes", key, on_click=undo, type="tertiary", icon=":material/undo:")
    widths = [min(len(corner.columns) + 1, 8) for corner in shown.values()]
    for place, (name, corner) in zip(st.columns(widths or 1), shown.items(), strict=False):
        with place:
            text.heading(titles[name])
            sheet.show(receipt, corner, change, f"sheet-{name}-{reading.tag}")


def show(reading: Reading) -> None:
    receipt = reading.receipt
    _sheets(reading)
    names = [name for name in ROLES if name in receipt.choices and name not in _ELSEWHERE]
    told, guessed = st.columns([3, 2], gap="large")
    if facts := [note for note in receipt.notes if not reading.dataset or note not in receipt.cautions]:
        with told.container(key="receipt" if reading.dataset else "receipt-failed"):
            text.heading("What was read" if reading.dataset else "How far reading got")
            text.bullets(map(plain, facts))
    with guessed:
        _grid([name for name in _IN_VIEW if name in names], reading)
        if others := [name for name in names if name not in _IN_VIEW]:
            with st.expander("More: any column by name, separators"):
                _grid(others, reading)
