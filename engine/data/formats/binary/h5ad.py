"""AnnData, as an h5ad file or in memory."""

import io
import math
from contextlib import AbstractContextManager, nullcontext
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


def _parts(cells: Any) -> dict[str, Any]:
    """An AnnData's parts, by their places in its file."""
    parts = {name: getattr(cells, name) for name in ("X", "obs", "var", "layers", "obsm")}
    parts |= {f"{group}/{name}": item for group in ("layers", "obsm") for name, item in parts[group].items()}
    if cells.raw is not None:
        parts |= {"raw/X": cells.raw.X, "raw/var": cells.raw.var}
    return {place: item for place, item in parts.items() if item is not None}


def _loaded(file: str, item: Any) -> Any:
    from anndata.io import read_elem

    if not type(item).__module__.startswith("h5py"):
        item = item.to_memory() if hasattr(item, "to_memory") else item  # it may be backed by its file
        return item.copy() if sparse.issparse(item) else item  # it is changed in place later, and is the caller's
    encoding = item.attrs.get("encoding-type")
    if encoding == "csr_matrix":
        return hdf5.compressed_rows(file, item, item.attrs["shape"].tolist())
    if encoding == "csc_matrix":
        return hdf5.compressed_rows(file, item, item.attrs["shape"].tolist()[::-1]).T
    check_cells(file, math.prod(getattr(item, "shape", ())))
    return read_elem(item)


def _places(store: Any) -> dict[str, str]:
    """Each matrix's place in the file, under the name by which it is chosen."""
    places, layers = {"X": "X"} if "X" in store else {}, store.get("layers", ())
    places |= {f"layers/{name}" if name in ("X", "raw") else name: f"layers/{name}" for name in layers if name}
    if "raw/X" in store:
        places["raw"] = "raw/X"
    return places | {f"obsm/{name}" if name in places else name: f"obsm/{name}" for name in store.get("obsm", ())}


def _annotated(file: str, store: Any, place: str) -> AnnotatedMatrix:
    """The file's own maps join the facts on its cells."""
    values, obs = _loaded(file, store[place]), _loaded(file, store["obs"])
    for name in (name for name in store.get("obsm", ()) if map_axis(f"{name} 1")):
        axes = np.asarray(_loaded(file, store[f"obsm/{name}"])).T[:2]
        obs = obs.assign(**{f"{name} {number}": axis for number, axis in enumerate(axes, 1)})
    if not place.startswith("obsm/"):
        return AnnotatedMatrix(values, obs, _loaded(file, store["raw/var" if place == "raw/X" else "var"]))
    if isinstance(values, pd.DataFrame):
        values = values.select_dtypes(["number", "bool"])
        return AnnotatedMatrix(values.to_numpy(float), obs, pd.DataFrame(index=values.columns))
    values = values.reshape(values.shape[0], -1)
    names = [f"{place.removeprefix('obsm/')} {j + 1}" for j in range(values.shape[1])]
    return AnnotatedMatrix(values, obs, pd.DataFrame(index=names))


def _some_values(matrix: Any) -> np.ndarray:
    """Of a matrix in memory or in a file, dense or sparse."""
    if not hasattr(matrix, "shape"):  # the group of a sparse one
        return np.asarray(matrix["data"][:_PEEK], float)
    rows = matrix[:_PEEK_ROWS] if hasattr(matrix, "to_memory") else matrix[:: 1 + matrix.shape[0] // _PEEK_ROWS]
    return np.asarray(rows.data if sparse.issparse(rows) else rows, float).ravel()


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
    whole = _whole(file)

    def opened() -> AbstractContextManager[Any]:
        return hdf5.opened(file, "an h5ad file") if whole is None else nullcontext(_parts(whole))

    with opened() as store:
        places = _places(store)
    if not places:
        raise HalflabelError(f"{file.name} holds no matrix, neither X nor a layer. Save it again with its values.")

    def peek() -> dict[str, np.ndarray]:
        with opened() as store:
            return {name: _some_values(store[place]) for name, place in places.items() if not place.startswith("obsm/")}

    def read(name: str) -> Table:
        if places[name].startswith("obsm/"):
            receipt.warn(f"{name} was computed beforehand, from the test cells too. If labels went in, scores flatter.")
        with opened() as store:
            cells = _annotated(file.name, store, places[name])
        if len(cells.rows.columns):
            receipt.say(f"{file.name} describes cells by: {some(map(str, cells.rows.columns), 20)}.")
        return cells.table(file.name, id="obs_names")

    return Layers(file.name, list(places), peek, read)


FORMAT = Format(_recognises, _read)
