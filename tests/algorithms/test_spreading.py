import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from engine.algorithms.spreading import links_by_angle, spread_labels


def seeds(y):
    return (y[:, None] == np.arange(y.max() + 1)).astype(float)


def plain_scores(points, Y, k, alpha):
    """One member's scores, by the closed form."""
    D = cdist(points, points) + np.diag(np.full(len(points), np.inf))
    W = np.exp(-(D**2) / (2 * pdist(points).mean() ** 2)) * (D.argsort(axis=1).argsort(axis=1) < k)
    W = np.maximum(W, W.T)
    S = W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))
    return np.linalg.solve(np.eye(len(points)) - alpha * S, Y)


@pytest.mark.parametrize(("labelled", "drawn", "k", "alpha"), [(0.5, 1, 5, 0.2), (0.1, 1, 3, 0.99), (0.9, 0.1, 4, 0.6)])
def test_votes_match_the_closed_form(rng, labelled, drawn, k, alpha):
    points = rng.normal(size=(200, 4))
    y = np.where(rng.random(200) < labelled, points[:, :3].argmax(axis=1), -1)
    counts = np.where(y < 0, 1, rng.poisson(drawn, (4, 200)))
    for count, vote in zip(counts, spread_labels(points, seeds(y), counts, k, alpha), strict=True):
        assert (vote[count == 0] == -1).all()
        F, vote = plain_scores(points[count > 0], (count[:, None] * seeds(y))[count > 0], k, alpha), vote[count > 0]
        np.testing.assert_array_equal(vote == -1, F.max(axis=1) == 0)
        assert (F[np.arange(len(F)), vote] >= 0.98 * F.max(axis=1)).all()  # only a near tie may differ


def test_members_are_independent_of_the_blocks_they_are_solved_in(rng, request):
    points, counts = rng.normal(size=(80, 3)), rng.poisson(1, (5, 80))
    Y = seeds(np.where(np.arange(80) % 2, points[:, 0] > 0, -1))
    together = spread_labels(points, Y, counts, 4, 0.2)
    request.getfixturevalue("small_blocks")
    np.testing.assert_array_equal(spread_labels(points, Y, counts, 4, 0.2), together)


def test_a_label_travels_along_a_chain_but_not_to_an_island():
    chain = np.arange(30.0) ** 1.1
    points, y = np.append(chain, [500, 501, 503])[:, None], np.append(1, np.full(32, -1))
    assert spread_labels(points, seeds(y), np.ones((1, 33), int), 1, 0.2).tolist() == [[1] * 30 + [-1] * 3]


def test_a_label_counts_as_often_as_it_was_drawn():
    counts = np.array([[2, 1, 1], [1, 1, 2], [0, 1, 1], [0, 1, 0]])
    votes = spread_labels(np.array([[-1.0], [0], [1]]), seeds(np.array([0, -1, 1])), counts, 2, 0.2)
    assert votes[:, 1].tolist() == [0, 1, 1, -1]


def test_a_faint_row_is_linked_to_those_that_point_its_way():
    points = np.array([[9, 0, 0], [0, 1, 0], [0, 0, 0.01]], np.float32)
    links = links_by_angle(np.array([[3e-17, 1e-17, 0]], np.float32), points, 2)
    np.testing.assert_allclose(links.toarray(), [[0.75, 0.25, 0]], atol=1e-5)
