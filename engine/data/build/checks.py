"""What a user should know about a data set before trusting a score on it."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
from scipy import sparse

from ...algorithms.copies import sample_hashes
from ...algorithms.scales import scale_difference
from ...errors import Message
from ..cells.headings import names_people
from ..cells.levels import levels
from ..dataset import Dataset
from ..formats.grid import spread
from ..receipt import Receipt, count, some
from ..recipe import SCALES

TOO_LARGE = 1e150  # squares, and sums of them, overflow near 1e308
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|mär|mrz|okt|dez)"
_DAY_AND_MONTH = re.compile(rf"(?i)(\d\d?[-. ]+{_MONTH}([- ]\d+)?|{_MONTH}-\d\d)( #\d+)?")
_FULL_DATE = re.compile(
    r"((19|20)\d\d[-/]\d\d[-/]\d\d( 00:00:00)?|\d\d?[./]\d\d?[./](19|20)\d\d|(3[6-9]|4[0-7])\d{3})( #\d+)?"
)


def _rare_labels(dataset: Dataset) -> list[str]:
    positives = (dataset.Y == 1).sum(axis=0)
    if not dataset.labelled.any():
        return ["No sample has a known label, so nothing can be learned or scored yet."]
    unit = "positive" if dataset.kind.multilabel else "sample"
    rare = [f"{name} ({count(n, unit)})" for name, n in zip(dataset.label_names, positives, strict=True) if n < 2]
    notes = [f"Too rare to learn or to score reliably: {some(rare, 30)}."] if rare else []
    if not dataset.kind.multilabel and (positives > 0).sum() == 1:
        notes.append("Only one class is known, so there is nothing to tell it from.")
    return notes


def _duplicates(dataset: Dataset) -> list[str]:
    distinct = len(np.unique(sample_hashes(dataset.X, dataset.bags)))
    if distinct == dataset.n_samples:
        return []
    return [
        f"Only {distinct:,} of the {dataset.n_samples:,} samples are distinct. Identical copies stay on one side of "
        "every split, so that no sample is tested on its own duplicate."
    ]


def _features(dataset: Dataset) -> list[str]:
    X: Any = dataset.X
    if sparse.issparse(X):
        stored = np.zeros(X.shape[1], dtype=bool)
        stored[X.indices] = True
        zero = some(dataset.feature_names[j] for j in np.flatnonzero(~stored))
        return [f"Zero in every sample, so of no use: {zero}."] if zero else []
    low, high = np.fmin.reduce(dataset.X), np.fmax.reduce(dataset.X)
    kinds = {
        "Empty in every sample, so of no use": np.isnan(low),
        "Constant, so of no use": low == high,
        "Values too large to square (beyond 1e150) may be typing errors; check": np.fmax(-low, high) > TOO_LARGE,
    }
    return [
        f"{what}: {some(dataset.feature_names[j] for j in np.flatnonzero(which))}."
        for what, which in kinds.items()
        if which.any()
    ]


def _block(X: Any, rows: Sequence[int] | np.ndarray, columns: np.ndarray) -> np.ndarray:
    if not sparse.issparse(X):
        return X[np.ix_(np.asarray(rows, int), columns)]
    return X[rows][:, columns].toarray() if len(columns) else np.empty((len(rows), 0))


def _one_value_per_group(X: np.ndarray, groups: Sequence[np.ndarray]) -> np.ndarray:
    """The columns that are constant within each group of rows, and not over all."""
    columns = np.flatnonzero(np.ptp(_block(X, [group[0] for group in groups], np.arange(X.shape[1])), axis=0) > 0)
    for size in (5, 100, None):  # a few rows rule out nearly all
        for group in groups:
            values = _block(X, group[:size], columns)
            columns = columns[(values == values[0]).all(axis=0)]
    return columns


def _copies_of_labels(dataset: Dataset) -> list[str]:
    if dataset.kind.multilabel:
        partitions = [[column == 1, column == 0] for column in dataset.Y.T]
    else:
        partitions = [[column == 1 for column in dataset.Y.T if (column == 1).any()]]
    found: set[int] = set()
    for groups in ([np.flatnonzero(group) for group in partition] for partition in partitions):
        if sum(len(group) >= 5 for group in groups) > 1:
            found.update(_one_value_per_group(dataset.sample_features, groups).tolist())
    if not found:
        return []
    told = f"These features match the labels exactly: {some(dataset.feature_names[j] for j in sorted(found))}."
    return [Message(f"{told} If they are the labels in another form, set them aside.", "--ignore")]


def _row_order(dataset: Dataset) -> list[str]:
    """In a table that is sorted by class, whatever rises from row to row gives the class away."""
    classes = dataset.Y[dataset.labelled].argmax(axis=1) if dataset.label_names else []
    if dataset.bags is not None or len(classes) < 20 or np.count_nonzero(np.diff(classes)) >= len(dataset.label_names):
        return []
    every = range(dataset.X.shape[1])
    columns = np.array(sorted({*every[:50], *every[-50:]}))
    steps = np.diff(_block(dataset.X, spread(range(dataset.X.shape[0]), 500), columns), axis=0)
    if not len(found := columns[(steps > 0).all(axis=0) | (steps < 0).all(axis=0)]):
        return []
    listed = some(dataset.feature_names[j] for j in found)
    told = f"The rows are sorted by class, and these features follow the rows' order: {listed}."
    return [Message(f"{told} Unless they are measurements, set them aside.", "--ignore")]


def _few_people(dataset: Dataset) -> list[str]:
    """Too few to be kept apart in every split, so they are not the group, and the user should know."""
    found = {name: set(levels(cells)) - {""} for name, cells in dataset.annotations.items() if names_people(name)}
    return [
        f"{name} has only {len(people)} values, too few to keep apart by default. Scores then hold for these "
        f"{len(people)}, not for a new {name}. To test on unseen ones, make it the batch or the group."
        for name, people in found.items()
        if dataset.groups is None and len(people) in (2, 3)
    ]


def _as_excel_shows(name: str) -> str:
    try:
        day = date.fromisoformat(name[:10])
    except ValueError:
        return name
    return f"{name} ({day.day}-{day:%b})"


def _dates(dataset: Dataset) -> list[str]:
    def among(names: Sequence[str]) -> list[str]:
        found = [name for name in names if _DAY_AND_MONTH.fullmatch(name) or _FULL_DATE.fullmatch(name)]
        return found if found and 2 * sum(name[:1].isalpha() for name in names) > len(names) else []

    if not (found := among(dataset.feature_names) + among(dataset.ids)):
        return []
    return [
        f"These names look like genes that Excel turned into dates: {some(map(_as_excel_shows, found), 30)}. They are "
        "kept as they are, since the gene cannot be told from the date: 1-Mar may be MARCH1 or MARC1."
    ]


def check(dataset: Dataset, receipt: Receipt) -> None:
    for text in (*_copies_of_labels(dataset), *_row_order(dataset), *_dates(dataset)):
        receipt.warn(text, "features")
    for text in _few_people(dataset):
        receipt.warn(text, "groups", "group")
    for text in _rare_labels(dataset):
        (receipt.warn if dataset.label_names else receipt.say)(text, "labels")
    for text in (*_duplicates(dataset), *_features(dataset)):
        receipt.say(text, "features")


def _scale(steps: Sequence[str]) -> set[str]:
    return {*SCALES} & {*steps}


def other_scale(first: Dataset, second: Dataset) -> str:
    """In what the second file's values are unlike the first one's, or nothing."""
    columns = np.arange(first.X.shape[1])[:: max(1, first.X.shape[1] // 2000)]
    difference = scale_difference(*(_block(X, spread(range(X.shape[0]), 500), columns) for X in (first.X, second.X)))
    if difference or not (first.recipe and second.recipe):
        return difference
    trained, new = first.recipe.transform, second.recipe.transform
    centred = np.median(np.abs(np.asarray(second.X[:, columns].mean(axis=0)))) < 0.1 / np.sqrt(second.X.shape[0])
    if trained.kind == new.kind == "z-scores" and centred and second.X.shape[0] > 10:
        return "it was z-scored on its own samples, which takes out whatever sets them apart from the training data"
    if _scale(trained.suggested) & {*new.steps} and not _scale(new.suggested) and new.kind != "counts":
        return "the training file held raw values, and these do not look raw"
    raw = new.kind == "counts" != trained.kind and _scale(new.suggested) and not _scale(trained.suggested + new.steps)
    return "it holds raw counts, and the training file does not" if raw else ""


def check_fit(first: Dataset, second: Dataset, receipt: Receipt) -> None:
    if first.pairs is None and (difference := other_scale(first, second)):
        receipt.warn(
            f"{second.name} seems to be on another scale: {difference}. One file may hold logarithms, or other units. "
            "Predictions mean little until both are prepared alike.",
            "features",
        )
