"""One piece of work in the dashboard's workspace.

work.json     what belongs to it; written last, so it never names a file that is not whole
files/        the upload, byte for byte
second/       the file to predict
runs/         a run file for each pinned run
labels.csv    the labels given in the page
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from ..cache import digest
from ..data.loading import Upload
from ..prediction.labelling import LabelEdit
from .exact_csv import from_csv, to_csv
from .migrations import WORKSPACE_VERSION, migrated_workspace
from .page_labels import COLUMNS, edits_in, edits_table
from .run_file import SavedRun, pack
from .writing import write_atomically

UPLOAD = "upload"  # how the key of a user's own data begins
INDEX, LABELS = "work.json", "labels.csv"
LABEL_COLUMNS = {"data": str, **COLUMNS}
_FILE_NAME = r"^[0-9a-f]+[\w.-]*$"  # so never a path out of its folder
FileName = Annotated[str, Field(pattern=_FILE_NAME)]
Labels = Mapping[str, tuple[LabelEdit, ...]]  # by their data's fingerprint


class FolderIndex(BaseModel):
    version: int = WORKSPACE_VERSION
    browser: str = ""
    key: str = ""  # the data's name in a page's address
    title: str = ""
    saved: datetime | None = None
    words: dict[str, str] = {}  # the page's address at that time
    files: dict[FileName, str] = {}  # each file's name here, and its name as uploaded
    roles: dict[str, Any] = {}
    data: str = ""  # the fingerprint of what they gave
    second: dict[FileName, str] = {}
    runs: dict[FileName, str] = {}  # each run file, and its run's name
    labels: int = 0
    damaged: bool = Field(default=False, exclude=True)  # work.json could not be read, and this is what the folder shows


def plain_name(name: str) -> str:
    """A name that every file system takes."""
    return re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII)[:120].rstrip(".")


def _name_of(file: Upload) -> str:
    return plain_name(f"{digest(file.data)[:12]}-{file.name}")


def _key(names: Iterable[str]) -> str:
    return f"{UPLOAD}-{digest(sorted(names))[:12]}"


def key_of(files: Sequence[Upload]) -> str:
    """The name of these files in a page's address."""
    return _key(map(_name_of, files))


def _index(folder: Path) -> FolderIndex:
    stored = json.loads((folder / INDEX).read_bytes())
    if not isinstance(stored, dict) or "saved" not in stored:
        raise ValueError("not an index")
    index = FolderIndex.model_validate(migrated_workspace(stored))
    linked = index.words.get("data", UPLOAD)
    index.key = index.key or (linked if linked != UPLOAD and not index.files else _key(index.files or [index.data]))
    return index


def _salvaged(folder: Path) -> FolderIndex:
    def names(part: str) -> list[str]:
        return sorted(path.name for path in (folder / part).glob("*") if re.match(_FILE_NAME, path.name))

    labels: Labels = {}
    with suppress(OSError, ValueError):
        labels = read_labels(folder)
    most = max(labels, key=lambda data: len(labels[data]), default="")
    return FolderIndex(
        key=_key(names("files") or [folder.name]),
        title=folder.name,
        saved=datetime.fromtimestamp(folder.stat().st_mtime),
        files={name: name.partition("-")[2] for name in names("files")},
        second={name: name.partition("-")[2] for name in names("second")},
        runs=dict.fromkeys(names("runs"), ""),
        data=most,
        labels=len({edit.id for edit in labels.get(most, ())}),
        damaged=True,
    )


def listing(workspace: Path) -> list[tuple[Path, FolderIndex]]:
    """Every piece of work, the newest first."""
    found = []
    for folder in (path.parent for path in workspace.glob("*/*") if path.name == "runs"):
        with suppress(OSError):
            try:
                found.append((folder, _index(folder)))
            except (OSError, ValueError):
                found.append((folder, _salvaged(folder)))
    return sorted(found, key=lambda pair: pair[1].saved.timestamp() if pair[1].saved else 0, reverse=True)


def is_as_left(folder: Path, index: FolderIndex) -> bool:
    """Not if its index has been damaged since, or another server has written there."""
    with suppress(OSError, ValueError):
        return index.saved is None or _index(folder).saved == index.saved
    return False


def read_files(folder: Path, index: FolderIndex) -> tuple[list[Upload], list[Upload], bool]:
    """The upload, the second file, and whether all are as they were saved."""
    files = [Upload(given, (folder / "files" / name).read_bytes()) for name, given in index.files.items()]
    second = [Upload(given, (folder / "second" / name).read_bytes()) for name, given in index.second.items()]
    return files, second, list(map(_name_of, files + second)) == [*index.files, *index.second]


def read_labels(folder: Path) -> dict[str, tuple[LabelEdit, ...]]:
    table = from_csv((folder / LABELS).read_bytes(), LABEL_COLUMNS)
    return {str(data): edits_in(rows) for data, rows in table.groupby("data")}


def write(
    folder: Path,
    index: FolderIndex,
    old: FolderIndex,
    files: Sequence[Upload],
    second: Sequence[Upload],
    runs: Mapping[str, SavedRun],
    labels: Labels,
) -> FolderIndex:
    """Bring a folder whose index is `old` up to date. Returns `index`, completed with what the folder now holds."""
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    index = index.model_copy(
        update={
            "saved": datetime.now(),
            "files": _write_files(folder / "files", files),
            "second": _write_files(folder / "second", second),
            "runs": {name: run.name for name, run in runs.items()},
            "labels": len({edit.id for edit in labels.get(index.data, ())}),
        }
    )
    for name, run in runs.items():
        if not (folder / "runs" / name).exists():
            write_atomically(folder / "runs" / name, pack([run]))
    table = edits_table(edit for edits in labels.values() for edit in edits)
    table.insert(0, "data", [data for data, edits in labels.items() for _ in edits])
    write_atomically(folder / LABELS, to_csv(table.astype(LABEL_COLUMNS)))
    write_atomically(folder / INDEX, index.model_dump_json(indent=1).encode())
    gone = [folder / "runs" / name for name in old.runs.keys() - index.runs.keys()]
    gone += [folder / "second" / name for name in old.second.keys() - index.second.keys()]
    for path in [*gone, *folder.rglob(".halflabel-*.part")]:  # the latter are left by a save that was killed
        path.unlink(missing_ok=True)
    return index


def _write_files(place: Path, files: Sequence[Upload]) -> dict[str, str]:
    named = {_name_of(file): file for file in files}
    for name, file in named.items():
        if not (place / name).exists():
            place.mkdir(exist_ok=True)
            write_atomically(place / name, file.data)
    return {name: file.name for name, file in named.items()}
