"""Tables for spreadsheets, in which users' text stays text."""

import gzip
import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.dataset import Dataset
from ..data.formats.files import check_cells
from ..data.receipt import some
from ..errors import HalflabelError

EXCEL_ROWS, EXCEL_COLUMNS = 2**20 - 1, 2**14  # below the header
EXCEL_CELL, CUT = 2**15 - 1, " [cut off]"  # characters
BOM = "\ufeff"

# What a spreadsheet would run. After a sign that takes a call, a link, a string or a sum: + and -Dox_0 are mere names.
_RUN = r"""[=＝@＠].|[+\-＋－](.*[(（|!\[="&]|[-+\s]*[\d.]+\s*[-+*/^][-+*/^\d.\s]*\d\s*$)"""
_LOOKS_GUARDED = r"'+\s*[=+\-@＝＋－＠]"  # our reader would take its apostrophe off
_FORMULA = re.compile(rf"\s*({_RUN})|{_LOOKS_GUARDED}", re.DOTALL)


def _safe(value: Any) -> Any:
    return "'" + value if isinstance(value, str) and _FORMULA.match(value) else value


def _texts(frame: pd.DataFrame) -> Iterator[str]:
    columns = [frame.iloc[:, position].unique() for position, dtype in enumerate(frame.dtypes) if dtype.kind in "OU"]
    return (value for values in (frame.columns, *columns) for value in values if isinstance(value, str))


def changes(frame: pd.DataFrame, ending: str = ".csv") -> str:
    """What a file with this ending cannot hold exactly, in a sentence. Empty if it holds everything."""
    if ending == ".xlsx":
        if not any(len(text) > EXCEL_CELL for text in _texts(frame)):
            return ""
        return f"Text was cut off at the {EXCEL_CELL:,} characters that an Excel cell holds. A .csv file keeps it all."
    if not (formulas := list(dict.fromkeys(text[:30] for text in _texts(frame) if _FORMULA.match(text)))):
        return ""
    return (
        f"Text that a spreadsheet would run as a formula is saved with an apostrophe before it: {some(formulas, 3)}. "
        "Halflabel reads it back as it was. For other programs, .xlsx and .h5ad files hold it exactly."
    )


def safe_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with an apostrophe before any name or cell that a spreadsheet would run as a formula."""
    safe = frame.rename(columns=_safe, index=_safe)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind in "OU":
            safe.isetitem(position, safe.iloc[:, position].map(_safe))
    return safe


def safe_csv(frame: pd.DataFrame, separator: str = ",") -> str:
    """`safe_frame` as CSV, without the index. Missing values are empty, so the ID `NA` stays itself."""
    text = safe_frame(frame).to_csv(index=False, sep=separator, lineterminator="\n")
    return text if text.isascii() else BOM + text  # without the mark, Excel does not take it for UTF-8


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Never as a formula or a link."""
    fitting = text if len(text) <= EXCEL_CELL else text[: EXCEL_CELL - len(CUT)] + CUT
    return sheet.write_string(row, column, fitting, *style)


def workbook(frame: pd.DataFrame) -> bytes:
    """An Excel file. Its cells have types, so text needs no apostrophe, and no gene becomes a date."""
    import xlsxwriter

    if len(frame) > EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS:
        raise HalflabelError(
            f"An Excel sheet holds {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns, and this table has "
            f"{len(frame):,} and {frame.shape[1]:,}. Save it as .csv."
        )
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, _write_text)
        sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 1)
        for number, (_, column) in enumerate(frame.items()):
            sheet.write_column(1, number, column.astype(object).where(column.notna(), None).tolist())
    return file.getvalue()


def table_file(frame: pd.DataFrame, ending: str) -> bytes:
    """The content of a file with this ending: .xlsx, .tsv, or else CSV; compressed if .gz follows."""
    if ending == ".xlsx":
        return workbook(frame)
    text = safe_csv(frame, "\t" if ending.startswith(".tsv") else ",")
    if ending.endswith(".gz"):  # no spreadsheet opens these
        return gzip.compress(text.removeprefix(BOM).encode(), mtime=0)
    return text.encode()


def as_table(dataset: Dataset, rows: int | None = None, features: int | None = None) -> pd.DataFrame:
    """A row per sample or instance: `id`, the labels, then the features; or just the first few of each."""
    sample = (np.arange(dataset.n_samples) if dataset.bags is None else dataset.bags)[:rows]
    Y = dataset.Y[sample]
    front: dict[str, Any] = {"id": [dataset.ids[number] for number in sample]}
    if dataset.kind.multilabel:
        for name, column in zip(dataset.label_names, Y.T, strict=True):
            front[f"label:{name}"] = pd.array(column, dtype="Int8")
    else:
        front["label"] = [dataset.label_names[row.argmax()] if (row == 1).any() else "" for row in Y]
    X: Any = dataset.X[:rows, :features]
    if sparse.issparse(X):
        check_cells(f"As a table, {dataset.name}", X.shape[0] * X.shape[1])
        X = X.toarray()
    values = pd.DataFrame(X, columns=dataset.feature_names[:features])
    return pd.concat([pd.DataFrame(front), values], axis=1)
