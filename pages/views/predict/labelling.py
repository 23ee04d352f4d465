"""Labelling in the page: a map to lasso on, suggested samples to type labels for, and what that has gained."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from engine.cache import digest
from engine.data.dataset import Dataset
from engine.data.receipt import count, some
from engine.prediction.labelling import LASSO, spelled_like
from engine.prediction.predict import Prediction
from engine.prediction.sample_map import map_of
from engine.prediction.table import STATUSES, status_counts
from engine.reporting.charts.predictions import drawn_rows, map_chart, progress_chart

from ...session import jobs
from ...session.open_data import Edits, OpenData
from ...session.state import session
from ...widgets import controls, live, show, text
from .. import cards

ANSWERS = {"yes": 1, "no": 0}
CARD = cards.Click("label-more")
POLL_SECONDS = 3  # how soon a label that another tab gave is seen


def record_progress(found: Prediction, setting: str) -> None:
    """Note how things stand with today's edits. Another `setting` starts anew, and an undone step is dropped."""
    edits, counts = session().edits, status_counts(found.table)
    steps = {
        (made_with, made): row
        for (made_with, made), row in session().choices.get("progress", {}).items()
        if made_with == setting and edits[: len(made)] == made
    }
    steps[setting, edits] = {
        "labels": int(found.table["known"].notna().sum()),
        "confident": counts["confident"] / sum(counts.values()) if counts else np.nan,
        "held_out": found.forecast.per_split("method").mean() if found.forecast else np.nan,
    }
    session().choices["progress"] = steps


def offer_left_labels() -> None:
    """Only the user knows whether a file with the same IDs is a corrected one, or another plate."""
    if (opened := session().opened) and (left := opened.offered) and not opened.edits:
        name, edits = left
        given = count(len({edit.id for edit in edits}), "sample")
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.notice(f"You labelled {given} in {name}, which was open before. This data has the same IDs.")
            st.button("Use those labels here", on_click=session().act, args=(OpenData.with_offered,))


def show_labelling(found: Prediction, unedited: Dataset, current: bool) -> None:
    """`current`: whether `found` has taken in every edit, so that its suggestions still stand."""
    left, right = st.columns([5, 4], gap="medium")
    with left:
        _map(found)
    with right:
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            text.heading("Label these next")
            last = last_step()
            about = f"Take back the labels of {text.code(some((edit.id for edit in last), 3))}." if last else None
            st.button("Undo", help=about, on_click=undo, args=(last,), disabled=not last, icon=":material/undo:")
        _suggested(found, current)
        _follow_other_tabs(session().edits)
    if (sample := CARD.take()) in unedited.ids:
        asked = found.label_next[found.label_next["id"] == sample]
        cards.open_sample(found, sample, next(iter(asked.get("label", ())), ""))
    if len(steps := session().choices.get("progress", {})) > 1:
        with left:
            show.chart(progress_chart(pd.DataFrame(steps.values())))


@st.fragment(run_every=POLL_SECONDS)
def _follow_other_tabs(shown: Edits) -> None:
    if session().edits != shown:
        st.rerun()


def last_step() -> Edits:
    """The newest labels that this tab may take back: those that it found here or gave, not another tab's since."""
    own = [edit for edit in session().edits if edit in session().own_edits]
    return tuple(edit for edit in own if edit.step == own[-1].step)


def undo(step: Edits) -> None:
    session().act(lambda opened: opened.without_labels(step))


def _classes(found: Prediction) -> list[str]:
    return list(found.training.dataset.label_names)


def _give(found: Prediction, labels: list[tuple[str, str, int | None]], origin: str) -> None:
    session().edit_labels(labels, origin)
    if {label for _, label, _ in labels} - set(_classes(found)):  # half a name makes one too
        st.toast("You have made a new class. If you meant one of the others, press Undo.", icon=":material/info:")


def _suggested(found: Prediction, current: bool) -> None:
    if found.label_next.empty:
        text.caption("Every sample has a label.")
        return
    multilabel, names = "label" in found.label_next, _classes(found)

    def give(boxes: list[list[str]]) -> None:
        given: list[tuple[str, str, int | None]] = []
        for sample, label, typed in (box for box in boxes if box[2]):
            if not multilabel:
                names.append(label := spelled_like(typed, names))
            given.append((sample, label, ANSWERS[typed] if multilabel else 1))
        if given:
            _give(found, given, "typed")
        else:
            st.toast("No box has a label yet. The grey ones are only guesses.", icon=":material/info:")

    rows = [_box(row, row.label if multilabel else "") for row in found.label_next.itertuples()]
    boxes = {"rows": rows, "options": list(ANSWERS) if multilabel else names, "closed": multilabel}
    live.mount(
        "suggested",
        {**boxes, "button": "Use these labels", "disabled": not current, "unsent": session().dataset.fingerprint},
        "labels",
        give=give,
        open=CARD,
    )


