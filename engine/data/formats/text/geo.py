"""GEO's series matrix."""

import math
import re
from collections.abc import Sequence

from ....errors import HalflabelError
from ...cells.names import tidy
from ...cells.numbers import GAP
from ...receipt import Receipt, some
from ..files import File
from ..format import Format, opens_with
from ..grid import CellGrid, filled_rows, table_of_cells
from ..table import Table
from .delimited import split_lines


def _characteristics(facts: Sequence[Sequence[str]], width: int) -> dict[str, list[str]]:
    """What the !Sample_ lines say. Each list begins with a blank, for the column of probes."""
    about: dict[str, list[str]] = {}
    for kind, *cells in facts:
        for position, cell in enumerate(cells[: width - 1], 1):
            # A sample that lacks one characteristic has its later ones a line higher, so go by key.
            if kind.startswith("!Sample_characteristics") and cell.strip():
                key, colon, value = cell.partition(":")
                key, value = (key, value) if colon else ("characteristics", cell)
                key += " (channel 2)" if kind.endswith("ch2") else ""
            elif kind in ("!Sample_title", "!Sample_source_name_ch1"):
                key, value = kind.removeprefix("!Sample_").removesuffix("_ch1"), cell
            else:
                continue
            key = next((known for known in about if known.casefold() == tidy(key).casefold()), tidy(key))
            about.setdefault(key, [""] * width)[position] = tidy(value)
    return about


def _size(file: File) -> float:
    """Below any other file's if the table has at most its header, as is usual for RNA-seq."""
    return -1 if re.search(rb"_table_begin.*\s+(.*\s+)?.?!series_matrix_table_end", file.data) else math.inf


def read_samples(file: File, _: Receipt) -> Table:
    """A series matrix as a sample sheet, for counts that came in a file of their own."""
    facts = [row.record.split(GAP) for row in split_lines(file.name, file.lines(), "\t")]
    accessions = next((fact for fact in facts if fact[0] == "!Sample_geo_accession"), [""])
    about = {"accession": accessions, **_characteristics(facts, len(accessions))}
    return table_of_cells(file.name, list(about), list(zip(*about.values(), strict=True))[1:])


def read(file: File, receipt: Receipt) -> CellGrid:
    rows = filled_rows(split_lines(file.name, file.lines(), "\t"))
    facts = [row.record.split(GAP) for row in rows if row.record.startswith("!")]
    body = [row for row in rows if not row.record.startswith("!")]
    if not any(fact[0].lower().startswith("!series_matrix_table_end") for fact in facts):
        raise HalflabelError(f"{file.name} ends before !series_matrix_table_end. Download it again.")
    if len(body) < 2:
        extras = [fact[1].rpartition("/")[2] for fact in facts if fact[0] == "!Series_supplementary_file" and fact[1:]]
        raise HalflabelError(
            f"{file.name} has an empty table: it describes the samples but holds no expression values, as is "
            "usual for RNA-seq in GEO. Download the counts from the series' supplementary files"
            f"{f' ({some(extras)})' if extras else ''} and open them together with this file, or with a sample sheet."
        )

    def finish(table: Table) -> Table:
        accessions = next((fact[1:] for fact in facts if fact[0] == "!Sample_geo_accession"), table.names[1:])
        places = {tidy(name): place for place, name in enumerate(accessions, 1)}
        if not places.keys() & set(table.names):
            raise HalflabelError(f"{file.name}: its columns are not named as in !Sample_geo_accession. Restore them.")
        for key, cells in _characteristics(facts, len(accessions) + 1).items():
            table.about[key] = [cells[places.get(name, 0)] for name in table.names]  # columns may have been deleted
        receipt.say(f"{file.name} is a GEO series matrix. It describes samples by: {some(table.about, 20)}.")
        return table.hinted(samples_in="columns")

    return CellGrid(file.name, body, "tab", headed=True, finish=finish)


FORMAT = Format(opens_with(r'(?m:^"?!(Series_|Sample_|series_matrix))'), read, size=_size, read_sheet=read_samples)
