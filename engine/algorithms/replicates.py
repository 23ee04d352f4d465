"""Whether the samples that share a value, such as a patient's, lie closer together than chance would have it."""

from typing import Any

import numpy as np
from scipy.special import pdtrc

from .distances import squared_distances

ASKED, COMPARED, FEATURES = 300, 20_000, 500  # the most samples and features that nearness is judged on
LEAST_NEAR, LEAST_HITS, LEAST_LIFT, MOST_CHANCE = 0.1, 6, 3, 1e-4


class Nearness:
    """The distances from a few samples to many, on tamed and standardised values. No sample is near its exact copy."""

    def __init__(self, X: Any, columns: list[int]) -> None:
        self.compared = slice(None, None, 1 + len(X) // COMPARED)
        values: Any = np.ma.masked_invalid(X[self.compared, columns[:: 1 + len(columns) // FEATURES]])
        values = np.arcsinh(values / np.abs(values).mean(axis=0))
        values = np.ma.filled((values - values.mean(axis=0)) / values.std(axis=0), 0)
        self.asked = np.arange(len(values))[:: 1 + len(values) // ASKED]
        distances = squared_distances(values[self.asked], values)
        self.distances = np.where(distances < 1e-4 * values.shape[1], np.inf, distances)

    def lift(self, ranks: np.ndarray, within: np.ndarray, ordered: bool) -> float:
        """How many times more often than by chance a sample's nearest neighbour shares its rank; 0 if that is unsure.

        `ranks` is NaN where unknown. Samples that are equal in `within` do not count as neighbours.
        """
        kinds, ranks, within = np.nanmax(ranks) + 1, ranks[self.compared], within[self.compared]
        apart, same = within[self.asked, None] != within, ranks[self.asked, None] == ranks
        mates = (same & apart).sum(axis=1)

        def steps(allowed: np.ndarray) -> np.ndarray:
            return np.abs(ranks[np.where(allowed, self.distances, np.inf).argmin(axis=1)] - ranks[self.asked])

        hits, expected = (steps(apart) == 0).sum(), (mates / np.maximum(apart.sum(axis=1), 1)).sum()
        if not mates.any() or hits < max(LEAST_NEAR * np.count_nonzero(mates), LEAST_LIFT * expected, LEAST_HITS):
            return 0
        # A measurement marks near samples too, but then so do the values next to it. Names have no order.
        if ordered and (2 * (steps(apart) == 1).sum() > hits or np.mean(steps(~same) == 1) > 0.5 + 1 / kinds):
            return 0
        return hits / expected if pdtrc(hits - 1, expected) < MOST_CHANCE else 0
