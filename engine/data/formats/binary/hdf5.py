"""What the formats on HDF5 have in common: h5ad, 10x Genomics and BIOM."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np
from scipy import sparse

from .... import progress
from ....errors import HalflabelError, extra
from ...receipt import Receipt, some
from ..files import HDF5, File, damage_reported
from ..format import Format
from .annotated import check_stored, stays_sparse

_BLOCK = 2**22


def _lies_elsewhere(_: str, item: Any) -> bool | None:
    """None tells h5py to look further."""
    return True if getattr(item, "external", None) or getattr(item, "is_virtual", False) else None


@contextmanager
def opened(file: File, kind: str = "an HDF5 file") -> Iterator[Any]:
    with extra("biom" if file.suffix == ".biom" else "h5ad", file.name):
        import h5py

    with (
        damage_reported(file.name, kind),
        # Opened by name, HDF5 refuses a file that this process has open in another way, as a backed AnnData has.
        file.path.open("rb") if file.path else io.BytesIO(file.data) as stream,
        h5py.File(stream, "r") as store,
    ):
        if not file.path and store.visititems(_lies_elsewhere):  # uploads never lead to this machine's files
            raise HalflabelError(f"{file.name} keeps some of its values in other files. Save it as one whole file.")
        yield store


def holds(file: File, test: Callable[[Any], bool]) -> bool:
    """Whether this is an HDF5 file whose root group passes the test."""
    if not file.head.startswith(HDF5):
        return False
    with opened(file) as store:
        return test(store)


def _vector(stored: Any, dtype: type) -> np.ndarray:
    """HDF5 converts while it reads, so that no second copy is ever held."""
    values: np.ndarray = np.empty(len(stored), dtype)
    for start in range(0, len(values), _BLOCK):
        progress.step(start / len(values))
        block = np.s_[start : min(start + _BLOCK, len(values))]
        stored.read_direct(values, block, block)
    return values


def compressed_rows(file: str, group: Any, shape: Sequence[int]) -> sparse.csr_array:
    """The matrix in a group of data, indices and indptr."""
    check_stored(file, shape, max(len(group["data"]), len(group["indices"])))
    if len(group["indptr"]) != shape[0] + 1:
        raise ValueError("its index does not fit its shape")
    with progress.part(0, 2):
        data = _vector(group["data"], np.float32 if stays_sparse(shape) else np.float64)
    with progress.part(1, 2):
        indices = _vector(group["indices"], np.int32)
    matrix = sparse.csr_array((data, indices, group["indptr"][:].astype(np.int32)), shape=tuple(shape))
    matrix.check_format()  # scipy would follow a damaged index out of the array
    return matrix


def _refuse(file: File, _: Receipt) -> NoReturn:
    with opened(file) as store:
        content = some(store) or "nothing"
    raise HalflabelError(
        f"{file.name} is an HDF5 file in a layout that is not read here. It holds: {content}. "
        "Export its table as CSV or Parquet from the program that made it."
    )


FORMAT = Format(lambda file: file.head.startswith(HDF5), _refuse)
