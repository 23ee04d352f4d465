"""Labelling in the page: a map to lasso on, suggested samples to type labels for, and what that has gained."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from engine.data.dataset import Dataset
from engine.data.receipt import count
from engine.prediction.labelling import label_table, spelled_like
from engine.prediction.predict import Prediction
from engine.prediction.sample_map import sample_map
from engine.prediction.table import STATUSES, status_counts
from engine.reporting.charts.predictions import drawn_rows, map_chart, progress_chart
from engine.reporting.charts.style import toolbar

from ...session import jobs
from ...session.open_data import Edits, OpenData
from ...session.state import session
from ...widgets import controls, show, text

ANSWERS = {"yes": 1, "no": 0}
HOW = "The grey ones are only guesses: choose one, or type it and press Enter."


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
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _map(found)
    with right:
        edits = session().edits
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.button("Undo", on_click=undo, args=(edits,), disabled=not edits, icon=":material/undo:")
            show.download(label_table(unedited, edits), "labels", "labels", "Save the labels")
        _suggested(found, current)
    if len(steps := session().choices.get("progress", {})) > 1:
        with left:
            show.chart(progress_chart(pd.DataFrame(steps.values())))


def undo(shown: Edits) -> None:
    """Take back the last step that this tab shows, whatever another tab has added since."""
    session().act(lambda opened: opened.without_labels(tuple(e for e in shown if e.step == shown[-1].step)))


def _typed() -> dict[tuple[str, str, str], str | None]:
    """What the boxes hold and has not been used yet, by data, ID and label."""
    return session().choices.setdefault("typed", {})


def _classes(found: Prediction) -> list[str]:
    return list(found.training.dataset.label_names)


def _box(name: str) -> str:
    """A widget's key, which changes with every edit so that the widget empties."""
    return f"{name}-{session().dataset.fingerprint[:8]}-{len(session().edits)}"


def _give(found: Prediction, labels: list[tuple[str, str, int | None]], origin: str) -> None:
    session().edit_labels(labels, origin)
    if {label for _, label, _ in labels} - set(_classes(found)):  # half a name and Enter makes one too
        st.toast("You have made a new class. If you meant one of the others, press Undo.", icon=":material/info:")


