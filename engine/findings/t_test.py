"""The t-test of two sides within blocks, for every feature at once, from sums alone.

Thousands of features are tested together, so a p of 0.000001 must be as true as one of 0.05. No single t-test
manages that with few labels, so p is the largest of those that apply.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import special, stats

from .values import Sums

FEWEST = 3  # units on each side
SMALL_SIDE, TAIL = 30, 1e-3  # below both, the t distribution fails for a feature that is often at its floor


class Sides:
    """The linear model value ~ block + side. `a` and `b` have a row per block."""

    def __init__(self, a: Sums, b: Sums) -> None:
        self.a, self.b = a, b
        self.weight = np.nan_to_num(a.count * b.count / (a.count + b.count))  # w = n₁n₂ / (n₁ + n₂)
        self.share = self.weight / self.weight.sum(axis=0)
        self.means = [(self.share * np.nan_to_num(side.mean)).sum(axis=0) for side in (a, b)]
        self.difference = self.means[0] - self.means[1]

    def compared(self, counts: np.ndarray) -> np.ndarray:
        """Summed over the blocks that hold both sides."""
        return (counts * (self.weight > 0)).sum(axis=0)

    @cached_property
    def residual(self) -> np.ndarray:
        misfit = self.weight * np.nan_to_num(self.a.mean - self.b.mean - self.difference) ** 2
        return (self.a.scatter + self.b.scatter + misfit).sum(axis=0)

    def student(self) -> np.ndarray:
        """With one block this is Student's test, and with a block per patient the paired one."""
        df = np.maximum(self.a.count + self.b.count - 1, 0).sum(axis=0) - 1
        return _two_sided(self.difference / np.sqrt(self.residual / df / self.weight.sum(axis=0)), df)

    def welch(self) -> np.ndarray:
        """NaN where the blocks are too small to tell a side's own variance."""
        dfs = np.array([np.maximum(side.count - 1, 0).sum(axis=0) for side in (self.a, self.b)])
        errors = [side.scatter.sum(axis=0) * np.nansum(self.share**2 / side.count, axis=0) for side in (self.a, self.b)]
        squared = np.array(errors) / np.where(dfs >= FEWEST - 1, dfs, np.nan)
        satterthwaite = squared.sum(axis=0) ** 2 / (squared**2 / dfs).sum(axis=0)
        return _two_sided(self.difference / np.sqrt(squared.sum(axis=0)), satterthwaite)

    def cleanest_split(self) -> np.ndarray:
        """The chance of the two most extreme among all orders of the labels within the blocks: 2 / Π C(n, n₁)."""
        a, b = self.a.count, self.b.count
        return np.minimum(2 * np.exp((special.betaln(a + 1, b + 1) + np.log(a + b + 1)).sum(axis=0)), 1)

    def two_part(self) -> np.ndarray:
        """Fisher's exact test of how many are above the floor, joined by his method with Student's of how far."""
        n, m, k, rest = map(self.compared, (self.a.count, self.b.count, self.a.raised, self.b.raised))
        size, raised = np.where(self.difference > 0, (n, k), (m, rest))  # of the higher side
        how_many = stats.hypergeom.sf(raised - 1, n + m, k + rest, size)
        above = Sides(replace(self.a, count=self.a.raised), replace(self.b, count=self.b.raised))
        how_far = above.student() / 2
        both = how_many * np.where(above.difference * self.difference > 0, how_far, 1 - how_far)
        return 2 * np.where(both > 0, both * (1 - np.log(both)), how_many)


def t_test(sums: Sums, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per feature: p, and the two sides' means as adjusted for the blocks. `cells` is 2 × block + side for each row."""
    sums = sums.merged(cells, 2 * (cells.max() // 2 + 1))
    with np.errstate(invalid="ignore", divide="ignore"):
        sides = Sides(sums[0::2], sums[1::2])
        rounding = (sums.squares.sum(axis=0) + 1e-300) * 1e-20
        varies = sides.residual > rounding
        # Student's test fails where the smaller side varies more, and Welch's where it happens to vary little.
        p = np.where(varies, np.fmax(sides.student(), sides.welch()), sides.cleanest_split())
        smaller = np.minimum(sides.compared(sides.a.count), sides.compared(sides.b.count))
        p[(smaller < FEWEST) | ~(varies | (sides.difference**2 > rounding))] = np.nan
        # Five cells that all happen to have a gene which most lack look like five precise measurements.
        doubtful = (p < TAIL) & (smaller < SMALL_SIDE) & ((sums.count - sums.raised).sum(axis=0) >= FEWEST)
        if doubtful.any():
            two_part = Sides(sums[0::2, doubtful], sums[1::2, doubtful]).two_part()
            p[doubtful] = np.clip(two_part, p[doubtful], TAIL)
    return p, sides.means[0], sides.means[1]


def _two_sided(t: np.ndarray, df: np.ndarray) -> np.ndarray:
    return 2 * special.stdtr(df, -np.abs(t))
