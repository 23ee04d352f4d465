"""The shape of a cloud of samples, as extra features. Noise differs between neighbours, and averages out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from .distances import directions
from .neighbours import neighbours

NEIGHBOURS = 15


@dataclass(frozen=True)
class Surroundings:
    """It describes any row by its direction, and by two steps of averaging over the nearest rows of a fixed cloud."""

    centre: np.ndarray
    rows: np.ndarray  # the cloud's directions
    averaged: np.ndarray  # those, after one step

    @classmethod
    def of(cls, X: np.ndarray) -> Self:
        centre = X.mean(axis=0)
        rows = directions(X, centre).astype(np.float32)
        return cls(centre, rows, _mean_over_nearest(rows, rows) @ rows)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        rows = directions(X, self.centre).astype(np.float32)
        return np.hstack([rows, _mean_over_nearest(rows, self.rows) @ self.averaged])


def _mean_over_nearest(A: np.ndarray, B: np.ndarray) -> csr_array:
    near = neighbours(A, B, NEIGHBOURS)[0]
    k = near.shape[1]
    shares = np.full(near.size, 1 / k, np.float32)
    return csr_array((shares, near.flatten(), np.arange(0, near.size + 1, k)), shape=(len(A), len(B)))
