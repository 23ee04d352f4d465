import datetime
import io

import numpy as np
import pandas as pd
import pytest

from engine import Experiment, run
from engine.storage.export import as_table, safe_csv

from .study import (
    COUNTS,
    GENES,
    IDS,
    LABELS,
    VALUES,
    check,
    matrix,
    opened,
    refusal,
    said,
    sheet,
    table,
    text,
    with_column,
    workbook,
)

AWKWARD = [
    "007",
    "7",
    "NA",
    "nan",
    "null",
    "None",
    "1e5",
    "2310009E13",
    "TRUE",
    "1.10",
    "1.1",
    "#1",
    "inf",
    "-",
    "N/A",
    "Müller",
]


def with_cell(cell, mark=","):
    rows = table()
    rows[3][4] = cell
    return text(rows, mark)


def extra(cells, name="extra", **roles):
    """The features that one more column gives."""
    data = opened(with_column(table(), name, cells), **roles)
    return dict(zip(data.feature_names[12:], data.X[: len(cells), 12:].T.tolist(), strict=True))


@pytest.mark.parametrize("first", range(0, 16, 2))
def test_names_are_text(first):
    names = AWKWARD[first:] + AWKWARD[:first]
    ids, genes = names + IDS[16:], names[:12]
    for files in (
        [table(ids, genes=genes)],
        [matrix(ids, genes), sheet(ids)],
        [workbook(data=table(ids, genes=genes))],
    ):
        data = opened(*files)
        check(data, ids, genes=genes)
        written = pd.read_csv(io.StringIO(safe_csv(as_table(data))), dtype=str, keep_default_na=False)
        assert [name.lstrip("'") for name in written["id"]] == ids


def test_formulas_are_exported_as_text():
    written = safe_csv(as_table(opened(table(["=2+2", *IDS[1:]], genes=["@SUM(A1)", *GENES[1:]]))))
    assert written.startswith("id,label,'@SUM(A1),BRCA1") and "\n'=2+2,normal," in written


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1.5E-03", 0.0015),
        (" 2.5 ", 2.5),
        ("−2.5", -2.5),
        ("+.5", 0.5),
        ("1,234.5", 1234.5),
        ("1 234.5", 1234.5),
        ("(2.5)", -2.5),
        ("2.5\xa0", 2.5),
    ],
)
def test_numbers_as_typed(cell, value):
    assert opened(with_cell(cell, "\t")).X[2, 2] == value


@pytest.mark.parametrize(
    "cell", ["", "NA", "NaN", "?", "-", "#DIV/0!", "n.d.", "Inf", "-Inf", "<LOD", "<0.01", "Filtered", "3.2*", "3,2"]
)
def test_cells_without_a_value_are_missing_and_text_is_located(cell):
    data, values = opened(with_cell(cell), transform="none"), VALUES.copy()
    values[2, 2] = np.nan
    check(data, values=values)
    assert (f"“{cell}” (line 4, EGFR)" in said(data)) == (cell[:1] in ("<", "F", "3"))


@pytest.mark.parametrize("word", ["Undetermined", "<LOD", "Filtered"])
@pytest.mark.parametrize("values", [VALUES, COUNTS], ids=["decimals", "counts"])
def test_a_word_for_not_detected_may_fill_much_of_the_table(word, values):
    gone = np.random.default_rng(0).random(values.shape) < np.linspace(0, 0.8, len(IDS))[:, None]
    gone[2:, 3] = True
    cells = np.where(gone, word, values.astype(str))
    check(opened(table(values=cells), transform="none"), values=np.where(gone, np.nan, values))
    check(opened(matrix(values=cells), sheet(), transform="none"), values=np.where(gone, np.nan, values))


def test_a_mark_that_reads_both_ways_is_asked_about():
    cells = [[f"{value:,}" for value in row] for row in COUNTS.tolist()]
    rows = text(table(values=cells), ";")
    assert "--decimal" in refusal(rows)
    check(opened(rows, decimal="point"), values=COUNTS)
    check(opened(rows.replace(",", "."), decimal="comma"), values=COUNTS)


def test_decimal_commas_are_found_when_they_come_late():
    values = np.hstack([np.tile(COUNTS % 9, 6), VALUES])
    genes = [f"g{n}" for n in range(values.shape[1])]
    cells = [[f"{value:g}".replace(".", ",") for value in row] for row in values]
    check(opened(text(table(genes=genes, values=cells), ";")), genes=genes, values=values)


def test_kept_categories_are_encoded_and_gaps_stay_gaps():
    kept = extra(["F", "M", " m", ""], "sex", keep="sex")
    np.testing.assert_equal(kept, {"sex=F": [1, 0, 0, np.nan], "sex=M": [0, 1, 1, np.nan]})
    assert extra(["yes", "No"], keep="extra") == {"extra": [1, 0]}
    assert extra(["+", "-"], keep="extra") == {"extra=+": [1, 0], "extra=-": [0, 1]}
    assert extra(["1", "2", "3a"], keep="extra") == {"extra=1": [1, 0, 0], "extra=2": [0, 1, 0], "extra=3a": [0, 0, 1]}


