"""Putting the samples together: their names, labels, groups and features, and their bags."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np

from ...algorithms.copies import joined
from ...errors import HalflabelError
from ..cells.headings import NAME_PREFIX
from ..cells.levels import class_keys, codes, levels, spellings, within_classes
from ..cells.names import repeated, unique
from ..cells.numbers import GAP
from ..dataset import Dataset
from ..formats.table import Table, take
from ..receipt import Receipt, because, count, some
from ..recipe import Recipe
from ..roles import as_typed
from .features import feature_matrix
from .labels import label_matrix
from .transforms import MOST_MISSING


def _check_roles(table: Table, recipe: Recipe) -> None:
    keys, labels = recipe.keys, recipe.labels
    if len(keys.pair) == 1 or (keys.bag and (keys.pair or recipe.features is None)):
        raise HalflabelError(f"{table.file} needs two columns of protein names, and proteins cannot be bags.", "--pair")
    if recipe.batch in labels.columns:
        raise HalflabelError(f"{recipe.batch} cannot be both the batch and the label. Choose another.", "--batch")
    if clash := keys.columns.intersection(labels.columns):
        raise HalflabelError(f"{some(clash)} cannot both name the samples and be their label. Choose another.")
    if labels.form != "classes" and (keys.bag or keys.pair):
        raise HalflabelError(f"{table.file}: bags and pairs take one class each. Choose one label column.", "--target")


def _say_labels(table: Table, recipe: Recipe, receipt: Receipt) -> None:
    targets, features = recipe.labels.columns, recipe.features
    receipt.choose("target", list(targets), table.headings)
    second_file = features is not None and features.spelled is not None
    said = second_file or "target" in receipt.roles or table.hints.target is not None
    if targets and said:
        receipt.say(f"Labels are {some(targets)}.", "labels")
    elif targets:
        receipt.say(
            f"Guessed that the labels are {some(targets)}{because(recipe.labels.reason)}.", "labels", "--target"
        )
    elif features and not second_file:  # a bare list of pairs means that they interact
        receipt.warn(
            "No labels were found. Choose the column that holds them, or add a sample sheet.", "labels", "target"
        )
    if NAME_PREFIX in table.derived and not (targets or said):
        receipt.warn(
            f"The names suggest the classes {some(dict.fromkeys(table.cells(NAME_PREFIX)))}. "
            f"To use them, choose {NAME_PREFIX} as the labels.",
            "labels",
            "target",
            f"--target {NAME_PREFIX}",
        )


def _groups(table: Table, recipe: Recipe, receipt: Receipt) -> np.ndarray | None:
    name, labels = recipe.group, recipe.labels
    receipt.choose("group", name, table.headings)
    if not name:
        return None
    cells = table.cells(name)
    examples = some(dict.fromkeys(cells), 3)
    if recipe.group_is_sure:
        told = f"Samples with the same {name} ({examples}) stay on one side of every split"
        receipt.say(f"{told}{because(recipe.group_reason)}.", "groups", "--group" if recipe.group_reason else "")
    else:
        receipt.warn(
            f"Are these {len(cells):,} samples replicates of {len(set(cells)):,} subjects? It looks so from {name} "
            f"({examples}){because(recipe.group_reason)}. Split up, replicates flatter every score, so for now they "
            "stay on one side of every split. Confirm that, or say that they are independent.",
            "groups",
            "group",
            f"--group {as_typed([name])} or --group=",
        )
    could_be_bags = not (table.samples or recipe.keys.bag or recipe.keys.pair) and len(cells) >= 10 * len(set(cells))
    one_label = could_be_bags and name not in table.derived and len(labels.columns) == 1
    if one_label and within_classes(cells, class_keys(table.cells(labels.columns[0]), labels)):
        offer = f"To predict a whole {name}, not its rows, make it the bag."
        receipt.say(f"Each {name} has one class. {offer}", "groups", "--bag")
    return codes(levels(cells))


def _batches(table: Table, name: str, receipt: Receipt) -> np.ndarray | None:
    receipt.choose("batch", name, table.headings)
    if not name:
        return None
    cells = table.cells(name)
    spelled = spellings(cells)
    batches = [spelled.get(key, "unknown") for key in levels(cells)]
    receipt.say(f"The batches are in {name} ({some(sorted(set(batches)), 4)}). They are never a feature.", "groups")
    return np.array(batches)


def _without_blanks(table: Table, recipe: Recipe, receipt: Receipt) -> Table:
    if recipe.blanks or "keep_blanks" in receipt.roles:
        receipt.choose("keep_blanks", False)
    if not recipe.blanks:
        return table
    names = table.sample_names(recipe.keys.id) or list(map(table.place, range(len(table))))
    listed = some(take(names, recipe.blanks))
    receipt.say(f"Left out as blanks or quality controls, which are no classes: {listed}.", "labels", "--keep-blanks")
    return table.without_samples(recipe.blanks)


def _sample_names(table: Table, recipe: Recipe, receipt: Receipt) -> list[str]:
    keys = recipe.keys
    if keys.id and not keys.bag:
        receipt.say(f"Sample names are in {keys.id}.", "layout")
    elif keys.pair:
        receipt.say(f"Each row is a pair of {keys.pair[0]} and {keys.pair[1]}.", "layout")
    ids = table.sample_names(keys.id) or [""] * len(table)
    if recipe.labels.columns == (NAME_PREFIX,) and ids == table.cells(NAME_PREFIX):  # classes in place of names
        return [f"{name} {number}" for number, name in enumerate(ids, 1)]
    return [name or f"row {number}" for number, name in enumerate(ids, 1)]


def _annotations(table: Table, recipe: Recipe, receipt: Receipt) -> dict[str, tuple[str, ...]]:
    """The facts on each sample that are neither its name, its labels nor features."""
    used = {*recipe.keys.columns, *recipe.labels.columns}
    facts = list(table.about) if recipe.features else [*table.names, *table.about]
    if unused := [name for name in facts if name not in used and name not in (recipe.group, recipe.batch)]:
        receipt.say(f"Not used as labels or features: {some(unused)}.", "features")
    reasons = recipe.features.set_aside if recipe.features else {}
    aside = [n for n in reasons if reasons[n] in ("label", "annotation") or table.textual[table.positions[n]]]
    names = [name for name in dict.fromkeys([*facts, *aside, recipe.group, recipe.batch]) if name and name not in used]
    return {name: tuple(cell.replace(GAP, "; ") for cell in table.cells(name)) for name in names}


def _symbols(table: Table, recipe: Recipe) -> tuple[str, ...] | None:
    """Each feature's gene symbol, or nothing in its place."""
    if table.hints.symbols is None or recipe.features is None:
        return None
    symbol_of = dict(zip(table.names, table.hints.symbols, strict=True))
    spelled = recipe.features.spelled or {}
    return tuple(symbol_of.get(spelled.get(name, name), "") for name in recipe.features.names)


