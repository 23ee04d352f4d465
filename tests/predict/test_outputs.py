"""An output's ending is honoured or refused."""

import pandas as pd
import pytest

from engine import HalflabelError
from engine.storage.export import as_table, table_file

from ..made_up import made_up
from .test_command import halflabel

PREDICT = ("predict", "train.csv", "--method", "sml-svm", "--folds", 2)


@pytest.fixture(autouse=True)
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = as_table(made_up(n=20, signal=4.0))
    table["id"] = ["007", "=2+2", "{=1}", "http://a.b", "Gène", *table["id"][5:]]
    table.to_csv("train.csv", index=False)


@pytest.mark.parametrize("name", ["x.h5ad", "x.parquet", "x.json", "x.xls", "x.zip", "x.xlsx.gz", "x.gz", "X.PDF"])
def test_an_ending_that_cannot_be_honoured_is_refused(name, tmp_path, capsys):
    assert halflabel(*PREDICT, "--out", name) == 2
    assert name[1:].lower() in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["train.csv"]


@pytest.mark.parametrize(
    ("name", "separator"),
    [("x.CSV", ","), ("x.tsv", "\t"), ("x.csv.gz", ","), ("x.tsv.gz", "\t"), ("x", ","), ("tmp.Ab3dE6gH9j", ",")],
)
def test_a_text_table_is_written_as_its_ending_says(name, separator):
    assert halflabel(*PREDICT, "--out", name) == 0
    assert pd.read_csv(name, sep=separator, dtype=str)["id"][:2].tolist() == ["007", "'=2+2"]


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers():
    openpyxl = pytest.importorskip("openpyxl")
    assert halflabel(*PREDICT, "--out", "x.xlsx") == 0
    columns = {column[0].value: column[1:] for column in openpyxl.load_workbook("x.xlsx").active.columns}
    assert [cell.value for cell in columns["id"][:5]] == ["007", "=2+2", "{=1}", "http://a.b", "Gène"]
    assert {(cell.data_type, cell.hyperlink) for cell in columns["id"]} == {("s", None)}
    assert {cell.data_type for cell in columns["confidence"]} == {"n"}


def test_a_table_too_wide_for_excel_is_refused():
    with pytest.raises(HalflabelError, match="16,384 columns"):
        table_file(pd.DataFrame(columns=range(16_385)), ".xlsx")
