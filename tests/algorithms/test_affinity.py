import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import AffinityPropagation
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from engine.algorithms import affinity
from engine.algorithms.affinity import affinity_propagation
from engine.algorithms.distances import nearest


@pytest.mark.parametrize(("features", "damping", "preference"), [(2, 0.9, 0.5), (20, 0.7, 0.5), (5, 0.9, 0.05)])
def test_clusters_are_those_of_scikit_learn(rng, features, damping, preference):
    X = rng.normal(size=(250, features))
    value = np.quantile(-pdist(X, "sqeuclidean"), preference)
    peer = AffinityPropagation(damping=damping, preference=value, max_iter=300, random_state=0).fit(X)
    ours = affinity_propagation(X, damping, preference)
    assert ours.converged and not ours.approximate
    assert len(ours.exemplars) == len(peer.cluster_centers_indices_) > 3
    assert adjusted_rand_score(ours.labels, peer.labels_) == 1


def test_the_messages_left_out_change_nothing(rng):
    X, own = rng.normal(size=(200, 2)), np.arange(200)
    messages = affinity._Messages(*nearest(X, X, 200, skip_self=True), -8.0, 0.8)
    S = -cdist(X, X, "sqeuclidean")
    S[own, own] = messages.s[messages.starts]
    R, A = np.zeros((2, 200, 200))
    for _ in range(25):
        value = A + S
        second, best = np.sort(value, axis=1)[:, -2:].T
        R = 0.8 * R + 0.2 * (S - np.where(value == best[:, None], second[:, None], best[:, None]))
        support = np.where(np.eye(200), R, np.maximum(R, 0))
        offer = support.sum(axis=0) - support
        A = 0.8 * A + 0.2 * np.where(np.eye(200), offer, np.minimum(offer, 0))
        np.testing.assert_allclose(messages.exchange()[0], (R + A).diagonal(), atol=2e-3)
    assert 17 * 200 < len(messages.s) < 200 * 200  # it had to widen, and still left some out


def test_copies_of_rows_do_not_change_the_clusters(rng):
    X, truth = make_blobs(90, 5, centers=3, random_state=0)
    rows = rng.permutation(np.repeat(np.arange(90), rng.integers(1, 30, 90)))
    found = affinity_propagation(X[rows])
    assert adjusted_rand_score(found.labels, truth[rows]) == 1
    np.testing.assert_array_equal(found.labels[found.exemplars], [0, 1, 2])


def test_many_rows_are_clustered_approximately_and_say_so(monkeypatch):
    monkeypatch.setattr(affinity, "EXACT_ROWS", 500)
    X, truth = make_blobs(800, 10, centers=8, random_state=1)
    found = affinity_propagation(X)
    assert found.approximate and not affinity_propagation(X, approximate=False).approximate
    assert adjusted_rand_score(found.labels, truth) == 1


def test_ten_thousand_rows_are_all_clustered():
    """A sample of them gives about half as many clusters as scikit-learn does."""
    found = affinity_propagation(make_blobs(10_000, 20, centers=60, cluster_std=2, random_state=0)[0])
    assert not found.sampled and len(found.exemplars) > 100


def test_a_higher_preference_gives_more_clusters_in_any_unit(rng):
    X = rng.normal(size=(150, 4))
    few, some, many = (len(affinity_propagation(X, preference=q).exemplars) for q in (0, 0.5, 1))
    assert few < some < many
    for unit in (1e-30, 1e30):
        np.testing.assert_array_equal(affinity_propagation(X * unit).labels, affinity_propagation(X).labels)


@pytest.mark.parametrize("value", [1e3, 1e300])
def test_one_outlier_leaves_the_other_clusters_alone(value):
    X, truth = make_blobs(90, 5, centers=3, random_state=0)
    X[0, 0], truth[0] = value, 3
    assert adjusted_rand_score(affinity_propagation(X).labels, truth) == 1


def test_messages_that_never_settle_still_give_clusters(rng):
    X = rng.normal(size=(200, 2))
    found = affinity_propagation(X, damping=0.0)
    assert not found.converged
    assert 3 < len(found.exemplars) < 100
    np.testing.assert_array_equal(found.labels, cdist(X, X[found.exemplars]).argmin(axis=1))
