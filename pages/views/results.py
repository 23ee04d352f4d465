"""A result on the Run page: the verdict, then tabs of which only the open one is drawn."""

from collections.abc import Iterable
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from engine.errors import plain
from engine.evaluation.metrics import METRICS
from engine.evaluation.result import Result
from engine.playground.demos import real_demo
from engine.reporting.charts.figures import figures_for
from engine.reporting.charts.replay import labels_to_follow, replay_chart
from engine.reporting.charts.scores import metrics_table, model_meanings, scores_chart, tuning_table
from engine.reporting.charts.style import Chart

from ..session import address
from ..session.state import session
from ..widgets import controls, live, show, text
from .drawn import Drawn
from .features import show_features
from .keep import show_keep
from .playground import real, replay
from .verdict import verdict_part

MAIN = ("scores", "curve")  # the figures that are seen first
MISTAKES = ("confusion", "per-label", "roc", "precision-recall")


def show_result(view: Drawn, old: bool) -> None:
    with st.container(key="result", gap="xsmall"):
        live.mount("verdict", verdict_part(view, "old" if old else "current"), "verdict")
        with st.container(key="notices-run"):
            text.cautions(view.result.data.cautions)
        show.tabs({name: partial(draw, view) for name, draw in TABS.items()}, "result-tab")


def live_parts(view: Drawn) -> list[dict[str, Any]]:
    """What a slider paints ahead of the rest of the page."""
    figures = (show.figure_data(chart, show.about(view.result), view.stamp) for chart in _main_charts(view))
    return [verdict_part(view, "ahead"), *figures]


def _in_pairs(view: Drawn, keys: Iterable[str]) -> None:
    fitting = [key for key in keys if key in figures_for(view.result)]
    for start in range(0, len(fitting), 2):
        for column, key in zip(st.columns(2, gap="medium"), fitting[start : start + 2], strict=False):
            with column:
                show.chart(view.chart(key), about=show.about(view.result))


def _measures(result: Result) -> list[str]:
    """The choice of measures, which is offered only where a link names one, as that of a paper's claim does."""
    measures = list(result.tables["metrics"]["metric"].unique()) if address.get("measure") else []
    return measures if address.get("measure") in measures else []


def _main_charts(view: Drawn) -> list[Chart]:
    result = view.result
    scores = scores_chart(result, address.get("measure")) if _measures(result) else view.chart("scores")
    return [scores, view.chart("curve")] if "curve" in figures_for(result) else [scores]


def _overview(view: Drawn) -> None:
    result, columns = view.result, st.columns(2, gap="medium")
    for column, chart in zip(columns, _main_charts(view), strict=False):
        with column:
            show.chart(chart, about=show.about(result), stamp=view.stamp)
    if measures := _measures(result):
        choice = controls.in_address("measure", measures, "")
        columns[0].selectbox("Measure", measures, format_func=lambda key: METRICS[key].name, width=260, **choice)
    with st.container(key="details"):
        _details(result)


def _details(result: Result) -> None:
    if result.complete and (demo := real_demo(result)):
        real.show_on_run(result, demo)
    if len(result.tables["tuning"]):
        text.heading("What tuning chose")
        show.reading(tuning_table(result), "tuning")
        text.caption(
            "Each split tunes on its own known training labels, and leaves a setting only on clear evidence. "
            "A gain is the best other value's advantage there, ± its standard error. Move a slider to fix that setting."
        )
    _legend(result)


def _legend(result: Result) -> None:
    """The models and the notes, as one element: the browser spends a millisecond on each with every move."""
    meanings = model_meanings(result)
    models = "".join(f"<p><b>{escape(name)}.</b> {escape(meanings[key])}</p>" for key, name in result.models.items())
    notes = [*result.notes, *(note for note in result.data.notes if note not in result.data.cautions)]
    items = "".join(f"<li>{escape(plain(note))}</li>" for note in notes)
    known = f'<h3 class="hl-heading">Good to know</h3><ul class="hl-list">{items}</ul>' if notes else ""
    st.html(
        f'<div class="hl-pair"><div class="hl-terms"><h3 class="hl-heading">Who is compared</h3>{models}</div>'
        f"<div>{known}</div></div>"
    )


def _replay_from_tables(view: Drawn) -> None:
    labels = labels_to_follow(view.result)
    picture = st.container()
    label = replay.followed(labels) if labels else None
    key = f"replay {label}"
    if key not in view.charts:
        view.charts[key] = replay_chart(view.result, label)
    with picture:
        show.chart(view.charts[key], about=show.about(view.result))


def _replay(view: Drawn) -> None:
    if replay.can_draw(view.result, data := session().labelled):
        replay.show_replay(view.result, data)
    else:
        _replay_from_tables(view)
    for key in figures_for(view.result):
        if key not in (*MAIN, *MISTAKES, "ranking"):
            show.chart(view.chart(key), about=show.about(view.result))


def _keep(view: Drawn) -> None:
    if view.result.complete:
        show_keep(view.result)
    else:
        text.notice("A result can be saved once all its splits are in.")


def _scores(view: Drawn) -> None:
    measures = metrics_table(view.result)
    # A row per model, since there can be any number of those and only so many measures.
    cells = measures.iloc[:, 2:-1].T.map(lambda cell: cell.replace("± ", "±\N{NARROW NO-BREAK SPACE}"))
    cells.columns = measures["Measure"] + "\N{NO-BREAK SPACE}" + measures["Better"].str[0]
    show.reading(cells.rename_axis(index="Model", columns=None).reset_index(), "metrics")
    text.caption(
        "Each cell is the mean ± the standard deviation over the splits, and an arrow points the better way. "
        "The verdict uses the first measure."
    )
    about, assignments = show.about(view.result), view.result.tables["assignments"]
    with st.container(horizontal=True):
        show.download(view.result.summary(), "scores", "summary", "Save this table", about)
        if len(assignments):
            show.download(assignments, "splits", "splits", "Save which samples were known, hidden and tested", about)
    text.terms(zip(measures["Measure"], measures["Meaning"], strict=True), columns=True)


TABS = {
    "Overview": _overview,
    "Watch it learn": _replay,
    "Features": show_features,
    "Mistakes": lambda view: _in_pairs(view, MISTAKES),
    "All scores": _scores,
    "Save and share": _keep,
}
