"""A matrix with facts on its rows and columns, which is what most binary formats hold."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ....errors import HalflabelError
from ...cells.headings import names_symbols
from ...cells.names import tidy
from ...receipt import Receipt
from .. import files
from ..sparse_table import DenseView, SparseTable
from ..table import Table, matrix_table

MAX_NAMES = 10**7  # each row and column costs memory even if it stores nothing


@dataclass
class AnnotatedMatrix:
    values: Any  # a dense or a sparse matrix
    rows: pd.DataFrame  # indexed by the rows' names, or by a RangeIndex if they have none
    columns: pd.DataFrame

    @classmethod
    def named(cls, values: Any, rows: Iterable[Any] | None = None, columns: Iterable[Any] | None = None) -> Self:
        """With names at most, and no other facts."""
        frames = [
            pd.DataFrame(index=pd.RangeIndex(size) if names is None else list(map(str, names)))
            for names, size in zip((rows, columns), values.shape, strict=True)
        ]
        return cls(values, *frames)

    def transposed(self) -> Self:
        return type(self)(self.values.T, self.columns, self.rows)

    def table(self, file: str, id: str = "sample", **hints: Any) -> Table:
        """With the rows for samples. Their names go under `id`, and the facts on them become annotations."""
        if self.values.shape != (len(self.rows), len(self.columns)):
            raise HalflabelError(
                f"{file} names {len(self.rows):,} samples and {len(self.columns):,} features, but its matrix is "
                f"{self.values.shape[0]:,} by {self.values.shape[1]:,}. Save it again, all parts from the same run."
            )
        if not math.prod(self.values.shape):
            raise HalflabelError(
                f"{file} has no {'features' if len(self.rows) else 'samples'}. Check how it was saved."
            )
        about = {str(name): texts(column) for name, column in self.rows.items()}
        if names := _names(self.rows):
            while about.get(id, names) != names:
                id += " name"
            about = {id: names, **about}
        hints["id"] = id if names else ""
        symbols = [texts(column) for name, column in self.columns.items() if names_symbols(str(name))]
        if symbols:
            hints["symbols"] = tuple(symbols[0])
        values = _held(file, self.values)
        if isinstance(values, np.ndarray):
            return matrix_table(file, values, _names(self.columns), about, **hints)
        windows: Any = DenseView(values)
        return SparseTable(**vars(matrix_table(file, windows, _names(self.columns), about, **hints)))


def _names(facts: pd.DataFrame) -> list[str] | None:
    return None if isinstance(facts.index, pd.RangeIndex) else list(map(str, facts.index))


def check_stored(file: str, shape: Iterable[int], stored: int) -> None:
    """The limits of a sparse matrix, which can be checked before its values are read."""
    if stored > files.MAX_CELLS:
        raise HalflabelError(
            f"{file} stores {stored:,} values; the limit is {files.MAX_CELLS:,}. Keep fewer features or samples."
        )
    if (longest := max(shape)) > MAX_NAMES:
        raise HalflabelError(f"{file} has {longest:,} rows or columns; the limit is {MAX_NAMES:,}. Keep fewer.")


def stays_sparse(shape: Iterable[int]) -> bool:
    return math.prod(map(int, shape)) > files.MAX_CELLS


def _held(file: str, values: Any) -> np.ndarray | sparse.csr_array:
    """Dense float64 up to the limit of cells. Past it, a sparse matrix stays so, in float32."""
    if not sparse.issparse(values):
        files.check_cells(file, math.prod(values.shape))
        return dense(values)
    check_stored(file, values.shape, values.nnz)
    if not stays_sparse(values.shape):
        return dense(values)
    matrix = sparse.csr_array(values.astype(np.float32, copy=False))
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def dense(matrix: Any) -> np.ndarray:
    """A float64 copy, with NaN in masked cells."""
    if sparse.issparse(matrix):
        values = matrix.astype(float).toarray(order="C")
    else:
        values = np.ma.filled(np.ma.array(matrix, dtype=float, copy=True, order="C"), np.nan)
    values[np.isnan(values)] = np.nan  # R's NA is a signalling NaN, on which arithmetic warns
    return values


def _text(value: Any) -> str:
    if isinstance(value, list | tuple | set | np.ndarray):  # the terms of one sample
        return "; ".join(map(_text, value))
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    return tidy(value.decode(errors="replace") if isinstance(value, bytes) else str(value))


def texts(column: pd.Series) -> list[str]:
    """A column's cells as a CSV file would hold them."""
    if column.dtype == object:  # which may hold lists, and those cannot be hashed
        column = column.map(_text, na_action="ignore")
    codes, distinct = pd.factorize(column)
    values = distinct.to_numpy() if distinct.dtype == np.float32 else distinct.tolist()  # 0.1, not 0.10000000149
    return np.array([*map(_text, values), ""], dtype=object)[codes].tolist()  # a gap has the code -1


def chosen_layer(file: str, options: list[str], receipt: Receipt, default: str = "") -> str:
    """Which of a file's matrices to read: by default the first."""
    chosen = receipt.choose("layer", default or options[0], options) or options[0]
    if chosen not in options:
        raise HalflabelError(f"{file} has no matrix called {chosen}. Choose one of: {', '.join(options)}.", "--layer")
    return str(chosen)
