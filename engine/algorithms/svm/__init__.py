"""Two-class SVMs on a kernel matrix that many fits share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from ..distances import blocks, rbf_sums
from ..landmarks import LandmarkSvms
from .active_set import solve_svm

NEAR_MARGIN = 1.3  # a warm start takes in the samples whose margin is below this
MOST_WARM = 500  # samples; with more, libsvm from a cold start is quicker
JITTER = 1e-5  # on the diagonal. Without it, rounding between nearly equal samples can keep libsvm going for ever.
MOST_STEPS = 10_000_000  # of libsvm, which cannot be cancelled


@dataclass(frozen=True)
class Hyperplane:
    support: np.ndarray  # rows of the shared kernel
    weights: np.ndarray
    bias: float

    def margins(self, kernel: np.ndarray) -> np.ndarray:
        """f(x) = Σ wᵢ k(xᵢ, x) + b for each column of `kernel`, whose rows are those of the shared kernel."""
        return (self.weights.astype(np.float32) @ kernel[self.support]).astype(float) + self.bias


def stacked(planes: Sequence[Hyperplane]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows on which any of the planes rests, their weights in each, and the biases."""
    support = np.unique(np.concatenate([plane.support for plane in planes]))
    weights = np.zeros((len(support), len(planes)))
    for column, plane in enumerate(planes):
        weights[np.searchsorted(support, plane.support), column] = plane.weights
    return support, weights, np.array([plane.bias for plane in planes])


def rbf_margins(
    planes: Sequence[Hyperplane], X_train: np.ndarray, X: np.ndarray, gammas: tuple[float, ...]
) -> np.ndarray:
    """Samples by planes."""
    support, weights, biases = stacked(planes)
    return rbf_sums(X, X_train[support], weights, gammas) + biases


def _constant(y: np.ndarray) -> Hyperplane | None:
    """With one class, the margin is a constant just past that side's."""
    if len(y) and y.min() < y.max():
        return None
    return Hyperplane(np.zeros(0, np.intp), np.zeros(0), 2.0 if y.any() else -2.0)


def _among(kernel: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The kernel among `rows`, in the float64 that the solvers take."""
    if np.array_equal(rows, np.arange(len(kernel))):
        return kernel.astype(float)
    among = np.empty((len(rows), len(rows)))
    for block in blocks(len(rows), len(rows)):
        among[block] = kernel.take(len(kernel) * rows[block, None] + rows)
    return among


def fit_svm(
    kernel: np.ndarray, rows: np.ndarray, y: np.ndarray, C: float, weights: np.ndarray | None = None
) -> Hyperplane:
    """Fit on `rows`, whose 0/1 labels are `y`."""
    if constant := _constant(y):
        return constant
    among = _among(kernel, rows)
    among[np.diag_indices(len(rows))] += JITTER
    with config_context(assume_finite=True, skip_parameter_validation=True):
        svc = SVC(C=C, kernel="precomputed", max_iter=MOST_STEPS)
        svc.fit(among, y.astype(int), sample_weight=weights)
    return Hyperplane(rows[svc.support_], svc.dual_coef_[0], float(svc.intercept_[0]))


def refit_svm(
    kernel: np.ndarray, rows: np.ndarray, y: np.ndarray, costs: np.ndarray, plane: Hyperplane, margins: np.ndarray
) -> tuple[Hyperplane, np.ndarray]:
    """Fit again after some samples joined `rows`. `margins` are those of `plane`, for every column of `kernel`.

    Samples beyond the margin on their own side leave the optimum where it is. So a solve gets only those that were
    near, and then any that it shows to matter.
    """
    signs = 2 * y - 1
    working = (signs * margins[rows] < NEAR_MARGIN) | np.isin(rows, plane.support)
    while working.sum() <= MOST_WARM:
        chosen, guess = rows[working], np.zeros(len(kernel))
        guess[plane.support] = plane.weights
        among = _among(kernel, chosen)
        solved = solve_svm(among, signs[working], costs[working], guess[chosen], margins[chosen])
        if solved is None:
            break
        weights, bias = solved
        plane = Hyperplane(chosen[weights != 0], weights[weights != 0], bias)
        margins = plane.margins(kernel)
        left_out = np.where(working, np.inf, signs * margins[rows])
        if left_out.min() >= 1:
            return plane, margins
        working |= left_out < NEAR_MARGIN
    plane = fit_svm(kernel, rows, y, 1.0, costs)
    return plane, plane.margins(kernel)


def fit_on_landmarks(svms: LandmarkSvms, landmarks: np.ndarray, Y: np.ndarray, costs: np.ndarray) -> list[Hyperplane]:
    """A plane for each column of Y, which is NaN where `costs` is 0."""
    weights, biases = svms.fit(Y, costs)
    return [
        _constant(y[~np.isnan(y)]) or Hyperplane(landmarks, weights[:, column], float(biases[column]))
        for column, y in enumerate(Y.T)
    ]
