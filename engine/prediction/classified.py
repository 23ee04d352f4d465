"""A prediction's samples with their classes, from which `findings` draws the markers."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ..data.dataset import Dataset
from ..findings.classes import followed_columns
from ..findings.markers import Classified
from .labelling import LabelEdit
from .training import Training


def classified(training: Training, unfamiliar: np.ndarray, edits: Sequence[LabelEdit]) -> Classified:
    """The first file's samples alone: a second file may be on another scale, and brings no label to the fit."""
    data, n = training.dataset, training.dataset.n_samples
    predicted = _predicted(training)[:n]
    predicted[unfamiliar[:n]] = np.nan  # those were given a class only because there had to be one
    return Classified(without_lassoed(data, edits), np.where(np.isnan(data.Y), predicted, data.Y))


def column_cautions(training: Training) -> list[str]:
    """Where the predictions for unknown labels follow another column of the file."""
    predicted = _predicted(training)[training.rows]
    if not training.new:
        predicted[~np.isnan(training.dataset.Y)] = np.nan
    return followed_columns(training.dataset, training.asked, predicted)


def _predicted(training: Training) -> np.ndarray:
    answer = training.decisions.answer
    return (answer if training.dataset.kind.multilabel else answer == np.arange(len(training.labels))).astype(float)


def without_lassoed(dataset: Dataset, edits: Sequence[LabelEdit]) -> Dataset:
    """A group that was drawn on the map owes its label to the very values that a test would compare."""
    multilabel = dataset.kind.multilabel
    latest = {(edit.id, edit.label if multilabel else ""): edit for edit in edits}
    if not (drawn := [edit for edit in latest.values() if edit.origin == "lasso"]):
        return dataset
    Y, row_of = dataset.Y.copy(), {name: row for row, name in enumerate(dataset.ids)}
    for edit in drawn:
        if edit.id in row_of and edit.label in dataset.label_names:
            Y[row_of[edit.id], dataset.label_names.index(edit.label) if multilabel else slice(None)] = np.nan
    return dataclasses.replace(dataset, Y=Y)
