"""AnnData, as an h5ad file or in memory."""

import io
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ....errors import HalflabelError, extra
from ...headings import map_axis
from ...receipt import Receipt, some
from ..files import File, check_cells
from ..format import Format
from ..table import Table
from . import hdf5
from .annotated import Annotated, check_stored, choose_layer


def _places(has_x: bool, has_raw: bool, layers: Mapping[str, Any], obsm: Mapping[str, Any]) -> dict[str, str]:
    """Each matrix's place in the file, under the name by which it is chosen."""
    places = {"X": "X"} if has_x else {}
    places |= {f"layers/{name}" if name in ("X", "raw") else name: f"layers/{name}" for name in layers if name}
    if has_raw:
        places["raw"] = "raw/X"
    return places | {f"obsm/{name}" if name in places else name: f"obsm/{name}" for name in obsm}


def _chosen(file: str, places: Mapping[str, str], receipt: Receipt) -> str:
    if not places:
        raise HalflabelError(f"{file} holds no matrix, neither X nor a layer. Save it again with its values.")
    name = choose_layer(file, list(places), receipt)
    others = [other for other in places if other != name]
    receipt.say(
        f"{file}: features are its matrix {name}." + (f" It also has {some(others)} (--layer)." if others else ""),
        "file",
    )
    if places[name].startswith("obsm/"):
        receipt.warn(
            f"{name} was computed beforehand from all cells, the test cells among them. If labels went into it, "
            "scores will be too high.",
            "file",
        )
    return places[name]


def _annotated(place: str, values: Any, part: Callable[[str], Any], embeddings: Iterable[str]) -> Annotated:
    """`part` gives what lies at a place, such as obs or raw/var. The file's own maps join the facts on its cells."""
    maps = {name: np.asarray(part(f"obsm/{name}")) for name in embeddings if map_axis(f"{name} 1")}
    obs = part("obs").assign(
        **{f"{name} {j + 1}": xy[:, j] for name, xy in maps.items() for j in range(xy.shape[1])[:2]}
    )
    if not place.startswith("obsm/"):
        return Annotated(values, obs, part("raw/var" if place == "raw/X" else "var"))
    if isinstance(values, pd.DataFrame):
        values = values.select_dtypes(["number", "bool"])
        return Annotated(values.to_numpy(float), obs, pd.DataFrame(index=values.columns))
    values = values.reshape(values.shape[0], -1)
    names = [f"{place.removeprefix('obsm/')} {j + 1}" for j in range(values.shape[1])]
    return Annotated(values, obs, pd.DataFrame(index=names))


def _in_memory(file: str, cells: Any, receipt: Receipt) -> Annotated:
    def part(place: str) -> Any:
        found = cells
        for step in place.split("/", 1):
            found = found[step] if isinstance(found, Mapping) else getattr(found, step)
        return found

    place = _chosen(file, _places(cells.X is not None, cells.raw is not None, cells.layers, cells.obsm), receipt)
    values = part(place)
    if hasattr(values, "to_memory"):  # backed by its file
        values = values.to_memory()
    # A sparse matrix may be put in order and transformed in place, and this one is the caller's.
    return _annotated(place, values.copy() if sparse.issparse(values) else values, part, cells.obsm)


def _stored_matrix(file: str, stored: Any) -> Any:
    from anndata.io import read_elem

    encoding = stored.attrs.get("encoding-type")
    if encoding == "csr_matrix":
        return hdf5.compressed_rows(file, stored, stored.attrs["shape"].tolist())
    if encoding == "csc_matrix":
        return hdf5.compressed_rows(file, stored, stored.attrs["shape"].tolist()[::-1]).T
    check_cells(file, math.prod(getattr(stored, "shape", ())))
    return read_elem(stored)


def _in_file(file: File, receipt: Receipt) -> Annotated:
    with extra("h5ad", file.name):
        import anndata

    with hdf5.opened(file, "an h5ad file") as store:
        if "encoding-type" in store["obs"].attrs:
            places = _places("X" in store, "raw/X" in store, store.get("layers", {}), store.get("obsm", {}))
            place = _chosen(file.name, places, receipt)
            values = _stored_matrix(file.name, store[place])
            return _annotated(place, values, lambda part: anndata.io.read_elem(store[part]), store.get("obsm", ()))
        # Before anndata 0.7 the parts referred to each other, so such a file is read whole.
        if "h5sparse_shape" in store["X"].attrs:
            check_stored(file.name, store["X"].attrs["h5sparse_shape"], len(store["X/data"]))
        else:
            check_cells(file.name, math.prod(getattr(store["X"], "shape", ())))
        return _in_memory(file.name, anndata.read_h5ad(file.path or io.BytesIO(file.data)), receipt)


def _recognises(file: File) -> bool:
    if file.value is not None:
        return not isinstance(file.value, pd.DataFrame | pd.Series)
    return hdf5.holds(file, lambda store: "obs" in store and "var" in store)


def _read(file: File, receipt: Receipt) -> Table:
    cells = _in_file(file, receipt) if file.value is None else _in_memory(file.name, file.value, receipt)
    if len(cells.rows.columns):
        receipt.say(f"{file.name} describes cells by: {some(map(str, cells.rows.columns), 20)}.", "file")
    return cells.table(file.name, id="obs_names")


FORMAT = Format("h5ad", _recognises, _read)
