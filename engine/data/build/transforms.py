"""Transforms that learn nothing from other samples, and so can be applied before any split."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ...algorithms.scales import scaled
from ...errors import HalflabelError
from ..cells.numbers import limit_of
from ..formats.table import Table
from ..receipt import Receipt, because, count, some
from ..recipe import SCALES, Transform

MOST_MISSING = 0.5


_DONE = {
    "log": "Values were converted to log2(1 + x)",
    "log-cpm": "Counts were converted to log-CPM, log2(1 + counts per million) within each sample",
    "arcsinh": "Values were converted to arcsinh(x / {cofactor:g})",
    "clr": "Values were converted to centred log-ratios within each sample",
    "drop-missing": "Features that are missing in over half of a split's training samples are dropped in that split",
    "impute-low": "Gaps are taken as too little to detect, and are filled with low values inside each split",
}


def fill_limits(table: Table, chosen: Transform, receipt: Receipt) -> Table:
    """The table with numbers for cells such as <0.5 and <LOD."""
    columns = [table.positions[name] for name in chosen.floors if "detection-limits" in chosen.steps]
    if not columns:
        return table
    table, filled = replace(table, numbers=table.numbers.copy(), words=table.words.copy()), Counter[str]()
    for j in columns:
        for i, cell in enumerate(table.column(j)):
            if table.words[i, j] and (value := limit_of(cell, table.decimal)) is not None:
                table.numbers[i, j] = chosen.floors[table.names[j]] if np.isnan(value) else value
                table.words[i, j] = False
                filled[cell] += 1
    receipt.say(
        f"{count(filled.total(), 'reading')} beyond a detection limit ({some(filled, 3)}): one below it counts as half "
        "of the limit, or of the feature's smallest value, and one above it as the limit.",
        "transform",
    )
    return table


def _rescale(X: Any, measured: np.ndarray, table: Table, step: str, chosen: Transform) -> None:
    if sparse.issparse(X) and step == "clr":
        raise HalflabelError(f"{table.file} is too large for centred log-ratios, which leave no zero. Choose log-cpm.")
    for i in range(X.shape[0]):
        row, part = (X.data, slice(*X.indptr[i : i + 2])) if sparse.issparse(X) else (X[i], measured)
        if step != "arcsinh" and (row[part] < 0).any():
            raise HalflabelError(
                f"{table.file}, {table.place(i)} has negative values, so these are neither counts nor intensities, "
                f"and may be logged already. Turn {step} off.",
                "--transform none",
            )
        row[part] = scaled(row[part], step, chosen.cofactor)


def transform(X: Any, measured: np.ndarray, table: Table, chosen: Transform, receipt: Receipt) -> None:
    """Changes the `measured` columns in place."""
    if "log" in chosen.steps and "impute-low" in chosen.steps and not sparse.issparse(X):
        X[(X == 0) & measured] = np.nan  # an intensity of zero was not detected either
    if chosen.reason and not {*SCALES} & {*chosen.steps}:
        receipt.say(f"{table.file}: the values keep their scale{because(chosen.reason)}.", "transform")
    for step in filter(_DONE.get, chosen.steps):
        if step in SCALES:
            _rescale(X, measured, table, step, chosen)
        elif sparse.issparse(X):
            raise HalflabelError(f"{table.file} stays sparse, and so has no gaps. Leave out {step}.", "--transform")
        reason = because(chosen.reason if step in SCALES else "")
        done = _DONE[step].format(cofactor=chosen.cofactor)
        receipt.say(f"{done}{reason}.", "transform", "--transform none keeps them" if reason else "")
