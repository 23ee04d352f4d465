"""One SVM per label, fitted again and again as samples gain labels. `growing_svms` picks the back end."""

from typing import Protocol

import numpy as np

from ... import progress
from .. import landmarks, neighbours
from ..distances import rbf, sample_of, smallest
from ..kernels import MOST_LANDMARKS, whole_distances, whole_kernel
from . import Hyperplane, fit_on_landmarks, fit_svm, refit_svm

TALLIED = 1000  # on landmarks, so many training samples stand for all when their neighbours are counted


class GrowingSvms(Protocol):
    fits: list[list[Hyperplane]]  # each label's plane, after each fit
    notes: list[str]

    def fit(self, Y: np.ndarray, costs: np.ndarray) -> np.ndarray:
        """The margins, samples by labels. Y is NaN outside a label's training set, which may only grow."""

    def nearest(self, label: int, candidates: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Training rows of the last fit, their k nearest other training rows, and those of the candidates."""


def growing_svms(X: np.ndarray, Y: np.ndarray, gammas: tuple[float, ...], C: float) -> GrowingSvms:
    return _OnLandmarks(X, Y, gammas, C) if len(X) > landmarks.EXACT_ROWS else _Exact(X, Y, gammas)


class _Exact:
    """All labels and fits share one kernel and one table of distances, and each fit starts from the last."""

    def __init__(self, X: np.ndarray, Y: np.ndarray, gammas: tuple[float, ...]) -> None:
        self.X, self.kernel = X, whole_kernel(X, gammas)
        self.fits: list[list[Hyperplane]] = []
        self.notes: list[str] = []
        self.margins, self.train = np.zeros(Y.shape, order="F"), np.zeros(Y.shape, bool)
        self.lists: dict[int, _NearestSoFar] = {}

    def fit(self, Y: np.ndarray, costs: np.ndarray) -> np.ndarray:
        planes, before, self.train = [], self.train, ~np.isnan(Y)
        for label, (y, margins) in enumerate(zip(Y.T, self.margins.T, strict=True)):
            progress.step()
            train, plane = np.flatnonzero(self.train[:, label]), self.fits[-1][label] if self.fits else None
            joined = train[~before[train, label]]
            if plane is None:
                plane = fit_svm(self.kernel, train, y[train], 1.0, costs[train, label])
                margins[:] = plane.margins(self.kernel)
            elif ((2 * y[joined] - 1) * margins[joined] < 1).any():  # past the margin, a sample moves nothing
                plane, margins[:] = refit_svm(self.kernel, train, y[train], costs[train, label], plane, margins)
            planes.append(plane)
        self.fits.append(planes)
        return self.margins

    def nearest(self, label: int, candidates: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if label not in self.lists:
            shared = next(iter(self.lists.values()), None)
            self.lists[label] = _NearestSoFar(shared.distances if shared else whole_distances(self.X), k)
        near, train = self.lists[label].among(self.train[:, label]), np.flatnonzero(self.train[:, label])
        return train, near[train], near[candidates]


class _NearestSoFar:
    """Every sample's k nearest in a growing set. Only those that joined since the last call are compared."""

    def __init__(self, distances: np.ndarray, k: int) -> None:
        self.distances, self.k, self.compared = distances, k, np.zeros(len(distances), bool)
        self.near, self.gaps = np.zeros((len(distances), k), np.intp), np.full((len(distances), k), np.inf, np.float32)

    def among(self, members: np.ndarray) -> np.ndarray:
        joined, self.compared, k = np.flatnonzero(members & ~self.compared), members, self.k
        if len(joined):
            arrivals = self.distances[joined]
            rows = np.flatnonzero(arrivals.min(axis=0) < self.gaps[:, -1])
            place, self.gaps[rows] = smallest(np.hstack([self.gaps[rows], arrivals.take(rows, axis=1).T]), k)
            listed = self.near.take(k * rows[:, None] + place, mode="clip")
            self.near[rows] = np.where(place < k, listed, joined.take(place - k, mode="clip"))
        return self.near


class _OnLandmarks:
    """For many samples: their kernel against a few landmarks, and an approximate search for neighbours."""

    def __init__(self, X: np.ndarray, Y: np.ndarray, gammas: tuple[float, ...], C: float) -> None:
        self.X, self.rows, self.train = X, landmarks.choose_landmarks(Y, MOST_LANDMARKS), ~np.isnan(Y)
        self.svms = landmarks.LandmarkSvms(rbf(X, X[self.rows], *gammas), self.rows, np.where(self.train, C, 0))
        self.fits: list[list[Hyperplane]] = []
        self.notes = [landmarks.note(self.rows)]

    def fit(self, Y: np.ndarray, costs: np.ndarray) -> np.ndarray:
        self.train = ~np.isnan(Y)
        self.fits.append(fit_on_landmarks(self.svms, self.rows, Y, np.where(self.train, costs, 0)))
        return self.svms.margins()

    def nearest(self, label: int, candidates: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        train = np.flatnonzero(self.train[:, label])
        if len(train) > TALLIED:
            self.notes.append(f"The neighbours' say was estimated from {TALLIED:,} training samples.")
        if neighbours.is_approximate(len(train)):
            self.notes.append(neighbours.NOTE)
        X, tallied = self.X[train], sample_of(len(train), TALLIED)
        of_candidates = neighbours.neighbours(self.X[candidates], X, k)[0]
        return train[tallied], train[neighbours.neighbours_of(tallied, X, k)], train[of_candidates]
