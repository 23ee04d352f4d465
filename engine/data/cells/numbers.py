"""Which cells are numbers, and their values."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ... import progress

# Every reader hands over a row as one string with this between its cells: a tenth of a list's memory.
GAP = "\x1f"

_FORMULA_ERRORS = ("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?")
BLANK = frozenset({"", "na", "n/a", "n.a.", "<na>", "nan", "null", "?", "-", "--", "–", "—", ".", *_FORMULA_ERRORS})
_NO_NUMBER = BLANK | {"none", "nd", "n.d.", "missing"}
_TRUTH = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_PLAIN = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_NUMBER = re.compile(rf"{_PLAIN}|[+-]?[1-9]\d{{0,2}}(?:[, '’]\d{{3}})+(?:\.\d*)?|[+-]?(?i:inf|infinity)")
_SWAP_MARKS = str.maketrans(".,", ",.")
_TOO_LOW = re.compile(r"(?i)[<≤].*|.*<|b?l?lo[dq]|b[dql][lqd]|(below|under) .+|not detected|undetectable|too low")
_CELLS_PER_BLOCK = 250_000


def number(cell: str, decimal: str = "point") -> float | None:
    """The value of a cell however it was typed: NaN if it is missing, None if it is text."""
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-").replace("–", "-")
    if text.lower() in _NO_NUMBER:
        return np.nan
    if text[0] == "(" and text[-1] == ")":  # accountants' negatives
        text = "-" + text[1:-1]
    elif text[-1] == "-":
        text = "-" + text[:-1]
    if decimal == "comma":
        text = text.translate(_SWAP_MARKS)
    return float(re.sub("[, '’]", "", text)) if _NUMBER.fullmatch(text) else None


def is_number(cell: str) -> bool:
    """Whether the cell holds a value, under either decimal mark."""
    value = number(cell)
    return not np.isnan(value) if value is not None else number(cell, "comma") is not None


def is_text(cell: str) -> bool:
    return number(cell) is None and number(cell, "comma") is None


def split(records: Sequence[str]) -> pa.Array:
    """All the cells, row after row."""
    return pc.split_pattern(pa.array(records, pa.large_string()), GAP).flatten()


def _parse_block(records: Sequence[str], decimal: str) -> tuple[np.ndarray, np.ndarray]:
    cells = split(records)
    if any(f"{GAP} " in record or f" {GAP}" in record for record in records if " " in record):
        cells = pc.ascii_trim_whitespace(cells)
    pointed = cells
    if decimal == "comma":
        pointed = pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".")

    def cast(chosen: pa.Array) -> np.ndarray:
        return pc.cast(pc.if_else(chosen, pointed, None), pa.float64()).to_numpy(False, writable=True)

    # Nearly all cells are plain numbers. Their letters give that away several times faster than a regex.
    only_digits = pc.equal(pc.binary_length(pc.ascii_ltrim(pointed, "0123456789.-+eE")), 0)
    not_a_sign = pc.or_(pc.greater(pc.binary_length(pointed), 1), pc.ascii_is_decimal(pointed))
    try:
        values = cast(pc.and_(only_digits, not_a_sign))
    except pa.ArrowInvalid:  # such as a date, or the well E7
        values = cast(pc.match_substring_regex(pointed, f"^{_PLAIN}$"))

    rest = np.flatnonzero(np.isnan(values))
    distinct = cells.take(rest).dictionary_encode()
    texts, codes = distinct.dictionary.to_pylist(), distinct.indices.to_numpy()
    parsed = [number(text, decimal) for text in texts]
    known = [_TRUTH.get(t.lower(), np.nan) if v is None else v for t, v in zip(texts, parsed, strict=True)]
    values[rest] = np.array(known)[codes]
    words = np.zeros(len(values), dtype=bool)
    words[rest] = np.array([value is None for value in parsed])[codes]
    return values, words


def parse(records: Sequence[str], width: int, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's value or NaN, and whether it is a word. Yes and no are words with the values 1 and 0."""
    values = np.empty((len(records), width))
    words = np.empty(values.shape, dtype=bool)
    rows = max(1, _CELLS_PER_BLOCK // width)
    for start in range(0, len(records), rows):
        progress.step()
        block = slice(start, start + rows)
        values[block], words[block] = (a.reshape(-1, width) for a in _parse_block(records[block], decimal))
    return values, words


def limit_of(cell: str, decimal: str) -> float | None:
    """What a reading beyond a detection limit stands for: 0.25 for <0.5, 900 for >900, NaN for <LOD. Else None."""
    if (found := re.fullmatch(r"([<≤>≥])=? ?(.+)", cell)) and (value := number(found[2], decimal)) is not None:
        return min(value, value / 2) if found[1] in "<≤" else value
    return np.nan if _TOO_LOW.fullmatch(cell) else None
