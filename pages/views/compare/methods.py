"""The view "Which method?": the methods that fit, beside the plain baselines, on one data set or several."""

import dataclasses
from typing import Any

import pandas as pd
import streamlit as st

from engine import catalogue, progress
from engine.comparison.contest import Contest, compare, count_fits, methods_for, ranking
from engine.data.loading import load
from engine.evaluation.experiment import PRESETS, SWITCHES
from engine.evaluation.own_models import dashboard_models
from engine.methods import METHODS
from engine.reporting.charts.comparisons.contest import methods_chart, ranks_chart
from engine.reporting.charts.style import Chart
from engine.reporting.tables import contest_caption, contest_latex, contest_rows, contest_table, protocol

from ...session import address, jobs
from ...session.state import sample_key, session, title_of
from ...widgets import controls, show, text
from . import parts

SLOT = "methods"
LEVELS = {"0.05": "α = 0.05", "0.1": "α = 0.1"}
POOLING = {"no": "Rank by the main measure", "one": "Rank by the measure shown", "yes": "Pool four measures"}
FURTHER = {
    "forest": SWITCHES["forest"],
    "boosting": SWITCHES["boosting"],
    "rivals": ("With their papers' rivals", "Also score the models that each method's paper compares it with."),
}


def view() -> None:
    data, own = session().labelled, dashboard_models()
    fitting = methods_for([data.task])
    methods = st.pills(
        "Methods that fit this data",
        fitting,
        format_func=lambda key: METHODS[key].name,
        selection_mode="multi",
        **parts.several("methods", _methods(fitting)),
    )
    methods = [key for key in fitting if key in methods]
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, (label, about) in FURTHER.items():
            ticked = getattr(session().experiment, name)
            st.checkbox(label, help=about, **controls.mirror(f"contest-{name}", ticked, controls.changer(name)))
    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        button = st.container(width="content")
        more = _more_data(methods)
    # Neither the sidebar's method nor its sliders count here, so moving them must not make the picture stale.
    experiment = dataclasses.replace(session().experiment, method=fitting[0], settings={})
    key = (data.fingerprint, experiment, methods, more)

    def work(publish: Any) -> Contest:
        with progress.watching(lambda _: None):  # opening a data set is no part of the bar
            others = [load(name) for name in more]
        return compare([data, *others], experiment, methods, models=own, on_point=publish)

    with button:
        tasks = [data.task, *(catalogue.ENTRIES[name].task for name in more)]
        fits = count_fits(tasks, experiment, methods) + bool(methods) * len(own) * len(tasks) * experiment.n_splits
        job = parts.start_button(SLOT, key, work, fits)
    if job:
        _outcome(job, job.key != key, bar)
        return
    text.notice(
        f"Scores each method and the plain baselines on the same splits of {title_of(data)}, with the same labels "
        f"hidden. All use the preset “{PRESETS[experiment.preset]}”: sliders that you moved are left out, as they "
        "would favour one method."
    )
    text.caption(
        f"Your own models take part: {', '.join(own)}."
        if own
        else "To add a scikit-learn model of your own, start the dashboard with: halflabel --models FILE.py"
    )


def _methods(fitting: list[str]) -> list[str]:
    """Those that the address names. One that was meant for other data does not count."""
    return [] if address.own().get("methods") == "" else parts.linked("methods", fitting) or fitting


def _more_data(methods: list[str]) -> list[str]:
    """The catalogue's real sets on this machine that all the chosen methods take."""
    linked = parts.linked("also", catalogue.ENTRIES)  # these are downloaded if need be
    opened = sample_key(session().dataset)
    offered = [
        key
        for key, entry in catalogue.ENTRIES.items()
        if key != opened and (key in linked or (entry.available and not entry.scene))
        if set(methods) <= set(methods_for([entry.task]))
    ]
    chosen = [key for key in offered if key in linked]
    with st.popover(f"More data sets ({len(chosen)})" if chosen else "More data sets", key="more-data"):
        st.pills(
            "Also run on these, and rank the methods over all",
            offered,
            format_func=lambda key: catalogue.ENTRIES[key].title,
            selection_mode="multi",
            width=520,
            **parts.several("also", chosen),
        )
        text.caption("These suit all the chosen methods. A public set is listed once the Data page has downloaded it.")
    return sorted(chosen)


