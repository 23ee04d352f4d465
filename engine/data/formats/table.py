"""What every reader returns: named columns of numbers and text, with no roles yet."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ...errors import HalflabelError
from ..cells.names import words_of
from ..receipt import some
from ..recipe import TransformStep


@dataclass(frozen=True)
class Hints:
    """What a format or a tool lays down about its table. None leaves it to a guess."""

    samples_in: Literal["rows", "columns"] | None = None
    id: str | None = None
    bag: str | None = None
    pair: Sequence[str] | None = None
    target: Sequence[str] | None = None
    batch: str | None = None
    likely_target: str = ""  # by custom, not by rule
    oriented: bool = False  # the reader has chosen `samples_in` itself, and has put the samples in rows
    symbols: Sequence[str] | None = None  # for each column, its gene symbol
    annotation: Sequence[str] | None = None  # with samples in columns, the columns that are no samples
    artefacts: Sequence[str] = ()  # features that the tool marks as no real measurements
    categories: Sequence[str] = ()  # text columns that are declared to be features
    missing_codes: Sequence[float] = ()
    transform: TransformStep | None = None  # the scale that such values usually need
    by_order: bool = False  # a sheet that names no samples, and follows the main table's order


@dataclass
class Table:
    file: str
    names: list[str]
    numbers: np.ndarray  # rows by columns; NaN where a cell is missing or text
    words: np.ndarray  # rows by columns: whether the cell is text
    column: Callable[[int], list[str]]  # the cells as they were typed
    row: Callable[[int], list[str]]
    place: Callable[[int], str]  # where a row is in the file, for messages
    about: dict[str, list[str]] = field(default_factory=dict)  # facts on each sample; never features
    above: dict[str, list[str]] = field(default_factory=dict)  # rows over the header that group its columns
    derived: dict[str, list[str]] = field(default_factory=dict)  # parts of the samples' names, on offer as columns
    hints: Hints = Hints()
    sheets: "list[Table]" = field(default_factory=list)  # the file's other tables, which may be sample sheets
    decimal: str = "point"
    test: np.ndarray | None = None
    has_header: bool = True
    samples: list[str] | None = None  # if it was transposed, the names that its rows had as columns

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in reversed(list(enumerate(self.names)))}

    @cached_property
    def textual(self) -> np.ndarray:
        """For each column, whether it holds more words than numbers."""
        words = self.words.sum(axis=0)
        return words > (~(np.isnan(self.numbers) | self.words)).sum(axis=0)

    @cached_property
    def stray(self) -> np.ndarray:
        """For each column, how many of its cells are words without a value. Yes and no have one."""
        return (self.words & np.isnan(self.numbers)).sum(axis=0)

    @cached_property
    def is_yes_or_no(self) -> np.ndarray:
        return self.textual & (self.stray == 0)

    def lowest(self, columns: Sequence[int]) -> np.ndarray:
        return np.fmin.reduce(self.numbers)[columns]

    @property
    def headings(self) -> list[str]:
        return [*self.about, *self.derived, *self.names]

    @property
    def text_columns(self) -> list[str]:
        return [self.names[j] for j in np.flatnonzero(self.textual)]

    def hinted(self, **hints: Any) -> "Table":
        table = copy(self)  # with what is worked out already
        table.hints = replace(self.hints, **hints)
        return table

    def cells(self, name: str) -> list[str]:
        return self.about.get(name) or self.derived.get(name) or self.column(self.positions[name])

    def sample_names(self, id_column: str) -> list[str] | None:
        return self.samples or (self.cells(id_column) if id_column else None)

    def find(self, name: str) -> str | None:
        """The column that a user means: by name, by a name spelled nearly so, or by number."""
        if name in self.about or name in self.derived or name in self.positions:
            return name
        alike = [other for other in (*self.about, *self.names) if words_of(other) == words_of(name)]
        if len(alike) == 1:
            return alike[0]
        if f"label:{name}" in self.positions:
            return f"label:{name}"
        by_number = not self.has_header and name.isdecimal() and 0 < int(name) <= len(self.names)
        return self.names[int(name) - 1] if by_number else None

    def find_all(self, names: Iterable[str | None]) -> set[str]:
        return {found for name in names if name and (found := self.find(name))}

    def require(self, name: str, flag: str) -> str:
        if (found := self.find(name)) is not None:
            return found
        likely = get_close_matches(name, self.headings[:5000], 3) or [
            *self.about,
            *(self.names[j] for j in np.argsort(~self.textual, kind="stable")),
        ]
        raise HalflabelError(
            f"{self.file} has no column or row called {name}. Choose one that it has: {some(likely)}.", flag
        )

    def without_rows(self, dropped: Iterable[int]) -> "Table":
        kept = sorted(set(range(len(self))).difference(dropped))
        part, column, row, place = as_slice(kept), self.column, self.row, self.place
        return replace(
            self,
            numbers=self.numbers[part],
            words=self.words[part],
            column=lambda j: take(column(j), kept),
            row=lambda i: row(kept[i]),
            place=lambda i: place(kept[i]),
        )

    def without_samples(self, dropped: Iterable[int]) -> "Table":
        """For a table with samples in rows, whose facts go with their rows."""
        gone = set(dropped)
        kept = [row for row in range(len(self)) if row not in gone]
        return replace(
            self.without_rows(gone),
            about={name: take(cells, kept) for name, cells in self.about.items()},
            derived={name: take(cells, kept) for name, cells in self.derived.items()},
            samples=self.samples and take(self.samples, kept),
            test=None if self.test is None else self.test[kept],
        )


def take(cells: Sequence[str], places: Sequence[int]) -> list[str]:
    return [cells[place] for place in places]


def as_slice(places: list[int]) -> slice | list[int]:
    """A slice if the places have no gap, since that shares memory with a table that may be huge."""
    return slice(places[0], places[-1] + 1) if places and places[-1] - places[0] < len(places) else places


def as_text(values: np.ndarray, digits: int = 15) -> list[str]:
    return ["" if value != value else f"{value:.{digits}g}" for value in values.tolist()]


def matrix_table(
    file: str, numbers: np.ndarray, names: Sequence[str] | None, about: dict[str, list[str]], **hints: Any
) -> Table:
    """The table of a format that holds a matrix of samples by features, with facts beside it."""
    return Table(
        file,
        [f"feature {j + 1}" for j in range(numbers.shape[1])] if names is None else list(map(str, names)),
        numbers,
        np.broadcast_to(False, numbers.shape),
        column=lambda j: as_text(numbers[:, j]),
        row=lambda i: as_text(numbers[i]),
        place=lambda i: f"row {i + 1}",
        about=about,
        hints=replace(Hints("rows"), **hints),
    )
