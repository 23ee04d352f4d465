"""Where a table begins, and whether its first row names the columns."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from ...errors import HalflabelError
from ..headings import names_labels, names_rows
from ..names import tidy
from ..numbers import GAP, is_number, is_text, number
from ..receipt import Receipt

_LOOK_AHEAD = 60
_TYPE = re.compile(
    r"(?i)string|text|char(acter)?|factor|categor(y|ical)|nominal|group|num(ber|eric(al)?)?|continuous|discrete|"
    r"int(eger|64)?|float(64)?|double|bool(ean)?|logical|date|object|"
)
T = TypeVar("T")
_Columns = Sequence[tuple[str, Sequence[str]]]  # each cell of a row, with the cells below it


class Row(NamedTuple):
    line: int
    record: str  # the cells, with GAP between them


def spread(items: Sequence[T], about: int) -> Sequence[T]:
    """A few items from all over, since the start of a file may be all preamble."""
    return items[:: max(1, len(items) // about)]


def is_comment(row: Row) -> bool:
    return row.record.startswith(("#", "!", "//"))


def declares_types(row: Row) -> bool:
    """Whether it gives each column's type, as metadata files do under their header."""
    cells = [cell.strip() for cell in row.record.split(GAP, 200)[:200]]
    named = re.fullmatch(r"(?i)#.*|(data ?)?types?", cells[0]) or _TYPE.fullmatch(cells[0])
    return bool(named) and any(cells[1:]) and all(map(_TYPE.fullmatch, cells[1:]))


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.record.split(GAP) if cell.strip()]


def _edges(row: Row) -> list[str]:
    cells = row.record.split(GAP)
    return [cell.strip() for cell in (cells if len(cells) <= 40 else cells[:20] + cells[-20:])]


def _in_order(cells: Sequence[str]) -> bool:
    values = [number(cell) or number(cell, "comma") or 0 for cell in cells]
    return sorted(set(values)) in (values, values[::-1])


def _like_its_column(cell: str, column: Sequence[str]) -> bool:
    shapes = {re.sub(r"\d+", "0", other.casefold()) for other in column}
    blank = not (is_text(cell) or is_number(cell))
    return blank or re.sub(r"\d+", "0", cell.casefold()) in shapes or bool(re.search(r"\d\d", cell))


def _is_a_scale(over_numbers: _Columns) -> bool:
    """Whether the heads rise or fall, as wavelengths, days or sample numbers do, while no row below does."""
    heads = [cell for cell, _ in over_numbers]
    rows = zip(*(column for _, column in over_numbers), strict=True)
    return len(heads) > 7 and all(map(is_number, heads)) and _in_order(heads) and not any(map(_in_order, rows))


def _are_numbered(over_numbers: _Columns, over_text: _Columns) -> bool:
    """Whether the heads are numbers that serve as names, such as Entrez IDs or 1, 2, 3."""
    heads = [cell for cell, _ in over_numbers]
    if len(set(heads)) < len(heads) or not all(map(str.isdecimal, heads)):
        return False
    if any(2 * len(set(column)) <= len(column) for _, column in over_text):
        return True
    counting = [head.lstrip("0") for head in heads[:3]] in (["", "1", "2"], ["1", "2", "3"])
    whole_below = any(column[0].lstrip("-").isdecimal() for _, column in over_numbers)
    return len(heads) > 2 and (counting or not whole_below)


def _names_columns(rows: Sequence[Row], known: Container[str]) -> bool:
    """Whether the first row is unlike the rows below it."""
    cells = _edges(rows[0])
    below = [other for other in map(_edges, rows[1:_LOOK_AHEAD]) if len(other) == len(cells)]
    # Known names fill a column. One that stands alone on top is a heading that both files have, such as Sex.
    named = [j for j, cell in enumerate(cells[:2]) if cell in known]
    if any(not below or any(other[j] in known for other in below) for j in named):
        return False
    if not below or names_rows(cells[0]):
        return True
    columns = list(zip(cells, zip(*below, strict=True), strict=True))
    numeric = [sum(map(is_number, column)) > sum(map(is_text, column)) for _, column in columns]
    over_numbers = [pair for pair, flag in zip(columns, numeric, strict=True) if flag]
    over_text = [pair for pair, flag in zip(columns, numeric, strict=True) if not flag and any(pair[1])]
    worded = any(is_text(cell) and cell not in column for cell, column in over_numbers)
    empty_corner = not cells[0] and not numeric[0] and all(columns[0][1])
    if worded or empty_corner or _is_a_scale(over_numbers):
        return True
    if any(_like_its_column(cell, column) for cell, column in over_text):
        return False
    if not any(cell for cell, _ in over_numbers) or any(names_labels(cell) for cell, _ in over_text):
        return True
    return _are_numbered(over_numbers, over_text)


def _is_clear_header(rows: Sequence[Row], known: Container[str]) -> bool:
    """A header rather than a row of labels, which also has words above numbers but repeats them."""
    cells = _filled(rows[0]) if len(rows) > 1 and not declares_types(rows[0]) else []
    return 4 * len(set(cells)) > 3 * len(cells) and _names_columns(rows, known)


