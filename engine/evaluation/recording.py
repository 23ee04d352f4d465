"""Outcomes, held against the true labels, become the rows of a result's tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..algorithms.projection import map_2d
from ..data.dataset import Dataset
from ..methods.method import Method
from .metrics import score
from .result import Columns
from .trial import Details, Outcome, Trial

Rows = dict[str, Columns]  # by table
TOP = 200
ROLES = ("known", "hidden", "unlabelled", "test")


def by_column(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    return {name: [row.get(name, np.nan) for row in rows] for name in dict.fromkeys(chain(*rows))}


@dataclass(frozen=True)
class Recorder:
    dataset: Dataset
    method: Method
    truth: np.ndarray  # every sample's labels, hidden and test ones too
    units: np.ndarray  # equal for samples that are no independent evidence

    def scores(self, trial: Trial, outcomes: dict[str, Outcome]) -> Rows:
        truth = self.truth[trial.test]
        known = int((~np.isnan(trial.Y).all(axis=1)).sum())
        sizes = {"train": len(trial.train), "known": known, "test": len(trial.test)}
        metrics = [
            {"model": model, "metric": metric, "value": value}
            for model, outcome in outcomes.items()
            for metric, value in self._score(truth, outcome.scores).items()
        ]
        samples, columns = np.indices(truth.shape).reshape(2, -1)
        facts = {"unit": self.units[trial.test[samples]], "truth": truth.ravel()}
        # Run files keep this key, so it must not follow the cache's hash.
        key = sha256(self.dataset.fingerprint.encode() + trial.test.astype("<i8").tobytes()).hexdigest()[:32]
        scores = {model: outcome.scores.ravel() for model, outcome in outcomes.items()}
        return {
            "splits": by_column([{**sizes, "key": key}]),
            "assignments": self._assignments(trial),
            "metrics": by_column(metrics),
            "times": {"model": list(outcomes), "seconds": [o.seconds for o in outcomes.values()]},
            "predictions": {**self._entries(trial.test[samples], columns), **facts, **scores},
        }

    def details(self, trial: Trial, details: Details) -> Rows:
        truth = self.truth[trial.test]
        curve = {"step": details.steps, **by_column([self._score(truth, scores) for scores in details.staged])}
        step, value, hidden = details.guesses.step, details.guesses.value, self.truth[details.seen]
        if self.method.replay == "pseudo-labels":
            for name, which in {
                "added": step > 0,
                "right": value == hidden,
                "wrong": value == 1 - hidden,
            }.items():
                curve[name] = [float((which & (step == number)).sum()) for number in details.steps]
        cases = {"tp": (1, 1), "fp": (1, 0), "tn": (0, 0), "fn": (0, 1)}
        counts = {name: ((step > 0) & (value == v) & (hidden == t)).sum(axis=0) for name, (v, t) in cases.items()}
        unchecked = ((step > 0) & np.isnan(hidden)).sum(axis=0)
        best = np.argsort(-details.importances, kind="stable")[:TOP]
        return {
            "curve": curve,
            "top_features": {"feature": self._features[best], "rank": np.arange(len(best)) + 1},
            "guesses": {"label": self.dataset.label_names, **counts, "unchecked": unchecked} if step.max() > 0 else {},
            "members": details.members,
        }

    def story(self, trial: Trial, details: Details) -> Rows:
        """The map and the history, which one split is enough for."""
        role = np.array([*ROLES, ""], dtype=object)[self._roles(trial)]
        features = trial.features
        x, y = (features.embedding.points[:, :2] if features.sparse else map_2d(self.dataset.sample_features)).T
        samples = {"id": np.array(self.dataset.ids, dtype=object), "x": x, "y": y, "role": role}

        rows, columns = np.nonzero(~np.isnan(trial.Y) if trial.features.multilabel else trial.Y == 1)
        known = (np.zeros(len(rows)), trial.train[rows], columns, trial.Y[rows, columns])
        if self.method.replay == "votes":
            classes = details.staged.argmax(axis=2)
            stages, rows = np.nonzero(np.diff(classes, axis=0, prepend=-1))
            source, later = "vote", (details.steps[stages], trial.test[rows], classes[stages, rows], np.ones(len(rows)))
        else:
            rows, columns = np.nonzero(details.guesses.step > 0)
            step, value = details.guesses.step[rows, columns], details.guesses.value[rows, columns]
            source, later = "guess", (step, details.seen[rows], columns, value)
        return {
            "samples": {name: column[role != ""] for name, column in samples.items()},
            "history": self._history(known, later, source),
        }

    def ranking(self, importances: list[np.ndarray]) -> Columns:
        mean, spread = np.mean(importances, axis=0), np.std(importances, axis=0, ddof=min(1, len(importances) - 1))
        order = np.argsort(-mean, kind="stable")
        return {"feature": self._features[order], "score": mean[order], "sd": spread[order]}

    def _roles(self, trial: Trial) -> np.ndarray:
        """Each sample's place in ROLES, or -1 if the split leaves it out."""
        role = np.full(len(self.truth), -1)
        never_had = np.isnan(self.truth[trial.train]).all(axis=1)
        role[trial.train] = np.where(never_had, ROLES.index("unlabelled"), ROLES.index("hidden"))
        role[trial.train[~np.isnan(trial.Y).all(axis=1)]] = ROLES.index("known")
        role[trial.test] = ROLES.index("test")
        return role

    def _assignments(self, trial: Trial) -> Columns:
        role = self._roles(trial)
        samples = np.flatnonzero(role >= 0)
        ids = pd.Categorical.from_codes(samples, dtype=self._ids)
        return {"id": ids, "role": pd.Categorical.from_codes(role[samples], ROLES)}

    @cached_property
    def _ids(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(self.dataset.ids)

    @cached_property
    def _features(self) -> np.ndarray:
        return np.array(self.dataset.feature_names, dtype=object)

    def _history(self, known: Sequence[np.ndarray], later: Sequence[np.ndarray], source: str) -> Columns:
        """What was known, and what came later from `source`: of each the steps, samples, labels and values."""
        events = [np.append(first, then) for first, then in zip(known, later, strict=True)]
        order = np.argsort(events[0], kind="stable")
        step, samples, columns, value = (part[order] for part in events)
        return {
            "step": step,
            **self._entries(samples, columns),
            "value": value,
            "source": np.array(["known", source], dtype=object)[(order >= len(known[0])).astype(int)],
            "right": 1 - np.abs(self.truth[samples, columns] - value),
        }

    def _entries(self, samples: np.ndarray, columns: np.ndarray) -> dict[str, pd.Categorical]:
        return {
            "id": pd.Categorical.from_codes(samples, dtype=self._ids),
            "label": pd.Categorical.from_codes(columns, self.dataset.label_names),
        }

    def _score(self, truth: np.ndarray, scores: np.ndarray) -> dict[str, float]:
        return score(truth, scores, self.dataset.kind.multilabel, self.dataset.positive)
