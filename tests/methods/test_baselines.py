"""The plain baselines are what a good statistician would fit."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.svm import SVC

from benchmarks.few_labels import with_large_classes
from engine import Experiment, load, run
from engine.evaluation.inputs.preprocessing import preprocess
from engine.methods.baselines.linear import Linear, best_penalty
from engine.methods.baselines.standard import PlainSvm

from ..made_up import made_up


def scored(data, metric=None, **options):
    experiment = Experiment("wfsam", representation="features", **options)
    result = run(data, experiment, detailed=False, only=["linear", "standard", "no-skill"])
    return {model: result.per_split(model, metric).mean() for model in result.models}


@pytest.mark.parametrize(("classes", "features"), [(2, 5), (3, 400)])
def test_with_few_labels_linear_is_scikit_learns_balanced_regression(classes, features):
    data = made_up(classes=classes, features=features)
    X, y = data.X, data.Y.argmax(axis=1)
    expected = LogisticRegression(class_weight="balanced", tol=1e-8).fit(X[:35], y[:35]).predict_proba(X[35:])
    np.testing.assert_allclose(Linear().fit(X[:35], y[:35]).scores(X[35:]), expected, atol=0.005)


def test_each_of_several_labels_is_a_regression_on_its_known_entries(rng):
    data = made_up("multilabel")
    X, Y = data.X, np.where(rng.random(data.Y.shape) < 0.2, np.nan, data.Y)
    Y[:, 3] = 0
    scores, penalty = Linear().fit(X, Y).scores(X), best_penalty(X, Y)
    for y, ours in zip(Y.T[:3], scores.T, strict=False):
        known, share = ~np.isnan(y), np.nanmean(y)
        peer = LogisticRegression(C=1 / (penalty * share * (1 - share)), tol=1e-8).fit(X[known], y[known])
        np.testing.assert_allclose(ours, peer.predict_proba(X)[:, 1], atol=0.005)
    assert scores[:, 3].max() < 0.02


def test_the_penalty_is_the_best_for_left_out_samples():
    data = made_up(n=24, signal=1.5)

    def score(penalty):
        return cross_val_score(
            Ridge(penalty), data.X, data.Y, cv=LeaveOneOut(), scoring="neg_mean_squared_error"
        ).mean()

    best = best_penalty(data.X, data.Y)
    assert score(best) > max(score(best / 3.2), score(best * 3.2))


def test_standard_is_scikit_learns_balanced_svm(rng):
    y = (np.arange(90) % 4 == 0).astype(int)
    model = PlainSvm().fit(X := rng.normal(size=(90, 4)) + y[:, None], y)
    peer = SVC(C=10, gamma=model.gamma_, class_weight="balanced").fit(X, y)
    np.testing.assert_allclose(model.scores(X)[:, 1], 1 / (1 + np.exp(-peer.decision_function(X))), atol=0.005)


def test_genes_keep_their_spreads_but_features_in_mixed_units_are_standardised(rng):
    X, rows = rng.normal(5, 1, (400, 100)) * np.repeat([1, 3], [60, 40]), np.arange(400)
    X[:, 0] *= 1000  # one column in another unit
    sd = preprocess(X, rows, "by-unit").std(axis=0)
    np.testing.assert_allclose(np.array([sd[0], sd[60:].mean()]) / sd[1:60].mean(), [6, 3], rtol=0.1)
    X[:, :20] *= 1000
    for mixed in (X, X[:, 50:70]):
        np.testing.assert_allclose(preprocess(mixed, rows, "by-unit").std(axis=0), 1)


def test_both_beat_guessing_on_yeast():
    scores = scored(load("yeast"), missing=0.9, hide="samples", repeats=2)
    assert min(scores["linear"], scores["standard"]) > scores["no-skill"] + 0.015


def test_both_learn_leukaemia_types_from_three_labels():
    scores = scored(load("golub"), "macro_f1", labels_per_class=3, split="pool", repeats=10)
    assert min(scores["linear"], scores["standard"]) > 0.87


@pytest.mark.public_data
@pytest.mark.parametrize(("name", "least"), [("pbmc3k", 0.78), ("pbmc-chemistries", 0.69)])
def test_linear_does_not_drown_in_quiet_genes(name, least):
    data = with_large_classes(load(name), 3)  # as in the few-labels table
    assert scored(data, "macro_f1", labels_per_class=3, split="pool", repeats=10)["linear"] > least
