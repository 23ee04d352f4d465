"""The principal components that stand out from noise."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ... import progress
from .genes import FEW_FEATURES, Genes, Table

MOST_COMPONENTS = 50
MOST_ROWS = 20_000  # genes and axes are found on a sample of this size; more would hardly move them


@dataclass(frozen=True)
class Components:
    genes: Genes
    axes: np.ndarray | None  # genes by components; None where the features are few enough to be used as they are
    length: float = 1.0  # the typical root mean square of a row's components

    @classmethod
    def fit(cls, X: Table) -> Self:
        if X.shape[0] > MOST_ROWS:
            X = X[np.sort(np.random.default_rng(0).permutation(X.shape[0])[:MOST_ROWS])]
        genes = Genes.fit(X)
        if len(genes.columns) <= FEW_FEATURES:
            return cls(genes, None)
        Z = np.vstack([block.astype(np.float32) for block in genes.by_block(X)])
        axes, variances = _leading_axes(Z)
        axes = axes[:, : _worth_keeping(variances, *Z.shape)]
        return cls(genes, axes, float(_lengths(Z @ axes.astype(np.float32)).mean()))

    def __call__(self, X: Table) -> np.ndarray:
        if self.axes is None:
            return self.genes(X)
        points = self.genes.times(X, np.ascontiguousarray(self.axes))
        # A row's length tells of its sequencing depth as much as of its class, so it goes halfway to the typical one.
        return points / np.sqrt(_lengths(points) * self.length)[:, None]

    def notes(self, rows: int) -> list[str]:
        """What was assumed or approximated, in a table of that many rows."""
        notes = []
        if self.genes.counts:
            notes.append("The values look like raw counts, so components were made from log(1 + counts per 10,000).")
        if self.genes.per_million:
            notes.append("Components were made from counts per 10,000, which suits single cells better than log-CPM.")
        if self.axes is not None and rows > MOST_ROWS:
            notes.append(f"Variable genes and principal axes were found on a random sample of {MOST_ROWS:,} rows.")
        return notes


def _lengths(points: np.ndarray) -> np.ndarray:
    return np.maximum(np.sqrt((points**2).mean(axis=1)), 1e-9)


def _worth_keeping(variances: np.ndarray, rows: int, genes: int) -> int:
    """Those above the Marchenko-Pastur edge, the most that noise alone would give; but at least 5 to 20."""
    edge = (1 + np.sqrt(genes / rows)) ** 2
    return max(int((variances > edge).sum()), int(np.clip(rows // 20, 5, 20)))


def _leading_axes(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The leading principal axes of a centred Z, and their variances.

    By subspace iteration, since scikit-learn's PCA cannot be cancelled and takes seconds at this size.
    """
    count = min(MOST_COMPONENTS, *Z.shape)
    axes = np.random.default_rng(0).standard_normal((Z.shape[1], min(count + 14, *Z.shape)), np.float32)
    for _ in range(6):
        progress.step()
        axes = np.linalg.qr(((Z @ axes).T @ Z).T)[0]
    scores = (Z @ axes).astype(float)
    variances, turn = np.linalg.eigh(scores.T @ scores / len(Z))
    return (axes @ turn)[:, ::-1][:, :count], variances[::-1][:count]
