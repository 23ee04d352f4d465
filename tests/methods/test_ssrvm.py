import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.special import expit
from sklearn.cluster import AffinityPropagation
from sklearn.metrics.pairwise import rbf_kernel

from engine import estimator
from engine.algorithms.distances import rbf
from engine.algorithms.rvm import fit_rvm
from engine.methods import steps
from engine.methods.ssrvm import cluster_labels, renyi_entropy, search_tau

nan = np.nan


def test_the_entropy_by_hand():
    np.testing.assert_allclose(renyi_entropy(np.array([0, 0.25, 0.5, 1])), [0, 3 - np.log2(5), 1, 0])


@pytest.mark.parametrize(("tau", "mixed"), [(0.5, 1), (0.75, 1), (0.8, nan)])
def test_a_cluster_lends_its_class_only_if_it_is_pure_enough(tau, mixed):
    clusters = np.array([0, 0, 0, 0, 0, 1, 1, 2, 2, 2, 3])
    y = np.array([1, 1, 1, 0, nan, 0, nan, 1, 0, nan, nan])
    np.testing.assert_array_equal(cluster_labels(clusters, y, tau)[np.isnan(y)], [mixed, 0, nan, nan])


def test_the_search_for_tau_shuts_out_mixed_clusters(rng):
    clusters = np.repeat(np.arange(10), 100)
    y = np.where(clusters < 5, clusters % 2, rng.integers(2, size=1000)).astype(float)
    assert search_tau(clusters, y, rng) >= 0.75


def plain_ssrvm(X, y, gamma, order, tau=0.7, rounds=4):
    """The paper's loop, a sample at a time. Of our code it takes only the RVM, which test_rvm.py checks."""
    preference = -np.median(pdist(X, "sqeuclidean"))
    clusters = AffinityPropagation(damping=0.9, preference=preference, random_state=0).fit_predict(X)
    lent = {}
    for cluster in set(clusters):
        labels = list(y[(clusters == cluster) & (y >= 0)])
        for label in (0, 1):
            if labels and labels.count(label) >= tau * len(labels):
                lent[cluster] = label
    train = list(np.random.default_rng([0, 0]).permutation(np.flatnonzero(y >= 0)))
    y, batch, rvm, joined = y.copy(), math.ceil(0.05 * sum(y < 0)), None, []
    for _ in range(rounds + 1):
        rvm = fit_rvm(rbf(X[train], X[train], gamma), y[train], start=rvm)
        p = expit(rvm.logit(rbf_kernel(X, X[train][rvm.active], gamma)))
        agreed = [i for i in range(len(X)) if y[i] < 0 and lent.get(clusters[i]) == round(p[i])]
        agreed.sort(key=lambda i: -math.log2(p[i] ** 2 + (1 - p[i]) ** 2), reverse=order == "uncertain")
        joined.append({i: round(p[i]) for i in agreed[:batch]})
        for i, label in joined[-1].items():
            y[i] = label
            train.append(i)
    return p, joined[:rounds]


@pytest.mark.parametrize("order", ["uncertain", "confident"])
def test_the_paper_preset_matches_a_plain_loop_and_reports_its_steps(rng, order):
    truth = np.arange(200) % 2
    X = rng.normal(size=(200, 3)) + truth[:, None]
    y = np.where(np.arange(200) < 60, truth, -1)
    with steps.recording() as heard:
        model = estimator("ssrvm", "paper", rounds=4, tau=0.7, order=order).fit(X, y)
    assert model.gammas_ == pytest.approx([1 / np.median(pdist(X, "sqeuclidean"))], rel=1e-5)
    p, joined = plain_ssrvm(X, y, *model.gammas_, order)
    assert [dict(zip(step.accepted, step.given, strict=True)) for step in heard[1:]] == joined
    assert [(model.guesses_.step == number).sum() for number in range(1, 5)] == [7] * 4
    np.testing.assert_allclose(model.scores(X)[:, 1], p, atol=1e-3)
    assert {step.label for step in heard} == {1} and not model.notes_


def test_with_no_relevance_vector_the_paper_gives_a_constant_and_says_so(rng):
    X = np.tile(rng.normal(size=(10, 3)), (2, 1))  # each point is in both classes
    model = estimator("ssrvm", "paper", rounds=0).fit(X, np.arange(20) // 10)
    assert np.ptp(model.scores(X)[:, 1]) == 0
    assert "relevance vector" in model.notes_[0]