def _as_bags(dataset: Dataset, table: Table, bag: str, receipt: Receipt) -> Dataset:
    cells = table.cells(bag)
    if "" in cells:
        raise HalflabelError(f"{table.file}, {table.place(cells.index(''))} has no {bag}. Name its bag.")
    numbers = codes(cells)
    order = np.argsort(numbers, kind="stable")
    starts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
    ids = take(cells, order[starts].tolist())
    for what, values in (("labels", dataset.Y), ("groups", dataset.groups)):
        if values is not None and values.size:
            low, high = (f.reduceat(values[order].reshape(len(order), -1), starts) for f in (np.fmin, np.fmax))
            if mixed := [ids[index] for index in np.flatnonzero((low < high).any(axis=1))]:
                raise HalflabelError(
                    f"{table.file}: the rows of the bag {some(mixed, 3)} have different {what}, but a bag has one. "
                    "Make them agree or, if each row is a sample of its own, make it the group and not the bag.",
                    "--group",
                )
    receipt.say(f"{count(len(cells), 'row')} form {count(len(ids), 'bag')}, by {bag}.", "layout")
    Y = np.fmax.reduceat(dataset.Y[order], starts) if dataset.Y.size else dataset.Y[starts]
    firsts = dataset.rows(order[starts])
    firsts = replace(firsts, file_rows=np.asarray(dataset.file_rows)[order])
    return replace(firsts, task="bags", X=dataset.X[order], Y=Y, ids=tuple(ids), bags=numbers[order])


def _with_pairs(dataset: Dataset, table: Table, pair: tuple[str, ...]) -> Dataset:
    sides = np.array([table.cells(name) for name in pair]).T
    if (sides == "").any():
        raise HalflabelError(f"{table.file}, {table.place(np.argwhere(sides == '')[0, 0])} lacks a protein. Name both.")
    return replace(dataset, task="pairs", pairs=sides)


def dataset_of(table: Table, recipe: Recipe, receipt: Receipt) -> Dataset:
    """From a table with a row per sample and its sheets joined. Features of proteins are added later."""
    _say_labels(table, recipe, receipt)
    _check_roles(table, recipe)
    table = _without_blanks(table, recipe, receipt)
    Y, label_names = label_matrix(table, recipe.labels, receipt)
    groups = _groups(table, recipe, receipt)
    X = feature_matrix(table, recipe, receipt) if recipe.features else np.empty((len(table), 0))
    ids = _sample_names(table, recipe, receipt)
    if not recipe.keys.bag and (twice := repeated(ids)):
        receipt.say(
            f"Samples that share a name are kept apart as NAME #2, but never split up: {some(twice)}.", "groups"
        )
        groups = codes(ids) if groups is None else joined([groups, codes(ids)])
    dataset = Dataset(
        name=PurePath(table.file).stem,
        task="classes" if recipe.labels.form == "classes" else "multilabel",
        X=X,
        Y=Y,
        ids=tuple(unique(ids)),
        feature_names=tuple(unique(recipe.features.names)) if recipe.features else (),
        label_names=label_names,
        groups=groups,
        test=table.test,
        annotations=_annotations(table, recipe, receipt),
        symbols=_symbols(table, recipe),
        batches=_batches(table, recipe.batch, receipt),
        imputation="low" if "impute-low" in recipe.transform.steps else "median",
        max_missing=MOST_MISSING if "drop-missing" in recipe.transform.steps else 1.0,
        recipe=recipe,
        file_rows=np.delete(np.arange(len(table) + len(recipe.blanks)), list(recipe.blanks)),
    )
    if recipe.keys.bag:
        return _as_bags(dataset, table, recipe.keys.bag, receipt)
    return _with_pairs(dataset, table, recipe.keys.pair) if recipe.keys.pair else dataset
