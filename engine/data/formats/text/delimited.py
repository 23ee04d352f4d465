"""CSV, TSV and their relatives."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from ....errors import HalflabelError
from ...cells.numbers import GAP, is_number
from ...receipt import Receipt
from ..files import File, check_cells
from ..format import Format
from ..grid import CellGrid, Row, filled_rows, spread

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}


def split_lines(file: str, lines: Sequence[str], mark: str) -> list[Row]:
    rows = []
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        line = line.replace(GAP, " ")
        if mark == " ":
            line = line.strip()
        cut = len(line) if mark == " " else line.rfind('"') + 1
        if not cut or (line.startswith("#") and line.count('"') % 2):
            rows.append(Row(number, line.replace(mark, GAP)))
            continue
        # Quotes are mostly around the first cells only, so the csv module is spared the long rest.
        cut = line.find(mark, cut) if line.count('"') % 2 == 0 and mark in line[cut:] else len(line)
        end_of_file = iter([GAP])
        following = (f"{text}\n" for _, text in numbered)
        later = itertools.chain(following, end_of_file) if cut == len(line) else end_of_file
        try:
            cells = next(csv.reader(itertools.chain([line[:cut] + "\n"], later), delimiter=mark, skipinitialspace=True))
        except csv.Error:
            cells = [GAP]
        if any(GAP in cell for cell in cells):
            raise HalflabelError(f"{file}, line {number}: a quote is never closed. Close it or remove it.")
        rows.append(Row(number, GAP.join(cells) + line[cut:].replace(mark, GAP)))
    return rows


def _guess_separator(lines: Sequence[str]) -> str:
    """The one that gives rows of one length with the most numbers. Decimal commas fail the second test.

    Not clevercsv, which takes seconds on rows of 20,000 genes, and errs more often on small tables.
    """
    plain = [line for line in lines if line and not line.isspace() and not line.startswith(("#", "!"))]
    sample = [line.strip(" ") for line in spread(plain, 40)]

    def merit(name: str) -> tuple[bool, int, float]:
        mark = SEPARATORS[name]
        unquoted = [re.sub(r'"[^"]*"', lambda m: m[0][1:-1].replace(mark, ""), line) for line in sample]
        rows = [line.split() if mark == " " else line.split(mark) for line in unquoted if mark in line]
        if not rows:
            return False, 0, 0.0
        even = Counter(map(len, rows)).most_common(1)[0][1] / len(sample)
        cells = [cell for row in rows[-10:] for cell in row[:50]]
        found = sum(map(is_number, cells))
        if mark == " " and (2 * found <= len(cells) or "\t" in sample[-1]):  # words have spaces too
            return False, 0, even / 2 if even > 0.8 else 0
        return (True, found, even) if even >= 0.5 else (False, 0, even)

    return max(SEPARATORS, key=merit)


def _requoted(lines: list[str]) -> list[str]:
    """Undoes single quotes, and the quotes that Excel puts around whole lines that it failed to split."""
    sample = [line for line in spread(lines, 20) if line]
    unsplit = len(sample) > 1 and re.search(r"[,;\t|]", sample[-1].rstrip(";,"))
    if unsplit and all(re.fullmatch(r'"(?:[^"]|"")*+"[;,]*', line) for line in sample):
        return [line.rstrip(";,")[1:-1].replace('""', '"') for line in lines]
    if sample and re.match(r"'[^']*'[,;\t]'[^']*'([,;\t]|$)", sample[0]):
        return [re.sub(r"(?<![^,;\t])'([^'\"]*)'(?![^,;\t])", r'"\1"', line) for line in lines]
    return lines


def read(file: File, receipt: Receipt, as_sheet: bool = False) -> CellGrid:
    lines = _requoted(file.lines())
    declared = re.match(r'"?sep=(.)', lines[0])  # Excel's hint
    guess = next((name for name, mark in SEPARATORS.items() if declared and declared[1] == mark), None)
    if guess:
        lines[0] = ""
    guess = guess or _guess_separator(lines)
    bare_labels = guess == "space" and receipt.roles.get("join") == "order"  # such as T cell
    name = receipt.choose("separator", "tab" if bare_labels and as_sheet else guess)
    mark = SEPARATORS[name]
    if mark != " ":
        check_cells(file.name, sum(line.count(mark) + 1 for line in lines if line))
    receipt.say(
        f"{file.name}: cells are separated by {name}s" + (f" ('{mark}')." if mark.strip() else "."), "separator"
    )
    return CellGrid(file.name, filled_rows(split_lines(file.name, lines, mark)), name)


def measurements(text: str, scale: float = 1) -> float:
    """Roughly how many numbers a table holds, if `text` is one part in `scale` of it."""
    found = re.findall(rf'[,;\t |"{GAP}]-?(\d[\d.eE+-]*)(?![^,;\s|"{GAP}])', text)
    flags = sum(number in ("0", "1", "0.0", "1.0") for number in found)  # as likely to be labels
    words = len(re.findall(rf'(?m)(^|[,;\t{GAP}])"?[A-Za-z]', text))
    # A long list of terms may hold many numbers too, but it holds more words.
    return (scale if len(found) > words else 1 / max(words, 1)) * (len(found) - 0.95 * flags)


def _size(file: File) -> float:
    return measurements(file.start, max(1, len(file.data) / 2**16))


# What no other format claims.
FORMAT = Format(lambda _: False, read, size=_size, read_sheet=partial(read, as_sheet=True))
