"""A data set's proteins by family, so that homologues can be kept on one side of a split."""

from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd

from ...algorithms.copies import joined
from ...algorithms.proteins import homology
from ...errors import HalflabelError
from ..dataset import Dataset
from ..receipt import Receipt, count
from ..roles import flag


def has_sequences(dataset: Dataset) -> bool:
    return bool(dataset.proteins and dataset.proteins.sequences)


def can_align(dataset: Dataset) -> bool:
    """The aligner comes with the base install only where it is published ready built."""
    return has_sequences(dataset) and find_spec("pyopal") is not None


def protein_names(dataset: Dataset) -> np.ndarray:
    """Samples by their one or two proteins."""
    return np.array(dataset.ids, dtype=object)[:, None] if dataset.pairs is None else dataset.pairs


def sequences_of(dataset: Dataset) -> dict[str, str]:
    """Those that its samples use."""
    known = dataset.proteins.sequences if dataset.proteins else {}
    return {name: known[name] for name in pd.unique(protein_names(dataset).ravel()).tolist() if name in known}


def family_numbers(dataset: Dataset) -> np.ndarray:
    """`protein_names` as numbers from 0, equal within a family. The first call aligns, which takes a while."""
    assert dataset.proteins
    sequences, names = sequences_of(dataset), protein_names(dataset)
    family = dict(zip(sequences, homology.families(list(sequences.values()), dataset.proteins.identity), strict=True))
    places, distinct = pd.factorize(names.ravel())
    keys = np.array([family.get(name, name) for name in distinct.tolist()], dtype=object)
    return pd.factorize(keys)[0][places].reshape(names.shape)


def single_families(dataset: Dataset) -> np.ndarray | None:
    """Each sample's family, if the samples are single proteins that can be aligned."""
    return family_numbers(dataset)[:, 0] if dataset.pairs is None and can_align(dataset) else None


def criterion(dataset: Dataset) -> str:
    assert dataset.proteins
    return f"{100 * dataset.proteins.identity:g}% identity over {homology.COVERAGE:.0%} of the shorter sequence"


def with_families_as_groups(dataset: Dataset, receipt: Receipt) -> Dataset:
    """If the user gave an identity. Pairs form a group if they join the same two families."""
    if not has_sequences(dataset):
        if asked := [role for role in ("descriptors", "model", "identity") if role in receipt.roles]:
            raise HalflabelError(f"{flag(asked[0])} needs protein sequences, and {dataset.name} has none. Omit it.")
        return dataset
    assert dataset.proteins
    if (identity := receipt.choose("identity", None)) is None:
        return dataset
    dataset = replace(dataset, proteins=replace(dataset.proteins, identity=identity))
    families = family_numbers(dataset)
    groups = np.unique(np.sort(families, axis=1), axis=0, return_inverse=True)[1].ravel()
    together = "Homologues" if dataset.pairs is None else "Pairs of the same two families"
    receipt.say(
        f"At {criterion(dataset)}, the proteins form {families.max() + 1:,} families. {together} stay on one "
        f"side of every split; the largest such group has {count(np.bincount(groups).max(), 'sample')}.",
        "proteins",
    )
    return replace(dataset, groups=groups if dataset.groups is None else joined([groups, dataset.groups]))
