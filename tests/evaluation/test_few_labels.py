from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Experiment, HalflabelError, run
from engine.evaluation.hiding import keep_per_class
from engine.evaluation.run import make_trials

from ..made_up import made_up

POOL = Experiment("sml-svm", settings={"rounds": 0}, split="pool", labels_per_class=3, repeats=2)


@given(st.integers(0, 10_000))
def test_labels_per_class_are_exact_and_nested(seed):
    Y = np.eye(3)[[0] * 20 + [1] * 6 + [2] * 2]
    Y[:4] = np.nan
    three, five = (keep_per_class(Y, count, np.random.default_rng(seed)) for count in (3, 5))
    assert np.nansum(three, axis=0).tolist() == [3, 3, 2]
    assert np.nansum(five, axis=0).tolist() == [5, 5, 2]
    assert (np.isnan(five) <= np.isnan(three)).all()


def test_with_several_labels_each_keeps_at_least_that_many():
    visible = keep_per_class(made_up("multilabel").Y, 3, np.random.default_rng(0))
    assert np.nansum(visible, axis=0).min() >= 3
    assert (~np.isnan(visible).all(axis=1)).sum() <= 12


def test_the_pool_scores_exactly_the_hidden_samples():
    data = made_up(classes=3)
    data.Y[:10] = np.nan
    for trial in make_trials(data, data.Y, POOL):
        assert len(trial.train) == 90
        assert trial.test.tolist() == np.flatnonzero(data.labelled & np.isnan(trial.Y[:, 0])).tolist()
    assert run(data, POOL).tables["splits"][["known", "test"]].to_numpy().tolist() == [[9, 71]] * 2


def test_the_pool_does_not_score_a_labelled_samples_group_mates():
    data = made_up(groups=np.arange(90) // 3)
    for trial in make_trials(data, data.Y, POOL):
        assert not set(data.groups[trial.test]) & set(data.groups[~np.isnan(trial.Y[:, 0])])
    with pytest.raises(HalflabelError, match="group mate"):
        run(replace(data, groups=np.zeros(90, int)), POOL)


def test_a_pool_with_nothing_hidden_says_what_to_do():
    with pytest.raises(HalflabelError, match="--labels-per-class"):
        run(made_up(), Experiment("dawha", split="pool"))


def test_one_way_of_hiding_ends_the_other():
    assert POOL.changed({"missing": 0.5}).labels_per_class == 0
    assert POOL.changed({"missing": 0.5}).changed({"labels_per_class": 5}).missing == 0
    with pytest.raises(HalflabelError, match="not both"):
        Experiment("dawha", missing=0.5, labels_per_class=3)
