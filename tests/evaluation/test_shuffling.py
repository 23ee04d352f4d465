import dataclasses

import numpy as np

from engine import Experiment, run
from engine.evaluation import shuffling
from engine.evaluation.shuffling import shuffled, shuffled_level

from ..made_up import made_up

QUICK = Experiment("sml-svm", settings={"rounds": 0}, missing=0.3, repeats=2)


def above(data, experiment=QUICK):
    ranking = run(data, experiment, only=()).tables["ranking"]
    return set(ranking["feature"][ranking["score"] > shuffled_level(data, experiment)])


def test_animals_exchange_labels_whole_and_a_donor_keeps_its_own():
    units = np.r_[np.repeat(np.arange(10), 3), [10] * 8]
    Y = np.eye(3)[np.r_[np.repeat(np.arange(10) % 2, 3), [0, 2] * 4]]
    Y[[1, 7, 31]] = np.nan
    for seed in range(20):
        new = shuffled(Y, units, np.random.default_rng(seed))
        assert np.array_equal(np.isnan(new), np.isnan(Y)) and not np.array_equal(new, Y, equal_nan=True)
        per_animal = np.array([np.nanmean(new[units == unit], axis=0) for unit in range(10)])
        assert set(per_animal.ravel()) == {0, 1} and per_animal.sum(axis=0).tolist() == [5, 5, 0]
        assert np.nansum(new[units == 10], axis=0).tolist() == [4, 0, 3]


def test_planted_features_stand_above_and_what_only_tells_animals_apart_does_not():
    data, rng = made_up(n=120), np.random.default_rng(0)
    animals = np.arange(120) // 6
    classes = animals % 2
    X = rng.normal(size=(20, data.X.shape[1]))[animals] + 0.1 * rng.normal(size=data.X.shape)
    X[:, :2] += 8 * classes[:, None]
    data = dataclasses.replace(data, X=X, Y=np.eye(2)[classes], groups=animals.astype(str))
    assert above(data) == set(data.feature_names[:2])


def test_the_fits_get_no_hidden_or_test_label(monkeypatch):
    data, seen, outcome = made_up(), [], shuffling.outcome
    monkeypatch.setattr(shuffling, "outcome", lambda trial, *a, **k: seen.append(trial) or outcome(trial, *a, **k))
    shuffled_level(data, QUICK)
    roles = run(data, QUICK, only=()).tables["assignments"].query("split == 0 and role == 'known'")
    known = np.isin(data.ids, roles["id"])
    assert len(seen) == shuffling.SHUFFLES
    assert sorted(seen[0].train[~np.isnan(seen[0].Y[:, 0])]) == np.flatnonzero(known).tolist()
    assert np.array_equal(np.nansum(seen[0].Y, axis=0), data.Y[known].sum(axis=0))
