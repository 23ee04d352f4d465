"""Squared Euclidean distances, and what follows directly from them."""

from collections.abc import Callable

import numpy as np

from .. import progress
from ..cache import cached

BLOCK_CELLS = 1_000_000  # distances held at once where the whole matrix is not needed
FADED = 40  # a similarity below exp(-FADED) counts as that
WIDE = 20  # features; with more, a row's distance from the centre is mostly noise
FAR = 1e15  # larger offsets count as this, so that sums of their squares fit in float32


def factors(B: np.ndarray, dtype: type = np.float32) -> tuple[Callable[[np.ndarray], np.ndarray], np.ndarray]:
    """A function f and a matrix b, such that f(A)·bᵀ holds ‖a-b‖² for every row of A and of B."""
    # ‖a‖² + ‖b‖² - 2a·b cancels badly in float32 far from the origin, so a median row becomes the origin.
    # Being made of the data's own values, it leaves whole numbers whole, and so equal distances equal.
    sample = evenly_spaced(B, 31)
    centre = np.sort(sample, axis=0)[len(sample) // 2].astype(np.result_type(B, np.float32)) if len(B) else 0

    def extended(rows: np.ndarray) -> np.ndarray:
        """(x, ‖x‖², 1) for each row x, so that one matrix product gives the whole sum."""
        wide = np.ones((len(rows), rows.shape[1] + 2), dtype)
        with np.errstate(over="ignore"):
            x = np.subtract(rows, centre, out=wide[:, :-2])
        np.clip(x, -FAR, FAR, out=x)
        wide[:, -2] = np.einsum("ij,ij->i", x, x)
        return wide

    b = extended(B)
    b[:, :-2] *= -2
    b[:, [-2, -1]] = b[:, [-1, -2]]
    return extended, b


def distances_to(B: np.ndarray, dtype: type = np.float32) -> Callable[[np.ndarray], np.ndarray]:
    """A function that gives ‖a-b‖² for every row of its argument and of B; B is prepared only once."""
    extended, b = factors(B, dtype)

    def distances(A: np.ndarray) -> np.ndarray:
        D = (extended(A) @ b.T).astype(np.float32, copy=False)
        return np.abs(D, out=D)  # rounding can leave a zero slightly negative

    return distances


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """‖a-b‖² for every row of A and of B, in float32."""
    D, distances = np.empty((len(A), len(B)), np.float32), distances_to(B)
    for block in blocks(len(A), len(B)):
        progress.step()
        D[block] = distances(A[block])
    return D


def blocks(rows: int, columns: int) -> list[slice]:
    """Runs of rows such that each run's distances to `columns` points fit in BLOCK_CELLS."""
    size = max(1, BLOCK_CELLS // max(columns, 1))
    return [slice(start, start + size) for start in range(0, rows, size)]


def evenly_spaced(rows: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of the rows, at equal steps."""
    return rows[:: max(1, -(-len(rows) // most))]


def sample_of(rows: int, most: int) -> np.ndarray:
    """The numbers of at most `most` of so many rows, in order. Chosen at random, but always the same."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def spread_over_classes(y: np.ndarray, count: int, least: int) -> np.ndarray:
    """About `count` rows, in order: of each class its share, but `least` if it has that many."""
    rng = np.random.default_rng(0)
    members = [np.flatnonzero(y == value) for value in np.unique(y)]
    return np.sort(np.hstack([rng.permutation(m)[: max(least, count * len(m) // len(y))] for m in members]))


def distinct_rows(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each different row first occurs, and which of those each row equals."""
    seen: dict[bytes, int] = {}
    copy_of = np.array([seen.setdefault((row + 0).tobytes(), len(seen)) for row in X], np.intp)  # -0 + 0 is 0
    return np.unique(copy_of, return_index=True)[1], copy_of


@cached
def median_squared_distance(X: np.ndarray) -> float:
    """The median over pairs of different rows, from at most 1,000 evenly spaced rows; 1 if all are equal."""
    rows = evenly_spaced(X, 1000)
    rows = rows[distinct_rows(rows)[0]]
    if len(rows) < 2:
        return 1.0
    return float(np.median(squared_distances(rows, rows)[~np.tri(len(rows), dtype=bool)])) or 1.0


def directions(X: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Wide rows as seen from `centre`, scaled to length 1. Narrow ones stay as they are."""
    if X.shape[1] <= WIDE:
        return X
    X = X - centre
    X /= np.maximum(np.sqrt(np.einsum("ij,ij->i", X, X)), np.finfo(X.dtype).tiny)[:, None]
    return X


def decay(distances: np.ndarray, gamma: float) -> np.ndarray:
    """Turn squared distances into exp(-γ·distance), in place."""
    with np.errstate(over="ignore"):
        distances *= -min(float(gamma), FAR**2)
    # Without the floor, far rows give subnormal numbers, on which every later product crawls.
    return np.exp(np.clip(distances, -FADED, 0, out=distances), out=distances)


def rbf(A: np.ndarray, B: np.ndarray, gamma: float, *more: float) -> np.ndarray:
    """exp(-γ‖a-b‖²) for every row of A and of B, in float32; with `more` values of γ, the mean over all."""
    kernel, distances = np.empty((len(A), len(B)), np.float32), distances_to(B)
    for block in blocks(len(A), len(B)):
        progress.step()
        kernel[block] = blend(distances(A[block]), (gamma, *more))
    return kernel


def blend(distances: np.ndarray, gammas: tuple[float, ...]) -> np.ndarray:
    """The mean of exp(-γ·distance) over the γ. It may overwrite `distances`."""
    if len(gammas) == 1:
        return decay(distances, gammas[0])
    total = decay(distances.copy(), gammas[0])
    for gamma in gammas[1:]:
        total += decay(distances.copy(), gamma)
    total /= len(gammas)
    return total


def rbf_sums(A: np.ndarray, B: np.ndarray, weights: np.ndarray, gammas: tuple[float, ...]) -> np.ndarray:
    """rbf(A, B) @ weights. It sums in float64, so that a row's answer does not depend on the rows beside it."""
    sums, distances = np.empty((len(A), weights.shape[1])), distances_to(B, np.float64)
    for block in blocks(len(A), 2 * max(B.shape)):
        progress.step()
        sums[block] = blend(distances(A[block]), gammas).astype(float) @ weights
    return sums


def smallest(D: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's k smallest distances, in order; of equal ones, the first."""
    rows, columns = D.shape
    bits = D.astype(np.float32, copy=False).view(np.int32)  # floats above zero sort as their bits do
    if k <= 4:
        return _smallest_one_by_one(bits.copy(), min(k, columns))
    groups = max(4 * k, 64)
    if columns < 4 * groups or rows == 0:
        # With the column in the low half of the same integer, a plain sort does the work of an argsort,
        # faster and with the same ties on every processor.
        keys = bits.astype(np.int64)
        keys <<= 32
        keys |= np.arange(columns)
        keys.sort(axis=1)
        return keys[:, :k].astype(np.int32), (keys[:, :k] >> 32).astype(np.int32).view(np.float32)
    # The k-th lowest of some groups' minima is a bound that little more than k columns are within.
    minima = bits[:, : columns - columns % groups].reshape(rows, -1, groups).min(axis=1)
    within = np.flatnonzero(bits <= np.partition(minima, k - 1, axis=1)[:, k - 1, None])
    row, values = within // columns, bits.take(within)
    order = np.argsort(row << 32 | values, kind="stable")
    chosen = order[np.searchsorted(row, np.arange(rows))[:, None] + np.arange(k)]
    return (within[chosen] % columns).astype(np.int32), values[chosen].view(np.float32)


def _smallest_one_by_one(bits: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    rows, (index, values) = np.arange(len(bits)), np.empty((2, len(bits), k), np.int32)
    for place in range(k):
        index[:, place] = lowest = bits.argmin(axis=1)
        values[:, place] = bits[rows, lowest]
        bits[rows, lowest] = np.iinfo(np.int32).max
    return index, values.view(np.float32)


def nearest(A: np.ndarray, B: np.ndarray, k: int, *, skip_self: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """For each row of A, the numbers of its k nearest rows of B and their squared distances, nearest first.

    With `skip_self`, A is B and a row is not its own neighbour. Fewer than k come back if B has fewer.
    """
    k = max(0, min(k, len(B) - 1 if skip_self else len(B)))
    index, distance = np.empty((len(A), k), np.int32), np.empty((len(A), k), np.float32)
    if k == 0:
        return index, distance
    distances = distances_to(B)
    for block in blocks(len(A), len(B)):
        progress.step()
        D = distances(A[block])
        if skip_self:
            np.fill_diagonal(D[:, block], np.inf)
        index[block], distance[block] = smallest(D, k)
    return index, distance
