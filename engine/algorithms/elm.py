"""Extreme learning machines on a bootstrap sample: with a kernel, exact or on landmarks, or with random nodes."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from .. import progress
from .distances import blocks, rbf, sample_of

HIDDEN_NODES = 10
FEWEST, MOST, PER_GENE = 250, 1000, 5  # landmarks. A member that drew over twice as many samples rests on them.
SMALL = 500_000  # differences; up to here, taking each is quicker than preparing a matrix product


@dataclass(frozen=True)
class ElmKernel:
    kind: str
    gamma: float

    def __call__(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        if self.kind == "rbf" and A.size * len(B) <= SMALL:
            return np.exp(-self.gamma * cdist(A, B, "sqeuclidean"))
        if self.kind == "rbf":
            return rbf(A, B, self.gamma).astype(float)
        products = A @ B.T / A.shape[1]
        return products if self.kind == "linear" else (products + 1) ** 2


@dataclass(frozen=True)
class KernelElm:
    """A kernel extreme learning machine on some rows and genes of the training data."""

    rows: np.ndarray
    genes: np.ndarray
    kernel: ElmKernel
    centres: np.ndarray  # the rows that have weights: all of `rows`, or landmarks among them
    weights: np.ndarray

    def outputs(self, X_train: np.ndarray, X: np.ndarray) -> np.ndarray:
        centres = X_train[self.centres].take(self.genes, axis=1)  # `take` keeps each row together, as `cdist` likes it
        parts = (X[block].take(self.genes, axis=1) for block in blocks(len(X), len(centres)))
        return np.vstack([self.kernel(part, centres) @ self.weights for part in parts])


@dataclass(frozen=True)
class SigmoidElm:
    """An extreme learning machine with a few random hidden nodes, in place of a kernel."""

    rows: np.ndarray
    genes: np.ndarray
    inputs: np.ndarray  # each node's bias, then its weight for each gene
    weights: np.ndarray

    def outputs(self, X_train: np.ndarray, X: np.ndarray) -> np.ndarray:
        return _hidden_layer(X[:, self.genes], self.inputs) @ self.weights


def _hidden_layer(X: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    return expit(inputs[0] + X @ inputs[1:])


def fit_sigmoid_elm(
    X: np.ndarray, T: np.ndarray, costs: np.ndarray, genes: np.ndarray, rng: np.random.Generator
) -> SigmoidElm:
    """β = (HᵀCH + I)⁻¹HᵀCT, with H the hidden nodes' outputs and C the diagonal of `costs`."""
    rows, inputs = np.flatnonzero(costs), rng.uniform(-1, 1, (1 + len(genes), HIDDEN_NODES))
    H = _hidden_layer(X[rows][:, genes], inputs)
    weighted = H.T * costs[rows]
    return SigmoidElm(rows, genes, inputs, np.linalg.solve(weighted @ H + np.eye(HIDDEN_NODES), weighted @ T[rows]))


def fit_kernel_elm(X: np.ndarray, T: np.ndarray, costs: np.ndarray, genes: np.ndarray, kernel: ElmKernel) -> KernelElm:
    """β = (K + I/C)⁻¹T, where each row has its own C in `costs`, and 0 leaves it out."""
    rows = np.flatnonzero(costs)
    sample = X[rows].take(genes, axis=1)
    if len(rows) > 2 * (landmarks := min(max(PER_GENE * len(genes), FEWEST), MOST)):
        centres = rows[sample_of(len(rows), landmarks)]
        weights = _on_landmarks(sample, T[rows], costs[rows], X[centres][:, genes], kernel)
        return KernelElm(rows, genes, kernel, centres, weights)
    K = kernel(sample, sample)
    floor = 1e-9 * np.abs(K).max()  # keeps a linear kernel of huge values solvable
    return KernelElm(rows, genes, kernel, rows, np.linalg.solve(K + np.diag(1 / costs[rows] + floor), T[rows]))


def _on_landmarks(
    X: np.ndarray, T: np.ndarray, costs: np.ndarray, centres: np.ndarray, kernel: ElmKernel
) -> np.ndarray:
    """Nyström's form of the same fit: β = (KᵀWK + K₀)⁻¹KᵀWT, with K against the landmarks and K₀ among them."""
    gram, moments = kernel(centres, centres), np.zeros((len(centres), T.shape[1]))
    for block in blocks(len(X), len(centres)):
        progress.step()
        root = np.sqrt(costs[block, None])
        K = root * kernel(X[block], centres)
        gram += K.T @ K
        moments += K.T @ (root * T[block])
    gram[np.diag_indices_from(gram)] += 1e-12 * gram.trace() + 1e-30  # landmarks may be equal
    return np.linalg.solve(gram, moments)  # rounding can leave it short of positive definite


Elm = KernelElm | SigmoidElm


def fit_elm(
    X: np.ndarray, T: np.ndarray, costs: np.ndarray, genes: np.ndarray, kernel: ElmKernel, rng: np.random.Generator
) -> Elm:
    """A machine of the kernel's kind. T holds ±1 for each class. A row that was drawn c times has the cost c·C."""
    if kernel.kind == "sigmoid":
        return fit_sigmoid_elm(X, T, costs, genes, rng)
    return fit_kernel_elm(X, T, costs, genes, kernel)


def notes(elms: list[Elm]) -> list[str]:
    counts = [len(elm.centres) for elm in elms if isinstance(elm, KernelElm) and len(elm.centres) < len(elm.rows)]
    return [f"With this many labels, each member rests on {counts[0]:,} landmarks (Nyström)."] if counts else []
