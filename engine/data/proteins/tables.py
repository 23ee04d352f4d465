"""Proteins that come in a table: as a column of sequences, or as rows of ready features beside a list of pairs."""

import re
from dataclasses import replace
from itertools import permutations

import numpy as np

from ..cells import headings
from ..cells.names import match
from ..dataset import Dataset
from ..formats.format import Contents, Proteins
from ..formats.grid import table_of_cells
from ..formats.table import Table
from ..infer.columns import Column, is_counter
from ..infer.keys import guess_id, guess_pair
from ..infer.targets import holds_labels
from ..reading import dataset_from
from ..receipt import Receipt
from .headers import protein_table


def _sequence_columns(table: Table) -> list[int]:
    def holds_proteins(j: int) -> bool:
        cells = [cell for cell in table.column(j)[:50] if cell]
        letters = "".join(cells)
        return bool(re.fullmatch("[A-Z*]+", letters)) and len(letters) >= 25 * len(cells) and len(set(letters)) > 10

    return list(filter(holds_proteins, np.flatnonzero(table.textual)[:20]))


def _add(table: Table, names: list[str], column: int, proteins: Proteins) -> None:
    for name, sequence in zip(names, table.column(column), strict=True):
        if sequence := re.sub("[^A-Z]", "", sequence.upper()):
            proteins.add(table.file, name, sequence)


def take_from_pairs(table: Table, columns: list[int], proteins: Proteins) -> None:
    """Takes the sequences of a list of pairs that spells both out. Proteins without names are numbered."""
    pair = guess_pair(table, (), {table.names[j] for j in columns})
    if not pair:
        pair, numbers = ["first protein", "second protein"], dict[str, int]()
        for side, j in zip(pair, columns, strict=True):
            table.about[side] = [s and f"protein {numbers.setdefault(s, len(numbers) + 1)}" for s in table.column(j)]
    table.hints = replace(table.hints, pair=pair)
    for side, j in zip(pair, columns, strict=True):
        _add(table, table.cells(side), j, proteins)


def lists_pairs_of(table: Table, other: Table, said_so: bool) -> bool:
    """Whether two columns keep naming rows of `other`. A sample sheet would name each row once."""
    rows = set(other.column(0))
    columns = [table.column(j) for j in range(min(len(table.names), 6))]
    sides = [cells for cells in columns if 2 * sum(cell in rows for cell in cells) > len(cells)]
    if len(sides) != 2 or len(rows) < len(other) or is_counter(other.numbers[:, 0]):
        return False
    return said_so or (sides[0] != sides[1] and all(len(set(side)) < len(side) for side in sides))


def take_proteins(table: Table, proteins: Proteins, receipt: Receipt) -> None:
    """From a row per protein, named in the first column: its sequence, as UniProt exports it, or else its features."""
    if len(columns := _sequence_columns(table)) == 1 and columns[0]:
        _add(table, table.column(0), columns[0], proteins)
        return
    aside = Receipt({"samples_in": "rows", "target": [], "group": "", "bag": "", "pair": []})
    named = replace(table, names=[table.names[0] or "row names", *table.names[1:]])
    described = dataset_from(Contents(named.hinted(id=named.names[0]), Proteins()), aside)
    proteins.ready, proteins.ready_names = dict(zip(table.column(0), described.X, strict=True)), described.feature_names
    receipt.entries += [note for note in aside.entries if note.kind == "features"]


def _is_pair_list(table: Table, proteins: Proteins) -> bool:
    """Whether it names two proteins in a row. An accession beside its gene's name is one protein."""
    columns = [table.column(j) for j in range(min(len(table.names), 10))]
    sides = [[proteins.sequences.get(cell) for cell in cells] for cells in columns]
    sides = sorted(filter(any, sides), key=lambda side: side.count(None))[:2]
    if len(sides) == 2:
        both = [(first, second) for first, second in zip(*sides, strict=True) if first and second]
        return not both or 2 * sum(first != second for first, second in both) > len(both)
    if guess_pair(table):
        return True
    respelled = [cells for cells in columns[:3] if 2 * len(match(cells, list(proteins.sequences))) > len(set(cells))]
    return len(respelled) > 1


def _as_sheets(tables: list[Table], proteins: Proteins) -> Contents:
    """The proteins are the samples, and the tables say what is known of them."""
    wanted = {cell for table in tables for j in range(min(len(table.names), 10)) for cell in table.column(j)}
    return Contents(protein_table(proteins, wanted), proteins, [table for table in tables if len(table.names) > 1])


def _measures_nothing(table: Table) -> bool:
    """Whether its numbers are only labels, row numbers and the likes of length and mass."""
    return all(
        headings.annotates_genes(name)
        or headings.names_statistics(name)
        or is_counter(table.numbers[:, j])
        or holds_labels(Column(table, name))
        for j, name in enumerate(table.names)
        if not table.textual[j]
    )


def _single_proteins(contents: Contents, column: int, said: str | None) -> Contents:
    """From a table with a row per protein and a column of sequences."""
    table, proteins = contents.table, contents.proteins
    key = guess_id(table, {table.names[column]}) if said is None else said and table.require(said, "--id")
    names = table.cells(key) if key else [""] * len(table)
    names = [name or f"row {number}" for number, name in enumerate(names, 1)]
    _add(table, names, column, proteins)
    columns = {key: names} | {n: table.cells(n) for n in table.names if n not in (key, table.names[column])}
    sheet = table_of_cells(table.file, list(columns), zip(*columns.values(), strict=True))
    found = _as_sheets([sheet, *contents.sheets], proteins)
    return replace(found, table=replace(found.table, names=[key]).hinted(id=key)) if key else found


def with_proteins_taken(contents: Contents, receipt: Receipt, first: Dataset | None = None) -> Contents:
    """What is left once proteins are taken from the tables that hold them."""
    table, proteins = contents.table, contents.proteins
    if proteins.names:
        said = first.kind.pairs if first else receipt.roles.get("pair")
        pairs = _is_pair_list(table, proteins) if said is None else said
        headers_only = table.hints.pair == ()
        return contents if pairs or headers_only else _as_sheets([table, *contents.sheets], proteins)
    for listed, other in permutations([table, *contents.sheets]) if len(contents.sheets) == 1 else ():
        if lists_pairs_of(listed, other, "pair" in receipt.roles):
            take_proteins(other, proteins, receipt)
            return Contents(listed, proteins)
    columns = _sequence_columns(table)
    if len(columns) == 2:
        take_from_pairs(table, columns, proteins)
    elif len(columns) == 1 and _describes_by_sequence(table, receipt, first):
        return _single_proteins(contents, columns[0], receipt.roles.get("id"))
    return contents


def _describes_by_sequence(table: Table, receipt: Receipt, first: Dataset | None) -> bool:
    if first:
        return bool(first.proteins) and not first.kind.pairs
    if receipt.roles.keys() & {"descriptors", "model", "identity"} or _measures_nothing(table):
        return True
    receipt.say("To learn from the column of sequences in place of the measurements, give --descriptors.", "features")
    return False
