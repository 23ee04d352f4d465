import io
import json

import pytest

from engine import load
from engine.catalogue import ENTRIES
from engine.cli import main
from engine.reporting.prose.repeating import command_words

from .study import COUNTS, matrix, sheet, table, text


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in {"table": table(), "counts": matrix(values=COUNTS), "sheet": sheet()}.items():
        (tmp_path / f"{name}.csv").write_text(text(rows))
    return tmp_path


def test_datasets_lists_every_key(capsys):
    assert main(["datasets"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines() if line[0] == " "] == sorted(
        ENTRIES, key=lambda key: not ENTRIES[key].bundled
    )
    assert main(["datasets", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)["datasets"]
    assert [entry["key"] for entry in listed] == list(ENTRIES)
    assert all(entry[fact] for entry in listed for fact in ("size", "credit", "licence", "source", "question"))


def test_an_output_that_cannot_hold_a_letter_gets_an_escape(folder, monkeypatch):
    (folder / "greek.csv").write_text(text(table(labels=["α", "β"] * 12)), encoding="utf-8")
    monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert main(["inspect", "greek.csv"]) == 0
    out.flush()
    assert b"\\u03b1 (12)" in out.buffer.getvalue()


def test_inspect_prints_one_object(capsys):
    assert main(["inspect", "counts.csv", "sheet.csv", "--json"]) == 0
    out, err = capsys.readouterr()
    found = json.loads(out)
    assert "Joined sheet.csv by name" in " ".join(found.pop("notes")) and not err
    assert found == {"task": "classes", "samples": 24, "features": 12, "labels": ["normal", "tumour"], "unlabelled": 3}


def test_inspect_counts_bags_and_writes_a_row_per_instance(capsys, folder):
    assert main(["inspect", "musk1", "--out", "out.csv"]) == 0
    assert "samples 92 instances 476 features 166" in " ".join(capsys.readouterr().out.split())
    header, *rows = (folder / "out.csv").read_text().splitlines()
    assert header.startswith("id,label,") and (len(rows), len({row.split(",")[0] for row in rows})) == (476, 92)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("absent.csv", "neither a file nor a data set's key"),
        (".", "is a folder"),
        ("wdbc table.csv", "takes no other file"),
        ("table.csv --target nothing", "no column or row called nothing"),
        ("table.csv --ignore nothing", "no column or row called nothing"),
        ("table.csv --target sample --id sample", "cannot both"),
        ("table.csv --samples-in sideways", "invalid choice"),
        ("table.csv --header-line 99", "nothing on line 99"),
        ("table.csv --positive other", "one of two classes"),
        ("table.csv --test absent.csv", "absent.csv is neither"),
        ("table.csv --out table.csv", "would overwrite the input"),
        ("table.csv --out no/such/folder.csv", "no/such"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(words, message, capsys, folder):
    assert main(["inspect", *words.split()]) == 2
    out, err = capsys.readouterr()
    assert message in err and len(err.splitlines()) == 1 and not out
    assert (folder / "table.csv").read_text() == text(table())


def test_roles_survive_the_way_to_a_command_line(monkeypatch):
    roles = {"target": "condition", "transform": "log-cpm", "ignore": ["S03"], "group": "", "positive": "normal"}
    data, again = load("counts.csv", "sheet.csv", **roles), []
    monkeypatch.setattr("engine.data.loading.load", lambda *files, **roles: again.append(load(*files, **roles)) or data)
    assert main(["inspect", *command_words(data)]) == 0
    assert again[0].fingerprint == data.fingerprint != load("counts.csv", "sheet.csv").fingerprint
