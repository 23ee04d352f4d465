"""Take results home, and bring them back: the report, run files, and the commands that repeat a run."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from engine.data.dataset import Dataset
from engine.data.loading import Upload
from engine.errors import HalflabelError, plain
from engine.evaluation.result import Result
from engine.prediction.candidates import COVERAGE
from engine.reporting.prose.paragraph import methods_paragraph
from engine.reporting.prose.repeating import caveats, command_line, python_code
from engine.reporting.prose.report import run_report
from engine.storage.run_file import SavedRun, open_runs, pack
from engine.storage.uploads import Reading

from ..session.state import sample_key, session
from ..session.store import Run
from ..widgets import show, text

DATA_HELP = (
    "With the data and the labels given in the page, whoever opens the file can run it again. "
    "Without, the file still holds the samples' IDs and "
    "labels and the features' names, but no measurement."
)


def data_of(result: Result) -> Dataset | None:
    """The result's own data, if the session has it."""
    at_hand = (session().labelled, session().dataset)
    return next((data for data in at_hand if data.fingerprint == result.data.fingerprint), None)


def saved_run(result: Result, name: str, with_data: bool) -> Callable[[], SavedRun]:
    """With its data go the labels given in the page, and all else that decides its predictions."""
    data = session().dataset if with_data and data_of(result) else None
    return partial(SavedRun.of, result, name, data, session().edits, coverage())


def coverage() -> float:
    """That of the Predict page."""
    with suppress(ValueError):
        if 0 < (share := float(session().words.get("predict", {}).get("coverage", ""))) < 1:
            return share
    return COVERAGE


def use_saved(file: Upload, saved: SavedRun) -> None:
    """Open a run's own data, with the labels that had been given in the page."""
    if not (data_of(saved.result) and set(saved.edits) <= set(session().edits)):
        session().use_reading(Reading([file], dataset=saved.as_read, edits=saved.edits))
    if saved.coverage != coverage():
        session().words.setdefault("predict", {})["coverage"] = str(saved.coverage)


def _download(label: str, build: Callable[[], str | bytes], name: str, key: str, about: str) -> None:
    """`build` runs only on a click, and on another thread."""
    mime = "text/html" if name.endswith(".html") else "application/zip"
    st.download_button(label, build, name, mime, key=key, help=about, on_click="ignore", icon=":material/download:")


def _name(result: Result, content: str, ending: str) -> str:
    return show.file_name(content, ending, show.about(result))


def _report_button(result: Result, key: str, label: str) -> None:
    data, about = data_of(result), "One HTML file with the verdict, figures, tables and methods. It opens offline."
    _download(label, lambda: run_report(result, data), _name(result, "report", "html"), key, about)


def pin_button(run: Run) -> None:
    def turn() -> None:
        run.pinned = not run.pinned

    about = "A pinned run stays in the list on the Compare page, and is saved in a workspace."
    icon = ":material/keep_off:" if run.pinned else ":material/keep:"
    with st.container(horizontal_alignment="right"):
        st.button("Unpin" if run.pinned else "Pin", key="pin", on_click=turn, help=about, type="tertiary", icon=icon)


def show_keep(result: Result) -> None:
    """The report, the run file, the methods paragraph and the commands of one result."""
    data = data_of(result)
    name = next((run.name for run in session().store.runs if run.result is result), "")
    with st.container(horizontal=True, vertical_alignment="center"):
        _report_button(result, "keep-report", "Report")
        button = st.container(width="content")
        ticked = st.checkbox("Include the data", key="keep-data", help=DATA_HELP, disabled=data is None)
        with button:
            saved = saved_run(result, name, ticked)
            about = "The results and settings, to open later: Compare, “Run against run”."
            _download("Run file", lambda: pack([saved()]), _name(result, "run", "zip"), "keep-run", about)
    text.heading("For the methods section")
    st.container(key="paragraph").code(methods_paragraph(result), language=None, wrap_lines=True)
    text.heading("Repeat this run")
    for caveat in caveats(result):
        text.notice(caveat, "warning")
    if not sample_key(result.data):
        text.caption("Run these in the folder that holds your files.")
    if sys.platform == "win32":
        text.caption("The command is quoted for the Command Prompt, not for PowerShell.")
    st.code(command_line(result), language="bash", wrap_lines=True)
    st.code(python_code(result), language="python", wrap_lines=True)


def show_session_files() -> None:
    """Save all the session's runs in one file, and open such a file."""
    runs = session().store.runs
    if runs:
        with st.container(horizontal=True, vertical_alignment="center"):
            button = st.container(width="content")
            at_hand = [data_of(run.result) for run in runs]
            about = f"{DATA_HELP} Only the data that is open now can be included."
            ticked = st.checkbox("Include the data", key="session-data", help=about, disabled=not any(at_hand))
            saved = [saved_run(run.result, run.name, ticked) for run in runs]
            with button:
                label = f"Save all {len(runs)} runs" if len(runs) > 1 else "Save the session's run"
                about = "One run file, to open again later or elsewhere."
                _download(
                    label, lambda: pack(run() for run in saved), show.file_name("runs", "zip"), "session-save", about
                )
    st.file_uploader(
        "Open a run file",
        type="zip",
        key="run-file",
        on_change=_open,
        help="Brings back saved results, and puts the last one's settings on the sliders.",
    )
    if st.session_state.get("run-file") and (said := session().choices.get("run-file")):
        message, kind, result = said
        text.notice(message, kind)
        if result:  # without its data the Run page cannot show it
            _report_button(result, "opened-report", "Its full report")


def _open() -> None:
    if not (upload := st.session_state["run-file"]):
        return
    try:
        opened = open_runs(upload.getvalue())
    except HalflabelError as error:
        session().choices["run-file"] = (plain(error), "error", None)
        return
    for saved in opened:
        session().store.add_run(saved.result, saved.name, pinned=True)
    last = next((saved for saved in reversed(opened) if saved.dataset), opened[-1])
    if last.dataset:
        use_saved(Upload(upload.name, upload.getvalue()), last)
    same, info = session().restore(last.result) or bool(last.dataset), last.result.data
    sentences = [
        f"Opened {len(opened)} {'runs' if len(opened) > 1 else 'run'}. "
        f"The sliders now hold the settings of {last.name or last.result.models['method']}.",
        f"Its data, {info.name}, is open, so it can be run again."
        if same
        else f"The data that is open now, {session().dataset.name}, is not what it ran on: the fingerprints differ. "
        f"To run it again, open the original {', '.join(info.sources) or info.name} on the Data page.",
        *caveats(last.result),
    ]
    if last.dataset and last.dataset.fingerprint != session().labelled.fingerprint:
        sentences.append("Labels that you have given here stay, and win over the file's.")
    tone, unmatched = ("success", None) if same else ("warning", last.result)
    session().choices["run-file"] = (" ".join(sentences), tone, unmatched)
