"""What all the algorithms promise: finite answers on degenerate data, the same each time, and Cancel."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine import cache, progress
from engine.algorithms.affinity import affinity_propagation
from engine.algorithms.bags import Bags, max_embedding, set_kernel
from engine.algorithms.distances import median_squared_distance, rbf
from engine.algorithms.information import mutual_information, quantile_bins
from engine.algorithms.mlknn import mlknn
from engine.algorithms.projection import map_2d
from engine.algorithms.relieff import relieff
from engine.algorithms.rvm import fit_rvm
from engine.algorithms.selection import mddm, mdmr, pmu
from engine.algorithms.spreading import spread_labels


def spread(X, y):
    counts = np.random.default_rng(0).poisson(1, (4, len(y)))
    return spread_labels(X, np.eye(2)[y] * (np.arange(len(y)) % 2 == 0)[:, None], counts, 3, 0.9)


def bags(X):
    return Bags.of([X, X[:1], X[::2]])


def width(X):
    return 1 / median_squared_distance(X)


ALGORITHMS = {
    "affinity": lambda X, y: affinity_propagation(X).labels,
    "rvm": lambda X, y: fit_rvm(rbf(X, X, width(X)), y).coefficients,
    "relieff": relieff,
    "information": lambda X, y: mutual_information(quantile_bins(X), np.eye(2)[y]),
    "pmu": lambda X, y: pmu(quantile_bins(X), np.eye(2)[y], 3),
    "mdmr": lambda X, y: mdmr(quantile_bins(X), np.eye(2)[y], 3),
    "mddm": lambda X, y: mddm(X, np.eye(2)[y], 3, 0.5),
    "mlknn": lambda X, y: mlknn(X, np.eye(2)[y], X[:2]),
    "spreading": spread,
    "max embedding": lambda X, y: max_embedding(bags(X), X),
    "set kernel": lambda X, y: set_kernel(bags(X), bags(X)[:2], 1.0),
    "map": lambda X, y: map_2d(X),
}


@pytest.mark.parametrize("name", ALGORITHMS)
@settings(max_examples=40)
@given(
    rows=st.integers(1, 30),
    features=st.sampled_from([1, 2, 40]),
    values=st.sampled_from([1, 2, 3, 10**6]),
    unit=st.sampled_from([1e-30, 1e-3, 1.0, 1e30]),
    classes=st.integers(1, 2),
    seed=st.integers(0, 100),
)
@example(rows=1, features=1, values=1, unit=1.0, classes=1, seed=0)
@example(rows=2, features=2, values=10**6, unit=1.0, classes=2, seed=1)
def test_degenerate_data_gives_the_same_finite_answer_each_time(name, rows, features, values, unit, classes, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, values, (rows, features)) * unit, rng.integers(0, classes, rows)
    X.flags.writeable = y.flags.writeable = False
    answer = ALGORITHMS[name](X, y)
    assert np.isfinite(answer).all()
    cache.clear()
    np.testing.assert_array_equal(ALGORITHMS[name](X, y), answer)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_it_can_be_cancelled_after_its_inputs_are_ready(name, rng):
    X, y, steps = rng.normal(size=(40, 5)), np.arange(40) // 20, []
    cache.clear()
    with progress.watching(steps.append):
        ALGORITHMS[name](X, y)

    def cancel_at_the_last_step(_):
        steps.pop()
        if not steps:
            raise progress.Cancelled

    cache.clear()
    with pytest.raises(progress.Cancelled), progress.watching(cancel_at_the_last_step):
        ALGORITHMS[name](X, y)
