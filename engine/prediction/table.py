"""The table of answers, made to be joined back onto the user's own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from .training import Training

STATUSES = ("confident", "ambiguous", "unfamiliar")


def answers(training: Training, confidence: np.ndarray) -> pd.DataFrame:
    """id, [label,] known, predicted, confidence: a row per asked sample, or per sample and label."""
    asked, labels, answer = training.asked, training.labels, training.decisions.answer[training.rows]
    known = own_labels(asked, labels)
    if asked.kind.multilabel:
        columns = {"label": labels * asked.n_samples, "known": known, "predicted": answer.ravel()}
    else:
        columns = {"known": known, "predicted": _names(labels, answer[:, 0])}
    ids = np.repeat(np.array(asked.ids, dtype=object), answer.shape[1])
    return pd.DataFrame({"id": ids, **columns, "confidence": confidence[training.rows].ravel()})


def with_status(
    table: pd.DataFrame, training: Training, allowed: np.ndarray, unfamiliarity: np.ndarray
) -> pd.DataFrame:
    """Adds final, runner_up, status, candidates, unfamiliarity, and the scores."""
    rows, labels = training.rows, training.labels
    scores, allowed = training.scores[rows], allowed[rows]
    several = (allowed.sum(axis=-1) > 1).ravel()
    if training.asked.kind.multilabel:
        predicted, named_scores = table["predicted"].to_numpy(), {"score": scores.ravel()}
        runner_up = 1 - predicted
        listed = np.where(several, _names(["0;1", "1;0"], predicted), _names(["0", "1"], predicted))
    else:
        named_scores = {f"score:{label}": column for label, column in zip(labels, scores.T, strict=True)}
        order = np.argsort(-scores, axis=1, kind="stable")
        ranked, kept = _names(labels, order), np.take_along_axis(allowed, order, axis=1)
        runner_up = ranked[:, 1]
        listed = np.array([";".join(names[mask]) for names, mask in zip(ranked, kept, strict=True)], dtype=object)
    strange = np.repeat(unfamiliarity[rows], len(table) // len(rows))
    status = np.select([strange > 1, several], [2, 1], 0)
    own = own_labels(training.new or training.given, labels)
    added = {
        "final": own.where(own.notna(), table["known"].where(table["known"].notna(), table["predicted"])),
        "runner_up": runner_up,
        "status": _names(STATUSES, status),
        "candidates": listed,
        "unfamiliarity": strange,
    }
    return pd.concat([table, pd.DataFrame(added | named_scores)], axis=1)


def own_labels(dataset: Dataset, labels: Sequence[str]) -> pd.Series:
    """For each row of the table, what `dataset` knows. With several labels, there is a row for each of `labels`."""
    if not dataset.kind.multilabel:
        return pd.Series(class_names(dataset.Y, dataset.label_names))
    columns = pd.DataFrame(dataset.Y, columns=dataset.label_names).reindex(columns=labels)
    return pd.Series(columns.to_numpy(dtype=float).ravel(), dtype="Int8")


def class_names(Y: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    """Each one-hot row's class, or None."""
    return _names([*names, None], np.column_stack([Y == 1, np.ones(len(Y))]).argmax(axis=1))


def _names(names: Sequence[str | None], numbers: np.ndarray) -> np.ndarray:
    return np.array(names, dtype=object)[numbers]


def status_counts(table: pd.DataFrame) -> dict[str, int]:
    """How many predictions of unknown labels have each status; empty if every label is known."""
    status = table["status"][table["known"].isna()]
    return {name: int((status == name).sum()) for name in STATUSES} if len(status) else {}


def status_sentence(table: pd.DataFrame) -> str:
    """Those counts in words; empty if every label is known."""
    listed = ", ".join(f"{count:,} {status}" for status, count in status_counts(table).items())
    return listed and f"Of the predictions for unknown labels: {listed}."
