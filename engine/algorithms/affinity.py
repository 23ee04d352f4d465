"""Affinity propagation (Frey and Dueck, 2007), with similarity s(i,k) = -‖x_i - x_k‖².

Rows send each other responsibilities r and availabilities a until some stand out as exemplars:

    r(i,k) = s(i,k) - max over k' ≠ k of [a(i,k') + s(i,k')]
    a(i,k) = min(0, r(k,k) + Σ over i' ≠ i, k of max(0, r(i',k)))
    a(k,k) = Σ over i' ≠ k of max(0, r(i',k))

Most of the n² messages cannot matter. As a(i,k) ≤ 0, a row k with s(i,k) below i's second-best
a + s changes neither of i's maxima, and its r(i,k) is negative, so it is in no sum. Each row
therefore talks to its nearest rows only, and takes in more whenever its second-best value falls
that far. The result is that of the full algorithm. The approximate form limits that growth,
and of very many rows it clusters a sample; the rest join their nearest exemplar.
"""

from dataclasses import dataclass

import numpy as np

from .. import progress
from ..cache import cached
from .distances import BLOCK_CELLS, FAR, distinct_rows, evenly_spaced, nearest, sample_of, squared_distances

EXACT_ROWS = 2000
MOST_ROWS = 10_000  # past this, a sample finds the exemplars, and so fewer than all rows would
SAMPLE_ROWS = 5000
NEIGHBOURS = 256  # the most that a row talks to in the approximate form
STEADY = 0.9  # a damping under which the messages seldom swing


@dataclass(frozen=True)
class Clustering:
    labels: np.ndarray  # each row's cluster, from 0
    exemplars: np.ndarray  # each cluster's central row
    converged: bool
    approximate: bool
    sampled: bool = False


@cached
def affinity_propagation(
    X: np.ndarray, damping: float = 0.9, preference: float = 0.5, *, approximate: bool | None = None
) -> Clustering:
    """Cluster the rows of X. `preference` is a quantile of the similarities: higher gives more clusters.

    Equal rows count as one. Unless `approximate` says otherwise, up to EXACT_ROWS are clustered exactly.
    """
    first, copy_of = distinct_rows(X)
    if len(first) < 2:
        return Clustering(copy_of, first, converged=True, approximate=False)
    rows = X[first] - np.median(evenly_spaced(X[first], 31), axis=0)
    # The clusters do not depend on the unit, but what fits in float32 does.
    unit = float(np.median(np.abs(rows).max(axis=1)))
    rows = np.clip(rows.astype(float, copy=False), -FAR * unit, FAR * unit) / unit
    if approximate is None:
        approximate = len(rows) > EXACT_ROWS
    sample = sample_of(len(rows), SAMPLE_ROWS if approximate and len(rows) > MOST_ROWS else len(rows))
    exemplars, converged = _exemplars(rows[sample], damping, preference, NEIGHBOURS if approximate else len(rows))
    exemplars = _central_members(rows, _assign(rows, sample[exemplars]))
    labels = _assign(rows, exemplars)[copy_of]
    return Clustering(labels, first[exemplars], converged, approximate, sampled=len(sample) < len(rows))


def _exemplars(rows: np.ndarray, damping: float, preference: float, reach: int) -> tuple[np.ndarray, bool]:
    index, distance = nearest(rows, rows, reach, skip_self=True)
    self_similarity = similarity_quantile(rows, preference)
    exemplars, converged = _settle(_Messages(index, distance, self_similarity, damping))
    if not converged and damping < STEADY:  # swinging messages name all rows or none
        exemplars = _settle(_Messages(index, distance, self_similarity, STEADY))[0]
    return exemplars, converged


