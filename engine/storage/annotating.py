"""A copy of the user's h5ad file with new columns in `obs`, and everything else as it was."""

import io
import shutil
import warnings
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ..data.names import tidy
from ..errors import HalflabelError, extra


def write_annotated(source: Path | bytes, target: BinaryIO, table: pd.DataFrame) -> list[str]:
    """Copy `source` into the empty file `target`, and add the columns of `table` by its `id`. Gives their names."""
    with extra("h5ad", "Writing an h5ad file"):
        import anndata
        import h5py

    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # on old layouts and repeated names
        with h5py.File(file) as original:
            current = original["obs"].attrs.get("encoding-version") == "0.2.0"
        file.seek(0)
        if current:
            shutil.copyfileobj(file, target)
        else:  # the layouts of anndata before 0.8 take no further column
            with h5py.File(target, "w") as copy:
                anndata.io.write_elem(copy, "/", anndata.read_h5ad(file))
        with h5py.File(target, "r+") as copy:
            stored = copy["obs"]
            obs = anndata.io.read_elem(stored)
            columns = _new_columns(table, obs)
            for name, values in columns.items():
                anndata.io.write_elem(stored, name, values)
            stored.attrs["column-order"] = [*obs.columns, *columns]
    return list(columns)


def _new_columns(table: pd.DataFrame, obs: pd.DataFrame) -> dict[str, Any]:
    if "label" in table:  # a row per sample and label becomes a column per label
        wide = table.pivot(index="id", columns="label", values=["final", "status", "score"])
        wide = wide.reindex(table["id"].unique()).infer_objects()
        table = wide.set_axis([f"{what}:{label}" for what, label in wide.columns], axis=1).reset_index()
    rows = _rows_of(table["id"].tolist(), obs)
    table = table.drop(columns="id").set_axis(rows).reindex(range(len(obs)))  # cells that were set aside stay empty
    names = _free_names(list(table.columns), {obs.index.name or "_index", *obs.columns})
    return {name: _stored(column) for name, (_, column) in zip(names, table.items(), strict=True)}


def _stored(column: pd.Series) -> Any:
    """Numbers as floats, and the rest as categories: the kinds that every reader of h5ad knows, and that hold gaps."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    codes, names = pd.factorize(column, sort=True)
    return pd.Categorical.from_codes(codes, pd.Index(map(str, names), dtype=object))


def _rows_of(ids: Sequence[str], obs: pd.DataFrame) -> np.ndarray:
    """Where each sample stands in the file: by the cells' names, or by whichever column gave the IDs."""
    for values in (obs.index, *(column for _, column in obs.items())):
        names = pd.Index([tidy(str(value)) for value in values])
        if names.is_unique and ((rows := names.get_indexer(ids)) >= 0).all():
            return rows
    # Repeated names were made unique by a suffix when the file was read, in the file's order.
    if len(ids) == len(obs) and all(map(str.startswith, ids, map(tidy, map(str, obs.index)))):
        return np.arange(len(obs))
    raise HalflabelError("The samples' IDs do not match the cells of the h5ad file. Save the predictions as .csv.")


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
