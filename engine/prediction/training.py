"""The method fitted on every known label, with a score for each sample from a fit that lacked its label."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from .. import progress
from ..algorithms.embedding import Embedding
from ..data.build.second_file import stacked
from ..data.dataset import Dataset
from ..errors import HalflabelError, plain
from ..evaluation.experiment import Experiment
from ..evaluation.inputs.features import Features
from ..evaluation.result import Result
from ..evaluation.run import check, values_for
from ..evaluation.trial import Trial, fit, learnable
from ..methods import method_named
from ..methods.base import class_numbers
from ..methods.parameters import Value
from .calibration import Decisions
from .forecast import cross_validate, out_of_fold, testable


@dataclass(frozen=True, eq=False)
class Training:
    """Arrays have a row for each sample of `both`: the data set's, then any new ones."""

    given: Dataset  # with every label that the user has given, also those that a trial sets aside
    dataset: Dataset  # as the fit had it
    evidence: Dataset  # the same without lassoed labels, for whatever is scored or tested
    new: Dataset | None
    both: Dataset
    experiment: Experiment
    trial: Trial
    values: dict[str, Value]
    forecast: Result | None
    untested: str  # why there is no forecast
    scope: str  # whom the forecast is for, if not for all samples like the labelled ones
    known: np.ndarray  # the labels that the fit had, in the shape of `Decisions.answer`; NaN is unknown
    scores: np.ndarray
    decisions: Decisions
    fold: np.ndarray  # the fold that held the sample out, or -1
    components: bool  # whether the method saw those in place of the features
    notes: list[str]
    instance_scores: np.ndarray | None  # for bags: the rows of `both.X` by classes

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
        """`known`, where it tested the scores. A class within one fold tests nothing: no fit without it knows it."""
        tested = self.fold >= 0
        if self.dataset.kind.multilabel:  # a held-out sample may have a lassoed label beside its others
            unknown = np.pad(np.isnan(self.evidence.Y), [(0, len(tested) - self.evidence.n_samples), (0, 0)])
            return np.where(tested[:, None] & ~unknown, self.known, np.nan)
        found = np.unique(np.column_stack([self.known[:, 0], self.fold])[tested], axis=0)
        classes, folds = np.unique(found[:, 0], return_counts=True)
        tested &= np.isin(self.known[:, 0], classes[folds > 1])
        return np.where(tested[:, None], self.known, np.nan)

    @property
    def embedding(self) -> Embedding:
        return self.trial.features.embedding


def train(dataset: Dataset, evidence: Dataset, experiment: Experiment, new: Dataset | None = None) -> Training:
    both, n, method = _joined(dataset, new), dataset.n_samples, method_named(experiment.method)
    check(both, experiment)
    truth, forecast, untested, scope = _labels_to_learn(dataset), None, "", ""
    # Held-out samples stand where the predicted ones will: among the unlabelled that the fit sees, or outside.
    in_view = method.sees_test or not (new or dataset.labelled.all())
    tested, fair = evidence, np.where(np.isnan(evidence.Y), np.nan, truth)
    try:
        with progress.part(0, 2):
            tested, scope = testable(evidence, fair)
            forecast = cross_validate(tested, fair, experiment, in_view)
    except HalflabelError as error:  # labels that cannot be split can still be learned from
        untested = plain(error)

    seed = int(np.random.default_rng([experiment.seed, 2]).integers(2**31))
    trial = Trial(Features.of(tested), np.arange(n), truth, np.arange(0), seed)
    with progress.part(2, 4):
        values, _ = values_for(trial, experiment)
    if new:  # they stand where `run` has its test samples, and take no part in preprocessing or tuning
        trial = dataclasses.replace(trial, features=Features.of(both), test=np.arange(n, both.n_samples))
    with progress.part(3, 4):
        fitted = fit(trial, method.model, values)
    known = np.pad(truth, [(0, both.n_samples - n), (0, 0)], constant_values=np.nan)
    scores, fold = np.zeros(known.shape), np.full(both.n_samples, -1)
    not_held_out = np.pad(np.isnan(fair).any(axis=1), (0, both.n_samples - n), constant_values=True)
    if len(open_rows := np.flatnonzero(not_held_out | (forecast is None))):
        scores[open_rows] = fitted.scores(open_rows)
    if forecast:
        samples, folds, held_out = out_of_fold(dataset, forecast)
        scores[samples], fold[samples] = np.where(np.isnan(fair[samples]), scores[samples], held_out), folds

    if not dataset.kind.multilabel:
        known = np.where(np.isnan(known[:, :1]), np.nan, class_numbers(known)[:, None])
    by_instance = getattr(fitted.estimator, "instance_scores", None)
    return Training(
        given=dataset,
        dataset=dataset,
        evidence=evidence,
        new=new,
        both=both,
        experiment=experiment,
        trial=trial,
        values=values,
        forecast=forecast,
        untested=untested,
        scope=scope,
        known=known,
        scores=scores,
        decisions=Decisions.of(scores, dataset.kind.multilabel),
        fold=fold,
        components=fitted.representation.components,
        notes=fitted.notes,
        instance_scores=fitted.widen(by_instance(fitted.X)) if by_instance and dataset.kind.bags else None,
    )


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
