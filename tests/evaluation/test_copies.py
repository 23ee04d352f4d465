"""The receipt and the splits agree on which samples are copies."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from engine import Experiment, cache, progress, run
from engine.algorithms import distances
from engine.algorithms.embedding import embed
from engine.evaluation.splits.samples import Samples, units

from ..data.study import opened, said
from ..made_up import made_up


@pytest.mark.parametrize(
    ("second", "copy"),
    [([(5, 3), (0, 1)], True), ([(-0.0, 1), (5, 3)], True), ([(1, 2), (4, 2)], False), ([(0, 1), (5, 3)] * 2, False)],
)
def test_bags_are_copies_if_they_hold_the_same_instances_in_any_order(second, copy):
    bags = {"one": [(0, 1), (5, 3)], "two": second, "three": [(7, 8), (9, 9)], "four": [(2, 8), (3, 7)]}
    rows = [[name, *instance, "pq"[n // 2]] for n, (name, bag) in enumerate(bags.items()) for instance in bag]
    data = opened([["bag", "a", "b", "label"], *rows], bag="bag", target="label")
    assert ("Only 3 of the 4 samples are distinct" in said(data)) == copy
    assert units(data).tolist() == ([0, 0, 1, 2] if copy else [0, 1, 2, 3])


def test_an_embedding_knows_a_row_whatever_the_sign_of_its_zeros():
    X = np.maximum(made_up().X, 0)
    assert embed(X).twins(np.where(X == 0, -0.0, X)).tolist() == list(range(len(X)))


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_the_search_for_copies_can_be_cancelled_between_blocks(storage, monkeypatch):
    monkeypatch.setattr(distances, "BLOCK_CELLS", 120)
    cache.clear()
    data, steps = made_up(), []
    with progress.watching(steps.append):
        assert units(replace(data, X=storage(data.X))).tolist() == list(range(90))
    assert len(steps) >= 9


def test_a_run_sorts_its_samples_once(monkeypatch):
    calls, of = [], Samples.of
    monkeypatch.setattr(Samples, "of", lambda *given: calls.append(1) or of(*given))
    run(made_up(), Experiment("dawha", repeats=1), detailed=False, only=())
    assert len(calls) == 1
