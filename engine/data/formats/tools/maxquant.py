"""MaxQuant's table of protein groups, also as R and Perseus save it again."""

import re

from ...cells.names import words_of
from ...receipt import Receipt
from ..format import Contents
from ..table import Table

# Of its many columns per sample, the first of these that it has are the measurements.
_QUANTITIES = ("LFQ intensity", "Reporter intensity corrected", "Reporter intensity", "Intensity", "iBAQ")
_FLAGS = ("reverse", "potential contaminant", "contaminant", "only identified by site")
_PREFIX = re.compile(r"(^|;)(REV|CON)__")


def _artefacts(table: Table, ids: list[str]) -> list[str]:
    """Decoys, contaminants, and proteins that were only identified by a modified site."""
    flags = [table.cells(name) for name in table.names if words_of(name) in _FLAGS]
    # A contaminant that is a minor member of a group is not flagged. Without the flags, any member counts.
    named = _PREFIX.match if flags else _PREFIX.search
    return [name for name, *marks in zip(ids, *flags, strict=True) if "+" in marks or named(name)]


def _columns(table: Table, quantity: str) -> list[str]:
    pattern = re.compile(rf"(?i){quantity.replace(' ', '[ ._]')}[ ._](?!count|corrected|peptides)")
    return list(filter(pattern.match, table.names))


def amend(contents: Contents, receipt: Receipt) -> None:
    table = contents.table
    key = next(
        (
            name
            for name in table.names[:3] + table.names[-5:]
            if words_of(name) in ("protein ids", "majority protein ids")
        ),
        "",
    )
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
