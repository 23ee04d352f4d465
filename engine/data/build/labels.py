"""From label cells to a matrix of 1, 0 and unknown."""

import re

import numpy as np

from ...errors import HalflabelError
from ..cells.levels import NO, YES, as_list, class_keys, levels, spellings
from ..cells.names import unique
from ..cells.numbers import GAP
from ..formats.files import check_cells
from ..formats.table import Table
from ..receipt import Receipt, count, some
from ..recipe import Labels, Names

MAX_CLASSES = 500  # each is a model of its own in most methods
_MAY_MEAN_UNLABELLED = ("none", "nd", "unclassified", "undetermined", "indeterminate", "ni", "99", "-9")


def _fill_absent(Y: np.ndarray, labels: Labels, receipt: Receipt) -> None:
    """Fills the gaps of samples that have some term, where the file has no way of saying no."""
    if labels.absent == "no":
        Y[np.isnan(Y) & (Y == 1).any(axis=1, keepdims=True)] = 0
        receipt.warn(
            "Samples with no term at all are unlabelled. Otherwise an absent term counts as “no”: if it only means "
            "that nobody has looked, choose “unknown”.",
            "labels",
            "absent",
            "--absent unknown",
        )
    elif labels.absent:
        receipt.say("A term that is absent from a sample's list counts as unknown.", "labels")


def _terms(table: Table, labels: Labels, receipt: Receipt) -> tuple[np.ndarray, Names]:
    cells = table.cells(labels.columns[0])
    lists = [[term.strip() for term in re.split(f"[{labels.marks}{GAP}]", as_list(cell))] for cell in cells]
    every = [term for terms in lists for term in terms]
    names, key_of = spellings(every), dict(zip(every, levels(every), strict=True))
    check_cells(f"The label matrix of {table.file}", len(cells) * len(names))
    columns = {key: j for j, key in enumerate(names)}
    Y = np.full((len(cells), len(names)), np.nan)
    for row, terms in zip(Y, lists, strict=True):
        row[[columns[key] for key in map(key_of.get, terms) if key]] = 1
    receipt.say(f"{labels.columns[0]} lists terms, {count(len(names), 'different one')} in all.", "labels")
    return Y, tuple(names.values())


def _say_classes(labels: Labels, key_of: dict[str, str], names: dict[str, str], receipt: Receipt) -> None:
    target = labels.columns[0]
    if doubtful := [names[key] for key in _MAY_MEAN_UNLABELLED if key in names]:
        told = f"{some(doubtful)} is read as a class. If it means unlabelled, say so."
        receipt.warn(told, "labels", "unlabelled", f"--unlabelled {doubtful[0]}")
    respelled = [f"{cell} as {names[key]}" for cell, key in key_of.items() if key and names[key] not in (cell, key)]
    if respelled:
        told = f"Small differences in spelling make no new class: read {some(respelled)}."
        receipt.say(told, "labels", "--keep-class")
    if words := sorted(cell for cell, key in key_of.items() if not key and cell not in ("", "-1")):
        receipt.say(f"In {target}, these mean unlabelled: {some(words)}.", "labels", "--keep-class")


def _classes(table: Table, labels: Labels, receipt: Receipt) -> tuple[np.ndarray, Names]:
    target, cells = labels.columns[0], table.cells(labels.columns[0])
    if (twice := next((row for row, cell in enumerate(cells) if GAP in cell), None)) is not None:
        raise HalflabelError(
            f"The sample {(table.samples or table.column(0))[twice]} is listed with more than one "
            f"{target}: {some(cells[twice].split(GAP))}. Keep one, or read them as terms.",
            "--terms",
        )
    keys, every = class_keys(cells, labels), spellings(cells, labels.kept)
    doubted = [cell for cell, key in dict(zip(cells, keys, strict=True)).items() if cell and every.get(key) != cell]
    if doubted or labels.kept:
        receipt.choose("keep_class", [], [*doubted, *labels.kept])
    receipt.choose("unlabelled", list(labels.unlabelled), list(every.values()))
    present, known = set(keys), sum(map(bool, keys))
    names = {key: name for key, name in every.items() if key in present}
    if len(names) > max(10, known / 2):
        raise HalflabelError(
            f"{table.file}: {target} has {len(names):,} different values ({some(names.values(), 3)}) in "
            f"{known:,} samples, so it is a measurement or an ID. Choose a column of classes.",
            "--target",
        )
    if len(names) > MAX_CLASSES:
        raise HalflabelError(
            f"{table.file}: {target} has {len(names):,} classes; the limit is {MAX_CLASSES}. Merge the rare ones, or "
            "choose a coarser column.",
            "--target",
        )
    check_cells(f"The label matrix of {table.file}", len(cells) * len(names))
    _say_classes(labels, dict(zip(cells, keys, strict=True)), names, receipt)
    columns = {key: j for j, key in enumerate(names)}
    codes = np.array([columns.get(key, -1) for key in keys])[:, None]
    return np.where(codes < 0, np.nan, codes == np.arange(len(names))), tuple(names.values())


def _flags(table: Table, labels: Labels, receipt: Receipt) -> tuple[np.ndarray, Names]:
    keys = levels([cell for target in labels.columns for cell in table.cells(target)])
    meaning = {"": np.nan, "-1": np.nan, **dict.fromkeys(YES, 1.0), **dict.fromkeys(NO, 0.0)}
    if labels.minus_one == "class":
        meaning |= {"-1": 0.0, "0": np.nan}
        receipt.say("Among the labels, -1 means “no”" + (" and 0 unknown." if "0" in keys else "."), "labels")
    if (odd := next((place for place, key in enumerate(keys) if key not in meaning), None)) is not None:
        target, row = labels.columns[odd // len(table)], odd % len(table)
        raise HalflabelError(
            f"{table.file}, {table.place(row)}: {target} is {some([table.cells(target)[row]])}. With several "
            "label columns, each must hold 1, 0 or a blank. Mend the cell, or choose one column of classes."
        )
    Y = np.array([meaning[key] for key in keys]).reshape(-1, len(table)).T.copy()
    return Y, tuple(unique([re.sub("(?i)^label:", "", target) for target in labels.columns]))


def label_matrix(table: Table, labels: Labels, receipt: Receipt) -> tuple[np.ndarray, Names]:
    """A row per row of the table, and the labels' names."""
    if not labels.columns:
        return np.empty((len(table), 0)), ()
    terms = labels.form == "terms" if labels.marks else None
    for role, value in (("terms", terms), ("minus_one", labels.minus_one), ("absent", labels.absent)):
        if value is not None:
            receipt.choose(role, value)
    Y, names = {"classes": _classes, "terms": _terms, "flags": _flags}[labels.form](table, labels, receipt)
    if labels.minus_one == "unknown":
        told = f"In {some(labels.columns, 3)}, -1 means unlabelled. If it is a class, or means “no”, say so."
        receipt.warn(told, "labels", "minus_one", "--minus-one class")
    _fill_absent(Y, labels, receipt)
    return Y, names
