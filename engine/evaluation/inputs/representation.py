"""What a model is given: the features, or components that sum up the shape of all the rows that it may see."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...algorithms.embedding import Embedding, embed, principal_components
from ...algorithms.learners import balanced_sample, left_out_predictions
from ...cache import digest, remember
from ...errors import Message
from ...methods.base import class_numbers
from .features import Features

REPRESENTATIONS = {"auto": "automatic", "features": "the features", "components": "smoothed components"}

HANDFUL = 10  # labels per class
MOST_COMPARED = 500  # labelled samples on which `auto` compares the two

COMPONENTS_NOTE = Message(
    "The method was given principal components, learned from labelled and unlabelled samples alike and smoothed over "
    "their neighbours. Its labelled-only version was not. The ranking is still of your own features.",
    key="components",
)
TEST_SEEN_NOTE = "The test samples' features helped to shape the components, though their labels never did."
SPARSE_NOTE = Message(
    "The table is too large to be held whole, so every model worked on principal components of its most variable "
    "features. They were learned from all samples' features, the test samples' too, though from no label.",
    key="sparse",
)


@dataclass(frozen=True)
class Representation:
    X: Any  # every sample, as the estimator takes them
    components: bool = False
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class View:
    """What one model may see of a data set."""

    features: Features
    train: np.ndarray  # the samples by which gaps are filled and features scaled
    visible: np.ndarray  # those, and the test samples if the method is one that sees them
    Y: np.ndarray  # the known labels of the visible samples
    sees_test: bool

    @property
    def shape(self) -> tuple[Embedding, np.ndarray]:
        """The embedding of the visible rows, and every row's smoothed components: the others only join it."""
        if self.features.sparse:  # all splits and models share one, which would take too long for each
            embedding = self.features.embedding if self.features.bags is None else embed(self.features.finite)
            return embedding, embedding.smoothed

        def compute() -> tuple[Embedding, np.ndarray]:
            X = self.features.matrix(self.train, "none")
            embedding = embed(
                X if len(self.visible) == len(self.features.units) else X[self.features.rows_of(self.visible)]
            )
            return embedding, embedding.place(X).smoothed

        return remember(digest("shape", self.features.key, self.train, self.visible), compute)


def represent(view: View, wanted: str, scaling: str, learns_shape: bool) -> Representation:
    """`wanted` is one of REPRESENTATIONS. An estimator that `learns_shape` gets components only on request."""
    features = view.features
    if wanted == "components" or (wanted == "auto" and not learns_shape and components_suit(view)):
        embedding, smoothed = view.shape
        notes = [COMPONENTS_NOTE, *embedding.notes]
        if features.sparse or view.sees_test:
            notes.append(SPARSE_NOTE if features.sparse else TEST_SEEN_NOTE)
        return Representation(features.as_samples(smoothed), True, tuple(notes))
    if not features.sparse:
        return Representation(features.prepared(view.train, scaling))
    if features.bags is not None:  # the instances need no graph
        components, points = principal_components(features.finite)
        return Representation(features.as_samples(points), True, (SPARSE_NOTE, *components.notes(len(points))))
    if learns_shape:
        return Representation(features.finite, False, (SPARSE_NOTE,))
    return Representation(features.embedding.points, True, (SPARSE_NOTE, *features.embedding.notes))


def components_suit(view: View) -> bool:
    """Where most samples have no label, unless the known labels show the features to be clearly better."""
    y = class_numbers(view.Y)
    sizes = np.bincount(y[y >= 0])
    if not view.features.plain or (y >= 0).mean() > 0.5 or np.count_nonzero(sizes) < 2:
        return False
    embedding, smoothed = view.shape
    # A few features hold little noise to remove, and with many labels smoothing only blurs their borders.
    if embedding.components.axes is None and np.median(sizes[sizes > 0]) > HANDFUL:
        return False
    known = balanced_sample(y, MOST_COMPARED)
    rows = view.features.rows_of(view.visible[known])
    if view.features.sparse:
        unsmoothed = embedding.points[rows]
    else:
        unsmoothed = embedding.components.genes(view.features.matrix(view.train, "none")[rows])
    return not _clearly_better(unsmoothed, smoothed[rows], y[known])


def _clearly_better(first: np.ndarray, second: np.ndarray, y: np.ndarray) -> bool:
    """Whether the first table names left-out samples better, by McNemar's z > 2."""
    first_right, second_right = (left_out_predictions(X, y) == y for X in (first, second))
    wins, losses = (first_right & ~second_right).sum(), (second_right & ~first_right).sum()
    return bool(wins - losses > 2 * np.sqrt(wins + losses))
