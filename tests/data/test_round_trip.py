"""Random tables, written in each dialect, read back as the same data."""

import csv
import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.storage.export import as_table, safe_csv

from .study import check, matrix, opened, sheet, table, text, transposed, workbook, zipped

ODD = [
    "007",
    "NA",
    "nan",
    "1e5",
    "Müller",
    "a,b",
    "a;b",
    'say "x"',
    "5' UTR",
    "HLA-A*02:01",
    "<b>x</b>",
    "µ 2",
    "a|b",
    "#3",
]


@st.composite
def studies(draw):
    def names(prefix, size):
        found = [f"{prefix}{n}" for n in range(size)]
        for name in draw(st.lists(st.sampled_from(ODD), max_size=2, unique=True)):
            found[draw(st.integers(0, size - 1))] = name
        return found

    ids, genes = names("s", draw(st.integers(8, 30))), names("g", draw(st.integers(5, 30)))
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    classes = draw(
        st.sampled_from([["a", "b"], ["0", "1"], ["-1", "1"], ["T cell", "B cell", "NK"], ["Rückfall", "frei"]])
    )
    labels = [*classes, *classes, *random.choice(np.array([*classes, None]), len(ids) - 2 * len(classes))]
    scale, digits = draw(st.sampled_from([(1, 2), (1, 17), (500, 0), (1e4, 1), (1e-7, 12), (1e20, 0)]))
    values = (random.normal(size=(len(ids), len(genes))) * scale).round(digits)
    values[random.random(values.shape) < draw(st.sampled_from([0, 0.1]))] = np.nan
    return {"ids": ids, "labels": list(random.permutation(np.array(labels, object))), "genes": genes, "values": values}


def laid_out(layout, ids, labels, genes, values):
    if layout == "sheet":
        return [matrix(ids, genes, values), sheet(ids, labels)]
    return [
        table(ids, labels, genes, values) if layout == "rows" else transposed(table(ids, labels, genes, values, "gene"))
    ]


LAYOUTS = st.sampled_from(["rows", "columns", "sheet"])


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("mark", ",;\t|")
@given(
    study=studies(),
    layout=LAYOUTS,
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    gap=st.sampled_from(["", "NA", "NaN", "?"]),
    above=st.sampled_from(["", "# a comment, with; marks\n", "Results of May\n\n"]),
    pack=st.sampled_from([bytes, gzip.compress, lambda data: zipped({"a.txt": data})]),
)
def test_text(mark, decimal, study, layout, encoding, end, quoting, gap, above, pack):
    cells = [
        [gap if v != v else repr(v).removesuffix(".0").replace(".", decimal) for v in row]
        for row in study["values"].tolist()
    ]
    files = [
        pack((above + text(rows, mark, quoting=quoting)).replace("\n", end).encode(encoding))
        for rows in laid_out(layout, **study | {"values": cells})
    ]
    check(opened(*files), **study)


@given(studies(), LAYOUTS)
def test_workbook(study, layout):
    study["values"] = np.array([[float(f"{value:.15g}") for value in row] for row in study["values"]])  # as Excel holds
    cells = np.where(np.isnan(study["values"]), None, study["values"])
    sheets = {f"sheet {n}": rows for n, rows in enumerate(laid_out(layout, **study | {"values": cells}))}
    check(opened(workbook(**sheets)), **study)


@given(studies(), st.booleans())
def test_arff(study, sparse):
    def quoted(name):
        return "?" if name is None else "'" + name.replace("'", "\\'") + "'"

    classes = ",".join(map(quoted, sorted(set(study["labels"]) - {None})))
    lines = ["@relation r", "@attribute id string", *(f"@attribute {quoted(gene)} real" for gene in study["genes"])]
    lines += [f"@attribute class {{{classes}}}", "@data"]
    for name, row, label in zip(study["ids"], study["values"].tolist(), study["labels"], strict=True):
        cells = [quoted(name), *("?" if value != value else value for value in row), quoted(label)]
        entries = (f"{j} {cell}" for j, cell in enumerate(cells) if cell != 0)
        lines.append(f"{{{', '.join(entries)}}}" if sparse else ",".join(map(str, cells)))
    check(opened("\n".join(lines)), **study)


@given(studies())
def test_our_own_export(study):
    check(opened(safe_csv(as_table(opened(table(**study))))), **study)
