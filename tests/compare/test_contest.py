"""Methods against methods, and runs against runs."""

import dataclasses

import numpy as np
import pytest

from engine import Experiment, HalflabelError, load, run
from engine.comparison.contest import _winner, compare, count_fits, methods_for, ranking
from engine.comparison.side_by_side import differing_settings, paired_differences, ranking_overlap
from engine.methods import METHODS
from engine.reporting.charts.comparisons.contest import methods_chart, ranks_chart
from engine.reporting.charts.comparisons.runs import curves_charts, differences_chart

from .helpers import blobs

QUICK = Experiment("sml-svm", missing=0.4, repeats=2)


def test_every_method_and_rival_meets_the_same_splits_and_labels():
    experiment = dataclasses.replace(QUICK, settings={"C": 0.01}, repeats=1, rivals=True)
    found = compare([blobs(60)], experiment, methods_for(["classes"]), jobs=1)
    rivals = {rival.key for method in METHODS.values() for rival in method.rivals}
    rivals -= {"em-dd", "emdd-bagging", "dd-svm", "miles", "miles-lgc-bagging", "miles-lgc-rs"}  # they need bags
    assert set(found.summary()["model"]) == {*METHODS, *rivals, "linear", "standard", "no-skill"}
    assert (found.summary()["seconds"] > 0).all()
    first = found.results[0]
    for result in found.results:
        assert not result.experiment.settings
        assert np.array_equal(result.matrix("standard"), first.matrix("standard"))
    assert count_fits(["classes"], experiment, list(METHODS)) == sum(len(r.tables["times"]) for r in found.results)
    dots = [trace.x[0] for trace in methods_chart(found, "blobs", "auc").figure.data if trace.type == "scatter"]
    assert dots == sorted(found.summary().query("metric == 'auc'")["mean"], reverse=True)


def test_methods_whose_papers_hide_differently_get_the_same_hidden_labels():
    data = dataclasses.replace(blobs(), task="multilabel")
    a, b = compare([data], QUICK, ["sml-svm", "wfsam"], jobs=1).results
    assert np.array_equal(a.matrix("standard"), b.matrix("standard"))


def test_a_method_that_cannot_take_the_data_is_refused():
    with pytest.raises(HalflabelError, match="needs data with"):
        compare([dataclasses.replace(blobs(), task="multilabel")], QUICK, ["dawha"])


def test_ranks_count_each_data_set_once_and_go_on_past_one_that_fails():
    one_class = dataclasses.replace(blobs(name="flat"), Y=np.eye(2)[[0] * 90])
    datasets = [blobs(seed=1), blobs(seed=2), blobs(seed=1, name="copy"), one_class]
    found = compare(datasets, QUICK, ["sml-svm", "wfsam"], jobs=1)
    scores = found.main_scores()
    assert scores.shape == (2, 4) and set(scores) == {"SML-SVM", "WFSAM", "Logistic regression", "Standard SVM"}
    assert scores["SML-SVM"].iloc[1] == run(blobs(seed=2), QUICK).per_split("method").mean()
    assert [point.setting["data"] for point in found.failed] == ["flat", "flat"]
    ranked = ranking(scores, "WFSAM", 0.1)
    zone = ranks_chart(found, ranked).figure.layout.shapes[0]
    centre = scores.rank(axis=1, ascending=False)["WFSAM"].mean()
    assert (zone.x0, zone.x1) == pytest.approx((centre - 2.747, centre + 2.747), abs=1e-3)


def test_a_lead_is_called_clear_only_where_it_is():
    experiment = QUICK.changed({"repeats": 5})
    found = compare([blobs(gap=0, name="noise"), blobs(200, gap=9, name="plain")], experiment, ["sml-svm"], jobs=1)
    assert found.winners["noise"].endswith("not clearly better than any other model.")
    assert found.winners["plain"] == (
        "SML-SVM, Logistic regression and Standard SVM share the best balanced accuracy, 1.000. That is clearly "
        "better than every other model. The best of many is partly chance, so its lead is optimistic."
    )


