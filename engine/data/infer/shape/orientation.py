"""Which way round a table is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...cells import headings
from ...cells.names import unique, words_of
from ...formats.grid import spread, table_of_cells
from ...formats.table import Table, as_slice, take
from ...receipt import count, some
from ...roles import Question, Roles
from ..evidence import CERTAIN, FAIR, HINT, STRONG, WEAK, Evidence, gathered, resolve, weighed
from ..keys import guess_id
from ..targets import label_evidence
from .joins import best_key

LOOKED_AT = 300  # rows or columns
LEVELS_RATIO = 5  # how much more the features' means vary than the samples'
TALL = 2000  # rows
_SAMPLE_NAME = re.compile(
    r"(?i)(\w+ )?(GSM|[SED]RR|S|sample|patient)[-_ .]?\d+([\W_].*|[a-z])?|(TCGA|GTEX)\W.*|[ACGT]{14,20}([\W_].*)?|"
    r".*\.(bam|raw|mzx?ml|wiff|cel|d)\b.*|.*[\W_]rep(licate)?[\W_]?\d.*|"
    r"(lfq )?(intensity|abundance):? \D.*|.* peak area"
)
_SYMBOL = re.compile(r"[A-Z]{2}[A-Z\d]{1,7}(-[A-Z\d]+)?")
_FEATURE_NAME = re.compile(r"ENS[A-Z]*\d{6}.*|[NX][MRP]_\d{6}.*|.*\d_(\w_)?at|(ILMN_|cg|rs)\d{4,}|[kdpgs]__.+")


@dataclass
class TableAxes:
    """A table, and the names along its two axes."""

    table: Table
    sheets: Sequence[Table]
    roles: Roles

    @cached_property
    def key(self) -> str:
        return self.table.find(self.roles.id or "") or guess_id(self.table)

    @cached_property
    def down(self) -> list[str]:
        return self.table.cells(self.key) if self.key else self.table.column(0)

    @cached_property
    def numeric(self) -> list[int]:
        return [j for j in np.flatnonzero(~self.table.textual).tolist() if self.table.names[j] != self.key]

    @cached_property
    def across(self) -> list[str]:
        return take(self.table.names, self.numeric)


def word_rows(table: Table) -> np.ndarray:
    """The rows with words where the other rows have numbers."""
    numeric = as_slice(np.flatnonzero(~table.textual)[:LOOKED_AT].tolist())
    rows = np.flatnonzero(table.words[:, numeric].any(axis=1))
    words = table.words[:, numeric][rows]
    numbers = ~np.isnan(table.numbers[:, numeric][rows]) & ~words
    return rows[words.sum(axis=1) > np.maximum(numbers.sum(axis=1), 1)]


def the_users_roles(axes: TableAxes) -> Evidence | None:
    table, roles = axes.table, axes.roles
    target = roles.target[0] if roles.target else ""
    if roles.pair or roles.bag or not table.has_header or (target and table.find(target)):
        return Evidence("rows", CERTAIN)
    named = target and (target in table.above or words_of(target) in map(words_of, axes.down))
    return Evidence("columns", CERTAIN) if named else None


def _labels(orientation: str, table: Table, key: str) -> Evidence | None:
    if not (ranked := weighed(label_evidence(table, {key}))):
        return None
    names = ranked[0].value
    strength = min(ranked[0].strength, STRONG + WEAK) + WEAK * headings.names_labels(names[0])
    return Evidence(orientation, strength, f"{some(names, 2)} looks like their labels")


def a_column_of_labels(axes: TableAxes) -> Evidence | None:
    return _labels("rows", axes.table, axes.key)


def a_row_of_labels(axes: TableAxes) -> Evidence | None:
    """The rules for columns of labels, on the table's first, last and worded rows."""
    table, every = axes.table, range(len(axes.table))
    if 2 * len(axes.numeric) < len(table.names) - 1 or len(axes.numeric) < 3:
        return None
    rows = sorted({*every[:20], *every[-20:], *word_rows(table)[:20].tolist()})
    rows = [i for i in rows if not re.fullmatch(r"(?i)\W*(units?|types?)\W*", axes.down[i])]
    cells = [take(row, axes.numeric[:2000]) for row in (*table.above.values(), *map(table.row, rows))]
    names = unique([*table.above, *(axes.down[i] or f"row {i + 1}" for i in rows)])
    if not names:
        return None
    transposed = table_of_cells(table.file, names, zip(*cells, strict=True), table.decimal)
    return _labels("columns", replace(transposed, samples=axes.across[:2000]), "")


def a_sheet_lists_them(axes: TableAxes, sheet: Table) -> Evidence | None:
    """A sheet lists the samples or, if it is a list of genes with nothing to predict, the features."""
    key, across = best_key(axes.table.names, sheet)
    down: dict[str, str] = {}
    if 2 * len(across) <= len(axes.table.names):
        other_key, down = best_key(axes.down, sheet)
    orientation, other = "columns", "rows"
    if len(down) / len(set(axes.down)) >= len(across) / len(axes.table.names):
        orientation, other, key = "rows", "columns", other_key
    if max(len(across), len(down)) < 2:
        return None
    name = sheet.names[key]
    if headings.names_genes(name) and not weighed(label_evidence(sheet, {name})):
        return Evidence(other, WEAK, f"{sheet.file} describes the other side")
    return Evidence(orientation, STRONG * (1 + headings.names_samples(name)), f"{sheet.file} lists them")


