"""The two views that sweep: over the amount of labels, and over any one or two settings."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import streamlit as st

from engine.comparison.sweep import (
    LABEL_AXES,
    PER_CLASS,
    at,
    count_fits,
    in_order,
    parse_vary,
    searching,
    shown,
    sweep,
    variables,
    vary_text,
)
from engine.errors import HalflabelError, plain
from engine.evaluation.own_models import dashboard_models
from engine.methods.baselines import MEANINGS, baselines
from engine.methods.parameters import Value

from ...session import address, jobs
from ...session.state import session, title_of
from ...widgets import controls, text
from . import outcome, parts

Vary = Mapping[str, Sequence[Value]]

SHARES = (0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.98)
COUNTS = (2, 3, 5, 10, 20, 50, 100)
FEWEST_LABELS = 4
AXES = {"missing": "% hidden", PER_CLASS: "Per class"}
NOTHING = "nothing else"


def labels_view() -> None:
    if parts.unfit() or _refused(vary := _asked()):
        return
    method = session().method
    if len(vary) != 1 or not vary.keys() <= AXES.keys():
        vary = _usual([PER_CLASS if session().experiment.labels_per_class else "missing"])
    (axis,) = vary
    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        button = st.container(width="content")
        st.segmented_control(
            "Count labels",
            list(AXES),
            format_func=AXES.__getitem__,
            required=True,
            label_visibility="collapsed",
            **controls.mirror("label-axis", axis, lambda name: _ask_for(_usual([name]))),
        )
        with st.popover("Shares to hide" if axis == "missing" else "Counts to try"):
            _values(vary, axis)
        with button:
            job = _start_button("labels", vary)
    if job:
        outcome.draw(job, job.key != _key(vary), "How many labels do I need?", bar)
    else:
        _preview(
            vary,
            f"This keeps fewer and fewer of the training labels of {title_of(session().dataset)}, and each time scores "
            f"{method.name} beside its baselines. You will see how few labels are enough, and how many the method "
            "saves you over the best plain baseline.",
        )
    text.terms(
        [
            (method.labelled_only_model.name, f"The method's plain version. {method.labelled_only_means}"),
            *((model.name, MEANINGS[model.key]) for model in baselines(session().dataset.task)),
        ]
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        for title, (name, values) in method.paper_sweeps.items():
            if name == "missing":
                _paper_button(f"As in the paper: {title.lower()}", "labels", {name: values})


def settings_view() -> None:
    if parts.unfit() or _refused(asked := _asked()):
        return
    method, experiment = session().method, session().experiment
    known = {name: parameter for name, parameter in variables(experiment).items() if experiment.heeds(name)}
    labels = {name: parameter.label for name, parameter in known.items()}
    usual = next((name for name, parameter in known.items() if parameter.main and parameter.stops), next(iter(known)))
    vary = asked or _usual([usual])
    first, second, *_ = [*vary, NOTHING]
    taken = LABEL_AXES if first in LABEL_AXES else (first,)
    others = {NOTHING: NOTHING, **{name: label for name, label in labels.items() if name not in taken}}

    def choose(first: str, second: str) -> None:
        alone = second in (NOTHING, first) or {first, second} == set(LABEL_AXES)
        _ask_for(_usual([first] if alone else [first, second]))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = controls.mirror("vary-first", first, lambda name: choose(name, second))
        st.selectbox(
            "Vary", labels, format_func=labels.__getitem__, width=260, help="One setting gives a curve.", **chosen
        )
        chosen = controls.mirror("vary-second", second, lambda name: choose(first, name))
        st.selectbox(
            "Together with", others, format_func=others.__getitem__, width=260, help="Two give a heat map.", **chosen
        )
        with st.popover("Values"):
            for name in vary:
                _values(vary, name)
        job = _start_button("settings", vary)
    if job:
        outcome.draw(job, job.key != _key(vary), "What does a slider do?")
    else:
        _preview(vary, "\n".join(f"{known[name].label}: {known[name].help}" for name in vary))
    if method.paper_sweeps:
        text.heading("The paper's own sweeps")
    with st.container(horizontal=True):
        for title, (name, values) in method.paper_sweeps.items():
            _paper_button(title, "settings", {name: values})


def _asked() -> Vary:
    """What the address says to vary. A setting that was meant for another method or split is left out, and so is a
    bad value. One with no value stays, since the user may be about to choose others.
    """
    experiment = session().experiment
    vary: dict[str, Sequence[Value]] = {}
    known = {name: parameter for name, parameter in variables(experiment).items() if experiment.heeds(name)}
    texts = [part for part in address.get("vary").split(";") if "=" in part.strip()[1:] and part.strip()[0] != "="]
    for name, words in parse_vary(texts).items():
        if name in known and not (name in LABEL_AXES and vary.keys() & LABEL_AXES):
            values, problems = [], []
            for word in words:
                try:
                    values.append(known[name].check(word))
                except HalflabelError as error:
                    problems.append(plain(error))
            if problems:
                text.notice(f"Part of this link's sweep is left out. {problems[0]}", "warning")
            vary[name] = in_order(known[name], values)
    return vary


def _refused(vary: Vary) -> bool:
    """Name a link's sweep that is too large to run or to draw. It stays in the address until the user gives it up."""
    size, known = math.prod(map(len, vary.values())), variables(session().experiment)
    if max([size, *map(len, vary.values())]) <= parts.MOST_POINTS and len(vary) <= 2:
        return False
    what = " by ".join(f"{len(values):,} values of “{known[name].label}”" for name, values in vary.items())
    if len(vary) > 2:
        remedy = "A page draws one or two; the command `halflabel sweep` takes more."
        text.notice(f"This link's sweep varies {len(vary)} settings ({what}). {remedy}", "warning")
    else:
        parts.too_large(f"This link's sweep has {size:,} points ({what})")
    st.button("Start from the usual values", key="usual-values", on_click=_ask_for, args=(_usual(list(vary)[:2]),))
    return True


