"""A second file beside the first: on the same labels, or stacked under it as its test part."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ...errors import HalflabelError
from ..cells.levels import codes, level, levels, unspelled
from ..cells.names import unique
from ..dataset import Dataset
from ..proteins.protein_set import ProteinSet
from ..receipt import Receipt, count, some


def _key(name: str) -> str:
    return unspelled(level(name)) or name


def on_labels(dataset: Dataset, names: tuple[str, ...], multilabel: bool, receipt: Receipt) -> Dataset:
    """The data set with these labels. Other classes follow them, since a sample must never lose its own."""
    wanted = set(map(_key, names))
    foreign = tuple(name for name in dataset.label_names if _key(name) not in wanted)
    if foreign:
        receipt.warn(f"The training data lacks these labels, so they are never predicted: {some(foreign)}.", "labels")
    names += () if multilabel or dataset.kind.multilabel else foreign
    columns = {_key(name): column for name, column in zip(dataset.label_names, dataset.Y.T, strict=True)}
    columns |= dict(zip(dataset.label_names, dataset.Y.T, strict=True))
    says_no = not multilabel or (dataset.recipe is not None and dataset.recipe.labels.absent == "no")
    absent = np.where(dataset.labelled & says_no, 0.0, np.nan)
    Y = np.empty((dataset.n_samples, len(names)))
    for j, name in enumerate(names):
        Y[:, j] = columns.get(name, columns.get(_key(name), absent))
    if not multilabel:
        Y[~(Y == 1).any(axis=1)] = np.nan
    return replace(dataset, Y=Y, label_names=names)


def _groups(train: Dataset, test: Dataset, receipt: Receipt) -> np.ndarray | None:
    """If both parts name their groups, a group has one number in both."""
    if train.groups is None:
        return None
    first, second = (part.annotations.get(part.recipe.group) if part.recipe else None for part in (train, test))
    if first and second:
        groups = codes(levels(first + second))
    else:
        later = np.arange(test.n_samples) if test.groups is None else test.groups
        groups = np.append(train.groups, later + train.groups.max() + 1)
    if crossing := len(np.intersect1d(groups[: train.n_samples], groups[train.n_samples :])):
        receipt.warn(f"The two parts share {count(crossing, 'group')}, so scores on the given split flatter.", "groups")
    return groups


def stacked(top: Any, bottom: Any) -> Any:
    if sparse.issparse(top) or sparse.issparse(bottom):
        return sparse.vstack([sparse.csr_array(part, dtype=np.float32) for part in (top, bottom)], format="csr")
    return np.vstack([top, bottom])


def _proteins(train: Dataset, test: Dataset, ids: list[str]) -> ProteinSet | None:
    if not (train.proteins and test.proteins) or train.pairs is not None:
        return test.proteins  # a second list of pairs knows the first one's proteins too
    sequences = [*train.proteins.sequences.values(), *test.proteins.sequences.values()]
    return replace(train.proteins, sequences=dict(zip(ids, sequences, strict=True)))


def with_test_part(train: Dataset, test: Dataset, receipt: Receipt) -> Dataset:
    multilabel = train.kind.multilabel
    if train.test is not None or (test.kind.multilabel and not multilabel):
        raise HalflabelError(f"{test.name} cannot be the test part of {train.name}: it has one, or other labels.")
    seen = set(map(_key, train.label_names))
    names = train.label_names + tuple(name for name in test.label_names if _key(name) not in seen)
    train, test = (on_labels(part, names, multilabel, receipt) for part in (train, test))
    size, blank = train.n_samples, ("",) * test.n_samples
    numbered = test.ids == tuple(f"row {row + 1}" for row in range(test.n_samples))
    ids = tuple(f"row {size + row + 1}" for row in range(test.n_samples)) if numbered else test.ids
    later_batches = np.full(test.n_samples, test.name) if test.batches is None else test.batches
    trained = count(size, "sample")
    receipt.say(f"The given split trains on {trained} and tests on the {test.n_samples:,} of {test.name}.", "split")
    if shared := sorted(set(train.ids) & set(ids)):
        receipt.warn(
            f"These names are in both parts. If they are the same samples, scores flatter: {some(shared)}.", "groups"
        )
    return replace(
        train,
        X=stacked(train.X, test.X),
        Y=np.vstack([train.Y, test.Y]),
        ids=tuple(unique(train.ids + ids)),
        bags=None if train.bags is None or test.bags is None else np.append(train.bags, test.bags + size),
        pairs=None if train.pairs is None or test.pairs is None else np.vstack([train.pairs, test.pairs]),
        groups=_groups(train, test, receipt),
        proteins=_proteins(train, test, unique(train.ids + ids)),
        batches=None if train.batches is None else np.append(train.batches, later_batches),
        file_rows=None,
        test=np.arange(size + test.n_samples) >= size,
        annotations={name: cells + test.annotations.get(name, blank) for name, cells in train.annotations.items()},
    )
