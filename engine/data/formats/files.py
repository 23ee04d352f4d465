"""From paths, uploads and Python objects to named files: unpacked in memory, and within the limits."""

import bz2
import gzip
import io
import logging
import lzma
import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple, Union

from ... import progress
from ...errors import HalflabelError

if TYPE_CHECKING:
    import pandas as pd
    from anndata import AnnData

MAX_BYTES = 10**9
MAX_UNPACKED = 2 * 10**9
MAX_CELLS = 200 * 10**6
HDF5 = b"\x89HDF"
_HEAD = 2**16
_MAX_NESTING = 3
_PACKINGS = {
    "a zip file or workbook": rb"PK\x03\x04",
    "a tar file": rb"(?s).{257}ustar(\x0000|  \0)",
    "a gzip file": rb"\x1f\x8b",
    "a bzip2 file": rb"BZh\d1AY",
    "an xz file": rb"\xfd7zXZ",
}
_COMPRESSIONS: dict[str, Any] = {"a gzip file": gzip, "a bzip2 file": bz2, "an xz file": lzma}
_TENX_PART = re.compile(r"(?i)(?!\.).*(matrix\.mtx|(barcodes|features|genes)\.tsv)(\.gz)?")
# What an archive may hold beside its data.
_CLUTTER = re.compile(
    r"(?i)(\.|~\$|readme|licen[sc]e).*|thumbs\.db|desktop\.ini|.*\.(pdf|docx?|pptx?|png|jpe?g|svg|md|html|r|py|ipynb)"
)

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # a file that is not text gets our own message


class Upload(NamedTuple):
    """A file held in memory. A plain `(name, bytes)` tuple will do as well."""

    name: str
    data: bytes


Source = Union[str, os.PathLike[str], tuple[str, Any], "pd.DataFrame", "pd.Series", "AnnData"]


@dataclass
class File:
    name: str
    data: bytes  # only the first bytes, if `path` is set
    source: str  # as the user gave it; for a member of an archive, the archive
    folder: str = ""  # the same for files that lie side by side, on disk or in an archive
    path: Path | None = None  # of an HDF5 file, which is read in place since only a part of it is needed
    value: Any = None  # a DataFrame, Series or AnnData that was given in place of a file
    encoding: str = ""  # the user's or, once the text is read, the one that was found
    companions: list["File"] = field(default_factory=list)  # files that its reader takes along

    @property
    def head(self) -> bytes:
        """Enough of the bytes to tell the format."""
        return self.data[:_HEAD]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def start(self) -> str:
        """Enough of the text to tell its format."""
        return _decode(self.head, self.encoding)[0]

    def text(self) -> str:
        text, self.encoding = _decode(self.data, self.encoding)
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise HalflabelError(
                f"{self.name} is not plain text: line {line} holds a NUL byte. "
                "Save the table again as CSV (UTF-8) or as an Excel workbook."
            )
        return text

    def lines(self) -> list[str]:
        """Can be called once: the bytes are let go, so that a huge table is not in memory twice."""
        text, self.data = self.text(), b""
        return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")


def _decode(data: bytes, encoding: str) -> tuple[str, str]:
    from bs4 import UnicodeDammit

    if encoding:
        return data.decode(encoding, "replace").removeprefix("\ufeff"), encoding
    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    return found.unicode_markup or "", found.original_encoding or ""


def name_of(source: Source) -> str:
    if isinstance(source, tuple):
        return source[0]
    return os.fspath(source) if isinstance(source, str | os.PathLike) else type(source).__name__


