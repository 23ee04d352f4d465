"""How to get a row per sample: from a long table, or from one on its side, which has other columns too."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from ....errors import HalflabelError
from ...cells import headings
from ...cells.names import match
from ...cells.numbers import limit_of
from ...formats.table import Hints, Table
from ...recipe import Layout, LongForm, Reason
from ...roles import Roles
from ..columns import chosen_block, overruled
from ..evidence import CERTAIN, Evidence
from ..keys import guess_id, settled
from .orientation import choose_orientation, word_rows
from .quantities import not_samples

MOST_UNITS_ROWS, MOST_LONG_COLUMNS = 3, 30


def _long_columns(table: Table, roles: Roles) -> tuple[str, str, str]:
    """The likeliest columns of samples, features and values."""
    numeric = [name for name in table.names if not table.textual[table.positions[name]] and name != roles.id]
    named = [next(filter(test, table.names), "") for test in (headings.names_samples, headings.names_analytes)]
    if not (feature := settled(table, "long", roles.long)):
        return roles.id or named[0], named[1], next(filter(headings.names_readings, numeric), "")
    # The samples cross the features in most places, and the values vary most.
    others = [name for name in table.names if name != feature]
    kinds = {name: len(set(table.cells(name))) for name in others}
    values = [*filter(None, map(table.find, roles.keep)), *filter(headings.names_readings, numeric)]
    value = next(iter(values), max(set(numeric) - {feature}, key=kinds.__getitem__, default=""))
    recurring = [name for name in others if name != value and 2 * kinds[name] <= len(table)]
    sample = settled(table, "id", roles.id) or named[0] or max(recurring, key=kinds.__getitem__, default="")
    if not (sample and value):
        raise HalflabelError(f"Beside {feature}, a long table needs a column of samples and one of values.", "--long")
    return sample, feature, value


def guess_long_form(table: Table, roles: Roles) -> LongForm | None:
    """The columns of a table with a row per sample and gene, as qPCR machines and tidy R code write them."""
    if roles.long == "" or (len(table.names) > MOST_LONG_COLUMNS and not roles.long):
        return None
    sample, gene, value = _long_columns(table, roles)
    if not (sample in table.positions and gene and value):
        return None
    samples, genes = table.cells(sample), table.cells(gene)
    places = len(set(zip(samples, genes, strict=True)))
    if places < 2 * max(len(set(samples)), len(set(genes))) and not roles.long:
        return None

    def parts_readings(name: str) -> bool:
        """Whether one sample's readings of one gene differ in this column, and so are no replicates."""
        cells = table.cells(name)
        return len(set(cells)) <= 50 and len(set(zip(samples, genes, cells, strict=True))) >= 1.5 * places

    others = [name for name in table.names if name not in (sample, gene, value) and headings.names_occasions(name)]
    return LongForm(sample, gene, value, tuple(filter(parts_readings, others)))


def units_rows(table: Table) -> int:
    """How many rows of units, types or flags go on from the header: they have no number where the others have."""
    numeric = np.flatnonzero(~table.textual)[:200]
    rows = range(min(MOST_UNITS_ROWS, len(table) - 2))
    if len(numeric) < 2 or not rows or limit_of(table.row(0)[numeric[0]], table.decimal) is not None:
        return 0  # a sample may be below the detection limit throughout
    worded = word_rows(table)
    return len(list(takewhile(lambda i: i in worded or (i and np.isnan(table.numbers[i, numeric]).all()), rows)))


def _feature_column(table: Table, features: Sequence[str]) -> str:
    """The column that holds most of an earlier file's features. It may be the symbols, beside other IDs."""
    candidates = dict.fromkeys(filter(None, [guess_id(table), *table.text_columns[:5]]))
    return max(candidates, key=lambda name: len(match(features, table.cells(name))), default="")


def _samples_in_columns(table: Table, sheets: Sequence[Table], roles: Roles, features: Sequence[str]) -> Layout:
    if (key := settled(table, "id", roles.id, table.hints.id)) is None:
        key = _feature_column(table, features) if features else guess_id(table)
        named = any(row[0] not in ("", *row[1:]) for row in map(table.row, word_rows(table)[:1]))  # a row of classes
        key = key or (table.names[0] if table.textual[0] or named else "")
    guess: dict[str, Reason]
    samples = chosen_block(table, roles.features) - {key}
    if len(samples) > 1:
        guess = {name: "outside" for name in table.names if name not in samples}
    elif table.hints.annotation is not None:
        guess = dict.fromkeys(table.hints.annotation, "annotation")
    else:
        guess = not_samples(table, sheets)
    guess.pop(key, None)
    return Layout(
        "columns",
        feature_ids=key,
        set_aside=overruled(table, guess, roles),
        symbols=next((name for name in table.text_columns if name != key and headings.names_symbols(name)), ""),
        block=tuple(roles.features) if len(samples) > 1 else (),
    )


def choose_layout(table: Table, sheets: Sequence[Table], roles: Roles, features: Sequence[str] = ()) -> Layout:
    """`features` are those of an earlier file."""
    plain = table.hints == Hints(artefacts=table.hints.artefacts)
    if plain and not roles.bag and (long_form := guess_long_form(table, roles)):
        return Layout(long_form=long_form)
    if said := table.hints.samples_in or roles.samples_in:
        orientation = Evidence(said, CERTAIN)
    elif features:  # they are on one side or the other
        down = len(match(features, table.cells(_feature_column(table, features) or table.names[0])))
        orientation = Evidence("columns" if down > len(match(features, table.names)) else "rows", CERTAIN)
    else:
        orientation = choose_orientation(table, sheets, roles)
    if orientation.value == "columns":
        return replace(_samples_in_columns(table, sheets, roles, features), reason=orientation.reason)
    return Layout("rows", orientation.reason, units_rows=0 if table.hints.samples_in else units_rows(table))
