"""One model on one split. A Trial holds no hidden or test label, so nothing fitted here can see one."""

import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import progress
from ..algorithms.bags import Bags
from ..algorithms.distances import sample_of
from ..algorithms.information import mutual_information, quantile_bins
from ..algorithms.learners import balanced_sample
from ..cache import digest, remember
from ..data.dataset import Dataset
from ..errors import HalflabelError
from ..methods.base import MOST_RANKED, Estimator, Guesses, decide
from ..methods.baselines import BASELINES
from ..methods.method import Model
from ..methods.parameters import Value
from .inputs.features import Features
from .inputs.representation import Representation, View, represent

MOST_COMPLETED = 4000  # unlabelled samples whose predicted labels help to rank the features


def learnable(dataset: Dataset) -> np.ndarray:
    """The labels to learn and test. None is dropped for being rare: test labels would have a say in that."""
    repeated = np.flatnonzero(np.nansum(dataset.Y, axis=0) >= 2)
    if not dataset.labelled.any():
        raise HalflabelError("No sample has a label. Choose the label column, or add a file that holds the labels.")
    if dataset.kind.multilabel and not len(repeated):
        raise HalflabelError("No label is true for two or more samples, so none can be learned and tested.")
    if not dataset.kind.multilabel and len(repeated) < 2:
        found = f"only “{dataset.label_names[repeated[0]]}” has" if len(repeated) else "none has"
        raise HalflabelError(
            f"Learning needs two classes with two or more labelled samples each, and {found} that many. "
            "Check the label column."
        )
    Y = dataset.Y
    return Y if dataset.kind.multilabel else np.where(Y.sum(axis=1, keepdims=True) == 1, Y, np.nan)


@dataclass(frozen=True, eq=False)
class Trial:
    features: Features
    train: np.ndarray
    Y: np.ndarray  # the training samples' visible labels
    test: np.ndarray
    seed: int
    scaled_by: np.ndarray | None = None  # tuning's inner trials share their outer trial's scaling
    split: str = "folds"  # tuning keeps apart what this split does
    marks: np.ndarray | None = None  # what it goes by, for the training samples

    @cached_property
    def key(self) -> str:
        return digest(self.features.key, self.train, self.Y, self.test, self.seed, self.scaled_by, self.split)

    @property
    def outer_train(self) -> np.ndarray:
        return self.train if self.scaled_by is None else self.scaled_by

    def prepared(self, scaling: str) -> np.ndarray | Bags:
        return self.features.prepared(self.outer_train, scaling)

    def seen_by(self, model: Model) -> np.ndarray:
        """In the data's own order, so that all splits and hidden shares can find one kernel in the cache."""
        return np.union1d(self.train, self.test) if model.sees_test else np.sort(self.train)

    def labels_of(self, samples: np.ndarray) -> np.ndarray:
        """The visible labels of `samples`, which are in order and include the training samples."""
        Y = np.full((len(samples), self.Y.shape[1]), np.nan)
        Y[np.searchsorted(samples, self.train)] = self.Y
        return Y


@dataclass(frozen=True)
class Fitted:
    """A fitted estimator, answering for any of the trial's samples in the columns of the trial's labels."""

    estimator: Estimator
    X: Any  # every sample, as the estimator takes them
    n_labels: int
    representation: Representation

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys([*self.representation.notes, *self.estimator.notes_]))

    def scores(self, samples: np.ndarray) -> np.ndarray:
        return self.widen(self.estimator.scores(_rows(self.X, samples)))

    def stages(self, samples: np.ndarray) -> list[tuple[float, np.ndarray]]:
        return [(step, self.widen(scores)) for step, scores in self.estimator.staged_scores(_rows(self.X, samples))]

    def widen(self, matrix: np.ndarray, fill: float = 0) -> np.ndarray:
        """Add the columns of classes that no visible label has."""
        wide = np.full((len(matrix), self.n_labels), fill, matrix.dtype)
        wide[:, self.estimator.classes_] = matrix
        return wide


def fit(trial: Trial, model: Model, values: dict[str, Value]) -> Fitted:
    """`values` are the method's; the model takes those that it inherits."""
    reads = BASELINES[model.key].reads if model.key in BASELINES else None
    given = Representation(trial.features.fields[reads]) if reads else _representation(trial, model, values)
    seen = trial.seen_by(model)
    estimator = model.estimator(**model.settings(values), random_state=trial.seed)
    estimator.fit_matrix(_rows(given.X, seen), trial.labels_of(seen), trial.features.multilabel)
    return Fitted(estimator, given.X, trial.Y.shape[1], given)


def _wanted(model: Model, values: dict[str, Value]) -> str:
    """The representation that was asked for. A plain version gets no components, which unlabelled samples shape."""
    return "features" if model.key == "labelled-only" else model.values(values).get("representation", "features")


