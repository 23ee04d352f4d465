"""The shape of the data, learned from every row and no label: components, their graph, and both smoothed.

embedding = embed(X)
embedding.smoothed                 the rows of X
embedding.place(new).smoothed      any rows, seen or not
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ... import progress
from ...cache import cached
from .. import neighbours
from ..copies import row_hashes
from .components import Components
from .genes import Table
from .graph import Graph

SMOOTHING = 4


@dataclass(frozen=True)
class Placed:
    """Some rows, as an embedding sees them."""

    points: np.ndarray
    smoothed: np.ndarray
    links: sparse.csr_array  # times values of the embedding's rows, it gives these rows' values


@dataclass(frozen=True)
class Embedding:
    components: Components
    graph: Graph
    smoothed: np.ndarray
    steps: int
    offered: np.ndarray  # what each row adds, over all steps of the smoothing, to a row that has it as a neighbour
    row_hashes: np.ndarray

    @property
    def points(self) -> np.ndarray:
        return self.graph.points

    @property
    def notes(self) -> list[str]:
        """What was assumed or approximated on the way."""
        searched = [neighbours.NOTE] if neighbours.is_approximate(len(self.points)) else []
        return self.components.notes(len(self.points)) + searched

    def twins(self, X: Table) -> np.ndarray:
        """For each row of X, the first equal row among those that the embedding was learned from, or -1."""
        hashes, order = _fingerprints(X), np.argsort(self.row_hashes, kind="stable")
        found = order.take(np.searchsorted(self.row_hashes[order], hashes), mode="clip")
        return np.where(self.row_hashes[found] == hashes, found, -1)

    def join(self, X: Table) -> Placed:
        """New rows, each linked to its nearest in the graph. They change neither the graph nor one another."""
        points = self.components(X)
        links = self.graph.averaging_for(points)
        return Placed(points, points / 2**self.steps + links @ self.offered, links)

    def place(self, X: Table) -> Placed:
        """Any rows: one that the embedding was learned from keeps its place in the graph, and the others join it."""
        twins = self.twins(X)
        seen, new = np.flatnonzero(twins >= 0), np.flatnonzero(twins < 0)
        points, smoothed = self.points[twins], self.smoothed[twins]
        links = sparse.csr_array((np.ones(len(seen)), (seen, twins[seen])), (len(twins), len(self.points)))
        if len(new):
            joined = self.join(X[new])
            points[new], smoothed[new], edges = joined.points, joined.smoothed, joined.links.tocoo()
            links += sparse.csr_array((edges.data, (new[edges.row], edges.col)), links.shape)
        return Placed(points, smoothed, links)


def _fingerprints(X: Table) -> np.ndarray:
    """A number per row that equal rows share. Of a sparse table, two random sums take a tenth of a hash's time."""
    if not sparse.issparse(X):
        return row_hashes(X)
    sums = X @ np.random.default_rng(0).standard_normal((X.shape[1], 2), np.float32)
    return np.ascontiguousarray(sums, np.float32).view(np.uint64)[:, 0]


def embed(X: Table, k: int | None = None, steps: int = SMOOTHING) -> Embedding:
    """X must be finite, and should not be scaled. By default a row has √rows / 2 neighbours, from 4 to 15."""
    return _embed(X, k or int(np.clip(np.sqrt(X.shape[0]) / 2, 4, 15)), steps)


@cached
def _embed(X: Table, k: int, steps: int) -> Embedding:
    with progress.part(0, 2):
        components, points = principal_components(X)
    with progress.part(1, 2):
        graph = Graph.of(points, k)
    averaging, smoothed, offered = graph.averaging(), points, np.zeros_like(points)
    for _ in range(steps):
        progress.step()
        offered = (offered + smoothed) / 2
        smoothed = (smoothed + averaging @ smoothed) / 2
    return Embedding(components, graph, smoothed, steps, offered, _fingerprints(X))


@cached
def principal_components(X: Table) -> tuple[Components, np.ndarray]:
    components = Components.fit(X)
    progress.step(0.5)
    return components, components(X)
