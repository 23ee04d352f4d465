"""From bytes to what they declare, a file per format. The content tells which, since endings are so often wrong."""

import re
from collections.abc import Sequence

from ...errors import HalflabelError
from ..receipt import some
from .binary import biom, excel, fcs, frames, h5ad, hdf5, matlab, r, tenx
from .files import File
from .format import Format
from .text import arff, delimited, gct, geo, sequences

# The first that recognises a file reads it.
FORMATS = (
    excel.FORMAT,
    frames.FORMAT,
    h5ad.FORMAT,
    tenx.H5,
    tenx.FOLDER,
    biom.FORMAT,
    hdf5.FORMAT,
    r.FORMAT,
    fcs.FORMAT,
    matlab.FORMAT,
    geo.FORMAT,
    gct.FORMAT,
    arff.FORMAT,
    arff.MULAN,
    sequences.PSSM,
    sequences.FORMAT,
    gct.CLS,
)
_FOREIGN = {
    rb"7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd": "an archive of a kind that is not read here. Unpack it first",
    rb"\x93NUMPY|\$FL2": "in a binary format that is not read here. Save the table as CSV",
    rb"%PDF|\x89PNG|\xff\xd8\xff": "a document or a picture. Open the table itself, as CSV or a workbook",
    rb"(?i:\s*<(!doctype html|html))": "a web page. Download the data file itself, or save the table as CSV",
    rb"version https://git-lfs": "a Git LFS pointer. Download the file that it stands for",
}

Recognised = Sequence[tuple[File, Format]]


def format_of(file: File) -> Format:
    if found := next((known for known in FORMATS if known.recognises(file)), None):
        return found
    for pattern, what in _FOREIGN.items():
        if re.match(pattern, file.head):
            raise HalflabelError(f"{file.name} is {what}.")
    return next((known for known in FORMATS if file.suffix in known.suffixes), delimited.FORMAT)


def recognised(files: Sequence[File], test: str = "") -> Recognised:
    """Without the files that another one takes along. The `test` file is never merged with others of its format."""
    left = [(file, format_of(file)) for file in files]
    for file, kind in list(left):
        others = [
            other
            for other, its in left
            if other is not file and not (its is kind and test in (file.name, file.source, other.name, other.source))
        ]
        if any(file is other for other, _ in left):
            file.companions = kind.companions(file, others)
            left = [entry for entry in left if not any(entry[0] is taken for taken in file.companions)]
    return left


def tables_among(files: Recognised) -> Recognised:
    """The files that hold tables, the measurements first: uploads come in any order."""
    tables = [(file, kind) for file, kind in files if kind.read]
    given = some((file.name for file, _ in files), 3) or "The archive"
    if not tables:
        raise HalflabelError(f"{given} holds no table of measurements. Add the file that it belongs to.")
    if len(tables) > 1:
        sizes = [kind.size(file) for file, kind in tables]
        if max(sizes) > 2 * sizes[0] + 1 or sizes[0] < 0:
            tables.insert(0, tables.pop(sizes.index(max(sizes))))
    return tables
