"""Which columns name the samples, their bags, or their two proteins."""

import re
from collections.abc import Collection, Container

import numpy as np

from ..cells import headings
from ..cells.levels import term_marks
from ..formats.table import Table
from ..recipe import Keys
from ..roles import Roles
from .columns import holds_serial_numbers, is_counter, is_whole, text_facts
from .evidence import FAIR, HINT, STRONG, WEAK, Evidence, gathered, resolve

_SIDES = re.compile(r"(?i)(?<![a-z])[ab]$|(?<=[a-z])(?-i:[AB])$|(?<!\d)[12]$|bait|prey|source|target|from|to$")


def words_that_differ(table: Table, j: int, cells: list[str]) -> Evidence | None:
    name, named = table.names[j], headings.names_rows(table.names[j])
    if not table.textual[j] or (not named and (headings.names_labels(name) or headings.annotates_rows(name))):
        return None
    surely = named and not (headings.names_people(name) or headings.names_batches(name))
    found = surely or (2 * len(set(cells)) > len(cells) and not term_marks(cells[:500]))
    return Evidence(name, FAIR + HINT * named) if found else None


def numbers_that_name(table: Table, j: int, cells: list[str]) -> Evidence | None:
    name, values, named = table.names[j], table.numbers[:, j], headings.names_rows(table.names[j])
    if table.textual[j] or 2 * len(set(cells)) <= len(cells):
        return None
    if (j == 0 or named) and (is_counter(values) or (headings.names_index(name) and is_whole(values))):
        return Evidence(name, HINT * (1 + named))  # mere positions
    padded = (j == 0 or named) and any(re.fullmatch(r"0\d+", cell) for cell in cells)
    # A column called protein may be a measurement, but not if it holds words or comes as sample 1.1.
    called = named and (is_whole(values) or table.words[:, j].sum() > 1 or (j == 0 and headings.names_samples(name)))
    serial = j == 0 and is_whole(values) and headings.names_serial(name) and len(set(cells)) >= max(10, len(cells))
    if padded or called or serial:
        return Evidence(name, FAIR + HINT * named)
    return Evidence(name, WEAK) if holds_serial_numbers(table, j) else None


RULES = (words_that_differ, numbers_that_name)


def guess_id(table: Table, taken: Container[str] = ()) -> str:
    """The column that names the rows, or nothing. Any of several will do, so nobody is asked."""
    evidence = []
    for j in sorted({*range(min(3, len(table.names))), len(table.names) - 1, *np.flatnonzero(table.textual)[:10]}):
        possible = table.textual[j] or j == 0 or headings.names_rows(table.names[j]) or holds_serial_numbers(table, j)
        if possible and table.names[j] not in taken:
            cells = table.column(j)
            for found in gathered(RULES, table, j, cells):
                evidence += [found, Evidence(found.value, STRONG * (len(set(cells)) > 0.9 * len(cells)))]
    return str(resolve(evidence, "").value)


def guess_bag(table: Table) -> str:
    """A column called bag or, in a file with no header such as UCI's Musk, names that come in runs."""
    named = [name for name in table.names[:20] + table.names[-20:] if headings.names_bags(name)]
    if named and len(set(table.cells(named[0]))) < len(table):
        return named[0]
    if not table.has_header and table.textual[0]:
        cells = table.column(0)
        runs = 1 + sum(map(str.__ne__, cells, cells[1:]))
        if runs == len(set(cells)) and 10 < runs <= len(cells) / 2:
            return table.names[0]
    return ""


def guess_pair(table: Table, proteins: Collection[str] = (), taken: Container[str] = ()) -> list[str]:
    """The two columns that name known proteins, or two text columns called like protein_a and protein_b."""
    if proteins:
        candidates = dict.fromkeys(table.names[:10] + text_facts(table))
        hits = {name: sum(cell in proteins for cell in table.cells(name)) for name in candidates}
        best = sorted(hits, key=hits.__getitem__, reverse=True)[:2]
        return [name for name in hits if name in best] if hits[best[-1]] else table.names[:2]
    sides = [name for name in text_facts(table) if _SIDES.search(name) and name not in taken][:2]
    if len(sides) < 2 or not table.has_header:
        return []
    first, second = (set(table.cells(name)) for name in sides)
    proteinlike = re.search("(?i)prot|gene|bait|interactor|partner|node|id", sides[0])
    return sides if proteinlike and len(first | second) > 5 and (first & second or "bait" in sides) else []


def settled(table: Table, role: str, said: str | None, hinted: str | None = None) -> str | None:
    """The column that the user names or else the format lays down: "" for none, None if it is left to a guess."""
    name = hinted if said is None else said
    return name and table.require(name, f"--{role}")


def choose_keys(table: Table, roles: Roles, proteins: Collection[str] = (), features: Collection[str] = ()) -> Keys:
    """`features` are columns that are known to be measurements."""
    if table.samples:
        return Keys()
    sides = table.hints.pair if roles.pair is None else roles.pair
    pair = tuple(table.require(name, "--pair") for name in (guess_pair(table, proteins) if sides is None else sides))
    if (bag := settled(table, "bag", roles.bag, table.hints.bag)) is None:
        bag = guess_bag(table)
    if (key := settled(table, "id", roles.id, table.hints.id)) is None:
        said = table.find_all([*(roles.target or ()), *(table.hints.target or ()), roles.group, roles.batch])
        key = guess_id(table, {*pair, bag, *said, *features})
    return Keys(key, bag, pair)
