import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from engine.cli import main
from engine.comparison import points

from .helpers import ROOT

WDBC = ["wdbc", "--method", "sml-svm", "--set", "rounds=1", "--repeats", "2", "--seed", "4"]


@pytest.fixture
def models(tmp_path):
    (tmp_path / "models.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Loud(GaussianNB):\n"
        "    def fit(self, X, y):\n"
        "        print('chatter')\n"
        "        return super().fit(X, y)\n"
        "print('chatter')\n"
        "MODELS = {'mine': Loud(), 'broken': GaussianNB(var_smoothing=-1)}\n"
    )
    return str(tmp_path / "models.py")


def printed(capsys, *words):
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_rows_are_those_of_the_run_command(capsys):
    found = printed(capsys, "sweep", *WDBC, "--vary", "missing=0, 0.5", "--vary", "neighbours=1,5", "--jobs", "1")
    single = printed(capsys, "run", *WDBC, "--missing", "0.5", "--set", "neighbours=5")["metrics"]
    rows = [row for row in found["rows"] if row["setting"] == {"missing": 0.5, "neighbours": 5}]
    assert len(found["rows"]) == 4 * len(rows) == 4 * sum(map(len, single.values()))
    assert all({"mean": row["mean"], "sd": row["sd"]} == single[row["model"]][row["metric"]] for row in rows)
    assert found["complete"] and not found["failed"]


def test_a_failed_point_is_printed_with_its_reason(capsys):
    assert main(["sweep", "golub", *WDBC[1:], "--vary", "missing=0,0.99", "--jobs", "1"]) == 0
    out = capsys.readouterr().out
    assert "Failed at Labels hidden = 99%: No training label is left" in out and "no-skill" in out


def test_ctrl_c_prints_the_points_that_finished(capsys, monkeypatch):
    run = points.run

    def interrupted(dataset, experiment, **rest):
        if experiment.missing:
            raise KeyboardInterrupt
        return run(dataset, experiment, **rest)

    monkeypatch.setattr(points, "run", interrupted)
    assert main(["sweep", *WDBC, "--vary", "missing=0,0.5", "--jobs", "1", "--json"]) == 130
    found = json.loads(capsys.readouterr().out)
    assert not found["complete"] and {row["setting"]["missing"] for row in found["rows"]} == {0}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "--vary"),
        (["--explore", "1"], "from 2 to 2,000"),
        (["--explore", "9", "--out", "table.pdf"], "cannot write a .pdf"),
        (["--explore", "9", "--models", "absent.py"], "no file absent.py"),
        (["--explore", "9", "--models", str(ROOT / "engine/progress.py")], "needs a dictionary"),
        (["--explore", "9", "--models", str(ROOT / "README.md")], "could not be run. SyntaxError"),
        (["--vary", "missing"], "NAME=VALUE"),
        (["--vary", "missing=0,half"], "missing cannot be 'half'"),
        (["--vary", "missing=0", "--vary", "labels-per-class=3"], "not both"),
        (["--vary", "missing=0", "--jobs", "0"], "1 or more"),
        (["--vary", "missing=0.99"], "Nothing could run. No training label"),
    ],
)
def test_bad_input_exits_with_one_message(capsys, words, message):
    assert main(["sweep", "golub", *WDBC[1:], *words]) == 2
    out, err = capsys.readouterr()
    assert not out and message in err and err.count("\n") == 1


@pytest.mark.skipif(os.name != "posix", reason="needs a symbolic link")
def test_workers_find_the_engine_under_its_installed_name_and_the_users_models(capsys, tmp_path, models):
    (tmp_path / "halflabel").symlink_to(ROOT)
    words = ["sweep", *WDBC, "--vary", "missing=0,0.5", "--models", models, "--json", "--jobs"]
    command = [sys.executable, "-m", "halflabel.engine.cli", *words, "2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, set(done.stderr.split())) == (0, {"chatter"})
    assert "mine" in {row["model"] for row in json.loads(done.stdout)["rows"]}
    assert json.loads(done.stdout)["rows"] == printed(capsys, *words, "1")["rows"]


def test_labels_per_class_is_a_name_to_vary(capsys):
    found = printed(capsys, "sweep", *WDBC, "--missing", "0.5", "--vary", "labels-per-class=3,0", "--jobs", "1")
    for count in (3, 0):
        single = printed(capsys, "run", *WDBC, "--labels-per-class", str(count))["metrics"]
        rows = [row for row in found["rows"] if row["setting"] == {"labels-per-class": count}]
        assert rows and all(row["mean"] == single[row["model"]][row["metric"]]["mean"] for row in rows)
    assert "best plain baseline" in found["verdict"]


def test_exploring_prints_the_importance_and_saves_every_point(capsys, tmp_path):
    words = ["--missing", "0.9", "--explore", "5", "--jobs", "1", "--out", str(tmp_path / "table.csv")]
    found = printed(capsys, "sweep", *WDBC, *words)
    assert list(found["importance"][0]) == ["setting", "share", "matters"]
    table = pd.read_csv(tmp_path / "table.csv")
    assert len(table) == 5 and {row["setting"] for row in found["importance"]} == set(
        found["rows"][0]["setting"]
    ) < set(table)


def test_compare_has_the_numbers_of_run_and_names_a_model_that_fails(capsys, tmp_path, models):
    shared = ["--repeats", "2", "--missing", "0.9", "--models", models]
    single = printed(capsys, "run", "wdbc", "--method", "wfsam", *shared, "--assignments", str(tmp_path / "ids.csv"))
    assert pd.read_csv(tmp_path / "ids.csv").groupby("split")["id"].nunique().tolist() == [569, 569]
    words = ["compare", "wdbc", "--methods", "dawha,wfsam", *shared, "--jobs", "1", "--against", "mine"]
    found = printed(capsys, *words, "--out", str(tmp_path / "table.tex"))
    means = {row["model"]: row["mean"] for row in found["rows"] if row["metric"] == "auc"}
    assert (means["wfsam"], means["mine"]) == tuple(single["metrics"][key]["auc"]["mean"] for key in ("method", "mine"))
    (lead,) = (row for row in found["differences"] if row["model"] == "wfsam")
    assert lead["low"] == single["differences"]["mine"]["low"] and "“broken” failed" in found["verdict"]
    assert f"{means['wfsam']:.3f}" in (tmp_path / "table.tex").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--methods", "svm"], "no method 'svm'"),
        (["--set", "C=1"], "would favour one method"),
        (["--against", "forest"], "one of the models compared"),
        (["--split", "given"], "no test part of its own"),
    ],
)
def test_compare_refuses_what_it_cannot_mean(capsys, words, message):
    assert main(["compare", "wdbc", *words]) == 2 and message in capsys.readouterr().err


def test_the_order_of_the_methods_does_not_change_what_is_hidden(capsys):
    for methods in ("wfsam,sml-svm", "sml-svm,wfsam"):
        assert main(["compare", "sim-modules", "--methods", methods, "--repeats", "1", "--jobs", "1", "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["experiment"]["hide"] == "samples"
