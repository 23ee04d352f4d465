import numpy as np
import pytest

from engine import Experiment, run

from .study import (
    IDS,
    LABELS,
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

TERMS = ["GO:0006281", "GO:0006412", "GO:0007049"]
HAS = [[(row % 7 + 1) >> bit & 1 for bit in range(3)] for row in range(len(IDS))]
LISTS = [[term for term, has in zip(TERMS, row, strict=True) if has] for row in HAS]
LONG = [[name, term] for name, terms in zip(IDS, LISTS, strict=True) for term in terms]
GAPPY = [[None if (row + j) % 5 == 0 else value for j, value in enumerate(values)] for row, values in enumerate(HAS)]


def classes(cells, **roles):
    return opened(with_column(table(labels=None), "label", cells), **roles)


def flags(matrix_of_flags, words=(0, 1, ""), at=None, names=TERMS):
    rows = table(labels=None)
    for j, (name, column) in enumerate(zip(names, transposed(matrix_of_flags), strict=True)):
        rows = with_column(rows, name, [words[2 if value is None else value] for value in column], at and at + j)
    return rows


@pytest.mark.parametrize(
    "mark",
    [
        "",
        " ",
        "NA",
        "na",
        "N/A",
        "NaN",
        "?",
        "-1",
        "-1.0",
        "−1",
        "-",
        "#N/A",
        "unknown",
        "Unlabelled",
        "<NA>",
        "n.d.",
        "???",
        "TBD",
        "Not scored",
        "not yet determined",
        "pending",
        "Not tested",
        "not reported",
        "[Not Available]",
        "'--",
        "#DIV/0!",
        "-999",
        "-999.0",
        "-666",
        "UNK",
        "NASK",
        "[Not Applicable]",
        "[Discrepancy]",
    ],
)
def test_marks_for_no_label(mark):
    assert labels_of(classes(["ALL", "AML", mark])) == ["ALL", "AML", None] * 8


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["-1", "1"], ["-1", "1"]),
        (["-1", "+1", ""], ["-1", "1", None]),
        (["-1.0", "1.0"], ["-1", "1"]),
        (["-1.000000000000000000e+00", "1.000000000000000000e+00"], ["-1", "1"]),
        (["0", "1", "-1"], ["0", "1", None]),
        (["-2", "-1", "0", "1"], ["-2", "-1", "0", "1"]),
        (["+", "-", ""], ["+", "-", None]),
        (["++", "+", "-"], ["++", "+", "-"]),
        (["ER+", "ER-", "ER−"], ["ER+", "ER-", "ER-"]),
        (["+/+", "+/-", "-/-"], ["+/+", "+/-", "-/-"]),
        (["WT", "het", "null"], ["WT", "het", "null"]),
        (["none", "mild", "severe"], ["none", "mild", "severe"]),
        (["TRUE", "FALSE", "NA"], ["TRUE", "FALSE", None]),
        (["T cell", "T cell", " t  CELL ", "T\xa0cell", "B cell", "B cell."], ["T cell"] * 4 + ["B cell"] * 2),
        (
            ["Carcinoma, NOS", "Sarcoma, NOS", "Carcinoma, ductal"],
            ["Carcinoma, NOS", "Sarcoma, NOS", "Carcinoma, ductal"],
        ),
        (["0.5", "1.5", "2.5"], ["0.5", "1.5", "2.5"]),
    ],
)
def test_what_makes_a_class(cells, meant):
    assert labels_of(classes(cells, target="label")) == meant * (len(IDS) // len(meant))


def test_minus_one_can_be_overruled_both_ways():
    assert classes([-1, 0, 1], minus_one="class").labelled.all()
    assert labels_of(classes([-1, 1], minus_one="unknown"))[:2] == [None, "1"]


@pytest.mark.parametrize(
    ("finding", "other"),
    [
        ("case", "control"),
        ("1", "0"),
        ("1", "-1"),
        ("binder", "non_binder"),
        ("+", "-"),
        ("ER+", "ER-"),
        ("infected", "uninfected"),
    ],
)
def test_the_positive_class_is_the_finding_unless_chosen(finding, other):
    for roles, meant in (({}, finding), ({"positive": other}, other)):
        data = classes([finding, other], **roles)
        assert data.label_names[data.positive] == meant


def test_a_measurement_is_no_label():
    assert "is a measurement or an ID" in refusal(table(), target="TP53")


def test_a_misspelt_target_gets_a_suggestion():
    assert "Choose one that it has: label (--target)." in refusal(table(), target="lable")


@pytest.mark.parametrize(
    "words",
    [
        (0, 1, ""),
        (0.0, 1.0, "NA"),
        ("no", "Yes", "?"),
        ("FALSE", "TRUE", "NA"),
        (-1, 1, ""),
        ("-", "+", ""),
        ("N", "Y", ""),
    ],
)
@pytest.mark.parametrize("at", [None, 1])
def test_label_columns_keep_their_gaps(words, at):
    data = opened(flags(GAPPY, words, at))
    check(data, labels=GAPPY)
    assert list(data.label_names) == TERMS


def test_one_zero_and_minus_one_have_two_meanings_so_the_user_is_asked():
    for words, meaning in (((0, 1, -1), "unknown"), ((-1, 1, 0), "class")):
        assert "--minus-one class" in refusal(flags(GAPPY, words))
        check(opened(flags(GAPPY, words), minus_one=meaning), labels=GAPPY)
    whole_samples = [[None] * 3 if row % 4 == 0 else values for row, values in enumerate(HAS)]
    check(opened(flags(whole_samples, (0, 1, -1))), labels=whole_samples)


def test_label_columns_in_a_sheet_or_in_rows():
    listed = [["gene", *TERMS], *reversed([[name, *row] for name, row in zip(IDS, GAPPY, strict=True)])]
    check(opened(table(labels=None), listed), labels=GAPPY)
    check(opened(transposed(flags(GAPPY)), target=TERMS), labels=GAPPY)


def test_the_label_prefix_may_be_in_any_case():
    data = opened(flags(HAS, names=["Label:growth", "LABEL:repair", "label:transport"]))
    assert (data.label_names, labels_of(data)) == (("growth", "repair", "transport"), HAS)


def test_a_stray_value_among_label_columns_is_located():
    rows = flags(HAS)
    rows[4][-1] = 2
    assert "file1.csv, line 5: GO:0007049 is 2" in refusal(rows, target=TERMS)


WAYS_TO_LIST = {
    **{
        f"cell with {mark!r}": [table(labels=[mark.join(terms) for terms in LISTS], label="GO terms")]
        for mark in (";", "; ", "|", ",", ", ", " ", " /// ", "\n")
    },
    "cell that ends in ;": [table(labels=[";".join(terms) + ";" for terms in LISTS], label="GO")],
    "Python's list": [table(labels=list(map(str, LISTS)), label="labels")],
    "cell in a sheet": [
        table(labels=None),
        sheet(labels=[";".join(terms) for terms in LISTS], header=("gene", "terms")),
    ],
    "ticks": [flags(HAS, ("", "x"))],
    "ones": [flags(HAS, ("", 1))],
    "long list": [table(labels=None), [["gene", "term"], *LONG]],
    "long list without a header": [table(labels=None), text(LONG, "\t")],
    "long list, term first": [table(labels=None), [["go_id", "gene"], *(row[::-1] for row in LONG)]],
    "long list from BioMart": [
        table(labels=None),
        with_column([["Gene stable ID", "GO term accession"], *LONG, ["S01", ""]], "GO domain", ["biological_process"]),
    ],
    "long list with evidence": [
        table(labels=None),
        with_column([["gene", "GO_ID"], *LONG, *LONG], "evidence", ["IEA", "IDA", "IMP"], 1),
    ],
    "long list of a whole genome": [
        table(labels=None),
        [["gene", "term", "pubmed"], *([*row, 1234] for row in LONG), *([f"X{n}", "GO:1", n] for n in range(900))],
    ],
}


@pytest.mark.parametrize("files", WAYS_TO_LIST.values(), ids=WAYS_TO_LIST)
def test_lists_of_terms_ask_what_absence_means(files):
    data = opened(*files)
    check(data, labels=HAS)
    assert list(data.label_names) == TERMS and "--absent unknown" in said(data)
    check(opened(*files, absent="unknown"), labels=[[value or None for value in row] for row in HAS])


def test_terms_may_hold_commas_and_a_sample_with_none_is_unlabelled():
    data = classes(["transcription, DNA-templated; repair", "repair", "", "transcription, DNA-templated"])
    assert data.label_names == ("repair", "transcription, DNA-templated")
    assert labels_of(data)[:4] == [[1, 1], [1, 0], [None, None], [0, 1]]


def test_a_sample_listed_with_two_classes_is_refused():
    message = refusal(matrix(), [*sheet(), ["S01", "tumour"]])
    assert "S01" in message and "normal, tumour" in message


def test_rare_classes_are_named_and_the_run_goes_on():
    data = opened(table(labels=["odd", *LABELS[1:]]))
    assert "Too rare to learn or to score reliably: odd (1 sample)" in said(data)
    assert np.isfinite(run(data, Experiment("sml-svm", repeats=1)).tables["metrics"]["value"]).all()


def test_a_class_that_may_mean_unlabelled_is_pointed_out_and_can_be_declared_so():
    assert "--unlabelled None" in said(classes(["ALL", "AML", "None"]))
    assert labels_of(classes(["ALL", "AML", "None"], unlabelled="none")) == ["ALL", "AML", None] * 8


def test_gene_ontologys_not_is_no_annotation():
    rows = [["UniProtKB", name, "enables", term] for name, term in LONG] + [
        ["UniProtKB", "S01", "NOT|enables", TERMS[2]]
    ]
    check(opened(table(labels=None), "!gaf-version: 2.2\n" + text(rows, "\t")), labels=HAS)


def test_classes_in_sample_names_are_offered_but_not_assumed():
    names = [f"{('ctrl', 'drug')[n % 2]}_rep{n // 2}" for n in range(24)]
    data = opened(matrix(names))
    assert not data.label_names and "The names suggest the classes ctrl, drug" in said(data)
    check(opened(matrix(names), target="name_prefix"), names, ["ctrl", "drug"] * 12)
