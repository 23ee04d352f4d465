"""From a method's scores to the probability that a decision is right, and the test of whether that probability holds.

A decision is one answer: a sample's class, or yes or no for one of its labels.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ..methods.base import decide

FEWEST_SAMPLES = 100  # with fewer, the sampling error of each bin is larger than the tolerance
FEWEST_EACH = 5  # right ones, and wrong ones
TOLERANCE = 0.05  # the mean gap between stated and observed probabilities


@dataclass(frozen=True)
class Decisions:
    """Each array is samples by 1 for classes, and samples by labels for several labels."""

    answer: np.ndarray  # a class's number, or 1 and 0
    margin: np.ndarray  # of the answer's score over the next best: 0 is a toss-up, 1 the most there can be

    @classmethod
    def of(cls, scores: np.ndarray, multilabel: bool) -> Self:
        decided = decide(scores, multilabel)
        if multilabel:
            return cls(decided.astype(int), np.abs(2 * scores.astype(float) - 1))
        best = np.sort(scores.astype(float), axis=1)
        return cls(decided.argmax(axis=1, keepdims=True), best[:, -1:] - best[:, -2:-1])

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.answer[rows], self.margin[rows])


@dataclass(frozen=True)
class Calibration:
    probability: np.ndarray | None  # for each decision; None unless it passed the test
    reliability: pd.DataFrame  # per bin of held-out decisions: stated, observed, decisions
    sentence: str


def calibrate(decisions: Decisions, known: np.ndarray, fold: np.ndarray) -> Calibration:
    """`known` holds the true answers or NaN, and `fold` the fold that held each sample out, or -1.

    Platt's scaling: logit P(right) = a·artanh(margin) + b, where b may differ a little between answers.
    A held-out decision gets its probability from a fit to the other folds, so the test never sees a fitted point.
    """
    folds = np.where(np.isnan(known), -1, fold[:, None]).ravel()
    right, held = (decisions.answer == known).ravel(), folds >= 0
    parts = [(held & (folds != number), folds == number) for number in np.unique(folds[held])]
    if (samples := int((fold >= 0).sum())) < FEWEST_SAMPLES:
        return uncalibrated(f"checking one takes {FEWEST_SAMPLES} held-out labelled samples, and there are {samples}")
    if any(np.bincount(right[fitted], minlength=2).min() < FEWEST_EACH for fitted, _ in parts):
        rare = "wrong" if right[held].mean() > 0.5 else "right"
        return uncalibrated(f"too few held-out predictions were {rare} to estimate one")

    design, probability = _design(decisions), np.empty(len(right))
    for fitted, asked in [*parts, (held, ~held)]:
        if asked.any():
            model = LogisticRegression(max_iter=500).fit(design[fitted], right[fitted])
            probability[asked] = model.predict_proba(design[asked])[:, 1]
    bins = reliability(probability[held], right[held])
    gap = worst = _gap(bins)
    # Rare labels make most decisions an easy no, which must not hide bad probabilities for the decisions of yes.
    if known.shape[1] > 1 and (yes := held & (decisions.answer.ravel() == 1)).sum() >= FEWEST_SAMPLES:
        worst = max(gap, _gap(reliability(probability[yes], right[yes])))
    if worst > TOLERANCE:
        return uncalibrated(f"on held-out labels, calibrated values were off by {100 * worst:.1f} percentage points")
    sentence = (
        "Confidence is the probability that a prediction is right, for samples like the labelled ones. "
        f"On held-out labels it was off by {100 * gap:.1f} percentage points on average."
    )
    return Calibration(probability.reshape(known.shape), bins, sentence)


def uncalibrated(reason: str) -> Calibration:
    sentence = (
        "Confidence is the margin of the best answer over the next, from 0 (a toss-up) to 1. "
        f"It is not a probability: {reason}."
    )
    return Calibration(None, pd.DataFrame(columns=["stated", "observed", "predictions"]), sentence)


def _design(decisions: Decisions) -> sparse.csr_array:
    # A unanimous vote has a margin of 1, whose artanh must stay finite.
    strength = np.arctanh(0.98 * np.clip(decisions.margin, 0, 1)).reshape(-1, 1)
    kind = (2 * np.arange(decisions.answer.shape[1]) + decisions.answer).ravel()
    answers = sparse.csr_array((np.ones(len(kind)), (np.arange(len(kind)), kind)))
    # The slope's column is made large, so that the penalty shrinks only the answers' own offsets.
    return sparse.hstack([sparse.csr_array(3 * strength / max(strength.std(), 1e-3)), answers], format="csr")


def reliability(probability: np.ndarray, right: np.ndarray) -> pd.DataFrame:
    """The decisions in 3 to 10 equally large bins, of about 50 or more, from the least sure to the surest."""
    bins = np.array_split(np.argsort(probability, kind="stable"), np.clip(len(probability) // 50, 3, 10))
    return pd.DataFrame(
        [
            {"stated": probability[rows].mean(), "observed": right[rows].mean(), "predictions": len(rows)}
            for rows in bins
        ]
    )


def _gap(bins: pd.DataFrame) -> float:
    """The expected calibration error."""
    return float(np.average((bins["stated"] - bins["observed"]).abs(), weights=bins["predictions"]))
