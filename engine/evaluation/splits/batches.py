"""Batches that were never trained on."""

from dataclasses import replace

import numpy as np

from ...data.dataset import Dataset
from ...errors import HalflabelError, Message
from .samples import Part, Samples
from .split import Sizes, Split

INSEPARABLE = Message(
    "Each class lies in a batch of its own, so nothing can tell a difference between classes from one between "
    "batches. Measure samples of different classes in the same batch.",
    key="batch-is-class",
)


def obstacle(samples: Samples) -> str:
    """Why no batch can be set aside, if none can."""
    batches = len(np.unique(samples.marks[samples.labelled]))
    if batches < 2:
        return "All labelled samples are in one batch, so none can be set aside. Use a random split."
    if _one_class_each(samples) and batches == (samples.Y == 1).any(axis=0).sum():
        return INSEPARABLE
    return ""


def each_batch(samples: Samples, sizes: Sizes, rng: np.random.Generator) -> list[Part]:
    """One batch at a time; with more batches than folds, several."""
    if reason := obstacle(samples):
        raise HalflabelError(reason)
    batch, strata = samples.marks, replace(samples, units=samples.marks).strata(rng)
    order = np.concatenate(strata)
    folds = min(sizes.folds, len(order))
    if _one_class_each(samples):
        folds = min(folds, max(2, min(map(len, strata))))  # so that a test part holds every class
    return [_without_mates(samples, samples.testing(np.isin(batch, order[fold::folds]))) for fold in range(folds)]


def _one_class_each(samples: Samples) -> bool:
    rows, classes = np.nonzero(samples.Y == 1)
    combinations = np.unique(np.column_stack([samples.marks[rows], classes]), axis=0)
    return not samples.multilabel and len(combinations) == len(np.unique(combinations[:, 0]))


def _without_mates(samples: Samples, part: Part) -> Part:
    """A patient who was measured in several batches must not be on both sides."""
    return Part(part.train[~np.isin(samples.units[part.train], samples.units[part.test])], part.test)


def why_not(dataset: Dataset) -> str | None:
    if dataset.batches is None:
        return Message("This data set has no batches. Name their column.", flag="--batch")
    return None


SPLIT = Split(
    key="batches",
    label="unseen batches",
    tested_on="whole batches in turn, in up to {folds} folds",
    divide=each_batch,
    inner=each_batch,
    options=("folds",),
    why_not=why_not,
    goes_by=lambda dataset: np.unique(np.asarray(dataset.batches), return_inverse=True)[1],
    independent=lambda samples: samples.marks,
    note="No test sample's batch was trained on. The interval counts each batch as one piece of evidence.",
)
