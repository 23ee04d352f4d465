"""Run one method on the session's data. The result follows the sliders."""

import streamlit as st

from engine.catalogue import ENTRIES
from engine.evaluation.experiment import PRESETS
from pages.session import jobs, running
from pages.session.state import fitting_methods, session, title_of
from pages.views import claims, drawn, keep, results
from pages.widgets import controls, navigation, text

PATIENCE = 0.4  # seconds. Waiting this long is quicker than drawing the old result again, and polling for the new one.

controls.sidebar()
data, method = session().labelled, session().method

with st.container(key="run-head"):
    title, status = st.columns([5, 3], vertical_alignment="center")
    with title:
        preset = session().experiment.preset
        aside = "" if preset == "recommended" else f", {PRESETS[preset].lower()}"
        text.heading(f"{method.name} on {title_of(data)}{aside}", 2)

if reason := method.why_not(data.task):
    text.notice(reason, "warning")
    fitting = fitting_methods(data)[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        example = ENTRIES[method.guide.sample].title
        st.button(
            f"Try it on the sample “{example}”", on_click=session().use_example, args=(method.key,), type="primary"
        )
        st.button(f"Keep my data and use {fitting.name}", on_click=session().use_method, args=(fitting.key,))
        navigation.link("data", "Choose other data")
else:
    job = running.start(PATIENCE)
    with status:
        if job and job.status != "failed":
            first = "Tuning and testing…" if session().experiment.preset == "tuned" else "Learning and testing…"
            jobs.show(job, first if job.value is None else "Refining with more splits…")
    view, old = drawn.in_view()
    if listed := session().store.find_run(data.fingerprint, session().experiment):
        with status:
            keep.pin_button(listed)
    with st.container(key="run-notice"):
        claims.show_linked([view.result] if view and not old and view.result.complete else [])
        if job and job.status == "failed":
            text.notice(job.error, "error")
        elif view is None and job and job.status == "running":
            text.notice("Learning from the known labels. The first result appears here in a moment.")
    if view:
        results.show_result(view, old)
