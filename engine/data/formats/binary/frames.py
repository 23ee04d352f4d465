"""pandas DataFrames, and the Parquet and Feather files that hold one."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_bool_dtype, is_complex_dtype, is_integer_dtype, is_numeric_dtype

from ....errors import HalflabelError
from ...cells import numbers
from ...cells.names import tidy
from ...receipt import Receipt
from ..files import File, check_cells, damage_reported
from ..format import Format
from ..table import Table
from .annotated import dense, texts


def _measures(dtype: object) -> bool:
    return is_numeric_dtype(dtype) and not is_bool_dtype(dtype) and not is_complex_dtype(dtype)


def _index_names_rows(frame: pd.DataFrame) -> bool:
    """Row numbers are no names, nor are those that a filter or a shuffle leaves, if a column has better ones."""
    if any(frame.index.names) or not is_integer_dtype(frame.index):
        return True
    if isinstance(frame.index, pd.RangeIndex) or not frame.index.is_unique:
        return False
    worded = [j for j, dtype in enumerate(frame.dtypes) if not is_numeric_dtype(dtype)]
    return not any(len(set(texts(frame.iloc[:, j]))) == len(frame) for j in worded)


def _heading(name: object) -> str:
    if isinstance(name, tuple):  # several header rows
        return tidy(" ".join(map(_heading, name)))
    return "" if name is None else tidy(str(name))


def table_of_frame(file: str, frame: pd.DataFrame) -> Table:
    """The table that its CSV file would give, without the detour through text."""
    if frame.empty:
        raise HalflabelError(f"{file} has no {'columns' if len(frame) else 'rows'}. Check how it was made.")
    check_cells(file, frame.size)
    names = list(map(_heading, frame.columns))
    if _index_names_rows(frame):
        # set_index(drop=False) leaves a level among the columns as well.
        levels = [j for j, name in enumerate(frame.index.names) if not name or _heading(name) not in names]
        names = [_heading(frame.index.names[j]) for j in levels] + names
        index = [pd.Series(frame.index.get_level_values(j)) for j in levels]
        frame = pd.concat([*index, frame.reset_index(drop=True)], axis=1, ignore_index=True)

    @cache
    def column(j: int) -> list[str]:
        return texts(frame.iloc[:, j])

    measured = np.array([_measures(dtype) for dtype in frame.dtypes])
    values, words = np.empty(frame.shape), np.zeros(frame.shape, dtype=bool)
    values[:, measured] = dense(frame.iloc[:, measured].to_numpy(float, na_value=np.nan))
    for j in np.flatnonzero(~measured).tolist():
        parsed, worded = numbers.parse(column(j), 1, "point")
        values[:, j], words[:, j] = parsed[:, 0], worded[:, 0]
        if isinstance(frame.dtypes.iloc[j], pd.CategoricalDtype):  # the levels 1, 2 and 3 are no amounts
            numbered = ~np.isnan(values[:, j]) & ~words[:, j]
            values[numbered, j], words[numbered, j] = np.nan, True
    return Table(
        file,
        names,
        values,
        words,
        column=lambda j: list(column(j)),
        row=lambda i: texts(frame.iloc[[i]].astype(object).iloc[0]),
        place=lambda i: f"row {i + 1}",
    )


def _frame(file: File) -> pd.DataFrame:
    from pyarrow import feather, parquet

    if isinstance(file.value, pd.Series):
        return file.value.to_frame("label" if file.value.name is None else file.value.name)
    if file.value is not None:
        return file.value
    with damage_reported(file.name, "a Feather file" if file.head.startswith(b"ARROW1") else "a Parquet file"):
        if file.head.startswith(b"ARROW1"):
            return feather.read_table(pa.BufferReader(file.data)).to_pandas()
        stored = parquet.ParquetFile(pa.BufferReader(file.data))
        check_cells(file.name, stored.metadata.num_rows * stored.metadata.num_columns)
        return stored.read().to_pandas()


def _read(file: File, _: Receipt) -> Table:
    return table_of_frame(file.name, _frame(file))


def _size(file: File) -> float:
    frame = _frame(file)
    return len(frame) * sum(map(_measures, frame.dtypes))


def _recognises(file: File) -> bool:
    return isinstance(file.value, pd.DataFrame | pd.Series) or file.head.startswith((b"PAR1\x15", b"ARROW1\0"))


FORMAT = Format(_recognises, _read, size=_size, read_sheet=_read)
