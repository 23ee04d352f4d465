"""MATLAB files, in which machine learning's benchmark sets are passed around."""

import io
import math
import re

import numpy as np

from ....errors import HalflabelError
from ...cells.names import tidy
from ...receipt import Receipt
from ..files import File, check_cells, damage_reported
from ..format import Format, begins
from ..table import Table, as_text, matrix_table
from .annotated import dense

_TARGET = re.compile(r"target|label|class|gnd|(^|_)y($|_|tr|te)", re.IGNORECASE)


def _features_and_labels(file: str, arrays: dict[str, np.ndarray], receipt: Receipt) -> list[np.ndarray]:
    """The two matrices among these variables, each with a row per sample."""
    features = max((name for name in arrays if not _TARGET.search(name)), key=lambda n: arrays[n].size, default="")
    labels = max(filter(_TARGET.search, arrays), key=lambda name: arrays[name].size, default="")
    if not features:
        raise HalflabelError(
            f"{file} holds no matrix of features. Save train_data, train_target, test_data and test_target, or X and Y."
        )
    X = arrays[features]
    Y = arrays[labels] if labels else np.empty((len(X), 0))
    for x, y in ((X, Y), (X, Y.T), (X.T, Y), (X.T, Y.T)):
        if len(x) == len(y):
            sizes = f"{len(x):,} samples in {'rows' if x is X else 'columns'}"
            receipt.say(f"{file}: features are {features} ({sizes})" + (f", labels {labels}." if labels else "."))
            return [x, y]
    raise HalflabelError(f"{file}: {features} is {X.shape} and {labels} is {Y.shape}. Give each sample a label.")


def _read(file: File, receipt: Receipt) -> Table:
    from scipy.io import loadmat, whosmat

    if file.data.startswith(b"MATLAB 7.3"):
        raise HalflabelError(f"{file.name} is in MATLAB's 7.3 format. Save it again with save(..., '-v7').")
    with damage_reported(file.name, "a MATLAB file"):
        every = whosmat(io.BytesIO(file.data))
        listed = [v for v in every if v[2] not in ("cell", "struct", "char", "object")]
        worded = [name for name, _, kind in every if kind in ("cell", "char") and _TARGET.search(name)]
        check_cells(file.name, sum(math.prod(shape) for _, shape, _ in listed))
        names = [name for name, shape, _ in listed if len(shape) == 2 and math.prod(shape) > 1]
        content = loadmat(io.BytesIO(file.data), variable_names=names + worded)
        arrays = {name: dense(content[name]) for name in names}
        if not any(map(_TARGET.search, names)):  # classes as text
            arrays |= {
                name: np.array([[tidy("".join(np.ravel(cell).astype(str)))] for cell in content[name].ravel()])
                for name in worded
            }
    testing = {name: arrays.pop(name) for name in list(arrays) if re.search("test|^[xy]_?te$", name, re.IGNORECASE)}
    X, Y = _features_and_labels(file.name, arrays, receipt)
    test = None
    if testing:
        test_X, test_Y = _features_and_labels(file.name, testing, receipt)
        if not test_Y.size:
            test_Y = np.full((len(test_X), Y.shape[1]), np.nan)
        if (X.shape[1], Y.shape[1]) != (test_X.shape[1], test_Y.shape[1]):
            raise HalflabelError(f"{file.name}: the training and test matrices differ in width. Make them agree.")
        test = np.arange(len(X) + len(test_X)) >= len(X)
        X, Y = np.vstack([X, test_X]), np.vstack([Y, test_Y])
    about = {
        f"label {j + 1}": column.tolist() if Y.dtype.kind == "U" else as_text(column) for j, column in enumerate(Y.T)
    }
    table = matrix_table(file.name, X, None, about, target=list(about))
    table.test = test
    return table


FORMAT = Format(begins(b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"), _read)