def similarity_quantile(X: np.ndarray, quantile: float) -> float:
    """That quantile of -‖x-x'‖² over pairs of rows; past 1,000 rows, x is from an evenly spaced sample."""
    sample = evenly_spaced(np.arange(len(X)), max(100, BLOCK_CELLS // len(X)))
    others = sample[:, None] != np.arange(len(X))
    return -float(np.quantile(squared_distances(X[sample], X)[others], 1 - quantile))


class _Messages:
    """The messages in use, row after row in flat arrays. Each row's run starts with the row itself."""

    def __init__(self, index: np.ndarray, distance: np.ndarray, preference: float, damping: float) -> None:
        self.index, self.distance, self.damping = index, distance, float(damping)
        self.rows = np.arange(len(index))
        self.starts, self.lengths, self.targets = self.rows, np.ones_like(self.rows), self.rows
        # Two rows that would serve equally well as exemplar can wait for each other for ever.
        jitter = 1 + 1e-5 * np.random.default_rng(0).random(len(index))
        self.s = (preference * jitter).astype(np.float32)
        self.r, self.a = np.zeros_like(self.s), np.zeros_like(self.s)
        # A message not yet in use is known all the same: r(i,k) = age·s(i,k) - past_best[i] and
        # a(i,k) = past_offer[k], where all three are damped like the messages.
        self.age, self.past_best, self.past_offer = 0.0, np.zeros_like(self.s), np.zeros_like(self.s)
        self._widen(np.full(len(index), min(16, index.shape[1])))

    def _widen(self, extra: np.ndarray) -> None:
        """Let each row i talk to its next extra[i] nearest rows."""
        row = np.repeat(self.rows, extra)
        before = np.cumsum(extra) - extra
        rank = np.arange(len(row)) + (self.lengths - 1 - before)[row]
        target, s = self.index[row, rank], -self.distance[row, rank]
        new = (self.starts + self.lengths)[row] + np.arange(len(row))
        old = np.ones(len(self.s) + len(row), bool)
        old[new] = False

        def merged(present: np.ndarray, added: np.ndarray) -> np.ndarray:
            both = np.empty(len(old), present.dtype)
            both[old], both[new] = present, added
            return both

        self.targets, self.s = merged(self.targets, target), merged(self.s, s)
        self.r = merged(self.r, self.age * s - self.past_best[row])
        self.a = merged(self.a, self.past_offer[target])
        self.starts, self.lengths = self.starts + before, self.lengths + extra

    def _two_best(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's highest a + s, where it stands, and its second highest."""
        while True:
            value = self.a + self.s
            best = np.maximum.reduceat(value, self.starts)
            where = np.flatnonzero(value == np.repeat(best, self.lengths))
            where = where[np.searchsorted(where, self.starts)]
            value[where] = -np.inf
            second = np.maximum.reduceat(value, self.starts)
            room = self.index.shape[1] - (self.lengths - 1)
            if not ((room > 0) & (self.s[self.starts + self.lengths - 1] > second)).any():
                return best, where, second
            # Widening is costly, so rows that are getting close to their need widen too.
            close = -self.distance[self.rows, (self.lengths - 2) * 3 // 4] > second
            self._widen(np.where(close, np.minimum(room, self.lengths), 0))

    def exchange(self) -> tuple[np.ndarray, np.ndarray]:
        """Send every message once. Gives r(k,k) + a(k,k), positive for exemplars, and each row's favourite."""
        best, where, second = self._two_best()
        r = np.repeat(best, self.lengths)
        r[where] = second
        np.subtract(self.s, r, out=r)
        self.r = self._damped(self.r, r)

        # Few responsibilities are positive, and all the others get their column's common offer.
        to_self = self.r[self.starts]
        positive = np.flatnonzero(self.r > 0)
        target, support = self.targets[positive], self.r[positive]
        offer = np.bincount(target, support, len(to_self)) + np.minimum(to_self, 0)
        common = np.minimum(offer, 0).astype(np.float32)
        a = common.take(self.targets, out=r, mode="clip")  # the mode only spares a bounds check
        a[positive] = np.minimum(offer[target] - support, 0)
        a[self.starts] = offer - to_self
        self.a = self._damped(self.a, a)

        self.age += (1 - self.damping) * (1 - self.age)
        self.past_best = self._damped(self.past_best, best)
        self.past_offer = self._damped(self.past_offer, common)
        return to_self + self.a[self.starts], self.targets[where]

    def _damped(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """λ·old + (1-λ)·new, in the memory of `old`."""
        old -= new
        old *= self.damping
        old += new
        return old


def _settle(messages: _Messages) -> tuple[np.ndarray, bool]:
    """The exemplars, and whether they had stopped changing."""
    # Heavier damping slows everything down, so standing still must last longer to mean anything.
    patience = max(15, round(1.5 / max(1 - messages.damping, 0.01)))
    chosen, still = np.zeros(len(messages.rows), bool), 0
    for _ in range(20 * patience):
        progress.step()
        evidence, favourite = messages.exchange()
        still = still + 1 if np.array_equal(evidence > 0, chosen) else 1
        chosen = evidence > 0
        # An outlier is an exemplar at once, and all may then stand still before any other emerges.
        if still >= patience and chosen[favourite].mean() > 0.9:
            return np.flatnonzero(chosen), True
    return (np.flatnonzero(chosen) if chosen.any() else np.array([evidence.argmax()])), False


def _assign(rows: np.ndarray, exemplars: np.ndarray) -> np.ndarray:
    labels = nearest(rows, rows[exemplars], 1)[0][:, 0].astype(np.intp)
    labels[exemplars] = np.arange(len(exemplars))
    return labels


def _central_members(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each cluster's best exemplar: under squared distances, the member nearest to its mean."""
    clusters = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    return np.sort([c[np.square(rows[c] - rows[c].mean(axis=0)).sum(axis=1).argmin()] for c in clusters])
