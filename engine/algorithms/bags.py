"""Bags of instances, and three ways to describe them: by nearest instances, by a kernel, and by abundances."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from .. import progress
from ..cache import cached, digest
from .distances import blocks, decay, distances_to, median_squared_distance, rbf, rbf_sums, sample_of, squared_distances

TILE = 512  # instances on each side of the set kernel's tiles, which then stay in the processor's cache
TOGETHER = 100  # instances of small bags whose norms are found at once, since a step costs more than its pairs
EXACT_INSTANCES, LARGE_BAG = 10_000, 10  # past both, in all and per bag, the set kernel goes through landmarks
LANDMARKS = 512
POPULATION = 100  # instances per bag, from which a bag is a sample of a population, as a patient's cells are
REGIONS = 1000  # in which such bags' instances are counted


@dataclass(frozen=True, eq=False)
class Bags:
    """Every bag's instances, one bag after the other. No bag is empty."""

    instances: np.ndarray  # instances by features
    starts: np.ndarray  # each bag's first row

    @staticmethod
    def of(X: "Bags | Sequence[np.ndarray] | np.ndarray") -> "Bags":
        """From Bags, from one table of instances for each bag, or from one table as bags of one."""
        if isinstance(X, Bags):
            return X
        if getattr(X, "ndim", None) == 2 or np.ndim(X[0]) == 1:
            return Bags(np.asarray(X), np.arange(len(X)))
        return Bags(np.concatenate(list(X)), _starts(np.array([len(bag) for bag in X])))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Bags":
        sizes = self.sizes[chosen]
        starts = _starts(sizes)
        rows = np.arange(sizes.sum()) + np.repeat(self.starts[chosen] - starts, sizes)
        return Bags(self.instances[rows], starts)

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts, append=self.instances.shape[0])

    @property
    def owner(self) -> np.ndarray:
        """Each instance's bag."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def are_populations(self) -> bool:
        return self.instances.shape[0] >= POPULATION * len(self)

    def means(self) -> np.ndarray:
        if sparse.issparse(self.instances):
            rows = self.instances.shape[0]
            ones = np.ones(rows, self.instances.dtype)
            by_bag = sparse.csr_array(
                (ones, np.arange(rows, dtype=np.int32), np.append(self.starts, rows).astype(np.int32))
            )
            return (by_bag @ self.instances).toarray() / self.sizes[:, None]
        return np.add.reduceat(self.instances, self.starts, dtype=float) / self.sizes[:, None]


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.cumsum(sizes) - sizes


def _distance_blocks(bags: Bags, prototypes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Bag numbers with squared distances, bags by instances by prototypes. A large bag comes in pieces.

    Bags of one size go together, because numpy reduces a regular array far faster than a ragged one.
    """
    distances, sizes = distances_to(prototypes, np.float64), bags.sizes  # a root would magnify float32's rounding
    for size in np.unique(sizes):
        alike = np.flatnonzero(sizes == size)
        for block in blocks(len(alike), size * len(prototypes)):
            for piece in blocks(size, len(prototypes)):
                progress.step()
                rows = bags.starts[alike[block], None] + np.arange(size)[piece]
                D = distances(bags.instances[rows.ravel()])
                yield alike[block], D.reshape(*rows.shape, len(prototypes))


@cached
def max_embedding(bags: Bags, prototypes: np.ndarray) -> np.ndarray:
    """For each bag B and prototype x: max over b in B of exp(-‖b-x‖²/s), s the mean of ‖b-x‖ over B."""
    least = np.full((len(bags), len(prototypes)), np.inf, np.float32)
    total = np.zeros_like(least)
    for chosen, D in _distance_blocks(bags, prototypes):
        least[chosen] = np.minimum(least[chosen], D.min(axis=1))
        total[chosen] += np.sqrt(D, out=D).sum(axis=1)
    total /= bags.sizes[:, None].astype(np.float32)
    least /= np.maximum(total, 1e-20, out=total)
    return decay(least, 1.0)


@dataclass(frozen=True)
class SetKernel:
    """How alike two bags are: the normalised mean of exp(-γ‖x-x'‖²) over all pairs of their instances.

    Large bags go through landmarks Z. With φ(x) = k(x, Z)·k(Z, Z)^-½, the mean over all pairs is about the product of
    the two bags' means of φ (Nyström), which takes time in proportion to the instances and not to their pairs.
    """

    gamma: float
    landmarks: np.ndarray | None = None

    @classmethod
    def suiting(cls, bags: Bags, gamma: float) -> Self:
        count = len(bags.instances)
        if count <= max(EXACT_INSTANCES, LARGE_BAG * len(bags)):
            return cls(gamma)
        return cls(gamma, bags.instances[sample_of(count, LANDMARKS)])

    @property
    def notes(self) -> list[str]:
        if self.landmarks is None:
            return []
        return [f"Bags this large were compared through {LANDMARKS} of their instances (landmarks), not pair by pair."]

    def __call__(self, a: Bags, b: Bags) -> np.ndarray:
        if self.landmarks is None:
            return set_kernel(a, b, self.gamma)
        return _mean_features(a, self.landmarks, self.gamma) @ _mean_features(b, self.landmarks, self.gamma).T

    def by_instance(self, instances: np.ndarray, bags: Bags, weights: np.ndarray) -> np.ndarray:
        """Σⱼ weightsⱼ·k(x, bagⱼ) for each instance x. Up to its norm, a bag's Σⱼ weightsⱼ·kernel is the mean of it."""
        if self.landmarks is None:
            points, weights = bags.instances, (weights / _norms(bags, self.gamma)[:, None])[bags.owner]
        else:
            points, features = self.landmarks, _mean_features(bags, self.landmarks, self.gamma)
            weights = _whitening(points, self.gamma) @ (features.T @ weights)
        return rbf_sums(instances, points, weights, (self.gamma,))


