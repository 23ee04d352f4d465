"""Which columns are features, and how the text in them is to be read."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Literal

import numpy as np

from ...errors import HalflabelError
from ..cells import headings
from ..cells.levels import level, levels, spellings, without_unit
from ..cells.names import block, blocks, words_of
from ..cells.numbers import limit_of
from ..formats.grid import spread
from ..formats.sparse_table import SparseTable
from ..formats.table import Table
from ..receipt import some
from ..recipe import FeatureColumns, Reason, Recipe
from ..roles import Roles
from .columns import (
    SMALLEST_ASSAY,
    Column,
    chosen_block,
    facts,
    holds_serial_numbers,
    is_counter,
    is_whole,
    overruled,
    top_rows,
)
from .evidence import FAIR, HINT, STRONG, WEAK, Evidence, gathered, weighed
from .targets import other_labels, our_columns

_MOST_CATEGORIES = 50
_FEW_MEASUREMENTS = 8
_MOST_FACTS = 30  # columns on either side of an assay
_LOW_CODES = (-99, -666, -777, -888, -999, -9999, -99999, -(2**31))
_HIGH_CODES = (999, 9999, 99999)


def stray_or_blank(table: Table, j: int) -> Evidence | None:
    """A column beside the table that has no name and few values, or one that is still blank in a table with no gaps."""
    gaps = np.isnan(table.numbers[:, j]).mean() if not table.textual[j] else 0
    if table.has_header and table.names[j] == f"column {j + 1}":
        return Evidence(table.names[j], STRONG) if 2 * np.isnan(table.numbers[:, j]).mean() > 1 else None
    blank = gaps == 1 and not table.stray[j] and not (table.samples or table.hints.samples_in)
    return Evidence(table.names[j], STRONG) if blank and np.isnan(top_rows(table)).all(axis=0).sum() < 4 else None


def numbers_the_rows(table: Table, j: int) -> Evidence | None:
    """Under whatever name, and in whatever order, as a run order does."""
    values = table.numbers[:, j]
    shuffled = len(values) >= 20 and np.array_equal(np.sort(values), values.min() + np.arange(len(values)))
    found = shuffled or (is_counter(values) and (j == 0 or len(values) > 9)) or holds_serial_numbers(table, j)
    return Evidence(table.names[j], STRONG) if found else None


def named_like_annotation(table: Table, j: int, of_genes: bool) -> Evidence | None:
    """Most such headings need whole numbers too: a length may be a petal's."""
    name = table.names[j]
    if headings.names_quality(name) or (headings.map_axis(name) and len(table.names) > _FEW_MEASUREMENTS):
        return Evidence(name, FAIR)
    symbol = name.isupper() and name != "ID" and " " not in words_of(name)  # such as the gene GC
    on_genes = of_genes and (headings.counts_peptides(name) or (not symbol and headings.annotates_genes(name)))
    on_rows = not symbol and (headings.annotates_rows(name) or headings.names_samples(name))
    named = headings.names_bookkeeping(name) or on_genes or on_rows
    return Evidence(name, FAIR) if named and is_whole(table.numbers[:, j]) else None


def _form(name: str) -> frozenset[str]:
    """The kinds of character in a name."""
    return frozenset(re.sub("[a-z]", "a", re.sub("[A-Z]", "A", re.sub(r"\d", "0", re.sub("[-._;|]", "", name)))))