def _outcome(job: jobs.Job, stale: bool, bar: Any) -> None:
    with st.container():
        jobs.show(job, "Comparing")
        running, found = job.status == "running", job.value
        if stale and found:
            text.notice(parts.STALE, "warning")
        failures = _failures(found) if found else []
    if found is None or not found.scored:
        return
    with bar:
        metric = parts.pick_metric(found.results)
        times = st.toggle("Times", **parts.switch("times"))
    sentences: list[str] = []
    charts: list[Chart] = []
    against = address.get("against")
    with st.container():
        if not running and min(found.main_scores().shape) >= 2:
            against = _ranks(found, metric, sentences, charts)
    name = found.scored[0]
    if len(found.datasets) > 1:
        name = parts.pick("Data set", "shown", {name: f"On {name}" for name in found.scored}, name, 250)
    with st.container():
        if not running:
            text.notice(found.winners[name])
    shown = {data: _chart(found, data, metric, times) for data in ([name] if running else found.scored)}
    show.chart(shown[name], about=protocol(found.entrants(name)[0].result))
    if running:
        return
    _differences(found, name, against, choose=not charts)
    sentences += [*(f"On {data}: {found.winners[data]}" for data in found.scored), *failures]
    sentences += [] if job.done else [f"Stopped after {len(found.points)} of {found.size} runs."]
    tables = {
        f"On {data}. {contest_caption(found, data, against)}": contest_rows(found, data, against) for data in shown
    }
    results = {f"{p.result.models['method']} on {p.setting['data']}": p.result for p in found.points if p.result}
    report = parts.report_of("Which method?", sentences, [*charts, *shown.values()], tables, results)
    with bar:
        parts.save_menu(
            "methods",
            name if len(found.datasets) == 1 else f"{len(found.datasets)} data sets",
            report,
            lambda: contest_table(found, against),
            lambda: contest_latex(found, against),
            lambda: _assignments(found),
        )


def _chart(found: Contest, data: str, metric: str, times: bool) -> Chart:
    result = found.entrants(data)[0].result
    return methods_chart(found, data, metric if len(result.per_split("method", metric)) else result.main_metric, times)


def _failures(found: Contest) -> list[str]:
    for sentence in found.failed_models:
        text.notice(sentence, "warning")
    named = ((f"{METHODS[str(p.setting['method'])].name} on {p.setting['data']}", p.error) for p in found.failed)
    return [*found.failed_models, *parts.show_failures(named)]


def _assignments(found: Contest) -> pd.DataFrame:
    tables = {data: found.entrants(data)[0].result.tables["assignments"] for data in found.scored}
    return pd.concat(tables, names=["data", None]).reset_index(level="data")


def _differences(found: Contest, data: str, against: str, choose: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading("Is a difference more than chance?")
        if choose:
            names = {entrant.key: f"Against {entrant.name}" for entrant in found.entrants(data)}
            parts.pick("Against", "against", names, found.reference(data).key, 300)
    show.reading(contest_rows(found, data, against).rename(columns=lambda title: title.replace("\n", " ")), "methods")
    text.caption(f"{contest_caption(found, data, against)} An interval that spans zero could be chance.")


def _ranks(found: Contest, metric: str, sentences: list[str], charts: list[Chart]) -> str:
    """Draw the ranks over the data sets, and add them to the report's `sentences` and `charts`. Gives the control."""
    with (row := st.container(horizontal=True, vertical_alignment="center")):
        pooled = parts.pick("Blocks of the test", "pooled", POOLING, "no", 250)
    scores = found.main_scores() if pooled == "no" else found.pooled_scores(metric if pooled == "one" else None)
    if min(scores.shape) < 2:
        text.notice("Ranking this way needs two models that have the measure on two data sets.")
        return address.get("against")
    keys = dict(found.summary()[["name", "model"]].itertuples(index=False))
    with row:
        names = {keys[name]: f"Against {name}" for name in scores.columns}
        control = parts.pick("Against", "against", names, keys[found.control("", scores)], 280)
        level = parts.pick("Significance level", "level", LEVELS, "0.05", 120)
    ranked = ranking(scores, found.control(control, scores), float(level))
    sentences += ranked.sentences()
    charts.append(ranks_chart(found, ranked))
    text.notice(" ".join(sentences))
    show.chart(charts[-1], about=", ".join(found.scored))
    return control
