"""The tutorial's command and program, on the real cells."""

import shlex
import sys

import pandas as pd
import pytest

import engine
from engine.cli import main

from ..docs import examples

pytestmark = pytest.mark.public_data


def test_ten_labels_per_type_lead_to_what_the_tutorial_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "halflabel.engine", engine)
    (program,), (command,), names = examples("docs/tutorial.md", "python"), examples("docs/tutorial.md", "sh"), {}
    assert main(shlex.split(command.replace("\\\n", ""))[1:]) == 0
    table = pd.read_excel("cells.xlsx", engine="calamine")
    assert (table["final"].count(), table["known"].count()) == (2638, 90)
    assert (table["predicted"] == table["final"]).mean() > 0.8
    assert pd.read_csv("markers.csv").set_index(["class", "feature"])["q"]["B", "CD79A"] < 0.05
    sets = " ".join(pd.read_csv("sets.csv").query("`class` == 'B' and q < 0.05")["set"][:5])
    assert "immunoglobulin" in sets and "B cell receptor" in sets
    assert "own UMAP" in (tmp_path / "report.html").read_text(encoding="utf-8")

    exec(program, names)
    found = names["found"]
    assert found.table["predicted"].tolist() == table["predicted"].tolist()
    assert (found.classified.markers(["Memory CD4 T", "Naive CD4 T"]).table["q"] < 0.05).sum() < 10
