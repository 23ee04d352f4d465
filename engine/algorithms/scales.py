"""The usual scales of omics data, and how far apart the scales of two tables are."""

import numpy as np
import pandas as pd


def _clr(values: np.ndarray) -> np.ndarray:
    """log(x + c) less its mean, where c is half a count or, for shares, half the sample's smallest."""
    logs = np.log(values + np.min(values[values > 0], initial=1.0) / 2)
    return logs - logs[np.isfinite(logs)].mean() if np.isfinite(logs).any() else logs


def scaled(values: np.ndarray, step: str, cofactor: float) -> np.ndarray:
    """One sample's values after log, log-cpm, clr or arcsinh."""
    if step == "log-cpm":
        total = values.sum(dtype=float)  # nansum takes several times as long, and there may be 100,000 samples
        values = 1e6 * (values / ((np.nansum(values, dtype=float) if np.isnan(total) else total) or 1))
    if step == "clr":
        return _clr(values)
    return np.arcsinh(values / cofactor) if step == "arcsinh" else np.log2(1 + values)


def scale_difference(training: np.ndarray, new: np.ndarray) -> str:
    """In what the new rows' values are unlike the training rows', or nothing."""
    ours, theirs = pd.DataFrame(training), pd.DataFrame(new)
    shared = (ours.nunique() > 2) & theirs.notna().any()
    ours, theirs = ours.loc[:, shared], theirs.loc[:, shared]
    sizes = [np.abs(values[np.isfinite(values) & (values != 0)]) for values in (ours.to_numpy(), theirs.to_numpy())]
    if min(map(len, sizes)) < 5:
        return ""
    before, now = (np.quantile(values, 0.9) for values in sizes)
    if max(before, now) > 3 * min(before, now):
        return f"its large values are about {now:.3g}, and those of the training data about {before:.3g}"
    # One unusual sample may lie far out, so a few samples need a larger shift than many do.
    shift = ((theirs.mean() - ours.mean()).abs() / ours.std()).median()
    if shift > 1.5 + 1.5 / np.sqrt(len(theirs)):
        return f"a typical feature's mean lies {shift:.1f} standard deviations from that of the training data"
    return ""
