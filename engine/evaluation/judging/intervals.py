"""One model's lead over another, with an interval that rests on the independent units."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy.special import stdtrit

from ..metrics import per_sample
from ..result import Result

Standing = Literal["better", "worse", "unclear", "identical"]


@dataclass(frozen=True)
class Difference:
    """The mean paired difference in the main metric, with its 95% interval."""

    mean: float
    low: float
    high: float

    @property
    def finding(self) -> Standing:
        if self.low == self.high == 0:
            return "identical"
        if self.low > 0:
            return "better"
        return "worse" if self.high < 0 else "unclear"

    def __str__(self) -> str:
        if self.finding == "identical":
            return "the same score in every split"
        return f"{self.mean:+z.3f}, 95% interval {self.low:+.3f} to {self.high:+.3f}".replace("-", "−")


@dataclass(frozen=True)
class Error:
    """The variance of a mean, and the degrees of freedom with which it is known."""

    variance: float
    freedom: float

    def half_width(self, comparisons: int = 1) -> float:
        """Of a 95% interval that holds for so many comparisons at once (Bonferroni)."""
        if self.freedom <= 0:
            return np.inf
        return float(stdtrit(self.freedom, 1 - 0.025 / comparisons) * np.sqrt(self.variance))

    def __add__(self, other: "Error") -> "Error":
        """After Welch and Satterthwaite."""
        if min(self.freedom, other.freedom) <= 0:
            return Error(0.0, 0)
        variance = self.variance + other.variance
        doubt = self.variance**2 / self.freedom + other.variance**2 / other.freedom
        return Error(variance, variance**2 / doubt if doubt else 1)


def _planned_overlap(result: Result) -> float:
    """n_test/n_train among the labelled samples. A training part also counts those that never had a label."""
    experiment = result.experiment
    if experiment.heeds("folds"):
        return 1 / max(result.n_splits / experiment.repeats - 1, 1)
    return experiment.test_size / (1 - experiment.test_size) if experiment.heeds("test_size") else 0.0


def over_test_parts(result: Result, gains: np.ndarray, units: float = np.inf) -> Error:
    """Nadeau and Bengio's error of the mean of `gains`, one per split: (1/J + n_test/n_train)·s².

    J counts different test parts, and no more than there are independent units: a part met again is no new evidence.
    """
    splits = result.tables["splits"]
    part = np.unique(splits["key"].to_numpy(dtype=str), return_inverse=True)[1]
    tested = ~np.isnan(gains)
    counts = np.bincount(part[tested])
    means = np.bincount(part[tested], gains[tested])[counts > 0] / counts[counts > 0]
    J = min(len(means), units)
    overlap = max(splits["test"].sum() / splits["train"].sum(), _planned_overlap(result))
    return Error((1 / J + overlap) * means.var() * J / (J - 1), J - 1) if J > 1 else Error(0.0, 0)


def over_units(gains: list[np.ndarray], units: list[np.ndarray]) -> Error:
    """The sampling error of having these units to test on, however often each was tested. Both lists are by split.

    With wᵢ a test's weight in the mean over splits, the variance is G/(G-1) · Σ_g (Σ_{i∈g} wᵢ(vᵢ - v̄))², where
    G = 1 / Σ_g (Σ_{i∈g} wᵢ)² is the number of units if they are equally large, and less if a few outweigh the rest.
    """
    weights = np.concatenate([np.full(len(split), 1 / len(split) / len(gains)) for split in gains])
    values, unit = np.concatenate(gains), np.unique(np.concatenate(units), return_inverse=True)[1]
    sums = np.bincount(unit, weights * (values - weights @ values))
    G = round(1 / (np.bincount(unit, weights) ** 2).sum(), 6)
    return Error(G / (G - 1) * float(sums @ sums), G - 1) if G > 1 else Error(0.0, 0)


def same_splits(a: Result, b: Result) -> bool:
    """Whether both were tested on the same samples. They may have read them differently, say with a logarithm."""
    if a.tables["splits"]["key"].tolist() == b.tables["splits"]["key"].tolist():
        return True
    alike = (a.data.sources, a.data.labels) == (b.data.sources, b.data.labels) and len(a.tables["predictions"]) > 0
    return (
        alike
        and a.tables["predictions"]["id"].tolist() == b.tables["predictions"]["id"].tolist()
        and all(np.array_equal(a.matrix(name), b.matrix(name), equal_nan=True) for name in ("split", "unit", "truth"))
    )


@dataclass(frozen=True, eq=False)
class SampleScores:
    """The main metric on each test sample that can be scored: all that an interval needs, and little to keep."""

    values: np.ndarray
    split: np.ndarray
    unit: np.ndarray
    stratum: np.ndarray  # the class, where the metric gives each class a fixed weight; else 0

    @classmethod
    def of(cls, result: Result, model: str) -> Self:
        truth, scores = result.matrix("truth"), result.matrix(model)
        split, unit = (result.matrix(name)[:, 0].astype(np.int32) for name in ("split", "unit"))
        parts = [split == number for number in result.tables["splits"]["split"]]
        values = np.concatenate([per_sample(truth[rows], scores[rows], result.main_metric) for rows in parts])
        scorable = (truth == 1).any(axis=1)
        stratum = np.nan_to_num(truth).argmax(axis=1) * (result.main_metric == "balanced_accuracy")
        return cls(values, split[scorable], unit[scorable], stratum[scorable].astype(np.int32))

    def __sub__(self, other: Self) -> Self:
        return replace(self, values=self.values - other.values)


def lead(result: Result, gains: SampleScores, comparisons: int = 1) -> Difference:
    """The mean of `gains` over the splits of `result`. If it was picked as the largest of many, say of how many."""
    parts = [gains.split == number for number in result.tables["splits"]["split"]]
    by_split = np.array([gains.values[rows].mean() if rows.any() else np.nan for rows in parts])
    means, parts = by_split[~np.isnan(by_split)], [rows for rows in parts if rows.any()]
    if not len(means):
        return Difference(0.0, -1.0, 1.0)
    units = [gains.unit[rows] for rows in parts]
    of_parts = over_test_parts(result, by_split, len(np.unique(gains.unit)))
    different_parts = of_parts.freedom and not result.experiment.splitter.same_samples

    def error(values: np.ndarray) -> Error:
        of_units = over_units([values[rows] for rows in parts], units)
        if different_parts or len(means) == 1:
            return of_units
        # The spread between repeats on the same samples shows only the chance in the fits.
        return of_units + Error(means.var(ddof=1) / len(means), len(means) - 1)

    # A few splits can agree by chance, so the interval is never narrower than the units alone allow.
    half_width = max(error(gains.values).half_width(), of_parts.half_width() if different_parts else 0)
    if comparisons > 1:
        # Only the units answer for this, and each within its class: with a handful of splits, or with the gap between
        # the classes taken for noise, so far a tail would hide even the difference between perfect and guessing.
        stratum = np.unique(gains.stratum, return_inverse=True)[1]
        centres = np.bincount(stratum, gains.values) / np.bincount(stratum)
        half_width = max(half_width, error(gains.values - centres[stratum]).half_width(comparisons))
    mean = float(means.mean())
    return Difference(mean, max(mean - half_width, -1.0), min(mean + half_width, 1.0))


def difference(a: Result, model_a: str, b: Result, model_b: str) -> Difference:
    """One model's lead over another's, in results that have the `same_splits`."""
    return lead(a, SampleScores.of(a, model_a) - SampleScores.of(b, model_b))
