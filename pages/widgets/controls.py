"""Settings, drawn from their `Parameter` data. No control knows a particular method."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import streamlit as st

from engine.evaluation.experiment import OPTIONS, PRESETS, SWITCHES
from engine.evaluation.splits import splits_for
from engine.methods import METHODS
from engine.methods.parameters import Parameter, Value

from ..session import address
from ..session.state import OURS, session
from .slider import slider

HIDING = {"missing": "% hidden", "labels_per_class": "Per class"}
FIRST_SHARE, FIRST_PER_CLASS = 0.8, 3  # where a slider starts when the user turns to it
PRESET_HELP = (
    "**Recommended** settings suit most data. **Paper** uses the published ones. **Tuned** tries several on the "
    "known training labels and keeps the best, which takes longer. A slider marked “tuned” "
    "shows where the search starts; move it to fix that setting."
)


def mirror(key: str, shown: Any, on_change: Callable[[Any], None], **default: Any) -> dict[str, Any]:
    """Arguments that make any widget show the value `shown`, and hand the user's changes to `on_change`.

    A widget that the browser draws late would report its default as a change, so the value is sent with every
    redraw. That can undo a quick second move; to avoid it, give the same value as the widget's `default`
    (`value=` or `index=`).
    """
    if not default or key not in st.session_state or st.session_state[key] != shown:
        st.session_state[key] = shown
    return {"key": key, "on_change": lambda: on_change(st.session_state[key]), **default}


def in_address(word: str, options: Iterable[str], default: str) -> dict[str, Any]:
    """Arguments that make a widget of one choice show a word of the page's address, and set it."""
    shown = address.get(word) if address.get(word) in list(options) else default
    return mirror(f"address-{word}", shown, lambda new: address.put(**{word: None if new == default else new}))


def control(parameter: Parameter, value: Value, on_change: Callable[[Value], None], key: str, note: str = "") -> None:
    """The slider, list or number box that suits `parameter`, with its tooltip. `note` follows the label."""
    has_ends_only = len(parameter.options) == 2 and parameter.whole
    if parameter.stops and not has_ends_only:
        slider(parameter, value, on_change, key, note, followed=True)
        return
    label = f"{parameter.label} :gray[· {note}]" if note else parameter.label
    default = {"value": value} if parameter.stops else {"index": parameter.options.index(value)}
    shared = {"help": parameter.help, **mirror(key, value, on_change, **default)}
    if parameter.stops:
        st.number_input(label, int(parameter.stops[0]), int(parameter.stops[-1]), **shared)
    else:
        st.selectbox(label, list(parameter.words), format_func=parameter.show, **shared)


def method_picker() -> None:
    """Every method. One that cannot take the session's data is marked, and can still be chosen."""
    task, chosen = session().dataset.task, session().method.key
    st.selectbox(
        "Method",
        list(METHODS),
        format_func=lambda key: METHODS[key].name + (" (needs other data)" if METHODS[key].why_not(task) else ""),
        help=session().method.guide.summary,
        **mirror("method", chosen, session().use_method, index=list(METHODS).index(chosen)),
    )


def preset_picker() -> None:
    """With a slider moved, no preset is lit, and a click on one puts all its values back."""
    chosen = session().experiment
    lit = None if chosen.settings and chosen.preset != "tuned" else chosen.preset

    def use(preset: str | None) -> None:
        now = session().experiment  # a slider may have moved since this was drawn
        session().use_experiment(dataclasses.replace(now, preset=preset or now.preset, settings={}))

    st.segmented_control(
        "Settings",
        [preset for preset in PRESETS if preset != "paper" or not session().method.ours or preset == chosen.preset],
        format_func=str.capitalize,
        help=PRESET_HELP,
        width="stretch",
        **mirror("preset", lit, use, default=lit),
    )


def _per_class() -> Parameter:
    """The slider of labels per class, up to as many as this data has."""
    option, most = OPTIONS["labels_per_class"], np.nansum(session().dataset.Y, axis=0).max(initial=3)
    return dataclasses.replace(option, stops=tuple(stop for stop in option.stops if 0 < stop <= most))


