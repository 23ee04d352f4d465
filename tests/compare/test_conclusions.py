"""What is said about a sweep, and how it is drawn."""

import dataclasses

import numpy as np
import pytest

from engine import Experiment, load, run, sweep
from engine.comparison.conclusions import (
    against_baselines,
    best_points,
    best_setting,
    labels_needed,
    labels_saved,
    leads,
)
from engine.comparison.points import Point
from engine.comparison.sweep import Sweep
from engine.evaluation.judging.intervals import difference
from engine.reporting.charts.comparisons.sweep_curves import curve_chart, leads_chart
from engine.reporting.charts.comparisons.sweep_heat_map import heat_map
from engine.reporting.charts.style import look

from .helpers import blobs

QUICK = Experiment("sml-svm", settings={"rounds": 1})


@pytest.fixture(scope="module")
def clear():
    return run(blobs(200, gap=4), QUICK, detailed=False)


def scripted(result, scores, metric="balanced_accuracy", guess=0.5, name="missing"):
    """A sweep in which the method scores `scores`, by the setting's value; None is a failed point."""
    points = []
    for value, score in scores.items():
        metrics, experiment = result.tables["metrics"].copy(), QUICK.changed({name: value})
        for model, own in (("method", score), ("no-skill", guess)):
            metrics.loc[(metrics["model"] == model) & (metrics["metric"] == metric), "value"] = own or 0.0
        splits = result.tables["splits"].assign(known=round(100 * (1 - experiment.missing)))
        tables = {**result.tables, "metrics": metrics, "splits": splits}
        changed = dataclasses.replace(result, experiment=experiment, tables=tables)
        points.append(Point.of({name: value}, "<b>no</b> luck" if score is None else changed))
    return Sweep(QUICK, {name: tuple(scores)}, tuple(points))


def test_the_fewest_labels_that_keep_the_gain_are_named(clear):
    needed = labels_needed(scripted(clear, {0.9: 0.7, 0: 0.9, 0.5: 0.88, 0.2: 0.91}), "balanced_accuracy")
    assert (needed.value, needed.level) == (0.5, pytest.approx(0.88))
    assert needed.sentence == (
        "50 labelled samples (50% hidden) were enough. In these splits they kept "
        "95% of SML-SVM's full-label gain over no-skill guessing "
        "(balanced accuracy from 0.500 to 0.900). With 10 labelled samples (90% hidden), 50% of the gain is left."
    )


def test_a_lucky_point_beyond_a_poor_one_does_not_count(clear):
    needed = labels_needed(scripted(clear, {0: 0.9, 0.5: 0.879, 0.9: 0.9}), "balanced_accuracy")
    assert needed.value == 0
    assert "takes all the labels" in needed.sentence and "94% of the gain is left" in needed.sentence


def test_a_gap_in_the_sweep_ends_the_claim(clear):
    needed = labels_needed(scripted(clear, {0: 0.9, 0.2: 0.9, 0.5: None, 0.9: 0.9}), "balanced_accuracy")
    assert needed.value == 0.2 and "no result with 50% hidden" in needed.sentence
    assert labels_needed(scripted(clear, {0.5: 0.9}), "balanced_accuracy").level is None


def test_a_loss_counts_downwards():
    data = dataclasses.replace(blobs(200, gap=4), task="multilabel")
    result = run(data, QUICK, detailed=False)
    found = scripted(result, {0: 0.1, 0.5: 0.11, 0.9: 0.3}, "hamming_loss")
    assert labels_needed(found, "hamming_loss").value == 0.5
    assert [point.setting for point in best_points(found, "hamming_loss")] == [{"missing": 0}]


@pytest.mark.parametrize("metric", ["balanced_accuracy", "auc"])
def test_on_noise_no_number_of_labels_is_called_enough(metric):
    found = sweep(blobs(gap=0), QUICK, {"missing": [0, 0.5]}, jobs=1)
    needed = labels_needed(found, metric)
    assert needed.level is None and "not clearly better than no-skill guessing" in needed.sentence
    assert not curve_chart(found, metric, {}).figure.layout.shapes


def test_leads_are_paired_differences_and_clear_ones_are_said():
    crippled = Experiment("dawha", settings={"genes": 1, "members": 4, "voters": 2}, repeats=10)
    found = sweep(blobs(600, gap=2), crippled, {"missing": [0.5, 0]}, jobs=1)
    result, table = found.results[0], leads(found).set_index(["missing", "against"])
    assert table.loc[(0.5, "standard"), "low"] == difference(result, "method", result, "standard").low
    assert "Against “Standard SVM”, D-A-WHA is clearly worse with 0% and 50% hidden." in against_baselines(found)
    assert leads_chart(found).figure.data[2].marker.symbol == ("diamond", "diamond")


def test_the_best_setting_is_called_optimistic(clear):
    found = scripted(clear, {1: 0.8, 3: 0.85, 5: 0.9}, name="neighbours")
    best, warning = best_setting(found, "balanced_accuracy", {"neighbours": 3})
    assert best.startswith("The best balanced accuracy is 0.900, at Neighbours") and "Your setting gives 0.850" in best
    assert "optimistic" in warning
    flat = scripted(clear, {1: 0.8, 3: 0.8}, name="neighbours")
    assert best_setting(flat, "balanced_accuracy", {}) == [
        "Every setting tried gives the same balanced accuracy, 0.800."
    ]


