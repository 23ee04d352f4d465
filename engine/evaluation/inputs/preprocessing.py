"""Imputation and scaling, fitted on training rows alone."""

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from ... import progress
from ...algorithms.distances import blocks
from ...algorithms.embedding.genes import FEW_FEATURES

LARGEST = 1e9  # squares of values up to this, summed over any table we accept, fit in float32
ONE_UNIT = 30  # the most that the middle nine tenths of the features' spreads differ by
LOUDEST = 2  # times the 95th percentile of the spreads: an age among genes must not drown them
SCALERS = {"standard": StandardScaler, "range": MinMaxScaler}


def preprocess(
    X: np.ndarray, train: np.ndarray, scaling: str, imputation: str = "median", max_missing: float = 1.0
) -> np.ndarray:
    """All of X, finite and scaled, by statistics of the rows `train`.

    A feature with too many gaps becomes zero throughout, which drops it and yet keeps every column's number.
    """
    if scaling != "none" and is_tame(X):
        return _scaled(X.copy(), train, scaling)
    X = np.where(np.isfinite(X), X, np.nan)
    if max_missing < 1:
        X[:, mostly_missing(X[train], max_missing)] = 0
    # Work in units of each column's largest value: the scalers square their input, which overflows from 1e154.
    unit = np.nan_to_num(np.fmax.reduce(np.abs(X[train]), axis=0))
    unit = 2.0 ** np.floor(np.log2(np.where(unit > 0, unit, 1)))
    with np.errstate(over="ignore"), config_context(assume_finite=True):
        X /= unit
        if (gaps := np.isnan(X).any(axis=0)).any():
            imputer = SimpleImputer(strategy=_low_value if imputation == "low" else "median", keep_empty_features=True)
            X[:, gaps] = imputer.fit(X[np.ix_(train, gaps)]).transform(X[:, gaps])
        if scaling != "none":
            return _scaled(X, train, scaling)
        X *= np.minimum(unit, LARGEST / 2)
    return np.clip(X, -LARGEST, LARGEST, out=X)


def is_tame(X: np.ndarray) -> bool:
    """Whether X has no gaps, and no column so large or so small that it needs a unit of its own."""
    largest = np.maximum(X.max(axis=0), -X.min(axis=0))
    return bool(((largest == 0) | ((largest > 1e-6) & (largest < LARGEST / 2))).all())


def _scaled(X: np.ndarray, train: np.ndarray, scaling: str) -> np.ndarray:
    """In place, and a block of columns at a time, which then stays in the processor's cache."""
    if scaling == "by-unit":
        return _centred(X, train) if _in_one_unit(X, train) else _scaled(X, train, "standard")
    if scaling == "auto":  # standardising would blow a rare 1 up into an outlier
        mostly_zero = np.count_nonzero(X, axis=1)[train].mean() < X.shape[1] / 2
        scaling = "range" if mostly_zero else "standard"
    with np.errstate(over="ignore"), config_context(assume_finite=True):
        for block in blocks(X.shape[1], 4 * len(X)):
            progress.step()
            columns = np.ascontiguousarray(X[:, block])
            fitted = columns[train]
            columns = SCALERS[scaling](copy=False).fit(fitted).transform(columns)
            columns[:, np.ptp(fitted, axis=0) == 0] = 0  # constant in training, so nothing can be learned of it
            X[:, block] = np.clip(columns, -LARGEST, LARGEST, out=columns)
    return X


def _spreads(X: np.ndarray, train: np.ndarray) -> np.ndarray:
    return np.hstack([X[:, block][train].std(axis=0, dtype=float) for block in blocks(X.shape[1], 4 * len(X))])


def _in_one_unit(X: np.ndarray, train: np.ndarray) -> bool:
    """Many features whose spreads are of a like size, as those of genes are."""
    sd = _spreads(X, train)
    sd = sd[sd > 0]
    return len(sd) > FEW_FEATURES and bool(np.percentile(sd, 95) < ONE_UNIT * np.percentile(sd, 5))


def _centred(X: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Centred, with a mean variance of 1. Standardising would raise the quiet genes' noise to the level of the rest."""
    sd = _spreads(X, train)
    kept = np.minimum(sd, LOUDEST * np.percentile(sd[sd > 0], 95))
    X -= X[train].mean(axis=0)
    X *= np.divide(kept, sd, out=np.zeros_like(sd), where=sd > 0) / np.sqrt(np.mean(kept**2))
    return np.clip(X, -LARGEST, LARGEST, out=X)


def mostly_missing(X: np.ndarray, max_missing: float) -> np.ndarray:
    return (~np.isfinite(X)).mean(axis=0) > max_missing


def without_gaps(X: sparse.csr_array) -> sparse.csr_array:
    """In a sparse table a gap becomes zero, which is both the median and a low value of nearly any column."""
    if np.isfinite(X.data).all():
        return X
    return sparse.csr_array((np.nan_to_num(X.data, posinf=0, neginf=0), X.indices, X.indptr), X.shape)


def _low_value(values: np.ndarray) -> float:
    """For values that are missing because they were too faint to detect: the feature's first percentile."""
    return float(np.percentile(values, 1)) if len(values) else 0.0