def unlike_the_assay(table: Table, free: Sequence[int]) -> Iterator[Evidence]:
    """Ages and clinical scores stand beside a long block of one kind of measurement, and differ from all of it."""
    numeric = [j for j in free if not table.textual[j]]
    if len(numeric) < SMALLEST_ASSAY or table.hints.samples_in:
        return
    side = min(_MOST_FACTS, len(numeric) // 4)
    core, top = spread(numeric[side:-side], 2000), top_rows(table)[:200]
    levels = np.ma.masked_invalid(top[:, core]).mean(axis=0).compressed()
    fractional, forms = is_whole(top[:, core]).mean() < 0.02, {_form(table.names[j]) for j in core}
    patterns = {re.sub(r"\d+", "0", table.names[j]) for j in core}
    for outer in (numeric[:side][::-1], numeric[-side:]):
        beyond = False  # an inner column is set aside, so all those further out are
        for j in outer:
            name, values = table.names[j], top[:, j][np.isfinite(top[:, j])]
            between = range(min(j, core[-1]), max(j, core[0]))
            varied = len(set(values)) > 1 and len(levels) > 0
            strength = WEAK * bool(table.textual[between].any() and not table.textual[core[0] : core[-1]].any())
            strength += WEAK * bool(fractional and varied and is_whole(values))
            strength += HINT * bool(
                varied and not levels.min() - levels.std() <= values.mean() <= levels.max() + levels.std()
            )
            alien = len(patterns) == 1 and re.sub(r"\d+", "0", name) not in patterns
            strength += WEAK if alien else HINT * (_form(name) not in forms)
            if beyond := beyond or strength >= FAIR:
                yield Evidence(name, STRONG)


def sample_annotation(table: Table, taken: set[str]) -> list[str]:
    """The columns of a table with samples in rows that describe them, and measure nothing."""
    passed, of_genes = taken.union(table.hints.categories), any(map(headings.names_genes, taken))
    free = [j for j, name in enumerate(table.names) if name not in passed]
    likely = dict.fromkeys([*free[:50], *free[-50:], *(j for j in free if table.textual[j])])
    if table.samples:  # its features are genes, among which only a row such as batch or run order stands out
        likely = dict.fromkeys(j for j in likely if headings.names_bookkeeping(table.names[j]))
    rules = (stray_or_blank, numbers_the_rows, partial(named_like_annotation, of_genes=of_genes))
    evidence = [*(item for j in likely for item in gathered(rules, table, j)), *unlike_the_assay(table, free)]
    return [*(item.value for item in weighed(evidence) if item.strength >= FAIR), *our_columns(table)]


def _name_the_group(table: Table, group: str, taken: set[str]) -> list[str]:
    """A patient's second number is no feature either."""
    ours = Column(table, group).keys if group else []
    others = [column for column in facts(table, taken) if group and column.among_features]
    return [c.name for c in others if len(set(zip(c.cells, ours, strict=True))) == len(set(c.cells)) == len(set(ours))]


def missing_codes(table: Table, columns: Sequence[str]) -> tuple[float, ...]:
    """Codes such as -999 that lie far beyond every other value of the table."""
    if isinstance(table, SparseTable):
        return ()
    used = np.array([table.positions[name] for name in columns], dtype=int)
    found = list(table.hints.missing_codes)
    for sign, extreme, codes in ((-1, np.fmin, _LOW_CODES), (1, np.fmax, _HIGH_CODES)):
        ends = extreme.reduce(table.numbers, axis=0)[used]
        if present := [code for code in codes if code in ends]:
            limit = min(map(abs, present)) / 3
            values = table.numbers[:, used[sign * ends > limit]]
            if np.isin(far := values[sign * values > limit], codes).all():
                found += np.unique(far).tolist()
    return tuple(found)


def gap_marks(table: Table) -> set[str]:
    """Words such as Undetermined or <LOD, which stand among the numbers of several columns."""
    seen = Counter[str]()
    for j in np.flatnonzero((table.stray > 0) & (table.stray < len(table)))[:100].tolist():
        if (np.isfinite(table.numbers[:, j]) & ~table.words[:, j]).any():
            seen.update(set(map(level, compress(table.column(j), table.words[:, j]))))
    return {key for key, columns in seen.items() if columns > 2 and not key[:1].isdigit()}


def reading_of(table: Table, name: str, gaps: set[str]) -> Literal["numbers", "unit", "categories", "text"]:
    """What a column with words in it holds."""
    j = table.positions[name]
    cells, values = table.column(j), table.numbers[:, j]
    words, numbers = set(compress(cells, table.words[:, j])), values[np.isfinite(values) & ~table.words[:, j]]
    if set(map(level, words)) <= gaps or (len(numbers) and all(limit_of(w, table.decimal) is not None for w in words)):
        return "numbers"
    if not len(numbers) and without_unit(cells, table.decimal) is not None:
        return "unit"
    known = [key for key in levels(cells) if key]
    few = len(set(known)) <= min(_MOST_CATEGORIES, max(2, len(known) / 2))
    if few and (not len(numbers) or (table.stray[j] > 1 and (numbers % 1 == 0).all())):  # as in stages 1, 2, 3a
        return "categories"
    return "numbers" if 2 * len(np.unique(numbers)) >= len(set(known)) else "text"


def text_annotation(table: Table, free: Sequence[str], readings: Mapping[str, str]) -> list[str]:
    """In a table of measurements, text describes the samples. Where most columns are text, they are the data."""
    declared = set(table.hints.categories)
    text = [
        name
        for name in free
        if readings.get(name) == "categories" or (name not in readings and table.textual[table.positions[name]])
    ]
    measured = len(free) - len(text) - sum(readings.get(name) == "text" for name in free)
    mostly_text = len(text) > (measured if measured < _FEW_MEASUREMENTS else 2 * measured)
    return [] if mostly_text else [name for name in text if name not in declared]


def _outside(table: Table, patterns: Sequence[str]) -> list[str]:
    for pattern in patterns:
        if not block(table.names, pattern):
            raise HalflabelError(
                f"--features {pattern} matches no column of {table.file}. Give a pattern, or FIRST:LAST, that fits "
                f"names such as {some(blocks(table.names) or table.names)}."
            )
    inside = chosen_block(table, patterns)
    return [name for name in table.names if name not in inside]


def choose_features(table: Table, recipe: Recipe, roles: Roles) -> FeatureColumns:
    targets, group = recipe.labels.columns, recipe.group
    taken = {*recipe.keys.columns, *targets, group, recipe.batch}
    guess: dict[str, Reason]
    if roles.features:
        guess = dict.fromkeys(_outside(table, roles.features), "outside")
    else:
        guess = dict.fromkeys([*sample_annotation(table, taken), *_name_the_group(table, group, taken)], "annotation")
    guess |= dict.fromkeys(table.hints.artefacts, "artefact")
    guess |= dict.fromkeys(other_labels(table, targets, taken), "label")
    gaps, aside = gap_marks(table), overruled(table, guess, roles)
    free = [name for name in table.names if name not in taken and name not in aside]
    readings = {name: reading_of(table, name, gaps) for name in free if table.stray[table.positions[name]]}
    if not roles.features:
        guess |= dict.fromkeys(text_annotation(table, free, readings), "annotation")
    aside = {name: reason for name, reason in overruled(table, guess, roles).items() if name not in taken}
    aside |= {name: "text" for name in readings if readings[name] == "text"}
    columns = tuple(name for name in free if name not in aside)
    return FeatureColumns(
        columns,
        categories={n: tuple(spellings(table.cells(n)).values()) for n in columns if readings.get(n) == "categories"},
        with_unit=tuple(name for name in columns if readings.get(name) == "unit"),
        missing_codes=missing_codes(table, columns),
        set_aside=aside,
    )
