"""Any scikit-learn classifier as a model of a run: the user's own, and the two tree ensembles that are tick boxes."""

import functools
import os
import runpy
import sys
import time
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .. import progress
from ..cache import digest, remember
from ..errors import HalflabelError, Message
from ..methods import METHODS
from ..methods.base import Estimator, class_numbers
from ..methods.baselines import BASELINES
from .experiment import Experiment
from .result import TABLES
from .trial import Outcome, Trial

FILE_VARIABLE = "HALFLABEL_MODELS"
FOREST, BOOSTING = "random-forest", "gradient-boosting"
MEANINGS = {
    FOREST: "A random forest of 200 trees on the known labels, with every class counting equally.",
    BOOSTING: "100 boosted trees on the known labels, with every class counting equally.",
}


class ModelFailed(Exception):
    """A classifier raised. The run goes on without it."""


@dataclass(frozen=True, eq=False)
class OwnModel:
    key: str
    name: str
    estimator: Any
    # Foreign code has no content hash, so fits are shared only among the runs that hold this very object.
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def takes_unlabelled(self) -> bool:
        """As the user says. Otherwise only if it is made for them, and would be crippled without."""
        last = self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator
        made_for_them = isinstance(last, Estimator) or type(last).__module__.startswith("sklearn.semi_supervised")
        return bool(getattr(self.estimator, "takes_unlabelled", getattr(last, "takes_unlabelled", made_for_them)))

    def outcome(self, trial: Trial) -> Outcome:
        try:
            return remember(digest("own", trial.key, self.token), lambda: self._outcome(trial))
        except progress.Cancelled:
            raise
        except (Exception, SystemExit) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
            raise ModelFailed(Message(f"“{self.name}” failed and is left out. {cause}", key="model-failed")) from error

    def _outcome(self, trial: Trial) -> Outcome:
        start, features, notes = time.perf_counter(), trial.features, list(self._description())
        try:
            scores = self._scores(trial, _by_sample(trial, features.X))
        except (ValueError, TypeError):  # no tag tells whether a pipeline takes gaps or sparse input; only a fit does
            if issparse(features.X):
                X, given = features.embedding.points, "a sparse table, so it was given principal components"
            elif not np.isfinite(features.X).all():
                X = _by_sample(trial, features.matrix(trial.train, "none"))
                given = "missing values, so they were filled for it"
            else:
                raise
            scores = self._scores(trial, X)
            notes.append(Message(f"“{self.name}” does not take {given}.", key="model-input"))
        return Outcome(scores, notes, time.perf_counter() - start, None)

    def _description(self) -> Iterator[str]:
        if self.token not in MEANINGS:
            code = " ".join(repr(self.estimator).split())[:500]
            rows = "the labelled and the unlabelled" if self.takes_unlabelled else "only the labelled"
            yield Message(f"“{self.name}” is your own {code}. It was given {rows} training samples.", key="own-model")

    def _scores(self, trial: Trial, X: Any) -> np.ndarray:
        """Test samples by labels, from 0 to 1. Rows come in the data's order, as they would by hand."""
        train = np.sort(trial.train)
        Y = trial.labels_of(train)
        if not self.takes_unlabelled:
            known = ~np.isnan(Y).all(axis=1)
            train, Y = train[known], Y[known]
        if not trial.features.multilabel:
            scores = self._one_class_each(X, train, class_numbers(Y), trial, Y.shape[1])
        elif _takes_matrix(self.estimator) and not np.isnan(Y).any():
            scores = _label_scores(self._fit(X[train], Y.astype(int), trial.seed), X[trial.test])
        else:
            columns = np.nan_to_num(Y, nan=-1).astype(int).T
            scores = np.column_stack([self._one_class_each(X, train, y, trial, 2)[:, 1] for y in columns])
        if scores.shape != (len(trial.test), Y.shape[1]) or not np.isfinite(scores).all():
            raise ValueError("it did not give a finite score for each test sample and class")
        return scores

    def _one_class_each(self, X: Any, train: np.ndarray, y: np.ndarray, trial: Trial, n_classes: int) -> np.ndarray:
        """`y` holds the class numbers of the samples `train`, with -1 for unknown."""
        if not self.takes_unlabelled:
            train, y = train[y >= 0], y[y >= 0]
        present, scores = np.unique(y[y >= 0]), np.zeros((len(trial.test), n_classes))
        if len(present) < 2:  # which most classifiers refuse
            scores[:, present] = 1
            return scores
        numbered = np.where(y < 0, -1, np.searchsorted(present, y))  # some insist on 0, 1, 2… with no gap
        scores[:, present] = _class_scores(self._fit(X[train], numbered, trial.seed), X[trial.test], len(present))
        return scores

    def _fit(self, X: Any, y: np.ndarray, seed: int) -> Any:
        progress.step()
        model = clone(self.estimator, safe=False)
        if hasattr(model, "get_params"):  # the same seed must give the same result
            unseeded = [n for n, v in model.get_params().items() if n.split("__")[-1] == "random_state" and v is None]
            model.set_params(**dict.fromkeys(unseeded, seed))
        model.fit(X, y)
        return model


