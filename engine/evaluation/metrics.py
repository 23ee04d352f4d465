"""Scores of a model's output against true labels. Unknown entries of the truth are never scored."""

import math
from dataclasses import dataclass

import numpy as np

from ..algorithms.distances import blocks
from ..methods.base import decide


@dataclass(frozen=True)
class Metric:
    name: str
    meaning: str
    higher_is_better: bool = True


METRICS = {
    "average_precision": Metric(
        "Average precision", "How well each sample's true labels lead its list of predictions. 1 is perfect."
    ),
    "hamming_loss": Metric("Hamming loss", "The share of yes-or-no predictions that are wrong.", False),
    "one_error": Metric("One-error", "How often a sample's top label is wrong.", False),
    "coverage": Metric("Coverage", "How far past the top label one must read to find all true ones.", False),
    "ranking_loss": Metric("Ranking loss", "How often a wrong label outranks a true one.", False),
    "accuracy": Metric("Accuracy", "The share of samples given the right class."),
    "balanced_accuracy": Metric("Balanced accuracy", "Accuracy with every class counting equally, however rare."),
    "auc": Metric("AUC", "How often a member of a class scores above a non-member. 0.5 is chance."),
    "mcc": Metric("MCC", "The correlation between predicted and true classes. 0 is chance."),
    "macro_f1": Metric("Macro F1", "Finding each label without false alarms, with all labels counting equally."),
    "sensitivity": Metric("Sensitivity", "The share of positive samples that are found."),
    "specificity": Metric("Specificity", "The share of negative samples that are cleared."),
    "precision": Metric("Precision", "The share of positive predictions that are right."),
}


def main_metric(multilabel: bool) -> str:
    """The metric of the verdict. No label has a say in it; with even classes, balanced accuracy is plain accuracy."""
    return "average_precision" if multilabel else "balanced_accuracy"


def auc(truth: np.ndarray, scores: np.ndarray) -> float:
    """The probability that a positive outscores a negative, ties counting half. NaN without both."""
    positives, negatives = scores[truth == 1], np.sort(scores[truth == 0])
    if not len(positives) or not len(negatives):
        return np.nan
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.sum() / len(positives) / (2 * len(negatives)))


def f1(truth: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Per label, 2TP / (2TP + FP + FN); NaN for a label that is neither true nor predicted anywhere."""
    hits = ((truth == 1) & (predictions == 1)).sum(axis=0)
    total = (truth == 1).sum(axis=0) + (~np.isnan(truth) & (predictions == 1)).sum(axis=0)
    return 2 * hits / np.where(total > 0, total, np.nan)


def _ranking(truth: np.ndarray, scores: np.ndarray) -> dict[str, np.ndarray]:
    """The four ranking metrics for each sample; NaN for one with no true label. Ties count against the model."""
    true, known = truth == 1, ~np.isnan(truth)
    rows, columns = np.nonzero(true)
    rank, true_rank = np.empty(len(rows)), np.empty(len(rows))
    for block in blocks(len(rows), truth.shape[1]):
        ahead = scores[rows[block]] >= scores[rows[block], columns[block]][:, None]
        rank[block] = (ahead & known[rows[block]]).sum(axis=1)
        true_rank[block] = (ahead & true[rows[block]]).sum(axis=1)
    n_true = np.where(true.any(axis=1), true.sum(axis=1), np.nan)
    n_false = np.maximum((truth == 0).sum(axis=1), 1)
    deepest = np.zeros(len(truth))
    np.maximum.at(deepest, rows, rank)
    top = np.where(known, scores, -np.inf).argmax(axis=1)
    return {
        "average_precision": np.bincount(rows, true_rank / rank, len(truth)) / n_true,
        "one_error": np.where(np.isnan(n_true), np.nan, ~true[np.arange(len(truth)), top]),
        "coverage": np.where(np.isnan(n_true), np.nan, deepest - 1),
        "ranking_loss": np.bincount(rows, rank - true_rank, len(truth)) / (n_true * n_false),
    }


def _mean(values: np.ndarray) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.sum() / defined.size) if defined.size else np.nan


def _multilabel(truth: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    predictions = decide(scores, True)
    ranking = {name: _mean(values) for name, values in _ranking(truth, scores).items()}
    return {**ranking, "hamming_loss": _mean(np.abs(truth - predictions)), "macro_f1": _mean(f1(truth, predictions))}


def _classes(truth: np.ndarray, scores: np.ndarray, positive: int) -> dict[str, float]:
    predictions = decide(scores, False)
    confusion = truth.T @ predictions
    n, right, actual, predicted = len(truth), confusion.trace(), confusion.sum(axis=1), confusion.sum(axis=0)
    recall = confusion.diagonal() / np.where(actual > 0, actual, np.nan)
    spread = np.sqrt((n**2 - predicted @ predicted) * (n**2 - actual @ actual))
    values = {
        "accuracy": right / n,
        "balanced_accuracy": _mean(recall),
        "auc": _mean(np.array([auc(t, s) for t, s in zip(truth.T, scores.T, strict=True)])),
        "mcc": (right * n - actual @ predicted) / spread if spread else 0.0,
        "macro_f1": _mean(f1(truth, predictions)),
    }
    if truth.shape[1] == 2:
        values["sensitivity"], values["specificity"] = recall[positive], recall[1 - positive]
        values["precision"] = confusion[positive, positive] / max(predicted[positive], 1)
    return values


def score(truth: np.ndarray, scores: np.ndarray, multilabel: bool, positive: int = 1) -> dict[str, float]:
    """Every metric that this test part defines, in the order of METRICS."""
    values = _multilabel(truth, scores) if multilabel else _classes(truth, scores, positive)
    return {name: float(values[name]) for name in METRICS if not math.isnan(values.get(name, math.nan))}


def per_sample(truth: np.ndarray, scores: np.ndarray, metric: str) -> np.ndarray:
    """One value per scorable sample, whose mean is a `main_metric`."""
    if metric == "average_precision":
        values = _ranking(truth, scores)[metric]
        return values[~np.isnan(values)]
    right = (truth * decide(scores, False)).sum(axis=1)
    if metric == "accuracy":
        return right
    sizes = truth.sum(axis=0)
    return right * len(truth) / (np.count_nonzero(sizes) * (truth @ sizes))
