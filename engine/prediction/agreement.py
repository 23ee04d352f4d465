"""Whether a handful of labels can be believed, which the unlabelled samples can tell better than held-out ones.

The labels are dealt into three disjoint parts. Each part names every sample by its nearest class mean, in the smoothed
components. Parts that share no label agree only if the classes show in the data.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from .. import progress

PARTS, DEALS = 3, 10
LEAST_KAPPA = 0.3  # for two classes. What random labels reach by chance falls with √(classes - 1), and so does this.


@dataclass(frozen=True)
class Agreement:
    kappa: float  # between two parts, on average: 0 is chance, and 1 is the same class for every sample
    beyond_chance: bool
    support: np.ndarray  # for each sample, the share of the parts that give it the method's answer


def agreement(points: np.ndarray, classes: np.ndarray, answers: np.ndarray) -> Agreement:
    """`classes` has -1 for unlabelled samples, and `answers` the method's class for every sample."""
    present, counts = np.unique(classes[classes >= 0], return_counts=True)
    parts, rng = min(PARTS, int(np.median(counts))), np.random.default_rng(0)
    if parts < 2:
        return Agreement(0.0, False, np.zeros(len(points)))
    kappas, support = [], np.zeros(len(points))
    for _ in range(DEALS):
        progress.step()
        members, votes = [rng.permutation(np.flatnonzero(classes == number)) for number in present], []
        for part in range(parts):  # a class with too few labels lends one to several parts
            means = np.array([points[rows[part % len(rows) :: parts]].mean(axis=0) for rows in members])
            votes.append(present[pairwise_distances_argmin(points, means)])
            support += votes[-1] == answers
        kappas += [cohen_kappa(first, second) for first, second in combinations(votes, 2)]
    kappa = float(np.mean(kappas))
    return Agreement(kappa, kappa >= LEAST_KAPPA / math.sqrt(len(present) - 1), support / (DEALS * parts))


def cohen_kappa(first: np.ndarray, second: np.ndarray) -> float:
    """(agreement - chance) / (1 - chance). Two parts that give all samples one class show nothing, and get 0."""
    size = max(first.max(), second.max()) + 1
    chance = np.bincount(first, minlength=size) @ np.bincount(second, minlength=size) / len(first) ** 2
    return float(((first == second).mean() - chance) / (1 - chance)) if chance < 1 else 0.0
