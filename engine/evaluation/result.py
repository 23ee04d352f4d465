"""What a run found, as tidy tables that need neither the data nor the fitted models."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from ..errors import HalflabelError, Message
from ..methods import method_named
from ..methods.baselines import BASELINES
from ..tasks import TASKS, Task, TaskKind
from .experiment import Experiment

# Each table's columns and their types. `split` counts from 0. A table that does not apply is empty.
# Where `...` stands, further float columns follow.
TABLES: dict[str, dict[str, Any]] = {
    # Sizes in samples; `known` have a visible label. `key` is equal where two runs test on the same samples.
    "splits": {"split": int, "train": int, "known": int, "test": int, "key": str},
    # `role` is known, hidden (all its labels were), unlabelled or test. A sample that a split leaves out has no row.
    "assignments": {"split": int, "id": "category", "role": "category"},
    "metrics": {"split": int, "model": str, "metric": str, "value": float},
    "times": {"split": int, "model": str, "seconds": float},
    # ... one per metric. Self-training adds `added`, `right` and `wrong`: that round's pseudo-labels, of
    # which those given to samples that really have no label are neither right nor wrong.
    "curve": {"split": int, "step": float},
    # Mean and spread over the splits, best first.
    "ranking": {"feature": str, "score": float, "sd": float},
    # Each split's own best features, up to 200; rank 1 is the best.
    "top_features": {"split": int, "feature": str, "rank": int},
    # Each test sample with each label, label by label within a sample. `truth` is 1, 0 or NaN.
    # `unit` is equal for samples that are no independent evidence: copies, or one patient's.
    # ... one score per model, under its key.
    "predictions": {"split": int, "id": "category", "label": "category", "unit": int, "truth": float},
    # Labels that the fit gave itself, against the truth that was hidden from it.
    "guesses": {"split": int, "label": str, "tp": int, "fp": int, "tn": int, "fn": int, "unchecked": int},
    "members": {"split": int, "accuracy": float, "diversity": float, "chosen": bool},
    # `start` and `chosen` are written as on the command line.
    "tuning": {
        "split": int,
        "setting": str,
        "start": str,
        "chosen": str,
        "gain": float,
        "error": float,
        "reason": str,
    },
    # The first split, on a 2-D map. `role` is as in `assignments`.
    "samples": {"id": str, "x": float, "y": float, "role": str},
    # The first split's story: from `step` on, the model holds that sample `id` has (`value` 1) or lacks (0)
    # `label`. `source` is known (step 0), guess (a pseudo-label or a filled gap) or vote (an ensemble's
    # class for a test sample, listed when it changes). `right` is 1, 0, or NaN where nobody knows.
    "history": {
        "step": float,
        "id": "category",
        "label": "category",
        "value": int,
        "source": "category",
        "right": float,
    },
}
Columns = Mapping[str, Any]  # some rows of a table, as equally long arrays or lists


def table(name: str, pieces: Iterable[Columns]) -> pd.DataFrame:
    """Pieces joined into one of TABLES, with its column types. A further column is NaN where a piece lacks it."""
    filled = [(piece, rows) for piece in pieces if (rows := max((len(piece[c]) for c in piece), default=0))]
    if not filled:
        return _empty(name).copy()
    columns = {column: _joined([piece[column] for piece, _ in filled], kind) for column, kind in TABLES[name].items()}
    for column in dict.fromkeys(column for piece, _ in filled for column in piece if column not in TABLES[name]):
        columns[column] = _joined([piece.get(column, np.full(rows, np.nan)) for piece, rows in filled], None)
    return pd.DataFrame(columns, copy=False)


def _joined(parts: list[Any], kind: Any) -> Any:
    """In numpy, since a slider waits for every table, and pandas takes longer to start a step than to do it."""
    if kind == "category":
        parts = [pd.Categorical(part) for part in parts]
        return parts[0] if len(parts) == 1 else union_categoricals(parts)
    return np.concatenate([np.asarray(part, object if kind is str else kind) for part in parts])


@functools.cache
def _empty(name: str) -> pd.DataFrame:
    return pd.DataFrame(columns=list(TABLES[name])).astype(TABLES[name])


@dataclass(frozen=True)
class DataInfo:
    """What a result remembers of its data set. Plain JSON."""

    name: str
    task: Task
    fingerprint: str
    samples: int
    features: int
    labels: tuple[str, ...]  # those that were learned and scored
    positive: str | None  # of two classes, the one that sensitivity and precision speak of
    imputed: int  # missing feature values
    notes: tuple[str, ...]  # the receipt
    sources: tuple[str, ...]
    roles: Mapping[str, Any]
    imputation: str = "median"
    cautions: tuple[str, ...] = ()  # those of the notes that are to be checked

    @property
    def kind(self) -> TaskKind:
        return TASKS[self.task]


@dataclass(frozen=True, eq=False)
class Result:
    experiment: Experiment
    data: DataInfo
    values: Mapping[str, Any]  # the method's settings as they ran; the `tuning` table overrides them per split
    models: Mapping[str, str]  # each model's key and name, the method first
    main_metric: str
    versions: Mapping[str, str]
    notes: tuple[str, ...]
    tables: Mapping[str, pd.DataFrame]  # all of TABLES
    planned: int = 0  # splits, where the data allowed fewer than the experiment asked for
    traits: tuple[str, ...] = ()  # those of `notes.TRAITS` that apply

    @property
    def own_models(self) -> list[str]:
        """The keys of the user's own classifiers, and of the tree ensembles that were ticked."""
        rivals = method_named(self.experiment.method).rivals if self.experiment.rivals else ()
        ours = {"method", "labelled-only", *BASELINES, *(rival.key for rival in rivals)}
        return [key for key in self.models if key not in ours]

    @property
    def failures(self) -> list[str]:
        """The notes on those of them that raised."""
        return [note for note in self.notes if isinstance(note, Message) and note.key == "model-failed"]

    @property
    def multilabel(self) -> bool:
        return self.data.kind.multilabel

    @property
    def n_splits(self) -> int:
        return self.planned or self.experiment.n_splits

    @property
    def complete(self) -> bool:
        """Whether all splits are in."""
        return len(self.tables["splits"]) == self.n_splits

    def summary(self) -> pd.DataFrame:
        """model, metric, mean, sd: over the splits."""
        grouped = self.tables["metrics"].groupby(["model", "metric"], sort=False)["value"]
        return grouped.agg(mean="mean", sd="std").fillna({"sd": 0.0}).reset_index()

    def per_split(self, model: str, metric: str | None = None) -> pd.Series:
        """One model's values of a metric, by default the main one, indexed by split."""
        metrics = self.tables["metrics"]
        splits, models, names, values = (metrics[name].to_numpy() for name in ("split", "model", "metric", "value"))
        own = (models == model) & (names == (metric or self.main_metric))
        return pd.Series(values[own], pd.Index(splits[own], name="split"), name="value")

    def matrix(self, column: str, split: int | None = None) -> np.ndarray:
        """`truth` or a model's scores as test samples by labels, for one split or all, one under the other."""
        predictions = self.tables["predictions"]
        if predictions.empty:
            raise HalflabelError("A sweep of several settings keeps no predictions. Run this point by itself.")
        rows = predictions if split is None else predictions[predictions["split"] == split]
        return rows[column].to_numpy(dtype=float).reshape(-1, len(self.data.labels))