def test_the_label_curve_draws_each_model_in_its_own_colour_and_marks_failures(clear):
    drawn = curve_chart(
        scripted(clear, {0.75: 0.7, 0: 0.9, 0.5: 0.89, 0.9: None}), "balanced_accuracy", {"missing": 0.5}
    ).figure
    traces = {trace.name: trace for trace in drawn.data}
    assert list(traces["SML-SVM"].x) == [0, 1, 2]  # halvings
    assert list(traces["SML-SVM"].y) == pytest.approx([0.9, 0.89, 0.7])
    for model, name in clear.models.items():
        assert traces[name].line.color == look(model, "sml-svm").colour
    assert traces["Failed"].text == ("&lt;b&gt;no&lt;/b&gt; luck",)
    assert drawn.layout.xaxis.ticktext[1] == "<b>50%</b><br>50"
    assert [note.x for note in drawn.layout.annotations if note.text == "your setting"] == [1]
    assert [shape.x1 for shape in drawn.layout.shapes if shape.type == "rect"] == [1]


def test_words_and_numbers_share_an_axis():
    found = sweep(blobs(), Experiment("ssrvm", repeats=1, missing=0.5), {"tau": [0.9, "auto", 0.6]}, jobs=1)
    drawn = curve_chart(found, "balanced_accuracy", {"tau": 0.75}).figure
    assert drawn.layout.xaxis.ticktext[1:] == ("60%", "90%")
    assert drawn.layout.shapes[0].x0 == pytest.approx(1.5)
    assert len(drawn.data[-1].y) == 3


def test_the_heat_map_puts_each_score_in_its_cell_even_when_half_done():
    found = sweep(blobs(40), QUICK.changed({"repeats": 2}), {"C": [10, 0.01], "missing": [0, 0.5, 0.99]}, jobs=1)
    traces = {trace.name: trace for trace in heat_map(found, "balanced_accuracy", {"C": 10, "missing": 0}).figure.data}
    for point in found.points[:2] + found.points[3:5]:
        cell = traces[None].z[[0, 0.5].index(point.setting["missing"])][[0.01, 10].index(point.setting["C"])]
        assert cell == point.result.per_split("method").mean()
    assert traces["Failed"].y == (2, 2)
    assert (np.mean(traces["Your setting"].x[:4]), np.mean(traces["Your setting"].y[:4])) == pytest.approx((1, 0))
    half = heat_map(dataclasses.replace(found, points=found.points[:1]), "balanced_accuracy", {}).figure
    assert len(half.data) == 1 and np.isfinite(half.data[0].z).sum() == 1


def by_labels_per_class(result, scores):
    """A sweep over two classes in which the method and `linear` score `scores`. The method's lead is real."""
    points = []
    for count, (method, linear) in scores.items():
        metrics, predictions = result.tables["metrics"].copy(), result.tables["predictions"].copy()
        metrics["value"] = metrics["model"].map({"method": method, "linear": linear}).fillna(0.5)
        if method > linear:
            predictions["linear"] = predictions["no-skill"]
        splits = result.tables["splits"].assign(known=2 * count or 400)
        tables = {**result.tables, "metrics": metrics, "predictions": predictions, "splits": splits}
        experiment = QUICK.changed({"labels_per_class": count})
        points.append(
            Point({"labels_per_class": count}, dataclasses.replace(result, experiment=experiment, tables=tables))
        )
    return Sweep(QUICK, {"labels_per_class": tuple(scores)}, tuple(points))


def test_the_labels_saved_are_read_off_the_best_baselines_curve(clear):
    found = by_labels_per_class(clear, {40: (0.9, 0.9), 2: (0.6, 0.6), 3: (0.85, 0.7), 10: (0.89, 0.8)})
    assert labels_saved(found, "balanced_accuracy") == (
        "With 3 labels per class (6 samples), SML-SVM reaches 0.850 in balanced accuracy. The best plain baseline, "
        "“Logistic regression”, needs about 20 labels per class (40 samples) for that, so SML-SVM saves about "
        "34 labelled samples."
    )
    assert labels_needed(found, "balanced_accuracy").value == 10


def test_a_saving_is_not_made_up(clear):
    never = labels_saved(by_labels_per_class(clear, {3: (0.9, 0.6), 10: (0.9, 0.7)}), "balanced_accuracy")
    assert "saves over 14 labelled samples" in never
    level = labels_saved(by_labels_per_class(clear, {3: (0.7, 0.7), 10: (0.7, 0.8)}), "balanced_accuracy")
    assert level.startswith("No sign that")


def test_all_labels_come_after_the_highest_count(clear):
    found = by_labels_per_class(clear, {0: (0.9, 0.9), 8: (0.9, 0.8), 2: (0.7, 0.6)})
    drawn = curve_chart(found, "balanced_accuracy", {"labels_per_class": 4}).figure
    assert drawn.layout.xaxis.ticktext == ("<b>2</b><br>4", "<b>8</b><br>16", "<b>all</b><br>400")
    assert [note.x for note in drawn.layout.annotations if note.text == "your setting"] == [2]
    assert [shape.x1 for shape in drawn.layout.shapes if shape.type == "rect"] == [3]
    assert "SML-SVM is clearly better with 2 and 8 per class." in " ".join(against_baselines(found))
    assert list(leads_chart(found).figure.data[0].x.round()) == [1, 3, 4]


def test_a_large_lead_on_a_tiny_test_is_put_down_to_the_test():
    found = sweep(load("golub"), Experiment("consensus", split="pool", labels_per_class=3), {"labels_per_class": [10]})
    sentence = labels_needed(found, "balanced_accuracy").sentence
    assert "too small to tell: of the rarest class it holds only 1." in sentence


@pytest.mark.parametrize(("test_size", "rough"), [(0.05, True), (0.3, False)])
def test_advice_from_a_tiny_test_is_called_rough(test_size, rough):
    found = sweep(blobs(), Experiment("consensus", test_size=test_size, repeats=15), {"missing": [0]}, jobs=1)
    needed = labels_needed(found, "balanced_accuracy")
    assert needed.level and ("This is rough, since the test is small" in needed.sentence) == rough
