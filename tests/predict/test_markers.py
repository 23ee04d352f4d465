"""Markers with their direction, and their files."""

import dataclasses
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from engine import Experiment, predict
from engine.prediction.markers import marker_table, strongest
from engine.reporting.charts.predictions import marker_chart
from engine.reporting.gsea import class_rnk
from engine.storage.export import as_table

from ..cells import cells
from ..made_up import made_up
from .test_command import halflabel
from .test_predict import blanked

MEMBERS = np.eye(3, dtype=bool)[np.arange(40) % 3]


def effects(X):
    table = marker_table(X, MEMBERS, "abc", [f"f{number}" for number in range(X.shape[1])])
    return table.pivot(index="class", columns="feature", values="effect").to_numpy()


def test_the_effect_is_cohen_s_d_whatever_the_storage_offset_or_scale():
    X = np.random.default_rng(0).poisson(1.0, (40, 5)).astype(float)
    t = np.array([stats.ttest_ind(X[inside], X[~inside]).statistic for inside in MEMBERS.T])
    d = t * np.sqrt(1 / MEMBERS.sum(axis=0) + 1 / (~MEMBERS).sum(axis=0))[:, None]
    for form in (X, sparse.csr_array(X, dtype=np.float32), X + 1e9, X * 1e300):
        assert np.allclose(effects(form), d, atol=1e-4)


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_sequencing_depth_makes_no_marker(storage):
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.outer(1 + MEMBERS[:, 0], rng.lognormal(4, 1, 300))).astype(float)
    assert abs(effects(storage(counts))[0].mean()) < 0.1


def test_a_note_says_when_the_markers_are_of_normalised_counts():
    for data, normalised in ((cells((20, 20)), True), (made_up(), False)):
        notes = predict(data, Experiment("dawha", representation="features", folds=2)).notes
        assert any("markers" in note and "counts per 10,000" in note for note in notes) == normalised


def test_gaps_are_left_out_and_a_constant_is_no_marker():
    X = np.random.default_rng(0).normal(size=(40, 4))
    X[:9, 0], X[:, 1], X[:, 2], X[:, 3] = np.nan, 0.1, np.nan, MEMBERS[:, 0]
    whole = marker_table(X[9:, :1], MEMBERS[9:], "abc", ["f0"])["effect"]
    assert np.allclose(effects(X)[:, 0], whole) and not effects(X)[:, 1:3].any()
    assert effects(X)[0, 3] == pytest.approx(100)


def test_symbols_name_the_dots_and_the_rnk_lists_each_once():
    data = made_up(signal=4.0, features=4, symbols=("CD3E", "MS4A1", "MS4A1", ""))
    markers = predict(blanked(data, slice(30, None)), Experiment("consensus")).markers
    ends = strongest(markers, 1, 1)[["class", "feature", "symbol"]].to_numpy().tolist()
    assert ends == [["a", "f0", "CD3E"], ["a", "f1", "MS4A1"], ["b", "f1", "MS4A1"], ["b", "f0", "CD3E"]]
    lines = [line.split("\t") for line in class_rnk(markers, "a").splitlines()]
    assert [name for name, _ in lines] == ["CD3E", "f3", "MS4A1"] and float(lines[0][1]) > 3 > -3 > float(lines[2][1])
    assert marker_chart(markers).figure.layout.xaxis.ticktext[0] == "CD3E"


@pytest.mark.parametrize("task", ["multilabel", "bags"])
def test_labels_and_bags_have_markers_too(task):
    data = blanked(made_up(task, n=50, signal=4.0), slice(40, None))
    markers = predict(data, Experiment("msemil" if task == "bags" else "wfsam", folds=2)).markers
    assert strongest(markers, 1)["feature"].tolist() == list(data.feature_names[: len(data.label_names)])


def test_the_command_writes_a_table_a_rnk_or_a_zip_of_them(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    three = dataclasses.replace(made_up(signal=4.0, classes=3), label_names=("../T reg", "T-reg", "c"))
    as_table(three).to_csv("three.csv", index=False)
    as_table(made_up(signal=4.0)).to_csv("two.csv", index=False)

    def markers(data, name):
        return halflabel("predict", data, "--method", "consensus", "--out", "out.csv", "--markers", name)

    assert markers("three.csv", "m.csv") == 0 and "descriptive, not tested" in " ".join(capsys.readouterr().out.split())
    assert list(pd.read_csv("m.csv"))[:3] == ["class", "feature", "effect"]
    assert markers("three.csv", "m.zip") == 0
    assert sorted(name[2:] for name in ZipFile("m.zip").namelist()) == ["T_reg.rnk", "_T_reg.rnk", "c.rnk"]
    assert markers("three.csv", "m.rnk") == 2 and ".zip" in capsys.readouterr().err
    assert markers("two.csv", "m.rnk") == 0 and "higher in b" in capsys.readouterr().out
    assert pd.read_csv("m.rnk", sep="\t", header=None)[0].iloc[[0, -1]].tolist() == ["f1", "f0"]
