"""Outputs are exact, whole, of the type that their ending says, and never in place of an input."""

import io
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from engine import HalflabelError, load
from engine.catalogue import SAMPLE_FOLDER
from engine.storage.export import as_table, changes, safe_csv, table_file

from ..data.binary.saved import tenx_folder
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
def test_a_text_table_is_written_as_its_ending_says(name, separator, capsys):
    assert halflabel(*PREDICT, "--out", name) == 0
    assert pd.read_csv(name, sep=separator, dtype=str)["id"][:2].tolist() == ["007", "'=2+2"]
    said = capsys.readouterr().err
    assert "apostrophe before it: =2+2" in said and ".xlsx and .h5ad" in said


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


NAMES = ["+", "-", "-Dox_0", "+/-", "-/-", "+Dox -LIF", "-80C", "-5", "+1e-3", "--", "=", "5'-UTR"]
FORMULAS = ["=2+2", " =A1", "\t=A1", "@SUM(A1)", "+1+1", "-2+3", "-2+3+cmd|' /C calc'!A0", '+HYPERLINK("x")', "＝1"]


def test_only_what_a_spreadsheet_would_run_is_guarded():
    saved = pd.read_csv(io.StringIO(safe_csv(pd.DataFrame({"id": NAMES + FORMULAS}))), dtype=str)["id"].tolist()
    assert saved == [*NAMES, *(f"'{text}" for text in FORMULAS)]
    assert not changes(pd.DataFrame({"id": NAMES})) and changes(pd.DataFrame(columns=["=x"]))


def test_saved_predictions_join_back_whatever_the_names():
    table = pd.read_csv("train.csv")
    table["id"] = ids = ["-Dox_0", "=2+2", "@SUM(A1)", "γδ T", *table["id"][4:]]
    table["label"] = table["label"].map({"a": "+", "b": "-"})
    table.to_csv("train.csv", index=False)
    table.drop(columns="label").to_csv("values.csv", index=False)
    assert halflabel(*PREDICT, "--out", "x.csv") == 0
    assert Path("x.csv").read_bytes().startswith(b"\xef\xbb\xbfid,"), "Excel needs this mark to read UTF-8"
    saved = pd.read_csv("x.csv")
    assert saved["final"].tolist() == table["label"].tolist() and saved["id"][0] == "-Dox_0"
    joined = load("values.csv", "x.csv", target="final")
    assert list(joined.ids) == ids and joined.labelled.all() and set(joined.label_names) == {"+", "-"}


def test_plain_text_needs_no_mark():
    assert table_file(pd.DataFrame({"id": ["a"]}), ".csv") == b"id\na\n"


def test_a_cell_too_long_for_excel_is_cut_and_the_rest_of_its_column_kept():
    openpyxl, table = pytest.importorskip("openpyxl"), pd.DataFrame({"x": ["a", "b" * 40_000, None, "c"]})
    cells = [cell.value for cell in openpyxl.load_workbook(io.BytesIO(table_file(table, ".xlsx"))).active["A"]]
    assert cells[3:] == [None, "c"] and cells[2].endswith("b [cut off]") and "32,767" in changes(table, ".xlsx")


def test_the_files_behind_a_folder_or_a_key_are_inputs_too(capsys, monkeypatch):
    Path("tenx").mkdir()
    for name, content in tenx_folder().items():
        Path("tenx", Path(name).name).write_bytes(content)
    monkeypatch.setattr("engine.catalogue.entries.SAMPLE_FOLDER", Path())
    for data, path in [("tenx", next(Path("tenx").glob("barcodes*"))), ("wdbc", Path("wdbc.csv.gz"))]:
        shutil.copy(SAMPLE_FOLDER / "wdbc.csv.gz", ".")
        before = path.read_bytes()
        assert halflabel("inspect", data, "--out", path) == 2
        assert "would overwrite the input" in capsys.readouterr().err and path.read_bytes() == before
    assert [halflabel("inspect", "tenx", "--out", "tenx/table.csv") for _ in range(2)] == [0, 0]


def test_a_full_disk_is_reported_with_the_file_s_name(capsys, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert halflabel("inspect", "train.csv", "--out", "x.csv") == 2
    said = capsys.readouterr().err
    assert "No space left" in said and "x.csv" in said and [path.name for path in Path().iterdir()] == ["train.csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="it ends a process with no signal")
def test_a_terminated_save_leaves_the_older_file_and_no_draft(tmp_path):
    before, script = (
        Path("train.csv").read_bytes(),
        (
            "import signal, sys\nfrom engine.storage.writing import drafted\n"
            "with drafted(sys.argv[1]) as draft:\n    draft.write_text('half')\n    signal.raise_signal(signal.SIGTERM)"
        ),
    )
    ended = subprocess.run([sys.executable, "-c", script, tmp_path / "train.csv"], cwd=SAMPLE_FOLDER.parent)
    assert ended.returncode == -signal.SIGTERM
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
