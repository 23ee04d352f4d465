"""A second file of samples to predict, and a saved run to predict them with."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from engine.data.dataset import Dataset
from engine.data.loading import Upload
from engine.errors import HalflabelError, plain
from engine.storage.reusing import run_to_reuse
from engine.storage.run_file import is_run_file, open_runs
from engine.storage.uploads import Reading, read_files

from ...session.state import session
from .. import keep, upload_box

BOX = "second-file"


def second_file(data: Dataset) -> Dataset | None:
    with st.popover("Predict a second file", icon=":material/upload_file:"):
        st.file_uploader(
            "New samples, with the same features. To use a saved run, add its run file too.",
            accept_multiple_files=True,
            key=upload_box.box_key(BOX),
            on_change=lambda: receive(upload_box.emptied(BOX)),
            help="Features are matched by name, in any order. The file needs no labels. "
            "A run file must have been saved with its data.",
        )
    second, opened = session().second, session().opened
    if second.dataset or second.problem:
        earlier = session().failed_second and opened and opened.second
        label = "Back to the earlier second file" if earlier else "Back to the first file"
        st.button(label, on_click=_back, type="tertiary", icon=":material/undo:")
    return second.dataset


def _back() -> None:
    if not session().failed_second:
        session().act(lambda opened: replace(opened, second=None))
    session().failed_second = None


def receive(dropped: Sequence[Upload]) -> None:
    """A run file applies to the earlier samples. New samples replace those, unless they were unreadable."""
    run_files = [file for file in dropped if is_run_file(file.data)]
    files, earlier = [file for file in dropped if file not in run_files], session().second
    try:
        if run_files:
            _use_run(run_files)
    except HalflabelError as error:
        session().failed_second = Reading(files or earlier.files, problem=plain(error))
        return
    names = {file.name for file in files}
    kept = [file for file in earlier.files if file.name not in names] if earlier.problem or not files else []
    if not dropped or not (kept or files):
        return
    second = read_files([*kept, *files], like=session().dataset)
    if second.problem and kept and files:  # then the earlier files lacked more than these as companions
        second = read_files(files, like=session().dataset)
    session().failed_second = second if second.problem else None
    if second.dataset:
        session().act(lambda opened: replace(opened, second=second))


def _use_run(files: Sequence[Upload]) -> None:
    runs = {run: file for file in files for run in open_runs(file.data)}
    saved = run_to_reuse(list(runs))
    for run in runs:
        session().store.add_run(run.result, run.name, pinned=True)
    keep.use_saved(runs[saved], saved)
    # The run hid labels in order to test, and new samples deserve all of them.
    session().use_experiment(saved.result.experiment.changed({"missing": 0.0}))
