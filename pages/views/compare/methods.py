"""The view "Which method?": every method that fits, with the papers' rivals, on one data set or several."""

import dataclasses
from typing import Any

import pandas as pd
import streamlit as st

from engine import progress
from engine.comparison.contest import Contest, compare, count_fits, methods_for, ranking
from engine.data import catalogue
from engine.data.loading import load
from engine.evaluation.experiment import PRESETS
from engine.methods import METHODS
from engine.reporting.charts.comparisons.contest import methods_chart, ranks_chart
from engine.reporting.charts.style import Chart

from ...session import jobs
from ...session.state import sample_key, session
from ...widgets import show, text
from . import parts

SLOT = "methods"
LEVELS = {"0.05": "α = 0.05", "0.1": "α = 0.1"}
POOLING = {"no": "Rank by the main measure", "yes": "Pool four measures"}


def view() -> None:
    data = session().dataset
    fitting = methods_for([data.task])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        methods = st.pills(
            "Methods that fit this data",
            fitting,
            format_func=lambda key: METHODS[key].name,
            selection_mode="multi",
            **parts.in_address("methods", _methods(fitting), ",".join),
        )
        rivals = st.toggle("With their papers' rivals", **parts.kept("contest-rivals", True))
    methods = [key for key in fitting if key in methods]
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        button = st.container(width="content")
        more = _more_data(methods)
    # Neither the sidebar's method nor its sliders count here, so moving them must not make the picture stale.
    experiment = dataclasses.replace(session().experiment, method=fitting[0], settings={}, rivals=rivals)
    key = (data.fingerprint, experiment, methods, more)

    def work(publish: Any) -> Contest:
        with progress.watching(lambda _: None):  # opening a data set is no part of the bar
            others = [load(name) for name in more]
        return compare([data, *others], experiment, methods, on_point=publish)

    with button:
        tasks = [data.task, *(catalogue.ENTRIES[name].task for name in more)]
        job = parts.start_button(SLOT, key, work, count_fits(tasks, experiment, methods))
    if job:
        _outcome(job, key, bar)
    else:
        text.notice(
            f"Scores each method on the same splits of {data.name}, with the same "
            f"labels hidden. All use the preset “{PRESETS[experiment.preset]}”: sliders that you moved are left out, "
            "as they would favour one method. Add data sets to rank the methods over all of them."
        )


def _methods(fitting: list[str]) -> list[str]:
    """Those that the address names. One that was meant for other data does not count."""
    if session().compare_words.get("methods") == "":
        return []
    return parts.linked("methods", fitting) or fitting


def _more_data(methods: list[str]) -> list[str]:
    """The catalogue's sets on this machine that all the chosen methods take."""
    linked = parts.linked("also", catalogue.ENTRIES)  # these are downloaded if need be
    opened = sample_key(session().dataset)
    offered = [
        key
        for key, entry in catalogue.ENTRIES.items()
        if key != opened and (entry.available or key in linked) and set(methods) <= set(methods_for([entry.task]))
    ]
    chosen = [key for key in offered if key in linked]
    with st.popover(f"More data sets ({len(chosen)})" if chosen else "More data sets", key="more-data"):
        st.pills(
            "Also run on",
            offered,
            format_func=lambda key: catalogue.ENTRIES[key].title,
            selection_mode="multi",
            width=520,
            **parts.in_address("also", chosen, ",".join),
        )
        text.caption("These suit all the chosen methods. A public set is listed once the Data page has downloaded it.")
    return sorted(chosen)


def _outcome(job: jobs.Job, key: Any, bar: Any) -> None:
    jobs.show(job, "Comparing")
    running, found = job.status == "running", job.value
    if found is None:
        return
    if job.key != key:
        text.notice(parts.STALE, "warning")
    sentences: list[str] = []
    charts: list[Chart] = []
    tables: dict[str, pd.DataFrame] = {}
    scored = [name for name in found.datasets if found.entrants(name)]
    if not running and min((scores := found.main_scores()).shape) >= 2:
        _ranks(found, bar, sentences, charts)
        tables["Each data set's main measure"] = scores.T.round(3).rename_axis("Model").reset_index()
    if scored:
        with st.container(horizontal=True) if len(found.datasets) > 1 else bar:
            name = scored[0]
            if len(found.datasets) > 1:
                options = {name: name for name in scored}
                name = parts.pick("Data set", "contest-shown", options, name, label_visibility="collapsed", width=250)
            entrants = found.entrants(name)
            metric = parts.pick_metric([entrant.result for entrant in entrants])
        if not running:
            text.notice(found.winners[name])
        show.chart(methods_chart(found, name, metric))
    failures = parts.show_failures(
        (f"{METHODS[str(point.setting['method'])].name} on {point.setting['data']}", point.error)
        for point in found.failed
    )
    if running or not scored:
        return
    for heading, table in tables.items():
        with st.expander(heading):
            show.table(table, "scores-by-data-set")
    for data in scored:
        sentences.append(f"On {data}: {found.winners[data]}")
        main = found.entrants(data)[0].result.main_metric
        charts.append(methods_chart(found, data, metric if data == name else main))
    sentences += [*failures, *([] if job.done else [f"Stopped after {len(found.points)} of {found.size} runs."])]
    results = {f"{p.result.models['method']} on {p.setting['data']}": p.result for p in found.points if p.result}
    with bar:
        parts.report_button("Which method?", sentences, charts, tables, results)


def _ranks(found: Contest, bar: Any, sentences: list[str], charts: list[Chart]) -> None:
    """Draw the ranks over the data sets, and add them to the report's `sentences` and `charts`."""
    with bar:
        pooled = parts.pick_linked("Blocks of the test", "pooled", POOLING, "no", 230) == "yes"
    scores = found.pooled_scores() if pooled else found.main_scores()
    names = {name: f"Against {name}" for name in scores.columns}
    # The control is not the winner: picking it after seeing the ranks would void the test.
    usual = session().method.name if session().method.name in names else scores.columns[0]
    with bar:
        control = parts.pick("Control", "contest-control", names, usual, label_visibility="collapsed", width=230)
        level = parts.pick_linked("Significance level", "level", LEVELS, "0.05", 120)
    ranked = ranking(scores, control, float(level))
    sentences += ranked.sentences()
    charts.append(ranks_chart(found, ranked))
    text.notice(" ".join(sentences))
    show.chart(charts[-1])
