"""An SVM solved from a warm start, by the primal-dual active-set method (Hintermüller, Ito and Kunisch, 2002).

At the optimum each weight wᵢ = yᵢαᵢ is at one of its bounds, or else its sample lies on the margin: f(xᵢ) = yᵢ.
Given which are which, that is one linear system. From a good guess, a few corrections find the true sets.
"""

import numpy as np
from scipy.linalg.lapack import dposv

MOST_STEPS = 20
TOLERANCE = 1e-4  # of a margin


def solve_svm(
    K: np.ndarray, signs: np.ndarray, costs: np.ndarray, weights: np.ndarray, margins: np.ndarray
) -> tuple[np.ndarray, float] | None:
    """The weights and the bias, from a guess at the weights and its margins. None if the sets do not settle."""
    low, high = np.minimum(0, signs * costs), np.maximum(0, signs * costs)
    free = (weights > low) & (weights < high)
    bias = None
    for _ in range(MOST_STEPS):
        residual = signs - margins
        leaving = free & ((weights < low) | (weights > high))
        entering = ~free & np.where(weights <= low, residual > TOLERANCE, residual < -TOLERANCE)
        if bias is not None and not (leaving.any() or entering.any()):
            return weights, bias
        free = (free & ~leaving) | entering
        weights = np.where(free, 0, np.clip(weights, low, high))
        rows = np.flatnonzero(free)
        if len(rows) == 0:
            return None
        # K·w + b = y on the free samples, and Σw = 0
        among = K[rows]
        sides = np.column_stack([signs[rows] - among @ weights, np.ones(len(rows))])
        _, solved, failed = dposv(among.take(rows, axis=1).T, sides, lower=True, overwrite_a=True)
        if failed:  # equal samples
            return None
        bias = float((solved[:, 0].sum() + weights.sum()) / solved[:, 1].sum())
        weights[rows] = solved[:, 0] - bias * solved[:, 1]
        margins = K @ weights + bias
    return None
