"""A table of numbers that is too large to be made dense."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from . import files
from .table import Table

_EDGE = 100  # guesses look at this many columns from either end


@dataclass
class DenseView:
    """Stands in for `Table.numbers`: the part that is asked for comes dense, so a guess need not know."""

    matrix: sparse.csr_array

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    def __len__(self) -> int:
        return self.shape[0]

    @cached_property
    def _edges(self) -> tuple[dict[int, int], sparse.csc_array]:
        """Taken together, since even one column costs a pass over all the stored values."""
        every = range(self.shape[1])
        columns = sorted({*every[:_EDGE], *every[-_EDGE:]})
        return {j: place for place, j in enumerate(columns)}, self.matrix[:, columns].tocsc()

    def __getitem__(self, key: Any) -> np.ndarray:
        rows, columns = key if isinstance(key, tuple) else (key, slice(None))
        if isinstance(columns, int | np.integer) and int(columns) in self._edges[0]:
            places, edges = self._edges
            return edges[:, [places[int(columns)]]].toarray().astype(float)[rows, 0]
        part = self.matrix if isinstance(rows, slice) and rows == slice(None) else self.matrix[rows]
        return part[..., columns].toarray().astype(float)


class SparseTable(Table):
    numbers: Any  # DenseView

    @cached_property
    def textual(self) -> np.ndarray:
        return np.zeros(len(self.names), dtype=bool)

    @cached_property
    def stray(self) -> np.ndarray:
        return np.zeros(len(self.names), dtype=int)

    def lowest(self, columns: Sequence[int]) -> np.ndarray:
        return np.full(len(columns), self.numbers.matrix.data.min(initial=0))

    def features(self, columns: Sequence[int] | np.ndarray) -> Any:
        """These columns, dense if they are few enough. For -1 stands a gap or, in a sparse matrix, zero."""
        columns = np.asarray(columns)
        if np.array_equal(columns, np.arange(len(self.names))):
            return self.numbers.matrix
        found = np.flatnonzero(columns >= 0).astype(np.int32)
        part = self.numbers.matrix[:, columns[found]]
        X = sparse.csr_array((part.data, found[part.indices], part.indptr), (len(self), len(columns)))
        if len(self) * len(columns) <= files.MAX_CELLS:
            return np.where(columns >= 0, X.toarray().astype(float), np.nan)
        X.sort_indices()
        return X
