"""Label spreading (Zhou and others, 2004) on the neighbour graphs of many bootstrap samples at once.

The samples differ only in which labelled points they lack, so one list of neighbours serves them
all, and their graphs are solved together as the blocks of one sparse matrix.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from .. import progress
from .distances import blocks, decay, distances_to, evenly_spaced, smallest, squared_distances
from .neighbours import neighbours

TOLERANCE = 0.02  # of a node's own score, so that nodes far from every label are as exact as near ones
MOST_STEPS = 300
LABEL = 1e28  # scores fall with each edge, so they start high in float32's range, to last some 50 edges


def spread_labels(points: np.ndarray, Y: np.ndarray, counts: np.ndarray, k: int, alpha: float) -> np.ndarray:
    """Members by points: the class with the highest F = (I - αS)⁻¹Y, or -1 where no label reaches the point.

    Y is points by classes, and not negative. counts[m, i] is how often member m drew point i: 0 leaves it out of the
    graph, and 2 doubles its row of Y.
    """
    votes, seeds = np.empty(counts.shape, np.int16), (LABEL / (Y.max() or 1) * Y).astype(np.float32)
    for members, W in graphs(points, counts > 0, k, Y.shape[1]):
        F = _spread(W, (counts[members, :, None].astype(np.float32) * seeds).reshape(-1, Y.shape[1]), alpha)
        best = F.argmax(axis=1)
        votes[members] = np.where(F[np.arange(len(F)), best] > 0, best, -1).reshape(-1, len(points))
    return votes


def graphs(points: np.ndarray, present: np.ndarray, k: int, width: int = 1) -> Iterator[tuple[slice, sparse.csr_array]]:
    """Each member's symmetric k-nearest-neighbour graph on the points `present` in it, with weights exp(-dist²/2σ²).

    A few members come at a time, as diagonal blocks, so that `width` scores per point stay in the processor's cache.
    """
    points = points / (np.ptp(points, axis=0).max() or 1)  # the weights do not depend on the unit
    reach = k if present.all() else 2 * k + 10  # so that k of them are nearly always in a bootstrap
    listed = neighbours(points, points, reach, skip_self=True)
    distances, gammas = distances_to(points), 1 / (2 * _mean_distance(points, present) ** 2)
    for members in blocks(len(present), 4 * len(points) * max(k, width)):
        W = _edges(points, distances, listed, present[members], k, gammas[members])
        yield members, W.maximum(W.T)


def _mean_distance(nodes: np.ndarray, present: np.ndarray) -> np.ndarray:
    """σ for each member: the mean distance between its nodes, from at most 300 evenly spaced ones."""
    sample, chosen = evenly_spaced(nodes, 300), evenly_spaced(present.T, 300).T.astype(np.float32)
    distance = np.sqrt(squared_distances(sample, sample))
    np.fill_diagonal(distance, 0)
    size = chosen.sum(axis=1)
    sigma = (chosen @ distance * chosen).sum(axis=1) / np.maximum(size * (size - 1), 1)
    return np.where(sigma > 1e-12, sigma, 1)


def _edges(
    points: np.ndarray,
    distances: Callable[[np.ndarray], np.ndarray],
    listed: tuple[np.ndarray, np.ndarray],
    present: np.ndarray,
    k: int,
    gamma: np.ndarray,
) -> sparse.csr_array:
    """Weights exp(-γ·dist²) from each point to its k nearest, one diagonal block for each member."""
    index, distance = listed[0].astype(np.intp), listed[1]
    targets, weights, degrees = [], [], []
    for member, here in enumerate(present):
        rows = np.flatnonzero(here)
        wanted = max(0, min(k, len(rows) - 1))
        usable = np.append(np.flatnonzero(here.take(index)), index.size)
        first = np.searchsorted(usable, rows * index.shape[1])
        taken = usable.take(first[:, None] + np.arange(wanted), mode="clip")
        near, far = index.take(taken, mode="clip"), distance.take(taken, mode="clip")
        # The shared list runs out for a few, which then search among this member's points.
        short = np.flatnonzero((taken[:, -1:] >= (rows[:, None] + 1) * index.shape[1]).any(axis=1))
        for block in blocks(len(short), len(points)):
            seeking = rows[short[block]]
            D = distances(points[seeking])
            D[:, ~here] = np.inf
            D[np.arange(len(D)), seeking] = np.inf
            near[short[block]], far[short[block]] = smallest(D, wanted)
        targets.append(near.ravel() + member * len(points))
        weights.append(decay(far.ravel(), gamma[member]))
        degrees.append(np.where(here, wanted, 0))
    starts = np.append(0, np.cumsum(degrees)).astype(np.int32)
    shape = (present.size, present.size)
    return sparse.csr_array((np.concatenate(weights), np.concatenate(targets, dtype=np.int32), starts), shape)


def links_by_angle(new: np.ndarray, points: np.ndarray, k: int) -> sparse.csr_array:
    """New rows by `points`: weights that sum to 1 over the k nearest, and fall to nothing at the next (Dudani, 1976).

    Rows of similarities are compared by angle. By distance, the nearest would be those that resemble nothing.
    """
    index, distance = neighbours(unit_rows(new), unit_rows(points), k + 1)
    weights = (distance[:, -1:] - distance + 1e-9)[:, :k].astype(float)
    weights /= weights.sum(axis=1, keepdims=True)
    starts = np.arange(len(new) + 1) * weights.shape[1]
    return sparse.csr_array((weights.ravel(), index[:, :k].flatten(), starts), (len(new), len(points)))


def unit_rows(X: np.ndarray) -> np.ndarray:
    X = X / np.maximum(X.max(axis=1, keepdims=True), 1e-30)  # or the squares of faint similarities would vanish
    return X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-30)


def _spread(W: sparse.csr_array, Y: np.ndarray, alpha: float) -> np.ndarray:
    """(I - αS)⁻¹Y, with S = D^-½ W D^-½. The usual factor 1-α changes no vote. It overwrites W."""
    # F ← Y + αSF, carried on past its target by the share ω-1 of the last two steps. This needs
    # about 1/√(1-α) steps where the plain form needs 1/(1-α), which pays only for a large α.
    omega = 2 / (1 + math.sqrt(1 - alpha**2)) if alpha > 0.3 else 1
    scale = 1 / np.sqrt(np.maximum(W @ np.ones(len(Y), np.float32), 1e-30))
    W.data *= np.repeat(omega * alpha * scale, np.diff(W.indptr)) * scale.take(W.indices)
    source, ones = Y if omega == 1 else omega * Y, np.ones(Y.shape[1], np.float32)
    F, before, total = Y, np.float32(0), Y @ ones
    for _ in range(MOST_STEPS):
        progress.step()
        after = W @ F
        after += source
        if omega > 1:
            after += (1 - omega) * before
        F, before, total, last = after, F, after @ ones, total
        if (np.abs(total - last) <= TOLERANCE * math.sqrt(1 - alpha) * total).all():
            break
    return F
