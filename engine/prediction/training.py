"""The method fitted on every known label, with a score for each sample from a fit that lacked its label."""

import dataclasses
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from .. import progress
from ..algorithms.embedding import Embedding
from ..data.build.combining import stacked
from ..data.dataset import Dataset
from ..errors import HalflabelError
from ..evaluation.experiment import Experiment
from ..evaluation.inputs.features import Features
from ..evaluation.result import Result
from ..evaluation.run import check, values_for
from ..evaluation.trial import Trial, fit, learnable
from ..methods import method_named
from ..methods.base import class_numbers
from ..methods.baselines import BASELINES
from ..methods.parameters import Value
from .calibration import Decisions
from .forecast import cross_validate, out_of_fold
from .labelling import with_kept_labels as with_kept_labels


@dataclass(frozen=True, eq=False)
class Training:
    """Arrays have a row for each sample of `both`: the data set's, then any new ones."""

    given: Dataset  # with every label that the user has given, also those that a trial sets aside
    dataset: Dataset  # as the fit had it
    new: Dataset | None
    both: Dataset
    experiment: Experiment
    trial: Trial
    values: dict[str, Value]
    forecast: Result | None
    known: np.ndarray  # the labels that the fit had, in the shape of `Decisions.answer`; NaN is unknown
    scores: np.ndarray
    decisions: Decisions
    fold: np.ndarray  # the fold that held the sample out, or -1
    components: bool  # whether the method saw those in place of the features
    notes: list[str]

    @property
    def asked(self) -> Dataset:
        """The samples to answer for."""
        return self.new or self.dataset

    @property
    def labels(self) -> list[str]:
        return list(self.dataset.label_names)

    @property
    def rows(self) -> np.ndarray:
        """Where the asked samples stand in the arrays."""
        return np.arange(len(self.known) - self.asked.n_samples, len(self.known))

    @property
    def held_out(self) -> np.ndarray:
        """`known`, where it tested the scores. A class's only example tests nothing: no fit without it knows it."""
        tested = (self.fold >= 0)[:, None]
        if not self.dataset.kind.multilabel:
            classes, counts = np.unique(self.known, return_counts=True)
            tested &= np.isin(self.known, classes[counts > 1])
        return np.where(tested, self.known, np.nan)

    @property
    def embedding(self) -> Embedding:
        return self.trial.features.embedding


def train(
    dataset: Dataset, experiment: Experiment, new: Dataset | None = None, baselines: Collection[str] = BASELINES
) -> Training:
    given = dataset
    if not new or method_named(experiment.method).sees_test:
        dataset = _with_unlabelled_in_view(dataset)
    both, n = _joined(dataset, new), dataset.n_samples
    check(both, experiment)
    truth, notes = _labels_to_learn(dataset), []
    try:
        with progress.part(0, 2):
            forecast = cross_validate(dataset, truth, experiment, baselines)
    except HalflabelError as error:  # labels that cannot be split can still be learned from
        forecast = None
        notes.append(f"The predictions could not be tested. {error}")

    seed = int(np.random.default_rng([experiment.seed, 2]).integers(2**31))
    trial = Trial(Features.of(dataset), np.arange(n), truth, np.arange(0), seed)
    with progress.part(2, 4):
        values, _ = values_for(trial, experiment)
    if new:  # they stand where `run` has its test samples, and take no part in preprocessing or tuning
        trial = dataclasses.replace(trial, features=Features.of(both), test=np.arange(n, both.n_samples))
    with progress.part(3, 4):
        fitted = fit(trial, method_named(experiment.method).model, values)
    scores, fold = fitted.scores(np.arange(both.n_samples)).astype(float), np.full(both.n_samples, -1)
    if forecast:
        samples, folds, held_out = out_of_fold(dataset, forecast)
        scores[samples], fold[samples] = np.where(np.isnan(truth[samples]), scores[samples], held_out), folds

    known = np.pad(truth, [(0, both.n_samples - n), (0, 0)], constant_values=np.nan)
    if not dataset.kind.multilabel:
        known = np.where(np.isnan(known[:, :1]), np.nan, class_numbers(known)[:, None])
    decisions, notes = Decisions.of(scores, dataset.kind.multilabel), notes + fitted.notes
    components = bool(fitted.representation.components)
    return Training(
        given,
        dataset,
        new,
        both,
        experiment,
        trial,
        values,
        forecast,
        known,
        scores,
        decisions,
        fold,
        components,
        notes,
    )


def _with_unlabelled_in_view(dataset: Dataset) -> Dataset:
    """A fold holds out a donor's labels, but not its unlabelled samples, which the final fit sees as well.

    All folds then see the same rows, and share the work that needs no label.
    """
    if dataset.groups is None or dataset.labelled.all():
        return dataset
    alone = dataset.groups.max() + 1 + np.arange(dataset.n_samples)
    return dataclasses.replace(dataset, groups=np.where(dataset.labelled, dataset.groups, alone))


def _labels_to_learn(dataset: Dataset) -> np.ndarray:
    """One example of each class cannot be tested, but it can name many unlabelled samples."""
    classes = int((dataset.Y == 1).any(axis=0).sum())
    if not dataset.kind.multilabel and classes >= 2 and dataset.labelled.mean() <= 0.5:
        return dataset.Y
    return learnable(dataset)


def _joined(dataset: Dataset, new: Dataset | None) -> Dataset:
    """The new samples, without their labels, under the data set's own."""
    if new is None:
        return dataset if dataset.test is None else dataclasses.replace(dataset, test=None)
    alike = all((getattr(new, part) is None) == (getattr(dataset, part) is None) for part in ("bags", "pairs"))
    if new.feature_names != dataset.feature_names or not alike:
        raise HalflabelError("The new samples are not laid out like the training data. Read them with load_like.")
    return dataclasses.replace(
        dataset,
        X=stacked(dataset.X, new.X),
        Y=np.vstack([dataset.Y, np.full((new.n_samples, dataset.Y.shape[1]), np.nan)]),
        ids=dataset.ids + new.ids,
        bags=None if new.bags is None else np.append(np.asarray(dataset.bags), new.bags + dataset.n_samples),
        pairs=None if new.pairs is None else np.vstack([np.asarray(dataset.pairs), new.pairs]),
        groups=None,
        batches=None,
        test=None,
    )
