import numpy as np
import pytest
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.class_weight import compute_sample_weight

from engine.algorithms import learners
from engine.algorithms.learners import (
    balanced_sample,
    fit_kernel_ridge,
    fit_logistic,
    fit_mixture,
    left_out_predictions,
)


def blobs(sizes, apart=1.5):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(0).normal(size=(len(y), 4)) + apart * np.eye(4)[y], y


@pytest.mark.parametrize("sizes", [(30, 8), (30, 8, 15)])
def test_logistic_regression_is_scikit_learns_balanced_one(sizes):
    X, y = blobs(sizes)
    expected = LogisticRegression(class_weight="balanced").fit(X, y).predict_proba(X)
    np.testing.assert_allclose(softmax(fit_logistic(X, y, 1.0)(X), axis=1), expected, atol=0.01)


def test_kernel_ridge_and_its_left_out_predictions_match_refitting():
    X, y = blobs((20, 8, 12))
    model, weights = fit_kernel_ridge(X, y, 1.0), compute_sample_weight("balanced", y)
    K = 1 + rbf_kernel(X, gamma=model.gamma)

    def outputs(rows):
        peer = KernelRidge(alpha=learners.RIDGE, kernel="precomputed")
        return peer.fit(K[np.ix_(rows, rows)], np.eye(3)[y[rows]], weights[rows]).predict(K[:, rows])

    everyone = np.arange(len(y))
    np.testing.assert_allclose(model(X), learners.SHARPNESS * outputs(everyone), atol=1e-4)
    assert list(left_out_predictions(X, y)) == [outputs(np.delete(everyone, row))[row].argmax() for row in everyone]


def test_with_every_label_the_mixture_is_shrunk_discriminant_analysis():
    X, y = blobs((30, 8, 15))
    expected = LinearDiscriminantAnalysis("lsqr", learners.SHRINKAGE).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(softmax(fit_mixture(X, y, 2.0)(X), axis=1), expected, atol=1e-8)


def test_unlabelled_rows_move_the_mixtures_border_into_the_gap():
    X = np.append([-3.5, -3.0, 1.0, 1.5], np.random.default_rng(0).normal(np.repeat([-2, 2], 200), 0.5))[:, None]
    y = np.append([0, 0, 1, 1], np.full(400, -1))

    def border(model):
        return float((-np.diff(model.intercepts) / np.diff(model.slopes[0]))[0])

    assert border(fit_mixture(X[:4], y[:4], 20.0)) == pytest.approx(-1)
    assert border(fit_mixture(X, y, 20.0)) == pytest.approx(0, abs=0.15)


def test_a_balanced_sample_keeps_all_of_a_rare_class():
    y = np.repeat([-1, 0, 1, 2], [50, 100, 3, 100])
    assert list(np.bincount(y[balanced_sample(y, 43)])) == [20, 3, 20]
