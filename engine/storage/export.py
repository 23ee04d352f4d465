"""Tables for spreadsheets, in which users' text stays text."""

import gzip
import io
import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.dataset import Dataset
from ..data.formats.files import check_cells
from ..errors import HalflabelError

EXCEL_ROWS, EXCEL_COLUMNS = 2**20 - 1, 2**14  # below the header

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def _safe(value: Any) -> Any:
    if isinstance(value, str) and _FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value):
        return "'" + value
    return value


def safe_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with an apostrophe before any name or cell that a spreadsheet would run as a formula."""
    safe = frame.rename(columns=_safe, index=_safe)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind in "OU":
            safe.isetitem(position, safe.iloc[:, position].map(_safe))
    return safe


def safe_csv(frame: pd.DataFrame, separator: str = ",") -> str:
    """`safe_frame` as CSV, without the index. Missing values are empty, so the ID `NA` stays itself."""
    return safe_frame(frame).to_csv(index=False, sep=separator, lineterminator="\n")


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
        sheet.add_write_handler(str, type(sheet).write_string)  # never as a formula or a link
        sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 1)
        for number, (_, column) in enumerate(frame.items()):
            sheet.write_column(1, number, column.astype(object).where(column.notna(), None).tolist())
    return file.getvalue()


def table_file(frame: pd.DataFrame, ending: str) -> bytes:
    """The content of a file with this ending: .xlsx, .tsv, or else CSV; compressed if .gz follows."""
    if ending == ".xlsx":
        return workbook(frame)
    text = safe_csv(frame, "\t" if ending.startswith(".tsv") else ",").encode()
    return gzip.compress(text, mtime=0) if ending.endswith(".gz") else text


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
