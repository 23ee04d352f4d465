"""Whether new files replace the open ones, or join them."""

from engine.data.loading import Upload
from pages.session.upload import with_new_files

from ..data.study import as_bytes, sheet, table, with_column

UNLABELLED = Upload("first.csv", as_bytes(table(labels=None)))


def after_a_table_without_labels(rows):
    reading = with_new_files(with_new_files(None, [UNLABELLED]), [Upload("second.csv", as_bytes(rows))])
    assert reading.complete
    return [file.name for file in reading.files]


def test_a_sample_sheet_joins_it():
    assert after_a_table_without_labels(with_column(sheet(), "age", [61, 47, 55])) == ["first.csv", "second.csv"]


def test_the_same_table_with_labels_replaces_it():
    assert after_a_table_without_labels(table()) == ["second.csv"]
