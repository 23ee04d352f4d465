"""A saved run's command line and Python give its numbers again, in processes that share no cache with it."""

import os
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import mslex
import pytest

from engine import Experiment, open_runs, run
from engine.cli import main
from engine.reporting.prose.repeating import command_line, python_code
from engine.storage.export import as_table

from ..made_up import made_up

ROOT = Path(__file__).parents[2]


def test_both_snippets_reproduce_a_saved_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "halflabel").symlink_to(ROOT)
    table = as_table(made_up(signal=1.0)).rename(columns={"label": "it's $HOME"})
    table.to_csv("my data.csv", index=False)
    flags = "--method sml-svm --preset paper --set C=3 --missing 0.35 --folds 3 --seed 7 --rivals --out first.zip"
    assert main(["run", "my data.csv", "--target", "it's $HOME", "--ignore", "f1", *shlex.split(flags)]) == 0
    (saved,) = open_runs("first.zip")

    shell = f'halflabel() {{ {shlex.quote(sys.executable)} -m halflabel.engine.cli "$@"; }}\n'
    saving = "from halflabel.engine import save_runs\nsave_runs('python.zip', result)"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    for words in (
        ["sh", "-c", f"{shell}{command_line(saved.result)} --out shell.zip"],
        [sys.executable, "-c", python_code(saved.result) + saving],
    ):
        subprocess.run(words, env=environment, check=True, capture_output=True)
    for name in ("shell.zip", "python.zip"):
        again = open_runs(name)[0].result
        assert (again.experiment, again.data) == (saved.result.experiment, saved.result.data)
        for table in ("metrics", "predictions", "ranking", "curve"):
            assert again.tables[table].equals(saved.result.tables[table])


@pytest.mark.parametrize(
    ("task", "experiment"),
    [
        ("multilabel", Experiment("wfsam", missing=0.3, hide="samples", test_size=0.25, repeats=1)),
        ("multilabel", Experiment("sml-svm", "tuned", {"C": 1.0}, split="folds", folds=2, repeats=2)),
        ("classes", Experiment("ssrvm", settings={"tau": "auto", "batch": 0.123456789}, missing=0.5, repeats=1)),
        ("classes", Experiment("dawha", split="pool", labels_per_class=3, representation="components", repeats=1)),
    ],
)
def test_the_command_line_names_every_setting_that_counts(task, experiment, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = made_up(task, n=40)
    as_table(data).to_csv("YOUR_DATA.csv", index=False)
    words = shlex.split(command_line(run(data, experiment)))
    assert main([*words[1:], "--out", "again.zip", "--with-data"]) == 0
    (again,) = open_runs("again.zip")
    assert again.result.experiment == experiment and again.dataset.ids == data.ids


def test_on_windows_the_command_is_quoted_for_cmd(monkeypatch):
    result = run(made_up(), Experiment("dawha", repeats=1), detailed=False)
    result = replace(result, data=replace(result.data, sources=(r"C:\My data\a.csv",), roles={"target": ["R&D"]}))
    monkeypatch.setattr("engine.data.roles.sys", SimpleNamespace(platform="win32"))
    command = command_line(result)
    assert "'" not in command
    assert mslex.split(command)[2:5] == [r"C:\My data\a.csv", "--target", "R&D"]
