"""Choose a data set or upload one, check how it was read, and look at it."""

from functools import partial
from typing import Any

import streamlit as st

from engine.catalogue import ENTRIES, Entry
from engine.data.cells.names import unique
from engine.data.dataset import Dataset
from engine.data.loading import load
from engine.data.proteins.families import has_sequences
from engine.errors import plain
from engine.reporting import summary
from engine.reporting.charts.data import colourings, counts_chart, map_chart
from engine.reporting.charts.style import Chart
from engine.storage.export import as_table
from pages.session import jobs
from pages.session.state import catalogue_key, session
from pages.views import proteins, receipt, upload_box
from pages.widgets import controls, navigation, show, text


# Both take seconds on 100,000 cells. Streamlit does not hash an argument that begins with an underscore.
@st.cache_resource(show_spinner=False, max_entries=4, scope="session")
def facts_of(key: str, _data: Dataset) -> list[summary.Fact]:
    return summary.facts(_data)


@st.cache_resource(show_spinner="Drawing the map…", max_entries=4, scope="session")
def drawn_map(key: str, label: str, column: str, _data: Dataset) -> Chart:
    return map_chart(_data, label, column)


def pick(key: str | None, roles: dict[str, Any] | None = None) -> None:
    if key:
        jobs.forget("data")
        jobs.start("data", key, lambda _: load(key, **roles or {}), patience=0.6)


def picker() -> None:
    """The catalogue. A set opens in the background, since it may have to be downloaded."""
    job = jobs.current("data")
    if job and job.done:
        session().use_dataset(job.value)
    if job and job.status in ("done", "cancelled"):
        jobs.forget("data")
        job = None
    key = job.key if job and job.status == "running" else catalogue_key(session().dataset)
    st.selectbox(
        "Or pick a data set",
        sorted(ENTRIES, key=lambda key: bool(ENTRIES[key].scene)),
        format_func=lambda key: f"{ENTRIES[key].title} · {ENTRIES[key].size}" + ("" if ENTRIES[key].bundled else " ↓"),
        placeholder="Samples, and the papers' data sets",
        help="Those marked ↓ are downloaded once, the first time you pick them.",
        **controls.mirror("sample", key, pick),
    )
    if job:
        jobs.show(job, "Opening" if ENTRIES[job.key].available else "Downloading")
        if job.status == "failed":
            st.button("Dismiss", key="dismiss-download", on_click=jobs.forget, args=("data",), icon=":material/close:")
    elif key:
        entry = ENTRIES[key]
        text.caption(f"Credit: {entry.credit}. Licence: {entry.licence}. Source: {entry.source}")


def headline(data: Dataset, entry: Entry | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="data-head"):
        with st.container(gap="xxsmall"):
            text.heading(entry.title if entry else data.name, 2)
            text.caption(entry.question if entry else f"{data.kind.description.capitalize()}.")
        learnable = data.labelled.any()
        if learnable and not data.labelled.all() and st.button("Name the unlabelled", icon=":material/label:"):
            navigation.go("predict")
        if st.button("Run a method on it", type="primary", icon=":material/play_circle:", disabled=not learnable):
            navigation.go("run")
    with st.container(horizontal=True, key="facts"):
        for fact in facts_of(data.key, data):
            st.metric(fact.name, fact.value, help=fact.meaning)


def charts(data: Dataset) -> None:
    left, right = st.columns([2, 3], gap="large")
    if data.label_names:
        with left:
            show.chart(counts_chart(data))
    with right:
        place, ways = st.container(), colourings(data)
        by = next(iter(ways), "")
        if len(ways) > 1:
            by = st.selectbox("Colour the map by", list(ways), **controls.in_address("colour", ways, by))
        with place:
            show.chart(drawn_map(data.key, *ways.get(by, ("", "")), data))


def preview(data: Dataset) -> None:
    table = as_table(data, rows=100, features=30)
    table.columns = unique(list(table.columns))
    text.heading("The data as it was understood")
    text.caption(f"The first {len(table):,} rows and {min(30, data.X.shape[1])} features. A blank label is unknown.")
    show.table(table, "preview", height=250, placeholder="")


def _back_to(key: str) -> None:
    if earlier := session().store.get(key):
        session().use_data(earlier)


uploads, catalogue = st.columns(2, gap="large")
with uploads:
    upload_box.show()
with catalogue:
    picker()
upload_box.catch_up()

data, opened, failed = session().dataset, session().opened, session().failed
reading = opened.reading if opened else None
entry = None if reading else ENTRIES.get(catalogue_key(data) or "")
if failed:
    with st.container(border=True, key="failed"):
        receipt.problem(failed)
        upload_box.list_files(failed)
        if "descriptors" in failed.receipt.choices and not reading:
            proteins.show(failed.receipt.roles, False, partial(session().read_again, failed))
        receipt.show(failed)
elif not reading and (last := session().store.last_upload):
    st.button("Back to my files", on_click=_back_to, args=(last,), icon=":material/undo:")

if reading:
    receipt.checks(reading)
with st.container(border=True):
    headline(data, entry)
    if reading:
        upload_box.list_files(reading)
if reading:
    if "descriptors" in reading.receipt.choices:
        proteins.show(reading.receipt.roles, data.pairs is not None, partial(session().read_again, reading))
    receipt.show(reading)
    preview(data)
    charts(data)
else:
    if entry and has_sequences(data) and not (failed and "descriptors" in failed.receipt.choices):
        proteins.show(data.roles, data.pairs is not None, partial(pick, entry.key))
    charts(data)
    text.bullets(map(plain, data.notes[1:] if entry else data.notes))
    preview(data)
