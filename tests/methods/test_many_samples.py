"""Past their limits the methods approximate, say so, and lose little. The limits are lowered to keep this quick."""

import numpy as np
import pytest

from engine import cache, estimator
from engine.algorithms import affinity, elm, landmarks, neighbours, relieff
from engine.methods import bag_embedding, msemil
from engine.methods.baselines.standard import PlainSvm, SetKernelSvm

from ..made_up import made_up

LIMITS = [
    (landmarks, "EXACT_ROWS", 300),
    (landmarks, "FEWEST", 60),
    (landmarks, "MOST", 60),
    (neighbours, "EXACT_ROWS", 300),
    (affinity, "EXACT_ROWS", 300),
    (affinity, "MOST_ROWS", 300),
    (affinity, "SAMPLE_ROWS", 300),
    (relieff, "MOST_ROWS", 200),
    (elm, "MOST", 60),
    (bag_embedding, "RIDGE_COLUMNS", 60),
    (msemil, "MOST_UNLABELLED", 100),
]


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (estimator("sml-svm"), ["Nyström", "approximate search"]),
        (estimator("ssrvm", rounds=2), ["Nyström", "clusters were found on"]),
        (estimator("ssrvm", rounds=2, prior="sparse"), ["landmarks"]),
        (estimator("msemil", subspaces=3), ["landmarks", "approximate search"]),
        (estimator("dawha", members=12), ["Nyström", "ReliefF"]),
        (estimator("wfsam"), ["Nyström", "clusters were found on"]),
        (estimator("wfsam", neighbours="auto"), ["approximate search"]),
        (PlainSvm(C=1), ["Nyström"]),
        (SetKernelSvm(C=1), ["Nyström"]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_approximations_are_named_and_cost_little(monkeypatch, request, model, named):
    data = made_up(n=1200, features=6, signal=2.5, classes=3)
    truth = data.Y.argmax(axis=1)
    X, y, new = data.X[:700], np.where(np.arange(700) < 350, truth[:700], -1), (data.X[700:], truth[700:])
    exact = model.fit(X, y).score(*new)
    assert not any(word in note for word in named for note in model.notes_)

    for limit in LIMITS:
        monkeypatch.setattr(*limit)
    cache.clear()  # the limits are in no key
    request.addfinalizer(cache.clear)
    assert model.fit(X, y).score(*new) > exact - 0.03
    for word in named:
        assert word in " ".join(model.notes_)
