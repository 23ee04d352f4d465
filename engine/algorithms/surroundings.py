"""The shape of a cloud of samples, as extra features. Noise differs between neighbours, and averages out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from .copies import row_hashes
from .distances import directions
from .neighbours import neighbours

NEIGHBOURS = 15


@dataclass(frozen=True)
class Surroundings:
    """It describes any row by its direction, and by two steps of averaging over the nearest rows of a fixed cloud."""

    centre: np.ndarray
    rows: np.ndarray  # the cloud's directions
    hashes: np.ndarray  # of its rows as given, which need no second search
    near: np.ndarray  # each one's nearest
    averaged: np.ndarray  # the directions, after one step

    @classmethod
    def of(cls, X: np.ndarray) -> Self:
        centre = X.mean(axis=0)
        rows = directions(X, centre).astype(np.float32)
        near = neighbours(rows, rows, NEIGHBOURS)[0]
        return cls(centre, rows, row_hashes(X), near, _means(rows, near))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        rows, hashes = directions(X, self.centre).astype(np.float32), row_hashes(X)
        order = np.argsort(self.hashes, kind="stable")
        twins = order.take(np.searchsorted(self.hashes[order], hashes), mode="clip")
        near, new = self.near[twins], self.hashes[twins] != hashes
        if new.any():
            near[new] = neighbours(rows[new], self.rows, NEIGHBOURS)[0]
        return np.hstack([rows, _means(self.averaged, near)])


def _means(rows: np.ndarray, near: np.ndarray) -> np.ndarray:
    k = near.shape[1]
    shares = np.full(near.size, 1 / k, np.float32)
    return csr_array((shares, near.flatten(), np.arange(0, near.size + 1, k)), shape=(len(near), len(rows))) @ rows
