"""Every estimator keeps scikit-learn's conventions, and reads labels as people write them."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    estimator_checks_generator,
    parametrize_with_checks,
)

from engine import HalflabelError, estimator
from engine.methods import METHODS
from engine.methods.baselines import baselines

every_method = pytest.mark.parametrize("key", METHODS)
QUICK = {"subspaces": 3, "bootstraps": 3, "members": 12, "rounds": 2}  # the checks fit some hundred times


# The rest of scikit-learn's checks are of input and conventions, which all estimators have from one base class.
OF_THE_FIT = re.compile("classifiers_train|idempotent|pickle|invariance|fit2d|one_label|dtypes|overwrite|unchanged")


def quick(models):
    """One estimator of each class."""
    first = {model.estimator: model for model in reversed(models)}
    return [model.estimator(**model.settings(QUICK)) for model in reversed(first.values())]


OURS = quick([method.model for method in METHODS.values()])
OTHERS = quick([rival for method in METHODS.values() for rival in method.rivals] + baselines("classes"))


@parametrize_with_checks(OURS)
def test_scikit_learns_common_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips itself
    check(estimator)


@pytest.mark.parametrize(
    "other", [other for other in OTHERS if type(other) not in map(type, OURS)], ids=lambda other: type(other).__name__
)
def test_rivals_and_baselines_pass_the_checks_of_a_fit(other):
    checks = {}
    for model, check in estimator_checks_generator(other):  # of a check's variants, the first
        checks.setdefault(getattr(check, "func", check).__name__, (model, check))
    chosen = [pair for name, pair in checks.items() if OF_THE_FIT.search(name)]
    assert len(chosen) >= 10
    for model, check in chosen:
        check(model)


@pytest.fixture
def easy(rng):
    y = np.arange(90) % 2
    return rng.normal(size=(90, 4)) + 4 * y[:, None], y


@every_method
def test_columns_are_known_by_name(key):
    check_dataframe_column_names_consistency(key, estimator(key))


@every_method
def test_select_from_model_finds_the_telling_feature_and_transduction_labels_the_rest(key, rng):
    y = np.arange(90) % 2
    X, names = rng.normal(size=(90, 4)) + np.outer(y, [0, 0, 8, 0]), np.array(["a", "b"], object)[y]
    given = np.where(np.arange(90) < 50, names, None)
    given[0] = "b"  # a wrong label, which is still the user's own
    selector = SelectFromModel(estimator(key), max_features=1).fit(X, given)
    assert list(selector.get_support(indices=True)) == [2]
    assert list(selector.estimator_.transduction_) == ["b", *names[1:]]


@pytest.mark.parametrize("wrong", [{"keep": -1}, {"keep": "0.5"}, {"bins": 2.5}, {"bins": 3.0}, {"neighbours": None}])
def test_settings_are_checked_at_fit(easy, wrong):
    with pytest.raises(HalflabelError, match=f"{next(iter(wrong))} cannot be"):
        estimator("wfsam").set_params(**wrong).fit(*easy)


@every_method
def test_minus_one_and_plus_one_are_two_classes(key, easy):
    X, y = easy
    signs = 2 * y - 1
    model = estimator(key).fit(X, np.where(np.arange(90) < 60, signs, None))
    assert list(model.classes_) == [-1, 1]
    assert np.mean(model.predict(X) == signs) > 0.95
    assert model.score(X, -signs) < 0.05


@pytest.mark.parametrize(
    "written",
    [
        lambda y: [-1 if v is None else v for v in y],
        lambda y: [np.nan if v is None else v for v in y],
        lambda y: y,
        lambda y: pd.Series(y, dtype="Int64"),
        lambda y: [{0: "no", 1: "yes", None: -1}[v] for v in y],
        lambda y: [{0: "no", 1: "yes", None: np.nan}[v] for v in y],
        lambda y: pd.Series([{0: "no", 1: "yes", None: None}[v] for v in y], dtype="string"),
        lambda y: pd.Categorical([{0: "no", 1: "yes", None: None}[v] for v in y]),
    ],
)
def test_unlabelled_samples_are_neither_a_class_nor_scored(easy, written):
    X, y = easy
    partly = written([int(v) if i % 3 == 0 else None for i, v in enumerate(y)])
    model = estimator("sml-svm").fit(X, partly)
    assert list(model.classes_) in ([0, 1], ["no", "yes"])
    assert model.score(X, partly) == 1


@every_method
def test_cross_validation_scores_the_labelled_samples_only(key, easy):
    X, y = easy
    assert cross_val_score(estimator(key), X, np.where(np.arange(90) < 45, y, -1), cv=3).mean() > 0.9


def test_several_labels_are_scored_on_their_known_entries(easy):
    X, y = easy
    model = estimator("wfsam").fit(X, np.column_stack([y, 1 - y]))
    assert model.score(X[:4], [[0, None], [1, 1], [np.nan, np.nan], [1, 0]]) == pytest.approx(2 / 3)
    assert model.score(X[:2], [[0, 1], [1, 1]], sample_weight=[3, 1]) == 0.75


def test_one_visible_class_in_a_matrix_stays_one_class(easy):
    X, y = easy
    model = estimator("sml-svm").fit_matrix(X, np.where(y[:, None] == 1, [0, 1], np.nan), multilabel=False)
    assert list(model.classes_) == [1]


@every_method
@pytest.mark.parametrize("seed", [None, np.random.RandomState(0)])
def test_any_random_state_gives_a_model_whose_answers_stay(key, seed, easy):
    X, y = easy
    model = clone(estimator(key, random_state=seed)).fit(X[:60], y[:60])
    probabilities = model.predict_proba(X[60:])
    np.testing.assert_array_equal(model.predict_proba(X[60:]), probabilities)
    assert np.mean(probabilities.argmax(axis=1) == y[60:]) > 0.9


def test_labels_that_an_estimator_would_misread_are_refused(easy):
    X, y = easy
    with pytest.raises(HalflabelError, match="1 for yes, 0 for no"):
        estimator("sml-svm").fit(X, np.column_stack([2 * y - 1, y]))
    for key in ("dawha", "msemil"):
        with pytest.raises(HalflabelError, match="one class for each sample"):
            estimator(key).fit(X, np.column_stack([y, y]))


def test_every_bag_is_checked(easy):
    X, y = easy
    bags = [pd.DataFrame(X[[i, i + 2]], columns=list("abcd")) for i in range(40)]
    model = estimator("msemil").fit(bags, y[:40])
    faults = {"same order": bags[1].iloc[:, ::-1], "NaN": bags[1] * np.nan, "0 sample": bags[1][:0]}
    for message, bag in faults.items():
        with pytest.raises(ValueError, match=message):
            model.predict([bags[0], bag])
