"""What a click on the Data page's sheet does, without a browser."""

from contextlib import suppress

import pytest

from engine import HalflabelError
from engine.data.loading import read
from engine.data.receipt import Receipt
from pages.views.sheet import pointed, role_of

from .study import GENES, IDS, KNOWN, LABELS, VALUES, as_bytes, check, matrix, sheet, table, transposed, with_column

CODES = ["1", "2", "3"] * 8


def after(files, *clicks):
    """The data and the receipt after these clicks: a side, a place on it and a role, and `facts` for that sheet."""
    roles = {}
    for click in (*clicks, None):
        data, receipt = None, Receipt(roles)
        with suppress(HalflabelError):
            data = read([(f"{n}.csv", as_bytes(rows)) for n, rows in enumerate(files)], receipt)
        if click:
            roles = pointed(receipt, receipt.facts if "facts" in click else receipt.corner, *click[:3])
    return data, receipt


def test_other_labels_replace_the_first_which_do_not_become_a_feature():
    files = [with_column(table(labels=CODES, label="class"), "Befund", LABELS)]
    check(after(files, ("column", 14, "target"))[0])
    data, receipt = after(files, ("column", 14, "target"), ("column", 1, "target"))
    check(data, labels=CODES)
    assert [role_of(receipt, name) for name in ("sample", "class", "TP53", "Befund")] == [
        "id",
        "target",
        "keep",
        "ignore",
    ]


def test_a_row_of_labels_turns_the_table():
    doses = [str(n % 2 + 0.5) for n in range(24)]
    data, receipt = after([transposed(table(labels=doses, label="Dosis", id="sample"))], ("row", 2, "target"))
    check(data, labels=doses)
    assert receipt.transposed


def test_a_column_of_a_sample_sheet_answers_the_question():
    files = [matrix(), with_column(sheet(labels=KNOWN, header=("sample", "Befund")), "Ort", "ab")]
    assert after(files)[1].question.role == "target"
    check(after(files, ("column", 1, "target", "facts"))[0], labels=KNOWN)


@pytest.mark.parametrize(
    ("clicks", "genes", "samples"),
    [
        ([("column", 4, "from"), ("column", 8, "to")], slice(2, 7), slice(None)),
        ([("column", 2, "ignore"), ("column", 3, "ignore"), ("column", 3, "keep")], slice(1, None), slice(None)),
        ([("row", 2, "skip"), ("row", 3, "skip")], slice(None), slice(2, None)),
    ],
)
def test_measurements_and_rows_are_chosen_or_set_aside(clicks, genes, samples):
    check(after([table()], *clicks)[0], IDS[samples], LABELS[samples], GENES[genes], VALUES[samples, genes])


def test_a_long_table_under_any_headings():
    rows = [[IDS[i], gene, VALUES[i, j], LABELS[i]] for i in range(24) for j, gene in enumerate(GENES)]
    check(after([[["Tier", "Stoff", "Wert", "Befund"], *rows]], ("column", 1, "long"))[0])
