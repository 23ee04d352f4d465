"""From a table's feature columns to a matrix of numbers."""

from typing import Any

import numpy as np
from scipy import sparse

from ...errors import HalflabelError
from ..cells.levels import levels, without_unit
from ..cells.names import blocks, without_version
from ..formats.files import check_cells
from ..formats.sparse_table import SparseTable
from ..formats.table import Table
from ..receipt import Receipt, count, respellings, some
from ..recipe import FeatureColumns, Names, Recipe
from .layout import offer_setting_aside
from .transforms import fill_limits, transform

_REASONS = {
    ("label",): "Set aside, since they hold labels too and would give the answer away",
    ("annotation", "ignored"): "Set aside, not used as features",
    ("outside",): "Outside the feature block",
    ("artefact",): "Set aside as decoys, contaminants or site-only hits",
    ("text",): "Set aside as text that is neither numbers nor a few categories",
}


def _indicators(cells: list[str], categories: Names) -> np.ndarray:
    """A 0/1 column per category. A gap stays a gap."""
    every = levels([*cells, *categories])
    keys = np.array(every[: len(cells)])[:, None]
    wanted = [key or category for key, category in zip(every[len(cells) :], categories, strict=True)]
    return np.where(keys == "", np.nan, keys == np.array(wanted))


def _say_stray_text(table: Table, columns: list[int], receipt: Receipt) -> None:
    if columns:
        rows, among = np.nonzero(table.words[:, columns] & np.isnan(table.numbers[:, columns]))
        cells = [(int(i), columns[int(k)]) for i, k in zip(rows[:4], among, strict=False)]
        shown = "; ".join(f"“{table.column(j)[i][:30]}” ({table.place(i)}, {table.names[j]})" for i, j in cells)
        receipt.warn(
            f"{table.file}: text where a number belongs counts as missing, in {count(len(rows), 'cell')}: {shown}. "
            "A run fills it in like any gap.",
            "features",
        )


def _say_features(table: Table, features: FeatureColumns, plain: np.ndarray, receipt: Receipt) -> None:
    """`plain` are the table's columns that are used as they are."""
    _say_stray_text(table, plain[table.stray[plain] > 0].tolist(), receipt)
    if features.spelled is not None:
        if lacking := [name for name in features.columns if name not in features.spelled]:
            lacks = f"{table.file} lacks {count(len(lacking), 'feature')}"
            receipt.warn(f"{lacks}, which the training data has: {some(lacking, 20)}.", "features")
        if repairs := respellings(features.spelled):
            versioned = any(a != b and without_version(a) == without_version(b) for a, b in features.spelled.items())
            how = "without their version suffix" if versioned else "one to one"
            receipt.say(f"Features spelled differently were matched {how}: {repairs}.", "features")
        return
    aside = features.set_aside
    lists = {what: [name for name in aside if aside[name] in reasons] for reasons, what in _REASONS.items()}
    lists["Encoded as one 0/1 feature per category"] = list(features.categories)
    lists["Read as numbers, without their unit"] = list(features.with_unit)
    lists["Yes and no became 1 and 0 in"] = [table.names[j] for j in plain if table.is_yes_or_no[j]]
    for what, listed in lists.items():
        if listed:
            receipt.say(f"{what}: {some(listed)}.", "features")


def _blank_codes(X: np.ndarray, codes: tuple[float, ...], receipt: Receipt) -> None:
    for code in codes:
        if cells := int((coded := np.equal(X, code)).sum()):
            X[coded] = np.nan
            tell = receipt.warn if code else receipt.say
            tell(
                f"The value {code:g} stands for “not measured”, and counts as missing in {count(cells, 'cell')}.",
                "features",
            )


def _sources(table: Table, features: FeatureColumns) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """Each feature's column if it is used as it is, or else -1; and by position the values of the others."""
    sources: list[int] = []
    computed: dict[int, np.ndarray] = {}
    for name in features.columns:
        column = name if features.spelled is None else features.spelled.get(name)
        categories = features.categories.get(name, ())
        if column is None:
            values = np.full((len(table), len(categories) or 1), np.nan)
        elif categories:
            values = _indicators(table.cells(column), categories)
        elif name in features.with_unit:
            values = np.c_[without_unit(table.cells(column), table.decimal)]
        else:
            sources.append(table.positions[column])
            continue
        computed |= dict(enumerate(values.T, len(sources)))
        sources += [-1] * values.shape[1]
    return np.array(sources), computed


def _sparse_matrix(table: SparseTable, recipe: Recipe, receipt: Receipt) -> Any:
    features = recipe.features
    assert features
    spelled = {name: name for name in features.columns} if features.spelled is None else features.spelled
    sources = np.array([table.positions[spelled[name]] if name in spelled else -1 for name in features.columns])
    _say_features(table, features, sources[sources >= 0], receipt)
    X = table.features(sources)
    if sparse.issparse(X):
        if features.categories:
            too_large = f"{table.file} is too large for features that are categories."
            raise HalflabelError(f"{too_large} Keep fewer features, or choose an embedding.", "--layer")
        gaps = " The features that it lacks count as 0." if (sources < 0).any() else ""
        receipt.say(f"The matrix stays sparse, with {count(X.nnz, 'stored value')}.{gaps}", "features")
    values = X.data if sparse.issparse(X) else X
    if np.isinf([np.fmin.reduce(values, None, initial=0), np.fmax.reduce(values, None, initial=0)]).any():
        values[np.isinf(values)] = np.nan
        receipt.warn("Infinite values count as missing.", "features")
    transform(X, sources >= 0, table, recipe.transform, receipt)
    return X


def feature_matrix(table: Table, recipe: Recipe, receipt: Receipt) -> np.ndarray:
    features = recipe.features
    assert features
    offer_setting_aside(features.columns, features.set_aside, receipt)
    if "features" not in receipt.choices:
        receipt.choose("features", [], blocks(table.names))
    if features.spelled is None:
        receipt.choose("transform", ",".join(recipe.transform.steps) or "none", recipe.transform.suggested)
    if not (names := features.names):
        raise HalflabelError(
            f"{table.file} has no features, only {some(table.names)}. Add the table of measurements, or a FASTA "
            "file for protein pairs. If it does hold numbers, check the separator and the header line."
        )
    if isinstance(table, SparseTable):
        return _sparse_matrix(table, recipe, receipt)
    check_cells(f"With its categories encoded, {table.file}", len(table) * len(names))
    table = fill_limits(table, recipe.transform, receipt)
    sources, computed = _sources(table, features)
    _say_features(table, features, sources[sources >= 0], receipt)
    X = np.empty((len(table), len(names)))
    for start in range(0, len(names), 512):  # in strips, which keeps a transposed table in the processor's cache
        X[:, start : start + 512] = table.numbers[:, sources[start : start + 512]]
    for position, values in computed.items():
        X[:, position] = values
    if (infinite := np.isinf(X)).any():
        X[infinite] = np.nan
        where = some(names[j] for j in np.flatnonzero(infinite.any(axis=0)))
        receipt.warn(f"Infinite values count as missing, in {where}.", "features")
    _blank_codes(X, features.missing_codes, receipt)
    transform(X, (sources >= 0) & ~table.is_yes_or_no[sources], table, recipe.transform, receipt)
    return X