def _ask_for(vary: Vary) -> None:
    address.put(vary=vary_text(vary))


def _shares() -> list[Value]:
    """The usual shares, as far as they leave something to learn from and to test on."""
    experiment = session().experiment
    training = session().labelled.labelled.sum() * (1 - experiment.test_size)
    none: list[Value] = [] if experiment.splitter.tests_hidden else [0.0]
    return [*none, *(share for share in SHARES if training * (1 - share) >= FEWEST_LABELS)]


def _counts() -> list[Value]:
    """The usual counts, up to about half of what a middling class has."""
    middling = np.median((session().labelled.Y == 1).sum(axis=0))
    return [count for count in COUNTS if count <= max(3, 0.6 * middling)]


def _usual(names: Sequence[str]) -> Vary:
    return {name: _spread(name, len(names)) for name in names}


def _spread(name: str, settings: int) -> list[Value]:
    """A few values from one end of the slider to the other, with the preset's own among them."""
    if name in LABEL_AXES:
        return (_shares() if name == "missing" else _counts())[::settings]
    parameter = variables(session().experiment)[name]
    places = np.linspace(0, len(parameter.stops) - 1, min(len(parameter.stops), 7 if settings == 1 else 5))
    stops: list[Value] = [parameter.stops[round(place)] for place in places]
    usual = session().method.preset(session().experiment.preset).get(name, parameter.default)
    if not isinstance(usual, str):
        stops[int(np.abs(np.array(stops) - usual).argmin())] = usual
    return in_order(parameter, [*parameter.words, *stops])


def _values(vary: Vary, name: str) -> None:
    parameter = variables(session().experiment)[name]
    st.pills(
        parameter.label,
        in_order(parameter, [*parameter.options, *vary[name]]),
        format_func=lambda value: shown(parameter, value),
        selection_mode="multi",
        width=460,
        **controls.mirror(f"values-{name}", list(vary[name]), lambda values: _ask_for({**vary, name: values})),
    )


def _key(vary: Vary) -> Any:
    """What a sweep depends on. The sliders that it varies are not part of that: they only move its mark."""
    known = variables(session().experiment)
    base = at(searching(session().experiment, vary), {name: known[name].default for name in vary})
    return session().labelled.fingerprint, base, [(name, list(values)) for name, values in vary.items()]


def _work(vary: Vary) -> jobs.Work:
    data, experiment = session().labelled, session().experiment
    # Few labels fit fastest, so they go first and the picture starts at once.
    ordered = {name: values[::-1] if name == "missing" else values for name, values in vary.items()}
    return lambda publish: sweep(data, experiment, ordered, models=dashboard_models(), on_point=publish)


def _fits(vary: Vary) -> int:
    if not all(vary.values()):
        return 0
    return count_fits(session().dataset, session().experiment, vary, len(dashboard_models()))


def _start_button(slot: str, vary: Vary) -> jobs.Job | None:
    return parts.start_button(slot, _key(vary), _work(vary), _fits(vary))


def _paper_button(title: str, slot: str, vary: Vary) -> None:
    ((name, values),) = vary.items()
    parameter = variables(session().experiment)[name]

    def start() -> None:
        _ask_for(vary)
        parts.ask(slot)

    about = f"{parameter.label} at {', '.join(map(parameter.show, values))}, with your other settings."
    st.button(f"{title} · up to {_fits(vary):,} fits", key=f"paper-{slot}-{title}", on_click=start, help=about)


def _preview(vary: Vary, about: str) -> None:
    text.notice(about)
    for name, values in vary.items():
        parameter = variables(session().experiment)[name]
        tried = ", ".join(shown(parameter, value) for value in values) or "choose at least one value"
        text.caption(f"Values to try for “{parameter.label}”: {tried}.")
