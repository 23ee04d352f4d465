"""Work kept in a folder, so that it outlasts the server. Each piece of work has a folder of its own:

work.json     what belongs to it; written last, so it never names a file that is not whole
files/        the upload, byte for byte
runs/         a run file for each pinned run
labels.csv    the labels given in the page
"""

import dataclasses
import os
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, Field

from engine.cache import digest
from engine.data.dataset import Dataset
from engine.data.loading import Upload
from engine.errors import HalflabelError
from engine.storage.exact_csv import from_csv, to_csv
from engine.storage.run_file import SavedRun, open_runs, pack
from engine.storage.writing import write_atomically

from .upload import Reading, with_roles
from .work import LabelEdit, Run, Work

INDEX, LABELS = "work.json", "labels.csv"
LABEL_COLUMNS = {"data": str, "step": int, "id": str, "label": str, "value": float, "origin": str}
FileName = Annotated[str, Field(pattern=r"^[0-9a-f]+[\w.-]*$")]  # so never a path out of its folder


class Index(BaseModel):
    browser: str
    title: str = ""
    saved: datetime = Field(default_factory=datetime.now)
    words: dict[str, str] = {}  # the page's address at that time
    files: dict[FileName, str] = {}  # each file's name here, and its name as uploaded
    roles: dict[str, Any] = {}
    runs: dict[FileName, str] = {}  # each run file, and its run's name
    labels: int = 0
    data: str = ""  # the fingerprint of what was open last: the upload, or a run file's data


def root() -> Path | None:
    folder = os.environ.get("HALFLABEL_WORKSPACE")
    return Path(folder) if folder else None


def _index(folder: Path) -> Index:
    return Index.model_validate_json((folder / INDEX).read_bytes())


def listing(workspace: Path) -> list[tuple[Path, Index]]:
    """Every piece of work, the newest first. One whose first save was cut short has no index, and is left out."""
    found = []
    for path in workspace.glob(f"*/{INDEX}"):
        with suppress(OSError, ValueError):
            found.append((path.parent, _index(path.parent)))
    return sorted(found, key=lambda pair: pair[1].saved, reverse=True)


def _own_index(work: Work) -> Index | None:
    """The index as this work left it. None if it has been damaged since, or another server has written there."""
    if work.folder is None or work.stamp is None:
        return Index(browser=work.browser)
    with suppress(OSError, ValueError):
        if (index := _index(work.folder)).saved == work.stamp:
            return index
    return None


def save(work: Work, workspace: Path, title: str, words: Mapping[str, str]) -> None:
    """Write what has changed. Work that replaces an upload gets a new folder, so the earlier one stays whole."""
    with work.lock:
        contents = work.contents
        if contents == work.saved:
            return
        files, old = {_name_of(file): file for file in work.files}, _own_index(work)
        if work.folder is None or old is None or not old.files.keys() <= files.keys():
            old, work.stamp = Index(browser=work.browser), None
            work.folder = workspace / _plain(f"{datetime.now():%Y-%m-%d}-{title[:40]}-{secrets.token_hex(3)}")
        folder, runs = work.folder, {_file_of(run): run for run in work.runs if run.pinned}
        for part in ("files", "runs"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        for name, file in files.items():
            if not (folder / "files" / name).exists():
                write_atomically(folder / "files" / name, file.data)
        for name, run in runs.items():
            data = _data_to_go_with(run, work)
            newly_open = data and data.fingerprint != old.data  # the run may have been saved without it
            path = folder / "runs" / name
            if old.runs.get(name) != run.name or newly_open or not path.exists():
                if data is None and path.exists():  # renamed while other data is open
                    data = open_runs(path)[0].dataset
                write_atomically(path, pack([SavedRun(run.result, run.name, data)]))
        write_atomically(folder / LABELS, to_csv(_labels_table(work.edits)))
        counted = [work.fingerprint] if work.data else work.edits  # not those of an earlier upload
        index = Index(
            browser=work.browser,
            title=title,
            words=dict(words),
            files={name: file.name for name, file in files.items()},
            roles=work.roles,
            runs={name: run.name for name, run in runs.items()},
            labels=len({(key, edit.id) for key in counted for edit in work.edits.get(key, ())}),
            data=work.fingerprint,
        )
        write_atomically(folder / INDEX, index.model_dump_json(indent=1).encode())
        work.stamp = index.saved
        unpinned = [folder / "runs" / name for name in old.runs.keys() - runs.keys()]
        for path in [*unpinned, *folder.rglob(".halflabel-*.part")]:  # the latter are left by a save that was killed
            path.unlink(missing_ok=True)
        work.saved = contents


def _plain(name: str) -> str:
    """A name that every file system takes."""
    return re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII)[:120].rstrip(".")


