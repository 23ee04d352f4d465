"""Programs that write plain tables with rules of their own. Each leaves the tables of others alone."""

import re

import numpy as np

from ..cells.names import words_of
from ..receipt import Receipt, count, some
from .format import Contents
from .table import Table

# Of MaxQuant's many columns per sample, the first of these that it has are the measurements.
_QUANTITIES = ("LFQ intensity", "Reporter intensity corrected", "Reporter intensity", "Intensity", "iBAQ")
_FLAGS = ("reverse", "potential contaminant", "contaminant", "only identified by site")
_PREFIX = re.compile(r"(^|;)(REV|CON)__")
_TALLY = re.compile(r"__[a-zA-Z_]+|N_(unmapped|multimapping|noFeature|ambiguous)")


def _artefacts(table: Table, ids: list[str]) -> list[str]:
    """Decoys, contaminants, and proteins that were only identified by a modified site."""
    flags = [table.cells(name) for name in table.names if words_of(name) in _FLAGS]
    # A contaminant that is a minor member of a group is not flagged. Without the flags, any member counts.
    named = _PREFIX.match if flags else _PREFIX.search
    return [name for name, *marks in zip(ids, *flags, strict=True) if "+" in marks or named(name)]


def _columns(table: Table, quantity: str) -> list[str]:
    pattern = re.compile(rf"(?i){quantity.replace(' ', '[ ._]')}[ ._](?!count|corrected|peptides)")
    return list(filter(pattern.match, table.names))


def maxquant(contents: Contents, receipt: Receipt) -> None:
    """Its table of protein groups, also as R and Perseus save it again."""
    table = contents.table
    outer = table.names[:3] + table.names[-5:]
    key = next((name for name in outer if words_of(name) in ("protein ids", "majority protein ids")), "")
    if not key:  # what is left of it after some other program
        names = table.names if table.hints.samples_in == "rows" else [*table.names, *table.column(0)]
        contents.table = table.hinted(artefacts=[name for name in names if name.startswith(("REV__", "CON__"))])
        return
    table = table.hinted(artefacts=_artefacts(table, table.cells(key)))
    quantity = next((quantity for quantity in _QUANTITIES if len(_columns(table, quantity)) > 1), "")
    if quantity and receipt.roles.get("samples_in") != "rows":
        samples = set(_columns(table, quantity))
        others = [name for name in table.names if name != key and name not in samples]
        table = table.hinted(samples_in="columns", id=key, annotation=others, missing_codes=(0.0,))
        if not receipt.roles.get("features"):
            receipt.say(f"{table.file} is from MaxQuant: the samples are its columns of {quantity}.")
    contents.table = table


def read_counters(contents: Contents, receipt: Receipt) -> None:
    """HTSeq and STAR list their tallies of unassigned reads among the genes."""
    table = contents.table
    if table.hints.samples_in == "rows":
        return
    names = table.column(0)
    ends = sorted({*range(len(names))[:4], *range(len(names))[-5:]})
    if tallies := [row for row in ends if _TALLY.fullmatch(names[row])]:
        receipt.say(f"{table.file}: skipped the tallies of unassigned reads: {some(names[row] for row in tallies)}.")
        contents.table = table.without_rows(tallies)


def _without_denials(table: Table, receipt: Receipt) -> Table:
    columns = map(table.column, np.flatnonzero(table.textual)[:20])
    denied = {row for cells in columns for row, cell in enumerate(cells) if cell.partition("|")[0] == "NOT"}
    if not denied or not any(cell.startswith(("GO:", "NOT|")) for cell in table.row(min(denied))):
        return table
    receipt.say(f"{table.file}: left out {count(len(denied), 'annotation')} with the qualifier NOT.", "labels")
    return table.without_rows(denied)


def gene_ontology(contents: Contents, receipt: Receipt) -> None:
    """In its annotation files, the qualifier NOT denies a term. Beside sequences, such a file is the main table."""
    contents.sheets = [_without_denials(sheet, receipt) for sheet in contents.sheets]
    if contents.proteins.names:
        contents.table = _without_denials(contents.table, receipt)


TOOLS = (read_counters, maxquant, gene_ontology)
