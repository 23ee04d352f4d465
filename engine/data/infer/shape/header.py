"""Where a table begins, and which of its rows names the columns."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import accumulate

from ...cells.headings import names_batches, names_labels, names_rows
from ...cells.numbers import GAP, is_number, is_text, number
from ...formats.grid import Row, spread
from ...roles import Question
from ..evidence import CERTAIN, FAIR, HINT, STRONG, Evidence, gathered, resolve
from .body import declares_types, is_comment

LOOK_AHEAD, MOST_FACTS = 60, 30  # rows
SHORTEST_SCALE = 8  # columns


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.record.split(GAP) if cell.strip()]


def _edges(row: Row) -> list[str]:
    cells = row.record.split(GAP)
    return [cell.strip() for cell in (cells if len(cells) <= 40 else cells[:20] + cells[-20:])]


def _in_order(cells: Sequence[str]) -> bool:
    values = [number(cell) or number(cell, "comma") or 0 for cell in cells]
    return sorted(set(values)) in (values, values[::-1])


class HeaderCandidate:
    """A row that may be the header, with the cells below each of its own."""

    def __init__(self, rows: Sequence[Row], known: Container[str]) -> None:
        self.cells, self.known = _edges(rows[0]), known
        self.below = [other for other in map(_edges, rows[1:LOOK_AHEAD]) if len(other) == len(self.cells)]
        self.columns = list(zip(self.cells, zip(*self.below, strict=True), strict=False))
        numeric = [sum(map(is_number, column)) > sum(map(is_text, column)) for _, column in self.columns]
        self.over_numbers = [pair for pair, flag in zip(self.columns, numeric, strict=True) if flag]
        self.over_text = [pair for pair, flag in zip(self.columns, numeric, strict=True) if not flag and any(pair[1])]


def names_known_samples(top: HeaderCandidate) -> Evidence | None:
    """Known names fill a column. One that stands alone on top is a heading that both files have, such as Sex."""
    named = [j for j, cell in enumerate(top.cells[:2]) if cell in top.known]
    found = any(not top.below or any(other[j] in top.known for other in top.below) for j in named)
    return Evidence(False, CERTAIN) if found else None


def begins_like_a_header(top: HeaderCandidate) -> Evidence | None:
    names = top.columns[0][1] if top.columns else ()
    numbered = len(set(names)) == len(names) and not any(re.search(r"\d[.,]\d", name) for name in names)
    empty_corner = (
        not top.cells[0] and all(names) and (numbered or sum(map(is_number, names)) <= sum(map(is_text, names)))
    )
    return Evidence(True, STRONG) if not top.below or names_rows(top.cells[0]) or empty_corner else None


def words_over_numbers(top: HeaderCandidate) -> Evidence | None:
    found = any(is_text(cell) and cell not in column for cell, column in top.over_numbers)
    return Evidence(True, STRONG) if found else None


def a_scale(top: HeaderCandidate) -> Evidence | None:
    """The heads rise or fall, as wavelengths, days or sample numbers do, while no row below does."""
    heads = [cell for cell, _ in top.over_numbers]
    rows = zip(*(column for _, column in top.over_numbers), strict=True)
    ordered = len(heads) >= SHORTEST_SCALE and all(map(is_number, heads)) and _in_order(heads)
    return Evidence(True, STRONG) if ordered and not any(map(_in_order, rows)) else None


def like_the_rows_below(top: HeaderCandidate) -> Evidence | None:
    for cell, column in top.over_text:
        shapes = {re.sub(r"\d+", "0", other.casefold()) for other in column}
        blank = not (is_text(cell) or is_number(cell))
        if blank or re.sub(r"\d+", "0", cell.casefold()) in shapes or re.search(r"\d\d", cell):
            return Evidence(False, FAIR)
    return None


def no_numbers_of_its_own(top: HeaderCandidate) -> Evidence | None:
    found = not any(cell for cell, _ in top.over_numbers) or any(names_labels(cell) for cell, _ in top.over_text)
    return Evidence(True, HINT) if found else None


def numbers_as_names(top: HeaderCandidate) -> Evidence | None:
    """Such as Entrez IDs or 1, 2, 3."""
    heads = [cell for cell, _ in top.over_numbers]
    if len(set(heads)) < len(heads) or not all(map(str.isdecimal, heads)):
        return None
    over_classes = any(2 * len(set(column)) <= len(column) for _, column in top.over_text)
    counting = [head.lstrip("0") for head in heads[:3]] in (["", "1", "2"], ["1", "2", "3"])
    whole_below = any(column[0].lstrip("-").isdecimal() for _, column in top.over_numbers)
    return Evidence(True, HINT) if over_classes or (len(heads) > 2 and (counting or not whole_below)) else None


HEADER_RULES = (
    names_known_samples,
    begins_like_a_header,
    words_over_numbers,
    a_scale,
    like_the_rows_below,
    no_numbers_of_its_own,
    numbers_as_names,
)


def _names_columns(rows: Sequence[Row], known: Container[str]) -> bool:
    return bool(resolve(gathered(HEADER_RULES, HeaderCandidate(rows, known)), False).value)


def _is_clear_header(rows: Sequence[Row], known: Container[str]) -> bool:
    """A header rather than a row of labels, which also has words above numbers but repeats them."""
    cells = _filled(rows[0]) if len(rows) > 1 and not declares_types(rows[0]) else []
    return 4 * len(set(cells)) > 3 * len(cells) and _names_columns(rows, known)


def first_row(rows: Sequence[Row], known: Container[str]) -> int:
    """The index of the first row that is neither a title nor a comment."""
    plain = spread([row for row in rows if not is_comment(row)] or rows, LOOK_AHEAD)
    tally = Counter(row.record.count(GAP) for row in reversed(plain))
    gaps = max(tally, key=lambda gaps: (tally[gaps] - 1) * (gaps + 1))  # the shape that holds most cells
    full = max(len(_filled(row)) for row in plain if row.record.count(GAP) == gaps)
    for index, row in enumerate(rows[:-1]):
        cells, rest = _filled(row), rows[index + 1 : index + 1 + LOOK_AHEAD]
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


def the_first_row(rows: Sequence[Row], known: Container[str]) -> Evidence | None:
    if len(rows) > 1 and rows[0].size < rows[1].size:  # as R writes it
        return Evidence(rows[0].line, CERTAIN)
    return Evidence(rows[0].line if _names_columns(rows, known) else 0, FAIR)


def goes_on_below(rows: Sequence[Row], _: Container[str]) -> Evidence | None:
    """The second row has no name, and fills the first one's gaps or parts its repeats."""
    if len(rows) < 3 or rows[0].size != rows[1].size or rows[1].first:
        return None
    upper, lower = (row.record.split(GAP) for row in rows[:2])
    times = Counter(upper)
    filled = sum(
        bool(below.strip()) for cell, below in zip(upper, lower, strict=True) if not cell.strip() or times[cell] > 1
    )
    return Evidence(rows[1].line, STRONG) if filled > 1 and upper[0] and all(row.first for row in rows[2:12]) else None


