"""What every estimator shares: scikit-learn's conventions, on top of a label matrix with unknowns."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import progress
from ..algorithms.bags import Bags
from ..algorithms.distances import median_squared_distance, sample_of
from ..algorithms.information import mutual_information, quantile_bins
from ..errors import HalflabelError
from . import targets
from .parameters import parameters_of

FEW_LABELS = 20  # per class, on average
MOST_RANKED = 2000  # samples from which `feature_importances_` is worked out

Stages = Iterator[tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Size:
    """How large a fit is, for estimating its memory."""

    samples: int  # all that the fit sees, labelled or not
    known: int
    rows: int  # more than `samples` only for bags
    features: int
    labels: int


@dataclass(frozen=True)
class Guesses:
    """Labels that a fit gave to its own unlabelled rows. Both are rows by labels."""

    step: np.ndarray  # when each was given; -1 where none was
    value: np.ndarray

    @classmethod
    def none(cls, shape: tuple[int, ...]) -> Self:
        return cls(np.full(shape, -1), np.zeros(shape))


def last(stages: Stages) -> np.ndarray:
    """The final scores, without holding the earlier ones."""
    return deque(stages, maxlen=1)[0][1]


def decide(scores: np.ndarray, multilabel: bool) -> np.ndarray:
    """Scores as a 0/1 matrix: every label above one half, or the best class."""
    if multilabel:
        return (scores > 0.5).astype(float)
    return np.eye(scores.shape[1])[scores.argmax(axis=1)]


def class_numbers(Y: np.ndarray) -> np.ndarray:
    """One-hot rows as class numbers, with -1 for unknown."""
    return np.where(np.isnan(Y).all(axis=1), -1, np.nan_to_num(Y).argmax(axis=1))


def has_few_labels(Y: np.ndarray) -> bool:
    return bool((~np.isnan(Y)).any(axis=1).sum() <= FEW_LABELS * Y.shape[1])


def frequencies(Y: np.ndarray) -> np.ndarray:
    """Each label's share of positives among its known entries; 0 if it has none."""
    return np.nansum(Y, axis=0) / np.maximum((~np.isnan(Y)).sum(axis=0), 1)


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(ClassifierMixin, BaseEstimator):
    """A subclass is a dataclass of `setting` fields that implements `_fit` and `_scores`.

    `y` is a vector of classes with -1, None or NaN for unlabelled samples, or a matrix of 1, 0 and NaN for several
    labels. Inside, both are the matrix `Y`, and scores are a matrix of the same columns, from 0 to 1.
    """

    takes_several_labels: ClassVar[bool] = True
    learns_shape: ClassVar[bool] = False  # it makes components itself, from X as given, which may be sparse

    random_state: int | np.random.RandomState | None = 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = self.takes_several_labels
        tags.input_tags.sparse = self.learns_shape
        return tags

    def fit(self, X: Any, y: Any, on_step: progress.Callback | None = None) -> Self:
        """`on_step` hears the share of the fit that is done, and may raise `Cancelled`."""
        y = targets.as_array(y)
        multilabel = y.ndim == 2
        classes, Y = (np.arange(y.shape[1]), y) if multilabel else targets.one_hot(y)
        with progress.watching(on_step):
            return self._fit_columns(X, Y, classes, multilabel)

    def fit_matrix(self, X: Any, Y: np.ndarray, multilabel: bool) -> Self:
        """Fit to a data set's own matrix. `classes_` numbers its columns, less the classes that no sample shows."""
        columns = np.arange(Y.shape[1]) if multilabel else np.flatnonzero((Y == 1).any(axis=0))
        return self._fit_columns(X, Y.take(columns, axis=1), columns, multilabel)

    def _fit_columns(self, X: Any, Y: np.ndarray, classes: np.ndarray, multilabel: bool) -> Self:
        for parameter in parameters_of(self):
            parameter.require(getattr(self, parameter.name))
        self.__dict__.pop("n_features_in_", None)  # so that `_features` takes the columns of this X as the right ones
        X = self._features(X)
        self._check_labels(X, Y)
        self.classes_, self.multilabel_ = classes, multilabel
        seed = self.random_state
        self.seed_ = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1))
        self.notes_: list[str] = []
        self.guesses_ = Guesses.none(Y.shape)
        self.ranking_: np.ndarray | None = None  # a score per feature, if the method ranks in a way of its own
        self.members_: dict[str, np.ndarray] = {}  # an ensemble's accuracy, diversity and chosen, per member
        progress.step()
        if not self._one_class:
            self._fit(X, Y)
        self.notes_, self._training = list(dict.fromkeys(self.notes_)), (X, Y)
        return self

    @property
    def transduction_(self) -> np.ndarray:
        """The training labels, with the model's answers for the unknown ones. It is worked out when it is read."""
        completed = self._completed()
        return completed.astype(int) if self.multilabel_ else self.classes_[completed.argmax(axis=1)]

    @property
    def feature_importances_(self) -> np.ndarray:
        """The method's own ranking or, without one, each feature's mutual information with `transduction_`."""
        check_is_fitted(self)
        if self.ranking_ is not None:
            return self.ranking_
        X, rows = self._training[0], sample_of(len(self._training[1]), MOST_RANKED)
        X = X[rows].means() if isinstance(X, Bags) else X[rows].toarray() if issparse(X) else X[rows]
        return mutual_information(quantile_bins(X), self._completed()[rows]).mean(axis=1)

    def ranking_for(self, X: Any, Y: np.ndarray) -> np.ndarray | None:
        """The `ranking_` that a fit to other features would have."""
        return clone(self).fit_matrix(X, Y, self.multilabel_).ranking_

    def _completed(self) -> np.ndarray:
        check_is_fitted(self)
        X, Y = self._training
        rows, completed = np.flatnonzero(np.isnan(Y).any(axis=1)), Y.copy()
        if len(rows):
            answers = 1.0 if self._one_class else decide(self._scores(X[rows]), self.multilabel_)
            completed[rows] = np.where(np.isnan(Y[rows]), answers, Y[rows])
        return completed

    def _check_labels(self, X: Any, Y: np.ndarray) -> None:
        if _samples(X) != len(Y):
            raise HalflabelError(f"There are {_samples(X)} samples but {len(Y)} rows of labels.")
        labelled = ~np.isnan(Y).all(axis=1)
        if not labelled.any():
            raise HalflabelError("No label is known, so there is nothing to learn from.")
        if not self.takes_several_labels and (np.nansum(Y[labelled], axis=1) != 1).any():
            raise HalflabelError(f"{type(self).__name__} takes one class for each sample, not several labels.")

    def scores(self, X: Any) -> np.ndarray:
        """Samples by `classes_`, from 0 to 1. They rank well, but are not calibrated probabilities."""
        check_is_fitted(self)
        X = self._features(X)
        return np.ones((_samples(X), 1)) if self._one_class else self._scores(X)

    def staged_scores(self, X: Any) -> Stages:
        """The iteration curve: each step, with the scores that the model gives there."""
        check_is_fitted(self)
        X = self._features(X)
        return iter(()) if self._one_class else self._stages(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The scores, made to sum to 1 where a sample has one class. They are not calibrated."""
        scores = self.scores(X)
        if self.multilabel_:
            return scores
        scores = np.maximum(scores, np.finfo(float).tiny, dtype=float)  # all zero becomes all equal
        return scores / scores.sum(axis=1, keepdims=True)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the labelled samples whose known labels are all predicted rightly."""
        predicted, y = self.predict(X), targets.as_array(y)
        if self.multilabel_:
            y = y.reshape(len(y), -1)
            unknown = np.isnan(y)
        else:
            y, predicted = y.reshape(-1, 1), predicted[:, None]
            unknown = targets.is_blank(y)
            if not targets.is_minus_one(self.classes_).any():
                unknown |= targets.is_minus_one(y)
        if y.shape != predicted.shape:
            raise HalflabelError(f"The labels have the shape {y.shape}, but the predictions {predicted.shape}.")
        labelled = ~unknown.all(axis=1)
        if not labelled.any():
            raise HalflabelError("No label is known, so there is nothing to score.")
        right = (np.where(unknown, predicted, y) == predicted).all(axis=1)
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return float(np.average(right[labelled], weights=weights))

    def decision_function(self, X: Any) -> np.ndarray:
        margins = self.scores(X) - 0.5
        two_classes = not self.multilabel_ and len(self.classes_) == 2
        return margins[:, 1] - margins[:, 0] if two_classes else margins

    def predict(self, X: Any) -> np.ndarray:
        scores = self.scores(X)
        return decide(scores, True).astype(int) if self.multilabel_ else self.classes_[scores.argmax(axis=1)]

    def memory(self, size: Size) -> float:
        """Roughly the most bytes that a fit holds, beside the data itself."""
        return 0

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        raise NotImplementedError

    def _scores(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _stages(self, X: Any) -> Stages:
        yield 0, self._scores(X)

    def _features(self, X: Any) -> Any:
        reset = not hasattr(self, "n_features_in_")
        if self.learns_shape and issparse(X):
            return csr_array(validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=reset))
        return validate_data(self, X, dtype=np.float64, reset=reset)

    @property
    def _one_class(self) -> bool:
        return not self.multilabel_ and len(self.classes_) == 1

    def _gamma(self, X: np.ndarray, gamma: float, unit: str) -> float:
        if unit == "median":
            return gamma / median_squared_distance(X)
        return gamma / len(self.classes_) if unit == "classes" else gamma

    @property
    def _problems(self) -> list[int]:
        """The columns to learn one against the rest. Of two classes, the second settles the first."""
        return [1] if not self.multilabel_ and len(self.classes_) == 2 else list(range(len(self.classes_)))

    def _all_columns(self, scores: np.ndarray) -> np.ndarray:
        """Scores for `_problems`, widened to every class."""
        return np.hstack([1 - scores, scores]) if len(self._problems) < len(self.classes_) else scores


class TakesBags(Estimator):
    """X is a table of instances for each bag. One plain table is read as bags of one."""

    def _features(self, X: Any) -> Bags:
        check = super()._features
        if isinstance(X, Bags):
            return Bags(check(X.instances), X.starts)
        return Bags.of([check(bag) for bag in X] if _is_list_of_tables(X) else check(X))


def _samples(X: Any) -> int:
    return X.shape[0] if issparse(X) else len(X)


def _is_list_of_tables(X: Any) -> bool:
    if not isinstance(X, list | tuple | np.ndarray | pd.Series):
        return False
    return any(np.ndim(first) == 2 for first in islice(X, 1))
