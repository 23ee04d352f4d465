import numpy as np
import pytest
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.preprocessing import minmax_scale

from engine import estimator
from engine.algorithms import elm
from engine.algorithms.elm import ElmKernel, fit_kernel_elm, fit_sigmoid_elm
from engine.algorithms.relieff import relieff
from engine.methods import steps
from engine.methods.dawha import diversity, harmonic_score


@pytest.mark.parametrize(
    ("kind", "peer"),
    [
        ("rbf", {"kernel": "rbf", "gamma": 0.3}),
        ("linear", {"kernel": "poly", "degree": 1, "coef0": 0, "gamma": 1 / 4}),
        ("polynomial", {"kernel": "poly", "degree": 2, "coef0": 1, "gamma": 1 / 4}),
    ],
)
def test_a_member_is_kernel_ridge_regression_on_its_bootstrap_sample(rng, kind, peer):
    X, new, T = rng.normal(size=(30, 6)), rng.normal(size=(8, 6)), 2 * np.eye(3)[np.arange(30) % 3] - 1
    drawn, genes = rng.integers(30, size=30), np.array([4, 0, 2, 5])
    expected = KernelRidge(alpha=1 / 2, **peer).fit(X[drawn][:, genes], T[drawn]).predict(new[:, genes])
    np.testing.assert_allclose(
        fit_kernel_elm(X, T, 2 * np.bincount(drawn), genes, ElmKernel(kind, 0.3)).outputs(X, new), expected, atol=1e-4
    )


def test_diversity_by_hand():
    right = np.array([[1, 1, 1, 0, 0, 1], [1, 1, 0, 1, 0, 1], [1, 1, 1, 1, 1, 1]], bool)
    first_two = (expit(-2 / 4) + expit(-2 / 8) + 2 / 6) / 3  # a = 3, b = c = d = 1
    with_third = (2 * expit(-1) + 2 / 6) / 3  # Q and ρ are undefined
    np.testing.assert_allclose(diversity(right), [*[(first_two + with_third) / 2] * 2, with_third])


def test_a_larger_epsilon_favours_diversity():
    D, A = np.array([0, 0.5, 1, 1]), np.array([0, 1, 0.5, 1])
    np.testing.assert_allclose(harmonic_score(D, A, 1), [0, 2 / 3, 2 / 3, 1])
    np.testing.assert_allclose(harmonic_score(D, A, 2), [0, 2.5 / 4.5, 2.5 / 3, 1])


def plain_dawha(X, y, new, genes, n, m, epsilon, seed):
    """The paper with loops, for three classes: the votes for the new samples."""
    rng, kept = np.random.default_rng(seed), np.argsort(-relieff(X, y), kind="stable")[:genes]
    members, right, A = [], [], []
    for _ in range(n):
        rng.permutation(genes)  # the estimator draws each member's genes, even where it takes them all
        drawn = rng.integers(len(y), size=len(y))
        members.append(
            KernelRidge(alpha=1 / 2, kernel="rbf", gamma=1 / 3).fit(X[drawn][:, kept], 2 * np.eye(3)[y[drawn]] - 1)
        )
        right.append(members[-1].predict(X[:, kept]).argmax(axis=1) == y)
        A.append(np.delete(right[-1], drawn).mean())

    def between(r, s):
        a, b, c, d = (r & s).sum(), (r & ~s).sum(), (~r & s).sum(), (~r & ~s).sum()
        Q, rho = (a * d - b * c) / (a * d + b * c), (a * d - b * c) / np.sqrt((a + b) * (c + d) * (a + c) * (b + d))
        return (expit(-Q) + expit(-rho) + (b + c) / len(y)) / 3

    D = [np.mean([between(r, s) for s in right if s is not r]) for r in right]
    D, A = minmax_scale(D), minmax_scale(A)
    best = np.argsort(-(1 + epsilon**2) * D * A / (epsilon**2 * A + D + 1e-12))[:m]
    return sum(np.eye(3)[members[i].predict(new[:, kept]).argmax(axis=1)] for i in best)


