"""The talk: each paper's method in three slides, with Next and Back."""

from collections.abc import Mapping
from html import escape

import streamlit as st

from engine.catalogue import ENTRIES
from engine.evaluation.judging.verdict import verdict
from engine.evaluation.links import words_of
from engine.evaluation.run import run
from engine.methods import METHODS
from engine.methods.lessons import Demo, lesson_of
from engine.methods.method import Method
from engine.playground.demos import demos_of, experiment_of
from engine.reporting.charts.learning import curve_chart
from engine.reporting.charts.style import look

from ...session import address, jobs
from ...session.state import OURS, sample, session
from ...widgets import navigation, show, text
from ..playground import real
from ..playground.scene import show_scene
from .sketches import sketch

PARTS = {"helps": "The idea", "fails": "Where it fails", "real": "On real data"}
PAPERS = [method for method in METHODS.values() if not method.ours]
SLIDES = {f"{method.key}-{kind}": (method, kind) for method in PAPERS for kind in demos_of(method.key)}
END = "end"
ORDER = [None, *SLIDES, END]  # None is the list of methods


def _turn_to(slide: str | None) -> None:
    address.put(slide=slide)
    session().choices.pop("slide-clicks", None)


def show_methods() -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="hero"):
        st.html(
            '<div class="hl-hero"><h1>Five ways to learn from few labels</h1>'
            "<p>A label is what you know of a sample, such as its type. "
            "Watch each method think, fail, and meet real data.</p></div>"
        )
        start = {"on_click": _turn_to, "args": (ORDER[1],), "icon": ":material/play_arrow:"}
        st.button("Start the ten-minute talk", type="primary", **start)  # type: ignore[arg-type]
    for column, method in zip(st.columns(len(PAPERS)), PAPERS, strict=True):
        with column, st.container(key=f"card-{method.key}", border=True, height="stretch", gap="xxsmall"):
            picture = sketch(ENTRIES[method.guide.sample].task, method.hide == "entries", look(method.key).colour)
            words = f"<h3>{escape(method.name)}</h3><h4>{escape(method.guide.question)}</h4>"
            idea = f"<b>{escape(lesson_of(method.key).nickname)}.</b> {escape(method.guide.summary)}"
            st.html(f'<div class="hl-card">{picture}{words}<p>{idea}</p></div>')
            for kind in demos_of(method.key):
                slide = f"{method.key}-{kind}"
                st.button(PARTS[kind], key=f"to-{slide}", on_click=_turn_to, args=(slide,), width="stretch")


def _head(slide: str, title: str, subtitle: str) -> None:
    place = ORDER.index(slide)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="slide-head"):
        st.html(f'<h1 class="hl-slide">{escape(title)} <span>{escape(subtitle)}</span></h1>')
        st.caption(f"{place} / {len(ORDER) - 1}", width="content")
        # A presenter's remote sends these two keys.
        st.button("Back", on_click=_turn_to, args=(ORDER[place - 1],), shortcut="PageUp")
        following = ORDER[(place + 1) % len(ORDER)]
        onward = "Finish" if slide == END else "Next"
        st.button(onward, on_click=_turn_to, args=(following,), shortcut="PageDown", type="primary")


def show_slide(slide: str) -> None:
    if slide == END:
        _head(slide, "What to take home", "")
        _ending()
        return
    method, kind = SLIDES[slide]
    demo, nickname = demos_of(method.key)[kind], f"“{lesson_of(method.key).nickname}”"
    _head(slide, f"{method.name}: {PARTS[kind].lower()}", ENTRIES[demo.data].title if kind == "real" else nickname)
    if kind == "real":
        _real(method, demo)
    else:
        _scene(method, kind)


def _scene(method: Method, kind: str) -> None:
    def keep(words: Mapping[str, str]) -> None:
        session().choices["slide-clicks"] = words

    words = {"method": method.key, "scene": kind}
    clicked = session().choices.get("slide-clicks", {})
    words = clicked if words.items() <= clicked.items() else words
    if kind == "helps":
        st.html(f'<p class="hl-lead idea">{escape(method.guide.summary)}</p>')
    show_scene(words, keep, talk=True)
    if st.button("Move the sliders in the playground", type="tertiary", icon=":material/tune:"):
        navigation.go("playground", words)


def _real(method: Method, demo: Demo) -> None:
    data, experiment = sample(demo.data), experiment_of(method.key, demo)
    st.html(f'<p class="hl-lead">{escape(demo.says)} {real.FAVOURABLE}</p>')
    job = jobs.start("talk", method.key, lambda _: run(data, experiment))
    jobs.show(job, "Running it on this machine…")
    if job.done:
        curve, answers = st.columns(2, gap="large")
        with curve:
            show.chart(curve_chart(job.value), about=f"{method.name} on {demo.data}")
        with answers:
            real.show_finding(job.value, demo)
        text.notice(verdict(job.value).headline)
    with st.container(horizontal=True):
        if st.button("Open it on Run", icon=":material/play_circle:"):
            navigation.go("run", {"data": demo.data, **words_of(experiment)})
        real.show_links(method.key)


def _ending() -> None:
    st.html(
        '<p class="hl-lead idea">Each idea helps only where the data has the shape that it relies on, and even there '
        "a standard method is hard to beat. So always compare with one, as every run here does.</p>"
    )
    rows = "".join(
        f"<tr><td>{escape(method.name)}</td><td>{escape(method.guide.use_when)}</td>"
        f"<td>{escape(method.guide.avoid_when)}</td></tr>"
        for method in PAPERS
    )
    st.html(
        f'<div class="hl-table home"><table><tr><th></th><th>Use it when</th><th>Not when</th></tr>{rows}</table></div>'
    )
    with st.container(horizontal=True):
        if st.button("Drop your file", type="primary", icon=":material/upload:"):
            navigation.go("guide", {"tab": "drop-your-file"})
        if st.button(f"One more: {OURS.name}", icon=":material/animation:"):
            navigation.go("playground", {"method": OURS.key})
    with st.expander("The papers"):
        text.terms((method.name, method.guide.citation) for method in PAPERS)
