"""What a split may look at, and which samples must stay on one side of it."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ... import progress
from ...algorithms.copies import joined, sample_hashes
from ...cache import digest, remember
from ...data.dataset import Dataset
from ...data.proteins.families import single_families
from ...errors import HalflabelError
from ...methods.base import class_numbers


class Part(NamedTuple):
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Samples:
    units: np.ndarray
    Y: np.ndarray
    multilabel: bool
    marks: Any = None  # a row per sample of whatever else the split goes by, such as its proteins

    @classmethod
    def of(cls, dataset: Dataset, Y: np.ndarray, marks: np.ndarray | None = None) -> Self:
        return cls(units(dataset), Y, dataset.kind.multilabel, marks)

    @property
    def labelled(self) -> np.ndarray:
        return ~np.isnan(self.Y).all(axis=1)

    def strata(self, rng: np.random.Generator) -> list[np.ndarray]:
        """The units that hold a label, class by class, in random order."""
        labelled = np.flatnonzero(self.labelled)
        found, first = np.unique(self.units[labelled], return_index=True)
        if len(found) < 2:
            raise HalflabelError(
                "All labelled samples are copies of one another, or in one group or protein family, so none can be "
                "set aside to test on. Check the group column, and that the features differ between samples."
            )
        classes = np.zeros(len(found)) if self.multilabel else class_numbers(self.Y)[labelled[first]]
        return [rng.permutation(found[classes == number]) for number in np.unique(classes)]

    def testing(self, held_out: np.ndarray) -> Part:
        """Test on the labelled ones of the samples `held_out`, a mask, and train on the others."""
        return Part(np.flatnonzero(~held_out), np.flatnonzero(held_out & self.labelled))


def units(dataset: Dataset) -> np.ndarray:
    """A number per sample, equal for samples that must stay together: copies, one group, one pair, homologues."""
    families = single_families(dataset)

    def find() -> np.ndarray:
        ties = [tie for tie in (sample_hashes(dataset.X, dataset.bags), dataset.groups, families) if tie is not None]
        if dataset.pairs is not None:
            ties.append(np.sort(protein_numbers(dataset.pairs), axis=1) @ [2 * dataset.n_samples, 1])
        return joined(ties)

    progress.step()  # even to find them in the cache reads the whole table
    return remember(digest("units", dataset.X, dataset.bags, dataset.groups, dataset.pairs, families), find)


def protein_numbers(pairs: np.ndarray) -> np.ndarray:
    return pd.factorize(pairs.ravel())[0].reshape(-1, 2)