def under_facts_on_the_samples(rows: Sequence[Row], known: Container[str]) -> Evidence | None:
    """Classes, ages and batches may come first. They repeat or are numbers, where names are words that all differ."""
    cells = _filled(rows[0])
    repeats = len(cells) > 3 and 2 * len(set(cells[1:])) <= len(cells)
    if not repeats and (names_rows(rows[0].first) or 2 * sum(map(is_text, _edges(rows[0]))) > len(_edges(rows[0]))):
        return None
    for at, row in enumerate(rows[1 : min(MOST_FACTS, len(rows) - 1)], 1):
        names = _edges(row)[1:]
        numbered = repeats and names_rows(row.first) and len(set(names)) == len(names)
        if len(names) > 2 and (numbered or all(map(is_text, names))) and _is_clear_header(rows[at:], known):
            return Evidence(row.line, STRONG)
    return Evidence(rows[1].line, STRONG) if repeats and _is_clear_header(rows[1:], known) else None


RULES = (the_first_row, goes_on_below, under_facts_on_the_samples)


def choose_header(file: str, rows: Sequence[Row], known: Container[str]) -> int:
    """The header's line, or 0. `rows` begin below any title, and a `known` name cannot be part of the header."""

    def ask(lines: list[int]) -> Question:
        answers = {f"Line {line}" if line else "None": line for line in lines}
        return Question(
            f"Which line of {file} names its columns? {' or '.join(answers)} might.", "header_line", answers
        )

    return int(resolve(gathered(RULES, rows[: LOOK_AHEAD + MOST_FACTS], known), 0, HINT, ask).value)


def joined_headers(upper: Row, lower: Row) -> Row | None:
    """The lower row, with the upper one's words where it is blank or repeats itself. None if it needs none."""
    below, above = lower.cells(lower.size), upper.cells(lower.size)
    if is_comment(upper) or not any(above[2:]) or upper.line != lower.line - 1:  # a title or a setting
        return None
    if all(below[1:]) and not names_rows(above[0]):  # the name of a row of labels
        above[0] = ""
    times = Counter(below)
    spans = accumulate(above[1:], lambda before, cell: str(cell or before))  # a merged cell is written once
    names = [below[0] or above[0]]
    for span, top, cell in zip(spans, above[1:], below[1:], strict=True):
        names.append(f"{span} {cell}".strip() if cell and times[cell] > 1 else cell or top)
    return None if names == below else Row(lower.line, GAP.join(names))


def facts_above(above: Sequence[Row], width: int) -> dict[int, str]:
    """By line, the name of each row over the header that says something of each column, such as its class."""
    found = {}
    for row in reversed(above):
        cells = row.cells(width)
        kinds, first = len(set(cells[1:]) - {""}), next(filter(None, cells), "")
        if not is_comment(row) and (2 <= kinds <= (width - 1) / 2 or (cells[0] and 2 * sum(map(bool, cells)) > width)):
            named = not names_rows(first) if first == cells[0] else names_labels(first) or names_batches(first)
            found[row.line] = first if named and cells.count(first) == 1 else f"line {row.line}"
        elif 2 * row.used <= width:  # a title
            break
    return dict(reversed(found.items()))
