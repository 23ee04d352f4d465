"""A result on the Run page: the verdict, then tabs of which only the open one is drawn."""

from collections.abc import Iterable, Iterator
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from engine.errors import plain
from engine.evaluation.experiment import OPTIONS, Experiment
from engine.evaluation.judging.words import hides_entries, unit_of
from engine.evaluation.metrics import METRICS
from engine.evaluation.result import Result
from engine.playground.demos import real_demo
from engine.reporting.charts.figures import figures_for
from engine.reporting.charts.replay import labels_to_follow, replay_chart
from engine.reporting.charts.scores import metrics_table, model_meanings, scores_chart, tuning_table

from ..session import address, running
from ..session.drawn import MAIN, Drawn
from ..session.state import session
from ..widgets import controls, live, show, text
from .features import show_features
from .keep import show_keep
from .playground import real, replay
from .verdict import show_verdict, verdict_parts

MISTAKES = ("confusion", "per-label", "roc", "precision-recall")


def show_result(view: Drawn, old: bool, question: str) -> None:
    with st.container(key="result", gap="xsmall"):
        text.caption(f"{question} {_sizes(view.result)}")
        show_verdict(view.result, view.verdict, old)
        with st.container(key="notices-run"):
            text.cautions(view.result.data.cautions)
        show.tabs({name: partial(draw, view) for name, draw in TABS.items()}, "result-tab")


def _sizes(result: Result) -> str:
    train, known, test = result.tables["splits"][["train", "known", "test"]].iloc[0]
    hidden = result.experiment.missing if hides_entries(result) else 0
    labels = (
        f"{hidden:.0%} of their label entries hidden"
        if hidden
        else f"{'all' if known == train else f'{known:,}'} of them labelled"
    )
    if result.experiment.splitter.tests_hidden:
        return f"{known:,} of {train:,} {unit_of(result)} labelled; tested on {test:,} of the rest."
    return f"Trained on {train:,} {unit_of(result)}, {labels}; tested on {test:,} others."


def _in_pairs(view: Drawn, keys: Iterable[str]) -> None:
    fitting = [key for key in keys if key in figures_for(view.result)]
    for start in range(0, len(fitting), 2):
        for column, key in zip(st.columns(2, gap="medium"), fitting[start : start + 2], strict=False):
            with column:
                show.chart(view.chart(key), about=show.about(view.result))


def _scores_chart(view: Drawn) -> None:
    """By the main measure, unless a link names another, as that of a paper's claim does."""
    result, measure = view.result, address.get("measure")
    if not measure or measure not in (measures := list(result.tables["metrics"]["metric"].unique())):
        show.chart(view.chart("scores"), about=show.about(result))
        return
    show.chart(scores_chart(result, measure), about=show.about(result))
    choice = controls.in_address("measure", measures, "")
    st.selectbox("Measure", measures, format_func=lambda key: METRICS[key].name, width=260, **choice)


def _overview(view: Drawn) -> None:
    result = view.result
    scores, curve = st.columns(2, gap="medium")
    with scores:
        _scores_chart(view)
    if "curve" in figures_for(result):
        with curve:
            show.chart(view.chart("curve"), about=show.about(result))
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
    if not address.get("measure"):
        live.recall(list(_earlier()))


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


def _earlier() -> Iterator[dict[str, Any]]:
    """The kept results whose settings differ from the sliders' in one place: that slider, its value and their look."""
    chosen = session().experiment
    sliders, now = {**OPTIONS, **session().method.parameters}, _settings(chosen)
    for view in running.kept():
        then = _settings(view.result.experiment)
        moved = [name for name in now | then if now.get(name) != then.get(name)]
        if len(moved) == 1 and moved[0] in sliders and chosen.preset != "tuned" and view.charts.keys() >= {*MAIN}:
            slider = sliders[moved[0]]
            yield {
                "label": slider.label,
                "value": slider.show(then[slider.name]),
                "verdict": verdict_parts(view.result, view.verdict),
                "figures": {key: view.charts[key].json for key in MAIN},
            }


def _settings(experiment: Experiment) -> dict[str, Any]:
    return {**experiment.to_json(), "settings": None, **experiment.values}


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
