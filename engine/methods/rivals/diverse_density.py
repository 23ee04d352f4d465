"""Three rivals of MSEMIL that look for a concept: a point near which only positive bags have instances.

A concept is a point h with a scale s per feature. An instance x lies d(x) = Σ s²(x - h)² from it, and
belongs to it with probability exp(-d).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics.pairwise import rbf_kernel

from ... import progress
from ...algorithms.bags import Bags
from ...algorithms.svm import Hyperplane, fit_svm
from ..base import Size, TakesBags, class_numbers

FLOOR = 1e-12  # of a probability inside a logarithm
STEPS = 50  # of L-BFGS

# From the instances' distances to a loss, with its slope along each distance.
Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Concept:
    point: np.ndarray
    scale: np.ndarray

    @classmethod
    def at(cls, instance: np.ndarray) -> Self:
        """Where a search starts. At this scale, two standardised instances lie about 2 apart."""
        return cls(instance, np.full(len(instance), 1 / math.sqrt(len(instance))))


@dataclass(frozen=True, eq=False)
class Instances:
    """Rows with their squares, so that all distances to a concept are two products: Σ s²x² - 2s²hx + s²h²."""

    X: np.ndarray

    @cached_property
    def squares(self) -> np.ndarray:
        return self.X**2

    def distances(self, concept: Concept) -> np.ndarray:
        h, weights = concept.point, concept.scale**2
        return np.maximum(self.squares @ weights - self.X @ (2 * weights * h) + weights @ h**2, 0)

    def gradient(self, concept: Concept, slopes: np.ndarray) -> np.ndarray:
        """Of Σ slope·d(x), over h and then over s: -2s² Σ slope·(x - h), and 2s Σ slope·(x - h)²."""
        h, s = concept.point, concept.scale
        total, first, second = slopes.sum(), slopes @ self.X, slopes @ self.squares
        return np.concatenate([-2 * s**2 * (first - total * h), 2 * s * (second - 2 * h * first + total * h**2)])


def descend(instances: Instances, loss: Loss, start: Concept) -> tuple[Concept, float]:
    """The concept that L-BFGS reaches from `start`, and its loss."""
    features = len(start.point)

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        progress.step()
        concept = Concept(values[:features], values[features:])
        value, slopes = loss(instances.distances(concept))
        return value, instances.gradient(concept, slopes)

    values = np.concatenate([start.point, start.scale])
    found = minimize(objective, values, jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
    return Concept(found.x[:features], found.x[features:]), float(found.fun)


def single_instance_loss(positive: np.ndarray) -> Loss:
    """Σ_positive d - Σ_negative log(1 - exp(-d)), for one instance per bag."""

    def loss(d: np.ndarray) -> tuple[float, np.ndarray]:
        outside = np.maximum(-np.expm1(-d), FLOOR)
        return np.where(positive, d, -np.log(outside)).sum(), np.where(positive, 1, 1 - 1 / outside)

    return loss


def noisy_or_loss(bags: Bags, positive: np.ndarray) -> Loss:
    """Minus the log of the diverse density. A bag is negative with probability Π (1 - exp(-d)) over its instances."""
    sizes = bags.sizes

    def loss(d: np.ndarray) -> tuple[float, np.ndarray]:
        outside = np.maximum(-np.expm1(-d), FLOOR)
        log_negative = np.add.reduceat(np.log(outside), bags.starts)
        p = np.maximum(-np.expm1(log_negative), FLOOR)
        by_bag = np.where(positive, (1 - p) / p, -1)  # the slope along log_negative
        return -np.where(positive, np.log(p), log_negative).sum(), np.repeat(by_bag, sizes) * (1 / outside - 1)

    return loss


def least_distances(bags: Bags, concepts: list[Concept]) -> np.ndarray:
    """Bags by concepts: the distance of each bag's nearest instance."""
    instances = Instances(bags.instances)
    return np.column_stack([np.minimum.reduceat(instances.distances(concept), bags.starts) for concept in concepts])


def nearest_instances(bags: Bags, d: np.ndarray) -> np.ndarray:
    """The row of each bag's instance with the least `d`; of equal ones, the first."""
    rows = np.flatnonzero(d == np.repeat(np.minimum.reduceat(d, bags.starts), bags.sizes))
    return rows[np.searchsorted(rows, bags.starts)]


def em_from(bags: Bags, positive: np.ndarray, concept: Concept) -> Concept:
    """Keep each bag's nearest instance, fit the concept to those, and repeat while they change and the loss falls."""
    instances, loss = Instances(bags.instances), single_instance_loss(positive)
    best, lowest, before = concept, math.inf, np.zeros(0)
    for _ in range(10):
        nearest = nearest_instances(bags, instances.distances(best))
        if np.array_equal(nearest, before):
            break
        concept, value = descend(Instances(bags.instances[nearest]), loss, best)
        if value >= lowest:
            break
        best, lowest, before = concept, value, nearest
    return best


def em_dd(bags: Bags, positive: np.ndarray, rng: np.random.Generator) -> Concept:
    """Start from up to 10 instances of three positive bags, and keep the concept with the fewest training errors."""
    starts = rng.permutation(bags[rng.permutation(np.flatnonzero(positive))[:3]].instances)[:10]
    concepts = []
    for done, instance in enumerate(starts):
        progress.step(done / len(starts))
        concepts.append(em_from(bags, positive, Concept.at(instance)))
    predicted = np.exp(-least_distances(bags, concepts)) >= 0.5
    return concepts[(predicted != positive[:, None]).sum(axis=0).argmin()]


