"""ARFF, dense or sparse, with MEKA's -C, Mulan's XML and relational bags."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from ....errors import HalflabelError
from ...cells.names import tidy
from ...cells.numbers import GAP, is_number
from ...receipt import Receipt, some
from ..files import File, check_cells, damage_reported
from ..format import Contents, Format, opens_with
from ..grid import Row, table_of
from ..table import Table

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass
class _Attribute:
    name: str
    values: list[str] = field(default_factory=list)  # if nominal
    inner: "list[_Attribute] | None" = None  # if relational


def _unquoted(text: str) -> str:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text[1:-1])
    return text


def _fields(text: str) -> list[str]:
    """Split at commas or tabs outside quotes, up to any comment. The quotes stay."""
    mark = "," if "," in text else "\t"
    if not any(sign in text for sign in "'\"%"):
        return text.split(mark)
    marked = re.sub(rf"({_QUOTED})|({mark})|\s*%.*", lambda found: found[1] or (GAP if found[2] else ""), text)
    return marked.split(GAP)


def _values(text: str) -> list[str]:
    return [_unquoted(cell) for cell in _fields(text)] if "'" in text or '"' in text else _fields(text)


def _attributes(file: str, lines: Iterator[Row], until: str) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith(until) and attributes:
            return attributes
        found = _ATTRIBUTE.match(line)
        if not found:
            raise HalflabelError(f"{file}, line {number} should read @attribute NAME TYPE, or {until}. Mend it.")
        attribute, kind = _Attribute(tidy(_unquoted(found[1]))), found[2]
        if kind.startswith("{"):
            attribute.values = [value.strip() for value in _values(kind[1:].rpartition("}")[0])]
        elif kind.lower().startswith("relational") and until == "@data":
            attribute.inner = _attributes(file, lines, "@end")
        attributes.append(attribute)
    raise HalflabelError(f"{file} ends before {until}. Download it again.")


def _cells(file: str, number: int, line: str, omitted: list[str]) -> list[str]:
    if line.endswith("}"):
        line = re.sub(r",\s*\{[\d.\s]+\}$", "", line)  # an instance weight
    if not line.startswith("{"):
        cells = _values(line.removesuffix(","))
        if len(cells) == 1 < len(omitted):  # Weka also takes spaces for commas
            cells = [_unquoted(cell) for cell in re.findall(rf"{_QUOTED}|\S+", line)]
        if len(cells) != len(omitted):
            raise HalflabelError(
                f"{file}, line {number} has {len(cells)} values where the header declares {len(omitted)}. "
                "Mend the line, or remove it."
            )
        return cells
    cells = omitted.copy()
    inside, brace, _ = line[1:].rpartition("}")
    entries = _fields(inside + ",")[:-1] if inside.strip() else []
    try:
        for entry in entries:
            index, value = entry.split(None, 1)
            cells[int(index) if index.isdecimal() else len(cells)] = _unquoted(value)
    except (ValueError, IndexError):
        brace = ""
    if not brace:
        raise HalflabelError(
            f"{file}, line {number} should be {{index value, ...}} with indices below {len(cells)}. Mend it."
        )
    return cells


def _omitted(attributes: list[_Attribute]) -> list[str]:
    """What a sparse row means by saying nothing: 0, or the first value declared."""
    return [attribute.values[0] if attribute.values else "0" for attribute in attributes]


def _instances(file: str, data: list[Row], outer: list[_Attribute], bag: int) -> tuple[list[_Attribute], list[Row]]:
    """A row per instance of the relational attribute. Bags without a name before it are numbered."""
    inner, omitted, rows = outer[bag].inner or [], _omitted(outer), []
    for index, (number, line) in enumerate(data, 1):
        cells = _cells(file, number, line, omitted)
        for instance in cells[bag].strip().split("\n"):
            values = _cells(file, number, instance.strip(), _omitted(inner))
            rows.append(Row(number, GAP.join([*(cells[:bag] or [f"bag {index}"]), *values, *cells[bag + 1 :]])))
    return [*(outer[:bag] or [_Attribute("bag")]), *inner, *outer[bag + 1 :]], rows


def _with_labels(table: Table, relation: str, outer: list[_Attribute], lines: int) -> Table:
    """MEKA counts its labels from one end. In Weka the class is the last attribute, by custom."""
    if meka := re.search(r"[\s:]-C\s+(-?\d{1,9})", relation):
        size = int(meka[1])
        labels = [attribute.name for attribute in (outer[:size] if size >= 0 else outer[size:])]
        return table.hinted(target=[name for name in labels if name in table.positions])
    if 0 < len(outer[-1].values) < max(lines, 3) and "class" not in map(str.lower, table.names[:-1]):
        return table.hinted(likely_target=outer[-1].name)
    return table


def _check_declared(table: Table, attributes: list[_Attribute], receipt: Receipt) -> None:
    for j, attribute in list(enumerate(attributes))[-50:]:
        if attribute.values and table.stray[j]:
            allowed = {"", "?", *map(tidy, attribute.values)}
            if odd := [cell for cell in dict.fromkeys(table.column(j)) if cell not in allowed]:
                receipt.warn(f"{table.file}: {attribute.name} holds {some(odd)}, which its header does not declare.")


def read(file: File, receipt: Receipt) -> Table:
    stripped = (Row(number, line.replace(GAP, " ").strip()) for number, line in enumerate(file.lines(), 1))
    lines = (row for row in stripped if row.record and not row.record.startswith("%"))
    relation = next(lines, Row(0, "")).record
    if not relation.lower().startswith("@relation"):
        raise HalflabelError(f"{file.name} should begin with @relation. Check that it is an ARFF file.")
    outer = _attributes(file.name, lines, "@data")
    data, omitted = list(lines), _omitted(outer)
    check_cells(file.name, len(data) * len(outer))
    bag = next((index for index, attribute in enumerate(outer) if attribute.inner), None)
    if bag is None:
        attributes = outer
        rows = [Row(number, GAP.join(_cells(file.name, number, line, omitted))) for number, line in data]
    else:
        attributes, rows = _instances(file.name, data, outer, bag)
    table = table_of(file.name, [attribute.name for attribute in attributes], rows)
    if coded := [a.name for a in attributes[:-1] if len(a.values) > 2 and all(map(is_number, a.values))]:
        receipt.say(f"Declared nominal but coded as numbers, and read as numbers: {some(coded)}.")
    _check_declared(table, attributes, receipt)
    nominal = [attribute.name for attribute in attributes if attribute.values]
    table = table.hinted(categories=nominal, samples_in="rows", bag=None if bag is None else table.names[0])
    return _with_labels(table, relation, outer, len(data))


def _name_labels(file: File, contents: Contents, receipt: Receipt) -> None:
    with damage_reported(file.name, "Mulan's XML"):
        root = ElementTree.fromstring(file.text().strip())
    names = [tidy(node.get("name", "")) for node in root.iter() if node.tag.rpartition("}")[2] == "label"]
    if not names:
        raise HalflabelError(f'{file.name} names no labels. Mulan\'s XML has a <label name="..."> for each.')
    table = contents.table
    if lacking := [name for name in names if name not in table.positions]:
        raise HalflabelError(f"{file.name} names labels that {table.file} lacks: {some(lacking)}. Use its own XML.")
    contents.table = table.hinted(target=sorted(names, key=table.positions.__getitem__))


FORMAT = Format(opens_with(r"(?im:^[ \t]*@relation\b)"), read, (".arff",))
MULAN = Format(opens_with(r"\A\s*<(\?xml|labels)"), amend=_name_labels)
