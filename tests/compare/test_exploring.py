"""Which settings matter. `python -m benchmarks.exploring` counts the hits and false alarms over 20 seeds."""

import dataclasses

import numpy as np
import pytest
from scipy.stats import f_oneway

from benchmarks.exploring import Idle, Planted, explored, registered
from engine import Experiment, HalflabelError, run, sweep, verdict
from engine.comparison import importance
from engine.comparison.conclusions import what_matters
from engine.comparison.sweep import parse_vary
from engine.methods import METHODS
from engine.reporting.charts.comparisons.exploration import curves_chart, leading, lines_chart, shares_chart

from ..made_up import made_up
from .helpers import blobs

QUICK = Experiment("sml-svm", settings={"rounds": 0}, repeats=2)


def test_the_two_settings_that_matter_are_found_with_their_shapes():
    with registered(Planted):
        found = explored(seed=100)
        table = found.importance()
        assert set(table["setting"][:2]) == set(table.query("matters")["setting"]) == {"rise", "peak"}
        assert table["share"].is_monotonic_decreasing and 0.7 < table["share"].sum() <= 1
        tops = {effect.setting: max(effect.curve, key=effect.curve.get) for effect in found.effects}
        assert tops["rise"] >= 0.8 and 0.4 <= tops["peak"] <= 0.6
        assert what_matters(found)[0] in {
            f"Only “{a}” and “{b}” clearly matter here." for a, b in (("Rise", "Peak"), ("Peak", "Rise"))
        }
        assert found.scored[0] in found.like_best and found.scored[-1] not in found.like_best

        effects = leading(found, everything=False)
        assert sorted(shares_chart(found).figure.data[0].x) == sorted(table["share"][:2])
        assert len(curves_chart(found, effects).figure.data) == 3 * len(effects) == 12
        (lines,) = lines_chart(found, effects).figure.data
        clicked = {name: values[0] for name, values in parse_vary(lines.customdata[7].split(";")).items()}
        picked = found.experiment.changed(clicked)
        assert picked == found.scored[7].result.experiment
        assert lines.dimensions[-1].values[7] == found.scored[7].result.per_split("method").mean()


def test_settings_that_only_suit_these_test_samples_are_not_said_to_matter():
    with registered(Idle):
        found = explored(seed=100, points=40)
        assert found.effects[0].share > 0.1 and not found.importance()["matters"].any()
        assert what_matters(found)[0].startswith("No setting clearly matters")
        assert what_matters(found)[1].startswith("Nothing beats the recommended settings by more than chance")


def test_a_setting_of_words_gets_the_p_of_a_one_way_anova(rng):
    scaling = METHODS["dawha"].scaling
    words = rng.choice(list(scaling.words), 40)
    y = rng.normal(size=40) + (words == "none")
    test = importance._test(importance._basis(scaling, words.tolist()), [], y - y.mean())
    assert test.p == pytest.approx(f_oneway(*(y[words == word] for word in scaling.words)).pvalue)
    assert test.smoother @ y + y.mean() == pytest.approx([y[words == word].mean() for word in words])


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_the_draws_cover_every_slider_evenly(method):
    drawn = importance.spread(list(method.parameters.values()), 60, seed=1)
    for name, parameter in method.parameters.items():
        counts = [sum(setting[name] == option for setting in drawn) for option in parameter.options]
        assert min(counts) >= 1 and max(counts) - min(counts) <= 3, name


def test_an_exploration_starts_from_the_experiment_and_has_the_numbers_of_single_runs():
    found = sweep(blobs(), QUICK, explore=4, jobs=1)
    assert found.size == 4 and "rounds" not in found.vary and found.start is found.points[0]
    single = run(blobs(), QUICK.changed(found.points[3].setting))
    assert found.points[3].result.per_split("method").equals(single.per_split("method"))
    assert not found.importance()["matters"].any() and "takes 12" in what_matters(found)[0]


@pytest.mark.parametrize(
    ("experiment", "options", "message"),
    [
        (QUICK, {"explore": 1}, "from 2 to 2,000"),
        (QUICK, {"explore": 10**9}, "from 2 to 2,000"),
        (QUICK, {"explore": 20, "vary": {"C": [1]}}, "not both"),
        (Experiment("sml-svm", "tuned"), {"explore": 20}, "another preset"),
    ],
)
def test_an_exploration_that_cannot_be_meant_is_refused(experiment, options, message):
    with pytest.raises(HalflabelError, match=message):
        sweep(blobs(), experiment, **options)


@pytest.mark.parametrize("split", ["random", "given", "pool"])
def test_a_picked_setting_is_scored_on_splits_that_no_sweep_has_seen(split):
    data, picked = made_up(), QUICK.changed({"split": split, "missing": 0.5, "picked": True})
    searched = sweep(data, picked, {"rounds": [0]}, jobs=1).results[0]
    fresh = run(data, picked, detailed=False)
    assert set(fresh.tables["splits"]["key"]).isdisjoint(searched.tables["splits"]["key"])
    assert "picked by their test scores" in verdict(fresh).caution and "picked" not in verdict(searched).caution
    assert not dataclasses.replace(picked, settings={}).picked


def test_points_on_other_test_samples_are_not_paired():
    assert sweep(blobs(), QUICK, {"test_size": [0.2, 0.4]}, jobs=1).like_best == []
    found = sweep(blobs(200, gap=2), QUICK.changed({"repeats": 5}), {"gamma": [0.5, 1, 1000]}, jobs=1)
    assert np.array_equal(sorted(point.setting["gamma"] for point in found.like_best), [0.5, 1])
