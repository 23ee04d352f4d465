"""A method's demo on real data: that it was chosen, what it found, and the way to the paper's own experiment."""

from html import escape

import streamlit as st

from engine.comparison.papers import PAPERS
from engine.evaluation.judging.verdict import verdict
from engine.evaluation.links import words_of
from engine.evaluation.metrics import METRICS
from engine.evaluation.result import Result
from engine.methods.lessons import Demo, lesson_of
from engine.playground.demos import experiment_of, finding

from ...widgets import navigation, show, text

FAVOURABLE = "We chose this data and these settings as a favourable case."


def _figure(score: float, name: str) -> str:
    return f"<div><b>{score:.3f}</b>{escape(name)}</div>"


def show_finding(result: Result, demo: Demo) -> None:
    found, lesson, judged = finding(result, demo), lesson_of(result.experiment.method), verdict(result)
    without, with_idea = ("One model", "The vote") if demo.against_one_member else (lesson.without, lesson.with_idea)
    unsure = not demo.against_one_member and judged.differences["labelled-only"].finding != "better"
    scores = (
        f"{_figure(found.without, without)}<i>→</i>{_figure(found.with_idea, with_idea)}<i>|</i>"
        f"{_figure(result.per_split(judged.best).mean(), result.models[judged.best])}"
    )
    metric, chance = METRICS[demo.metric], " The gain could be chance." if unsure else ""
    st.html(f'<b>{metric.name}</b><div class="hl-gain">{scores}</div><b>{chance}</b> {escape(found.sentence)}')
    show.reading(found.answers, "answers")
    text.caption(f"{metric.name}: {metric.meaning[0].lower()}{metric.meaning[1:]}")


def show_links(method: str) -> None:
    """Buttons, for a horizontal container."""
    if method in PAPERS and st.button("The paper's own experiment", icon=":material/article:"):
        navigation.go("guide", {"tab": "do-the-papers-hold", "paper": method})
    if also := lesson_of(method).also:
        label, demo = also
        if st.button(label, help=demo.says, icon=":material/hub:"):
            navigation.go("run", {"data": demo.data, **words_of(experiment_of(method, demo))})


def show_on_run(result: Result, demo: Demo) -> None:
    with st.container(border=True, key="demo"):
        about, answers = st.columns(2, gap="large")
        with about:
            text.heading("This is the method's demo")
            text.caption(f"{demo.says} {FAVOURABLE}")
            with st.container(horizontal=True):
                show_links(result.experiment.method)
        with answers:
            show_finding(result, demo)
