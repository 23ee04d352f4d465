"""The box that takes files. A reading that fails leaves the loaded data set alone."""

import gc
from collections.abc import Callable

import streamlit as st

from engine.data.templates import TEMPLATES

from ..session import jobs
from ..session.state import session
from ..session.upload import Reading, with_new_files, with_roles
from ..widgets import text
from ..widgets.uploaded import take_files

LARGE = 2**23  # bytes


def _uploader_key() -> str:
    return f"files-{session().uploads}"


def _received() -> None:
    if files := take_files(_uploader_key()):
        session().to_read = files
        session().uploads += 1  # an empty box again


def show() -> None:
    st.file_uploader(
        "Open your own files",
        accept_multiple_files=True,
        key=_uploader_key(),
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
    asked, before = session().to_read, session().work.reading
    if asked is None:
        return
    large = session().work.size > LARGE

    def read(publish: jobs.Publish) -> Reading:
        if large:  # earlier readings linger in the cycles of old redraws, which Python seldom collects by itself
            gc.collect()
        if isinstance(asked, dict):
            assert before, "roles are chosen only for files that have been read"
            reading = with_roles(before, asked)
        else:
            reading = with_new_files(before, asked)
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
        session().work.reading = job.value
        if job.value.dataset:
            session().use_dataset(job.value.dataset)
        then()
