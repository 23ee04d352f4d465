"""A data set as the members of one folder in a run file."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter
from scipy import sparse

from ..data.dataset import Dataset
from ..data.proteins.protein_set import ProteinSet
from ..data.recipe import Recipe
from .archive import Archive
from .index import DatasetEntry, ProteinsEntry

SAMPLES = {"id": str, "instances": int, "group": int, "test": bool, "batch": str, "first": str, "second": str}
SPARSE = {"data": "<f4", "indices": "<i4", "indptr": "<i8"}  # the arrays of compressed sparse rows
RECIPE = TypeAdapter(Recipe)


def write_dataset(archive: Archive, folder: str, dataset: Dataset) -> None:
    samples = {"id": dataset.ids, "group": dataset.groups, "test": dataset.test, "batch": dataset.batches}
    if dataset.bags is not None:
        samples["instances"] = np.bincount(dataset.bags)
    if dataset.pairs is not None:
        samples["first"], samples["second"] = dataset.pairs.T
    archive.write_table(f"{folder}/samples", _frame(samples))
    archive.write_table(f"{folder}/labels", pd.DataFrame(dataset.Y, columns=dataset.label_names))
    _write_features(archive, folder, dataset)
    if dataset.file_rows is not None:
        archive.write_table(f"{folder}/rows", _frame({"row": dataset.file_rows}))
    if dataset.annotations:
        archive.write_table(f"{folder}/annotations", _frame(dict(dataset.annotations)))
    if dataset.recipe:
        archive.write_json(f"{folder}/recipe.json", RECIPE.dump_python(dataset.recipe))
    if dataset.proteins:
        _write_proteins(archive, folder, dataset.proteins)


def read_dataset(archive: Archive, folder: str, entry: DatasetEntry) -> Dataset:
    samples, labels = archive.read_table(f"{folder}/samples", SAMPLES), archive.read_table(f"{folder}/labels", {})
    X, names, symbols = _read_features(archive, folder)
    annotations = _optional_text(archive, f"{folder}/annotations")
    sizes = samples["instances"].tolist() if "instances" in samples else [1] * len(samples)
    lengths = {len(samples), len(labels), *map(len, annotations.values())}
    if len(lengths) > 1 or sum(sizes) != X.shape[0] or min(sizes) < 1:
        raise ValueError("the tables of its data differ in length")
    recipe, rows = f"{folder}/recipe.json", f"{folder}/rows"
    return Dataset(
        **entry.model_dump(exclude={"proteins"}),
        X=X,
        Y=np.array(labels, dtype=float, order="C"),
        ids=tuple(samples["id"]),
        feature_names=names,
        symbols=symbols,
        label_names=tuple(labels.columns),
        bags=np.repeat(np.arange(len(sizes)), sizes) if "instances" in samples else None,
        groups=samples["group"].to_numpy() if "group" in samples else None,
        pairs=samples[["first", "second"]].to_numpy(dtype=object) if "first" in samples else None,
        test=samples["test"].to_numpy() if "test" in samples else None,
        batches=np.array(samples["batch"].tolist()) if "batch" in samples else None,
        annotations=annotations,
        file_rows=archive.read_table(rows, {"row": int})["row"].to_numpy() if f"{rows}.csv" in archive else None,
        recipe=RECIPE.validate_python(archive.read_json(recipe)) if recipe in archive else None,
        proteins=_read_proteins(archive, folder, entry.proteins) if entry.proteins else None,
    )


def _frame(columns: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame({name: values for name, values in columns.items() if values is not None})


def _optional_text(archive: Archive, name: str) -> dict[str, tuple[str, ...]]:
    if f"{name}.csv" not in archive:
        return {}
    return {column: tuple(cells) for column, cells in archive.read_table(name, {}, others=str).items()}


def _write_features(archive: Archive, folder: str, dataset: Dataset) -> None:
    if sparse.issparse(dataset.X):  # as text, a hundred million values would take minutes and gigabytes
        for part, kind in SPARSE.items():
            archive.write_array(f"{folder}/features.{part}", getattr(dataset.X, part), kind)
    else:
        archive.write_table(f"{folder}/features", pd.DataFrame(dataset.X, columns=dataset.feature_names))
    if sparse.issparse(dataset.X) or dataset.symbols:
        archive.write_table(f"{folder}/columns", _frame({"name": dataset.feature_names, "symbol": dataset.symbols}))


def _read_features(archive: Archive, folder: str) -> tuple[Any, tuple[str, ...], tuple[str, ...] | None]:
    columns = _optional_text(archive, f"{folder}/columns")
    if f"{folder}/features.data" in archive:
        values, indices, starts = (archive.read_array(f"{folder}/features.{p}", kind) for p, kind in SPARSE.items())
        shape = (len(starts) - 1, len(columns["name"]))
        if len(values) != starts[-1]:
            raise ValueError("the tables of its data differ in length")
        X = sparse.csr_array((values, indices, starts.astype(indices.dtype)), shape=shape)
        X.check_format(full_check=True)
        return X, columns["name"], columns.get("symbol")
    table = archive.read_table(f"{folder}/features", {})
    if columns and columns["name"] != tuple(table.columns):
        raise ValueError("its gene symbols do not fit its features")
    return np.array(table, dtype=float, order="C"), tuple(table.columns), columns.get("symbol")


def _write_proteins(archive: Archive, folder: str, proteins: ProteinSet) -> None:
    if proteins.sequences:
        sequences = {"protein": list(proteins.sequences), "sequence": list(proteins.sequences.values())}
        archive.write_table(f"{folder}/sequences", _frame(sequences))
    if proteins.rows:
        rows = pd.DataFrame(np.array(list(proteins.rows.values()))).add_prefix("d")
        rows.insert(0, "protein", list(proteins.rows))
        archive.write_table(f"{folder}/descriptors", rows)


def _read_proteins(archive: Archive, folder: str, entry: ProteinsEntry) -> ProteinSet:
    listed, rows = _optional_text(archive, f"{folder}/sequences"), {}
    sequences = dict(zip(listed["protein"], listed["sequence"], strict=True)) if listed else {}
    if f"{folder}/descriptors.csv" in archive:
        table = archive.read_table(f"{folder}/descriptors", {"protein": str}).set_index("protein")
        rows = dict(zip(table.index, table.to_numpy(dtype=float), strict=True))
    return ProteinSet(entry.description, sequences, rows, entry.identity)
