"""Cell Ranger's counts: matrix.mtx with its barcodes and features, or one .h5 file."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .... import progress
from ....errors import HalflabelError
from ...cells.names import tidy
from ...receipt import Receipt, count, some
from ..files import File, damage_reported
from ..format import Format
from ..table import Table
from . import hdf5
from .annotated import AnnotatedMatrix, check_stored, chosen_layer, stays_sparse

_GENES = "Gene Expression"
_KINDS = (_GENES, "Antibody Capture")
_BARCODES = re.compile(r"(?i)(barcodes|cells)\.(tsv|txt)(\.gz)?$")
_FEATURES = re.compile(r"(?i)(features|genes)\.(tsv|txt)(\.gz)?$")


def _table(file: str, cells: AnnotatedMatrix, receipt: Receipt) -> Table:
    """Antibodies, guides and peaks are on scales of their own, so one kind of feature is read at a time."""
    kind_of = cells.columns.get("kind", pd.Series(dtype=str)).fillna("")
    kind_of = kind_of.mask(kind_of.str.title().isin(["", _GENES]), _GENES)
    kinds = list(kind_of.unique())
    if len(kinds) > 1 and set(_KINDS) & set(kinds):  # other tools put other facts in that column
        kind = chosen_layer(file, sorted(kinds, key=lambda kind: kind != _GENES), receipt)
        receipt.say(f"{file}: features are those of {kind}. It has {some(kinds)}.", flag="--layer")
        chosen = np.flatnonzero(kind_of == kind)
        cells = AnnotatedMatrix(sparse.csr_array(cells.values)[:, chosen], cells.rows, cells.columns.iloc[chosen])
    table = cells.table(file, id="barcode")
    empty = int((cells.values.sum(axis=1) == 0).sum())
    if empty > len(cells.rows) / 10:
        receipt.warn(
            f"{file} has {count(empty, 'barcode')} with no count at all. If this is Cell Ranger's raw matrix, most "
            "barcodes are empty droplets: open the filtered one."
        )
    return table


def _companions(matrix: File, files: Sequence[File]) -> list[File]:
    """The lists beside it. GEO puts several runs in one folder, and tells them apart by how their names begin."""
    found = []
    prefix = re.sub(r"(?i)(matrix)?\.mtx(\.gz)?$", "", matrix.name)
    for pattern in (_BARCODES, _FEATURES):
        lists = [file for file in files if pattern.search(file.name)]
        lists = [file for file in lists if file.folder == matrix.folder] or lists
        found += ([file for file in lists if pattern.sub("", file.name) == prefix] or lists)[:2]
    return found


def _listed(matrix: File, pattern: re.Pattern[str], usual: str, length: int) -> pd.DataFrame:
    found = [file for file in matrix.companions if pattern.search(file.name)]
    if len(found) != 1:
        raise HalflabelError(
            f"{matrix.name} is a Matrix Market file, which has no names of its own. It needs one {usual} beside it: "
            "open the whole 10x folder, a zip of it, or its three files together."
        )
    text = [line for line in found[0].lines() if line.strip(" \t;,")]
    separator = next((mark for mark in "\t;," if all(mark in line for line in text)), "\t")
    lines = [[tidy(cell) for cell in row] for row in csv.reader(text, delimiter=separator)]  # R puts names in quotes
    if len(lines) != length:
        raise HalflabelError(
            f"{found[0].name} has {count(len(lines), 'line')} where {matrix.name} calls for {length:,}. It may be cut "
            "off, have a header line, or come from another run. Use the three files of one folder as they were made."
        )
    cells = pd.DataFrame(lines).fillna("")
    is_numbered = any(list(cells[0]) == [str(first + n) for n in range(length)] for first in (0, 1))
    return cells.iloc[:, 1:] if is_numbered and cells.shape[1] > 1 else cells  # R and pandas add row numbers


def _features(listed: pd.DataFrame) -> pd.DataFrame:
    """Cell Ranger writes ID, symbol and kind. A list that was saved again may have them in another order."""
    columns = [listed[place] for place in listed]
    kinds = [column for column in columns if column.str.title().isin(_KINDS).any()][: len(columns) - 1]
    names = [column for column in columns if not any(column is kind for kind in kinds)]
    names.sort(key=lambda column: column.str.match(r"ENS[A-Z]*\d{6}").mean() <= 0.5)
    facts = {"symbol": names[1].to_numpy()} if len(names) > 1 else {}
    if kinds:
        facts["kind"] = kinds[0].to_numpy()
    return pd.DataFrame(facts, index=names[0].to_numpy())


class _Watched(io.BytesIO):
    """Lets a long parse be cancelled."""

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() % 2**22 < (size or 0):  # it is read a kilobyte at a time
            progress.step()
        return super().read(size)


def _read_folder(file: File, receipt: Receipt) -> Table:
    from scipy.io import mminfo, mmread

    with damage_reported(file.name, "a Matrix Market file"):
        n_features, n_cells, stored = mminfo(io.BytesIO(file.data))[:3]
        check_stored(file.name, (n_features, n_cells), stored)
        barcodes = pd.DataFrame(index=_listed(file, _BARCODES, "barcodes.tsv", n_cells).iloc[:, 0].to_numpy())
        features = _features(_listed(file, _FEATURES, "features.tsv", n_features))
        if not file.data.endswith(b"\n"):  # a count that lost its last digits would still be a number
            raise ValueError("its last line is not complete")
        counts = mmread(_Watched(file.data), spmatrix=False)
    file.data = b""  # the text is larger than the matrix
    if sparse.issparse(counts) and stays_sparse(counts.shape):
        counts.data = counts.data.astype(np.float32)
        counts = counts.tocsc()
    name = PurePath(file.source).name or file.name  # the folder or archive says more than matrix.mtx
    return _table(name, AnnotatedMatrix(counts.T, barcodes, features), receipt)


def _matrices(store: Any) -> list[str]:
    """Since Cell Ranger 3 there is one group, matrix. Before, there was one per genome."""
    return [name for name in store if f"{name}/barcodes" in store and f"{name}/indptr" in store]


def _read_h5(file: File, receipt: Receipt) -> Table:
    with hdf5.opened(file, "a 10x Genomics file") as store:
        genomes = _matrices(store)
        genome = chosen_layer(file.name, genomes, receipt) if len(genomes) > 1 else genomes[0]
        if len(genomes) > 1:
            receipt.say(f"{file.name}: features are the genes of {genome}. It has {some(genomes)}.", flag="--layer")
        group = store[genome]
        counts = hdf5.compressed_rows(file.name, group, group["shape"][:].tolist()[::-1])
        places = {"id": "genes", "symbol": "gene_names"}
        if "features" in group:
            places = {"id": "features/id", "symbol": "features/name", "kind": "features/feature_type"}
        features = pd.DataFrame({name: group[place].asstr("utf-8")[:] for name, place in places.items()})
        barcodes = pd.DataFrame(index=group["barcodes"].asstr()[:])
    return _table(file.name, AnnotatedMatrix(counts, barcodes, features.set_index("id")), receipt)


FOLDER = Format(lambda file: file.head.startswith(b"%%MatrixMarket"), _read_folder, companions=_companions)
H5 = Format(lambda file: hdf5.holds(file, lambda store: bool(_matrices(store))), _read_h5)
