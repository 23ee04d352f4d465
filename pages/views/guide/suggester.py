"""Which method suits a shape of data: the session's own, or one that the user describes."""

import numpy as np
import streamlit as st

from engine.data.dataset import Dataset, Task
from engine.methods import METHODS
from engine.methods.method import Method
from engine.tasks import TASKS

from ...session.state import OURS, session
from ...widgets import navigation, text

SHAPES: dict[Task, str] = {
    "classes": "One class each, such as a diagnosis",
    "multilabel": "Several labels each, such as gene functions",
    "bags": "One label for a group of rows, such as a patient's cells",
    "pairs": "Pairs of proteins that interact or not",
}
GAPS = {"none": "Hardly any", "samples": "Many samples have no label at all", "entries": "Samples are partly annotated"}


def gaps_of(data: Dataset) -> str:
    """The main way in which labels are missing, if a twentieth or more are."""
    whole = 1 - data.labelled.mean()
    single = np.isnan(data.Y).mean() - whole
    return "none" if whole + single < 0.05 else "samples" if whole >= single else "entries"


def suggest(task: Task, gaps: str) -> list[Method]:
    """The papers' methods that take such data, best first: those made for its gaps, then those made for its shape."""

    def made_for(method: Method) -> str:
        return method.hide if method.guide.missing else "none"

    def rank(method: Method) -> tuple[bool, bool, bool]:
        return (
            made_for(method) != gaps,
            method.tasks[0] != task,
            method.tasks[0] != task and not TASKS[method.tasks[0]].pairs,
        )

    return sorted((method for method in METHODS.values() if task in method.tasks and not method.ours), key=rank)


def show_suggester() -> None:
    data = session().dataset if session().opened else None
    questions, answer = st.columns(2, gap="large")
    with questions:
        open_task, open_gaps = (data.task, gaps_of(data)) if data else ("classes", "none")
        task = st.radio("What are your labels like?", list(SHAPES), list(SHAPES).index(open_task), SHAPES.__getitem__)
        kinds = [kind for kind in GAPS if kind != "entries" or TASKS[task].multilabel]
        start = kinds.index(open_gaps) if open_gaps in kinds else 0
        gaps = st.radio("Which labels are missing?", kinds, start, GAPS.__getitem__)
        if data:
            text.caption(f"The answers start from the open data, {data.name}, which has {data.kind.description}.")
    best, *others = suggest(task, gaps)
    if gaps == "samples" and not OURS.why_not(task):
        best, others = OURS, [best, *others]
    with answer, st.container(border=True, key="suggestion"):
        text.heading(f"Start with {best.name}", 2)
        text.terms([("Use it when", best.guide.use_when), ("Not when", best.guide.avoid_when)])
        if others:
            text.caption(
                f"Also possible: {', '.join(other.name for other in others)}. The Compare page tries them all."
            )
        if not data or best.why_not(data.task):
            navigation.link("data", "Open your data")
        elif st.button("Run it on the open data", type="primary"):
            session().use_method(best.key)
            navigation.go("run")
