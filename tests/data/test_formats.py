"""GEO, GCT, ARFF, MATLAB and h5ad, bags, and separate test files."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from scipy import io as matlab
from scipy import sparse

from .study import (
    GENES,
    IDS,
    KNOWN,
    LABELS,
    VALUES,
    check,
    labels_of,
    matrix,
    opened,
    refusal,
    said,
    sheet,
    table,
    text,
    transposed,
    with_column,
)

GSM = [f"GSM{9000 + n}" for n in range(len(IDS))]
FLAGS = (VALUES[:, :3] > 6).astype(int)


def geo(empty=False):
    # A sample that lacks a characteristic has its later ones a line higher.
    facts = [
        [f"age: {40 + n}"] * (n % 3 > 0) + [f"disease state: {label}"] * bool(label) for n, label in enumerate(LABELS)
    ]
    lines = [
        ["!Series_title", "A study"],
        ["!Sample_title", *IDS],
        ["!Sample_geo_accession", *GSM],
        *(["!Sample_characteristics_ch1", *row] for row in transposed([[*own, "", ""][:2] for own in facts])),
        ["!series_matrix_table_begin"],
        *matrix(GSM, corner="ID_REF")[: 1 if empty else None],
        ["!series_matrix_table_end"],
    ]
    return re.sub(r'(?m)^"(!\w+)"', r"\1", text(lines, "\t", quoting=csv.QUOTE_NONNUMERIC))


def gct(genes=12):
    return text([["#1.2"], [genes, 24], *with_column(matrix(corner="Name"), "Description", ["na"], 1)], "\t")


def cls(names="normal tumour", codes=("0", "1"), labels=KNOWN):
    return f"{len(labels)} 2 1\n# {names}\n" + " ".join(codes[label == "tumour"] for label in labels) + "\n"


def arff(attributes, rows, relation="study"):
    declared = "".join(f"@attribute {attribute}\n" for attribute in attributes)
    return f"% a comment\n@relation {relation}\n\n{declared}\n@data\n" + "".join(f"{row}\n" for row in rows)


NUMERIC = [f"{gene} numeric" for gene in GENES]
LINES = [",".join(map(str, row)) for row in VALUES]
DENSE = arff(
    [*NUMERIC, "kind {normal, tumour}"], [f"{line},{label or '?'}" for line, label in zip(LINES, LABELS, strict=True)]
)


def mat(**variables):
    out = io.BytesIO()
    matlab.savemat(out, variables)
    return out.getvalue()


def h5ad(folder, values=VALUES):
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame(
        {"batch": pd.Categorical(["a", "b"] * 12), "cell_type": pd.Categorical(LABELS)}, pd.Index(IDS, dtype=object)
    )
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(values, obs, pd.DataFrame(index=pd.Index(GENES, dtype=object))).write_h5ad(
            folder / "cells.h5ad"
        )
    return (folder / "cells.h5ad").read_bytes()


def test_geo_characteristics_are_read_by_key():
    check(opened(geo()), GSM)


def test_geo_takes_a_sheet_by_accession_or_by_title():
    for names in (GSM, IDS):
        check(opened(geo(), sheet(names, KNOWN, ("sample", "arm"))), GSM, KNOWN)


def test_an_empty_geo_series_says_why_and_serves_as_a_sample_sheet():
    assert "holds no expression values" in refusal(geo(empty=True))
    for names in (GSM, IDS):
        check(
            opened(geo(empty=True), matrix(names[::-1], values=VALUES[::-1])),
            names[::-1],
            LABELS[::-1],
            values=VALUES[::-1],
        )


def test_files_that_were_cut_off_are_refused():
    assert "ends before !series_matrix_table_end" in refusal(geo()[:-200])
    assert "announces 13 genes" in refusal(gct(13), cls())
    assert "23 labels for 24 samples" in refusal(gct(), cls(labels=KNOWN[1:]))
    assert "line 42 has" in refusal(DENSE[:-20])


@pytest.mark.parametrize(
    "labels",
    [
        cls(),
        cls(codes=("normal", "tumour")),
        cls("tumour normal", ("normal", "tumour")),
        cls(codes=("1", "2")),
        cls(codes=("N", "T")),
        cls().replace(" ", "\t"),
        cls().replace("# ", "#"),
    ],
)
def test_gct_with_cls(labels):
    check(opened(gct(), labels), labels=KNOWN)


def test_a_cls_that_gsea_would_read_the_other_way_is_flagged():
    data = opened(gct(), cls("tumour normal", ("1", "0")))
    check(data, labels=KNOWN)
    assert "GSEA would swap them" in said(data)


def test_gct_1_3_describes_its_samples():
    rows = with_column(transposed(table(id="id")), "length", ["na", *range(12)], 1)
    check(opened(text([["#1.3"], [12, 24, 1, 1], *rows], "\t")))


@pytest.mark.parametrize(
    "content",
    [
        DENSE,
        DENSE.replace("@attribute ", "@ATTRIBUTE\t")
        .replace("@data", "@DATA")
        .replace("numeric", "REAL")
        .replace("\n", "\r\n"),
        DENSE.replace(",", " , "),
        DENSE.replace("normal", "'normal'").replace("tumour", '"tumour"').replace("TP53", "'TP53'"),
        DENSE.replace("normal\n", "normal % checked\n")
        .replace("tumour\n", "tumour, {2}\n")
        .replace("@data", "@data % rows"),
        DENSE.replace("normal\n", "normal,\n"),
        DENSE[: DENSE.index("@data")] + DENSE[DENSE.index("@data") :].replace(",", " "),
    ],
    ids=["plain", "capitals", "spaces", "quotes", "comments and weights", "closing commas", "no commas"],
)
def test_dense_arff(content):
    check(opened(content), ids=None)


def test_wekas_class_is_last_whatever_the_features_are_called():
    content = arff(
        ["status {a,b}", *NUMERIC, "kind {normal,tumour}"], [f"{'ab'[n % 2]},{LINES[n]},{KNOWN[n]}" for n in range(24)]
    )
    assert labels_of(opened(content)) == KNOWN


def test_a_sparse_row_omits_zero_or_the_first_value_declared():
    data = opened(arff(["a numeric", "b {YES,NO}", "class {x,y}"], ["{}", "{0 2.5, 1 NO, 2 y}", "{0 ?,2 ?}", "{2 y}"]))
    check(data, None, ["x", "y", None, "y"], ["a", "b"], [[0, 1], [2.5, 0], [np.nan, 1], [0, 1]])


def test_meka_counts_labels_from_either_end_and_mulans_xml_wins():
    names = [f"t{n} {{0,1}}" for n in range(3)]
    rows = [",".join(map(str, row)) for row in FLAGS]
    first = arff(names + NUMERIC, map("{},{}".format, rows, LINES), "'study: -C 3 -split 50'")
    last = arff(NUMERIC + names, map("{},{}".format, LINES, rows), "'study: -C -3'")
    for content in (first, last):
        check(opened(content), None, FLAGS.tolist())
    xml = (
        '<?xml version="1.0"?>\n<labels xmlns="http://mulan.sourceforge.net/labels">'
        '<label name="t2"><label name="t1"/></label></labels>'
    )
    data = opened(last, xml)
    assert data.label_names == ("t1", "t2") and labels_of(data) == FLAGS[:, 1:].tolist()
    assert "lacks: t9" in refusal(last, xml.replace("t2", "t9"))


def test_relational_arff_has_a_bag_per_line():
    inner = "bag relational\n@attribute x numeric\n@attribute y numeric\n@end bag"
    data = opened(arff(["id {m1,m2,m3}", inner, "class {0,1}"], [r'm1,"1,2\n3,4",1', r"m2,'5,?',0", r'm3,"7,8",?']))
    check(data, ["m1", "m2", "m3"], ["1", "0", None], ["x", "y"], [[1, 2], [3, 4], [5, np.nan], [7, 8]])
    assert data.bags.tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize("name", ["bag", "bag_id", "BagID", "molecule"])
def test_rows_of_a_bag_may_be_scattered_and_labelled_once(name):
    rows = table(["a", "b", "c"] * 8, ["x", "y", "", *[""] * 21], id=name)
    data = opened(rows, **{"bag": name} if name == "molecule" else {})
    check(data, "abc", ["x", "y", None], values=np.vstack([VALUES[start::3] for start in range(3)]))
    assert data.bags.tolist() == [0] * 8 + [1] * 8 + [2] * 8


def test_bags_take_labels_from_a_sheet_and_only_one_each():
    rows = table(["a", "b", "c"] * 8, None, id="bag")
    assert labels_of(opened(rows, [["bag", "label"], ["c", "x"], ["a", "y"], ["b", "x"]])) == ["y", "x", "x"]
    assert "the bag a, b, c have different labels" in refusal(with_column(rows, "label", "xy"))


def test_an_instance_number_is_no_feature():
    rows = with_column(
        table([f"b{n // 3}" for n in range(24)], ["x"] * 12 + ["y"] * 12, id="bag"), "instance", [1, 2, 3], 1
    )
    assert list(opened(rows).feature_names) == GENES


def test_matlab_with_its_split_and_labels_by_rows():
    signs = 2 * FLAGS.T - 1
    data = opened(
        mat(
            train_data=VALUES[:18],
            test_data=sparse.csc_array(VALUES[18:]),
            train_target=signs[:, :18],
            test_target=signs[:, 18:],
        )
    )
    check(data, None, FLAGS.tolist(), None)
    assert data.test.tolist() == [False] * 18 + [True] * 6


@pytest.mark.parametrize("names", [("X", "Y"), ("fea", "gnd"), ("data", "labels")])
@pytest.mark.parametrize("values", [VALUES, VALUES.T], ids=["rows", "columns"])
def test_matlab_with_classes(names, values):
    check(opened(mat(**{names[0]: values, names[1]: FLAGS[:, 0] + 1})), None, list(map(str, FLAGS[:, 0] + 1)), None)


def test_matlab_with_classes_as_text():
    check(opened(mat(X=VALUES, Y=np.array(KNOWN, dtype=object))), None, KNOWN, None)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_h5ad(form, tmp_path):
    check(opened(h5ad(tmp_path, form(VALUES))))


def test_a_test_file_is_matched_by_feature_and_class_name():
    train = ("study-train.csv", table(IDS[:18], LABELS[:18], values=VALUES[:18]))
    shouted = [label and label.upper() for label in LABELS[18:]]
    later = table(IDS[18:], shouted, GENES[::-1], VALUES[18:, ::-1])
    for data in (opened(("study-test.csv", later), train), opened(train, ("b.csv", transposed(later)), test="b.csv")):
        check(data)
        assert data.test.tolist() == [False] * 18 + [True] * 6


def test_a_patient_in_both_parts_is_one_group():
    rows = with_column(table(), "patient", [f"P{n % 10}" for n in range(24)])
    data = opened(("train.csv", rows[:19]), ("test.csv", rows[:1] + rows[19:]))
    assert data.groups.tolist() == [n % 10 for n in range(24)]


def test_an_upload_never_leads_to_a_file_on_the_server(tmp_path):
    (tmp_path / "other.csv").write_text(text(table()))
    assert "not among the uploaded files" in refusal(table(), test=str(tmp_path / "other.csv"))