def check_cells(file: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise HalflabelError(
            f"{file} comes to {cells:,} cells; the limit is {MAX_CELLS:,}. Keep fewer features or samples."
        )


@contextmanager
def damage_reported(file: str, kind: str) -> Iterator[None]:
    """Around a library's parser, which may raise anything at all on a broken file."""
    try:
        yield
    except (HalflabelError, progress.Cancelled):
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":  # Rust's, in calamine
            raise
        detail = f" ({str(error)[:200]})" if str(error) else ""
        raise HalflabelError(
            f"{file} cannot be read as {kind}{detail}. It may be damaged or cut off: save or download it again."
        ) from error


class _Unpacker:
    """Counts unpacked bytes over all the files, and stops at the limit."""

    total = 0

    def _spend(self, file: File, size: int) -> None:
        self.total += size
        if self.total > MAX_UNPACKED:
            raise HalflabelError(
                f"{file.name} unpacks to more than the limit of {MAX_UNPACKED / 1e9:g} GB. "
                "Keep fewer features or samples."
            )

    def _decompress(self, file: File, opener: Callable[[io.BytesIO], Any]) -> list[File]:
        plain = io.BytesIO()
        with opener(io.BytesIO(file.data)) as stream:
            while block := stream.read(2**24):
                progress.step()
                self._spend(file, len(block))
                plain.write(block)
        return [replace(file, name=re.sub(r"(?i)\.(gz|bz2|xz)$", "", file.name), data=plain.getvalue())]

    def _members(self, file: File, names: Sequence[str], read: Callable[[str], bytes]) -> list[File]:
        if file.suffix == ".qza":  # QIIME 2 keeps its table in UUID/data, among records of how it was made
            names = [name for name in names if PurePosixPath(name).parts[1:2] == ("data",)]
        paths = {name: PurePosixPath(name) for name in names}
        return [
            File(path.name, read(name), file.source, f"{file.folder}/{file.name}/{path.parent}")
            for name, path in paths.items()
            if not _CLUTTER.fullmatch(path.name)
        ]

    def _unzip(self, file: File) -> list[File]:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            self._spend(file, sum(member.file_size for member in archive.infolist()))
            names = [member.filename for member in archive.infolist() if not member.is_dir()]
            if "halflabel.json" in names:
                raise HalflabelError(
                    f"{file.name} is a saved run. Open it on the Compare page, under “This run against that one”."
                )
            if {"[Content_Types].xml", "mimetype"} & set(names):  # a workbook
                return [file]
            return self._members(file, names, archive.read)

    def _untar(self, file: File) -> list[File]:
        with tarfile.open(fileobj=io.BytesIO(file.data), mode="r:") as archive:
            members = [member for member in archive if member.isfile()]
            self._spend(file, max(0, sum(member.size for member in members) - len(file.data)))  # holes in its files
            streams: dict[str, Any] = {member.name: archive.extractfile(member) for member in members}
            return self._members(file, list(streams), lambda name: streams[name].read())

    def unpack(self, file: File, depth: int = 0) -> list[File]:
        if not file.data and file.value is None:
            raise HalflabelError(f"{file.name} is empty. Save or download it again.")
        if not (kind := next((kind for kind, magic in _PACKINGS.items() if re.match(magic, file.data)), "")):
            return [file]
        if depth > _MAX_NESTING:
            raise HalflabelError(f"{file.source} holds archives within archives. Unpack it first.")
        with damage_reported(file.name, kind):
            if kind in _COMPRESSIONS:
                members = self._decompress(file, _COMPRESSIONS[kind].open)
            else:
                members = self._untar(file) if kind == "a tar file" else self._unzip(file)
        if members and members[0] is file:
            return [file]
        return [inner for member in members for inner in self.unpack(member, depth + 1)]


@contextmanager
def _opening(source: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HalflabelError(f"{source} cannot be opened: {error.strerror}.") from error


def paths_of(source: str) -> list[Path]:
    """The file, or the three files of a 10x Genomics folder."""
    if os.path.isfile(source):  # noqa: PTH113 (never raises)
        return [Path(source)]
    if not os.path.isdir(source):  # noqa: PTH112
        raise HalflabelError(f"{source} is neither a file nor a data set's key. `halflabel datasets` lists the keys.")
    if parts := sorted(path for path in Path(source).iterdir() if _TENX_PART.fullmatch(path.name)):
        return parts
    inside = next(Path(source).glob("*/matrix.mtx*"), None)
    raise HalflabelError(
        f"{source} is a folder, and no 10x Genomics matrix lies directly in it. "
        + (f"Name a folder that holds one, such as {inside.parent}." if inside else "Name the files themselves.")
    )


def _unread(source: Source) -> list[File]:
    """The source's files. Of those on disk, only the head is read so far."""
    name = name_of(source)
    if isinstance(source, str | os.PathLike):
        files = []
        with _opening(name):
            for path in paths_of(name):
                with path.open("rb") as stream:
                    files.append(File(path.name, stream.read(_HEAD), name, str(path.parent.resolve()), path))
        return files
    content = source[1] if isinstance(source, tuple) else source
    if isinstance(content, bytes | bytearray | memoryview) and content is not source:
        return [File(Path(name).name, bytes(content), name)]
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(content).__mro__}
    if not kinds & {("pandas", "DataFrame"), ("pandas", "Series"), ("anndata", "AnnData")}:  # anndata is an extra
        raise HalflabelError(
            f"A value of type {type(content).__name__} cannot be opened. Give a data set's key, a path, "
            "(name, bytes), a pandas DataFrame or an AnnData, each as an argument of its own."
        )
    return [File(name, b"", name, value=content)]


def open_files(sources: Sequence[Source]) -> list[File]:
    files = [file for source in sources for file in _unread(source)]
    size = 0
    for file in files:
        if not (file.path and file.data.startswith(HDF5)):
            size += file.path.stat().st_size if file.path else len(file.data)
        if size > MAX_BYTES:
            raise HalflabelError(
                f"{file.source} takes the files past the limit of {MAX_BYTES / 1e9:g} GB. "
                "Compress it with gzip or zip, or keep fewer features."
            )
    unpacker, unpacked = _Unpacker(), []
    for file in files:
        if file.path and not file.data.startswith(HDF5):
            with _opening(file.source):
                file = replace(file, data=file.path.read_bytes(), path=None)
        unpacked += unpacker.unpack(file)
    return unpacked
