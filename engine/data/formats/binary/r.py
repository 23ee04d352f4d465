"""R's .rds and .RData files: which object holds the measurements, and which others describe its samples."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import pandas as pd
from scipy import sparse

from ....errors import HalflabelError
from ...cells import headings
from ...receipt import Receipt, count, some
from ..files import File, check_cells
from ..format import Format
from ..table import Table
from .annotated import AnnotatedMatrix, dense, texts
from .frames import table_of_frame
from .r_objects import MAGIC, RObject, objects


def _numbers(value: RObject) -> int:
    if isinstance(value, AnnotatedMatrix):
        return len(value.rows) * len(value.columns)
    return value.select_dtypes("number").size


def _chosen(file: str, found: Mapping[str, RObject], receipt: Receipt) -> str:
    """The object that the user names, or the largest table in the list of that name, or the largest of all."""
    tables = [name for name, value in found.items() if not isinstance(value, pd.Series)]
    if not tables:
        raise HalflabelError(f"{file} holds no table, only {some(found)}. Add the file with the measurements.")
    tables.sort(key=lambda name: -_numbers(found[name]))
    wanted = receipt.choose("object", tables[0], tables) or tables[0]
    name = next((name for name in tables if name == wanted or name.startswith(f"{wanted}$")), None)
    if name is None:
        raise HalflabelError(f"{file} has no table called {wanted}. Choose one of: {some(tables, 20)}.", "--object")
    if len(tables) > 1:
        receipt.say(f"{file}: read the object {name}; its tables are {some(tables)}.", flag="--object")
    return name


def _class_vectors(name: str, found: Mapping[str, RObject]) -> dict[str, pd.Series]:
    """The vectors beside an object that may hold its samples' classes: they have no names, and values that repeat."""
    parent = name.rpartition("$")[0]
    beside = {
        other.rpartition("$")[2]: value
        for other, value in found.items()
        if isinstance(value, pd.Series) and other.rpartition("$")[0] == parent
        if isinstance(value.index, pd.RangeIndex) and 1 < value.nunique() <= len(value) / 2
    }
    named_after_it = {other: value for other, value in beside.items() if other.startswith(name)}
    return named_after_it or beside


def _fitting(vectors: Mapping[str, pd.Series], length: int) -> dict[str, list[str]]:
    return {name: texts(vector) for name, vector in vectors.items() if len(vector) == length}


def _warn_of_order(file: str, vectors: Collection[str], receipt: Receipt) -> None:
    if vectors:
        receipt.warn(f"{file}: {some(vectors)} has no names, so it was matched to the samples in their order.", "join")


def _samples_in(matrix: AnnotatedMatrix, vectors: Mapping[str, pd.Series], receipt: Receipt) -> str | None:
    """Where the samples are, as far as the object tells."""
    targets = set(receipt.roles.get("target", ()))
    if len(matrix.rows.columns) or len(matrix.columns.columns):  # Bioconductor's sets have features in rows,
        # but in spatial proteomics the proteins are what is classified, and `markers` holds their labels.
        return "rows" if (targets or {"markers"}) <= set(matrix.rows.columns) else "columns"
    in_rows, in_columns = (bool(_fitting(vectors, length)) for length in matrix.values.shape)
    if in_rows != in_columns:
        return "rows" if in_rows else "columns"
    return "columns" if sparse.issparse(matrix.values) else None


def _table(file: str, value: RObject, vectors: Mapping[str, pd.Series], receipt: Receipt) -> Table:
    if isinstance(value, AnnotatedMatrix) and (guess := _samples_in(value, vectors, receipt)):
        samples_in = receipt.choose("samples_in", guess)
        samples = value if samples_in == "rows" else value.transposed()
        size = f"{count(len(value.rows), 'row')} and {count(len(value.columns), 'column')}"
        receipt.say(f"{file}: {size}, with samples in {samples_in}.", "layout")
        classes = _fitting(vectors, len(samples.rows))
        _warn_of_order(file, classes, receipt)
        table = replace(samples, rows=samples.rows.assign(**classes)).table(file, oriented=True)
        return table.hinted(target=["markers"]) if "markers" in samples.rows else table
    if isinstance(value, AnnotatedMatrix):
        check_cells(file, _numbers(value))
        columns = value.columns.index
        names = [f"V{j + 1}" for j in columns] if isinstance(columns, pd.RangeIndex) else columns
        value = pd.DataFrame(dense(value.values), value.rows.index, names)
    table = table_of_frame(file, value)
    has_labels = any(map(headings.names_labels, table.names)) and "target" not in receipt.roles
    if not has_labels and (classes := _fitting(vectors, len(table))):
        _warn_of_order(file, classes, receipt)
        return replace(table, about=classes).hinted(samples_in="rows")
    return table


def _sheet(file: str, name: str, value: pd.DataFrame | pd.Series) -> Table:
    if isinstance(value, pd.DataFrame):
        return table_of_frame(file, value)
    table = table_of_frame(file, value.to_frame(name.rpartition("$")[2]))
    return table.hinted(by_order=isinstance(value.index, pd.RangeIndex))


def _read(file: File, receipt: Receipt) -> Table:
    found = objects(file, receipt)
    name = _chosen(file.name, found, receipt)
    table = _table(file.name, found[name], _class_vectors(name, found), receipt)
    table.sheets = [
        _sheet(f"the object {other}", other, value)
        for other, value in found.items()
        if other != name and not isinstance(value, AnnotatedMatrix) and value.size
        if isinstance(value, pd.DataFrame) or not isinstance(value.index, pd.RangeIndex)
    ]
    return table


def _read_sheet(file: File, receipt: Receipt) -> Table | None:
    """Beside another file, its data frame or else its vector describes the samples."""
    found = objects(file)
    for kind in (pd.DataFrame, pd.Series):
        if sheets := {name: value for name, value in found.items() if isinstance(value, kind)}:
            if len(sheets) > 1:
                raise HalflabelError(
                    f"{file.name} holds {some(sheets)}, and any of them might be the sample sheet. "
                    "In R, save the right one alone with saveRDS."
                )
            sheet = _sheet(file.name, *sheets.popitem())
            _warn_of_order(file.name, sheet.names if sheet.hints.by_order else (), receipt)
            return sheet
    return None


def _size(file: File) -> float:
    return len(file.data) / 8  # unpacked, a number takes eight bytes


FORMAT = Format(lambda file: bool(MAGIC.match(file.head)), _read, size=_size, read_sheet=_read_sheet)