def _box(row: Any, label: str) -> dict[str, str]:
    guess = f"{row.predicted}?" if row.why == "uncertain" else "a new class?"
    return {
        "id": row.id,
        "label": label,
        "text": f"{row.rank}. {row.id}: {label}" if label else f"{row.rank}. {row.id}",
        "name": f"Label of suggestion {row.rank}",
        "hint": "yes or no" if label else guess,
        "draft": digest(session().dataset.fingerprint, row.id, label),
    }


def _colourings(found: Prediction) -> dict[str, tuple[Any, Sequence[str]]]:
    """For each way to colour the map, every sample's value, and the order of the values."""
    table, data = found.table, found.training.dataset
    answers = table["known"].where(table["known"].notna(), table["predicted"])  # `final` would give a trial away
    ways: dict[str, tuple[Any, Sequence[str]]]
    if data.kind.multilabel:
        worst = pd.Categorical(table["status"], STATUSES).codes.reshape(data.n_samples, -1).max(axis=1)
        ways = {
            "Status": (np.array(STATUSES)[worst], STATUSES),
            "Your labels": (np.where(data.labelled, "labelled", ""), ()),
        }
        for label, final in answers.groupby(table["label"], sort=False):
            ways[f"Prediction: {label}"] = (final.map({1: "yes", 0: "no"}), list(ANSWERS))
    else:
        ways = {
            "Prediction": (answers, data.label_names),
            "Your labels": (table["known"], data.label_names),
            "Status": (table["status"].where(table["known"].isna()), STATUSES),
        }
    columns = {**({} if data.batches is None else {"batch": data.batches}), **data.annotations}
    return ways | {
        f"{name} (from the file)": (values, ()) for name, values in columns.items() if name not in data.map_columns
    }


def _map(found: Prediction) -> None:
    data, ways = found.training.dataset, _colourings(found)
    job = jobs.start("map", session().dataset.fingerprint, lambda _: map_of(data, found.training.embedding.points))
    jobs.show(job, "Drawing the map…")
    if not job.done:
        return
    head = st.container(horizontal=True, vertical_alignment="bottom")
    by = head.selectbox("Colour by", list(ways), width=170, **controls.in_address("colour", ways, next(iter(ways))))
    values, order = ways[by]
    samples = pd.DataFrame(
        {"id": data.ids, "x": job.value.places[:, 0], "y": job.value.places[:, 1], "value": np.asarray(values, object)}
    )
    suggested = pd.Index(data.ids).get_indexer(found.label_next["id"])
    rows = drawn_rows(len(samples), np.append(suggested, np.flatnonzero(data.labelled)[:2000]))
    chart = map_chart(samples.iloc[rows], by, order, suggested.tolist(), len(samples), job.value.name)
    stage = digest(session().dataset.fingerprint, session().edits)  # a lasso ends with the next label, or its data
    chart.figure.update_layout(selectionrevision=stage, editrevision=stage)
    with st.container(key="chart-map", gap="xxsmall"):
        show.figure(
            chart,
            "map",
            on_click=lambda row: CARD(data.ids[row]),
            on_select=lambda picked: session().choices.update(lasso={stage: picked}),
        )
        text.caption(chart.caption)
    with head:
        _lassoed(found, session().choices.get("lasso", {}).get(stage, []), stage)


def _lassoed(found: Prediction, picked: list[int], stage: str) -> None:
    data = found.training.dataset
    # A stray stroke must not overwrite what the user knows.
    rows = [row for row in picked if data.kind.multilabel or not data.labelled[row]]
    if not rows:
        text.caption("These already have their labels." if picked else "Draw around samples to label them together.")
        return

    def give(boxes: list[list[str]]) -> None:
        if label := spelled_like(boxes[0][2], _classes(found)):
            known = data.kind.multilabel and label in data.label_names
            blank = [row for row in rows if not known or np.isnan(data.Y[row, data.label_names.index(label)])]
            _give(found, [(data.ids[row], label, 1) for row in blank], LASSO)

    name, unlabelled = f"Label for these {len(rows):,}", " unlabelled" * (len(rows) < len(picked))
    box = {"id": "", "label": "", "text": name + unlabelled, "name": name, "hint": "choose or type", "draft": stage}
    boxes = {"rows": [box], "options": _classes(found), "button": "Label them", "disabled": False}
    live.mount("lassoed", boxes, "labels", give=give)
