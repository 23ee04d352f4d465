"""The tables of a prediction: the answers, what to label next, and what to check."""

from typing import Any

import pandas as pd
import streamlit as st

from engine.errors import plain
from engine.findings.classes import with_confusions
from engine.methods import method_named
from engine.methods.parameters import Parameter
from engine.prediction.candidates import COVERAGE
from engine.prediction.predict import Prediction
from engine.prediction.table import status_counts
from engine.reporting.charts.findings.classes import recall_chart
from engine.reporting.charts.trust import reliability_chart

from ...session import address
from ...session.state import session, title_of
from ...widgets import show, text
from ...widgets.slider import slider
from .. import cards
from ..keep import coverage

SAMPLE = cards.Click("sample")
MOST_ROWS = 20_000  # on screen; more would only slow the browser
COVERAGES = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
MEANINGS = {
    "confident": "One answer stands clear, and held-out labels and separate parts of your labels back it.",
    "ambiguous": "Several answers remain. They are listed as candidates.",
    "unfamiliar": "Unlike every labelled sample, so it may be none of your classes.",
}


def _columns(found: Prediction) -> dict[str, Any]:
    column, seen = st.column_config, "Whether this protein is in a labelled pair that the model learned from."
    return {
        "rank": column.NumberColumn("#", width=40),
        "label": "Label",
        "known": "Your label",
        "predicted": "Predicted",
        "runner_up": "Runner-up",
        "why": "Why",
        "status": column.Column("Status", help=" ".join(f"**{word}**: {what}" for word, what in MEANINGS.items())),
        "candidates": column.Column("Candidates", help="The answers that could not be ruled out."),
        "really": column.Column("Really", help="The label that was set aside for this trial."),
        "confidence": column.ProgressColumn(
            "Confidence",
            help=found.confidence_means,
            format="%.2f",
            min_value=0,
            max_value=1,
            color="blue",
            width=100,
        ),
        "driven_by": column.Column(
            "Driven by",
            help="The bag's rows that best support the prediction, counted from 1. None stands out where any half "
            "of the bag gives the same answer.",
        ),
        "first_seen": column.CheckboxColumn("1st protein seen", help=seen),
        "second_seen": column.CheckboxColumn("2nd protein seen", help=seen),
    }


def _table(rows: pd.DataFrame, name: str, found: Prediction, **options: Any) -> None:
    if "label" in rows:
        answers = [column for column in ("known", "predicted", "really") if column in rows]
        rows = rows.assign(**{column: rows[column].map({1: "yes", 0: "no"}) for column in answers})
    clicks = list(zip(rows["id"], rows["label"] if "label" in rows else [""] * len(rows), strict=True))
    columns = {**_columns(found), "id": SAMPLE.column("ID", name, clicks)}
    show.table(rows, name, save=False, column_config=columns, placeholder="", **options)
    text.caption("Click an ID to see why it got its answer.")
    if (clicked := SAMPLE.take()) and clicked[0] in found.training.asked.ids:
        cards.open_sample(found, *clicked)


def show_answers(found: Prediction) -> None:
    """The unknown labels' predictions beside what to expect of them."""
    left, right = st.columns([3, 2], gap="medium")
    with right:
        show_trust(found)
        _status_explained(found)
    table, really = found.table, found.set_aside
    hidden = {"final", "runner_up", "unfamiliarity", "score", *(["candidates"] if "label" in table else [])}
    shown = [name for name in table if name not in hidden and not name.startswith("score:")]
    shown.sort(key=lambda name: {"status": 1, "confidence": 2, "candidates": 3}.get(name, 0))
    rows = table[shown]
    if "candidates" in rows:
        rows = rows.assign(candidates=rows["candidates"].where(rows["candidates"] != rows["predicted"]))
    if really is not None:
        rows.insert(shown.index("predicted") + 1, "really", really)
    if (unknown := table["known"].isna()).any():
        rows = rows[unknown].drop(columns="known")
    if "candidates" in rows and rows["candidates"].fillna("").eq("").all():
        rows = rows.drop(columns="candidates")
    with left:
        if really is not None and (tried := rows["really"].notna()).any():
            hits = int((rows["predicted"] == rows["really"])[tried].sum())
            text.caption(f"{hits:,} of the {tried.sum():,} labels set aside were recovered ({hits / tried.sum():.0%}).")
        rows = _filtered(rows, status_counts(table))
        if len(rows) > MOST_ROWS:
            text.caption(f"Showing the first {MOST_ROWS:,} of {len(rows):,} rows.")
        _table(rows[:MOST_ROWS], "predictions-shown", found, height=min(35 * max(len(rows), 1) + 38, 458))


