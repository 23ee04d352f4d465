"""AnnData, as an h5ad file or in memory."""

import io
import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ....errors import HalflabelError, extra
from ...cells.headings import map_axis
from ...receipt import Receipt, some
from ..files import File, check_cells
from ..format import Format, Layers
from ..table import Table
from . import hdf5
from .annotated import AnnotatedMatrix, check_stored

_PEEK, _PEEK_ROWS = 100_000, 50


def _places(has_x: bool, has_raw: bool, layers: Mapping[str, Any], obsm: Mapping[str, Any]) -> dict[str, str]:
    """Each matrix's place in the file, under the name by which it is chosen."""
    places = {"X": "X"} if has_x else {}
    places |= {f"layers/{name}" if name in ("X", "raw") else name: f"layers/{name}" for name in layers if name}
    if has_raw:
        places["raw"] = "raw/X"
    return places | {f"obsm/{name}" if name in places else name: f"obsm/{name}" for name in obsm}


def _annotated(place: str, values: Any, part: Callable[[str], Any], embeddings: Iterable[str]) -> AnnotatedMatrix:
    """`part` gives what lies at a place, such as obs or raw/var. The file's own maps join the facts on its cells."""
    maps = {name: np.asarray(part(f"obsm/{name}")) for name in embeddings if map_axis(f"{name} 1")}
    obs = part("obs").assign(
        **{f"{name} {j + 1}": xy[:, j] for name, xy in maps.items() for j in range(xy.shape[1])[:2]}
    )
    if not place.startswith("obsm/"):
        return AnnotatedMatrix(values, obs, part("raw/var" if place == "raw/X" else "var"))
    if isinstance(values, pd.DataFrame):
        values = values.select_dtypes(["number", "bool"])
        return AnnotatedMatrix(values.to_numpy(float), obs, pd.DataFrame(index=values.columns))
    values = values.reshape(values.shape[0], -1)
    names = [f"{place.removeprefix('obsm/')} {j + 1}" for j in range(values.shape[1])]
    return AnnotatedMatrix(values, obs, pd.DataFrame(index=names))


def _part(cells: Any, place: str) -> Any:
    for step in place.split("/", 1):
        cells = cells[step] if isinstance(cells, Mapping) else getattr(cells, step)
    return cells


def _in_memory(cells: Any, place: str) -> AnnotatedMatrix:
    values = _part(cells, place)
    if hasattr(values, "to_memory"):  # backed by its file
        values = values.to_memory()
    # A sparse matrix may be put in order and transformed in place, and this one is the caller's.
    return _annotated(place, values.copy() if sparse.issparse(values) else values, partial(_part, cells), cells.obsm)


def _some_values(matrix: Any) -> np.ndarray:
    """Of a matrix in memory or in a file, dense or sparse."""
    if not hasattr(matrix, "shape"):  # the group of a sparse one
        return np.asarray(matrix["data"][:_PEEK], float)
    rows = matrix[:_PEEK_ROWS] if hasattr(matrix, "to_memory") else matrix[:: 1 + matrix.shape[0] // _PEEK_ROWS]
    return np.asarray(rows.data if sparse.issparse(rows) else rows, float).ravel()


def _stored_matrix(file: str, stored: Any) -> Any:
    from anndata.io import read_elem

    encoding = stored.attrs.get("encoding-type")
    if encoding == "csr_matrix":
        return hdf5.compressed_rows(file, stored, stored.attrs["shape"].tolist())
    if encoding == "csc_matrix":
        return hdf5.compressed_rows(file, stored, stored.attrs["shape"].tolist()[::-1]).T
    check_cells(file, math.prod(getattr(stored, "shape", ())))
    return read_elem(stored)


def _in_file(file: File, place: str) -> AnnotatedMatrix:
    from anndata.io import read_elem

    with hdf5.opened(file, "an h5ad file") as store:
        values = _stored_matrix(file.name, store[place])
        return _annotated(place, values, lambda part: read_elem(store[part]), store.get("obsm", ()))


def _whole(file: File) -> Any:
    """The AnnData, if it is in memory or has to be: before anndata 0.7, a file's parts referred to each other."""
    if file.value is not None:
        return file.value
    with extra("h5ad", file.name):
        import anndata

    with hdf5.opened(file, "an h5ad file") as store:
        if "encoding-type" in store["obs"].attrs:
            return None
        if "h5sparse_shape" in store["X"].attrs:
            check_stored(file.name, store["X"].attrs["h5sparse_shape"], len(store["X/data"]))
        else:
            check_cells(file.name, math.prod(getattr(store["X"], "shape", ())))
        return anndata.read_h5ad(file.path or io.BytesIO(file.data))


def _recognises(file: File) -> bool:
    if file.value is not None:
        return not isinstance(file.value, pd.DataFrame | pd.Series)
    return hdf5.holds(file, lambda store: "obs" in store and "var" in store)


def _read(file: File, receipt: Receipt) -> Layers:
    if (whole := _whole(file)) is not None:
        places = _places(whole.X is not None, whole.raw is not None, whole.layers, whole.obsm)
    else:
        with hdf5.opened(file, "an h5ad file") as store:
            places = _places("X" in store, "raw/X" in store, store.get("layers", {}), store.get("obsm", {}))
    if not places:
        raise HalflabelError(f"{file.name} holds no matrix, neither X nor a layer. Save it again with its values.")

    def peek() -> dict[str, np.ndarray]:
        measured = {name: place for name, place in places.items() if not place.startswith("obsm/")}
        if whole is not None:
            return {name: _some_values(_part(whole, place)) for name, place in measured.items()}
        with hdf5.opened(file, "an h5ad file") as store:
            return {name: _some_values(store[place]) for name, place in measured.items()}

    def read(name: str) -> Table:
        if places[name].startswith("obsm/"):
            receipt.warn(f"{name} was computed beforehand, from the test cells too. If labels went in, scores flatter.")
        cells = _in_file(file, places[name]) if whole is None else _in_memory(whole, places[name])
        if len(cells.rows.columns):
            receipt.say(f"{file.name} describes cells by: {some(map(str, cells.rows.columns), 20)}.")
        return cells.table(file.name, id="obs_names")

    return Layers(file.name, list(places), peek, read)


FORMAT = Format("h5ad", _recognises, _read)
