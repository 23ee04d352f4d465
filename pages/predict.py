"""Answers for the samples that have no label, and what to do at the bench next."""

import dataclasses
from collections.abc import Callable

import numpy as np
import streamlit as st

from engine.data.catalogue import ENTRIES
from engine.data.dataset import Dataset
from engine.evaluation.hiding import hide
from engine.prediction.labelling import with_edits
from engine.prediction.predict import Prediction, predict
from engine.prediction.table import true_answers
from engine.prediction.training import with_kept_labels
from pages.session import jobs
from pages.session.state import sample_key, session
from pages.views.predict import answers, labelling
from pages.views.predict.markers import show_markers
from pages.views.predict.second_file import second_file
from pages.widgets import controls, navigation, show, text


def trial_toggle() -> bool:
    chosen = bool(session().choices.get("predict-trial"))
    return st.toggle(
        "Try it on half of the labels",
        help="Sets half of the labels aside, predicts them, and shows how many come back right.",
        width="content",
        **controls.mirror("predict-trial", chosen, lambda on: session().choices.update({"predict-trial": on})),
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


def uploaded_h5ad(new: Dataset | None) -> bytes | None:
    files = session().second_files if new else dict(session().files)
    cells = [content for name, content in files.items() if name.lower().endswith(".h5ad")]
    return cells[0] if len(cells) == 1 else None


def show_views(found: Prediction, data: Dataset, unedited: Dataset, current: bool) -> None:
    new = found.training.new
    asked = bool(new) or np.isnan(unedited.Y).any()
    really = true_answers(data, found.table) if unedited is not data and not new else None
    views: dict[str, Callable[[], None]] = {}
    if asked:
        views["Predictions"] = lambda: answers.show_answers(found, really, uploaded_h5ad(new))
    if new and len(found.label_next):
        views["Label these next"] = lambda: answers.show_next(found)
    elif asked and not new:
        views["Label more"] = lambda: labelling.show_labelling(found, unedited, current)
    # The same tabs whatever the labels: with others, the open one would close.
    views["Check these labels"] = lambda: answers.show_doubts(found, alone=not asked)
    views["Markers"] = lambda: show_markers(found)
    notes = [note for note in (*found.notes, *(new or data).notes) if note not in found.cautions]
    views["Notes"] = lambda: text.bullets(map(text.without_flags, notes))
    show.tabs(views, f"predict-tab-{asked}-{bool(new)}")


controls.sidebar(testing=False)
data, chosen = session().dataset, session().experiment
experiment = dataclasses.replace(chosen, missing=0.0, labels_per_class=0)

with st.container(horizontal=True, vertical_alignment="center"):
    entry = ENTRIES.get(sample_key(data) or "")
    text.heading(f"Predictions from {entry.title if entry else data.name}", 2)
    new = second_file(data)

if session().second_problem:
    text.notice(session().second_problem, "error")
    st.stop()  # answers for another file must not be taken for this one's
if reason := session().method.why_not(data.task):
    text.notice(f"{reason} Choose another method, or other data.", "warning")
    navigation.link("data", "Choose data")
    st.stop()

with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center", key="predict-head"):
        line = st.container()
        trial = not (new or chosen.labels_per_class or np.isnan(data.Y).any()) and trial_toggle()
        navigation.link("data", "How it was read")
    unedited = with_kept_labels(data, chosen)
    if trial:
        unedited = dataclasses.replace(data, Y=hide(data.Y, 0.5, False, np.random.default_rng(0)))
    learned = with_edits(unedited, session().edits)
    if len(data.cautions) == 1:  # the Guide's way here passes no receipt
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.notice(text.without_flags(data.cautions[0]), "warning")
            navigation.link("data", "Check it")
    else:
        text.cautions(data.cautions)
    labelling.offer_left_labels()

samples = (data.fingerprint, trial, chosen.labels_per_class, new and new.fingerprint)
coverage = answers.coverage()
question = (experiment, coverage, session().edits)
job = jobs.start("predict", (samples, question), lambda _: predict(learned, experiment, new=new, coverage=coverage))
with st.container():
    jobs.show(job, "Testing on the known labels, then predicting…")
    if job.done:
        session().prediction = {samples: (job.value, question)}
        labelling.record_progress(job.value, repr((samples, experiment, coverage)))
    # The last answers for these samples stay in view while new ones are worked out.
    found, answered = session().prediction.get(samples, (None, question))
    if answered != question and job.status != "running":
        text.notice("These answers are from the previous settings or labels.", "warning")
with line:
    text.caption(what_was_chosen(data, learned, new, found))
if found:
    show_views(found, data, unedited, answered == question)
