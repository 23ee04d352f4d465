"""Fold change, p and q for each class and feature, from given labels alone. docs/findings.md explains the choices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, stats

from ..data.cells.headings import NAME_STEM, names_people
from ..data.dataset import Dataset
from ..data.receipt import some
from .design import Design, design
from .t_test import FEWEST, t_test
from .values import Sums, Values, indicator

SIGNIFICANT = 0.05  # the q below which a marker or a gene set passes
MOST_SUMS = 5_000_000  # held at once


@dataclass(frozen=True)
class Significance:
    """Classes by features, with NaN where nothing was tested."""

    log2_fold_change: np.ndarray
    p: np.ndarray
    q: np.ndarray
    how: str  # what was tested, and by which unit; empty if nothing was
    why_not: str  # which classes were not, and what that would take


@dataclass(frozen=True)
class Patients:
    """Whom the samples came from: patients, animals or whatever else has replicates."""

    numbers: np.ndarray
    column: str  # empty if the file has none that names them

    @property
    def word(self) -> str:
        return f"subjects (column “{self.column}”)" if self.column else "subjects"


def patients_of(dataset: Dataset) -> Patients | None:
    group, batch = (dataset.recipe.group, dataset.recipe.batch) if dataset.recipe else ("", "")
    if dataset.groups is not None and (group or not dataset.recipe or not sparse.issparse(dataset.X)):
        return Patients(dataset.groups, "" if group == NAME_STEM else group)  # cells only share barcodes by chance
    if dataset.batches is not None and names_people(batch):
        return Patients(pd.factorize(dataset.batches)[0], batch)
    return None


def significance(dataset: Dataset, values: Values, Y: np.ndarray, classes: Sequence[str]) -> Significance:
    """`Y` is samples by `classes`: 1 in the class, 0 in the rest, and NaN to leave the sample out."""
    p, inside, rest = np.full((3, len(classes), values.X.shape[1]), np.nan)
    if dataset.kind.pairs:
        return Significance(p, p, p, "", "Nothing was tested: pairs that share a protein are not independent.")
    patients = patients_of(dataset)
    rows, sides, sets = _alike(dataset, Y, patients)
    designs = [design(rows.assign(side=side)) for side in sides.T]
    testable = [number for number, found in enumerate(designs) if found.comparable >= FEWEST]
    step = max(MOST_SUMS // max(len(rows), 1), 1)
    for start in range(0, p.shape[1] if testable else 0, step):
        columns = slice(start, start + step)
        sums = values.sums(sets, columns)
        for number in testable:
            p[number, columns], inside[number, columns], rest[number, columns] = _test(sums, designs[number])
    # One family for the whole table: with a family per class, ten classes would give ten chances of a false find.
    q, tested = np.full_like(p, np.nan), ~np.isnan(p)
    if tested.any():
        q[tested] = stats.false_discovery_control(p[tested])
    change = np.where(tested, values.log2_fold_change(values.restored(inside), values.restored(rest)), np.nan)
    unit = patients.word if patients else dataset.kind.unit
    how = _how([designs[number] for number in testable], unit, rows["batch"].nunique() > 1, int(tested.sum()))
    short = {name: found for name, found in zip(classes, designs, strict=True) if found.comparable < FEWEST}
    return Significance(change, p, q, how and f"{how} {values.fold_change_means}", _why_not(short, rows, unit))


def _alike(
    dataset: Dataset, Y: np.ndarray, patients: Patients | None
) -> tuple[pd.DataFrame, np.ndarray, sparse.csr_array]:
    """Labelled samples of one patient, batch and labelling are summed once, for all classes.

    Returns a row for each such set, its side in each class's test, and its samples.
    """
    labelled, nobody = ~np.isnan(Y).all(axis=1), np.zeros(len(Y), int)
    batches = nobody if dataset.batches is None else pd.factorize(dataset.batches)[0]
    facts = np.column_stack([patients.numbers if patients else nobody, batches, np.nan_to_num(1 - Y, nan=-1)])
    kinds, numbers, sizes = np.unique(facts[labelled].astype(int), axis=0, return_inverse=True, return_counts=True)
    rows = pd.DataFrame({"batch": kinds[:, 1], "samples": sizes} | ({"patient": kinds[:, 0]} if patients else {}))
    member_of = np.full(len(Y), -1)
    member_of[labelled] = numbers.ravel()
    return rows, kinds[:, 2:], indicator(member_of)


def _test(sums: Sums, found: Design) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    units = sums
    for into in found.averages:
        units = units.merged(into).as_single_values()
    p, inside, rest = t_test(units, found.cells)
    if found.sample_cells is not None:
        # Two cells of each donor may all lack a rare gene by chance, which donors' means would take for agreement.
        # So replicates may never make a test surer than it would be if they were independent samples.
        p = np.where(np.isnan(p), p, np.fmax(p, t_test(sums, found.sample_cells)[0]))
    return p, inside, rest


def _how(designs: list[Design], unit: str, batches: bool, tests: int) -> str:
    if not tests:
        return ""
    paired = sum(found.paired for found in designs)
    low, high = (pick(found.sizes[0] * found.paired or sum(found.sizes) for found in designs) for pick in (min, max))
    units = f"{high:,} {unit}" if low == high else f"{low:,} to {high:,} {unit}"
    if any(found.averages for found in designs):
        units = f"the means of {units}"
    test = "paired t-tests" if paired == len(designs) else "t-tests"
    also = [", paired where they have both sides"] if 0 < paired < len(designs) else []
    also += [", allowing for the batch"] if batches else []
    return (
        f"p is from {test} on {units}{''.join(also)}, with given labels only and no predicted one. "
        "q is Benjamini and Hochberg's, over all classes and features."
    )


def _why_not(short: dict[str, Design], rows: pd.DataFrame, unit: str) -> str:
    few = {name: found.sizes for name, found in short.items() if min(found.sizes) < FEWEST}
    sentences = []
    if few and "patient" in rows and (patients := rows["patient"].nunique()) < FEWEST:
        sentences.append(f"A test needs labels from {FEWEST} or more {unit}, and these come from {patients}.")
    elif few:
        sizes = some(f"{name} ({inside:,} against {rest:,})" for name, (inside, rest) in few.items())
        sentences.append(f"A test needs {FEWEST} labelled {unit} on each side. Too few to test: {sizes}.")
    if confounded := [name for name in short if name not in few]:
        sentences.append(
            f"Not tested, since the class cannot be told from the batch: {some(confounded)}. "
            f"That takes {FEWEST} labelled {unit} of each side in batches that hold both."
        )
    return " ".join(sentences)
