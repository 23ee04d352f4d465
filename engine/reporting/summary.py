"""A data set in a few figures."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.dataset import Dataset


class Fact(NamedTuple):
    name: str
    value: str
    meaning: str


def _share(part: float, whole: float) -> str:
    share = part / max(whole, 1)
    return "none" if not part else "< 0.1%" if share < 0.001 else f"{share:.1%}"


def facts(dataset: Dataset) -> list[Fact]:
    Y, labelled = dataset.Y, dataset.labelled
    unit = dataset.kind.unit.capitalize()
    found = [Fact(unit, f"{dataset.n_samples:,}", "Each gets one prediction.")]
    if dataset.bags is not None:
        found.append(Fact("Instances", f"{dataset.X.shape[0]:,}", "The rows inside the bags."))
    if dataset.pairs is not None:
        found.append(Fact("Proteins", f"{len(np.unique(dataset.pairs)):,}", "The different proteins in the pairs."))
    found += [
        Fact("Features", f"{len(dataset.feature_names):,}", "The measurements that a method learns from."),
        Fact(dataset.kind.labels_word.capitalize(), f"{Y.shape[1]:,}", "What is to be predicted."),
        Fact("Unlabelled", f"{(~labelled).sum():,}", f"{unit} with no known label. Methods can still use them."),
    ]
    if dataset.kind.multilabel:
        cardinality = (Y == 1).sum() / max(labelled.sum(), 1)
        found += [
            Fact("Cardinality", f"{cardinality:.2f}", "How many labels a labelled sample has, on average."),
            Fact("Density", f"{cardinality / max(Y.shape[1], 1):.3f}", "Cardinality over the number of labels."),
            Fact("Label gaps", _share(np.isnan(Y).sum(), Y.size), "Label entries that are neither yes nor no."),
        ]
    values = dataset.X.data if sparse.issparse(dataset.X) else dataset.X
    gaps = _share(int(np.isnan(values).sum()), math.prod(dataset.X.shape))
    return [*found, Fact("Missing values", gaps, "Empty feature cells. A run fills them from its training part.")]


def label_counts(dataset: Dataset) -> pd.DataFrame:
    """How many samples have each label, the commonest first."""
    counts = pd.DataFrame({"label": list(dataset.label_names), "samples": (dataset.Y == 1).sum(axis=0)})
    return counts.sort_values("samples", ascending=False, kind="stable", ignore_index=True)