def _by_sample(trial: Trial, X: Any) -> Any:
    return X if trial.features.bags is None else trial.features.as_samples(X).means()


def _takes_matrix(estimator: Any) -> bool:
    if not hasattr(estimator, "__sklearn_tags__"):
        return False
    tags = get_tags(estimator)
    return bool(tags.target_tags.multi_output or (tags.classifier_tags and tags.classifier_tags.multi_label))


def _graded(model: Any, X: Any) -> Any:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)
    return expit(model.decision_function(X)) if hasattr(model, "decision_function") else None


def _class_scores(model: Any, X: Any, n_classes: int) -> np.ndarray:
    predicted = (np.asarray(model.predict(X)).reshape(-1, 1) == np.arange(n_classes)).astype(float)
    if not predicted.any(axis=1).all():
        raise ValueError("it predicted something that is none of the classes")
    if (graded := _graded(model, X)) is None:
        return predicted
    graded = np.asarray(graded, float)
    graded = np.column_stack([1 - graded, graded]) if graded.ndim == 1 else graded
    return graded if (graded.argmax(axis=1) == predicted.argmax(axis=1)).all() else _overruled(graded, predicted)


def _label_scores(model: Any, X: Any) -> np.ndarray:
    predicted = np.asarray(model.predict(X), float).reshape(X.shape[0], -1)
    if (graded := _graded(model, X)) is None:
        return predicted
    if isinstance(graded, list):  # a table per label, which lacks the column of a value that it never saw
        graded = np.column_stack([p[:, seen == 1].sum(axis=1) for p, seen in zip(graded, model.classes_, strict=True)])
    return graded if ((graded > 0.5) == predicted).all() else _overruled(graded, predicted)


def _overruled(graded: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """`predict` has the last word, as with a moved threshold. The grades still rank the samples on each side."""
    return (graded + 2 * predicted) / 3


def _ticked(experiment: Experiment) -> Iterator[OwnModel]:
    if experiment.forest or experiment.boosting:
        from . import trees  # importing the ensembles is slow

        if experiment.forest:
            yield OwnModel(FOREST, "Random forest", trees.FOREST, FOREST)
        if experiment.boosting:
            yield OwnModel(BOOSTING, "Gradient boosting", trees.BOOSTING, BOOSTING)


def wrapped(models: Mapping[str, Any] | None) -> dict[str, OwnModel]:
    """The `models` of `run`, checked. Wrapping them once lets the runs of a sweep share their fits."""
    if not isinstance(models, Mapping | None):
        raise HalflabelError('models takes a dictionary of names and classifiers, such as {"mine": SVC()}.')
    found = {}
    for name, model in (models or {}).items():
        if not isinstance(name, str) or not name.strip():
            raise HalflabelError(f"A model's name must be some text, not {name!r}.")
        if name in {"method", "labelled-only", *BASELINES, *METHODS, *TABLES["predictions"]}:
            raise HalflabelError(
                f"Halflabel uses the name “{name}” itself. Give your model another, such as my-{name}."
            )
        if isinstance(model, type):
            raise HalflabelError(f"The model “{name}” is a class. Give an instance: {model.__name__}().")
        if not isinstance(model, OwnModel) and not (hasattr(model, "fit") and hasattr(model, "predict")):
            raise HalflabelError(f"The model “{name}” is no classifier: it needs the methods fit and predict.")
        found[name] = model if isinstance(model, OwnModel) else OwnModel(name, name, model)
    return found


def own_models(experiment: Experiment, models: Mapping[str, Any] | None, others: Mapping[str, str]) -> list[OwnModel]:
    """The ticked ones and the user's. `others` are the keys and names of the run's other models."""
    found = list(_ticked(experiment))
    keys = {*others, *(model.key for model in found)}
    names = {*others.values(), *(model.name for model in found), *(method.name for method in METHODS.values())}
    for key, model in wrapped(models).items():
        if key in keys:
            raise HalflabelError(f"This run has a model “{key}” already. Give yours another name, such as my-{key}.")
        found.append(replace(model, key=key, name=f"{key} (yours)" if key in names else model.name))
    return found


def read_models(path: str | os.PathLike[str]) -> dict[str, OwnModel]:
    """Run a Python file for its dictionary MODELS. Only whoever starts the program may name that file."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise HalflabelError(f"There is no file {path}. Name a Python file with a dictionary MODELS.", "--models")
    sys.path.append(str(path.resolve().parent))  # it may import its neighbours, as a script can
    try:
        names = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise HalflabelError(f"{path.name} could not be run. {type(error).__name__}: {error}") from error
    if not isinstance(names.get("MODELS"), Mapping) or not names["MODELS"]:
        raise HalflabelError(f'{path.name} needs a dictionary of names and classifiers: MODELS = {{"mine": SVC()}}.')
    return wrapped(names["MODELS"])


@functools.cache
def dashboard_models() -> dict[str, OwnModel]:
    """Those of the file that the dashboard was started with."""
    return read_models(path) if (path := os.environ.get(FILE_VARIABLE)) else {}
