"""The findings of `halflabel predict`, and its report."""

import dataclasses
import json
import re
from zipfile import ZipFile

import pandas as pd
import pytest

from engine import Experiment, predict
from engine.reporting.predictions import prediction_report
from engine.storage.export import as_table

from ..made_up import made_up
from ..predict.test_command import halflabel
from ..predict.test_predict import blanked
from ..reporting.awkward import awkward


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Gives the exit code, and all that was printed on one line."""
    monkeypatch.chdir(tmp_path)
    three = dataclasses.replace(made_up(classes=3, features=60), label_names=("../T reg", "T-reg", "c"))
    three.X[:, 10:22] += 3 * three.Y[:, 2:]
    as_table(blanked(three, slice(60, None))).to_csv("three.csv", index=False)
    as_table(made_up(signal=4.0)).to_csv("two.csv", index=False)
    (tmp_path / "sets.gmt").write_text("".join(f"from {n}\tna\tf{n}\tf{n + 1}\tf{n + 2}\tf{n + 3}\n" for n in (10, 40)))

    def command(data, *words):
        code = halflabel("predict", data, "--method", "consensus", "--folds", 2, "--out", "out.csv", *words)
        return code, " ".join("".join(capsys.readouterr()).split())

    return command


def test_markers_gene_sets_and_the_report_follow_the_contrast(command, tmp_path):
    outputs = ["--markers", "m.csv", "--gene-sets", "sets.gmt", "--enrichment", "e.csv", "--report", "r.html"]
    code, said = command("three.csv", "--contrast", "c", "T-reg", *outputs)
    markers, sets, report = pd.read_csv("m.csv"), pd.read_csv("e.csv"), (tmp_path / "r.html").read_text("utf-8")
    assert code == 0 and "8 of the 60 measured genes" in said and "came back right" in said
    assert list(markers)[-3:] == ["log2_fold_change", "p", "q"] and markers["class"].unique().tolist() == ["c", "T-reg"]
    assert list(sets)[:6] == ["class", "set", "overlap", "p", "q", "genes"]
    assert sets.iloc[0, :3].tolist() == ["c", "from 10", 4] and sets["q"][0] < 0.01
    assert sorted(sets["genes"][0].split(";")) == ["f10", "f11", "f12", "f13"]
    for words in ("c against T-reg", "Gene sets among the markers of c", "How sure is each class?", "hypergeometric"):
        assert words in report


def test_ranked_lists_are_written_for_gsea(command):
    assert command("three.csv", "--markers", "m.zip")[0] == 0
    assert sorted(name[2:] for name in ZipFile("m.zip").namelist()) == ["T_reg.rnk", "_T_reg.rnk", "c.rnk"]
    assert "higher in b" in command("two.csv", "--markers", "m.rnk")[1]
    assert pd.read_csv("m.rnk", sep="\t", header=None)[0].iloc[[0, -1]].tolist() == ["f1", "f0"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--markers", "m.rnk"], ".zip"),
        (["--contrast", "c", "d"], "no class “d”"),
        (["--contrast", "c", "c"], "two different"),
        (["--enrichment", "e.csv"], "do not look like genes"),
        (["--gene-sets", "go-human"], "do not look like genes"),
        (["--gene-sets", "absent.gmt"], "no file absent.gmt"),
        (["--gene-sets", "two.csv"], "line 1 is no gene set"),
        (["--gene-sets", "sets.gmt", "--enrichment", "sets.gmt"], "overwrite"),
    ],
)
def test_what_cannot_work_is_refused_before_the_fit(command, tmp_path, words, said):
    code, printed = command("three.csv", *words)
    assert code == 2 and said in printed and not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("task", "method"), [("classes", "consensus"), ("multilabel", "wfsam"), ("bags", "msemil"), ("pairs", "ssrvm")]
)
def test_every_kind_of_data_has_a_report_in_which_names_stay_text(task, method):
    found = predict(blanked(awkward(task), slice(-15, None)), Experiment(method, folds=2))
    body = prediction_report(found).split("</head>")[1]
    figures = [json.loads(figure) for figure in re.findall(r'application/json">(.*?)</script>', body)]
    drawn = repr([[figure["layout"], [trace | {"customdata": None} for trace in figure["data"]]] for figure in figures])
    assert "We applied" in body and "what speaks for" in body
    assert ("What drives" in body) == (task == "bags") and "Gene sets" not in body
    assert "<img" not in body + drawn and "<script" not in drawn and "%{customdata" not in drawn
