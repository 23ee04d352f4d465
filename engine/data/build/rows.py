"""Giving every row as many cells as the header has. No cell is ever shifted."""

from collections import Counter
from collections.abc import Sequence

from ...errors import HalflabelError
from ..cells import numbers
from ..cells.numbers import GAP
from ..formats.grid import Row
from ..receipt import Receipt, count, some


def _lost_their_label(body: Sequence[Row], sizes: Sequence[int], width: int) -> set[int]:
    """The lines that end in a number just where the others go on with a word: editors trim a last tab."""
    if width - 1 not in sizes[:-1]:  # the last line alone may have been cut off
        return set()
    ends = [(row.line, size, row.record.rpartition(GAP)[2]) for row, size in zip(body, sizes, strict=True)]
    whole = [end for _, size, end in ends if size == width]
    if not any(map(numbers.is_text, whole)) or any(map(numbers.is_number, whole)):
        return set()
    return {line for line, size, end in ends if size == width - 1 and numbers.is_number(end)}


def _lost_their_end(body: Sequence[Row], sizes: Sequence[int], width: int) -> set[int]:
    """The short lines of a file that writes empty cells, but never at the end of a line: they were trimmed off."""
    short = [row.line for row, size in zip(body, sizes, strict=True) if size < width]
    cut_off = sizes[-1] < min(sizes[:-1], default=0)
    if len(short) < 3 or cut_off or max(sizes) > width or any(row.record.endswith(GAP) for row in body):
        return set()
    return set(short) if any(GAP + GAP in row.record for row in body) else set()


def rectangular(file: str, header: Row | None, body: list[Row], receipt: Receipt) -> tuple[list[str], list[Row]]:
    """The column names, and rows with just as many cells. A row that would have to shift is refused."""
    sizes = [row.size for row in body]
    tally = Counter(sizes)
    names = header.cells(header.size) if header else []
    usual = max(tally, key=lambda size: (tally[size], size == len(names), size))
    typical = [row for row, size in zip(body, sizes, strict=True) if size == usual]
    width = usual if any(row.used == usual for row in typical) else max(row.used for row in typical)
    if header:
        named = header.used
        firsts = {row.first for row in body}
        one_short = len(names) == named and named == width - 1 and named not in tally
        if one_short and names[0] and len(firsts) == len(body):
            receipt.say(f"{file}: the header is one field short, as R writes it, so column 1 holds names.")
            names = ["", *names]
        width = max(Row(0, GAP.join(names)).used, min(width, len(names)))
    rows, unlabelled = [], _lost_their_label(body, sizes, width)
    unlabelled |= _lost_their_end(body, sizes, width)
    if unlabelled:
        lines = some(f"line {line}" for line in sorted(unlabelled))
        receipt.say(f"{file}: where a row ends before the header does, its last cells count as blank: {lines}.")
    for row, size in zip(body, sizes, strict=True):
        padded = size > width and size in (usual, len(names)) and row.used <= width
        if size == width:
            rows.append(row)
        elif padded:
            rows.append(Row(row.line, row.record.rsplit(GAP, size - width)[0]))
        elif (size, width) == (1, 2) or row.line in unlabelled:
            rows.append(Row(row.line, row.record + GAP * (width - size)))
        else:
            remedy = "Put quotes around text that holds the separator" if size > width else "Complete the row"
            raise HalflabelError(
                f"{file}, line {row.line} ({some([row.first])}) has {count(size, 'field')} where "
                f"{'the header has' if header else 'the other lines have'} {width}. {remedy}, or remove it."
            )
    return (names + [""] * width)[:width], rows
