"""Outcomes, held against the true labels, become the rows of a result's tables."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np
import pandas as pd

from ..algorithms.projection import map_2d
from ..data.dataset import Dataset
from ..methods.method import Method
from .metrics import score
from .trial import Details, Outcome, Trial

Rows = dict[str, pd.DataFrame]  # by table
TOP = 200
ROLES = ("known", "hidden", "unlabelled", "test")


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
            (model, metric, value)
            for model, outcome in outcomes.items()
            for metric, value in self._score(truth, outcome.scores).items()
        ]
        samples, columns = np.indices(truth.shape).reshape(2, -1)
        facts = {"unit": self.units[trial.test[samples]], "truth": truth.ravel()}
        # Run files keep this key, so it must not follow the cache's hash.
        key = sha256(self.dataset.fingerprint.encode() + trial.test.astype("<i8").tobytes()).hexdigest()[:32]
        scores = {model: outcome.scores.ravel() for model, outcome in outcomes.items()}
        return {
            "splits": pd.DataFrame([{**sizes, "key": key}]),
            "assignments": self._assignments(trial),
            "metrics": pd.DataFrame(metrics, columns=["model", "metric", "value"]),
            "times": pd.DataFrame({"model": list(outcomes), "seconds": [o.seconds for o in outcomes.values()]}),
            "predictions": pd.DataFrame({**self._entries(trial.test[samples], columns), **facts, **scores}),
        }

    def details(self, trial: Trial, details: Details) -> Rows:
        truth = self.truth[trial.test]
        curve = pd.DataFrame([self._score(truth, scores) for scores in details.staged])
        curve.insert(0, "step", details.steps)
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
            "top_features": pd.DataFrame(
                {"feature": [self.dataset.feature_names[i] for i in best], "rank": np.arange(len(best)) + 1}
            ),
            "guesses": pd.DataFrame(
                {"label": self.dataset.label_names, **counts, "unchecked": unchecked} if (step > 0).any() else {}
            ),
            "members": pd.DataFrame(details.members),
        }

    def story(self, trial: Trial, details: Details) -> Rows:
        """The map and the history, which one split is enough for."""
        role = np.array([*ROLES, ""], dtype=object)[self._roles(trial)]
        features = trial.features
        x, y = (features.embedding.points[:, :2] if features.sparse else map_2d(self.dataset.sample_features)).T
        samples = pd.DataFrame({"id": self.dataset.ids, "x": x, "y": y, "role": role})[role != ""]

        rows, columns = np.nonzero(~np.isnan(trial.Y) if trial.features.multilabel else trial.Y == 1)
        events = [self._events("known", 0, trial.train[rows], columns, trial.Y[rows, columns])]
        if self.method.replay == "votes":
            classes = details.staged.argmax(axis=2)
            stages, rows = np.nonzero(np.diff(classes, axis=0, prepend=-1))
            events.append(self._events("vote", details.steps[stages], trial.test[rows], classes[stages, rows], 1))
        else:
            rows, columns = np.nonzero(details.guesses.step > 0)
            step, value = details.guesses.step[rows, columns], details.guesses.value[rows, columns]
            events.append(self._events("guess", step, details.seen[rows], columns, value))
        history = pd.concat([piece for piece in events if len(piece)]).sort_values("step", kind="stable")
        return {"samples": samples, "history": history}

    def ranking(self, importances: list[np.ndarray]) -> pd.DataFrame:
        spread = np.std(importances, axis=0, ddof=min(1, len(importances) - 1))
        ranking = pd.DataFrame(
            {"feature": self.dataset.feature_names, "score": np.mean(importances, axis=0), "sd": spread}
        )
        return ranking.sort_values("score", ascending=False, kind="stable")

    def _roles(self, trial: Trial) -> np.ndarray:
        """Each sample's place in ROLES, or -1 if the split leaves it out."""
        role = np.full(len(self.truth), -1)
        never_had = np.isnan(self.truth[trial.train]).all(axis=1)
        role[trial.train] = np.where(never_had, ROLES.index("unlabelled"), ROLES.index("hidden"))
        role[trial.train[~np.isnan(trial.Y).all(axis=1)]] = ROLES.index("known")
        role[trial.test] = ROLES.index("test")
        return role

    def _assignments(self, trial: Trial) -> pd.DataFrame:
        role = self._roles(trial)
        samples = np.flatnonzero(role >= 0)
        ids = pd.Categorical.from_codes(samples, dtype=self._ids)
        return pd.DataFrame({"id": ids, "role": pd.Categorical.from_codes(role[samples], ROLES)})

    @cached_property
    def _ids(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(self.dataset.ids)

    def _events(
        self,
        source: str,
        step: np.ndarray | int,
        samples: np.ndarray,
        columns: np.ndarray,
        value: np.ndarray | int,
    ) -> pd.DataFrame:
        right = 1 - np.abs(self.truth[samples, columns] - value)
        return pd.DataFrame(
            {
                "step": step,
                **self._entries(samples, columns),
                "value": value,
                "source": source,
                "right": right,
            }
        )

    def _entries(self, samples: np.ndarray, columns: np.ndarray) -> dict[str, pd.Categorical]:
        return {
            "id": pd.Categorical.from_codes(samples, dtype=self._ids),
            "label": pd.Categorical.from_codes(columns, self.dataset.label_names),
        }

    def _score(self, truth: np.ndarray, scores: np.ndarray) -> dict[str, float]:
        return score(truth, scores, self.dataset.kind.multilabel, self.dataset.positive)
