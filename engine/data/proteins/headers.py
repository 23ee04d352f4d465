"""What the headers of a FASTA file say about each protein, such as its class."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from pathlib import PurePath

from ..cells import headings
from ..cells.levels import levels, term_marks
from ..cells.names import tidy
from ..cells.numbers import GAP
from ..formats.format import DATABASES, Proteins
from ..formats.grid import table_of_cells
from ..formats.table import Table, take
from ..receipt import Receipt, some

NAME = "protein"
_DATABASE = re.compile(rf"({'|'.join(DATABASES)})\|[^|\s]*(\|[^|\s]*)?")  # a name with bars in it
_KEY = re.compile(r"(?:^|[\s|;,\[]+)([A-Za-z]\w*)=")
_PART = re.compile(r"(?i)(^|\s)((new_)?(train|test|val|valid|validation)(ing)?(_set)?)$")
_DEEPLOC = re.compile(r"(\S+)-([MSU])")  # membrane-bound, soluble or unknown
_FROM_A_DATABASE = re.compile(r" OS=| Tax=| \[[A-Z][a-z]+ [a-z]+.*\]$")  # it describes, and names no class


def _facts(header: str) -> dict[str, str]:
    """From `name class`, `name|class|more` or `name key=value`."""
    free, *keyed = _KEY.split(header)
    facts = {key: value.strip(" \t]\"'|;,") for key, value in zip(keyed[::2], keyed[1::2], strict=True)}
    name = _DATABASE.match(free) or re.match(r"[^|\s]*", free)
    assert name
    rest = free[name.end() :]
    if rest.lstrip().startswith("|") or "\t" in rest.strip():
        fields = [name[0], *re.split(r"[|\t]", rest.strip().removeprefix("|"))]
        return {f"field {number}": text for number, text in enumerate(fields, 1)} | facts
    if part := _PART.search(rest := rest.strip()):
        rest, facts["split"] = rest[: part.start()], part[2]
    words = {f"word {number}": word for number, word in enumerate(rest.split()[:3], 2)} if " " in rest else {}
    return {"description": rest} | words | facts


def header_columns(headers: Sequence[str]) -> dict[str, list[str]]:
    facts = list(map(_facts, headers))
    names = list(dict.fromkeys(name for found in facts for name in found))[:50]
    columns = {name: [tidy(found.get(name, "")) for found in facts] for name in names}
    if "word 2" in columns:  # where the description is one word, that is the second of the header
        columns["word 2"] = [text.partition(" ")[0] for text in columns["description"]]
    places = [_DEEPLOC.fullmatch(text) for text in columns.get("description", ())]
    if places and all(places) and len({place[1] for place in places if place}) > 2:
        del columns["description"]
        columns |= {name: [place[n] for place in places if place] for n, name in ((1, "location"), (2, "membrane"))}
    return {name: cells for name, cells in columns.items() if any(cells)}


def _holds_classes(cells: list[str]) -> bool:
    known = [key for key in levels(cells) if key]
    if all(_PART.fullmatch(key) or re.fullmatch(r"-?\d*\.\d+", key) for key in known):
        return False
    listed = term_marks(cells).strip() or all(re.match(r"[a-z]+:\d{7}", key) for key in known)
    return bool(listed) or 2 <= len(set(known)) <= min(len(known) / 2, 100)


def guess_class(headers: Sequence[str], columns: Mapping[str, list[str]]) -> str:
    """The column that holds each protein's class or terms, or nothing."""
    named = [name for name in columns if headings.names_classes(name)]
    unnamed = [name for name in columns if name.startswith("field ") or name in ("description", "word 2")]
    if 2 * sum(bool(_FROM_A_DATABASE.search(header)) for header in headers) > len(headers):
        unnamed = [name for name in unnamed if name.startswith("field ")]
    others = [name for name in columns if name.islower() and not headings.annotates_genes(name) and " " not in name]
    likely = [*sorted(named, key=lambda name: not headings.names_labels(name)), *unnamed, *others]
    return next((name for name in likely if _holds_classes(columns[name])), "")


def protein_table(proteins: Proteins, wanted: Container[str] = ()) -> Table:
    """A row per protein, under the one of its names that is `wanted`, or else its accession."""
    names = {}
    for listing in proteins.listings:
        sequence = proteins.sequences[listing.name]
        usable = [name for name in (listing.name, *listing.aliases) if proteins.sequences.get(name) == sequence]
        short = listing.aliases[0] if "|" in listing.name and listing.aliases[0] in usable else listing.name
        names[listing.name] = next((name for name in usable if name in wanted), short)
    taken = Counter(names.values())
    rows = [[short if taken[short] == 1 else name] for name, short in names.items()]
    return table_of_cells(proteins.listings[0].file, [NAME], rows).hinted(samples_in="rows", id=NAME, bag="", pair=())


def header_table(proteins: Proteins, receipt: Receipt) -> Table:
    """The proteins with what their headers say. With no class in those, each of several files is a class."""
    headers, files = [listing.header for listing in proteins.listings], [item.file for item in proteins.listings]
    columns = {name: cells for name, cells in header_columns(headers).items() if name != NAME}
    target = guess_class(headers, columns)
    if len(set(files)) > 1:
        columns["file"] = [PurePath(file).stem for file in files]
        target = target or ("file" if _holds_classes(columns["file"]) else "")
    if target and "target" not in receipt.roles:
        examples = some(dict.fromkeys(filter(None, columns[target])), 3)
        receipt.say(f"Guessed the labels from the FASTA: {examples}.", "labels", "--target")
    rows = defaultdict(list)  # a protein that is listed twice keeps both its classes
    for row, listing in enumerate(proteins.listings):
        rows[listing.name].append(row)
    table = protein_table(proteins).hinted(target=[target] if target else [])
    for name, cells in columns.items():
        table.about[name] = [GAP.join(dict.fromkeys(filter(None, take(cells, same)))) for same in rows.values()]
    return table