def prototypes(bags: Bags, positive: np.ndarray, rng: np.random.Generator) -> list[Concept]:
    """The high, distinct maxima of the diverse density, from up to 30 instances of positive bags."""
    instances, loss = Instances(bags.instances), noisy_or_loss(bags, positive)
    starts = rng.permutation(np.flatnonzero(positive[bags.owner]))[:30]
    maxima = []
    for done, row in enumerate(starts):
        progress.step(done / len(starts))
        maxima.append(descend(instances, loss, Concept.at(bags.instances[row])))
    maxima.sort(key=lambda maximum: maximum[1])
    midpoint = (maxima[0][1] + maxima[-1][1]) / 2
    kept: list[Concept] = []
    for concept, value in maxima:
        if value <= midpoint and not any(_is_close(concept, better) for better in kept):
            kept.append(concept)
    return kept


def _is_close(concept: Concept, better: Concept) -> bool:
    place, better_place = concept.point * np.abs(concept.scale), better.point * np.abs(better.scale)
    return bool(np.linalg.norm(place - better_place) <= 0.05 * np.linalg.norm(better_place))


def _labelled(bags: Bags, Y: np.ndarray) -> tuple[Bags, np.ndarray]:
    y = class_numbers(Y)
    return bags[np.flatnonzero(y >= 0)], y[y >= 0]


@dataclass(eq=False, repr=False, kw_only=True)
class EmDd(TakesBags):
    """Zhang and Goldman (2001). A bag is positive with the probability exp(-d) of its nearest instance.

    Of two classes only one has the concept, and their order does not say which. Both are tried, and the
    one with fewer training errors is kept.
    """

    takes_several_labels = False

    def _fit(self, X: Bags, Y: np.ndarray) -> None:
        bags, y = _labelled(X, Y)
        self.concepts_: list[list[Concept]] = []  # for each class, against the rest
        for column in range(Y.shape[1]):
            with progress.part(column, Y.shape[1]):
                self.concepts_.append(self._learn(bags, y == column, np.random.default_rng([self.seed_, column])))
        errors = [((self._score(bags, found) > 0.5) != (y == c)).sum() for c, found in enumerate(self.concepts_)]
        self.positive_ = int(np.argmin(errors))

    def _learn(self, bags: Bags, positive: np.ndarray, rng: np.random.Generator) -> list[Concept]:
        return [em_dd(bags, positive, rng)]

    def _score(self, bags: Bags, concepts: list[Concept]) -> np.ndarray:
        return np.exp(-least_distances(bags, concepts)[:, 0])

    def _scores(self, X: Bags) -> np.ndarray:
        scores = np.column_stack([self._score(X, concepts) for concepts in self.concepts_])
        if len(self.classes_) == 2:
            scores[:, 1 - self.positive_] = 1 - scores[:, self.positive_]
        return scores

    def memory(self, size: Size) -> float:
        return 32 * size.rows * size.features


@dataclass(eq=False, repr=False, kw_only=True)
class EmDdBagging(EmDd):
    """Zhou and Zhang (2003): EM-DD on bootstrap samples of whole bags, and a majority vote."""

    members: int = 5

    def _learn(self, bags: Bags, positive: np.ndarray, rng: np.random.Generator) -> list[Concept]:
        concepts: list[Concept] = []
        while len(concepts) < self.members:
            drawn = rng.integers(len(bags), size=len(bags))
            if positive[drawn].any() and not positive[drawn].all():
                with progress.part(len(concepts), self.members):
                    concepts.append(em_dd(bags[drawn], positive[drawn], rng))
        return concepts

    def _score(self, bags: Bags, concepts: list[Concept]) -> np.ndarray:
        p = np.exp(-least_distances(bags, concepts))
        # The mean probability counts for less than one vote, so it only settles ties.
        return ((p >= 0.5).sum(axis=1) + p.mean(axis=1)) / (len(concepts) + 1)


@dataclass(frozen=True)
class PrototypeSvm:
    """One class against the rest. A bag's features are its least √d to each prototype."""

    prototypes: list[Concept]
    training: np.ndarray  # the training bags' features
    gamma: float
    plane: Hyperplane

    def margins(self, bags: Bags) -> np.ndarray:
        features = np.sqrt(least_distances(bags, self.prototypes))
        return self.plane.margins(rbf_kernel(self.training, features, gamma=self.gamma))


@dataclass(eq=False, repr=False, kw_only=True)
class DdSvm(TakesBags):
    """Chen and Wang (2004): an RBF SVM on each bag's distances to prototypes of its class and of the rest."""

    takes_several_labels = False

    C: float = 10.0

    def _fit(self, X: Bags, Y: np.ndarray) -> None:
        bags, y = _labelled(X, Y)
        self.svms_ = []
        for done, column in enumerate(self._problems):
            with progress.part(done, len(self._problems)):
                self.svms_.append(self._learn(bags, y == column, np.random.default_rng([self.seed_, column])))

    def _learn(self, bags: Bags, positive: np.ndarray, rng: np.random.Generator) -> PrototypeSvm:
        concepts = []
        for done, side in enumerate((positive, ~positive)):
            with progress.part(done, 2):
                concepts += prototypes(bags, side, rng)
        features = np.sqrt(least_distances(bags, concepts))
        gamma = self._gamma(features, 1.0, "median")
        plane = fit_svm(rbf_kernel(features, gamma=gamma), np.arange(len(bags)), positive.astype(int), self.C)
        return PrototypeSvm(concepts, features, gamma, plane)

    def _scores(self, X: Bags) -> np.ndarray:
        return self._all_columns(expit(np.column_stack([svm.margins(X) for svm in self.svms_])))

    def memory(self, size: Size) -> float:
        return 16 * size.rows * size.features + 8 * size.known * size.samples
