"""Giving a table a row per sample."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, filterfalse, pairwise

import numpy as np
import pandas as pd

from ...errors import HalflabelError
from ..cells.names import blocks, repeated, unique
from ..formats.files import check_cells
from ..formats.table import Table, as_slice, matrix_table, take
from ..receipt import Choice, Receipt, because, count, some
from ..recipe import Layout, LongForm, Reason


def _widened(table: Table, form: LongForm, receipt: Receipt) -> Table:
    cells = table.cells(receipt.choose("long", form.feature, table.names))
    receipt.measured.add(form.value)
    if form.occasions:
        occasions = zip(*map(table.cells, form.occasions), strict=True)
        cells = [f"{name} ({', '.join(when)})" for name, when in zip(cells, occasions, strict=True)]
        receipt.say(f"{table.file}: readings that differ in {some(form.occasions)} are separate features.", "layout")
    (rows, samples), (columns, features) = (pd.Series(names).factorize() for names in (table.cells(form.sample), cells))
    check_cells(f"With a column per {form.feature}, {table.file}", len(samples) * len(features))
    values = table.numbers[:, table.positions[form.value]]
    read = np.isfinite(values)
    if len(worded := np.flatnonzero(table.words[:, table.positions[form.value]] & ~read)):
        receipt.warn(
            f"{table.file}: {count(len(worded), 'reading')} such as “{table.cells(form.value)[worded[0]][:30]}” "
            f"({table.place(worded[0])}) count as missing. If that means too little to detect, type the limit instead.",
            "features",
        )
    sums, counts = np.zeros((2, len(samples), len(features)))
    np.add.at(sums, (rows[read], columns[read]), values[read])
    np.add.at(counts, (rows[read], columns[read]), 1)
    facts = {name: sorted(set(zip(rows.tolist(), table.cells(name), strict=True))) for name in table.names}
    about = {name: [cell for _, cell in found] for name, found in facts.items() if len(found) == len(samples)}
    spread = (
        f"{table.file} has one row per {form.sample} and {form.feature}, so {form.value} was spread over a column each."
    )
    receipt.say(spread + (" Repeated readings were averaged." if counts.max() > 1 else ""), "layout")
    return matrix_table(table.file, sums / np.where(counts, counts, np.nan), features, about, id=form.sample)


def offer_setting_aside(used: Sequence[str], aside: Mapping[str, Reason], receipt: Receipt) -> None:
    """Adds these columns to the controls `ignore` and `keep`."""
    kept = receipt.roles.get("keep", [])
    receipt.measured.update(used)
    ignored = [name for name, reason in aside.items() if reason == "ignored"]
    guessed = [name for name, reason in aside.items() if reason not in ("ignored", "text", "outside")]
    for role, options in (("ignore", [*used, *ignored]), ("keep", [*guessed, *kept])):
        if options:
            receipt.choose(role, [], [*receipt.choices.get(role, Choice([])).options, *options])


def _under_merged_cells(cells: list[str]) -> list[str]:
    """If each group is named once, over its first column, the name holds up to the next."""
    filled = [cell for cell in cells if cell]
    if not cells[0] or len(set(filled)) < len(filled) or any(a and b for a, b in pairwise(cells)):
        return cells
    return list(accumulate(cells, lambda before, cell: str(cell or before)))


def _transposed(table: Table, layout: Layout, receipt: Receipt) -> Table:
    kept = [j for j, name in enumerate(table.names) if name != layout.feature_ids and name not in layout.set_aside]
    receipt.choose("id", layout.feature_ids, table.names)
    receipt.transposed = True
    offer_setting_aside(take(table.names, kept), layout.set_aside, receipt)
    receipt.choose("features", [], blocks(table.names))
    if derived := [name for name, reason in layout.set_aside.items() if reason == "derived"]:
        receipt.warn(
            f"Each sample has several columns. Used {some(take(table.names, kept), 2)}, and set aside as other "
            f"quantities: {some(derived, 3)}. To use others, choose their block.",
            "layout",
            "features",
        )
    if annotation := [name for name, reason in layout.set_aside.items() if reason != "derived"]:
        receipt.say(f"Set aside as annotation, not samples: {some(annotation)}.", "layout")
    if not kept:
        raise HalflabelError(f"{table.file} has no column of numbers. Check its separator and header line.")
    about = {name: take(cells, kept) for name, cells in table.about.items()}
    for name, cells in table.above.items():
        about[name] = _under_merged_cells(take(cells, kept))
    if table.above:
        receipt.say(f"{table.file}: above the header, these rows describe the samples: {some(table.above)}.", "layout")
    row_names = table.cells(layout.feature_ids) if layout.feature_ids else [""] * len(table)
    symbols = table.cells(layout.symbols) if layout.symbols else None
    row, column = table.row, table.column
    return Table(
        table.file,
        [name or f"row {i + 1}" for i, name in enumerate(row_names)],
        table.numbers[:, as_slice(kept)].T,
        table.words[:, as_slice(kept)].T,
        column=lambda i: take(row(i), kept),
        row=lambda j: column(kept[j]),
        place=lambda j: f"column {kept[j] + 1}",
        about=about,
        hints=replace(table.hints, samples_in=None, id=None, annotation=None, symbols=symbols),
        decimal=table.decimal,
        samples=take(table.names, kept),
    )


def arranged(table: Table, layout: Layout, receipt: Receipt) -> Table:
    """The table with samples in rows and no two columns of one name."""
    given, orientation = table, layout.samples_in
    if layout.long_form:
        table = _widened(table, layout.long_form, receipt)
    if not table.hints.samples_in:
        receipt.choose("samples_in", orientation)
    elif receipt.roles.get("samples_in", orientation) != orientation and not table.hints.oriented:
        raise HalflabelError(
            f"{table.file} is of a kind that has its samples in {orientation}. Leave out --samples-in."
        )
    size = f"{count(len(table), 'row')} and {count(len(table.names), 'column')}"
    if not table.hints.oriented:
        receipt.say(f"{table.file}: {size}, with samples in {orientation}{because(layout.reason)}.", "layout")
    if orientation == "columns":
        table = _transposed(table, layout, receipt)
    if units := range(layout.units_rows):
        receipt.say(f"{table.file}: skipped {some(map(table.place, units))}: no numbers, but units, types or the like.")
        table = table.without_rows(units)
    if twice := repeated(table.names):
        receipt.say(f"Repeated names are kept apart, as NAME, NAME #2 and so on: {some(twice)}.", "features")
        table = replace(table, names=unique(table.names))
    for role in ("ignore", "keep"):
        for name in filterfalse(table.find, receipt.roles.get(role, [])):
            given.require(name, f"--{role}")
    return table