def test_the_paper_preset_agrees_with_a_plain_slow_version_and_reports_its_steps(rng):
    y = np.arange(120) % 3
    X = minmax_scale(rng.normal(size=(120, 20)) + np.eye(3, 20)[y])
    model = estimator("dawha", "paper", genes=10, members=20, voters=5, epsilon=1.3, random_state=4)
    with steps.recording() as heard:
        model.fit(X[:90], y[:90])
    votes = plain_dawha(X[:90], y[:90], X[90:], genes=10, n=20, m=5, epsilon=1.3, seed=4)
    np.testing.assert_allclose(model.scores(X[90:]), votes / 5, atol=2e-3)
    assert model.notes_ == []
    assert len(heard) == 21 and len(heard[0].kept) == 10
    voters = [step.member for step in heard[1:] if step.member.chosen]
    np.testing.assert_array_equal(sum(np.eye(3)[voter.scores(X[90:]).argmax(axis=1)] for voter in voters), votes)


def test_members_that_lack_the_one_marker_do_not_crowd_out_those_that_have_it(rng):
    X, y = rng.normal(size=(200, 7)), np.arange(200) % 2
    X[:, 0] = 2 * y - 1
    model = estimator("dawha", gene_share=0.5).fit(X[:80], y[:80])
    assert model.score(X[80:], y[80:]) > 0.97 and "passed over" in model.notes_[-1]
    assert estimator("dawha", gene_share=0.5, slack=1).fit(X[:80], y[:80]).score(X[80:], y[80:]) < 0.95


def test_a_sigmoid_member_is_ridge_regression_on_ten_random_nodes(rng):
    X, T = rng.random((30, 6)), 2 * np.eye(3)[np.arange(30) % 3] - 1
    drawn, genes = rng.integers(30, size=30), np.array([4, 0, 2])
    member = fit_sigmoid_elm(X, T, 2 * np.bincount(drawn), genes, rng)
    hidden = expit(np.column_stack([np.ones(30), X[:, genes]]) @ member.inputs)
    assert hidden.shape == (30, 10)
    expected = Ridge(alpha=1 / 2, fit_intercept=False).fit(hidden[drawn], T[drawn]).predict(hidden)
    np.testing.assert_allclose(member.outputs(X, X), expected, atol=1e-8)


@pytest.mark.parametrize("kind", ["rbf", "linear", "polynomial"])
def test_a_member_on_landmarks_is_close_to_the_exact_one(rng, monkeypatch, kind):
    X = rng.normal(size=(600, 3))
    T = np.sign(X[:, :2] + X[:, 2:] ** 2 - 1)
    member = (X, T, 2 * np.bincount(rng.integers(600, size=600)), np.arange(3), ElmKernel(kind, 0.2))
    exact = fit_kernel_elm(*member).outputs(X, X)
    monkeypatch.setattr(elm, "MOST", 150)
    approximate = fit_kernel_elm(*member)
    assert len(approximate.weights) <= 150
    assert np.abs(approximate.outputs(X, X) - exact).mean() < 0.01


def test_a_small_class_is_not_overlooked(rng):
    y = (np.arange(800) % 10 == 0).astype(int)
    X = rng.normal(size=(800, 4)) + 0.8 * y[:, None]
    ours, papers = (estimator("dawha", balance=name, C=1).fit(X[:300], y[:300]) for name in ("classes", "samples"))
    assert ours.predict(X[300::10]).mean() > papers.predict(X[300::10]).mean() + 0.2


@pytest.mark.parametrize(("features", "each"), [(7, 7), (40, 20)])
def test_a_small_panel_of_markers_is_not_halved(rng, features, each):
    with steps.recording() as heard:
        estimator("dawha", members=2).fit(rng.normal(size=(20, features)), np.arange(20) % 2)
    assert len(heard[-1].member.features) == each
