"""The box that takes files. A reading that fails leaves the loaded data set alone."""

import gc
from collections.abc import Callable
from functools import partial

import streamlit as st

from engine.catalogue.templates import TEMPLATES
from engine.data.loading import Upload
from engine.storage.uploads import Reading, with_files, with_only

from ..session import jobs
from ..session.private import take_files
from ..session.state import session
from ..widgets import text

LARGE = 2**23  # bytes


def box_key(name: str) -> str:
    return f"{name}-{session().choices.get('uploads', 0)}"


def emptied(name: str) -> list[Upload]:
    """The files that were in the box of that name. It gets a new key, and so is empty again."""
    if files := take_files(box_key(name)):
        session().choices["uploads"] = session().choices.get("uploads", 0) + 1
    return files


def _received() -> None:
    if not (files := emptied("files")):
        return
    opened, failed, earlier = session().opened, session().failed, session().to_read
    held = opened.reading if opened else None

    def read() -> Reading:
        if earlier is None:
            return with_files(held, files, failed)
        first = earlier()  # a sheet was dropped while its matrix was still being read
        return with_files(first, files) if first.dataset else with_files(held, files, first)

    session().to_read = read


def _remove(reading: Reading, file: Upload) -> None:
    if rest := [other for other in reading.files if other is not file]:
        session().to_read = partial(with_only, reading, rest)
    elif reading.problem:
        _dismiss()
    else:
        session().use_example(session().method.key)


def _dismiss() -> None:
    session().failed = None


def list_files(reading: Reading) -> None:
    """Each with a button that removes it. A failed reading can also be dismissed as a whole."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"files-{reading.tag}"):
        for place, file in enumerate(reading.files):
            label, key = f"Remove {text.code(file.name)}", f"remove-{reading.tag}-{place}"
            st.button(label, key, on_click=_remove, args=(reading, file), type="tertiary", icon=":material/close:")
        if reading.problem:
            st.space("stretch")
            st.button("Dismiss", on_click=_dismiss)


def show() -> None:
    st.file_uploader(
        "Open your own files",
        accept_multiple_files=True,
        key=box_key("files"),
        on_change=_received,
        max_upload_size=1000,
        help="Drop a table together with whatever belongs to it: a sample sheet, CLS, XML, FASTA or a zip of PSSMs. "
        "Samples may be in rows or columns. The content tells the format, whatever the ending.",
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption("CSV, Excel, h5ad, 10x, R, GEO, FCS, BIOM, Parquet, FASTA and more.")
        with st.popover("Templates", type="tertiary"):
            for title, make in TEMPLATES.items():
                name, data = make()
                st.download_button(title, data, name, on_click="ignore", type="tertiary", icon=":material/download:")


def catch_up(then: Callable[[], None] = st.rerun) -> None:
    """Do the reading that an upload or a control asked for. While that takes long, the page ends at its bar."""
    if (asked := session().to_read) is None:
        return
    large = session().store.size > LARGE

    def read(publish: jobs.Publish) -> Reading:
        if large:  # earlier readings linger in the cycles of old redraws, which Python seldom collects by itself
            gc.collect()
        reading = asked()
        if reading.dataset:
            _ = reading.dataset.fingerprint  # which takes seconds on a large matrix
        return reading

    job = jobs.start("reading", asked, read, patience=2)
    if job.status == "running":
        jobs.show(job, "Reading your files")
        st.stop()
    jobs.forget("reading")
    session().to_read = None
    if job.status == "failed":
        text.notice(job.error, "error")
    if job.done:
        session().use_reading(job.value)
        then()
