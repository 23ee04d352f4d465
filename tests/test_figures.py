import dataclasses
import functools
import json

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy import sparse
from sklearn.metrics import average_precision_score, confusion_matrix, f1_score

from engine import Experiment, run
from engine.methods import METHODS
from engine.reporting.charts import data as data_charts
from engine.reporting.charts import mistakes
from engine.reporting.charts.figures import figures_for
from engine.reporting.charts.replay import labels_to_follow, replay_chart
from engine.reporting.charts.scores import metrics_table
from engine.reporting.charts.style import look

from .made_up import made_up
from .reporting.awkward import awkward

CASES = [(method.key, task) for method in METHODS.values() for task in method.tasks]


@functools.cache
def result_of(key, task, preset="recommended"):
    return run(made_up(task, signal=1.0), Experiment(key, preset, missing=0.4, repeats=2))


def first_for(task):
    return next(key for key, own in CASES if own == task)


@pytest.mark.parametrize(("key", "task"), CASES)
def test_every_figure_draws_and_names_stay_text(key, task):
    result = run(awkward(task), Experiment(key, missing=0.4, repeats=1))
    charts = {name: draw(result) for name, draw in figures_for(result).items()} | {"replay": replay_chart(result)}
    for name, chart in charts.items():
        assert (chart.key, bool(chart.figure.data), chart.numbers.empty) == (name, True, False)
        go.Figure(json.loads(chart.json))  # raises on anything that a quick figure got wrong
        drawn = repr(chart.figure.to_plotly_json())
        assert "<script" not in drawn and "<img" not in drawn


@pytest.mark.parametrize("preset", ["recommended", "tuned"])
@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_the_last_frame_agrees_with_the_result(method, preset):
    result = result_of(method.key, method.tasks[0], preset)
    charts = [replay_chart(result, label) for label in labels_to_follow(result) or [None]]
    last = sum(chart.numbers.iloc[-1] for chart in charts)
    if method.replay == "votes":
        assert last["labelled"] == result.tables["splits"]["test"][0]
        assert last["right"] / last["labelled"] == pytest.approx(result.per_split("method", "accuracy")[0])
    else:
        guesses = result.tables["guesses"].query("split == 0").drop(columns="label").sum()
        assert (last["right"], last["wrong"]) == (guesses["tp"] + guesses["tn"], guesses["fp"] + guesses["fn"])
    if method.replay != "filling":
        crosses = [x for chart in charts for x in chart.figure.frames[-1].data[-1].x if x is not None]
        assert len(crosses) == last["wrong"]


def test_the_mistakes_agree_with_scikit_learn():
    result = result_of(first_for("classes"), "classes")
    truth, called = result.matrix("truth").argmax(axis=1), result.matrix("method").argmax(axis=1)
    assert (
        mistakes.confusion_chart(result).numbers["count"].tolist() == confusion_matrix(truth, called).ravel().tolist()
    )
    name = result.models["method"]
    assert mistakes.per_label_chart(result).numbers.sort_index()[name].tolist() == pytest.approx(
        f1_score(truth, called, average=None)
    )
    roc, precision = mistakes.roc_chart(result).numbers, mistakes.precision_recall_chart(result).numbers
    for model, name in result.models.items():
        assert np.trapezoid(roc[name], dx=0.01) == pytest.approx(result.per_split(model, "auc").mean(), abs=0.01)
        areas = [
            average_precision_score(result.matrix("truth", s)[:, 1], result.matrix(model, s)[:, 1]) for s in (0, 1)
        ]
        assert precision[name][1:].mean() == pytest.approx(np.mean(areas), abs=0.015)


def test_guessing_lies_on_the_diagonal_however_uneven_the_labels():
    roc = mistakes.roc_chart(result_of(first_for("multilabel"), "multilabel")).numbers
    assert roc["No skill"].tolist() == pytest.approx(roc["False alarms"].tolist())


def test_the_metrics_table_leads_with_the_main_metric_and_gives_directions():
    result = result_of(first_for("multilabel"), "multilabel")
    table, own = metrics_table(result).set_index("Measure"), result.per_split("standard")
    assert table.iloc[0][result.models["standard"]] == f"{own.mean():.3f} ± {own.std():.3f}"
    assert table["Better"][["Average precision", "Hamming loss"]].tolist() == ["↑ higher", "↓ lower"]


def test_models_differ_by_more_than_colour():
    keys = ["labelled-only", "standard", "no-skill", "degree", "linear", "batch", *METHODS]
    keys += [rival.key for method in METHODS.values() for rival in method.rivals]
    assert len({(look(key).dash, look(key).symbol) for key in keys}) == len(keys)
    assert all(look("method", key) == look(key) for key in METHODS)


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_a_large_map_uses_webgl_and_leaves_out_no_rare_label(stored, monkeypatch):
    monkeypatch.setattr(data_charts, "MOST_IN_SVG", 50)
    monkeypatch.setattr(data_charts, "MOST_POINTS", 100)
    data = made_up(n=400)
    data.Y[12:] = np.nan
    chart = data_charts.map_chart(dataclasses.replace(data, X=stored(data.X)), "")
    assert {trace.type for trace in chart.figure.data} == {"scattergl"}
    assert (len(chart.numbers), (chart.numbers["label"] != "unlabelled").sum()) == (100, 12)