def _name_of(file: Upload) -> str:
    return _plain(f"{digest(file.data)[:12]}-{file.name}")


def _file_of(run: Run) -> str:
    return f"{digest(run.result.data.fingerprint, run.result.experiment)[:12]}.zip"


def _data_to_go_with(run: Run, work: Work) -> Dataset | None:
    """Data that came in a run file has no files to be read from, so it goes along."""
    data = work.data
    uploaded = work.upload is not None and work.upload.dataset is data
    return data if data and not uploaded and data.fingerprint == run.result.data.fingerprint else None


def _labels_table(edits: Mapping[str, tuple[LabelEdit, ...]]) -> pd.DataFrame:
    rows = [(data, *dataclasses.astuple(edit)) for data, listed in edits.items() for edit in listed]
    return pd.DataFrame(rows, columns=list(LABEL_COLUMNS)).astype(LABEL_COLUMNS)


def _edits(content: bytes) -> dict[str, tuple[LabelEdit, ...]]:
    return {
        str(data): tuple(
            LabelEdit(step, sample, label, None if pd.isna(value) else int(value), origin)
            for _, step, sample, label, value, origin in rows.itertuples(index=False)
        )
        for data, rows in from_csv(content, LABEL_COLUMNS).groupby("data")
    }


def reopen(work: Work, folder: Path, index: Index) -> list[str]:
    """Put a folder's work in place of what `work` has saved. Returns a sentence for each part that would not open.

    A folder that is damaged, or another browser's, is never written to: further work goes to a new one.
    """
    problems, last_open = [], None

    @contextmanager
    def opening(part: str) -> Iterator[None]:
        try:
            yield
        except (HalflabelError, OSError, ValueError) as error:
            problems.append(f"{part} could not be reopened from {folder.name}. {error}")

    with work.lock:
        work.reading, work.upload, work.data, work.edits = None, None, None, {}
        work.runs[:] = [run for run in work.runs if not run.pinned]
        for name, title in index.runs.items():
            with opening(f"“{title}”"):
                saved = open_runs(folder / "runs" / name)[0]
                work.add_run(saved.result, title, pinned=True)
                work.data = saved.dataset or work.data
                if saved.dataset and saved.result.data.fingerprint == index.data:
                    last_open = saved.dataset
        with opening("The labels"):
            work.edits = _edits((folder / LABELS).read_bytes())
        if index.files:
            with opening("The upload"):
                files = [Upload(given, (folder / "files" / name).read_bytes()) for name, given in index.files.items()]
                work.reading = reading = with_roles(Reading(files), index.roles)
                if reading.dataset is None:
                    raise HalflabelError(reading.problem)
                work.use_data(reading.dataset)
                if list(map(_name_of, files)) != list(index.files):
                    problems.append(
                        f"The upload in {folder.name} has changed since it was saved. Check that it is whole."
                    )
        if last_open and work.fingerprint != index.data:
            work.data = last_open
        work.unplaced = (index.title, work.edits.get(index.data, ()) if work.fingerprint != index.data else ())
        if work.unplaced[1]:
            problems.append(
                "Your labels are not in use, since the data that they were given to did not reopen as it was. "
                f"They are in {Path(folder.name, LABELS)}, and Predict offers them if their samples are there."
            )
        work.folder = folder if index.browser == work.browser and not problems else None
        work.saved, work.stamp = work.contents, index.saved
    return problems
