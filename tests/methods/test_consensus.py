import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score

from engine import Experiment, estimator, load, run
from engine.methods import METHODS, consensus, steps

from ..cells import cells, with_labels

pytestmark = pytest.mark.filterwarnings("error")


def test_it_comes_after_the_papers_methods_and_says_that_it_is_ours():
    assert list(METHODS)[-1] == "consensus"
    assert "ours" in METHODS["consensus"].name


def test_unlabelled_raw_counts_make_three_labels_go_further():
    result = run(cells(), Experiment("consensus", labels_per_class=3, split="pool", repeats=3))
    mean = {model: result.per_split(model, "macro_f1").mean() for model in result.models}
    assert mean["method"] > 0.95
    assert mean["method"] > max(mean["linear"], mean["labelled-only"]) + 0.03
    assert any("raw counts" in note for note in result.notes)


def test_it_beats_logistic_regression_on_the_bundled_tumours():
    experiment = Experiment("consensus", labels_per_class=3, split="pool", repeats=10)
    result = run(load("srbct"), experiment, detailed=False, only=["linear"])
    assert (result.per_split("method", "macro_f1") - result.per_split("linear", "macro_f1")).mean() > 0.02


def test_the_labelled_only_version_ignores_unlabelled_samples():
    data = cells()
    _, y = with_labels(data, 3)
    alone = estimator("consensus").set_params(use_unlabelled=False).fit(data.X[y >= 0], y[y >= 0])
    beside = estimator("consensus").set_params(use_unlabelled=False).fit(data.X, y)
    np.testing.assert_allclose(beside.scores(data.X), alone.scores(data.X))


def test_new_samples_are_named_as_well_as_seen_ones_and_change_no_answer():
    data = cells()
    truth, y = with_labels(data, 3)
    model = estimator("consensus").fit(data.X[:200], y[:200])
    assert model.score(data.X[200:], truth[200:]) > 0.93
    apart = np.vstack([model.scores(data.X[rows]) for rows in np.array_split(np.arange(300), 7)])
    np.testing.assert_allclose(model.scores(data.X), apart, atol=1e-9)


def test_a_rare_class_is_found_beside_a_huge_one():
    data = cells((500, 60, 15), fold=3)
    truth, y = with_labels(data, 3)
    predicted = estimator("consensus").fit(data.X, y).predict(data.X)
    assert recall_score(truth[y < 0], predicted[y < 0], average=None).min() > 0.9


def test_one_label_per_class_is_enough():
    data = cells(fold=4)
    truth, y = with_labels(data, 1)
    assert estimator("consensus").fit(data.X, y).score(data.X, truth) > 0.95


def test_many_labels_draw_a_border_that_no_line_can(monkeypatch):
    monkeypatch.setattr(consensus, "MOST_KNOWN", 300)
    X, y = make_moons(800, noise=0.15, random_state=0)
    model = estimator("consensus").fit(X[:500], y[:500])
    assert model.score(X[500:], y[500:]) > 0.96 > 0.9 > LogisticRegression().fit(X, y).score(X, y)
    assert any("sample of 300" in note for note in model.notes_)


@pytest.mark.parametrize("most_values", [consensus.MOST_VALUES, 1000])
def test_sparse_and_dense_counts_get_the_same_answers(monkeypatch, most_values):
    monkeypatch.setattr(consensus, "MOST_VALUES", most_values)
    data = cells()
    truth, y = with_labels(data, 3)
    dense, thin = (estimator("consensus").fit(X[:250], y[:250]).scores(X) for X in (data.X, sparse.csr_matrix(data.X)))
    np.testing.assert_allclose(thin, dense, atol=0.02)
    assert (thin.argmax(axis=1) == truth).mean() > 0.95


def test_the_steps_are_the_models_of_the_blend_and_the_guesses_that_teach():
    data = cells()
    truth, y = with_labels(data, 3)
    with steps.recording() as heard:
        model = estimator("consensus").fit(data.X[:200], y[:200])
    members = np.array([step.member.scores(data.X) for step in heard if step.member])
    weights = [1, 1 + 3 / 50, 1, 1, 1]
    np.testing.assert_allclose(np.average(members, 0, weights), dict(model.staged_scores(data.X))[0], atol=1e-6)
    assert [step.number for step in heard[-2:]] == [1, 2]
    assert np.mean(heard[-2].given == truth[heard[-2].accepted]) > 0.95


def test_with_several_labels_it_leads_the_standard_svm_on_yeast_functions():
    experiment = Experiment("consensus", missing=0.95, split="pool", repeats=4)
    result = run(load("yeast-functions"), experiment, detailed=False, only=["standard"])
    assert (result.per_split("method") - result.per_split("standard")).mean() > 0.01
