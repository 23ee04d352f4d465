"""Samples that belong together. Split up, they let a model recognise the patient in place of the disease."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...algorithms.replicates import Nearness
from ..cells import headings
from ..cells.levels import class_keys, within_classes
from ..formats.table import Table
from ..recipe import Keys, Labels
from ..roles import Roles
from .columns import MOSTLY_BLANK, Column, edges, facts, outer_names
from .evidence import CERTAIN, FAIR, HINT, STRONG, WEAK, Evidence, gathered, resolve
from .keys import settled

FEWEST_PEOPLE, FEWEST_GROUPS = 4, 6  # under a heading that says so, and without one
MOST_REPLICATES = 8  # more under one stem may be a plate's wells


def _ranks(column: Column) -> np.ndarray:
    order = {key: rank for rank, key in enumerate(sorted(column.sizes, key=lambda key: (len(key), key)))}
    return np.array([order.get(key, np.nan) for key in column.keys])


@dataclass
class Cohort:
    """What the rules know of the samples."""

    table: Table
    classes: list[str]
    measured: list[int]

    @cached_property
    def _nearness(self) -> Nearness:
        return Nearness(self.table.numbers, self.measured)

    def nearness(self, column: Column, within: Column | None = None) -> float:
        """Above 0 if neighbours tend to share the column's value, beyond those that share one of `within`."""
        inner = _ranks(within) if within else np.arange(len(self.table))
        ordered = column.numeric and column.name not in self.table.derived
        return self._nearness.lift(_ranks(column), inner, ordered) if self.measured else 0


def lie_close_together(column: Column, samples: Cohort) -> Evidence | None:
    if (column.many_and_small or not headings.names_batches(column.name)) and samples.nearness(column):
        return Evidence(column.name, STRONG, "such samples are far more alike than others")
    return None


def cuts_classes_into_parts(column: Column, samples: Cohort) -> Evidence | None:
    """As a cage or a well does. A measurement that separates the classes does too, so numbers count for less."""
    if column.name in samples.table.derived or not within_classes(column.cells, samples.classes):
        return None
    return Evidence(column.name, WEAK if column.among_features else FAIR, "each of its values has one class")


def numbers_that_name(column: Column, _: Cohort) -> Evidence | None:
    """No measurement takes each of its values equally often, nor do all of them have three digits or more."""
    one_width = len(widths := set(map(len, column.sizes))) == 1 and min(widths) > 2
    signs = (len(set(column.sizes.values())) == 1 or one_width) + headings.names_rows(column.name)
    return Evidence(column.name, HINT * signs, "its numbers recur like names") if column.numeric and signs else None


def numbered_replicates(column: Column, samples: Cohort) -> Evidence | None:
    """The M1 of names like M1_rep2."""
    sizes, total = column.sizes.values(), len(column.cells)
    if column.name != headings.NAME_STEM or 2 * sum(size > 1 for size in sizes) <= len(sizes) or 3 * max(sizes) > total:
        return None
    few = 2 * len(sizes) <= total <= MOST_REPLICATES * len(sizes) and any(samples.classes)
    found = few or within_classes(column.cells, samples.classes)
    return Evidence(column.name, FAIR, "their names end like those of replicates") if found else None


RULES = (lie_close_together, cuts_classes_into_parts, numbers_that_name, numbered_replicates)


def _candidates(table: Table, taken: Container[str], classes: Sequence[str]) -> list[Column]:
    """Columns and parts of names with many recurring values. A subtype or a cluster has them too, but is no group."""
    columns = facts(table, taken)
    if 5 * sum(column.among_features for column in columns) > len(edges(table)):  # whole numbers are the measurements
        outer = [] if table.hints.samples_in else [table.names[j] for j in edges(table, 3)]
        columns = [c for c in columns if not c.among_features or c.name in outer or headings.names_rows(c.name)]
    fewest = max(FEWEST_GROUPS, 2 * len(set(classes) - {""}))
    return [
        column
        for column in (*columns, *(Column(table, name) for name in table.derived if name not in taken))
        if column.recurs
        if not (column.named or headings.names_results(column.name)) or column.many_and_small
        if column.blank < MOSTLY_BLANK
        and fewest <= len(column.sizes) < column.sizes.total()
        and 3 * max(column.sizes.values()) <= len(table)
    ]


def people(table: Table, taken: Container[str] = ()) -> list[Evidence]:
    columns = [Column(table, name) for name in outer_names(table) if name not in taken and headings.names_people(name)]
    recurring = [column.name for column in columns if FEWEST_PEOPLE <= len(column.sizes) < column.sizes.total()]
    return [Evidence(name, 2 * STRONG, "it names people or animals") for name in recurring]


def choose_group(table: Table, keys: Keys, labels: Labels, roles: Roles) -> Evidence:
    if (said := settled(table, "group", roles.group)) is not None:
        return Evidence(said, CERTAIN)
    taken = {*labels.columns, *keys.pair, keys.bag, *table.find_all(roles.keep)}
    if (evidence := people(table, taken)) or keys.bag or keys.pair:
        return resolve(evidence, "")
    classes = class_keys(table.cells(labels.columns[0]), labels) if labels.form == "classes" and labels.columns else []
    columns = _candidates(table, {*taken, keys.id, *table.hints.categories}, classes)
    aside = {*taken, keys.id, *(column.name for column in columns)}
    measured = [j for j in np.flatnonzero(~table.textual).tolist() if table.names[j] not in aside]
    samples = Cohort(table, classes or [""] * len(table), measured)
    columns.sort(key=lambda column: (-samples.nearness(column), len(column.sizes)))
    best = resolve((item for column in columns for item in gathered(RULES, column, samples)), "", FAIR)
    # Replicates of a visit lie closest, but the visits of one patient must stay together too.
    for column in sorted(columns, key=lambda column: -len(column.sizes)) if best.value else ():
        inner = Column(table, best.value)
        around = len(set(zip(inner.keys, column.keys, strict=True))) == len(inner.sizes) >= 1.5 * len(column.sizes)
        if around and not headings.names_batches(column.name) and samples.nearness(column, inner):
            best = Evidence(column.name, STRONG, "such samples are far more alike than others")
    return best


def choose_batch(table: Table, keys: Keys, labels: Labels, roles: Roles) -> str:
    """A column named like a batch, a plate, a site or a run, whose values recur."""
    if (said := settled(table, "batch", roles.batch, table.hints.batch)) is not None or keys.pair:
        return said or ""
    taken = {*keys.columns, *labels.columns, *table.find_all(roles.keep), *table.hints.categories}
    names = dict.fromkeys([*outer_names(table), *table.text_columns])
    columns = [Column(table, name) for name in names if name not in taken and headings.names_batches(name)]
    recurring = [column.name for column in columns if 2 <= len(column.sizes) <= column.sizes.total() / 2]
    return str(resolve((Evidence(name, WEAK + HINT * ("batch" in name.lower())) for name in recurring), "").value)
