"""What counts as one observation when a class is set against the rest: a sample, a patient, or a patient's pair."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .t_test import FEWEST

UNEVEN = 2  # times as many samples behind one side's means as behind the other's


@dataclass(frozen=True)
class Design:
    """How rows become the values to compare.

    Each of `averages` gives every row the number of the mean that it goes into, and those means are the next rows.
    `cells` then gives every row 2 × its block + its side, where the class is side 0. A row with -1 is left out.
    """

    averages: tuple[np.ndarray, ...]
    cells: np.ndarray
    sizes: tuple[int, int]  # the units of the class, and of the rest
    comparable: int  # the units of the smaller side that share a block with the other side
    paired: bool = False
    sample_cells: np.ndarray | None = None  # `cells` for the first rows, where the sides' means are unevenly sure


def design(rows: pd.DataFrame) -> Design:
    """`rows` has side (0, 1, or -1 for neither), batch, samples (how many the row holds) and perhaps patient."""
    used = rows[rows["side"] >= 0]
    if "patient" not in rows or used.empty:
        cells = _spread(rows, 2 * used["batch"] + used["side"])
        return Design((), cells, *_sizes(used, used["samples"]))
    # Only within one batch do a patient's two sides differ by nothing but the class.
    both = used[used.groupby(["patient", "batch"])["side"].transform("nunique") == 2]
    patients = used.groupby("side")["patient"].nunique()
    if both["patient"].nunique() >= max(FEWEST, patients.min() / 2):
        return _paired(rows, both)
    return _unpaired(rows, used, smaller=int(patients.idxmin()))


def _paired(rows: pd.DataFrame, both: pd.DataFrame) -> Design:
    halves = _spread(rows, 2 * both.groupby(["patient", "batch"]).ngroup() + both["side"])
    owners = pd.factorize(both.groupby(["patient", "batch"])["patient"].first())[0]
    by_patient, pairs = (2 * owners[:, None] + [0, 1]).ravel(), int(owners.max()) + 1
    sample_cells = halves if _uneven(both) else None
    return Design((halves, by_patient), np.arange(2 * pairs), (pairs, pairs), pairs, True, sample_cells)


def _unpaired(rows: pd.DataFrame, used: pd.DataFrame, smaller: int) -> Design:
    """A patient counts once: on the smaller side if it has both, and in the batch that holds most of its samples."""
    used = used[(used["side"] == smaller) | (used.groupby("patient")["side"].transform("nunique") == 1)]
    in_batch = used.groupby(["patient", "batch"])["samples"].transform("sum")
    patients = used.loc[in_batch.groupby(used["patient"]).idxmax()]
    cells = (2 * patients["batch"] + patients["side"]).to_numpy()
    sample_cells = _spread(rows, 2 * used["batch"] + used["side"]) if _uneven(used) else None
    by_patient = _spread(rows, used.groupby("patient").ngroup())
    return Design((by_patient,), cells, *_sizes(patients, 1), False, sample_cells)


def _spread(rows: pd.DataFrame, numbers: pd.Series) -> np.ndarray:
    return numbers.reindex(rows.index, fill_value=-1).to_numpy(dtype=int)


def _sizes(units: pd.DataFrame, weights: pd.Series | int) -> tuple[tuple[int, int], int]:
    counts = np.zeros((int(units["batch"].to_numpy().max(initial=0)) + 1, 2), int)
    np.add.at(counts, (units["batch"], units["side"]), weights)
    inside, rest = counts.sum(axis=0).tolist()
    return (inside, rest), int(counts[counts.all(axis=1)].sum(axis=0).min())


def _uneven(used: pd.DataFrame) -> bool:
    noise = (1 / used.groupby(["side", "patient"])["samples"].sum()).groupby("side").mean()
    return bool(noise.max() > UNEVEN * noise.min())
