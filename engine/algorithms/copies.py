"""Which samples are copies of one another. The receipt, the splits and the embedding all go by these hashes."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import xxhash
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .. import progress
from .distances import blocks


def row_hashes(X: Any) -> np.ndarray:
    """A number per row that only an equal row shares. X is an array, or a sparse one by rows."""
    return np.fromiter(map(xxhash.xxh3_64_intdigest, _row_bytes(X)), np.uint64)


def _row_bytes(X: Any) -> Iterator[bytes]:
    rows = X.shape[0]
    for block in blocks(rows, X.size // max(rows, 1)):  # a sparse array's size is that of its stored values
        progress.step()
        if sparse.issparse(X):
            for a, b in pairwise(X.indptr[block.start : block.stop + 1].tolist()):
                yield X.indices[a:b].astype(np.int32, copy=False).tobytes() + X.data[a:b].tobytes()
        else:
            yield from (row.tobytes() for row in X[block] + 0.0)  # adding zero makes -0.0 and 0.0 one value


def sample_hashes(X: Any, bags: np.ndarray | None) -> np.ndarray:
    """The same per sample, where `bags` has each row's sample. The order of a bag's instances means nothing."""
    hashes = row_hashes(X)
    if bags is None:
        return hashes
    by_bag = np.split(hashes, np.flatnonzero(np.diff(bags)) + 1)
    return np.fromiter((xxhash.xxh3_64_intdigest(np.sort(bag).tobytes()) for bag in by_bag), np.uint64)


def joined(ties: list[np.ndarray]) -> np.ndarray:
    """A number per sample, equal for samples that a chain of equal values in any of `ties` connects."""
    n, firsts = len(ties[0]), []
    for tie in ties:
        _, first, which = np.unique(tie, return_index=True, return_inverse=True)
        firsts.append(first[which])
    links = (np.tile(np.arange(n), len(ties)), np.concatenate(firsts))
    return connected_components(sparse.coo_array((np.ones(len(links[0])), links), shape=(n, n)), directed=False)[1]


def canonical_bytes(matrix: Any) -> Iterator[bytes]:
    """The values in blocks, the same whatever the byte order, memory layout or kind of zero and NaN."""
    if sparse.issparse(matrix):
        matrix = matrix.tocsr()
        if not (matrix.has_canonical_format and matrix.data.all()):  # as read, it needs no copy
            matrix = matrix.copy()
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
        yield matrix.indptr.astype("<i8").tobytes()
        for indices in np.array_split(matrix.indices, 1 + matrix.nnz // 2**20):
            yield indices.astype("<i4").tobytes()
        matrix = matrix.data
    for rows in np.array_split(matrix, 1 + matrix.size // 2**20):
        values = rows.astype("<f8", order="C") + 0.0  # one zero, and one NaN
        values[np.isnan(values)] = np.nan
        yield values.tobytes()
