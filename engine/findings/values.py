"""A table's values as findings show them, and their sums over sets of rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from .. import progress
from ..algorithms.distances import blocks
from ..algorithms.embedding.genes import DEPTH, looks_like_counts, normalised

COUNTS_NOTE = "The values look like raw counts, so markers and their means are of log(1 + counts per 10,000)."
LOG_BASES = {"log": 2.0, "log-cpm": 2.0, "clr": np.e, "arcsinh": np.e}  # of the reader's transforms
LARGEST_LOG = 50  # no measurement has a logarithm above this


@dataclass(frozen=True)
class Sums:
    """Over the values that are present, with a row per set of samples and a column per feature."""

    count: np.ndarray
    total: np.ndarray
    squares: np.ndarray
    detected: np.ndarray  # how many are above zero
    raised: np.ndarray  # how many are off the feature's floor: its lowest value, or a sparse table's zero

    @property
    def mean(self) -> np.ndarray:
        return self.total / np.where(self.count > 0, self.count, np.nan)

    @property
    def scatter(self) -> np.ndarray:
        """Σ(x − mean)², and exactly zero where only rounding is left of it."""
        scatter = self.squares - self.total * np.nan_to_num(self.mean)
        return np.where(scatter > 1e-12 * self.squares, scatter, 0.0)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))

    def merged(self, into: np.ndarray, sets: int = 0) -> Self:
        """Row i is added to the row `into[i]`, or left out if that is -1."""
        adding = indicator(into, sets)
        return type(self)(*(adding @ part for part in vars(self).values()))

    def as_single_values(self) -> Self:
        """Each row counts as one value: its mean."""
        mean = np.nan_to_num(self.mean)
        count, detected, raised = ((part > 0).astype(float) for part in (self.count, self.detected, self.raised))
        return type(self)(count, mean, mean**2, detected, raised)


def indicator(numbers: np.ndarray, sets: int = 0) -> sparse.csr_array:
    """Sets by items, with a 1 where the item has that set's number. An item with -1 is in no set."""
    items = np.flatnonzero(numbers >= 0)
    shape = (max(sets, numbers.max(initial=-1) + 1), len(numbers))
    return sparse.csr_array((np.ones(len(items)), (numbers[items], items)), shape)


