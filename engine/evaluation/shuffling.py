"""How high a feature can score when the labels mean nothing."""

import dataclasses

import numpy as np

from .. import progress
from ..data.dataset import Dataset
from ..methods import method_named
from .experiment import Experiment
from .run import make_trials, one_thread, values_for
from .trial import learnable, outcome

SHUFFLES = 19  # a ranking of noise then tops them all at most 1 time in 20


def shuffled_level(dataset: Dataset, experiment: Experiment) -> float:
    """The highest score that any feature gets in SHUFFLES fits of the method to shuffled labels.

    The whole method is fitted again, since a ranking may rest on labels that it gave itself. The fits take the run's
    splits in turn, and each shuffles only the labels visible in its split. A run's ranking is a mean over splits,
    which varies less than one split's, so the level errs on the high side.
    """
    model, highest = method_named(experiment.method).model, []
    with progress.waiting():
        trials = make_trials(dataset, learnable(dataset), experiment)
    with one_thread():
        for number in range(SHUFFLES):
            trial, rng = trials[number % len(trials)], np.random.default_rng([experiment.seed, number])
            with progress.waiting():
                values, _ = values_for(trial, experiment)
            blind = dataclasses.replace(trial, Y=shuffled(trial.Y, trial.features.units[trial.train], rng))
            with progress.part(number, SHUFFLES):
                details = outcome(blind, model, values, detailed=True).details
            assert details
            highest.append(details.importances.max())
    return float(max(highest))


def shuffled(Y: np.ndarray, units: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`Y` with its known rows exchanged at random. Unlabelled rows stay unlabelled.

    Replicates are no independent evidence. So units whose samples all have one label, such as animals, exchange
    labels whole, and a unit with several labels, such as a donor of cells, has them shuffled within it.
    """
    known = np.flatnonzero(~np.isnan(Y).all(axis=1))
    by_unit = known[np.argsort(units[known], kind="stable")]
    result, whole = Y.copy(), []
    for rows in np.split(by_unit, np.flatnonzero(np.diff(units[by_unit])) + 1):
        labels = Y[rows]
        # A label that is unknown for one replicate contradicts none of the others'.
        if (np.fmax.reduce(labels) > np.fmin.reduce(labels)).any():
            result[rows] = rng.permutation(labels)
        else:
            whole.append(rows)
    for rows, other in zip(whole, rng.permutation(len(whole)), strict=True):
        result[rows] = Y[np.resize(whole[other], len(rows))]
    return result
