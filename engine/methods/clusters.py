"""For the methods that start with affinity propagation: its settings, its notes, and what a cluster says of a gap."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import softmax

from .. import progress
from ..algorithms.affinity import SAMPLE_ROWS, Clustering
from ..algorithms.distances import median_squared_distance, rbf, squared_distances
from ..cache import cached
from .base import class_numbers, frequencies, has_few_labels
from .parameters import setting


def damping_setting() -> Any:
    return setting(
        0.9,
        "Clustering caution (damping)",
        "How slowly the clustering changes its mind. Higher values settle more reliably, and take longer.",
        (0.5, 0.6, 0.7, 0.8, 0.9, 0.95),
    )


def preference_setting() -> Any:
    return setting(
        0.5,
        "Cluster fineness",
        "Higher values give more and smaller clusters. It is the quantile of all similarities that a sample "
        "gets as its claim to be a cluster's centre.",
        (0.01, 0.1, 0.25, 0.5, 0.75, 0.9),
        percent=True,
    )


def cluster_notes(clustering: Clustering) -> list[str]:
    notes = []
    if clustering.approximate:
        notes.append("With this many samples the clustering is approximate: it compared near neighbours only.")
    if clustering.sampled:
        notes.append(f"The clusters were found on {SAMPLE_ROWS:,} samples, and the others joined their nearest.")
    if not clustering.converged:
        notes.append("The clustering had not settled when it reached its step limit; its last state was used.")
    return notes


def similarities_within(X: np.ndarray, clusters: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each cluster's rows, and exp(-‖x-x′‖² / its median) among them. A cluster too large for that comes in parts."""
    gamma = 1 / median_squared_distance(X)
    for cluster in np.unique(clusters):
        members = np.flatnonzero(clusters == cluster)
        parts = math.ceil(len(members) / SAMPLE_ROWS)
        for rows in (members[start::parts] for start in range(parts)):
            yield rows, rbf(X[rows], X[rows], gamma)


@cached
def label_probabilities(X: np.ndarray, Y: np.ndarray, clusters: np.ndarray, multilabel: bool) -> np.ndarray:
    """Y with each gap set to its probability of being 1, judged by the cluster and by the sample's known labels."""
    # Where most clusters hold no label at all, a label's frequency would be all that they learn.
    prior = nearest_classes(X, class_numbers(Y)) if not multilabel and has_few_labels(Y) else frequencies(Y)
    known, ones, P, prior = ~np.isnan(Y), np.nan_to_num(Y), np.empty(Y.shape), np.broadcast_to(prior, Y.shape)
    for rows, weights in similarities_within(X, clusters):
        np.fill_diagonal(weights, 0)
        P[rows] = (weights @ ones[rows] + 3 * prior[rows]) / (weights @ known[rows] + 3)  # a few mates prove little
    return np.where(known, Y, np.clip(P + expected_surprise(np.where(known, Y - P, 0), known), 0, 1))


def nearest_classes(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each sample's probability of each class, by its distance from the mean of the class's few labelled samples."""
    D = squared_distances(X, np.array([X[y == c].mean(axis=0) for c in range(y.max() + 1)])).astype(float)
    D -= D.mean(axis=0) / 2  # or the class that happens to lie nearest the middle would take all
    D -= D.mean(axis=1, keepdims=True)
    return softmax(-2 * D / (D.std() or 1), axis=1)


def expected_surprise(R: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each row's residuals as its known ones predict them: Σ[:, k](Σ[k, k] + λI)⁻¹r[k], Σ their covariance."""
    values, vectors = np.linalg.eigh(R.T @ R / (known.T.astype(float) @ known + 20))
    covariance = vectors * np.maximum(values, 0) @ vectors.T  # estimated pair by pair, it need not be positive

    def times(flat: np.ndarray) -> np.ndarray:
        progress.step()
        return np.where(known, np.where(known, flat.reshape(R.shape), 0) @ covariance, 0).ravel() + 0.02 * flat

    solved, _ = cg(LinearOperator((R.size, R.size), times, dtype=float), R.ravel(), maxiter=50)  # all rows at once
    return solved.reshape(R.shape) @ covariance
