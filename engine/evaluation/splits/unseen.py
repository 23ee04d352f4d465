"""Proteins with no homologue in training, or pairs of two of them. Without sequences, a protein goes by its name."""

import numpy as np

from ...data.dataset import Dataset
from ...data.proteins.families import can_align, family_numbers
from ...errors import HalflabelError
from .folds import SPLIT as FOLDS
from .random import random_part
from .samples import Part, Samples, protein_numbers
from .split import Sizes, Split


def _holding_out(samples: Samples, proteins: np.ndarray) -> Part | None:
    """Test on pairs of two of these proteins (a mask), and train on pairs of none. None if a side has no label."""
    held = proteins[samples.marks]
    test = held.all(axis=1) & samples.labelled
    train = ~held.any(axis=1) & ~np.isin(samples.units, samples.units[test])
    return Part(np.flatnonzero(train), np.flatnonzero(test)) if test.any() and samples.labelled[train].any() else None


def unseen_part(samples: Samples, sizes: Sizes, rng: np.random.Generator) -> list[Part]:
    if samples.marks.shape[1] == 1:
        return random_part(samples, sizes, rng)  # every split keeps single proteins by family
    # Holding out the share p of the proteins leaves about p² of the pairs to test and (1-p)² to train.
    p = np.sqrt(sizes.test_size) / (np.sqrt(sizes.test_size) + np.sqrt(1 - sizes.test_size))
    count = samples.marks.max() + 1
    for _ in range(20):
        if part := _holding_out(samples, rng.permutation(count) < p * count):
            return [part]
    raise HalflabelError("The pairs share too many proteins for an unseen-protein split. Use a random split.")


def protein_folds(samples: Samples, sizes: Sizes, rng: np.random.Generator) -> list[Part]:
    if samples.marks.shape[1] == 1:
        return FOLDS.divide(samples, sizes, rng)
    fold = rng.permutation(samples.marks.max() + 1) % sizes.folds
    return [part for number in range(sizes.folds) if (part := _holding_out(samples, fold == number))]


def why_not(dataset: Dataset) -> str | None:
    if dataset.pairs is None and dataset.proteins is None:
        return "The unseen split is for protein pairs or sequences, and this data set has none."
    return None


def _proteins(dataset: Dataset) -> np.ndarray:
    if dataset.pairs is not None and not can_align(dataset):
        return protein_numbers(dataset.pairs)
    return family_numbers(dataset)


SPLIT = Split(
    key="unseen",
    label="unseen proteins",
    tested_on="proteins, or pairs of two proteins, that were kept out of training",
    divide=unseen_part,
    inner=protein_folds,
    options=("test_size",),
    why_not=why_not,
    goes_by=_proteins,
)