@pytest.fixture(scope="module")
def runs():
    changes = {"plain": {}, "<b>stiff</b>": {"C": 0.01, "missing": 0.8}, "reseeded": {"seed": 1}}
    return {name: run(blobs(), QUICK.changed(change)) for name, change in changes.items()}


def test_only_settings_that_differ_are_listed(runs):
    table = differing_settings(runs)
    assert list(table.index) == ["Labels hidden", "Random seed", METHODS["sml-svm"].parameters["C"].label]
    assert list(table.loc["Labels hidden"]) == ["40%", "80%", "40%"]


def test_other_data_under_the_same_name_is_noticed(runs):
    assert list(differing_settings({"a": runs["plain"], "b": run(blobs(seed=5), QUICK)}).index) == ["Data"]


def test_runs_are_paired_only_on_the_same_splits(runs):
    table = paired_differences(runs).set_index("run")
    gap = (runs["<b>stiff</b>"].per_split("method") - runs["plain"].per_split("method")).mean()
    assert table.loc["<b>stiff</b>", "difference"] == pytest.approx(gap) != 0
    assert np.isnan(table.loc["reseeded", "difference"]) and "cannot be paired" in table.loc["reseeded", "sentence"]
    assert differences_chart(runs, table.reset_index()).figure.layout.yaxis.ticktext == ("&lt;b&gt;stiff&lt;/b&gt;",)


def test_overlap_stands_beside_chance(runs):
    row = ranking_overlap({name: runs[name] for name in ("plain", "reseeded")}, 3).iloc[0]
    assert (row["shared"], row["by_chance"]) == (3, 3 * 3 / 8)
    assert set(row["features"].split(", ")) == {"f0", "f1", "f2"}


def test_curves_are_overlaid_only_where_they_count_the_same_steps(runs):
    charts = curves_charts({**runs, "other": run(blobs(), Experiment("wfsam", repeats=1))})
    assert [list(chart.numbers["run"].unique()) for chart in charts] == [list(runs), ["other"]]
    assert "&lt;b&gt;stiff&lt;/b&gt;" in [trace.name for trace in charts[0].figure.data]


def test_the_pooled_ranking_has_four_blocks_for_each_data_set_and_says_that_they_are_not_independent():
    datasets = [dataclasses.replace(blobs(60, seed=n, name=str(n)), task="multilabel") for n in range(2)]
    found = compare(datasets, QUICK.changed({"repeats": 1}), ["sml-svm", "wfsam"], jobs=1)
    scores = found.pooled_scores()
    assert scores.shape == (8, 4)
    assert scores.loc[("1", "ranking_loss"), "WFSAM"] == -found.results[3].per_split("method", "ranking_loss").mean()
    ranked = ranking(scores, "WFSAM", 0.1)
    assert ranked.critical == pytest.approx(2.128 * (4 * 5 / (6 * 8)) ** 0.5, abs=1e-3)
    assert ranked.sentences()[0].startswith("Over 8 blocks, from four measures on 2 data sets")
    assert "not independent" in ranked.sentences()[-1] and "not independent" in ranks_chart(found, ranked).caption
    assert "not independent" not in " ".join(ranking(found.main_scores(), "WFSAM", 0.1).sentences())


def test_two_readings_of_one_file_are_paired_and_their_difference_is_named():
    runs = {step: run(load("wdbc", transform=step), QUICK) for step in ("none", "log")}
    gap = (runs["log"].per_split("method") - runs["none"].per_split("method")).mean()
    assert paired_differences(runs)["difference"][0] == pytest.approx(gap) != 0
    assert list(differing_settings(runs).loc["Prepare the values"]) == ["none", "log"]


def test_where_a_rival_wins_the_best_method_that_can_be_chosen_is_named_first():
    best, *others = compare([blobs()], QUICK, ["sml-svm", "dawha"], jobs=1).entrants("blobs")
    usable = next(entrant for entrant in others if entrant.kind == "method")
    behind = [entrant for entrant in (usable, *others) if entrant.mean() < best.mean()]
    sentence = _winner([dataclasses.replace(best, kind="rival"), *behind])
    assert sentence.startswith(f"Of the methods that you can choose, {usable.name} leads with {usable.mean():.3f}.")
