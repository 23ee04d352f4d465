"""Which rows under the header hold no data, and how the others write their numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from ...cells.numbers import GAP, is_number, number
from ...formats.grid import Row, spread
from ...formats.table import Table
from ...roles import Question
from ..columns import MOST_TEXT_COLUMNS
from ..evidence import FAIR, HINT, Evidence, resolve

_TYPE = re.compile(
    r"(?i)string|text|char(acter)?|factor|categor(y|ical)|nominal|group|num(ber|eric(al)?)?|continuous|discrete|"
    r"int(eger|64)?|float(64)?|double|bool(ean)?|logical|date|object|"
)
_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|mean|average|mittelwert|median):?")
# Only beside one of those, since MAX and sd are genes too.
_STATISTIC = re.compile(
    r"(?i)(min|max)(imum)?|n|count|s\.?[de]\.?|sem|st(d|andard)?[. ]*(dev\w*|err\w*)?\.?|%? ?cv.{0,4}"
)


def is_comment(row: Row) -> bool:
    return row.record.startswith(("#", "!", "//"))


def declares_types(row: Row) -> bool:
    """Whether it gives each column's type, as metadata files do under their header."""
    cells = [cell.strip() for cell in row.record.split(GAP, 200)[:200]]
    named = re.fullmatch(r"(?i)#.*|(data ?)?types?", cells[0]) or _TYPE.fullmatch(cells[0])
    return bool(named) and any(cells[1:]) and all(map(_TYPE.fullmatch, cells[1:]))


def _is_unnamed_total(body: Sequence[Row]) -> bool:
    """Whether the last row, alone without a name, holds the sums or the means of the others."""
    if not body[-1].record.startswith(GAP) or any(row.record.startswith(GAP) for row in body[:-1]):
        return False
    cells = [(row.record.split(GAP, 9) + [""] * 9)[1:9] for row in body]
    values = np.array([[number(c) or number(c, "comma") or 0 for c in row] for row in cells], float)
    filled = np.isfinite(values[-1]) & (values[-1] != 0)
    last, rest = values[-1, filled], np.ma.masked_invalid(values[:-1, filled])
    return len(last) > 1 and any(np.allclose(last, total, rtol=0.01) for total in (rest.sum(0), rest.mean(0)))


def _foot(body: Sequence[Row], wide: bool) -> int:
    """Where the footnotes, totals and statistics at the end begin."""
    end = len(body)
    while end > 1 and wide and body[end - 1].used == 1:
        end -= 1
    foot = [row.first for row in body[max(1, end - 12) : end]]
    figures = list(takewhile(lambda name: _SUMMARY.fullmatch(name) or _STATISTIC.fullmatch(name), reversed(foot)))
    while figures and figures[-1].isupper() and not _SUMMARY.fullmatch(figures[-1]):
        figures.pop()
    if any(map(_SUMMARY.fullmatch, figures)):
        end -= len(figures)
    return end - (end > 4 and _is_unnamed_total(body[:end]))


def _flags_under_types(rows: Sequence[Row]) -> bool:
    """Whether the second of three rows goes on from a row of types: it has no number, above a row of measurements."""
    numbers = [sum(map(is_number, row.record.split(GAP)[:20])) for row in rows]
    return (
        len(rows) == 3 and declares_types(rows[0]) and not numbers[1] and numbers[2] > max(2, min(rows[2].size, 20) / 2)
    )


def extra_lines(header: Row | None, body: Sequence[Row]) -> Iterator[int]:
    """Comments, rows of types, repeated headers, footnotes, totals and stray cells beside the table."""
    sizes = Counter(row.size for row in body[:200] if not is_comment(row)).most_common(1)
    wide = bool(sizes) and sizes[0][0] > 2
    beside = GAP * (header.used if header else max((row.used for row in body[:-1]), default=1))
    data = [row for row in body if not row.record.startswith(beside)]
    yield from {row.line for row in body} - {row.line for row in data}
    if header and _flags_under_types(data[:3]):
        yield data[1].line
    end = _foot(data, wide)
    for index, row in enumerate(data):
        comment = is_comment(row) and not row.record.startswith("#N/A") and row.used <= 1 + wide
        heading = header is not None and (row.record == header.record or (index < 3 and declares_types(row)))
        if index >= end or comment or heading or (not 4 <= index < end - 5 and _SUMMARY.fullmatch(row.first)):
            yield row.line


def with_other_mark(table: Table) -> list[str]:
    """The columns that would be measurements under the other decimal mark. The first may well be names like 1.1."""
    other, found = "comma" if table.decimal == "point" else "point", []
    for j in np.flatnonzero(table.textual[1:])[:MOST_TEXT_COLUMNS] + 1:
        cells = set(table.column(j)[:100])
        if len(cells) > 5 and sum(number(cell, other) is not None for cell in cells) > 0.8 * len(cells):
            found.append(table.names[j])
    return found


def choose_decimal(file: str, rows: Sequence[Row], separator: str) -> str:
    marked = [row for row in rows if "," in row.record or "." in row.record]
    evidence: list[Evidence] = []
    doubtful: dict[int, tuple[int, str]] = {}  # by column, a line and a cell such as 1,234
    digits = Counter[int]()  # by column, the length of its longest whole number
    for row in spread(marked, min(100, 1 + 50_000 // marked[0].size)) if marked else ():
        for column, cell in enumerate(row.record.split(GAP)):
            if "," in cell or "." in cell:
                fits = [mark for mark in ("point", "comma") if number(cell, mark) is not None]
                if len(fits) == 1:
                    evidence.append(Evidence(fits[0], FAIR))
                elif fits and is_number(cell):
                    doubtful[column] = row.line, cell.strip()
            elif (whole := cell.strip(" -")).isdigit():
                digits[column] = max(digits[column], len(whole))
    if evidence or not doubtful:
        return str(resolve([Evidence("point", HINT), *evidence], "point").value)
    # Beside 357, but never beside 3570, they may well be thousands. In a CSV file, quoted commas usually are.
    line, cell = next(iter(doubtful.values()))
    thousands, quoted = max(digits[column] for column in doubtful) in (2, 3), "," in cell and separator == "comma"
    question = Question(
        f"{file}, line {line}: {cell} could have three decimals or be in the thousands. Which is the decimal mark?",
        "decimal",
        {"A decimal point": "point", "A decimal comma": "comma"},
    )
    likely = Evidence("point" if quoted or "." in cell else "comma", FAIR if thousands == quoted else HINT)
    return str(resolve([likely], "point", FAIR, lambda _: question).value)
