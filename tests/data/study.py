"""One small made-up study, the ways of saving it, and the check that it was read back whole."""

import csv
import io
import zipfile

import numpy as np
import openpyxl
import pytest
from scipy import sparse

from engine import HalflabelError, load

IDS = [f"S{number:02d}" for number in range(1, 25)]
GENES = ["TP53", "BRCA1", "EGFR", "MYC", "KRAS", "PTEN", "GAPDH", "ACTB", "VIM", "CD4", "CD8A", "ESR1"]
LABELS = [None if row % 7 == 5 else ("normal", "tumour")[row * row // 3 % 2] for row in range(len(IDS))]
KNOWN = [label or "normal" for label in LABELS]
VALUES = np.random.default_rng(0).normal(6, 3, (len(IDS), len(GENES))).round(2)
COUNTS = np.random.default_rng(1).integers(3000, size=VALUES.shape)


def table(ids=IDS, labels=LABELS, genes=GENES, values=VALUES, id="sample", label="label"):
    """Samples in rows. With no `ids` or no `labels`, that column is left out."""
    columns = [[name, *cells] for name, cells in ((id, ids), (label, labels)) if cells]
    columns += [[gene, *cells] for gene, cells in zip(genes, np.asarray(values).T.tolist(), strict=True)]
    return transposed(columns)


def matrix(ids=IDS, genes=GENES, values=VALUES, corner="gene"):
    """Genes in rows, and no labels."""
    return transposed(table(ids, None, genes, values, corner))


def sheet(ids=IDS, labels=LABELS, header=("sample", "condition")):
    """In another order than the table, so that a join by position shows."""
    rows = [[name, label] for name, label in zip(ids, labels, strict=True)]
    return [*([list(header)] if header else []), *rows[7:], *reversed(rows[:7])]


def transposed(rows):
    return [list(row) for row in zip(*rows, strict=True)]


def with_column(rows, name, cells, at=None):
    """`cells` repeats as often as needed."""
    column = [name, *(cells[row % len(cells)] for row in range(len(rows) - 1))]
    return [[*row[:at], cell, *(row[at:] if at is not None else [])] for row, cell in zip(rows, column, strict=True)]


def text(rows, mark=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=mark, **{"lineterminator": "\n", **options}).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    book.save(out)
    return out.getvalue()


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), zipfile.ZIP_DEFLATED)
    return out.getvalue()


def as_bytes(content):
    return content if isinstance(content, bytes) else (content if isinstance(content, str) else text(content)).encode()


def opened(*files, **roles):
    """Each file is rows, text or bytes, or a pair of a name and one of those."""
    named = [file if isinstance(file, tuple) else (f"file{n}.csv", file) for n, file in enumerate(files, 1)]
    return load(*((name, as_bytes(content)) for name, content in named), **roles)


def refusal(*files, **roles):
    with pytest.raises(HalflabelError) as error:
        opened(*files, **roles)
    return str(error.value)


def labels_of(data):
    """Each sample's class or, for several labels, its row of 1, 0 and None."""
    if data.task == "multilabel":
        return [[None if value != value else int(value) for value in row] for row in data.Y.tolist()]
    return [data.label_names[row.argmax()] if (row == 1).any() else None for row in data.Y]


def said(data):
    return "\n".join(data.notes)


def prepared(data, values):
    """The values on the scale that the receipt names, worked out here afresh."""
    x, steps = np.asarray(values, float), data.recipe.transform.steps
    if "log" in steps:
        return np.log2(1 + np.where((x == 0) & ("impute-low" in steps), np.nan, x))
    if "log-cpm" in steps:
        return np.log2(1 + 1e6 * x / np.maximum(np.nansum(x, axis=1, keepdims=True), 1))
    if "clr" in steps:
        return np.log(x + 0.5) - np.log(x + 0.5).mean(axis=1, keepdims=True)
    return np.arcsinh(x / data.recipe.transform.cofactor) if "arcsinh" in steps else x


def check(data, ids=IDS, labels=LABELS, genes=GENES, values=VALUES):
    """With no `ids` or no `genes`, the file had no such names."""
    assert not ids or list(data.ids) == list(ids), said(data)
    assert not genes or list(data.feature_names) == list(genes), said(data)
    assert labels_of(data) == list(labels), said(data)
    np.testing.assert_allclose(
        data.X.toarray() if sparse.issparse(data.X) else data.X,
        prepared(data, values),
        1e-6 if sparse.issparse(data.X) else 1e-12,
        1e-12,
        err_msg=said(data),
    )
