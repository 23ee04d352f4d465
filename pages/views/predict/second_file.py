"""A second file of samples to predict, and a saved run to predict them with."""

import streamlit as st

from engine.data.dataset import Dataset
from engine.data.loading import load_like
from engine.errors import HalflabelError
from engine.storage.reusing import run_with_data
from engine.storage.run_file import is_run_file, open_runs

from ...session.state import session
from ...widgets.uploaded import take_files


def second_file(data: Dataset) -> Dataset | None:
    box = f"second-file-{session().uploads}"
    with st.popover("Predict a second file", icon=":material/upload_file:"):
        st.file_uploader(
            "New samples, with the same features. To use a saved run, add its run file too.",
            accept_multiple_files=True,
            key=box,
            on_change=_read,
            args=(box,),
            help="Features are matched by name, in any order. The file needs no labels. "
            "A run file must have been saved with its data.",
        )
    new = session().second.get(data.fingerprint)
    if new or session().second_problem:
        st.button("Back to the first file", on_click=_forget, type="tertiary", icon=":material/undo:")
    return new


def _forget() -> None:
    session().second, session().second_problem, session().second_files = {}, "", {}


def _read(box: str) -> None:
    if not (files := dict(take_files(box))):
        return
    run_files = [files.pop(name) for name in list(files) if is_run_file(files[name])]
    # A run file applies to earlier samples. New samples replace those, unless they were unreadable.
    before = session().second_files if session().second_problem or not files else {}
    _forget()
    session().uploads += 1  # an empty box again
    try:
        if run_files:
            runs = [run for file in run_files for run in open_runs(file)]
            data, experiment = run_with_data(runs)
            for run in runs:  # a workspace keeps such data only beside a pinned run
                session().work.add_run(run.result, run.name, pinned=True)
            session().use_dataset(data)
            session().use_experiment(experiment)
        if files or before:
            _read_samples(before, files)
    except HalflabelError as error:
        session().second_problem = str(error)
        session().second_files = files or before


def _read_samples(before: dict[str, bytes], files: dict[str, bytes]) -> None:
    """The earlier files may only have lacked these as companions."""
    data = session().dataset
    try:
        new, files = load_like(data, *(before | files).items()), before | files
    except HalflabelError:
        if not (before and files):
            raise
        new = load_like(data, *files.items())
    session().second, session().second_files = {data.fingerprint: new}, files