def hiding_picker() -> None:
    """Labels are hidden by share, or all but a number per class."""

    def switch(way: str) -> None:
        start = FIRST_PER_CLASS if way == "labels_per_class" else session().method.guide.missing or FIRST_SHARE
        left = session().choices.setdefault("hiding", {}).setdefault(session().key, {})  # where each way was left
        left[parameter.name] = getattr(session().experiment, parameter.name)
        session().change({way: left.get(way) or start})

    parameter = _per_class() if session().experiment.labels_per_class else OPTIONS["missing"]
    value = getattr(session().experiment, parameter.name)
    st.segmented_control(
        "How labels are hidden",
        list(HIDING),
        format_func=HIDING.__getitem__,
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **mirror("hiding", parameter.name, switch, default=parameter.name),
    )
    control(parameter, value, changer(parameter.name), f"option-{parameter.name}")


def settings(main: bool) -> None:
    """The current method's few main settings, or all its others."""
    chosen, method = session().experiment, session().method
    searched = {name for search in method.searches for name in search.grid}
    for name, parameter in method.parameters.items():
        if parameter.main == main:
            note = ""
            if chosen.preset == "tuned" and name in searched:
                note = "fixed" if name in chosen.settings else "tuned"
            control(parameter, chosen.values[name], _setter(method.key, name), f"set-{method.key}-{name}", note)


def options(names: Iterable[str]) -> None:
    """Those of the experiment's settings (`OPTIONS`) that apply to this data, method and split."""
    chosen, data = session().experiment, session().dataset
    applies = {
        "hide": data.kind.multilabel and chosen.changed({"hide": "entries"}).hides_entries,
        "representation": not session().method.ours,
    }
    for name in names:
        option = OPTIONS[name]
        if name == "split":
            option = dataclasses.replace(option, words={key: option.words[key] for key in splits_for(data)})
        if applies.get(name, True) and chosen.heeds(name):
            control(option, getattr(chosen, name), changer(name), f"option-{name}")


def changer(name: str) -> Callable[[Value], None]:
    return lambda value: session().change({name: value})


def _setter(method_key: str, name: str) -> Callable[[Value], None]:
    def change(value: Value) -> None:
        # A slider can still report after its method has given way to another.
        if session().method.key == method_key:
            session().change({name: value})

    return change


def sidebar(testing: bool = True) -> None:
    """The whole experiment in the sidebar. Without `testing`, only the method and its settings."""
    with st.sidebar:
        method_picker()
        if testing:
            hiding_picker()
        else:
            _for_predicting()
        settings(main=True)
        # What is folded away is not drawn: the browser would lay out a dozen controls on every move.
        with st.expander("More settings", key="more-settings", on_change="rerun") as more:
            if more.open:
                preset_picker()
                options(["representation"])
                settings(main=False)
        if testing:
            with st.expander("How it is tested", key="how-tested", on_change="rerun") as how:
                if how.open:
                    options(name for name in OPTIONS if name not in (*HIDING, "representation"))
                    _other_models()


def _for_predicting() -> None:
    chosen, data = session().experiment, session().dataset
    if not session().method.ours and not OURS.why_not(data.task):
        about = OURS.guide.use_when
        st.button(f"Best answers: {OURS.name}", on_click=session().use_method, args=(OURS.key,), help=about)
    if not np.isnan(data.Y).any() and not session().second.files:  # real blanks deserve all the labels
        control(
            dataclasses.replace(_per_class(), words={"all": "all"}),
            chosen.labels_per_class or "all",
            lambda count: session().change({"labels_per_class": 0 if count == "all" else count}),
            "predict-per-class",
        )


def _other_models() -> None:
    rivals = ", ".join(rival.name for rival in session().method.rivals)
    for name in ("rivals", "forest", "boosting") if rivals else ("forest", "boosting"):
        label, about = SWITCHES[name]
        ticked = mirror(name, getattr(session().experiment, name), changer(name))
        st.checkbox(label, help=f"Also score {rivals}." if name == "rivals" else about, **ticked)