def _representation(trial: Trial, model: Model, values: dict[str, Value]) -> Representation:
    visible = np.union1d(trial.outer_train, trial.seen_by(model))
    sees_test = bool(np.isin(trial.test, visible).any())
    view = View(trial.features, trial.outer_train, visible, trial.labels_of(visible), sees_test)
    scaling = model.values(values).get("scaling", "auto")
    return represent(view, _wanted(model, values), scaling, model.estimator.learns_shape)


def _rows(X: Any, samples: np.ndarray) -> Any:
    """X[samples], with no copy of a large table where that is all of it."""
    whole = not isinstance(X, Bags) and np.array_equal(samples, np.arange(X.shape[0]))
    return X if whole else X[samples]


@dataclass(frozen=True)
class Details:
    """What the pictures of the chosen method need."""

    steps: np.ndarray
    staged: np.ndarray  # steps by test samples by labels
    importances: np.ndarray
    seen: np.ndarray  # the samples that the rows of `guesses` stand for
    guesses: Guesses
    members: dict[str, np.ndarray]


@dataclass(frozen=True)
class Outcome:
    scores: np.ndarray  # test samples by labels
    notes: list[str]
    seconds: float
    details: Details | None


def outcome(trial: Trial, model: Model, values: dict[str, Value], detailed: bool = False) -> Outcome:
    def compute() -> Outcome:
        start = time.perf_counter()
        with progress.part(0, 1):
            fitted = fit(trial, model, values)
        scores = fitted.scores(trial.test)
        seconds = time.perf_counter() - start
        details = _details(trial, model, values, fitted) if detailed else None
        return Outcome(scores, fitted.notes, seconds, details)

    estimator = f"{model.estimator.__module__}.{model.estimator.__qualname__}"
    inputs = (model.values(values).get("scaling"), _wanted(model, values))
    key = digest(trial.key, estimator, model.settings(values), inputs, model.sees_test, detailed)
    return remember(key, compute)


def _details(trial: Trial, model: Model, values: dict[str, Value], fitted: Fitted) -> Details:
    estimator = fitted.estimator
    stages = fitted.stages(trial.test) or [(0, fitted.scores(trial.test))]
    return Details(
        steps=np.array([step for step, _ in stages]),
        staged=np.array([scores for _, scores in stages]),
        importances=_importances(trial, model, values, fitted),
        seen=trial.seen_by(model),
        guesses=Guesses(fitted.widen(estimator.guesses_.step, -1), fitted.widen(estimator.guesses_.value)),
        members=estimator.members_,
    )


def _importances(trial: Trial, model: Model, values: dict[str, Value], fitted: Fitted) -> np.ndarray:
    """A score for each of the user's features, even where the estimator was given components."""
    ranking, as_given = fitted.estimator.ranking_, not fitted.representation.components
    if ranking is not None and as_given:
        return ranking
    train, Y = _completed(trial, fitted)
    if trial.features.sparse or not as_given:
        rows = _evenly_by_label(Y, trial.features.multilabel)
    else:
        rows = np.arange(len(Y))
    columns: np.ndarray | slice
    X: Any
    if trial.features.sparse:
        genes = trial.features.embedding.components.genes
        columns, X = genes.columns, genes(trial.features.by_sample[train[rows]])
    else:
        columns, X = slice(None), trial.prepared(model.values(values).get("scaling", "auto"))[train[rows]]
    if ranking is None:
        scores = mutual_information(quantile_bins(X.means() if isinstance(X, Bags) else X), Y[rows]).mean(axis=1)
    else:  # the method ranks in a way of its own, so it is shown the features too
        scores = fitted.estimator.ranking_for(X, Y[rows])
    importances = np.zeros(trial.features.X.shape[1])
    importances[columns] = 0 if scores is None else scores
    return importances


def _completed(trial: Trial, fitted: Fitted) -> tuple[np.ndarray, np.ndarray]:
    """Training samples and their labels, with the model's predictions for the unknown ones."""
    if not np.isnan(trial.Y).any():
        return trial.train, trial.Y
    unlabelled = np.flatnonzero(np.isnan(trial.Y).all(axis=1))
    spare = np.delete(unlabelled, sample_of(len(unlabelled), MOST_COMPLETED))
    train, Y = np.delete(trial.train, spare), np.delete(trial.Y, spare, axis=0)
    rows = np.isnan(Y).any(axis=1)
    Y[rows] = np.where(np.isnan(Y[rows]), decide(fitted.scores(train[rows]), trial.features.multilabel), Y[rows])
    return train, Y


def _evenly_by_label(Y: np.ndarray, multilabel: bool) -> np.ndarray:
    return balanced_sample(np.zeros(len(Y), int) if multilabel else Y.argmax(axis=1), MOST_RANKED)
