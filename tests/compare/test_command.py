import json
import os
import subprocess
import sys

import pytest

from engine.cli import main
from engine.comparison import points

from .helpers import ROOT

GOLUB = ["golub", "--method", "sml-svm", "--repeats", "2", "--seed", "4"]


def printed(capsys, *words):
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_rows_are_those_of_the_run_command(capsys):
    found = printed(capsys, "sweep", *GOLUB, "--vary", "missing=0, 0.5", "--vary", "neighbours=1,5", "--jobs", "1")
    single = printed(capsys, "run", *GOLUB, "--missing", "0.5", "--set", "neighbours=5")["metrics"]
    rows = [row for row in found["rows"] if row["setting"] == {"missing": 0.5, "neighbours": 5}]
    assert len(found["rows"]) == 4 * len(rows) == 4 * sum(map(len, single.values()))
    assert all({"mean": row["mean"], "sd": row["sd"]} == single[row["model"]][row["metric"]] for row in rows)
    assert found["complete"] and not found["failed"]


def test_a_failed_point_is_printed_with_its_reason(capsys):
    assert main(["sweep", *GOLUB, "--vary", "missing=0,0.99", "--jobs", "1"]) == 0
    out = capsys.readouterr().out
    assert "Failed at Labels hidden = 99%: No training label is left" in out and "no-skill" in out


def test_ctrl_c_prints_the_points_that_finished(capsys, monkeypatch):
    run = points.run

    def interrupted(dataset, experiment, **rest):
        if experiment.missing:
            raise KeyboardInterrupt
        return run(dataset, experiment, **rest)

    monkeypatch.setattr(points, "run", interrupted)
    assert main(["sweep", *GOLUB, "--vary", "missing=0,0.5", "--jobs", "1", "--json"]) == 130
    found = json.loads(capsys.readouterr().out)
    assert not found["complete"] and {row["setting"]["missing"] for row in found["rows"]} == {0}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "--vary"),
        (["--vary", "missing"], "NAME=VALUE"),
        (["--vary", "missing=0,half"], "missing cannot be 'half'"),
        (["--vary", "missing=0", "--vary", "labels-per-class=3"], "not both"),
        (["--vary", "missing=0", "--jobs", "0"], "1 or more"),
        (["--vary", "missing=0.99"], "Nothing could run. No training label"),
    ],
)
def test_bad_input_exits_with_one_message(capsys, words, message):
    assert main(["sweep", *GOLUB, *words]) == 2
    out, err = capsys.readouterr()
    assert not out and message in err and err.count("\n") == 1


@pytest.mark.skipif(os.name != "posix", reason="needs a symbolic link")
def test_workers_find_the_engine_under_its_installed_name(capsys, tmp_path):
    (tmp_path / "halflabel").symlink_to(ROOT)
    words = ["sweep", *GOLUB, "--vary", "missing=0,0.5", "--json", "--jobs"]
    command = [sys.executable, "-m", "halflabel.engine.cli", *words, "2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["rows"] == printed(capsys, *words, "1")["rows"]


def test_on_yeast_sml_svm_leads_both_rivals_as_its_paper_reports(capsys):
    words = ["yeast", "--method", "sml-svm", "--preset", "paper", "--missing", "0.9", "--repeats", "5", "--rivals"]
    metrics = printed(capsys, "run", *words)["metrics"]
    precision = {model: own["average_precision"]["mean"] for model, own in metrics.items()}
    assert precision["method"] > max(precision["mlsvm"], precision["self-training-mlsvm"])


def test_labels_per_class_is_a_name_to_vary(capsys):
    found = printed(capsys, "sweep", *GOLUB, "--missing", "0.5", "--vary", "labels-per-class=3,0", "--jobs", "1")
    for count in (3, 0):
        single = printed(capsys, "run", *GOLUB, "--labels-per-class", str(count))["metrics"]
        rows = [row for row in found["rows"] if row["setting"] == {"labels-per-class": count}]
        assert rows and all(row["mean"] == single[row["model"]][row["metric"]]["mean"] for row in rows)
    assert "best plain baseline" in found["verdict"]
