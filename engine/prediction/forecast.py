"""How well predictions will do: cross-validation on the known labels, by `run` itself."""

import dataclasses
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..evaluation.experiment import Experiment
from ..evaluation.judging.verdict import PHRASES, verdict
from ..evaluation.metrics import METRICS
from ..evaluation.result import Result
from ..evaluation.run import run
from ..evaluation.splits.samples import units
from ..methods.baselines import BASELINES


def cross_validate(dataset: Dataset, truth: np.ndarray, experiment: Experiment, baselines: Collection[str]) -> Result:
    """One pass of folds, so that every labelled sample is predicted once by a fit that lacks its label."""
    available = len(np.unique(units(dataset)[~np.isnan(truth).all(axis=1)]))
    if not dataset.kind.multilabel:
        # A fold that lacks classes scores guessing below chance. So each gets every class of three or more labels,
        # and two classes in any case.
        counts = np.sort(np.append(0, (truth == 1).sum(axis=0)))
        available = int(min(available, counts[-2], *counts[counts >= 3]))
    folds = max(2, min(experiment.folds, available))
    folded = dataclasses.replace(experiment, split="folds", folds=folds, repeats=1)
    return run(dataset, folded, detailed=False, only=baselines)


def on_unseen_proteins(dataset: Dataset, experiment: Experiment) -> Result:
    unseen = dataclasses.replace(experiment, split="unseen", test_size=0.2, repeats=3)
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
    return (
        f"{METRICS[forecast.main_metric].name} on {where} was {method.mean():.2f} {spread}. "
        f"Guessing scored {guessing.mean():.2f}, and {PHRASES[best]} {plain[best]:.2f}."
    )


def forecast_cautions(forecast: Result | None) -> list[str]:
    if forecast is None:
        return []
    found = verdict(forecast)
    sentences = [found.caution] if found.caution else []
    if (lead := found.differences["no-skill"]).finding != "better":
        why = "The method's lead over guessing could be luck" if lead.mean > 0 else "The method did not beat guessing"
        sentences.insert(0, f"{why}, so do not rely on these predictions, even the confident ones.")
    return sentences
