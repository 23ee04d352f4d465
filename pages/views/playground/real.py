"""A method's demo on real data: that it was chosen, what it found, and the way to the paper's own experiment."""

from html import escape

import streamlit as st

from engine.comparison.papers import PAPERS
from engine.evaluation.links import words_of
from engine.evaluation.metrics import METRICS
from engine.evaluation.result import Result
from engine.methods.lessons import Demo, lesson_of
from engine.playground.demos import experiment_of, finding

from ...widgets import navigation, show, text

FAVOURABLE = "We chose this data and these settings as a favourable case."


def show_finding(result: Result, demo: Demo) -> None:
    found, lesson = finding(result, demo), lesson_of(result.experiment.method)
    without, with_idea = ("One member", "The vote") if demo.against_one_member else (lesson.without, lesson.with_idea)
    scores = "<i>→</i>".join(
        f"<div><b>{score:.1%}</b>{escape(name)}</div>"
        for name, score in ((without, found.without), (with_idea, found.with_idea))
    )
    measure = f"{METRICS[demo.metric].name},<br>mean of {len(result.tables['splits'])} splits"
    st.html(f'<div class="hl-gain">{scores}<span class="hl-caption">{measure}</span></div>{escape(found.sentence)}')
    show.reading(found.answers, "answers")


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
