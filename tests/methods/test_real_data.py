"""Scores on real data that a change must not lose. docs/reproduction.md has the full figures."""

import json

import pytest

from engine import load
from engine.algorithms.mlknn import mlknn
from engine.cli import main
from engine.evaluation.metrics import score

public = pytest.mark.public_data
HPYLORI = "hpylori --method ssrvm --test-size 0.2"


@pytest.fixture
def scored(capsys):
    def scored(command):
        assert main(["run", *command.split(), "--json"]) == 0
        metrics = json.loads(capsys.readouterr().out)["metrics"]
        metric = "accuracy" if "accuracy" in metrics["method"] else "average_precision"
        return {model: own[metric]["mean"] for model, own in metrics.items()}

    return scored


def test_ml_knn_gives_its_published_figures_on_yeast():
    yeast = load("yeast")
    found = score(yeast.Y[yeast.test], mlknn(yeast.X[~yeast.test], yeast.Y[~yeast.test], yeast.X[yeast.test]), True)
    assert found["coverage"] == pytest.approx(6.41, abs=0.005)
    others = [found[name] for name in ("hamming_loss", "one_error", "ranking_loss", "average_precision")]
    assert others == pytest.approx([0.198, 0.234, 0.172, 0.758], abs=0.001)


@pytest.mark.parametrize(
    ("command", "least"),
    [
        ("yeast --method wfsam --split given --missing 0", 0.75),
        ("golub --method dawha", 0.92),
        ("wdbc --method ssrvm --missing 0.9", 0.90),
        ("corel --method msemil --preset paper --test-size 0.5 --repeats 1", 0.55),
        ("corel --method msemil --test-size 0.5 --repeats 1", 0.72),
        pytest.param(f"{HPYLORI} --missing 0", 0.757, marks=public),
        pytest.param(f"{HPYLORI} --missing 0.8", 0.73, marks=public),
        pytest.param("lung --method dawha", 0.96, marks=public),
    ],
)
def test_a_method_reaches_its_score(scored, command, least):
    assert scored(command)["method"] >= least


@pytest.mark.parametrize(
    ("command", "least", "gain"),
    [
        ("yeast --method sml-svm --preset paper --split given --missing 0.9 --repeats 10", 0.67, 0.01),
        pytest.param(
            f"{HPYLORI} --missing 0.8 --repeats 10 --set prior=sparse --set rounds=6", 0.68, 0.005, marks=public
        ),
    ],
)
def test_self_training_beats_labelled_only(scored, command, least, gain):
    scores = scored(command)
    assert scores["method"] >= max(least, scores["labelled-only"] + gain)


@public
def test_breast_is_hard_so_a_high_score_would_mean_a_leak(scored):
    assert 0.60 < scored("breast --method dawha --repeats 10")["method"] < 0.76
