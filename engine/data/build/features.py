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


def _say_ambiguous_gaps(table: Table, recipe: Recipe, receipt: Receipt) -> None:
    """ND is "not detected" in an assay, and "not determined" in a clinic. The two rows with most gaps will show it."""
    gaps = np.isnan(table.numbers[:200]).sum(axis=1) - table.words[:200].sum(axis=1)
    cells = {cell.strip() for row in np.argsort(-gaps)[:2] if gaps[row] > 0 for cell in table.row(int(row))}
    if "impute-low" not in recipe.transform.steps and (nd := {c for c in cells if c.lower() in ("nd", "n.d.")}):
        told = f"“{min(nd)}” counts as not determined, and gets the median. If it means not detected, fill gaps low."
        receipt.warn(told, "features", "transform", "--transform impute-low")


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
            told = f"The value {code:g} stands for “not measured”"
            tell(f"{told}, and counts as missing in {count(cells, 'cell')}.", "features")


def _dense_matrix(table: Table, features: FeatureColumns) -> tuple[np.ndarray, np.ndarray]:
    """The matrix, and each feature's column in the table if it is used as it is, or else -1."""
    check_cells(f"With its categories encoded, {table.file}", len(table) * len(features.names))
    X = np.empty((len(table), len(features.names)))
    sources: list[int] = []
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
        X[:, len(sources) : len(sources) + values.shape[1]] = values
        sources += [-1] * values.shape[1]
    places = np.array(sources)
    for start in range(0, len(places), 512):  # in strips, which keeps a transposed table in the processor's cache
        strip = slice(start, start + 512)
        np.copyto(X[:, strip], table.numbers[:, places[strip]], where=places[strip] >= 0)
    return X, places


def _sparse_matrix(table: SparseTable, features: FeatureColumns, receipt: Receipt) -> tuple[Any, np.ndarray]:
    spelled = {name: name for name in features.columns} if features.spelled is None else features.spelled
    sources = np.array([table.positions[spelled[name]] if name in spelled else -1 for name in features.columns])
    X = table.features(sources)
    if sparse.issparse(X):
        if features.categories:
            too_large = f"{table.file} is too large for features that are categories."
            raise HalflabelError(f"{too_large} Keep fewer features, or choose an embedding.", "--layer")
        gaps = " The features that it lacks count as 0." if (sources < 0).any() else ""
        receipt.say(f"The matrix stays sparse, with {count(X.nnz, 'stored value')}.{gaps}", "features")
    return X, sources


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
    table = fill_limits(table, recipe.transform, receipt)
    if isinstance(table, SparseTable):
        X, sources = _sparse_matrix(table, features, receipt)
    else:
        X, sources = _dense_matrix(table, features)
        _say_ambiguous_gaps(table, recipe, receipt)
    _say_features(table, features, sources[sources >= 0], receipt)
    values = X.data if sparse.issparse(X) else X
    if np.isinf([extreme.reduce(values, None, initial=0) for extreme in (np.fmin, np.fmax)]).any():
        infinite = np.isinf(values)
        columns = np.unique(X.indices[infinite] if sparse.issparse(X) else np.nonzero(infinite)[1])
        values[infinite] = np.nan
        receipt.warn(f"Infinite values count as missing, in {some(names[j] for j in columns)}.", "features")
    _blank_codes(values, features.missing_codes, receipt)
    transform(X, (sources >= 0) & ~table.is_yes_or_no[sources], table, recipe.transform, receipt)
    return X
