"""A data set without its labels."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from ... import progress
from ...algorithms.bags import Bags
from ...algorithms.embedding import Embedding, embed
from ...cache import digest, remember
from ...data.dataset import Dataset
from ...methods.baselines import BASELINES
from ..splits.samples import units
from .preprocessing import is_tame, preprocess, without_gaps


def baseline_inputs(dataset: Dataset) -> dict[str, np.ndarray]:
    """The fields of this data set that some baseline takes in place of the features, with names as numbers."""
    fields = {b.reads: getattr(dataset, b.reads) for b in BASELINES.values() if b.reads}
    return {
        name: np.unique(values, return_inverse=True)[1].reshape(len(values), -1)
        for name, values in fields.items()
        if values is not None
    }


@dataclass(frozen=True, eq=False)
class Features:
    key: str
    X: Any  # an array, or a sparse one
    bags: np.ndarray | None
    fields: dict[str, np.ndarray]  # what some baselines take in place of X
    units: np.ndarray
    multilabel: bool
    plain: bool  # one class per row: no bags, pairs or several labels
    imputation: str
    max_missing: float
    _held: dict[str, Any] = field(default_factory=dict, init=False, repr=False)  # it may be too large for the cache

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        kind = dataset.kind
        parts = (dataset.X, dataset.bags, baseline_inputs(dataset), units(dataset), kind.multilabel)
        rules = (not (kind.multilabel or kind.bags or kind.pairs), dataset.imputation, dataset.max_missing)
        progress.step()  # `units` has just read the whole table, and so will the digest
        return cls(digest(parts, rules), *parts, *rules)

    @property
    def sparse(self) -> bool:
        return issparse(self.X)

    @property
    def finite(self) -> Any:
        """Every row, unscaled, with the gaps filled from all of them."""
        if "finite" not in self._held:
            self._held["finite"] = (
                without_gaps(self.X) if self.sparse else self.matrix(np.arange(len(self.units)), "none")
            )
        return self._held["finite"]

    @property
    def by_sample(self) -> Any:
        """The same with one row for each sample: a bag stands as its mean."""
        return self.finite if self.bags is None else self.as_samples(self.finite).means()

    @property
    def embedding(self) -> Embedding:
        """The shape of all samples. A fit that sees every sample shares it."""
        if "embedding" not in self._held:
            self._held["embedding"] = embed(self.by_sample)
        return self._held["embedding"]

    def rows_of(self, samples: np.ndarray) -> np.ndarray:
        return samples if self.bags is None else np.flatnonzero(np.isin(self.bags, samples))

    def as_samples(self, X: np.ndarray) -> Any:
        return X if self.bags is None else Bags(X, np.flatnonzero(np.diff(self.bags, prepend=-1)))

    def matrix(self, train: np.ndarray, scaling: str) -> Any:
        """Every row, imputed and scaled by the statistics of the samples `train`. A sparse table is not scaled."""
        if self.sparse:
            return self.finite
        if scaling == "none" and remember(digest("tame", self.key), lambda: is_tame(self.X)):
            return self.X
        return remember(
            digest("prepared", self.key, train, scaling),
            lambda: preprocess(self.X, self.rows_of(train), scaling, self.imputation, self.max_missing),
        )

    def prepared(self, train: np.ndarray, scaling: str) -> np.ndarray | Bags:
        return self.as_samples(self.matrix(train, scaling))
