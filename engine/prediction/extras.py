"""What bags, protein pairs and a second file add to the predictions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.build.checks import other_scale
from ..data.dataset import Dataset
from ..errors import HalflabelError
from .forecast import expectation, on_unseen_proteins
from .training import Training

DRIVERS = 3
CLEAR = 0.05  # the least support that singles an instance out


@dataclass
class Extras:
    columns: dict[str, Any] = field(default_factory=dict)  # for the table
    expect: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    unlike_held_out: str = ""  # why what held-out labels showed does not hold for these samples
    same_scale: bool = True
    unseen: np.ndarray | None = None  # for each pair, whether its fit lacked one of its proteins
    instances: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["id", "instance", "support"]))


def extras_for(training: Training) -> Extras:
    extras = Extras()
    if training.instance_scores is not None:
        _add_instances(extras, training, training.instance_scores)
    if training.both.pairs is not None:
        _add_proteins(extras, training, training.both.pairs)
    if training.new:
        _add_shift(extras, training.dataset, training.new)
    return extras


def _add_instances(extras: Extras, training: Training, scores: np.ndarray) -> None:
    unlabelled = np.isnan(training.known[training.rows, 0])
    if not unlabelled.any():
        return
    owner = np.asarray(training.both.bags)
    rows = np.flatnonzero(np.isin(owner, training.rows[unlabelled]))
    speaking = scores[rows, training.decisions.answer[owner[rows], 0]]
    extras.instances = instance_support(speaking, owner[rows], training.both.ids)
    named = drivers(extras.instances)
    extras.columns["driven_by"] = [named.get(name, "") for name in training.asked.ids]


def _add_proteins(extras: Extras, training: Training, pairs: np.ndarray) -> None:
    """Whether the fit that predicts a pair had each of its proteins in a labelled pair."""
    rows, fold, labelled = training.rows, training.fold, ~np.isnan(training.known[:, 0])
    seen = np.zeros(pairs.shape, bool)
    for number in np.unique(fold):
        trained = pairs[labelled if number < 0 else labelled & (fold != number)]
        seen[fold == number] = pd.DataFrame(pairs[fold == number]).isin(set(trained.ravel()))
    extras.columns |= {"first_seen": seen[rows, 0], "second_seen": seen[rows, 1]}
    extras.unseen = unseen = seen.sum(axis=1) < 2
    predicted = unseen[rows[~labelled[rows]]]
    if not predicted.any():
        return
    extras.expect.append(
        f"A protein that is in no labelled pair occurs in {predicted.sum():,} of the predicted pairs: "
        "expect less there."
    )
    with suppress(HalflabelError):  # too few proteins to hold any out
        unseen_only = on_unseen_proteins(training.evidence, training.experiment)
        extras.expect.append(expectation(unseen_only, "pairs of two unseen proteins"))
    if training.forecast and predicted.mean() > unseen[fold >= 0].mean() + 0.1:
        extras.unlike_held_out = "these pairs hold more unseen proteins than the held-out ones did"


def _add_shift(extras: Extras, dataset: Dataset, new: Dataset) -> None:
    extras.cautions += new.cautions
    if sparse.issparse(new.X) and not sparse.issparse(dataset.X):  # joined, they are sparse, and so give components
        extras.unlike_held_out = (
            "the new file is a large sparse table, so the final fit worked on components of both files, "
            "unlike the fits that were tested"
        )
    if absent := _lacking(dataset, new):
        extras.unlike_held_out = f"the new samples lack {absent:,} of the features, which the held-out ones had"
        extras.expect.append("Those had every feature, so expect less of the new samples.")
    if dataset.pairs is None and (difference := other_scale(dataset, new)):
        extras.unlike_held_out, extras.same_scale = "the new samples are on another scale", False
        if new.recipe is None:  # `load_like` gives this caution itself
            extras.cautions.append(f"The new samples seem to be on another scale: {difference}.")


def _lacking(dataset: Dataset, new: Dataset) -> int:
    """How many features the new samples lack. A sparse table has zeros for them, so only its recipe can tell."""
    if not sparse.issparse(new.X):
        empty = np.isnan(new.X).all(axis=0)
        if not sparse.issparse(dataset.X):
            empty &= ~np.isnan(dataset.X).all(axis=0)
        return int(empty.sum())
    features = new.recipe.features if new.recipe else None
    return len(features.columns) - len(features.spelled) if features and features.spelled is not None else 0


def instance_support(scores: np.ndarray, owner: np.ndarray, ids: Sequence[str]) -> pd.DataFrame:
    """id, instance, support: how much more each instance speaks for its bag's answer than the bag's others do.

    `instance` counts a bag's rows from 1, in the order of the file. The best of each bag come first.
    """
    by_bag = pd.Series(scores).groupby(owner)
    support, place = scores - by_bag.transform("mean").to_numpy(), by_bag.cumcount().to_numpy()
    frame = pd.DataFrame({"id": np.array(ids, dtype=object)[owner], "instance": place + 1, "support": support})
    return frame.iloc[np.lexsort((-support, owner))].reset_index(drop=True)


def drivers(instances: pd.DataFrame) -> dict[str, str]:
    """For each bag, the few instances that stand out, in words."""
    named = {}
    for bag, rows in instances.groupby("id", sort=False):
        support = rows["support"].to_numpy()
        leading = rows["instance"][(support >= max(support[0] / 2, CLEAR)) | (len(rows) == 1)].tolist()
        more = f" and {len(leading) - DRIVERS:,} more" if len(leading) > DRIVERS else ""
        named[bag] = ", ".join(f"#{number}" for number in leading[:DRIVERS]) + more or "none stands out"
    return named
