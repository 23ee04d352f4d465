"""Whether new files replace the open ones, or join them."""

import numpy as np
import pytest

from engine.data.loading import Upload
from engine.storage.uploads import read_files, with_files

from ..data.study import GENES, IDS, KNOWN, VALUES, as_bytes, labels_of, matrix, sheet, table, with_column
from ..proteins.planted import protein


def file(name, rows):
    return Upload(name, as_bytes(rows))


def names(reading):
    assert reading.complete, reading.problem
    return sorted(file.name for file in reading.files)


AGED = with_column(sheet(), "age", [61, 47, 55])
MATRIX, SHEET = file("matrix.csv", matrix(values=np.exp(VALUES))), file("sheet.csv", AGED)
ROLES = {"transform": "log", "positive": "normal"}


@pytest.fixture(scope="module")
def held():
    return read_files([MATRIX, SHEET], ROLES)


def after(first, second):
    reading = read_files([first])
    return with_files(reading, [second]) if reading.dataset else with_files(None, [second], reading)


def test_a_matrix_and_its_sheet_may_come_in_either_order():
    assert names(after(MATRIX, SHEET)) == names(after(SHEET, MATRIX)) == ["matrix.csv", "sheet.csv"]


def test_the_same_table_with_labels_replaces_one_without():
    assert names(after(file("first.csv", table(labels=None)), file("second.csv", table()))) == ["second.csv"]


@pytest.mark.parametrize("name", ["sheet.csv", "corrected.csv"])
@pytest.mark.parametrize("ages", [[], [61, 47, 55]])
def test_a_corrected_sheet_replaces_the_old_one_and_keeps_the_matrix_and_the_corrections(held, name, ages):
    rows = sheet(labels=KNOWN)
    reading = with_files(held, [file(name, with_column(rows, "age", ages) if ages else rows)])
    assert (names(reading), reading.receipt.roles) == (sorted(["matrix.csv", name]), ROLES)
    assert labels_of(reading.dataset) == KNOWN
    np.testing.assert_array_equal(reading.dataset.X, held.dataset.X)


@pytest.mark.parametrize("name", ["matrix.csv", "updated.csv"])
def test_an_updated_matrix_keeps_its_sheet_and_its_transform(held, name):
    reading = with_files(held, [file(name, matrix(values=np.exp(VALUES) * 2))])
    assert (names(reading), reading.receipt.roles) == (sorted([name, "sheet.csv"]), ROLES)
    assert held.dataset.X.max() < reading.dataset.X.max() < held.dataset.X.max() + 2


def test_an_updated_table_without_its_title_line_loses_no_sample():
    titled = read_files([file("plate.csv", [["Plate 1"], *table()])], {"header_line": 2})
    assert list(with_files(titled, [file("plate.csv", table(values=VALUES + 1))]).dataset.ids) == IDS


def test_a_choice_that_no_longer_fits_is_dropped_alone_and_told(held):
    reading = with_files(held, [file("sheet.csv", sheet(labels=[label.replace("normal", "sham") for label in KNOWN]))])
    assert reading.receipt.roles == {"transform": "log"}
    assert any("Positive class" in caution for caution in reading.receipt.cautions)


@pytest.mark.parametrize(
    "other", [table(genes=[f"{gene}p" for gene in GENES]), table(ids=[f"P{name}" for name in IDS], values=VALUES**2)]
)
def test_another_whole_table_takes_no_file_along(held, other):
    assert names(with_files(held, [file("other.csv", other)])) == ["other.csv"]


def test_a_question_about_the_labels_is_asked_of_the_right_files(held):
    def doubtful(rows):
        return with_column(with_column(rows, "alpha", ["x", "y"]), "beta", ["p", "p", "q"])

    corrected = file("corrected.csv", doubtful([[row[0], row[2]] for row in AGED]))
    other = file("other.csv", doubtful(table(labels=None, genes=[f"{gene}p" for gene in GENES])))
    for new, expected in ((corrected, [MATRIX, corrected]), (other, [other])):
        reading = with_files(read_files(held.files), [new])
        assert (reading.files, reading.receipt.question.role) == (expected, "target")


def test_a_corrected_pair_list_keeps_its_fasta_file():
    rng = np.random.default_rng(0)
    fasta = file("proteins.fasta", "".join(f">P{n}\n{''.join(protein(rng))}\n" for n in range(20)))
    pairs = [["protein_a", "protein_b", "interacts"], *([f"P{n}", f"P{(n * 7 + 3) % 20}", n % 2] for n in range(20))]
    reading = with_files(read_files([fasta, file("pairs.csv", pairs)]), [file("fewer.csv", pairs[:-3])])
    assert (names(reading), reading.dataset.task) == (["fewer.csv", "proteins.fasta"], "pairs")


def test_another_study_of_some_of_the_same_genes_is_not_taken_for_their_annotation():
    rng, samples = np.random.default_rng(0), [f"mouse{n}" for n in range(12)]
    genes = [f"G{n}" for n in range(400)]

    def study(name, samples, genes):
        rows = [[gene, *rng.normal(8, 1, len(samples)).round(2)] for gene in genes]
        return file(name, [["gene", *samples], ["diagnosis", *["a", "b"] * (len(samples) // 2)], *rows])

    held = read_files([study("first.csv", IDS, genes)])
    assert names(with_files(held, [study("other.csv", samples, genes[:20])])) == ["other.csv"]
