"""Readers for the catalogue's sets that come in a layout of their own."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..cells.names import unique
from .binary.annotated import AnnotatedMatrix
from .binary.r_objects import objects
from .files import File
from .format import Contents, Proteins
from .grid import table_of_cells
from .text.sequences import entries


def _only_object(file: File) -> Any:
    (value,) = objects(file).values()
    return value


def _numbered_cells(count: int) -> list[str]:
    return [f"cell {number}" for number in range(1, count + 1)]


def r_list(files: Sequence[File]) -> Contents:
    """An R list of a matrix `x` and a factor `y`, named like its file."""
    found: dict[str, Any] = objects(files[0])
    x, y = (found[files[0].name.replace(".RData", item)] for item in ("$x", "$y"))
    return Contents(replace(x, rows=y.to_frame("class")).table(files[0].name, target=["class"]), Proteins())


def expression_sets(files: Sequence[File]) -> Contents:
    """Two Bioconductor ExpressionSets, for training and test."""
    train, test = (_only_object(file).transposed() for file in files)
    patients = pd.concat([train.rows, test.rows])
    patients.index = [" ".join(info.split(".")[:2]) for info in patients["info"]]  # the rest tells the outcome
    named = zip(train.columns.index, train.columns["symbol"].astype("string").fillna(""), strict=True)
    genes = train.columns.set_axis([f"{symbol} ({probe})" if symbol else probe for probe, symbol in named])
    both = AnnotatedMatrix(np.vstack([train.values, test.values]), patients[["class"]], genes)
    table = both.table(files[0].name, id="patient", target=["class"])
    table.test = np.arange(len(patients)) >= len(train.rows)
    return Contents(table, Proteins())


def sorted_cells(files: Sequence[File]) -> Contents:
    """Counts, and a vector of cell types. Each cell's name begins with its type, so cells are numbered instead."""
    cells = _only_object(files[0]).transposed()
    types = _only_object(files[1])[cells.rows.index].set_axis(_numbered_cells(len(cells.rows)))
    return Contents(replace(cells, rows=types.to_frame("cell_type")).table(files[0].name, id="cell"), Proteins())


def donors(files: Sequence[File]) -> Contents:
    """For each donor, a data frame of markers and a factor of subsets."""
    found: dict[str, Any] = objects(files[0])
    cells = pd.concat(
        found[name].assign(subset=found[f"{name}_labels"], donor=name.split("_")[2])
        for name in found
        if not name.endswith("_labels")
    )
    cells.index = _numbered_cells(len(cells))
    markers = cells.drop(columns=["subset", "donor"])
    both = AnnotatedMatrix(markers.to_numpy(), cells[["subset", "donor"]], pd.DataFrame(index=markers.columns))
    return Contents(both.table(files[0].name, id="cell"), Proteins())


def _pair_list(file: str, sides: Mapping[str, Sequence[Sequence[str]]], names: Mapping[str, str]) -> Contents:
    """From the first and second sequences of each class, and a name for each sequence."""
    listed = [(names[a], names[b], label) for label, both in sides.items() for a, b in zip(*both, strict=True)]
    table = table_of_cells(file, ["protein_a", "protein_b", "label"], listed)
    return Contents(table.hinted(target=["label"]), Proteins({name: sequence for sequence, name in names.items()}))


def matlab_pairs(files: Sequence[File]) -> Contents:
    """Cell arrays of sequences with no names, so proteins are numbered."""
    from scipy.io import loadmat

    content = loadmat(io.BytesIO(files[0].data), squeeze_me=True)
    sides = {label: [content[f"{sign}_protein_{side}"] for side in "ab"] for label, sign in (("1", "P"), ("0", "N"))}
    distinct = dict.fromkeys(sequence for both in sides.values() for side in both for sequence in side)
    return _pair_list(files[0].name, sides, {sequence: f"protein{n:04d}" for n, sequence in enumerate(distinct, 1)})


def fasta_pairs(files: Sequence[File]) -> Contents:
    """Four FASTA files, negative A and B and then positive A and B, which pair up record by record."""
    lists = [list(entries(file)) for file in files]
    accessions: dict[str, str] = {}
    for header, sequence in (record for listed in lists for record in listed):
        accessions[sequence] = accessions.get(sequence) or header.partition(" ")[0].partition("sw:")[2]
    names = unique([accession or "unnamed" for accession in accessions.values()])
    sequences = [[sequence for _, sequence in listed] for listed in lists]
    sides = {"1": sequences[2:], "0": sequences[:2]}
    return _pair_list("human", sides, dict(zip(accessions, names, strict=True)))


READERS: dict[str, Callable[[Sequence[File]], Contents]] = {
    reader.__name__: reader for reader in (r_list, expression_sets, sorted_cells, donors, matlab_pairs, fasta_pairs)
}
