"""Rows of cells, as text files and workbooks hold them before anyone knows where their table is."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from ...errors import HalflabelError
from ..cells import numbers
from ..cells.names import tidy
from ..cells.numbers import GAP
from .files import check_cells
from .table import Table

_RULER = f"{GAP} \t\xa0\x1a-=_*`"
T = TypeVar("T")


class Row(NamedTuple):
    line: int
    record: str  # the cells, with GAP between them

    @property
    def first(self) -> str:
        return self.record[: self.record.find(GAP) % (len(self.record) + 1)].strip()  # without copying the rest

    @property
    def size(self) -> int:
        return self.record.count(GAP) + 1

    @property
    def used(self) -> int:
        """How many cells there are up to the last filled one."""
        return self.record.rstrip(GAP + " ").count(GAP) + 1

    def cells(self, width: int) -> list[str]:
        return ([tidy(cell) for cell in self.record.split(GAP)] + [""] * width)[:width]


@dataclass
class CellGrid:
    file: str
    rows: list[Row]  # the filled ones
    separator: str = ""
    headed: bool = False  # the format declares that the first row is the header
    finish: Callable[[Table], Table] = lambda table: table  # adds what else it declares
    others: "list[CellGrid]" = field(default_factory=list)  # a workbook's other sheets


def spread(items: Sequence[T], about: int) -> Sequence[T]:
    """A few items from all over, since the start of a file may be all preamble."""
    return items[:: max(1, len(items) // about)]


@dataclass
class _Cells:
    records: Sequence[str]
    width: int
    first_columns: dict[int, list[str]] = field(default_factory=dict)  # many rules look at these

    @cached_property
    def every(self) -> pa.Array:
        return numbers.split(self.records)

    def row(self, i: int) -> list[str]:
        return [tidy(cell) for cell in self.records[i].split(GAP)]

    def column(self, j: int) -> list[str]:
        if j < 6 and j not in self.first_columns:
            self.first_columns[j] = self._column(j)
        return list(self.first_columns.get(j) or self._column(j))

    def _column(self, j: int) -> list[str]:
        after = self.width - j
        if j < 64:  # near an edge, where IDs and labels are, there is no need to split the whole table
            matches = map(re.compile(f"(?:[^{GAP}]*{GAP}){{{j}}}([^{GAP}]*)").match, self.records)
            cells = [found[1] if found else "" for found in matches]
        elif after < 64:
            cells = [record.rsplit(GAP, after)[1] for record in self.records]
        else:
            cells = self.every.take(np.arange(j, len(self.every), self.width)).to_pylist()
        tidied = {cell: tidy(cell) for cell in set(cells)}
        return [tidied[cell] for cell in cells]


def filled_rows(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.record.strip(_RULER)]


def table_of(file: str, names: Sequence[str], rows: Sequence[Row], decimal: str = "point") -> Table:
    """A Table from rows that all have as many cells as there are names."""
    if not rows:
        raise HalflabelError(f"{file} has no rows of data under its header. Check that it was saved whole.")
    check_cells(file, len(rows) * len(names))
    cells, lines = _Cells([row.record for row in rows], len(names)), [row.line for row in rows]
    values, words = numbers.parse(cells.records, cells.width, decimal)
    return Table(
        file, list(names), values, words, cells.column, cells.row, lambda i: f"line {lines[i]}", decimal=decimal
    )


def table_of_cells(file: str, names: Sequence[str], rows: Iterable[Iterable[str]], decimal: str = "point") -> Table:
    """For rows that are no lines of a file. They are numbered as if they stood under a header."""
    return table_of(file, names, [Row(line, GAP.join(cells)) for line, cells in enumerate(rows, 2)], decimal)


def transposed(table: Table, headed: bool = True) -> Table:
    """The same cells on their side. If `headed`, the first column becomes the header."""
    rows = list(map(table.row, range(len(table))))
    body = list(zip(*([table.names, *rows] if table.has_header else rows), strict=True))
    header = body.pop(0) if headed else [f"column {j + 1}" for j in range(len(body[0]))]
    return replace(table_of_cells(table.file, header, body), has_header=headed)
