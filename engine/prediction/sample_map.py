"""A flat map of the samples on which similar ones lie together, so that a group can be lassoed."""

from dataclasses import dataclass

import numpy as np
from sklearn.manifold import TSNE
from sklearn.neighbors import KNeighborsRegressor

from .. import progress
from ..algorithms.embedding import embed
from ..cache import cached
from ..data.dataset import Dataset
from ..evaluation.inputs.features import Features
from ..evaluation.inputs.preprocessing import preprocess

LANDMARKS = 1000  # t-SNE takes a few seconds for this many
FEWEST = 10
MOST_INSTANCES = 4000


@dataclass(frozen=True)
class Map:
    places: np.ndarray  # samples by 2; NaN for one that the file's own map lacks
    name: str  # for a caption


def own_map(dataset: Dataset) -> Map | None:
    """The file's UMAP or t-SNE, which its owner knows by sight."""
    return next((Map(places, f"the file's own {kind}") for kind, places in dataset.maps.items()), None)


def map_of(dataset: Dataset, points: np.ndarray | None = None) -> Map:
    """The file's own map, or else one of `points`: the samples' components, where those are at hand."""
    if own := own_map(dataset):
        return own
    points = Features.of(dataset).embedding.points if points is None else points[: dataset.n_samples]
    return Map(sample_map(points), "t-SNE")


def instance_map(dataset: Dataset, wanted: np.ndarray) -> tuple[np.ndarray, Map]:
    """Some rows of a data set of bags, with enough of the `wanted` ones to be seen, and their map."""
    order = np.random.default_rng(0).permutation(len(wanted))
    first = order[wanted[order]][: LANDMARKS // 5]
    rows = np.r_[first, order[~np.isin(order, first)][:MOST_INSTANCES]]
    X = dataset.X[rows]
    finite = preprocess(X, np.arange(len(rows)), "none") if isinstance(X, np.ndarray) else X
    return rows, Map(sample_map(embed(finite).points, len(first)), "t-SNE")


@cached
def sample_map(points: np.ndarray, first: int = 0) -> np.ndarray:
    """t-SNE of the `first` few samples and some at random; every other lies among its nearest three of those."""
    if len(points) < FEWEST or points.shape[1] <= 2 or not np.ptp(points, axis=0).any():
        return np.pad(points[:, :2], [(0, 0), (0, max(0, 2 - points.shape[1]))])
    landmarks = np.r_[:first, first + np.random.default_rng(0).permutation(len(points) - first)][:LANDMARKS]
    progress.step(0.1)
    tsne = TSNE(perplexity=min(30, len(landmarks) / 4), max_iter=350, angle=0.8, random_state=0)
    places = tsne.fit_transform(points[landmarks])
    progress.step(0.9)
    everyone = (
        KNeighborsRegressor(3, weights="distance", algorithm="brute").fit(points[landmarks], places).predict(points)
    )
    everyone[landmarks] = places
    return everyone
