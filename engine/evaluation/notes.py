"""What a reader should know about how a result came about."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .. import progress
from ..data.dataset import Dataset
from ..errors import Message
from ..methods import method_named
from .experiment import Experiment
from .inputs.preprocessing import mostly_missing
from .splits import batches
from .trial import Trial

# The keys of the notes that other code acts on. A result keeps them, so that rewording one cannot change a saved run.
TRAITS = ("components", "sparse", "homologues", batches.INSEPARABLE.key)
PICKED = Message(
    "These settings were picked by their test scores in a sweep, so they were scored on fresh splits. Those hold the "
    "same samples, so some optimism may remain; the tuned preset has none.",
    key="picked",
)
FILLINGS = {"median": "the training part's median", "low": "a low value of the training part"}
ONE_ANSWER = Message(
    "In one or more splits the method gave every test sample the same class: it found nothing to tell them apart by.",
    key="one-answer",
)


def missing_values(dataset: Dataset) -> int:
    X: Any = dataset.X
    values, missing = X.data if issparse(X) else X, 0
    for block in np.array_split(values, 1 + values.size // 2**20):
        progress.step()
        missing += block.size - int(np.count_nonzero(np.isfinite(block)))
    return missing


def on_data(dataset: Dataset, truth: np.ndarray, experiment: Experiment) -> Iterator[Message]:
    if experiment.picked:
        yield PICKED
    if dataset.batches is not None and batches.obstacle(batches.SPLIT.samples(dataset, truth)) == batches.INSEPARABLE:
        yield batches.INSEPARABLE
    if unlabelled := int(np.isnan(truth).all(axis=1).sum()):
        yield Message(
            f"{unlabelled:,} samples have no label of their own. They are never used for testing.", key="unlabelled"
        )
    if method_named(experiment.method).sees_test and not experiment.splitter.tests_hidden:
        yield Message(
            "By its design, the method sees the test samples' features, though never their labels.", key="sees-test"
        )
    if imputed := missing_values(dataset):
        yield Message(
            f"{imputed:,} missing feature values were replaced by {FILLINGS[dataset.imputation]}.", key="imputed"
        )


def on_splits(dataset: Dataset, experiment: Experiment, trials: list[Trial]) -> Iterator[Message]:
    if lacking := sum((np.nansum(trial.Y, axis=0) == 0).any() for trial in trials):
        yield Message(
            f"In {lacking} of {len(trials)} splits some {dataset.kind.label_word} had no known example in training, "
            "so no model could predict it.",
            key="no-example",
        )
    first, units = trials[0], trials[0].features.units
    if short := int((np.nansum(first.Y, axis=0) < experiment.labels_per_class).sum()):
        yield Message(
            f"{short:,} of the {dataset.kind.labels_word} had fewer than {experiment.labels_per_class} to keep.",
            key="few-examples",
        )
    if shared := int(np.isin(units[first.test], units[first.train[~np.isnan(first.Y).all(axis=1)]]).sum()):
        yield Message(
            f"{shared:,} samples of the given test part have a copy or a group mate in the training part, "
            "which flatters every model. A random split keeps them together.",
            key="shared-units",
        )
    if dataset.max_missing < 1 and not first.features.sparse:
        dropped = mostly_missing(dataset.X[first.features.rows_of(first.train)], dataset.max_missing).sum()
        yield Message(
            f"Features missing in over {dataset.max_missing:.0%} of a split's training samples were left out of it: "
            f"{dropped:,} in the first.",
            key="dropped-features",
        )
    if experiment.splitter.note:
        yield Message(experiment.splitter.note, key="split")
    if dataset.pairs is not None and np.isin(dataset.pairs[first.test], dataset.pairs[first.train]).any():
        yield Message(
            "Test pairs share proteins with training pairs, which flatters every model. For new proteins, "
            "test on unseen proteins.",
            key="shared-proteins",
        )


def on_scores(dataset: Dataset, truth: np.ndarray, scores: np.ndarray) -> Iterator[Message]:
    """`truth` and the method's `scores` are those of one test part."""
    several_classes = not dataset.kind.multilabel and (truth.sum(axis=0) >= 2).sum() > 1
    if several_classes and len(set(scores.argmax(axis=1))) == 1:
        yield ONE_ANSWER