def _filtered(rows: pd.DataFrame, counts: dict[str, int]) -> pd.DataFrame:
    by = "label" if "label" in rows else "predicted"
    with st.container(horizontal=True, vertical_alignment="center"):
        if counts:
            words = {f"{count:,} {status}": status for status, count in counts.items()}
            if status := st.pills("Show only", list(words), label_visibility="collapsed"):
                rows = rows[rows["status"] == words[status]]
        chosen = st.selectbox(
            "Label" if by == "label" else "Predicted class",
            sorted(rows[by].unique()),
            index=None,
            placeholder="All labels" if by == "label" else "All classes",
            label_visibility="collapsed",
            width=170,
        )
        if by == "label" and st.toggle("Only predicted “yes”", True, help="Hide the labels predicted absent."):
            rows = rows[rows["predicted"] == 1]
    return rows if chosen is None else rows[rows[by] == chosen]


def show_trust(found: Prediction) -> None:
    text.heading("What to expect")
    for caution in found.cautions:
        if caution not in found.training.dataset.cautions:  # those stand above the tabs
            text.notice(plain(caution), "warning")
    text.notice(found.expect)
    if session().edits and not found.training.new:
        text.caption("Suggested samples are the hard ones: they can lower this score while the answers improve.")
    about = f"{method_named(found.training.experiment.method).name} on {title_of(found.training.given)}"
    if len(recall := with_confusions(found.recall, found.confusions)):
        show.chart(recall_chart(recall), about=about)
    with st.expander("What confidence means"):
        text.caption(found.confidence_means)
        if found.calibrated:
            show.chart(reliability_chart(found.reliability), about=about)


def _status_explained(found: Prediction) -> None:
    with st.expander("What the status means"):
        text.terms((word.capitalize(), meaning) for word, meaning in MEANINGS.items())
        about = "How often the candidates should include the truth. Asking for more makes more samples ambiguous."
        parameter = Parameter("coverage", "Coverage", about, COVERAGE, COVERAGE, COVERAGES, percent=True)
        slider(parameter, coverage(), lambda to: address.put(coverage=None if to == COVERAGE else to), "coverage")
        text.caption(found.candidates_mean)


def show_next(found: Prediction) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _table(found.label_next, "label-next", found)
    with right:
        text.heading("Why these")
        text.caption(
            "Of your unlabelled samples, the model is least sure of these, and they differ from each other. Such "
            "samples can teach it more than ones picked at random, though not on all data. Add their labels to your "
            "file and open it again."
        )


def show_doubts(found: Prediction, alone: bool) -> None:
    """`alone`: no view of the answers says how far to trust the model, so this one must."""
    doubts = found.check_labels
    firm = doubts[doubts["firm"]].drop(columns="firm")
    left, right = st.columns([3, 2], gap="medium")
    with right:
        text.heading("How to read this")
        text.caption(
            "Each label was predicted by a model that had not seen it. A firm contradiction is a reason to look at "
            "the record or the sample, and no proof: the less accurate the model, the more of these are its own "
            "mistakes. Never change a label only to agree with it."
        )
        if alone:
            show_trust(found)
    with left:
        if len(firm):
            text.caption(f"Firmly contradicted: {len(firm):,} of {len(doubts):,} known labels, the firmest first.")
            _table(firm[:MOST_ROWS], "check-labels", found, height=min(35 * len(firm) + 38, 388))
        elif doubts.empty:
            text.caption("There is no label here that a model has not learned from, so none can be checked.")
        else:
            text.notice(f"None of the {len(doubts):,} known labels is firmly contradicted.", "success")
