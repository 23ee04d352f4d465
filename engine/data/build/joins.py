"""Adding what sample sheets, and the samples' own names, say about each sample."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import HalflabelError
from ..cells.headings import NAME_PREFIX, NAME_STEM
from ..cells.levels import level
from ..cells.names import compound, match_samples, repeated
from ..cells.numbers import GAP
from ..formats.grid import transposed
from ..formats.table import Table
from ..receipt import Receipt, count, respellings, some
from ..recipe import Join, Keys

_MOST_WORDS = 6
_FEWEST_MEASUREMENTS = 3  # columns of decimals that make a sheet look like a data set
_NUMBERING = re.compile(r"(?i)[\W_]*(rep(licate)?)?[\W_]*\d+([\W_]?[a-z])?$")
_REPLICATE = re.compile(r"(?i)[\W_]*(rep(licate)?|tech)[\W_]*\d+$|(?<=[^\W_])[-_. ][rtdv]?\d\d?$|(?<=\d)[-_. ]?[a-c]$")


def _name_parts(ids: Sequence[str]) -> dict[str, list[str]]:
    """The parts that several names share, each way of sorting the samples once."""
    parts = {}
    prefixes = [_NUMBERING.sub("", name) for name in ids]
    if all(prefixes) and 2 <= len(set(prefixes)) <= len(ids) / 3:
        parts[NAME_PREFIX] = prefixes
    stems = [_REPLICATE.sub("", name) for name in ids]
    if 1 < len(set(stems)) < len(set(ids)):
        parts[NAME_STEM] = stems
    words = [re.findall(r"[^\W_]+", name) for name in ids]
    places = range(min(max(map(len, words)), _MOST_WORDS))
    others = {f"name_words_1-{k + 1}": ["-".join(split[: k + 1]) for split in words] for k in places[1:]}
    others |= {f"name_word_{k + 1}": ["".join(split[k : k + 1]) for split in words] for k in places}
    others["name_start"] = [re.split(r"(?<=\d)\D", name)[0] for name in ids]  # the P1 of P1v2
    others["name_end"] = [re.sub(r".*\D(?=\d)", "", name) for name in ids]  # the 1 of v2P1
    for name, cells in others.items():
        kinds = len(set(cells))
        if kinds not in (1, len(set(ids))) and not any(
            len(set(zip(cells, other, strict=True))) == kinds == len(set(other)) for other in parts.values()
        ):
            parts[name] = cells
    return parts


def _matched(table: Table, ours: Sequence[str] | None, sheet: Table, theirs: Sequence[str]) -> dict[str, str]:
    by_order = f"If it is surely in the order of {table.file}, join it by order."
    if len(sheet.names) < 2:
        raise HalflabelError(f"{sheet.file} has only one column: add the samples' names. {by_order}", "--join order")
    if not ours:
        raise HalflabelError(
            f"{table.file} has no column of sample names, so {sheet.file} cannot be joined to it. Name that column, or "
            f"say that samples are in columns. {by_order}",
            "--id, --samples-in columns or --join order",
        )
    if spelled := match_samples(ours, theirs):
        return spelled
    raise HalflabelError(
        f"No sample name matches between {table.file} (such as {some(ours[:2])}) and {sheet.file} (such as "
        f"{some(theirs[:2])}). Samples are joined by name, never by position: give them the same names in "
        "both files, or check whether samples are in rows or columns.",
        "--samples-in",
    )


def _all_values(cells: Sequence[str], rows: Sequence[int]) -> str:
    """A sample that is listed several times keeps all its values: that is how a long list of terms reads."""
    if len(rows) == 1:
        return cells[rows[0]]
    found = {level(cells[row]): cells[row] for row in rows}
    return GAP.join(cell for key, cell in found.items() if key or len(found) == 1)


def _heading(table: Table, sheet: Table, j: int) -> str:
    name = sheet.names[j] if sheet.names[j] and sheet.has_header else f"{sheet.file} column {j + 1}"
    while name in table.about or name in table.positions:
        name += f" ({sheet.file})"
    return name


def _join_by_name(table: Table, ours: Sequence[str] | None, sheet: Table, join: Join, receipt: Receipt) -> None:
    key, theirs, by = join.key or 0, sheet.column(join.key or 0), sheet.names[join.key or 0] or "its row names"
    written = ours or []
    if ours and join.also:
        mine, j = join.also
        ours = compound(ours, table.cells(mine) if mine else [""] * len(ours))
        theirs = compound(theirs, sheet.column(j))
        by += f", and {sheet.names[j]} since names repeat"
    spelled = _matched(table, ours, sheet, theirs)
    assert ours
    rows = defaultdict(list)
    for row, name in enumerate(theirs):
        rows[name].append(row)
    times = Counter(ours)
    listed = {name: len({tuple(sheet.row(row)) for row in rows[spelled[name]]}) for name in spelled if times[name] > 1}
    if (twice := [name for name in listed if listed[name] > 1]) and all(listed[name] <= times[name] for name in twice):
        raise HalflabelError(
            f"These names repeat in both {table.file} and {sheet.file}, and nothing tells which row is whose: "
            f"{some(twice, 3)}. Give both files a column with each one's library or sample."
        )
    added = []
    for j in sorted({*range(len(sheet.names))} - {key, join.also[1] if join.also and join.also[0] else key}):
        cells = sheet.column(j)
        values = {name: _all_values(cells, rows[spelled[name]]) for name in spelled}
        added.append(_heading(table, sheet, j))
        table.about[added[-1]] = [values.get(name, "") for name in ours]

    shared = repeated(list(spelled.values()))
    matched = count(len(spelled), "sample")
    receipt.say(f"Joined {sheet.file} by name ({by}): {matched} matched. It adds {some(added)}.", "join")
    if repairs := respellings(spelled):
        how = "by the name inside the other" if shared else "one to one"
        receipt.say(f"Names are spelled differently in the two files, and were matched {how}: {repairs}.", "join")
    if shared:
        table.about[_heading(table, sheet, key)] = [spelled.get(name, "") for name in ours]
        receipt.warn(f"Several samples take their labels from one row of {sheet.file}: {some(shared)}.", "join")
    if unlisted := {name: shown for name, shown in zip(ours, written, strict=True) if name not in spelled}:
        receipt.say(f"Not in {sheet.file}, so without labels from it: {some(unlisted.values())}.", "join")
    used, shown = set(spelled.values()), sheet.column(key)
    if unused := [shown[found[0]] for name, found in rows.items() if name and name not in used]:
        receipt.say(f"In {sheet.file} but not in {table.file}, so left out: {some(unused)}.", "join")


def _warn_of_measurements(sheet: Table, receipt: Receipt) -> None:
    """A small data set may name its samples just as the main table does."""
    measured = int((np.abs(np.modf(sheet.numbers[:200])[0]) > 0).any(axis=0).sum())
    if measured >= max(_FEWEST_MEASUREMENTS, len(sheet.names) / 2):
        told = f"{sheet.file} was joined as a sample sheet, so its {measured} columns of measurements are no features."
        receipt.warn(f"{told} If it is a data set of its own, open it without the other files.", "join")


def _join_in_order(table: Table, sheet: Table, receipt: Receipt) -> None:
    if len(sheet) != len(table) and len(table) in (len(sheet.names), len(sheet.names) - 1):  # it lies on its side
        sheet = transposed(sheet, headed=len(sheet.names) > len(table))
    if len(sheet) != len(table):
        raise HalflabelError(
            f"{sheet.file} has {len(sheet)} labels for {len(table)} samples. Use the file made for this table."
        )
    table.about |= {_heading(table, sheet, j): sheet.column(j) for j in range(len(sheet.names))}
    if not sheet.hints.by_order:
        receipt.say(f"Joined {sheet.file} row by row, as you asked. Nothing shows whether its order is right.", "join")


def joined(table: Table, keys: Keys, sheets: Sequence[Table], joins: Sequence[Join], receipt: Receipt) -> Table:
    if not table.samples:
        for role, value in (("pair", list(keys.pair)), ("bag", keys.bag), ("id", keys.id)):
            receipt.choose(role, value, table.headings)
    ids = table.sample_names(keys.id)
    parts = _name_parts(ids) if ids and not (keys.bag or keys.pair) else {}
    table, known = replace(table, about=dict(table.about), derived=parts), len(table.about)
    for join in joins:
        sheet = sheets[join.sheet]
        if not sheet.hints.by_order and (join.key is None or not ids or len(sheet.names) < 2):
            receipt.choose("join", "name")
        _warn_of_measurements(sheet, receipt)
        if join.key is None:
            _join_in_order(table, sheet, receipt)
        else:
            _join_by_name(table, table.cells(join.by) if join.by else ids, sheet, join, receipt)
    added = list(table.about)[known:]
    return table.hinted(likely_target=added[0]) if len(added) == 1 else table  # the sheet was brought for it
