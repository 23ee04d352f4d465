"""What the rules know of a column, each fact worked out once."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..cells.headings import names_classes
from ..cells.levels import levels
from ..cells.names import block
from ..formats.table import Table
from ..recipe import Reason
from ..roles import Roles

EDGE = 100  # facts on the samples stand within this many columns of either end
MOST_TEXT_COLUMNS = 40  # beyond these, text columns are features such as genotypes
MOST_CODES = 10  # different values in a column of codes, such as grades
FEW_COLUMNS, SMALLEST_ASSAY = 3, 40  # so few stand out from the rest, and so many are surely measurements
SOME_BLANK, MOSTLY_BLANK = 0.1, 0.5
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*(e[+-]?\d+)?")


@dataclass
class Column:
    table: Table
    name: str
    stands_out: bool = False  # one of very few columns of codes, or of gaps, among measurements

    @cached_property
    def cells(self) -> list[str]:
        return self.table.cells(self.name)

    @cached_property
    def keys(self) -> list[str]:
        return levels(self.cells)

    @cached_property
    def sizes(self) -> Counter[str]:
        """How often each value occurs."""
        return Counter(filter(None, self.keys))

    @cached_property
    def recurs(self) -> bool:
        """Whether it is worth a closer look: it holds no decimals, and some of its cells are the same."""
        distinct = set(self.cells)
        return len(distinct) < max(3, len(self.cells)) and not any(map(_FRACTION.fullmatch, distinct))

    @property
    def among_features(self) -> bool:
        """Whether it is a column of numbers in the table itself, and so may well be a measurement."""
        place = self.table.positions.get(self.name)
        return place is not None and self.name not in self.table.about and not self.table.textual[place]

    @property
    def named(self) -> bool:
        """Whether its heading is one that classes go by."""
        return names_classes(self.name)

    @property
    def numeric(self) -> bool:
        return self.among_features or all(key.lstrip("-").isdecimal() for key in self.sizes)

    @property
    def many_and_small(self) -> bool:
        """As patients are, whatever the heading says. Subtypes, clusters and batches are fewer or larger."""
        return len(self.sizes) >= max(20, self.sizes.total() / 10)

    @property
    def blank(self) -> float:
        return 1 - self.sizes.total() / len(self.cells)


def edges(table: Table, width: int = EDGE) -> list[int]:
    every = range(len(table.names))
    return sorted({*every[:width], *every[-width:]})


def outer_names(table: Table) -> list[str]:
    return [*table.about, *(table.names[j] for j in edges(table))]


def top_rows(table: Table, columns: list[int] | slice = slice(None)) -> np.ndarray:
    """Enough rows to judge the columns by."""
    return table.numbers[: max(50, min(2000, 4_000_000 // len(table.names))), columns]


def is_whole(values: np.ndarray) -> np.ndarray:
    return np.asarray((np.where(np.isfinite(values), values, 0) % 1 == 0).all(axis=0))


def is_counter(values: np.ndarray) -> bool:
    return len(values) > 4 and values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))


def holds_serial_numbers(table: Table, j: int) -> bool:
    """Whole numbers of one length that all differ, as on tubes and in records, and are unlike the measurements."""
    every = table.numbers[:, j]
    values = every[~np.isnan(every)]  # rows of facts may have words for names
    if len(values) < max(10, 0.7 * len(every)) or values.min() < 1000 or not is_whole(values):
        return False
    if len(np.unique(values)) < len(values) or len(f"{values.min():.0f}") != len(f"{values.max():.0f}"):
        return False
    others = top_rows(table, [k for k in edges(table) if k != j and not table.textual[k]])[:50]
    if not np.isfinite(others).any():
        return False
    if is_whole(others).mean() < 0.5:
        return bool(j == 0 or values.min() >= 1e5 or np.ptp(values) <= 20 * len(values))
    return bool(j == 0 and values.min() > 3 * np.nanquantile(others, 0.99))


def chosen_block(table: Table, patterns: Sequence[str]) -> set[str]:
    return {name for pattern in patterns for name in block(table.names, pattern)}


def overruled(table: Table, guess: Mapping[str, Reason], roles: Roles) -> dict[str, Reason]:
    """The columns to leave out, in their order: the guessed ones, with the user's additions and exceptions."""
    ignore, keep = set(map(table.find, roles.ignore)), set(map(table.find, roles.keep))
    aside = [name for name in table.names if name in ignore or (name in guess and name not in keep)]
    return {name: guess.get(name, "ignored") for name in aside}


def text_facts(table: Table) -> list[str]:
    """The text columns that may describe the samples."""
    found = table.text_columns
    return found if len(found) <= MOST_TEXT_COLUMNS else found[:5] + found[-1:]


def facts(table: Table, taken: Container[str] = ()) -> list[Column]:
    """The columns that may describe the samples: those of sheets, text, and whole numbers near either end."""
    numeric = [j for j in edges(table) if not table.textual[j] and table.names[j] not in taken]
    values = top_rows(table, numeric)
    whole = is_whole(values)
    kinds = np.array([len(np.unique(column[~np.isnan(column)])) for column in values.T], int)
    coded = whole & (kinds > 1) & (kinds <= min(MOST_CODES, max(2, len(table) / 3)))
    # In a matrix of counts a rare gene has few values too, but then others are nearly as rare.
    low = whole & ~coded & (np.nan_to_num(values).max(axis=0, initial=0) < 2 * MOST_CODES)
    gaps = np.isnan(values).mean(axis=0)
    begun = coded & (gaps >= MOSTLY_BLANK) & (np.count_nonzero(gaps) <= FEW_COLUMNS) & (len(numeric) >= SMALLEST_ASSAY)
    if (table.samples or table.hints.samples_in) and 2 * whole.sum() > len(numeric) and low.any():
        known = np.ma.masked_invalid(values)  # counts vary at least as much as their mean
        even = np.ma.filled(known.var(axis=0) < 0.75 * known.mean(axis=0), False)
        coded &= even & (len(table) >= 20) & (coded.sum() <= FEW_COLUMNS)
    stands_out = begun | (coded & (coded.sum() <= min(FEW_COLUMNS, len(numeric) / 2)))
    found = [Column(table, name) for name in (*table.about, *text_facts(table)) if name not in taken]
    return found + [Column(table, table.names[numeric[k]], bool(stands_out[k])) for k in np.flatnonzero(whole)]