def test_genotypes_are_encoded():
    calls = np.array(["AA", "AG", "GG"])[COUNTS % 3]
    for files in ([table(values=calls)], [matrix(values=calls), sheet()]):
        data = opened(*files)
        np.testing.assert_array_equal(data.X[:, data.feature_names.index("EGFR=AG")], calls[:, 2] == "AG")


@pytest.mark.parametrize("unit", ["%", " mg", " °C"])
def test_a_shared_unit_is_dropped(unit):
    assert extra([f"{n / 2}{unit}" for n in range(24)]) == {"extra": [n / 2 for n in range(24)]}
    assert extra([f"{n}{unit}" for n in (5, 10, 20)]) == {"extra": [5, 10, 20]}


def test_annotation_is_set_aside_unless_kept():
    rows = with_column(with_column(table(id="gene"), "Entrez ID", range(700, 724), 1), "length", range(900, 924))
    data = opened(rows)
    check(data)
    assert "Set aside, not used as features: Entrez ID, length." in said(data)
    assert opened(rows, keep="length", ignore="TP53").feature_names == (*GENES[1:], "length")
    assert extra([4.5, 5.1], "length") == {"length": [4.5, 5.1]}  # of a petal, say


def test_repeated_symbols_stay_apart():
    data = opened(matrix(genes=["U6", "U6", "U6 #2", *GENES[3:]]), sheet())
    check(data, genes=["U6", "U6 #3", "U6 #2", *GENES[3:]])
    assert "U6 (2)" in said(data)


@pytest.mark.parametrize("counts", [COUNTS, np.where(COUNTS % 5, COUNTS, COUNTS + 0.37)], ids=["whole", "estimated"])
def test_counts_become_log_cpm_unless_the_user_says_none(counts):
    files = matrix(values=counts), sheet()
    np.testing.assert_allclose(opened(*files).X, np.log2(1 + 1e6 * counts / counts.sum(axis=1)[:, None]))
    assert "log-CPM" in said(opened(*files)) and opened(*files, transform="auto").roles == {}
    np.testing.assert_array_equal(opened(*files, transform="none").X, counts)
    assert "negative values" in refusal(table(), transform="log-cpm")


@pytest.mark.parametrize("date", ["1-Mar", "Sep-02", "01.03.2021", "44256", datetime.datetime(2021, 3, 1)])
def test_genes_turned_into_dates_are_kept_and_named(date):
    data = opened(workbook(data=matrix(genes=[*GENES[:5], date, *GENES[6:]])), sheet())
    check(data, genes=None)
    assert f"Excel turned into dates: {str(date)[:10]}" in said(data)


def test_huge_values_are_named_and_scores_stay_finite():
    data = opened(with_cell("1e200"))
    assert "too large to square (beyond 1e150) may be typing errors; check: EGFR" in said(data)
    assert np.isfinite(run(data, Experiment("ssrvm", repeats=1)).tables["metrics"]["value"]).all()


def test_samples_of_one_patient_or_one_name_stay_together():
    data = opened(with_column(table(), "Patient", [f"P{n // 3}" for n in range(24)], 1))
    check(data)
    assert data.groups.tolist() == [n // 3 for n in range(24)]
    data = opened(table(["S02", *IDS[1:]]))
    assert data.ids[:2] == ("S02", "S02 #2") and data.groups[0] == data.groups[1] != data.groups[2]


def test_a_long_table_is_spread_out():
    rows = [["sample", "group", "gene", "Ct"]]
    rows += [[IDS[i], LABELS[i], gene, VALUES[i, j]] for j, gene in enumerate(GENES) for i in range(len(IDS))]
    data = opened(rows)
    check(data)
    assert "one row per sample and gene" in said(data)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("diagnosis", LABELS),
        ("class_code", [label and int(label == "tumour") for label in LABELS]),
        ("subtype", [label and f"{label} {row % 2}" for row, label in enumerate(LABELS)]),
        ("label:other", [0, 1]),
    ],
)
def test_a_second_column_of_labels_is_no_feature_unless_asked_for(name, cells):
    rows = with_column(table(), name, cells)
    data = opened(rows, target="label")
    check(data)
    assert f"would give the answer away: {name}" in said(data)
    assert len(opened(rows, target="label", keep=name).feature_names) > len(GENES)


def test_a_clinical_column_that_does_not_settle_the_class_stays():
    assert "ER status" in opened(with_column(table(), "ER status", [0, 1])).feature_names


def test_a_feature_that_equals_the_label_is_pointed_out():
    data = opened(with_column(table(), "x17", [7 if label == "tumour" else 2 for label in LABELS]))
    assert "match the labels exactly: x17." in said(data)
    assert "match the labels" not in said(opened(table()))
