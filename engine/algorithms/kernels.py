"""Kernel ridge and kernel logistic regression, on a whole kernel or, for many samples, on landmarks.

Both models are f(x) = Σ αᵢ k(xᵢ, x), and both come down to systems (I + D·K)α = g with a diagonal D. Conjugate
gradients solve those from products with K alone, so the two kinds of kernel need no other code.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import expit

from .. import progress
from ..cache import cached
from . import landmarks
from .distances import blend, blocks, rbf, squared_distances
from .svm import Hyperplane

Product = Callable[[np.ndarray], np.ndarray]

MOST_LANDMARKS = 1000
MOST_STEPS = 100


@cached
def whole_distances(X: np.ndarray) -> np.ndarray:
    distances = squared_distances(X, X)
    np.fill_diagonal(distances, np.inf)  # no sample is its own neighbour
    return distances


@cached
def whole_kernel(X: np.ndarray, gammas: tuple[float, ...]) -> np.ndarray:
    kernel = whole_distances(X).copy()
    np.fill_diagonal(kernel, 0)
    for block in blocks(*kernel.shape):
        progress.step()
        kernel[block] = blend(kernel[block], gammas)
    return kernel


class Kernel:
    """The RBF kernel among the rows of X. Past `EXACT_ROWS` it is Nyström's: K ≈ K₁K₀⁻¹K₁ᵀ, with K₁ from the rows to
    some landmarks, and K₀ among those. The labels Y only choose the landmarks."""

    def __init__(self, X: np.ndarray, Y: np.ndarray, gamma: float, *, shared: bool = True) -> None:
        self.notes: list[str] = []
        self.landmarks: np.ndarray | None = None
        if len(X) <= landmarks.EXACT_ROWS:
            self.matrix = whole_kernel(X, (gamma,)) if shared else rbf(X, X, gamma)
            return
        self.landmarks = rows = landmarks.choose_landmarks(Y, MOST_LANDMARKS)
        self.notes.append(landmarks.note(rows))
        self.matrix = rbf(X, X[rows], gamma)
        root = cholesky(self.matrix[rows] + 1e-3 * np.eye(len(rows)), lower=True)
        self.inverse_root = solve_triangular(root, np.eye(len(rows)), lower=True).astype(np.float32)

    def among(self, rows: np.ndarray | None = None) -> Product:
        """α → Kα, for the kernel among `rows`, or among all."""
        part = self.matrix if rows is None else self.matrix[rows]
        if self.landmarks is not None:
            return lambda alpha: part @ self._onto_landmarks(part, alpha)
        square = part if rows is None else part.take(rows, axis=1)
        return lambda alpha: square @ alpha.astype(np.float32)

    def expansion(self, rows: np.ndarray, alpha: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows on which Σ αᵢ k(xᵢ, x) over `rows` rests, and their weights."""
        if self.landmarks is None:
            return rows, alpha
        return self.landmarks, self._onto_landmarks(self.matrix[rows], alpha).astype(float)

    def margins(self, plane: Hyperplane) -> np.ndarray:
        """Of every row, for a plane that rests on an `expansion`."""
        if self.landmarks is None:
            return plane.margins(self.matrix)
        return self.matrix @ plane.weights.astype(np.float32) + plane.bias

    def _onto_landmarks(self, part: np.ndarray, alpha: np.ndarray) -> np.ndarray:
        return self.inverse_root.T @ (self.inverse_root @ (alpha.T.astype(np.float32) @ part).T)

    @staticmethod
    def memory(samples: float, labelled: float) -> float:
        """The bytes of its matrix."""
        columns = min(landmarks.landmark_count(samples, labelled), MOST_LANDMARKS)
        return 4 * samples * (samples if samples <= landmarks.EXACT_ROWS else columns)


def solve(times_kernel: Product, D: np.ndarray, g: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """α and Kα with (I + D·K)α = g, for each column. The matrix is symmetric in the inner product aᵀKb."""
    alpha, fitted, residual = np.zeros(g.shape), np.zeros(g.shape), g
    direction, k_direction = g, times_kernel(g)
    size = (g * k_direction).sum(axis=0)
    goal = tolerance**2 * np.abs(size) + 1e-12
    for _ in range(MOST_STEPS):
        if not (unsettled := size > goal).any():
            break
        progress.step()
        moved = direction + D * k_direction
        length = unsettled * size / np.maximum((k_direction * moved).sum(axis=0), goal)
        alpha, fitted, residual = alpha + length * direction, fitted + length * k_direction, residual - length * moved
        k_residual = times_kernel(residual)
        before, size = size, (residual * k_residual).sum(axis=0)
        carried = unsettled * size / np.maximum(before, goal)
        direction, k_direction = residual + carried * direction, k_residual + carried * k_direction
    return alpha, fitted


@cached
def kernel_ridge(X: np.ndarray, Y: np.ndarray, costs: np.ndarray, gamma: float) -> tuple[np.ndarray, ...]:
    """For each label, the f that minimises ‖f‖² + Σ costᵢ·(yᵢ - mean - f(xᵢ))². It gives rows, weights and means."""
    means = (costs * Y).sum(axis=0) / np.maximum(costs.sum(axis=0), 1e-12)
    kernel = Kernel(X, np.where(costs == costs.max(), Y, np.nan), gamma, shared=False)
    if kernel.landmarks is not None:
        return kernel.landmarks, landmarks.ridge(kernel.matrix, kernel.landmarks, Y - means, costs), means
    return np.arange(len(X)), solve(kernel.among(), costs, costs * (Y - means), tolerance=3e-3)[0], means


class KernelLogistic:
    """Logistic regression with the prior f ~ N(0, v·(K + 1)), fitted again as samples join. The 1 is the bias."""

    def __init__(self, kernel: Kernel, variance: float) -> None:
        self.kernel, self.variance, self.notes, self.alpha = kernel, variance, kernel.notes, np.zeros(0)
        self.fits: list[Hyperplane] = []

    def fit(self, train: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every sample's probability, and the rows that it rests on. `train` starts with that of the last fit."""
        among, signs, v = self.kernel.among(train), 2 * y - 1, self.variance

        def times_kernel(alpha: np.ndarray) -> np.ndarray:
            return among(alpha) + alpha.sum()

        def loss(alpha: np.ndarray, f: np.ndarray) -> float:
            return float(np.logaddexp(0, -signs * f).sum() + alpha @ f / (2 * v))

        alpha = np.append(self.alpha, np.zeros(len(train) - len(self.alpha)))
        f = times_kernel(alpha)
        for _ in range(MOST_STEPS):  # Newton's method, towards α = v·(y - p)
            p, before = expit(f), loss(alpha, f)
            move, f_move = solve(times_kernel, v * p * (1 - p), v * (y - p) - alpha, 0.05)
            while (after := loss(alpha + move, f + f_move)) > before + 1e-9:
                move, f_move = move / 2, f_move / 2
            alpha, f = alpha + move, f + f_move
            if before - after < 1e-3 * after:
                break
        self.alpha = alpha
        self.fits.append(Hyperplane(*self.kernel.expansion(train, alpha), float(alpha.sum())))
        return expit(self.kernel.margins(self.fits[-1])), train
