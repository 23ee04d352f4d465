"""Our two SVM solvers, against libsvm."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from engine.algorithms.landmarks import FEWEST, LandmarkSvms, choose_landmarks
from engine.algorithms.svm.active_set import solve_svm


def started_on_40(K, signs, costs):
    svc = SVC(kernel="precomputed").fit(K[:40, :40], signs[:40], sample_weight=costs[:40])
    weights = np.zeros(len(K))
    weights[svc.support_] = svc.dual_coef_[0]
    return solve_svm(K, signs, costs, weights, K @ weights + svc.intercept_)


@pytest.mark.parametrize("C", [1, 10, 100])
def test_a_warm_start_reaches_the_optimum(rng, C):
    X = rng.normal(size=(50, 12))
    K, signs, costs = rbf_kernel(X), np.sign(X[:, 0] + rng.normal(size=50)), C * rng.uniform(0.5, 1, 50)
    weights, bias = started_on_40(K, signs, costs)
    expected = SVC(kernel="precomputed", tol=1e-7).fit(K, signs, sample_weight=costs).decision_function(K)
    np.testing.assert_allclose(K @ weights + bias, expected, atol=1e-3)


def test_a_singular_system_is_handed_back():
    signs = np.array([1.0, -1])
    assert solve_svm(np.ones((2, 2)), signs, np.ones(2), np.zeros(2), np.zeros(2)) is None


def test_landmarks_give_nearly_the_exact_margins_for_each_label_with_its_gaps(rng):
    X = rng.normal(size=(900, 3))
    Y = (X[:, :2] ** 2 + 0.3 * rng.normal(size=(900, 2)) > 0.7).astype(float)
    Y[rng.random(Y.shape) < 0.3] = np.nan
    rows, costs = np.arange(150), np.where(np.isnan(Y), 0, 2.0)
    svms = LandmarkSvms(rbf_kernel(X, X[rows], gamma=0.3).astype(np.float32), rows, costs)
    svms.fit(Y, costs)
    for y, margins in zip(Y.T, svms.margins().T, strict=True):
        exact = SVC(C=2, gamma=0.3).fit(X[y >= 0], y[y >= 0]).decision_function(X)
        assert np.abs(margins - exact).mean() < 0.15
        assert np.mean((margins > 0) == (exact > 0)) > 0.97


def test_a_rare_class_has_landmarks():
    Y = np.eye(2)[(np.arange(200_000) < 3).astype(int)]
    rows = choose_landmarks(Y)
    assert len(rows) == FEWEST
    assert Y[rows, 1].sum() == 3
