"""A copy of the user's h5ad file with new columns in `obs`, and everything else as it was."""

import io
import shutil
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..errors import HalflabelError, extra
from .writing import uninterrupted


class _Sink:
    """A file whose first failed write is raised only once HDF5 has closed it, which garbles errors on the way."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.tell = file.read, file.tell
        writing: list[Callable[..., Any]] = [file.write, file.seek, file.truncate, file.flush]
        self.write, self.seek, self.truncate, self.flush = map(self._guarded, writing)
        self.failure: OSError | None = None

    def _guarded(self, action: Callable[..., Any]) -> Callable[..., Any]:
        def attempt(*arguments: Any) -> Any:
            try:
                return action(*arguments)
            except OSError as error:
                self.failure = self.failure or error
                return None

        return attempt

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.failure:
            raise self.failure


def write_annotated(source: Path | bytes, target: BinaryIO, table: pd.DataFrame, samples: Dataset) -> list[str]:
    """Copy `source` into the empty file `target`, and add the columns of `table`. Gives their names.

    `table` holds the predictions for `samples`, which were read from `source`.
    """
    with uninterrupted(), extra("h5ad", "Writing an h5ad file"):
        import anndata  # noqa: F401
        import h5py  # noqa: F401

    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        with uninterrupted():
            rewritten = _rewrite_if_old(file, target)
        if not rewritten:
            file.seek(0)
            shutil.copyfileobj(file, target)
    with uninterrupted():
        return _add_columns(target, table, samples)


def _rewrite_if_old(file: BinaryIO, target: BinaryIO) -> bool:
    """The layouts of anndata before 0.8 take no further column."""
    import anndata
    import h5py

    with h5py.File(file) as original:
        if original["obs"].attrs.get("encoding-version") == "0.2.0":
            return False
    with _Sink(target) as sink, h5py.File(sink, "w") as copy:
        anndata.io.write_elem(copy, "/", anndata.read_h5ad(file))
    return True


def _add_columns(target: BinaryIO, table: pd.DataFrame, samples: Dataset) -> list[str]:
    import anndata
    import h5py

    with _Sink(target) as sink, h5py.File(sink, "r+") as copy:
        stored = copy["obs"]
        obs = anndata.io.read_elem(stored)
        columns = _new_columns(table, samples, obs)
        for name, values in columns.items():
            anndata.io.write_elem(stored, name, values)
        stored.attrs["column-order"] = [*obs.columns, *columns]
    return list(columns)


def _new_columns(table: pd.DataFrame, samples: Dataset, obs: pd.DataFrame) -> dict[str, Any]:
    """By row and never by name: IDs may come from any column, be repeated, or look like another column's."""
    if samples.file_rows is None or samples.file_rows.max() >= len(obs):
        raise HalflabelError("The samples are not the cells of this one h5ad file. Save the predictions as .csv.")
    if "label" in table:  # a row per sample and label becomes a column per label
        wide = table.pivot(index="id", columns="label", values=["final", "status", "score"])
        wide = wide.reindex(table["id"].unique()).infer_objects()
        table = wide.set_axis([f"{what}:{label}" for what, label in wide.columns], axis=1).reset_index()
    if samples.bags is not None:  # every cell gets its bag's answer
        table = table.iloc[samples.bags]
    # Cells that were left out stay empty.
    table = table.drop(columns="id").set_axis(samples.file_rows).reindex(range(len(obs)))
    names = _free_names(list(table.columns), {obs.index.name or "_index", *obs.columns})
    return {name: _stored(column) for name, (_, column) in zip(names, table.items(), strict=True)}


def _stored(column: pd.Series) -> Any:
    """Numbers as floats, and the rest as categories: the kinds that every reader of h5ad knows, and that hold gaps."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    codes, names = pd.factorize(column, sort=True)
    return pd.Categorical.from_codes(codes, pd.Index(map(str, names), dtype=object))


def _free_names(wanted: list[str], taken: set[str]) -> list[str]:
    """If one name is taken, all get a prefix, so that one prediction's columns stay together."""
    names: list[str] = []
    for name in wanted:
        name = name.replace("/", "_")  # HDF5 would read a slash as a folder
        while name in names:
            name += "_"
        names.append(name)
    prefix, number = "", count(2)
    while any(prefix + name in taken for name in names):
        prefix = f"halflabel{next(number)}_" if prefix else "halflabel_"
    return [prefix + name for name in names]
