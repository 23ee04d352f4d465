import numpy as np
import pytest
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel

from engine import cache
from engine.algorithms import landmarks
from engine.algorithms.kernels import Kernel, KernelLogistic, kernel_ridge


@pytest.fixture(params=["exact", "landmarks"])
def tolerance(request, monkeypatch):
    cache.clear()  # the limits are in no key
    if request.param == "landmarks":
        for name in ("EXACT_ROWS", "FEWEST", "MOST"):
            monkeypatch.setattr(landmarks, name, 100)
    yield 0.02 if request.param == "exact" else 0.1
    cache.clear()


def test_ridge_matches_scikit_learn_with_each_labels_own_weights(rng, tolerance):
    X, new = rng.normal(size=(200, 2)), rng.normal(size=(30, 2))
    Y, costs = (X + rng.normal(size=(200, 2)) > 0).astype(float), rng.choice([0, 0.3, 1.5], (200, 2))
    rows, weights, means = kernel_ridge(X, Y, costs, 0.5)
    found = rbf_kernel(new, X[rows], 0.5) @ weights + means
    for y, cost, ours in zip(Y.T, costs.T, found.T, strict=True):
        mean = np.average(y, weights=cost)
        peer = KernelRidge(kernel="rbf", gamma=0.5).fit(X, y - mean, sample_weight=cost)
        np.testing.assert_allclose(ours, peer.predict(new) + mean, atol=tolerance)


def test_logistic_regression_matches_scikit_learn_as_samples_join(rng, tolerance):
    X = rng.normal(size=(200, 2))
    y = (X[:, 0] + rng.normal(size=200) > 0.5).astype(float)
    values, vectors = np.linalg.eigh(rbf_kernel(X, gamma=0.3) + 1)
    features = vectors * np.sqrt(np.maximum(values, 0))
    model = KernelLogistic(Kernel(X, y[:, None], 0.3), variance=30)
    for train in (np.arange(40), np.arange(150)):
        peer = LogisticRegression(C=30, fit_intercept=False, solver="newton-cg").fit(features[train], y[train])
        np.testing.assert_allclose(model.fit(train, y[train])[0], expit(features @ peer.coef_[0]), atol=tolerance)
