"""How well predictions will do: cross-validation on the known labels, by `run` itself."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.proteins.families import single_families
from ..data.receipt import some
from ..errors import HalflabelError
from ..evaluation.experiment import OPTIONS, Experiment
from ..evaluation.judging.verdict import PHRASES
from ..evaluation.metrics import METRICS
from ..evaluation.result import Result
from ..evaluation.run import run
from ..evaluation.splits.samples import units
from ..methods.baselines import BASELINES

# Folds cost a fit each. With more labels, a fit on fewer of them comes nearly as close to the final one.
MANY_PER_CLASS, MANY_LABELS, MANY_ROWS = 25, 1000, 5000
ONE_UNSEEN_SPLIT = 300  # labelled pairs


def testable(dataset: Dataset, truth: np.ndarray) -> tuple[Dataset, str]:
    """The data set without the ties that leave nothing to hold out, and whom its forecast is then for."""
    labelled, scope = ~np.isnan(truth).all(axis=1), []
    if dataset.groups is not None and _only_within(dataset.groups, truth, dataset.kind.multilabel):
        column = dataset.recipe.group if dataset.recipe else ""
        names = dict.fromkeys(np.array(dataset.annotations[column])[labelled]) if column in dataset.annotations else {}
        whom = f"{column} {some(names)}" if names else "the labelled groups"
        scope.append(
            f"Too few groups have labels to hold one out, so samples were held out within them. The estimate is for "
            f"{whom}: expect less of others."
        )
        dataset = dataclasses.replace(dataset, groups=None)
    if single_families(dataset) is not None and not _can_split(units(dataset), truth, dataset.kind.multilabel):
        scope.append("Too few families have labels to hold any out, so the estimate is only for their homologues.")
        dataset = dataclasses.replace(dataset, proteins=None)
    if not dataset.kind.multilabel and not _can_split(units(dataset), truth, False):
        counts = (truth == 1).sum(axis=0)
        raise HalflabelError(
            "A test takes two classes with two labels each."
            if (counts >= 2).sum() < 2
            else "Each class's labels lie in one group, or are copies of one sample, so nothing can tell a difference "
            "between classes from one between groups. Label samples of other groups."
        )
    return dataset, " ".join(scope)


def _can_split(groups: np.ndarray, truth: np.ndarray, multilabel: bool) -> bool:
    """Whether two classes, or one of several labels, can be on both sides of a split that keeps groups whole."""
    return sum(len(np.unique(groups[column == 1])) > 1 for column in truth.T) >= (1 if multilabel else 2)


def _only_within(groups: np.ndarray, truth: np.ndarray, multilabel: bool) -> bool:
    """Where each group is of one class, a test within groups would only show that groups differ."""
    rows, classes = np.nonzero(truth == 1)
    mixed = len(np.unique(np.column_stack([groups[rows], classes]), axis=0)) > len(np.unique(groups[rows]))
    return mixed and not _can_split(groups, truth, multilabel)


def cross_validate(dataset: Dataset, truth: np.ndarray, experiment: Experiment, in_view: bool) -> Result:
    """One pass of folds, so that every labelled sample is predicted once by a fit that lacks its label.

    `in_view` holds out labels but no rows. All folds and the final fit then share the work that needs no label.
    """
    labelled, unit = ~np.isnan(truth).all(axis=1), units(dataset)
    available = len(np.unique(unit[labelled]))
    if not dataset.kind.multilabel:
        # A fold that lacks classes scores guessing below chance. So each gets every class of three or more units,
        # such as patients, and two classes in any case.
        counts = np.sort([0, *(len(np.unique(unit[column == 1])) for column in truth.T)])
        available = int(min(available, counts[-2], *counts[counts >= 3]))
    if experiment.folds == OPTIONS["folds"].default:
        classes = 2 if dataset.kind.multilabel else (truth == 1).any(axis=0).sum()
        if labelled.sum() >= MANY_LABELS:
            available = 2
        elif labelled.sum() >= MANY_PER_CLASS * classes or dataset.X.shape[0] >= MANY_ROWS:
            available = min(available, 3)
    folded = dataclasses.replace(experiment, split="folds", folds=max(2, min(experiment.folds, available)), repeats=1)
    return run(dataset, folded, detailed=False, only=BASELINES, in_view=in_view)


def on_unseen_proteins(dataset: Dataset, experiment: Experiment) -> Result:
    repeats = 1 if dataset.labelled.sum() >= ONE_UNSEEN_SPLIT else 3
    unseen = dataclasses.replace(experiment, split="unseen", test_size=0.2, repeats=repeats)
    return run(dataset, unseen, detailed=False, only=BASELINES)


def out_of_fold(dataset: Dataset, forecast: Result) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The held-out samples' numbers, their folds, and the method's scores for them."""
    rows = forecast.tables["predictions"].iloc[:: len(forecast.data.labels)]
    samples = pd.Index(dataset.ids).get_indexer(rows["id"].tolist())
    return samples, rows["split"].to_numpy(), forecast.matrix("method")


def confusions(truth: np.ndarray, answer: np.ndarray, labels: Sequence[str]) -> pd.DataFrame:
    """How many held-out samples of each class (a row) were predicted as each class (a column)."""
    held, counts = ~np.isnan(truth[:, 0]), np.zeros((len(labels), len(labels)), int)
    np.add.at(counts, (truth[held, 0].astype(int), answer[held, 0]), 1)
    return pd.DataFrame(counts, pd.Index(labels, name="class"), pd.Index(labels, name="predicted"))


def recalls(truth: np.ndarray, answer: np.ndarray, labels: Sequence[str], multilabel: bool) -> pd.DataFrame:
    """class, held_out, right, recall: how many of each class's or label's held-out examples were found."""
    wanted = 1 if multilabel else np.arange(len(labels))
    held, right = (truth == wanted).sum(axis=0), ((truth == wanted) & (answer == wanted)).sum(axis=0)
    recall = right / np.where(held > 0, held, np.nan)
    return pd.DataFrame({"class": labels, "held_out": held, "right": right, "recall": recall})


def expectation(forecast: Result | None, where: str = "held-out known labels") -> str:
    if forecast is None:
        return "No held-out performance can be given."
    method, guessing = forecast.per_split("method"), forecast.per_split("no-skill")
    plain = {
        model: forecast.per_split(model).mean() for model in forecast.models if model not in ("method", "no-skill")
    }
    best = max(plain, key=plain.__getitem__)
    low, high = f"{method.min():.2f}", f"{method.max():.2f}"
    spread = f"in all {len(method)} splits" if low == high else f"({low} to {high} over {len(method)} splits)"
    if len(method) == 1:
        spread = "in one split"
    return (
        f"{METRICS[forecast.main_metric].name} on {where} was {method.mean():.2f} {spread}. "
        f"Guessing scored {guessing.mean():.2f}, and {PHRASES[best]} {plain[best]:.2f}."
    )
