import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import AffinityPropagation
from sklearn.metrics import mutual_info_score

from engine import estimator
from engine.methods import steps
from engine.methods.clusters import expected_surprise, label_probabilities
from engine.methods.wfsam import fill_from_clusters

nan = np.nan


def test_a_gap_follows_the_nearer_members_of_its_own_cluster():
    X = np.array([[0.0], [0.1], [3], [3.1], [0.05], [0.06]])
    Y = np.array([[nan, 0], [1, nan], [0, 1], [nan, 1], [0, 1], [0, 1]])
    filled = fill_from_clusters(X, Y, np.array([0, 0, 0, 0, 1, 1]), True, 0)
    assert (filled[0, 0], filled[3, 0]) == (1, 0)


def test_a_cluster_that_knows_nothing_draws_from_the_labels_frequency():
    Y = np.append(np.arange(100) < 20, np.full(1000, nan))[:, None]
    filled = fill_from_clusters(np.arange(1100.0)[:, None], Y, np.arange(1100), True, 0)
    assert abs(filled[100:].mean() - 0.2) < 0.04


@given(st.integers(0, 1000), st.floats(0.1, 0.9))
def test_filling_leaves_no_gap_and_no_known_entry_changed(seed, hidden):
    rng = np.random.default_rng(seed)
    X, clusters = rng.normal(size=(30, 2)), rng.integers(4, size=30)
    Y = np.where(rng.random((30, 3)) < hidden, nan, rng.integers(2, size=(30, 3)))
    for filled in (fill_from_clusters(X, Y, clusters, True, seed), label_probabilities(X, Y, clusters, True)):
        assert ((filled >= 0) & (filled <= 1)).all()
        np.testing.assert_array_equal(filled[~np.isnan(Y)], Y[~np.isnan(Y)])


def test_all_rows_solved_at_once_match_one_row_at_a_time(rng):
    known = rng.random((300, 4)) < 0.7
    R = known * (rng.normal(size=(300, 1)) + rng.normal(size=(300, 4))) / 4
    S = R.T @ R / (known.T.astype(int) @ known + 20)
    by_row = [
        S[:, k] @ np.linalg.solve(S[np.ix_(k, k)] + 0.02 * np.eye(k.sum()), r[k]) for r, k in zip(R, known, strict=True)
    ]
    np.testing.assert_allclose(expected_surprise(R, known), by_row, atol=1e-4)


def test_a_label_that_always_comes_with_another_is_filled_from_it(rng):
    twins = np.tile(rng.integers(2, size=(300, 1)), 2).astype(float)
    Y = twins.copy()
    Y[:100, 1] = nan
    probabilities = label_probabilities(rng.normal(size=(300, 2)), Y, rng.integers(5, size=300), True)
    assert np.mean((probabilities[:100, 1] > 0.5) == twins[:100, 1]) > 0.95


def plain_wfsam(X, Y, new, k=10):
    """The paper, an entry at a time. It never has to draw: every cluster here knows something of every label."""
    typical, Y, labels = np.median(pdist(X, "sqeuclidean")), Y.copy(), range(Y.shape[1])
    clusters = AffinityPropagation(damping=0.9, preference=-typical, random_state=0).fit_predict(X)
    for i in sorted(range(len(X)), key=lambda i: np.isnan(Y[i]).sum()):
        for label in np.flatnonzero(np.isnan(Y[i])):
            mates = np.flatnonzero((clusters == clusters[i]) & ~np.isnan(Y[:, label]))
            Y[i, label] = sum(np.exp(-sum((X[i] - X[j]) ** 2) / typical) * (2 * Y[j, label] - 1) for j in mates) > 0
    levels = X.argsort(axis=0).argsort(axis=0) * 5 // len(X)
    information = np.array([sum(y.mean() * mutual_info_score(f, y) for y in Y.T) for f in levels.T])
    kept = np.argsort(-information)[: round(0.3 * X.shape[1])]
    own = Y[cdist(X[:, kept], X[:, kept]).argsort(axis=1)[:, 1 : k + 1]].sum(axis=1)
    counts = Y[cdist(new[:, kept], X[:, kept]).argsort(axis=1)[:, :k]].sum(axis=1)

    def chance(label, count):
        sides = [own[Y[:, label] == b, label] for b in (0, 1)]
        no, yes = ((len(side) + 1) * (sum(side == count) + 1) / (len(side) + k + 1) for side in sides)
        return yes / (no + yes)

    return Y, information, kept, [[chance(label, row[label]) for label in labels] for row in counts]


def test_the_paper_preset_matches_a_plain_version_and_reports_its_steps(rng):
    X, new = np.split(3 * rng.normal(size=(5, 10))[np.arange(170) % 5] + rng.normal(size=(170, 10)), [150])
    Y = np.where(rng.random((150, 3)) < 0.4, nan, X[:, :3] > np.median(X[:, :3], axis=0))
    filled, information, kept, scores = plain_wfsam(X, Y, new)
    with steps.recording() as heard:
        model = estimator("wfsam", "paper").fit(X, Y)
    np.testing.assert_array_equal(model.transduction_, filled)
    np.testing.assert_allclose(model.feature_importances_, information, atol=1e-6)
    np.testing.assert_allclose(model.scores(new), scores)
    np.testing.assert_array_equal(heard[1].filled, filled)
    np.testing.assert_array_equal(heard[2].kept, kept)
    assert len(set(heard[0].clusters)) == 5 and not model.notes_


def test_the_papers_plain_version_is_not_turned_round_by_having_fewer_samples_than_neighbours(rng):
    y = np.arange(60) % 2
    X = rng.normal(size=(60, 10)) + 3 * y[:, None]
    plain = estimator("wfsam", "paper").set_params(gaps="no").fit(X, np.where(np.arange(60) < 6, y, -1))
    assert plain.score(X[6:], y[6:]) > 0.9