def the_corner(axes: TableAxes) -> Evidence | None:
    if not axes.key and not axes.table.textual[0]:
        return Evidence("rows", FAIR, "the rows have no names, as features would")
    if headings.names_samples(axes.key):
        return Evidence("rows", FAIR, f"they are named in {axes.key}")
    genes = headings.names_genes(axes.key) or headings.names_accessions(axes.key)
    return Evidence("columns", WEAK, f"the rows are named in {axes.key}") if genes else None


def _side_with(fit: Callable[[Sequence[str]], int], axes: TableAxes) -> str:
    """The one side most of whose names fit."""
    both = {"rows": spread(axes.down, LOOKED_AT), "columns": spread(axes.across, LOOKED_AT)}
    found = [orientation for orientation, names in both.items() if 2 * fit(names) > len(names)]
    return found[0] if len(found) == 1 else ""


def _like_genes(names: Sequence[str]) -> int:
    """How many are IDs of databases, or symbols. Those differ in their letters, and samples only in their numbers."""
    symbols = {re.sub(r"\d", "", name) for name in names if _SYMBOL.fullmatch(name)}
    return len(symbols) + sum(bool(_FEATURE_NAME.fullmatch(name)) for name in names)


def named_like_samples(axes: TableAxes) -> Evidence | None:
    orientation = _side_with(lambda names: sum(bool(_SAMPLE_NAME.fullmatch(name)) for name in names), axes)
    return Evidence(orientation, FAIR, "they are named like samples") if orientation else None


def classes_in_the_header(axes: TableAxes) -> Evidence | None:
    """Columns called ctrl, ctrl, drug, drug, or ctrl_1 to drug_6. Time courses are named like the latter too."""
    for strength, names in ((STRONG, axes.across), (WEAK, [re.sub(r"[\W_]*\d+$", "", n) for n in axes.across])):
        if 2 <= len(set(names)) <= len(names) / 3 and min(map(names.count, set(names[:50]))) > 1:
            return Evidence("columns", strength, "their names repeat, as classes do")
    return None


def named_like_features(axes: TableAxes) -> Evidence | None:
    orientation = _side_with(_like_genes, axes)
    return (
        Evidence("rows" if orientation == "columns" else "columns", WEAK, f"the {orientation} are named like genes")
        if orientation
        else None
    )


def features_differ_in_level(axes: TableAxes) -> Evidence | None:
    """One gene is high in all samples and another low, while the samples are much alike."""
    values = axes.table.numbers[:: 1 + len(axes.table) // LOOKED_AT, list(spread(axes.numeric, LOOKED_AT))]
    if min(values.shape) < 4 or np.isnan(values).mean() > 0.9:
        return None
    ranks = np.ma.array(np.searchsorted(np.sort(values, axis=None), values), mask=np.isnan(values))
    # Each side's mean square, which chance alone makes equal.
    rows, columns = (ranks.mean(axis=axis).var() * values.shape[axis] for axis in (1, 0))
    if max(rows, columns) > LEVELS_RATIO * min(rows, columns):
        orientation = "columns" if rows > columns else "rows"
        return Evidence(orientation, WEAK, "the other side differs in level, as features do")
    return None


def the_usual_shape(axes: TableAxes) -> Evidence | None:
    tall = len(axes.table) > max(TALL, 10 * len(axes.table.names)) and axes.table.textual[0]
    return Evidence("columns", HINT, "the table is very tall") if tall else Evidence("rows", HINT, "that is usual")


RULES = (
    the_users_roles,
    a_column_of_labels,
    a_row_of_labels,
    the_corner,
    named_like_samples,
    classes_in_the_header,
    named_like_features,
    features_differ_in_level,
    the_usual_shape,
)


def choose_orientation(table: Table, sheets: Sequence[Table], roles: Roles) -> Evidence:
    axes = TableAxes(table, sheets, roles)

    def ask(_: list[str]) -> Question:
        down = f"the {count(len(table), 'row')} ({some(axes.down[:2])})"
        across = f"the {count(len(axes.across), 'column')} of numbers ({some(axes.across[:2])})"
        answers = {"Samples are in rows": "rows", "Samples are in columns": "columns"}
        unmatched = f" No name in {sheets[0].file} matches either." if sheets and not listed else ""
        text = f"Which way round is {table.file}? The samples may be {down} or {across}.{unmatched}"
        return Question(text, "samples_in", answers)

    listed = [found for sheet in sheets if (found := a_sheet_lists_them(axes, sheet))]
    return resolve([*gathered(RULES, axes), *listed], "rows", FAIR, ask if len(axes.across) > 1 else None)
