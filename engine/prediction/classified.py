"""A prediction's samples with their classes, from which `findings` draws the markers."""

import numpy as np

from ..findings.classes import followed_columns
from ..findings.markers import Classified
from .training import Training


def classified(training: Training, unfamiliar: np.ndarray) -> Classified:
    """The first file's samples alone: a second file may be on another scale, and brings no label to the fit."""
    data, n = training.dataset, training.dataset.n_samples
    predicted = _predicted(training)[:n]
    predicted[unfamiliar[:n]] = np.nan  # those were given a class only because there had to be one
    return Classified(training.evidence, np.where(np.isnan(data.Y), predicted, data.Y))


def column_cautions(training: Training) -> list[str]:
    """Where the predictions for unknown labels follow another column of the file."""
    predicted = _predicted(training)[training.rows]
    if not training.new:
        predicted[~np.isnan(training.dataset.Y)] = np.nan
    return followed_columns(training.evidence, training.asked, predicted)


def _predicted(training: Training) -> np.ndarray:
    answer = training.decisions.answer
    return (answer if training.dataset.kind.multilabel else answer == np.arange(len(training.labels))).astype(float)
