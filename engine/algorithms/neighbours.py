"""Nearest neighbours in time that grows linearly: exact among few rows, and by an inverted file among many.

k-means divides the rows into cells, and a query searches only the cells whose centres are nearest to it. All
queries of a cell share one matrix product, which makes this several times as quick as a search per query.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.cluster import MiniBatchKMeans

from .. import progress
from ..cache import cached
from .distances import blocks, evenly_spaced, factors, nearest, smallest

EXACT_ROWS = 10_000  # up to here, comparing all pairs is the quicker
CELL_ROWS = 128  # on average; a cell with over four times as many is cut into parts
SEARCHED = 3072  # the most rows that one query meets
QUERIES = 4000  # searched for at once
NOTE = f"With over {EXACT_ROWS:,} samples, nearest neighbours were found by an approximate search."


def is_approximate(rows: int) -> bool:
    """Whether a search among this many rows is approximate. If so, `NOTE` belongs in the estimator's notes."""
    return rows > EXACT_ROWS


def memory(rows: float, k: float) -> float:
    """Roughly the most bytes that finding k neighbours of each of the rows holds."""
    return 32 * rows * k + (8 * QUERIES * SEARCHED if rows > EXACT_ROWS else 0)


@cached
def neighbours(A: np.ndarray, B: np.ndarray, k: int, *, skip_self: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """For each row of A, the numbers of k near rows of B and their squared distances, nearest first.

    With `skip_self`, A is B and a row is not its own neighbour. Fewer than k come back if B has fewer.
    """
    if not is_approximate(len(B)) or k > SEARCHED // 8:
        return nearest(A, B, k, skip_self=skip_self)
    return _search_from(np.arange(len(B)), B, k) if skip_self else _search(A, B, k)


@cached
def neighbours_of(rows: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    """For some `rows` of X, the numbers of k near other rows. X has more than k rows."""
    return _search_from(rows, X, k)[0]


def _search_from(rows: np.ndarray, X: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    index, distance = (_search if is_approximate(len(X)) else nearest)(X[rows], X, k + 1)
    dropped = index == rows[:, None]
    dropped[:, -1] |= ~dropped.any(axis=1)  # equal rows can crowd a row out of its own list
    return index[~dropped].reshape(len(rows), k), distance[~dropped].reshape(len(rows), k)


def _search(A: np.ndarray, B: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    centres, by_cell, sizes = _cells(B)
    starts = np.cumsum(sizes) - sizes
    extended, b = factors(B[by_cell])
    cells = nearest(A, centres, SEARCHED // CELL_ROWS)[0]
    index, distance = np.empty((len(A), k), np.int32), np.empty((len(A), k), np.float32)
    order = np.argsort(cells[:, 0], kind="stable")  # queries that go together then visit the same cells
    for queries in np.split(order, range(QUERIES, len(A), QUERIES)):
        # Each query has a row of the table, in which its cells follow each other, nearest first, while they fit.
        visits = cells[queries]
        ends = np.cumsum(sizes[visits], axis=1)
        offsets = ends - sizes[visits]
        table = _distance_table(
            extended(A[queries]), np.split(b, starts[1:]), np.where(ends > SEARCHED, -1, visits), offsets
        )
        for block in blocks(*table.shape):
            progress.step()
            place, distance[queries[block]] = smallest(table[block], k)
            visit = (place[:, :, None] >= ends[block, None, :-1]).sum(axis=2)
            shift = np.take_along_axis(starts[visits[block]] - offsets[block], visit, axis=1)
            index[queries[block]] = by_cell.take(place + shift, mode="clip")
    short = np.flatnonzero(np.isinf(distance).any(axis=1))  # their cells held fewer than k rows
    if len(short):
        index[short], distance[short] = nearest(A[short], B, k)
    return index, distance


def _distance_table(a: np.ndarray, cells: list[np.ndarray], visits: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each query's distances to the cells that it `visits` (-1 for none), from the columns `offsets` on."""
    table = np.full((len(a), SEARCHED), np.inf, np.float32)
    order = np.argsort(visits, axis=None, kind="stable")
    bounds = np.searchsorted(visits.take(order), np.arange(len(cells)))
    for members, entries in zip(cells, np.split(order, bounds)[1:], strict=True):
        if len(entries):
            progress.step()
            rows = entries // visits.shape[1]
            windows = sliding_window_view(table, len(members), axis=1, writeable=True)
            windows[rows, offsets.take(entries)] = a[rows] @ members.T
    return np.abs(table, out=table)  # rounding can leave a zero slightly negative


@cached
def _cells(B: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cells' centres, the rows in the order of their cells, and the cells' sizes."""
    count = len(B) // CELL_ROWS
    sample = evenly_spaced(B, 40 * count).astype(float)
    kmeans = MiniBatchKMeans(count, init="random", n_init=1, compute_labels=False, random_state=0)
    rng = np.random.default_rng(0)
    for _ in range(12):
        progress.step()
        kmeans.partial_fit(sample[rng.permutation(len(sample))[: 10 * count]])
    cell_of = nearest(B, kmeans.cluster_centers_, 1)[0][:, 0]
    parts = [
        (cell, min(4 * CELL_ROWS, size - start))
        for cell, size in enumerate(np.bincount(cell_of))
        for start in range(0, size, 4 * CELL_ROWS)
    ]
    cells, sizes = np.transpose(parts)
    return kmeans.cluster_centers_[cells], np.argsort(cell_of, kind="stable"), sizes
