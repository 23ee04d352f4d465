"""With a handful of labels, every method still tells the classes apart."""

import numpy as np
import pytest

from engine import Experiment, estimator, load, run
from engine.methods import METHODS
from engine.methods.rounds import centres, is_lopsided, self_excess

public = pytest.mark.public_data


@pytest.mark.parametrize("key", METHODS)
@pytest.mark.parametrize(
    ("name", "representation"),
    [("golub", "auto"), ("golub", "features"), ("wdbc", "auto"), pytest.param("lung", "auto", marks=public)],
)
def test_three_labels_per_class_never_give_every_sample_one_class(key, representation, name):
    experiment = Experiment(key, labels_per_class=3, repeats=10, representation=representation)
    result = run(load(name), experiment, detailed=False, only=[])
    for draw in np.split(result.matrix("method").argmax(axis=1), 10):
        assert len(set(draw)) > 1
    assert result.per_split("method", "balanced_accuracy").mean() > 0.7


@pytest.mark.parametrize("key", ["sml-svm", "ssrvm"])
@pytest.mark.parametrize("threshold", ["few", "lopsided"])
def test_the_class_with_more_labels_does_not_take_every_new_sample(rng, key, threshold):
    y = np.where(np.arange(100) < 8, np.arange(100) < 2, np.arange(100) % 2)
    X = (rng.normal(size=(100, 2000)) + 0.4 * y[:, None]) / 20
    partly = np.where(np.arange(100) < 8, y, -1)
    as_fitted = estimator(key, threshold="never", rounds=0).fit(X, partly)
    assert len(set(as_fitted.predict(X[8:]))) == 1
    model = estimator(key, threshold=threshold, rounds=0).fit(X, partly)
    assert model.score(X[8:], y[8:]) > 0.9
    assert any("re-centred" in note for note in model.notes_)


def test_the_parts_of_the_threshold_by_hand():
    known, positive = np.array([[1.0], [2], [3], [6]]), np.array([[False], [False], [False], [True]])
    assert centres(known, positive, np.zeros((0, 1))) == 4
    assert centres(known, positive, np.ones((50, 1))) == (4 * 4 + 2 * 1) / 6
    excess = self_excess(np.array([[0.0], [1], [3]]), np.array([0, 0, 1]), (1.0,))
    np.testing.assert_allclose(1 - excess, [np.exp(-1), np.exp(-1), (np.exp(-9) + np.exp(-4)) / 2], atol=1e-6)
    assert is_lopsided(np.repeat([0, 1], [90, 10]), np.array([0, 1]))
    assert not is_lopsided(np.repeat([0, 1], [90, 10]), np.array([0, 0, 0, 1]))