class Values:
    """Raw counts become log(1 + counts per 10,000), or a deeply sequenced class would have every gene raised."""

    def __init__(self, X: Any, steps: tuple[str, ...] = ()) -> None:
        """`steps` are the transforms that the reader applied."""
        self.X, self.steps, self.counts = X, steps, looks_like_counts(X)

    def rows(self, rows: Any) -> Any:
        """Sparse if the table is, and else with NaN for every gap."""
        return self.alike(self.X[rows])

    def alike(self, X: Any) -> Any:
        """Rows of another table, treated as this one's are."""
        X = X.astype(float)
        if sparse.issparse(X):
            X.data[~np.isfinite(X.data)] = 0
        else:
            X[~np.isfinite(X)] = np.nan
        return normalised(X, self.counts)

    def column(self, number: int) -> np.ndarray:
        values = self.X[:, [number]]
        values = (values.toarray() if sparse.issparse(values) else values)[:, 0].astype(float)
        values[~np.isfinite(values)] = np.nan
        return np.log1p(np.maximum(values, 0) * DEPTH / self._depths) if self.counts else values

    @cached_property
    def _depths(self) -> np.ndarray:
        depths = (self.X @ np.ones(self.X.shape[1], self.X.dtype)).astype(float)
        for row in np.flatnonzero(~np.isfinite(depths)):
            values = self.X[[row]].data if sparse.issparse(self.X) else self.X[row]
            depths[row] = values[np.isfinite(values)].sum()
        return np.maximum(depths, 1)

    @cached_property
    def _frame(self) -> tuple[Any, Any]:
        """Values are summed as x / unit − origin, so that neither huge ones nor a large offset spoil the squares."""
        if sparse.issparse(self.X) or self.counts:
            return np.ones(self.X.shape[1]), np.zeros(self.X.shape[1])
        finite = np.isfinite(self.X)
        low, high = self.X.min(axis=0, where=finite, initial=np.inf), self.X.max(axis=0, where=finite, initial=-np.inf)
        low, high = (np.where(finite.any(axis=0), end, 0) for end in (low, high))
        unit = np.maximum(np.maximum(-low, high), 1e-300)
        return unit, low / unit

    def sums(self, sets: sparse.csr_array, columns: slice = slice(None)) -> Sums:
        """`sets` is sets by rows, with a 1 for each member. Pass a mean of these sums through `restored`."""
        unit, origin = (part[columns] for part in self._frame)
        count, *others = sums = np.zeros((5, sets.shape[0], len(unit)))
        by_row = sets.tocsc()
        used = np.flatnonzero(np.diff(by_row.indptr))
        width = self.X.nnz // self.X.shape[0] + 1 if sparse.issparse(self.X) else self.X.shape[1]
        for part in blocks(len(used), width // 4 + 1):
            progress.step()
            block, adding = self.rows(used[part]), by_row[:, used[part]].tocsr()
            if len(unit) < block.shape[1]:
                block = block[:, columns]
            if sparse.issparse(block):
                count += adding.sum(axis=1)[:, None]
                stored = block.data
                for total, data in zip(others, (stored, stored**2, stored > 0, stored != 0), strict=True):
                    total += (adding @ sparse.csr_array((data, block.indices, block.indptr), block.shape)).toarray()
            else:
                values = np.nan_to_num(block / unit - origin)
                for total, data in zip(sums, (~np.isnan(block), values, values**2, block > 0, values > 0), strict=True):
                    total += adding @ data
        return Sums(*sums)

    def restored(self, means: np.ndarray) -> np.ndarray:
        """Means of `sums`, with a column for every feature, in the values' own units."""
        unit, origin = self._frame
        return (means + origin) * unit

    @cached_property
    def log_base(self) -> float | None:
        """The base of the logarithms that the values are, as far as they show it; None if they are not logged."""
        if self.counts:
            return np.e
        if bases := [LOG_BASES[step] for step in self.steps if step in LOG_BASES]:
            return bases[0]
        some = self.rows(np.unique(np.linspace(0, self.X.shape[0] - 1, 200).astype(int)))
        some = np.ma.masked_invalid(some.toarray() if sparse.issparse(some) else some)
        if not some.count() or np.abs(some).max() > LARGEST_LOG:
            return None
        if (some < 0).mean() > 0.01:  # a few may be left over from taking off a background
            return 2.0
        if some.max() <= 1:
            return None
        if (some == 0).mean() > 0.5:  # Scanpy and Seurat take natural logarithms; small counts are no logarithms
            return None if (some == some.round()).all() else np.e
        # Before a logarithm is taken, a feature's spread grows in step with its mean.
        mean, sd = some.mean(axis=0).filled(0), some.std(axis=0).filled(0)
        varies = (sd > 1e-9) & (mean > 0)
        mean, sd = np.log(mean[varies]), np.log(sd[varies])
        if len(mean) < 5 or not np.ptp(mean):
            return None
        return None if np.cov(mean, sd)[0, 1] > 0.6 * mean.var(ddof=1) else 2.0

    def log2_fold_change(self, mean: np.ndarray, rest: np.ndarray) -> np.ndarray:
        if self.log_base:
            return (mean - rest) * np.log2(self.log_base)
        floor = np.fmax(np.fmax(mean, rest) / 1024, 1e-300)  # a side with nothing at all gives ±10
        change = np.log2(np.maximum(mean, floor)) - np.log2(np.maximum(rest, floor))
        return np.where(np.fmin(mean, rest) < -floor, np.nan, change)  # a negative mean has no ratio

    @property
    def fold_change_means(self) -> str:
        if not self.log_base:
            return "A fold change is the ratio of the two means, taking the values as not logged."
        base = "natural" if self.log_base == np.e else "base 2"
        known = self.counts or any(step in LOG_BASES for step in self.steps)
        scale = f"the values being {base} logarithms" if known else f"taking the values as {base} logarithms"
        return f"A fold change comes from the difference of the two means, {scale}."
