"""Files that a command is asked to write: checked before the work begins, and written as their ending says."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import HalflabelError

if TYPE_CHECKING:
    import pandas as pd

# The endings that each kind of output may have. A name with no ending, such as /dev/stdout, gets the first.
Endings = tuple[str, ...]
TABLE: Endings = (".csv", ".tsv", ".txt", ".xlsx", ".csv.gz", ".tsv.gz")
RUN_FILE: Endings = (".zip",)
REPORT: Endings = (".html", ".htm")

# Short and with a letter, so that neither results.2024 nor a name from mktemp has an ending.
_ENDING = re.compile(r"(\.(?!\d+$)[a-z0-9]{1,8})(\.gz)?$")


def ending_of(path: Path) -> str:
    found = _ENDING.search(path.name.lower())
    return found.group() if found else ""


def check_outputs(outputs: Mapping[str, tuple[Path | None, Endings]], inputs: Iterable[str | Path | None]) -> None:
    """Raise unless each flag's file has one of its endings, can be written, and is no input or other output."""
    taken = {f"the input {path}": path for name in inputs if name for path in _files_of(str(name))}
    for flag, (path, endings) in outputs.items():
        if path is None:
            continue
        if clash := next((what for what, other in taken.items() if _same(path, other)), None):
            raise HalflabelError(f"{flag} would overwrite {clash}. Choose another name.")
        _check_writable(flag, path)
        if ending_of(path) not in ("", *endings):
            raise HalflabelError(
                f"{flag} cannot write a {ending_of(path)} file. End its name with {' or '.join(endings)}."
            )
        taken[f"the file of {flag}"] = path


def write_table(path: Path, table: "pd.DataFrame") -> None:
    """Write `table` in the one of the TABLE formats that the name asks for."""
    from ..storage.export import changes, table_file
    from ..storage.writing import write_atomically

    write_atomically(path, table_file(table, ending_of(path)))
    if changed := changes(table, ending_of(path)):
        print(f"{path}: {changed}", file=sys.stderr)


def _files_of(name: str) -> list[Path]:
    """What an input stands for: a data set's files, those that are read from a folder, or itself."""
    from ..catalogue.entries import ENTRIES, local_file
    from ..data.formats.files import paths_of

    if entry := ENTRIES.get(name):
        return [path for file in entry.files if (path := local_file(entry, file["name"]))]
    try:
        return paths_of(name)
    except HalflabelError:  # reading it will say why
        return []


def _same(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def _check_writable(flag: str, path: Path) -> None:
    if path.is_dir():
        raise HalflabelError(f"{flag} needs a file's name, and {path} is a folder.")
    if path.exists() and not os.access(path, os.W_OK):
        raise HalflabelError(f"{flag} cannot write {path}: it is read-only. Choose another name.")
    if path.is_file() or not path.exists():
        try:
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise HalflabelError(
                f"{flag} cannot write in the folder {path.parent}: {error.strerror}. Choose another folder."
            ) from error
