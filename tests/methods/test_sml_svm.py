import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logit
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from engine import Experiment, estimator, load, run
from engine.methods import steps
from engine.methods.sml_svm import METHOD, posterior


def test_the_posterior_by_hand():
    # Three positives with 1, 1 and 0 positive neighbours, and two negatives with none.
    found = posterior(np.array([1, 1, 0, 0, 0]), np.array([1, 1, 1, 0, 0]), np.array([0, 1]), k=1)
    yes, no = 4 / 7 * np.array([2 / 5, 3 / 5]), 3 / 7 * np.array([3 / 4, 1 / 4])
    np.testing.assert_allclose(found, yes / (yes + no))


def plain_self_training(X, y, source, weight, rounds=4, k=3):
    """The paper's loop, with a new SVC and a new neighbour search at every step."""
    y, weights = y.copy(), np.where(np.isnan(y), weight, 1)
    pool = np.flatnonzero(np.isnan(y))
    for number in range(rounds + 1):
        train = np.flatnonzero(~np.isnan(y))
        svm = SVC(C=2, gamma=0.1, tol=1e-5).fit(X[train], y[train], sample_weight=weights[train])
        if number == rounds:
            break
        pool = pool[np.argsort(-np.abs(svm.decision_function(X[pool])))]
        candidates, pool = np.split(pool, [math.ceil(0.2 * len(pool))])
        own = y[train][cdist(X[train], X[train]).argsort(axis=1)[:, 1 : k + 1]].sum(axis=1)
        counts = y[train][cdist(X[candidates], X[train]).argsort(axis=1)[:, :k]].sum(axis=1)
        sides = [own[y[train] == b] for b in (0, 1)]
        joint = np.array([[(len(s) + 1) * (sum(s == c) + 1) / (len(s) + k + 1) for s in sides] for c in counts])
        for i in np.argsort(-joint.max(axis=1) / joint.sum(axis=1), kind="stable")[: math.ceil(len(joint) / 2)]:
            by_neighbours, by_svm = joint[i].argmax(), svm.predict(X[candidates[[i]]])[0]
            if source != "agree" or by_neighbours == by_svm:
                y[candidates[i]] = by_svm if source == "svm" else by_neighbours
    return svm, y


@pytest.mark.parametrize(("source", "weight"), [("neighbours", 1), ("svm", 1), ("agree", 0.1)])
def test_self_training_matches_a_plain_loop(rng, source, weight):
    X, new = rng.normal(size=(120, 5)), rng.normal(size=(30, 5))
    Y = (X[:, :2] + rng.normal(size=(120, 2)) > 0.3).astype(float)
    Y[25:] = np.nan
    settings = {"rounds": 4, "C": 2, "candidates": 0.2, "source": source, "pseudo_weight": weight}
    model = estimator("sml-svm", "paper", **settings).fit(X, Y)
    for label, y in enumerate(Y.T):
        svm, completed = plain_self_training(X, y, source, weight)
        guessed = model.guesses_.step[:, label] > 0
        assert guessed.sum() > 10
        np.testing.assert_array_equal(np.where(guessed, model.guesses_.value[:, label], y), completed)
        np.testing.assert_allclose(logit(model.scores(new)[:, label]), svm.decision_function(new), atol=0.01)


def test_the_steps_show_what_each_round_went_by(rng):
    X, y = rng.normal(size=(80, 2)), np.where(np.arange(80) < 20, np.arange(80) % 2, -1)
    with steps.recording() as heard:
        model = estimator("sml-svm", "paper", rounds=3, gamma=1).fit(X, y)
    assert [(step.number, step.label) for step in heard] == [(number, 1) for number in range(4)]
    train, pool = np.arange(20), np.arange(20, 80)
    for step, (_, before) in zip(heard[1:], model.staged_scores(X), strict=False):
        farthest = pool[np.argsort(-np.abs(before[pool, 1] - 0.5))[: len(step.candidates)]]
        assert set(step.candidates) == set(farthest)
        nearest = train[cdist(X[step.candidates], X[train]).argsort(axis=1)[:, :3]]
        np.testing.assert_array_equal(step.links, np.column_stack([step.candidates.repeat(3), nearest.ravel()]))
        assert (model.guesses_.step[step.accepted, step.given] == step.number).all()
        train, pool = np.append(train, step.accepted), np.setdiff1d(pool, step.candidates)
        assert set(step.support) <= set(train)


def test_the_blend_is_the_mean_of_four_kernels(rng):
    X, new = rng.normal(size=(40, 5)), rng.normal(size=(10, 5))
    y = (X[:, 0] + rng.normal(size=40) > 0).astype(int)

    def blend(A, B):
        return np.mean([np.exp(-gamma * cdist(A, B, "sqeuclidean")) for gamma in (0.05, 0.1, 0.2, 0.4)], axis=0)

    model = estimator("sml-svm", rounds=0, widths="blend", gamma=0.1, gamma_unit="absolute", threshold="never").fit(
        X, y
    )
    expected = SVC(C=2, kernel=blend).fit(X, y).decision_function(new)
    np.testing.assert_allclose(logit(model.scores(new)[:, 1]), expected, atol=0.01)


def test_the_shape_is_two_steps_of_averaging_and_the_plain_version_does_without(rng):
    X, new = rng.normal(size=(90, 25)), rng.normal(size=(10, 25))
    Y = np.where(np.arange(90)[:, None] < 30, X[:, :2] > 0, np.nan)
    rows = normalize(np.vstack([X, new]) - X.mean(axis=0))
    near = cdist(rows, rows[:90]).argsort(axis=1)[:, :15]
    described = np.hstack([rows, rows[near].mean(axis=1)[near].mean(axis=1)])
    expected = estimator("sml-svm", shape="none").fit(described[:90], Y).scores(described[90:])
    model = estimator("sml-svm").fit(X, Y)
    np.testing.assert_allclose(model.scores(new), expected, atol=1e-3)
    assert "mean of its neighbours" in model.notes_[0]
    assert estimator("sml-svm", **METHOD.labelled_only).fit(X, Y).surroundings_ is None


def test_a_label_with_one_known_class_gets_a_constant_score_and_a_note(rng):
    Y = np.column_stack([np.arange(30) % 2, np.zeros(30)])
    Y[20:] = np.nan
    model = estimator("sml-svm").fit(X := rng.normal(size=(30, 3)), Y)
    assert np.ptp(model.scores(X)[:, 1]) == 0
    assert not model.predict(X)[:, 1].any()
    assert "constant score" in model.notes_[-1]


def test_a_round_that_accepts_nobody_changes_nothing():
    wdbc = load("wdbc")
    result = run(wdbc, Experiment("sml-svm", settings={"rounds": 20, "C": 0.01}, missing=0.8, repeats=2))
    assert result.tables["curve"]["step"].max() == 20


def test_the_papers_gamma_is_kept_where_it_leaves_no_likeness_and_a_note_says_so(rng):
    model = estimator("sml-svm", "paper").fit(100 * rng.normal(size=(30, 3)), np.arange(30) % 3 - 1)
    assert model.gammas_ == (0.1,)
    assert "no two samples are alike" in model.notes_[0]
