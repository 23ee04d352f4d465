"""From a table as it was given to the standardised features that vary most, a block of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from scipy import sparse
from scipy.ndimage import median_filter

from ... import progress
from ..distances import blocks

Table: TypeAlias = Any  # an array, or a sparse one by rows

FEW_FEATURES = 60  # up to this many are taken to be chosen by hand, each in a unit of its own
MOST_GENES = 2000
CLIP = 10.0  # standard deviations: a gene seen in three cells must not make them a cluster of their own
DEPTH = 10_000


def looks_like_counts(X: Table) -> bool:
    """Hundreds of features, whole numbers from zero up, with the long tail of read counts in many of them.

    Gaps have no say, and nor do a few fractions, such as the medians that filled gaps.
    """
    first = sparse.coo_array(X[:200])
    finite = np.isfinite(first.data)
    values, columns = first.data[finite], first.col[finite]
    if X.shape[1] < 200 or len(values) == 0 or values.min() < 0 or (values == np.round(values)).mean() <= 0.9:
        return False
    # An age or a weight beside hundreds of mutations or genotypes is large too, but in a few columns only.
    median = np.median(values)
    raised = len(np.unique(columns[values >= 3 * median]))
    return bool(values.max() >= 10 * median and raised >= min(X.shape[1] / 40, 50))


def is_sparse_log_cpm(X: Table) -> bool:
    """Single cells as log2(1 + counts per million), where one read among a thousand leaps from 0 to 10."""
    if not sparse.issparse(X):
        return False
    first = X[:200].astype(float)
    first.data = np.exp2(np.minimum(first.data, 30)) - 1
    return bool(abs(np.median(first.sum(axis=1)) / 1e6 - 1) < 0.01)


@dataclass(frozen=True)
class Genes:
    """weight · clip((x - mean) / sd) for the kept columns, where counts first become log(1 + counts per 10,000)."""

    counts: bool
    columns: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    weights: np.ndarray
    per_million: bool = False  # such values are brought to that same scale

    @classmethod
    def fit(cls, X: Table) -> Self:
        counts, per_million = looks_like_counts(X), is_sparse_log_cpm(X)
        mean, sd = _moments(_rescaled(normalised(X[block], counts), per_million) for block in _row_blocks(X))
        varies = sd > 1e-9 * np.abs(mean)
        stored = X.nnz if sparse.issparse(X) else np.count_nonzero(X)
        columns = _most_variable(mean, np.where(varies, sd, 0), mostly_zero=stored < X.shape[0] * X.shape[1] / 2)
        mean, sd, varies = mean[columns], sd[columns], varies[columns]
        return cls(counts, columns, mean, np.where(varies, sd, np.inf), _weights(sd, varies), per_million)

    def __call__(self, X: Table) -> np.ndarray:
        return np.vstack(list(self.by_block(X)))

    def by_block(self, X: Table) -> Iterator[np.ndarray]:
        for block in blocks(X.shape[0], len(self.columns)):
            progress.step()
            kept = self._kept(X[block])
            yield self._standard(kept.toarray() if sparse.issparse(kept) else kept)

    def times(self, X: Table, axes: np.ndarray) -> np.ndarray:
        """self(X) @ axes. A sparse row is a row of zeros plus its few departures from that, and stays sparse."""
        if not sparse.issparse(X):
            return np.vstack([Z @ axes for Z in self.by_block(X)])
        zeros, pieces = self._standard(np.zeros(len(self.columns))), []
        for block in _row_blocks(X):
            progress.step()
            kept = sparse.csr_array(self._kept(X[block]))
            departures = self._standard(kept.data, kept.indices) - zeros[kept.indices]
            pieces.append(sparse.csr_array((departures, kept.indices, kept.indptr), kept.shape) @ axes)
        return np.vstack(pieces) + zeros @ axes

    def _kept(self, X: Table) -> Table:
        return _rescaled(normalised(X, self.counts, self.columns), self.per_million)

    def _standard(self, values: np.ndarray, genes: np.ndarray | slice = slice(None)) -> np.ndarray:
        Z = values - self.mean[genes]
        Z /= self.sd[genes]
        np.clip(Z, -CLIP, CLIP, out=Z)
        Z *= self.weights[genes]
        return Z


def _most_variable(mean: np.ndarray, sd: np.ndarray, mostly_zero: bool) -> np.ndarray:
    # Among columns that were standardised beforehand, the order would be that of rounding errors.
    if len(sd) <= MOST_GENES or np.median(sd) >= 0.99 * sd.max() > 0:
        return np.arange(len(sd))
    variability = sd.copy()
    if mostly_zero:  # there sampling noise sets a gene's variance, so what counts is its excess over like genes'
        by_mean = np.argsort(mean, kind="stable")
        usual = median_filter(sd[by_mean], 101, mode="nearest")
        variability[by_mean] = (sd[by_mean] ** 2 - usual**2) / np.maximum(usual, 0.1 * sd.mean() + 1e-300)
    return np.sort(np.lexsort((-variability, sd == 0))[:MOST_GENES])


def _weights(sd: np.ndarray, varies: np.ndarray) -> np.ndarray:
    """Pareto scaling, within a factor of 2: of many genes in one unit, those that vary more hold less noise."""
    if len(sd) <= FEW_FEATURES or not varies.any():
        return np.ones(len(sd))
    weights = np.clip(np.sqrt(sd / np.median(sd[varies])), 0.5, 2)
    return weights / np.sqrt(np.mean(weights[varies] ** 2))


def _row_blocks(X: Table) -> list[slice]:
    return blocks(X.shape[0], X.nnz // X.shape[0] if sparse.issparse(X) else X.shape[1])


def normalised(X: Table, counts: bool, columns: np.ndarray | None = None) -> Table:
    """Those columns of X; if it holds counts, as log(1 + counts per 10,000)."""
    kept = X if columns is None or len(columns) == X.shape[1] else X[:, columns]
    if not counts:
        return kept
    factors = DEPTH / np.maximum(_row_totals(X), 1)
    if not sparse.issparse(X):
        return np.log1p(np.maximum(kept, 0) * factors[:, None])
    values = np.maximum(kept.data, 0) * np.repeat(factors, np.diff(kept.indptr))
    return sparse.csr_array((np.log1p(values, out=values), kept.indices, kept.indptr), kept.shape)


def _rescaled(X: Table, per_million: bool) -> Table:
    """log2(1 + counts per million) as log(1 + counts per 10,000)."""
    if not per_million:
        return X
    X = sparse.csr_array(X)
    return sparse.csr_array(
        (np.log1p((np.exp2(np.minimum(X.data, 30)) - 1) * (DEPTH / 1e6)), X.indices, X.indptr), X.shape
    )


def _row_totals(X: Table) -> np.ndarray:
    """Gaps add nothing."""
    totals = X.sum(axis=1, dtype=float)
    for row in np.flatnonzero(~np.isfinite(totals)):
        values = X[[row]].data if sparse.issparse(X) else X[row]
        totals[row] = values[np.isfinite(values)].sum()
    return totals


def _moments(pieces: Iterator[Table]) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation."""
    rows, total, squares = 0, np.zeros(1), np.zeros(1)
    origin: Any = None
    for piece in pieces:
        progress.step()
        rows += piece.shape[0]
        if sparse.issparse(piece):
            origin, values = 0.0, piece.data.astype(float, copy=False)
            total = total + np.bincount(piece.indices, values, piece.shape[1])
            squares = squares + np.bincount(piece.indices, values**2, piece.shape[1])
        else:
            origin = piece[0].astype(float) if origin is None else origin  # far from zero, the squares would cancel
            offsets = piece - origin
            total = total + offsets.sum(axis=0)
            squares = squares + np.einsum("ij,ij->j", offsets, offsets)
    mean = np.divide(total, rows)
    return mean + origin, np.sqrt(np.maximum(np.divide(squares, rows) - mean**2, 0))
