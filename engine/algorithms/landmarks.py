"""SVMs and ridge regressions for more samples than a kernel could hold: Nyström's method, for all labels at once.

Each margin is f(x) = Σ βⱼ k(zⱼ, x) + b over a few landmarks z. With K₀ the kernel among them, an SVM minimises
½βᵀK₀β + Σᵢ cᵢ·hinge(yᵢf(xᵢ)) by L-BFGS, so time and memory grow linearly with the samples.
"""

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg

from .. import progress
from .distances import blocks, evenly_spaced

EXACT_ROWS = 5000  # up to here, a kernel between all samples is affordable
FEWEST, MOST = 500, 2000
CELLS = 80_000_000  # of the kernel between samples and landmarks
ROUNDING = 0.25  # the hinge's corner is rounded this far to each side, to give it a slope everywhere
MOST_STEPS = 60


def landmark_count(samples: float, labelled: float) -> int:
    """One for each labelled sample, as far as memory allows."""
    return int(max(FEWEST, min(labelled, MOST, CELLS / max(samples, 1))))


def choose_landmarks(Y: np.ndarray, most: int = MOST) -> np.ndarray:
    """Rows to serve as landmarks: labelled before unlabelled, and first of all some that have each label."""
    order = np.random.default_rng(0).permutation(len(Y))
    labelled = ~np.isnan(Y).all(axis=1)
    positive = Y[order] == 1
    among_first = (positive & (positive.cumsum(axis=0) <= 10)).any(axis=1)
    order = order[np.lexsort((~labelled[order], ~among_first))]
    return np.sort(order[: min(landmark_count(len(Y), labelled.sum()), most)])


def note(landmarks: np.ndarray) -> str:
    return f"With over {EXACT_ROWS:,} samples, the kernel was approximated on {len(landmarks):,} landmarks (Nyström)."


def _among(kernel: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """K₀. A little on the diagonal keeps the weights of nearly equal landmarks within what float32 can add up."""
    return kernel[landmarks] + np.float32(1e-3) * np.eye(len(landmarks), dtype=np.float32)


def _whitening(kernel: np.ndarray, among: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """A change of the weights and the bias, under which a loss curves about equally in all directions."""
    size = len(among)
    rows = evenly_spaced(np.flatnonzero(costs), 2 * size)
    curvature = np.zeros((size + 1, size + 1))
    curvature[:size, :size], curvature[size, size] = among, 1
    weights = np.sqrt(costs[rows] * costs.sum() / costs[rows].sum())
    for block in blocks(len(rows), size):
        progress.step()
        part = np.column_stack([kernel[rows[block]], np.ones(len(rows[block]))]) * weights[block, None]
        curvature += part.T @ part
    root = cholesky(curvature, lower=True, overwrite_a=True)
    progress.step()
    return dtrtri(root, lower=True, overwrite_c=True)[0].astype(np.float32)


def ridge(kernel: np.ndarray, landmarks: np.ndarray, T: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """For each column of T, the β with (K₀ + KᵀCK)β = KᵀCT, where C holds that column's costs."""
    among, costs = _among(kernel, landmarks), costs.astype(np.float32)
    whiten = _whitening(kernel, among, costs.mean(axis=1))[:-1, :-1]  # there is no bias

    def weights(position: np.ndarray) -> np.ndarray:
        return whiten.T @ position.reshape(len(whiten), -1).astype(np.float32)

    def times(position: np.ndarray) -> np.ndarray:
        progress.step()
        beta = weights(position)
        return (whiten @ (among @ beta + ((costs * (kernel @ beta)).T @ kernel).T)).ravel()

    goal = (whiten @ ((costs * T).astype(np.float32).T @ kernel).T).ravel()
    position, _ = cg(LinearOperator((goal.size, goal.size), times, dtype=float), goal, rtol=3e-3, maxiter=MOST_STEPS)
    return weights(position).astype(float)


class LandmarkSvms:
    """One SVM for each column of labels. Each fit starts from the last."""

    def __init__(self, kernel: np.ndarray, landmarks: np.ndarray, costs: np.ndarray) -> None:
        """`kernel` is samples by landmarks. `costs` are those of the first fit."""
        self.kernel = kernel
        self.among = _among(kernel, landmarks)
        self.whiten = _whitening(kernel, self.among, 0.3 * costs.mean(axis=1))
        self.position = np.zeros((len(landmarks) + 1, costs.shape[1]))

    def fit(self, Y: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights, landmarks by labels, and the biases. An entry of Y with no cost has no say."""
        rows = np.flatnonzero(costs.any(axis=1))
        kernel = self.kernel if len(rows) > len(Y) / 2 else self.kernel[rows]
        if kernel is not self.kernel:
            Y, costs = Y[rows], costs[rows]
        signs, costs = np.where(Y == 1, 1, -1).astype(np.float32), costs.astype(np.float32)

        def loss_and_slope(position: np.ndarray) -> tuple[float, np.ndarray]:
            progress.step()
            weights, biases = self._unwhitened(position)
            slack = 1 + ROUNDING - signs * (kernel @ weights + biases)
            steepness = np.clip(slack / (2 * ROUNDING), 0, 1)
            hinge = steepness * (slack - ROUNDING * steepness)
            pull, penalty = costs * signs * steepness, self.among @ weights
            loss = (weights * penalty).sum(dtype=float) / 2 + (costs * hinge).sum(dtype=float)
            slope = np.vstack([penalty - (pull.T @ kernel).T, -pull.sum(axis=0)])
            return loss, (self.whiten @ slope).astype(float).ravel()

        options = {"maxfun": MOST_STEPS, "ftol": 1e-4, "maxcor": 5}
        self.position = minimize(loss_and_slope, self.position.ravel(), jac=True, method="L-BFGS-B", options=options).x
        return self._unwhitened(self.position)

    def margins(self) -> np.ndarray:
        """Samples by labels, after the last fit."""
        weights, biases = self._unwhitened(self.position)
        return self.kernel @ weights + biases

    def _unwhitened(self, position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        coefficients = self.whiten.T @ position.reshape(len(self.whiten), -1).astype(np.float32)
        return coefficients[:-1], coefficients[-1]


def memory(samples: float, labelled: float) -> float:
    """Roughly the most bytes that a fit holds."""
    count = landmark_count(samples, labelled)
    return 6 * samples * count + 32 * count**2
