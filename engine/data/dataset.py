"""A data set as the engine understands it, whatever file it came from."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse

from .. import progress
from ..algorithms.copies import canonical_bytes
from ..cache import digest
from ..tasks import TASKS, Task, TaskKind
from .cells.headings import map_axis
from .cells.numbers import parse
from .proteins.protein_set import ProteinSet
from .recipe import Recipe


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and partly known labels. A sample is a row of `X`, except for bags: there it is a bag."""

    name: str
    task: Task
    X: np.ndarray  # float64, rows by features; NaN is missing. Past the dense limit, a float32 csr_array.
    Y: np.ndarray  # float64, samples by labels: 1, 0 or NaN (unknown). Classes are one-hot.
    ids: tuple[str, ...]  # one per sample, all different
    feature_names: tuple[str, ...]  # all different
    label_names: tuple[str, ...]
    bags: np.ndarray | None = None  # for each row of X, its sample's number; never decreasing
    groups: np.ndarray | None = None  # for each sample, a number; equal numbers stay on one side of a split
    pairs: np.ndarray | None = None  # samples by 2, the proteins' names
    test: np.ndarray | None = None  # for each sample, whether the given split tests on it
    positive: int = 1  # of two classes, the one that sensitivity and precision speak of
    notes: tuple[str, ...] = ()  # the receipt: plain sentences on what was read, joined, set aside or repaired
    sources: tuple[str, ...] = ()  # `load(*sources, **roles)` reads it again
    roles: Mapping[str, Any] = field(default_factory=dict)
    annotations: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # text per sample; never features
    batches: np.ndarray | None = None  # for each sample, the name of its batch
    symbols: tuple[str, ...] | None = None  # for each feature, its gene symbol
    imputation: Literal["median", "low"] = "median"  # how gaps are filled, inside each split
    max_missing: float = 1.0  # features missing in a greater share of a split's training rows are dropped
    cautions: tuple[str, ...] = ()  # those of the notes that are to be checked
    recipe: Recipe | None = None  # how the files were read, so that others can be read alike
    proteins: ProteinSet | None = None  # if the features come from proteins
    file_rows: np.ndarray | None = None  # for each row of X, its place among the samples of the one main file

    @property
    def kind(self) -> TaskKind:
        return TASKS[self.task]

    @property
    def n_samples(self) -> int:
        return len(self.Y)

    @property
    def labelled(self) -> np.ndarray:
        """For each sample, whether any of its labels is known."""
        return ~np.isnan(self.Y).all(axis=1)

    def rows(self, rows: Sequence[int] | np.ndarray) -> Self:
        """Only these samples. Not for bags, whose rows of `X` are instances."""
        rows = np.asarray(rows, dtype=int)
        arrays = {name: getattr(self, name) for name in ("X", "Y", "groups", "pairs", "test", "batches", "file_rows")}
        return replace(
            self,
            ids=tuple(self.ids[row] for row in rows),
            annotations={name: tuple(cells[row] for row in rows) for name, cells in self.annotations.items()},
            **{name: values[rows] for name, values in arrays.items() if values is not None},
        )

    @cached_property
    def sample_features(self) -> np.ndarray:
        """One row per sample: `X`, or each bag's mean over the values it has."""
        if self.bags is None:
            return self.X
        if sparse.issparse(self.X):
            shares = (1 / np.bincount(self.bags)[self.bags]).astype(self.X.dtype)
            return (sparse.csr_array((shares, (self.bags, np.arange(len(shares))))) @ self.X).toarray().astype(float)
        starts = np.flatnonzero(np.diff(self.bags, prepend=-1))
        present = np.isfinite(self.X)
        counts = np.add.reduceat(present, starts, dtype=float)
        return np.add.reduceat(np.where(present, self.X, 0), starts) / np.where(counts > 0, counts, np.nan)

    @property
    def map_columns(self) -> list[str]:
        """The annotations that are coordinates on a map of the file's own."""
        return list(filter(map_axis, self.annotations))

    @cached_property
    def maps(self) -> dict[str, np.ndarray]:
        """The file's own UMAP and t-SNE, each samples by 2. A sample that is not on one has NaN."""
        axes = {map_axis(name): self.annotations[name] for name in reversed(self.map_columns)}
        return {
            kind: np.hstack([parse(axes[kind, axis], 1, "point")[0] for axis in "12"])
            for kind in ("UMAP", "t-SNE")
            if self.bags is None and (kind, "1") in axes and (kind, "2") in axes
        }

    @property
    def fingerprint(self) -> str:
        """A hash of everything that a result depends on. Run files store it, so it must never change."""
        # Not a cached_property, whose lock on Python 3.11 would make all users wait for one large matrix.
        return vars(self).get("fingerprint") or vars(self).setdefault("fingerprint", self._hash())

    @property
    def key(self) -> str:
        """The fingerprint, joined with what only figures and findings depend on."""
        if "key" not in vars(self):
            vars(self)["key"] = digest(self.fingerprint, self.annotations, self.symbols)
        return vars(self)["key"]

    def _hash(self) -> str:
        facts: list[Any] = [self.task, self.ids, self.feature_names, self.label_names, int(self.positive)]
        facts += [None if a is None else a.astype(int).tolist() for a in (self.bags, self.groups, self.test)]
        facts += [None if self.pairs is None else self.pairs.tolist()]
        # Later fields count only where they are used, which keeps the fingerprints of earlier run files.
        if self.batches is not None:
            facts.append({"batches": self.batches.tolist()})
        if (self.imputation, self.max_missing) != ("median", 1.0):
            facts.append({"imputation": self.imputation, "max_missing": float(self.max_missing)})
        state = sha256(json.dumps(facts, separators=(",", ":")).encode())
        for matrix in (self.X, self.Y):
            for block in canonical_bytes(matrix):
                progress.step()
                state.update(block)
        return state.hexdigest()