@st.fragment
def _suggested(found: Prediction, current: bool) -> None:
    rows = found.label_next
    if rows.empty:
        text.caption("Every sample has a label.")
        return
    multilabel, names = "label" in rows, _classes(found)
    given: list[tuple[str, str, int | None]] = []
    with st.container(key="suggested", gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.heading("Label these next")
            pressed = st.button("Use these labels", type="primary", disabled=not current)
        for row in rows.itertuples():
            if not (typed := _ask(found, row, multilabel, current)):
                continue
            if multilabel:
                given.append((row.id, row.label, ANSWERS[typed]))
            else:
                names.append(spelled_like(typed, names))
                given.append((row.id, names[-1], 1))
    if pressed:
        if len(given) < len(rows):  # a box drops what was typed if it is left without Enter
            st.toast(f"{len(given)} of {len(rows)} had a label. {HOW}", icon=":material/info:")
        if given:
            _give(found, given, "typed")
            _typed().clear()
            st.rerun()


def _ask(found: Prediction, row: Any, multilabel: bool, current: bool) -> str:
    """One suggestion's box. What it holds outlasts a visit to another tab or page."""
    box, options = _box(f"typed-{row.rank}-{row.id}"), list(ANSWERS) if multilabel else _classes(found)
    entry = (session().dataset.fingerprint, row.id, row.label if multilabel else "")
    typed = _typed().get(entry)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.caption(f"{row.rank}. {row.id}: {row.label}" if multilabel else f"{row.rank}. {row.id}")
        st.selectbox(
            f"Label of suggestion {row.rank}",
            options,
            placeholder="yes or no" if multilabel else _hint(row),
            accept_new_options=not multilabel,
            label_visibility="collapsed",
            disabled=not current,
            width=165,
            **controls.mirror(box, typed, lambda label: _typed().update({entry: label}), index=None),
        )
    return (typed or "").strip()


def _hint(row: Any) -> str:
    return f"{row.predicted}?" if row.why == "uncertain" else "a new class?"


def _colourings(found: Prediction) -> dict[str, tuple[Any, Sequence[str]]]:
    """For each way to colour the map, every sample's value, and the order of the values."""
    table, data = found.table, found.training.dataset
    ways: dict[str, tuple[Any, Sequence[str]]]
    if data.kind.multilabel:
        worst = pd.Categorical(table["status"], STATUSES).codes.reshape(data.n_samples, -1).max(axis=1)
        ways = {
            "Status": (np.array(STATUSES)[worst], STATUSES),
            "Your labels": (np.where(data.labelled, "labelled", ""), ()),
        }
        for label, final in table.groupby("label", sort=False)["final"]:
            ways[f"Prediction: {label}"] = (final.map({1: "yes", 0: "no"}), list(ANSWERS))
    else:
        ways = {
            "Prediction": (table["final"], data.label_names),
            "Your labels": (table["known"], data.label_names),
            "Status": (table["status"].where(table["known"].isna()), STATUSES),
        }
    columns = {**({} if data.batches is None else {"batch": data.batches}), **data.annotations}
    return ways | {f"{name} (from the file)": (values, ()) for name, values in columns.items()}


@st.fragment
def _map(found: Prediction) -> None:
    data, ways = found.training.dataset, _colourings(found)
    job = jobs.start("map", session().dataset.fingerprint, lambda _: sample_map(found.training.embedding.points))
    jobs.show(job, "Drawing the map…")
    if not job.done:
        return
    by = session().choices.get("map-colour")
    by = by if by in ways else next(iter(ways))
    keep = controls.mirror("map-colour", by, lambda way: session().choices.update({"map-colour": way}))
    head = st.container(horizontal=True, vertical_alignment="bottom")
    head.selectbox("Colour by", list(ways), width=170, **keep)
    values, order = ways[by]
    samples = pd.DataFrame(
        {"id": data.ids, "x": job.value[:, 0], "y": job.value[:, 1], "value": np.asarray(values, object)}
    )
    suggested = pd.Index(data.ids).get_indexer(found.label_next["id"])
    rows = drawn_rows(len(samples), np.append(suggested, np.flatnonzero(data.labelled)[:2000]))
    chart = map_chart(samples.iloc[rows], by, order, suggested.tolist(), len(samples))
    with st.container(key="chart-map", gap="xxsmall"):
        config = {**toolbar("map"), "modeBarButtons": [["lasso2d", "zoom2d", "resetScale2d", "toImage"]]}
        event = st.plotly_chart(
            chart.figure, theme=None, key=_box("map"), config=config, on_select="rerun", alt="Map of the samples"
        )
        text.caption(chart.caption)
    traces = chart.figure.data
    picked = [traces[point["curve_number"]].customdata[point["point_index"]] for point in event.selection.points]
    with head:
        _lassoed(found, picked)


def _lassoed(found: Prediction, picked: list[int]) -> None:
    data = found.training.dataset
    if not picked:
        text.caption("Draw around a group of samples to label them together.")
        return
    # A stray stroke must not overwrite what the user knows.
    rows = [row for row in picked if data.kind.multilabel or not data.labelled[row]]
    if not rows:
        text.caption("These already have their labels.")
        return
    typed = st.selectbox(
        f"Label for these {len(rows):,}",
        _classes(found),
        index=None,
        key=_box("lassoed"),
        placeholder="Choose, or type + Enter",
        accept_new_options=True,
        width=220,
    )
    if st.button("Label them", disabled=not (typed or "").strip(), type="primary"):
        label = spelled_like(typed or "", _classes(found))
        if data.kind.multilabel and label in data.label_names:
            rows = [row for row in rows if np.isnan(data.Y[row, data.label_names.index(label)])]
        _give(found, [(data.ids[row], label, 1) for row in rows], "lasso")
        st.rerun()
