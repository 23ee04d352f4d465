"""How each sample sheet meets the main table: by name, never by position."""

from collections.abc import Sequence

from ...cells import headings
from ...cells.names import compound, match, match_samples
from ...formats.grid import transposed
from ...formats.table import Table
from ...recipe import Join, Keys
from ...roles import Roles
from ..columns import facts, is_counter
from ..evidence import STRONG, weighed
from ..targets import label_evidence

MOST_LIBRARIES = 200


def best_key(ours: Sequence[str], sheet: Table) -> tuple[int, dict[str, str]]:
    """The sheet's column that holds most of our names, and how it spells them."""
    wanted = set(ours)
    columns = {j: sheet.column(j) for j in range(min(len(sheet.names), 60))}
    named = any(sheet.textual[j] and len(set(cells)) == len(cells) for j, cells in columns.items())
    if named and is_counter(sheet.numbers[:, 0]) and (not sheet.names[0] or headings.names_index(sheet.names[0])):
        del columns[0]  # the row numbers of R or pandas, which would join by position
    exact = max(columns, key=lambda j: len(wanted.intersection(columns[j])))
    likely = dict.fromkeys([exact, *(j for j in columns if j == 0 or sheet.textual[j])])
    found = {j: match(ours, columns[j]) for j in likely}
    if 2 * max(map(len, found.values())) <= min(len(wanted), len(sheet)):
        found = {j: match_samples(ours, columns[j]) for j in likely}
    return max(found.items(), key=lambda entry: len(set(entry[1].values())))


def with_samples_in_rows(sheet: Table, table: Table) -> Table:
    """The sheet with a row per sample, if one of its first rows holds the table's names and no column does."""
    if sheet.hints.by_order or len(sheet.names) < 3:
        return sheet
    rows = [*[sheet.names] * sheet.has_header, *map(sheet.row, range(len(sheet))[:3])]
    down = [table.cells(name) for name in [*table.about][:1] or table.text_columns[:2] or table.names[:1]]
    sides = [table.names[1:], *down]
    naming = [row for row in rows if len(set(row)) > 0.9 * len(row)]
    best = max((match(row, ours) for ours in sides for row in naming), key=len, default={})
    if len(best) > max(2, len(sheet.names) / 2) and all(len(best_key(ours, sheet)[1]) < 2 for ours in sides):
        return transposed(sheet, headed=not best.keys() & {row[0] for row in rows})
    return sheet


def listed_column(table: Table, sheets: Sequence[Table]) -> str:
    """The first column, if a sheet lists its cells. Then they name the samples, though they look like measurements."""
    cells = table.column(0) if sheets and not (table.samples or table.hints.samples_in) else []
    distinct = len(set(cells)) == len(cells) > 0
    return table.names[0] if distinct and any(2 * len(best_key(cells, s)[1]) > max(len(s), 4) for s in sheets) else ""


def _telling_apart(table: Table, ours: list[str], sheet: Table, key: int) -> tuple[str, int] | None:
    """Barcodes recur between libraries. This finds our column and theirs that, with the name, make each row one."""
    theirs = sheet.column(key)
    if len(set(theirs)) == len(theirs) and len(set(ours)) == len(ours):
        return None
    mine = {"": [""] * len(ours)} | {c.name: c.cells for c in facts(table) if len(set(c.cells)) <= MOST_LIBRARIES}
    for j in range(min(len(sheet.names), 60)):
        parts = sheet.column(j)
        listed = set(compound(theirs, parts)) if j != key and len(set(parts)) <= MOST_LIBRARIES else set()
        if len(listed) == len(theirs):
            for name, cells in mine.items():
                named = compound(ours, cells)
                if len(set(named)) == len(ours) and len(listed.intersection(named)) > 0.5 * min(len(ours), len(listed)):
                    return name, j
    return None


def _join(number: int, table: Table, sheet: Table, names: dict[str, list[str]]) -> Join | None:
    """`names` holds, by column, what the main table calls its samples. None if the sheet describes the features."""
    keys = {by: best_key(ours, sheet) for by, ours in names.items()} or {"": (0, {})}
    by = max(keys, key=lambda by: len(keys[by][1]))
    key, spelled = keys[by]
    unmatched = len(spelled) < 2 and len(sheet.names) > 1
    if unmatched and 2 * len(best_key(table.names, sheet)[1]) > min(len(sheet), len(table.names)):
        return None
    for place in dict.fromkeys([key, *range(len(sheet.names))[:3]]) if "" in names and not by else ():
        if (place == key or not spelled) and (also := _telling_apart(table, names[""], sheet, place)):
            return Join(number, place, by, also)
    return Join(number, key, by)


def choose_joins(
    table: Table, keys: Keys, sheets: Sequence[Table], spare: Sequence[Table], roles: Roles
) -> tuple[Join, ...]:
    """Every one of `sheets` must join. A `spare` one may be anything, and is used only if labels are lacking."""
    ids = table.sample_names(keys.id)
    names = {"": ids} if ids else {}
    names |= {name: table.cells(name) for name in (keys.bag, "title" if "title" in table.about else "") if name}
    if sheets or not (names and spare):
        in_order = [sheet.hints.by_order or roles.join == "order" for sheet in sheets]
        joins = [Join(n, None) if in_order[n] else _join(n, table, sheet, names) for n, sheet in enumerate(sheets)]
        return tuple(filter(None, joins))
    own = weighed(label_evidence(table, keys.columns))
    if own and own[0].strength >= STRONG and all(map(table.find, roles.target or ())):
        return ()
    ours = next(iter(names.values()))
    fitting = [n for n, sheet in enumerate(spare) if 2 * len(best_key(ours, sheet)[1]) > len(set(sheet.column(0)))]
    return tuple(filter(None, (_join(number, table, spare[number], names) for number in fitting[:1])))
