"""Files -> Tables. A format says what its file declares, and the rules of `infer` settle the rest."""

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..errors import HalflabelError
from .build.rows import rectangular
from .cells.headings import names_rows
from .cells.names import tidy, unique
from .cells.numbers import GAP
from .formats import Recognised, tables_among
from .formats.binary.annotated import chosen_layer
from .formats.files import File
from .formats.format import Contents, Format, Layers
from .formats.grid import CellGrid, Row, table_of
from .formats.table import Table, as_text, take
from .formats.text import sequences
from .formats.tools import TOOLS
from .infer import transforms
from .infer.shape import body, header
from .infer.shape.joins import with_samples_in_rows
from .infer.shape.orientation import word_rows
from .proteins.headers import header_table
from .receipt import Corner, Receipt, because, count, some
from .recipe import ValueKind

SHOWN_ROWS, SHOWN_COLUMNS = 14, 30  # from the start of a file that has over three times as many; a few from its end too
_ENCODINGS = ("utf-8", "cp1252", "gbk", "shift_jis", "euc_kr", "cp1251", "cp1250", "mac_roman")  # on offer


def _shown(size: int, first: int, also: Sequence[int] = ()) -> list[int]:
    return sorted({*range(size)[: first if size > 3 * first else size], *also[:first], *range(size)[-first // 2 :]})


def _corner_of_rows(file: str, rows: Sequence[Row], also: Container[int] = (), text: Sequence[int] = ()) -> Corner:
    """`also` are lines, and `text` columns, that are worth showing wherever they are."""
    shown = [rows[i] for i in _shown(len(rows), SHOWN_ROWS, [i for i, row in enumerate(rows) if row.line in also])]
    places = _shown(width := max(row.used for row in shown), SHOWN_COLUMNS, [j for j in text if j < shown[-1].size])
    cells = {row.line: take(row.cells(max(width, places[-1] + 1)), places) for row in shown}
    return Corner(file, cells, dict.fromkeys(places, ""), lines_are_real=True, can_transpose=True)


def corner_of(table: Table) -> Corner:
    places = _shown(len(table.names), SHOWN_COLUMNS, np.flatnonzero(table.textual).tolist())
    top, worded = table.numbers[:SHOWN_ROWS][:, places], table.words[:SHOWN_ROWS].any()
    rows = [take(table.row(i), places) if worded else as_text(values, 7) for i, values in enumerate(top)]
    names = take(unique(table.names), places)
    row_names = {line: f"row {line - 1}" for line in range(2, len(rows) + 2)}
    lines, columns = dict(enumerate([names, *rows], 1)), dict(zip(places, names, strict=True))
    return Corner(table.file, lines, columns, 1, row_names, can_transpose=not table.hints.samples_in)


def _parts(grid: CellGrid, receipt: Receipt, known: Container[str]) -> tuple[list[Row], Row | None, list[Row]]:
    """The rows above the table, its header if it has one, and the rows below."""
    skipped = set(map(int, receipt.choose("skip", []) if "skip" in receipt.roles else ()))
    rows = [row for row in grid.rows if row.line not in skipped]
    if not rows:
        raise HalflabelError(f"{grid.file} is empty. Save or download it again.")
    if grid.headed:
        return [], rows[0], rows[1:]
    start, line = header.first_row(rows, known), receipt.roles.get("header_line")
    if line is None:
        line = 0 if known and len(rows) == 1 else header.choose_header(grid.file, rows[start:], known)
    if not receipt.choose("header_line", line):
        return rows[:start], None, rows[start:]
    if (at := next((index for index, row in enumerate(rows) if row.line == line), None)) is None:
        raise HalflabelError(f"{grid.file} has nothing on line {line}. Choose another line.", "--header-line")
    top, below = Row(line, rows[at].record.lstrip("#")), rows[at + 1 :]
    if below and below[0].used == 1 and names_rows(below[0].first):  # pandas gives the corner a row of its own
        top, below = Row(line, below[0].first + GAP + top.record.partition(GAP)[2]), below[1:]
    return rows[:at], top, below


def table_in(grid: CellGrid, receipt: Receipt, known: Container[str] = ()) -> Table:
    """The table among titles, comments and totals. A `known` name cannot be part of its header."""
    file = grid.file
    receipt.corner = _corner_of_rows(file, grid.rows) if grid.rows else None
    above, top, below = _parts(grid, receipt, known)
    facts = header.facts_above(above, top.size) if top else {}
    both = header.joined_headers(above[-1], top) if top and above else None
    if both:
        receipt.say(f"{file}: lines {both.line - 1} and {both.line} are both headers, and were joined.")
    if titles := [row for row in above[: -1 if both else None] if row.line not in facts]:
        receipt.say(
            f"{file}: skipped {count(len(titles), 'line')} above the table, from “{tidy(titles[0].record)[:50]}” on."
        )
    if extra := set(body.extra_lines(top, below)):
        lines = (f"line {row.line} ({row.first[:40]})" for row in below if row.line in extra)
        receipt.say(f"{file}: skipped as comments, types, totals or repeated headers: {some(lines)}.")
    data = [row for row in below if row.line not in extra]
    names, data = rectangular(file, both or top, data, receipt) if data else ([], [])
    decimal = receipt.choose("decimal", receipt.roles.get("decimal") or body.choose_decimal(file, data, grid.separator))
    if decimal == "comma":
        receipt.say(f"{file}: numbers have decimal commas.")
    table = table_of(file, names, data, decimal)
    table.above = {facts[row.line]: row.cells(len(names)) for row in above if row.line in facts}
    if mixed := body.with_other_mark(table):
        told = f"{file} mixes decimal points and commas, so {some(mixed)} count as text and are not used."
        receipt.warn(f"{told} Write all numbers alike.")
    if top is None:
        receipt.say(f"{file} has no header, so its columns are called column 1, column 2 and so on.")
        table.names, table.has_header = [f"column {j + 1}" for j in range(len(names))], False

    header_line = top.line if top else 0
    shifted = top and top.size < len(names) and not names[0]  # R's header has no cell over the row names
    rows = [Row(row.line, GAP + row.record) if shifted and row.line == header_line else row for row in grid.rows]
    also = [header_line, *facts, *(data[i].line for i in word_rows(table)[:SHOWN_ROWS])]
    corner = _corner_of_rows(file, rows, also, np.flatnonzero(table.textual).tolist())
    called, named = unique(_called(table.names)), {row.line: f"row {i + 1}" for i, row in enumerate(data)} | facts
    columns = {j: "".join(called[j : j + 1]) for j in corner.columns}
    row_names = {line: named[line] for line in corner.rows if line in named}
    receipt.corner = Corner(file, corner.rows, columns, header_line, row_names, not grid.headed, not grid.headed)
    for other in grid.others:
        with suppress(HalflabelError):  # notes and legends need not be tables
            table.sheets.append(table_in(other, Receipt(), known))
    return grid.finish(table)


def _called(names: Sequence[str]) -> list[str]:
    """With a name for columns without one. A first such column is the row names of R or pandas."""
    return [name or (f"column {j + 1}" if j else "row names") for j, name in enumerate(names)]


def _one_layer(layers: Layers, receipt: Receipt, like: ValueKind | None) -> Table:
    """Whoever names a transform has the main matrix in mind."""
    free = len(layers.names) > 1 and not receipt.roles.keys() & {"layer", "transform"}
    guess = transforms.choose_layer(found, like) if free and (found := layers.peek()) else None
    name = chosen_layer(layers.file, layers.names, receipt, guess.value if guess else "")
    reason, others = because(guess.reason if guess and name != layers.names[0] else ""), set(layers.names) - {name}
    also = f" It also has {some(sorted(others))}." if others else ""
    receipt.say(f"{layers.file}: features are its matrix {name}{reason}.{also}", flag="--layer" if others else "")
    return layers.read(name)


def _sheet(file: File, kind: Format, table: Table, receipt: Receipt) -> Table:
    aside = Receipt({"decimal": "point", "join": receipt.roles.get("join")})  # its cells are only used as text
    sheet = kind.read_sheet(file, aside) if kind.read_sheet else None
    if sheet is None:
        told = f"{table.file} and {file.name} are both data sets."
        raise HalflabelError(f"{told} Open one, or make one the test file.", "--test")
    if isinstance(sheet, CellGrid):
        sheet = table_in(sheet, aside, {*table.names[1:]} - {""})
    receipt.entries += [note for note in aside.entries if note.kind != "separator"]
    return with_samples_in_rows(sheet, table)


def _say_encodings(files: Recognised, receipt: Receipt) -> None:
    for file, _ in files:
        if file.encoding and ("encoding" in receipt.roles or not re.fullmatch("ascii|utf-?8", file.encoding)):
            receipt.choose("encoding", file.encoding, _ENCODINGS)
            told = f"{file.name} was read as {file.encoding} text."
            if file.encoding.startswith("utf"):
                receipt.say(told)
            else:
                told += " It is not all UTF-8: if names look garbled, choose its encoding."
                receipt.warn(told, "file", "encoding")


def contents_of(
    files: Recognised, receipt: Receipt, proteins_known: Container[str], like: ValueKind | None
) -> Contents:
    """`proteins_known` and `like` come from an earlier file."""
    try:
        proteins = sequences.read(
            *([f for f, kind in files if kind is its] for its in (sequences.FORMAT, sequences.PSSM))
        )
        if proteins.sequences and not any(kind.read for _, kind in files):
            return Contents(header_table(proteins, receipt), proteins)
        (file, kind), *others = tables_among(files)
        known = proteins.sequences or proteins_known
        assert kind.read
        found = (kind.read_sheet(file, receipt) if known and kind.read_sheet else None) or kind.read(file, receipt)
        if isinstance(found, Layers):
            found = _one_layer(found, receipt, like)
        table = table_in(found, receipt, known) if isinstance(found, CellGrid) else found
        table = table if all(table.names) else replace(table, names=_called(table.names))
        table.sheets = [with_samples_in_rows(sheet, table) for sheet in table.sheets]
        receipt.corner = receipt.corner or corner_of(table)
        for role in ("layer", "object"):
            if receipt.roles.get(role) and role not in receipt.choices:
                receipt.warn(f"{file.name} has no {role} to choose, so --{role} {receipt.roles[role]} was not used.")
        contents = Contents(table, proteins, [_sheet(*other, table, receipt) for other in others])
        for file, kind in files:
            if kind.amend:
                kind.amend(file, contents, receipt)
        for amend in TOOLS:
            amend(contents, receipt)
        return contents
    finally:
        _say_encodings(files, receipt)
