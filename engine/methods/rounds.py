"""What the two self-training methods share: a kernel model for each round and label, and our remedy for its threshold.

With few labels, a kernel model's threshold is the first thing to go wrong. A labelled sample is far more like
itself than any new sample is like it, so new margins huddle around the bias, often all on one side of zero.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit

from ..algorithms import landmarks
from ..algorithms.distances import evenly_spaced, rbf
from ..algorithms.svm import Hyperplane, rbf_margins, stacked
from . import steps
from .base import Estimator, Stages, class_numbers, has_few_labels
from .parameters import setting
from .steps import Step

MOST_LABELS = 2000  # past this the threshold is left as it was fitted


def rounds_setting(default: int, paper: int) -> Any:
    return setting(
        default,
        "Self-training rounds",
        "How many times the model labels some unlabelled samples and learns again. With 0 it labels none.",
        range(21),
        paper=paper,
        main=True,
    )


@dataclass(eq=False, repr=False, kw_only=True)
class SelfTraining(Estimator):
    """A subclass has a setting `rounds`, and implements `_gammas` and `_self_train`."""

    rounds: int = 0
    threshold: str = setting(
        "few",
        "The border is re-centred",
        "With few labels, a model can rank samples well and still give nearly all of them one class. Re-centring "
        "moves the border to between the classes.",
        paper="never",
        words={"few": "whenever labels are few", "lopsided": "only if one class takes nearly all", "never": "never"},
    )

    def _gammas(self, X: np.ndarray, Y: np.ndarray) -> tuple[float, ...]:
        """The kernel is the mean of exp(-γ‖x-x′‖²) over these."""
        raise NotImplementedError

    def _self_train(self, X: np.ndarray, Y: np.ndarray) -> list[list[Hyperplane]]:
        """Each round's planes on the rows of X, one for each column of Y. It passes its steps to `_follow`."""
        raise NotImplementedError

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        self.gammas_ = self._gammas(X, Y)
        self.rows_ = np.flatnonzero(~np.isnan(Y).all(axis=1) | (self.rounds > 0))  # no kernel of unused samples
        self.X_ = X if self.rounds else X[self.rows_]
        self.planes_ = self._self_train(self.X_, Y[self.rows_][:, self._problems])
        if self.rounds and not (self.guesses_.step > 0).any():
            why = "No unlabelled sample qualified for a label" if np.isnan(Y).any() else "Every sample is labelled"
            self.notes_.append(f"{why}, so self-training changed nothing.")
        y = class_numbers(Y)
        if not self.multilabel_ and self.threshold != "never" and (y >= 0).sum() <= MOST_LABELS:
            self._recentre(X, y, always=self.threshold == "few" and has_few_labels(Y))

    def _follow(self, loop: Iterable[Step]) -> None:
        """Run a paper's loop, whose labels are numbered as in `_problems`, and keep its guesses."""
        problems = self._problems
        for step in loop:
            assert step.label is not None and step.support is not None
            label = problems[step.label]
            if step.accepted is not None and step.given is not None:
                mirrored = len(problems) < len(self.classes_)  # "not the second class" is kept as "the first"
                where = (step.accepted, step.given if mirrored else label)
                self.guesses_.step[where], self.guesses_.value[where] = step.number, 1 if mirrored else step.given
            steps.report(replace(step, label=label, support=self.rows_[step.support]))

    def _margins(self, X: np.ndarray, rounds: list[list[Hyperplane]]) -> list[np.ndarray]:
        """Samples by `_problems`, for each of the rounds."""
        planes = [plane for planes in rounds for plane in planes]
        return np.split(rbf_margins(planes, self.X_, X, self.gammas_), len(rounds), axis=1)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._all_columns(expit(self._margins(X, self.planes_[-1:])[0]))

    def _stages(self, X: np.ndarray) -> Stages:
        return enumerate(self._all_columns(expit(margins)) for margins in self._margins(X, self.planes_))

    def _recentre(self, X: np.ndarray, y: np.ndarray, always: bool) -> None:
        """Our remedy. It comes after self-training, which goes by the thresholds as fitted."""
        known, pool = np.flatnonzero(y >= 0), evenly_spaced(np.flatnonzero(y < 0), 1000)
        positive = y[known, None] == np.array(self._problems)
        excess = self_excess(X[known], y[known], self.gammas_)
        by_round = self._margins(X[np.append(known, pool)], self.planes_)
        for number, (planes, margins) in enumerate(zip(self.planes_, by_round, strict=True)):
            if len(self.X_) <= landmarks.EXACT_ROWS:  # on landmarks, a weight is no one sample's
                support, weights, _ = stacked(planes)
                _, among_known, among_support = np.intersect1d(known, self.rows_[support], return_indices=True)
                margins[among_known] -= excess[among_known, None] * weights[among_support]  # as if they were new
            of_known, of_pool = np.split(margins, [len(known)])
            shifts = np.zeros(len(planes))
            if always or self._is_lopsided(margins, y[known]):
                shifts = centres(of_known, positive, of_pool)
                if len(pool) >= len(known) and self._is_lopsided(of_pool - shifts, y[known]):
                    shifts = (shifts + of_pool.mean(axis=0)) / 2
            self.planes_[number] = [replace(p, bias=p.bias - shift) for p, shift in zip(planes, shifts, strict=True)]
        if shifts.any():
            why = "labels are few" if always else "one class took nearly all samples"
            self.notes_.append(f"The border between the classes was re-centred, because {why}.")

    def _is_lopsided(self, margins: np.ndarray, y: np.ndarray) -> bool:
        return is_lopsided(self._all_columns(expit(margins)).argmax(axis=1), y)


def self_excess(X: np.ndarray, y: np.ndarray, gammas: tuple[float, ...]) -> np.ndarray:
    """How much more each sample is like itself than like the others of its class, or any others if it has none."""
    others = ~np.eye(len(y), dtype=bool)
    mates = others & (y[:, None] == y)
    mates = np.where(mates.any(axis=1, keepdims=True), mates, others)
    return 1 - rbf(X, X, *gammas).mean(axis=1, where=mates)


def centres(known: np.ndarray, positive: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """Each label's threshold: midway between the two sides' mean margins, drawn toward the unlabelled mean.

    That mean counts as much as one more label of each class.
    """
    midway = (known.mean(axis=0, where=positive) + known.mean(axis=0, where=~positive)) / 2
    classes = max(known.shape[1], 2)
    if len(pool) < len(known):
        return midway
    return (len(known) * midway + classes * pool.mean(axis=0)) / (len(known) + classes)


def is_lopsided(predicted: np.ndarray, y: np.ndarray) -> bool:
    """Whether all classes but the favourite get under a quarter of the share that they have of the labels `y`."""
    favourite = np.bincount(predicted).argmax()
    return bool(np.mean(predicted != favourite) < np.mean(y != favourite) / 4)
