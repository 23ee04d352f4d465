"""GSEA's formats: GCT for the matrix, and CLS for its classes."""

from ....errors import HalflabelError
from ...cells.numbers import GAP
from ...receipt import Receipt, some
from ..files import File
from ..format import Contents, Format, opens_with
from ..grid import CellGrid, filled_rows, table_of_cells
from ..table import Table
from .delimited import split_lines


def read(file: File, _: Receipt) -> CellGrid:
    lines = file.lines()
    mark = "," if lines[0].rstrip().endswith(",") else ";" if lines[0].rstrip().endswith(";") else "\t"
    rows = filled_rows(split_lines(file.name, lines, mark))
    sizes = rows[1].record.replace(GAP, " ").split() if len(rows) > 2 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() and len(size) < 10 for size in sizes):
        raise HalflabelError(f"{file.name}, line 2 should give the numbers of genes and samples. Restore it.")
    genes, samples, annotations, facts = [*map(int, sizes), 1, 0][:4]  # version 1.3 has the last two

    def finish(table: Table) -> Table:
        found = len(table) - facts, len(table.names) - 1 - annotations
        if found != (genes, samples):
            raise HalflabelError(
                f"{file.name}, line 2 announces {genes} genes and {samples} samples, but the table has "
                f"{found[0]} and {found[1]}. Correct line 2, or download the file again if it is cut off."
            )
        table.about = {cells[0]: cells for cells in map(table.row, range(facts))}
        table = table.hinted(samples_in="columns", id=table.names[0], annotation=table.names[1 : 1 + annotations])
        return table.without_rows(range(facts))

    return CellGrid(file.name, rows[2:], "tab", headed=True, finish=finish)


def _words(line: str) -> list[str]:
    """Between tabs, a name such as Wild type may hold spaces."""
    return [word.strip() for word in line.strip().split("\t" if "\t" in line.strip() else None) if word.strip()]


def _classes(file: File, receipt: Receipt) -> list[str]:
    """The class of each sample, in order."""
    lines = [line.replace('"', "").strip() for line in file.lines() if line.strip()]
    if len(lines) < 3 or not lines[1].startswith("#"):
        raise HalflabelError(
            f"{file.name} should have three lines: the counts, # and the class names, and each sample's class."
        )
    names, codes = _words(lines[1][1:]), [code for line in lines[2:] for code in _words(line)]
    announced = lines[0].split()[:2]
    if announced != [str(len(codes)), str(len(names))]:
        raise HalflabelError(
            f"{file.name}, line 1 announces {' samples and '.join(announced)} classes, but the file has {len(codes)} "
            f"labels and the classes {some(names)}. Correct line 1, or put tabs between names that hold spaces."
        )
    receipt.say(f"{file.name} names no samples, so its labels follow the table's order, as CLS lays down.")
    seen = list(dict.fromkeys(codes))
    if {code.casefold() for code in seen} <= {name.casefold() for name in names}:
        return codes
    if set(seen) <= {str(index) for index in range(len(names))}:
        meaning = {code: names[int(code)] for code in seen}
        if seen != sorted(seen, key=int):
            receipt.warn(f"Check the classes: {file.name} does not begin with 0, and GSEA would swap them.")
    elif len(seen) == len(names):
        meaning = dict(zip(seen, names, strict=True))
    else:
        raise HalflabelError(
            f"{file.name}, line 2 names the classes {some(names)}, but line 3 uses {some(seen)}. Make them agree."
        )
    receipt.say(f"{file.name}: {some(f'{code} is {name}' for code, name in meaning.items())}.")
    return [meaning[code] for code in codes]


def _add_classes(file: File, contents: Contents, receipt: Receipt) -> None:
    rows = [[name] for name in _classes(file, receipt)]
    contents.sheets.append(table_of_cells(file.name, [file.name], rows).hinted(by_order=True))
    contents.table = contents.table.hinted(samples_in=contents.table.hints.samples_in or "columns", target=[file.name])


FORMAT = Format(opens_with(r'\A\s*"?#1\.[23]\b'), read)
CLS = Format(opens_with(r"\A\s*\d+[ \t]+\d+[ \t]+1\s*\n\s*#"), suffixes=(".cls",), amend=_add_classes)
