import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_circles, make_moons
from sklearn.preprocessing import scale

from benchmarks.bags import cells_found, patients
from engine import Dataset, Experiment, estimator, load, run
from engine.algorithms.bags import Bags
from engine.methods import msemil, steps

from ..cells import MARKERS, cells


def needles(rng, n):
    """Bags of noise; a positive one also holds one instance from far away."""
    y = np.arange(n) % 2
    return [np.vstack([rng.normal(size=(3, 2)), rng.normal(size=2) + 6 * label]) for label in y], y


def plain_msemil(bags, y, Ts, Tf, d, k, alpha, seed):
    """The paper with loops and dense matrices: each member's F for the unlabelled bags."""
    rng, known = np.random.default_rng(seed), np.flatnonzero(y >= 0)
    distances = [cdist(bag, np.vstack([bags[i] for i in known])) for bag in bags]
    embedded = np.array([np.exp(-(D**2) / D.mean(axis=0)).max(axis=0) for D in distances])
    samples = rng.spawn(1)[0].multinomial(len(known), np.full(len(known), 1 / len(known)), Ts)
    for _ in range(Tf):
        columns = rng.permutation(embedded.shape[1])[:d]
        for counts in samples:
            rows = np.append(known[counts > 0], np.flatnonzero(y < 0))
            points = embedded[rows][:, columns]
            D = cdist(points, points) + np.diag(np.full(len(rows), np.inf))
            W = np.exp(-(D**2) / (2 * pdist(points).mean() ** 2)) * (D.argsort(axis=1).argsort(axis=1) < k)
            W = np.maximum(W, W.T)
            S = W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))
            Y = np.vstack([counts[counts > 0, None] * np.eye(2)[y[known[counts > 0]]], np.zeros(((y < 0).sum(), 2))])
            yield (1 - alpha) * np.linalg.solve(np.eye(len(rows)) - alpha * S, Y)[y[rows] < 0]


def test_the_paper_preset_agrees_with_a_plain_slow_version(rng):
    bags, y = [rng.normal(size=(rng.integers(2, 5), 3)) + 0.7 * (i % 2) for i in range(50)], np.arange(50) % 2
    y[16:] = -1
    model = estimator("msemil", "paper", subspaces=4, bootstraps=3, dimensions=10, random_state=5).fit(bags, y)
    F = np.array(list(plain_msemil(bags, y, Ts=3, Tf=4, d=10, k=5, alpha=0.2, seed=5)))
    votes = model.votes_.reshape(12, 50)[:, 16:]
    assert (
        np.take_along_axis(F, votes[:, :, None], axis=2)[:, :, 0] >= 0.98 * F.max(axis=2)
    ).all()  # but for near ties
    stages = dict(model.staged_scores(bags[16:]))
    assert list(stages) == [3, 6, 9, 12]
    np.testing.assert_allclose(stages[12][:, 1], (votes == 1).mean(axis=0), atol=1e-3)
    assert model.notes_ == []


@pytest.mark.parametrize("scene", [make_moons, lambda n, **more: make_circles(n, factor=0.4, **more)])
def test_the_paper_carries_three_labels_along_moons_and_rings(scene):
    right = []
    for seed in range(20):
        X, truth = scene(240, noise=0.05, random_state=seed)
        y = np.full(240, -1)
        for c in (0, 1):
            y[np.flatnonzero(truth == c)[:3]] = c
        right.append(estimator("msemil", "paper", subspaces=10, bootstraps=5).fit(scale(X), y).score(scale(X), truth))
    assert np.mean(right) > 0.9


@pytest.mark.parametrize("change", [{}, {"alpha": 0.9}, {"head_start": "ridge"}])
def test_the_papers_plain_version_is_a_fair_one_on_musk(change):
    """By plain distance, the labelled bags nearest to any other were those with the fewest instances."""
    experiment = Experiment("msemil", "paper", {"subspaces": 2, **change}, missing=0.3, repeats=8)
    assert run(load("musk1"), experiment, detailed=False).per_split("labelled-only").mean() > 0.75


@pytest.mark.parametrize("preset", ["paper", "recommended"])
def test_one_instance_is_enough_to_mark_a_bag_seen_or_new_and_is_found(rng, preset):
    (bags, y), (new, truth) = needles(rng, 60), needles(rng, 20)
    model = estimator("msemil", preset, subspaces=5, gamma=1.0).fit(bags, np.where(np.arange(60) < 20, y, -1))
    assert np.mean(model.predict(bags[20:]) == y[20:]) >= 0.9
    assert np.mean(model.predict(new) == truth) >= 0.9
    np.testing.assert_allclose(model.scores(new)[:3], model.scores(new[:3]), atol=1e-6)
    assert (model.instance_scores(new)[:, 1].reshape(20, 4).argmax(axis=1)[truth == 1] == 3).all()
    assert sum("not in the paper" in note for note in model.notes_) == (0 if preset == "paper" else 2)


@pytest.mark.parametrize("use_unlabelled", [True, False])
def test_the_steps_are_the_members_that_vote(rng, use_unlabelled):
    bags, y = needles(rng, 30)
    model = estimator("msemil", "paper", subspaces=4, bootstraps=3).set_params(use_unlabelled=use_unlabelled)
    with steps.recording() as heard:
        model.fit(bags, np.where(np.arange(30) >= 10, y, -1))
    votes = np.array([step.member.votes for step in heard])
    assert [step.number for step in heard] == list(range(1, 13))
    np.testing.assert_allclose(model.scores(bags)[:, 1], (votes == 1).sum(axis=0) / (votes >= 0).sum(axis=0), atol=1e-3)
    assert set(heard[0].links.ravel()) == {*heard[0].support, *range(10 * use_unlabelled)}


def test_bags_that_the_graphs_have_no_room_for_follow_their_nearest(rng, monkeypatch):
    monkeypatch.setattr(msemil, "MOST_UNLABELLED", 40)
    bags, y = needles(rng, 200)
    model = estimator("msemil", "paper", subspaces=5).fit(bags, np.where(np.arange(200) < 20, y, -1))
    assert model.votes_.shape[2] == 60 and "held 40" in " ".join(model.notes_)
    assert model.score(Bags.of(bags), y) > 0.9


def test_a_rare_population_is_found_among_patients_who_differ_and_so_are_its_cells():
    data, planted = patients(400, seed=1)
    result = run(data, Experiment("msemil", repeats=2), detailed=False, only=["standard"])
    assert result.per_split("method").mean() > 0.9
    assert "abundance" in " ".join(result.notes)
    assert cells_found(data, planted) > 0.9


def test_a_sparse_table_forms_bags():
    data = cells((150, 150), fold=4)
    order = np.argsort(data.Y.argmax(axis=1), kind="stable")
    ids, X = tuple(map(str, range(30))), sparse.csr_array(data.X[order].astype(np.float32))
    bags = Dataset(
        "cells", "bags", X, data.Y[order][::10], ids, data.feature_names, data.label_names, bags=np.arange(300) // 10
    )
    result = run(bags, Experiment("msemil", missing=0.5, repeats=1))
    assert min(result.per_split(model).mean() for model in ("method", "linear", "standard")) > 0.9
    assert int(result.tables["ranking"]["feature"][0][1:]) < 2 * MARKERS
