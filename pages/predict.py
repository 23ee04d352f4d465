"""Answers for the samples that have no label, and what to do at the bench next."""

import dataclasses
from collections.abc import Callable

import numpy as np
import streamlit as st

from engine.data.dataset import Dataset
from engine.errors import plain
from engine.prediction.labelling import with_edits, with_kept_labels
from engine.prediction.predict import Prediction, predict
from pages.session import address, jobs
from pages.session.state import session, title_of
from pages.views.keep import coverage
from pages.views.predict import answers, labelling
from pages.views.predict.markers import show_markers
from pages.views.predict.saving import save_menu
from pages.views.predict.second_file import second_file
from pages.widgets import controls, navigation, show, text


def trial_toggle(per_class: int) -> bool:
    def switch(on: bool) -> None:
        address.put(trial="yes" if on else None)
        if per_class:
            session().change({"labels_per_class": 0})

    return st.toggle(
        f"Try it on {per_class} labels per class" if per_class else "Try it on half of the labels",
        help="Keeps the other labels from the fit, predicts them, and shows how many come back right. "
        "What you save still has every label of yours.",
        width="content",
        **controls.mirror("predict-trial", bool(per_class) or address.get("trial") == "yes", switch),
    )


def what_was_chosen(data: Dataset, learned: Dataset, new: Dataset | None, found: Prediction | None) -> str:
    unit, columns = data.kind.unit, data.recipe.labels.columns if data.recipe else ()
    learning = f"{session().method.name} learns from {learned.labelled.sum():,} labelled {unit}"
    if len(columns) == 1:
        learning += f" (column “{columns[0]}”{', and yours from this page' if session().edits else ''})"
    components = "the components of " if found and found.training.components else ""
    learning += f" and {components}{len(data.feature_names):,} features"
    if new:
        return f"For the {new.n_samples:,} {unit} of {new.name}. {learning} of {data.name}."
    if gaps := int(np.isnan(learned.Y).any(axis=1).sum()):
        return f"{learning}, and answers for {gaps:,}."
    if len(columns) == 1 and session().files:
        return (
            f"Every sample here already has its label in the column “{columns[0]}”. "
            "Leave labels blank to have them predicted, or choose another column on the Data page."
        )
    return "Every sample here already has its label. Leave labels blank in your file to have them predicted."


def show_views(found: Prediction, data: Dataset, asked: bool, current: bool) -> None:
    new = found.training.new
    views: dict[str, Callable[[], None]] = {}
    if asked:
        views["Predictions"] = lambda: answers.show_answers(found)
    if new and len(found.label_next):
        views["Label these next"] = lambda: answers.show_next(found)
    elif asked and not new:
        views["Label more"] = lambda: labelling.show_labelling(found, data, current)
    # The same tabs whatever the labels: with others, the open one would close.
    views["Check these labels"] = lambda: answers.show_doubts(found, alone=not asked)
    views["Markers"] = lambda: show_markers(found)
    notes = [note for note in (*found.notes, *(new or data).notes) if note not in found.cautions]
    views["Notes"] = lambda: text.bullets(map(plain, notes))
    if session().choices.setdefault("predict-tabs", list(views)) != list(views) and "view" in st.session_state:
        del st.session_state["view"]  # a trial or a second file opens on its predictions
        address.put(view=None)
    session().choices["predict-tabs"] = list(views)
    show.tabs(views, "view")


controls.sidebar(testing=False)
data, edits, share = session().dataset, session().edits, coverage()

with (head := st.container(horizontal=True, vertical_alignment="center")):
    text.heading(f"Predictions from {title_of(data)}", 2)
    new = second_file(data)

if session().second.problem:
    text.notice(session().second.problem, "error")
    st.stop()  # answers for another file must not be taken for this one's
if reason := session().method.why_not(data.task):
    text.notice(f"{reason} Choose another method, or other data.", "warning")
    navigation.link("data", "Choose data")
    st.stop()

# Samples that really lack a label deserve all the labels that there are, so only where none does is there a trial.
unknown = bool(new) or bool(np.isnan(data.Y).any())
per_class = 0 if unknown else session().experiment.labels_per_class
experiment = dataclasses.replace(session().experiment, missing=0.0, labels_per_class=per_class)
with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center", key="predict-head"):
        line = st.container()
        trial = not unknown and trial_toggle(per_class)
        navigation.link("data", "How it was read")
    if len(data.cautions) == 1:  # the Guide's way here passes no receipt
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.notice(plain(data.cautions[0]), "warning")
            navigation.link("data", "Check it")
    else:
        text.cautions(data.cautions)
    labelling.offer_left_labels()

hide = 0.5 if trial and not per_class else 0.0
samples = (data.key, hide, per_class, new and new.key)
question = (experiment, share, edits)
job = jobs.start(
    "predict", (samples, question), lambda _: predict(data, experiment, new=new, coverage=share, edits=edits, hide=hide)
)
with st.container():
    jobs.show(job, "Testing on the known labels, then predicting…")
    if job.done:
        session().choices["prediction"] = {samples: (job.value, question)}
        labelling.record_progress(job.value, repr((samples, experiment, share)))
    # The last answers for these samples stay in view while new ones are worked out.
    found, answered = session().choices.get("prediction", {}).get(samples, (None, question))
    if answered != question and job.status != "running":
        text.notice("These answers are from the previous settings or labels.", "warning")
with line:
    text.caption(
        what_was_chosen(data, with_edits(with_kept_labels(data, experiment, hide), edits, lassoed=True), new, found)
    )
if found:
    show_views(found, data, unknown or trial, answered == question)
    if answered == question:  # an older table would lack the newest labels
        with head:
            save_menu(found)