def _first_row(rows: Sequence[Row], known: Container[str]) -> int:
    """The index of the first row that is neither a title nor a comment."""
    plain = spread([row for row in rows if not is_comment(row)] or rows, _LOOK_AHEAD)
    tally = Counter(row.record.count(GAP) for row in reversed(plain))
    gaps = max(tally, key=lambda gaps: (tally[gaps] - 1) * (gaps + 1))  # the shape that holds most cells
    full = max(len(_filled(row)) for row in plain if row.record.count(GAP) == gaps)
    for index, row in enumerate(rows[:-1]):
        cells, rest = _filled(row), rows[index + 1 : index + 1 + _LOOK_AHEAD]
        if is_comment(row):  # unless it is a header like "#OTU ID"
            below = [other for other in rest if not is_comment(other)]
            headed = _is_clear_header(rest, known) or _is_clear_header(below, known)
            skip = row.record.count(GAP) != gaps or len(cells) < full or headed
        elif full > 2 and 2 * len(cells) <= full:
            skip = row.record.count(GAP) != gaps or not any(map(is_number, cells[2:]))
        else:
            fuller = len(cells) < len(_filled(rest[0])) and not row.record.startswith(GAP)
            skip = fuller and _is_clear_header(rest, known)
        if not skip:
            return index
    return 0


def _goes_on_below(rows: Sequence[Row]) -> bool:
    """Whether the second row is a header too: it has no name, and fills the first one's gaps or parts its repeats."""
    upper, lower, *body = (row.record.split(GAP) for row in rows[:12])
    if len(upper) != len(lower) or lower[0].strip() or not (upper[0] and body and all(cells[0] for cells in body)):
        return False
    times = Counter(upper)
    unnamed = [j for j, cell in enumerate(upper) if not cell.strip() or times[cell] > 1]
    return sum(bool(lower[j].strip()) for j in unnamed) > 1


def _under_sample_facts(rows: Sequence[Row], known: Container[str]) -> int:
    """The line of a header that follows several rows of facts on its columns, which start blank. Or else 0."""
    at = next((index for index, row in enumerate(rows[:12]) if not row.record.startswith(GAP)), 0)
    named = at > 1 and names_rows(rows[at].record.partition(GAP)[0]) and all(map(is_text, _edges(rows[at])))
    return rows[at].line if named and _is_clear_header(rows[at:], known) else 0


def joined_headers(upper: Row, lower: Row) -> Row | None:
    """The lower row, with the upper one's words where it is blank or repeats itself. None if it needs none."""
    below = [tidy(cell) for cell in lower.record.split(GAP)]
    above = ([tidy(cell) for cell in upper.record.split(GAP)] + [""] * len(below))[: len(below)]
    if is_comment(upper) or not any(above[2:]) or upper.line != lower.line - 1:  # a title or a setting
        return None
    if all(below[1:]) and not names_rows(above[0]):  # the name of a row of labels
        above[0] = ""
    times = Counter(below)
    spans = accumulate(above[1:], _carried)
    names = [below[0] or above[0]]
    for span, top, cell in zip(spans, above[1:], below[1:], strict=True):
        names.append(f"{span} {cell}".strip() if cell and times[cell] > 1 else cell or top)
    return None if names == below else Row(lower.line, GAP.join(names))


def find_header(
    file: str, rows: Sequence[Row], receipt: Receipt, known: Container[str]
) -> tuple[list[Row], Row | None, list[Row]]:
    """The rows above the table, its header if it has one, and its rows of data."""
    start = _first_row(rows, known)
    first, rest = rows[start], rows[start + 1 : start + 1 + _LOOK_AHEAD]
    cells = _filled(first)
    one_short = bool(rest) and first.record.count(GAP) < rest[0].record.count(GAP)
    repetitive = len(cells) > 3 and 2 * len(set(cells[1:])) <= len(cells)
    if rest and not one_short and ((repetitive and _is_clear_header(rest, known)) or _goes_on_below([first, *rest])):
        guess = rest[0].line
    else:
        guess = first.line if one_short or _names_columns([first, *rest], known) else 0
    line = receipt.choose("header_line", _under_sample_facts([first, *rest], known) or guess)
    at = next((index for index, row in enumerate(rows) if row.line == line), None)
    if line and at is None:
        raise HalflabelError(f"{file} has nothing on line {line}. Choose another line (--header-line).")
    above = list(rows[: start if at is None else at])
    body = list(rows[start if at is None else at + 1 :])
    return above, None if at is None else Row(line, rows[at].record.lstrip("#")), body


def grouping(row: Row, width: int) -> list[str]:
    """The cells of a row above the header if they sort its columns into a few groups, or else nothing."""
    cells = ([tidy(cell) for cell in row.record.split(GAP)] + [""] * width)[:width]
    return cells if not is_comment(row) and 2 <= len(set(cells[1:]) - {""}) <= (width - 1) / 2 else []


def _carried(before: str, cell: str) -> str:
    """A merged cell is written once, and stands for the empty ones after it."""
    return cell or before