@cached
def _whitening(landmarks: np.ndarray, gamma: float) -> np.ndarray:
    """k(Z, Z)^-½, without the directions that are only rounding."""
    values, vectors = np.linalg.eigh(rbf(landmarks, landmarks, gamma).astype(float))
    kept = values > 1e-6 * values[-1]
    return vectors[:, kept] / np.sqrt(values[kept])


@cached
def _mean_features(bags: Bags, landmarks: np.ndarray, gamma: float) -> np.ndarray:
    """Each bag's mean of φ, scaled to length 1."""
    features = _mean_similarity(bags, landmarks, gamma) @ _whitening(landmarks, gamma)
    return features / np.linalg.norm(features, axis=1, keepdims=True)


@cached
def _mean_similarity(bags: Bags, landmarks: np.ndarray, gamma: float) -> np.ndarray:
    """Bags by landmarks: the mean of exp(-γ‖x-z‖²) over the bag."""
    sums, distances = np.zeros((len(bags), len(landmarks))), distances_to(landmarks)
    for rows, touched, by_bag in _tiles(bags):
        progress.step()
        sums[touched] += by_bag @ decay(distances(bags.instances[rows]), gamma)
    return sums / bags.sizes[:, None]


@dataclass(frozen=True)
class Abundances:
    """How much of a bag lies around each of some random instances, on a log scale: log(1 + 10·share / usual share).

    The set kernel weighs a region by its size, so a rare population is lost among the changes in the common ones.
    On a log scale it is the largest change of all.
    """

    centres: np.ndarray
    gamma: float
    usual: np.ndarray

    @classmethod
    def fit(cls, bags: Bags, sharpness: float) -> Self:
        """γ is `sharpness` over the typical squared radius of a region that holds a fiftieth of the instances."""
        centres = bags.instances[sample_of(len(bags.instances), REGIONS)]
        radii = np.sort(squared_distances(centres, centres), axis=1)[:, min(1 + len(centres) // 50, len(centres) - 1)]
        gamma = sharpness / max(float(np.median(radii)), 1e-3 * median_squared_distance(centres))
        return cls(centres, gamma, _mean_similarity(bags, centres, gamma).mean(axis=0))

    def __call__(self, bags: Bags) -> np.ndarray:
        return np.log1p(10 * _mean_similarity(bags, self.centres, self.gamma) / self.usual)

    def by_instance(self, instances: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The mean of the regions' `weights` around each instance."""
        sums = rbf_sums(instances, self.centres, np.column_stack([weights, np.ones(len(weights))]), (self.gamma,))
        return sums[:, :-1] / sums[:, -1:]


@cached
def set_kernel(a: Bags, b: Bags, gamma: float) -> np.ndarray:
    """k(A,B) / √(k(A,A)·k(B,B)), where k sums exp(-γ‖x-x'‖²) over all pairs of the two bags' instances."""
    if len(a) == len(a.instances) and len(b) == len(b.instances):
        return rbf(a.instances, b.instances, gamma)
    kernel = np.zeros((len(a), len(b)), np.float32)
    same = digest(a) == digest(b)
    tiles = list(_tiles(a))
    for j, (columns, b_bags, b_sum) in enumerate(_tiles(b)):
        distances = distances_to(b.instances[columns])
        for i, (rows, a_bags, a_sum) in enumerate(tiles[: j + 1] if same else tiles):
            progress.step()
            sums = (b_sum @ (a_sum @ decay(distances(a.instances[rows]), gamma)).T).T
            kernel[a_bags, b_bags] += sums
            if same and i < j:
                kernel[b_bags, a_bags] += sums.T
    a_norms = np.sqrt(kernel.diagonal()) if same else _norms(a, gamma)
    kernel /= a_norms[:, None]
    kernel /= a_norms if same else _norms(b, gamma)
    return kernel


def _tiles(bags: Bags) -> Iterator[tuple[slice, slice, sparse.csr_array]]:
    """Runs of TILE instances, each with the bags that it touches and the matrix that sums it by bag."""
    owners = bags.owner
    for start in range(0, len(owners), TILE):
        owner = owners[start : start + TILE]
        firsts = np.searchsorted(owner, np.arange(owner[0], owner[-1] + 2))
        by_bag = sparse.csr_array((np.ones(len(owner), np.float32), np.arange(len(owner)), firsts))
        yield slice(start, start + TILE), slice(owner[0], owner[-1] + 1), by_bag


@cached
def _norms(bags: Bags, gamma: float) -> np.ndarray:
    """√k(B,B) for each bag."""
    sums, several = np.ones(len(bags), np.float32), np.flatnonzero(bags.sizes > 1)
    runs = np.cumsum(bags.sizes[several]) // TOGETHER
    for run in np.unique(runs):
        some = bags[chosen := several[runs == run]]
        member_of = np.eye(len(some))[some.owner]
        sums[chosen] = (rbf_sums(some.instances, some.instances, member_of, (gamma,)) * member_of).sum(axis=0)
    return np.sqrt(sums)
