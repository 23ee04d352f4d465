"""The papers' rivals: each is the algorithm that its name says, and computes what a slow version does."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.metrics import hamming_loss, label_ranking_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import minmax_scale, scale

from engine import Cancelled, Experiment, load, open_runs, run
from engine.algorithms.bags import Bags
from engine.evaluation.experiment import PRESETS
from engine.methods import METHODS
from engine.methods.rivals import diverse_density as dd
from engine.methods.rivals.mlnb import genetic_search, mask_losses, mlnb
from engine.methods.rivals.published import Published
from engine.methods.rivals.wfsam import Mlnb
from engine.reporting.charts.figures import figures_for
from engine.reporting.prose.paragraph import methods_paragraph

from ..made_up import made_up

RIVALS = {rival.key: (method, rival) for method in METHODS.values() for rival in method.rivals}
CONCEPT_LEARNERS = [dd.EmDd, dd.EmDdBagging, dd.DdSvm]
CONCEPTS = np.array([[0.8, 0.2], [0.2, 0.8], [0.2, 0.2]])


def planted(n, classes=1, seed=0):
    """Bags of noise. Those of class c > 0 hold one instance whose first two features lie at CONCEPTS[c - 1]."""
    rng = np.random.default_rng(seed)
    y, bags = np.arange(n) % (classes + 1), []
    for label in y:
        bag = rng.random((60, 4))
        bag = bag[np.linalg.norm(bag[:, None, :2] - CONCEPTS, axis=2).min(axis=1) > 0.2][: rng.integers(2, 5)]
        if label:
            bag[rng.integers(len(bag)), :2] = CONCEPTS[label - 1] + rng.normal(0, 0.01, 2)
        bags.append(bag)
    return bags, y


def slow_probabilities(bag, values):
    point, scale = np.split(values, 2)
    return np.array([np.exp(-np.sum(scale**2 * (instance - point) ** 2)) for instance in bag])


@pytest.mark.parametrize("noisy_or", [False, True])
def test_the_losses_and_their_gradients_are_those_of_a_slow_version(noisy_or):
    bags, y = planted(12)
    bags = bags if noisy_or else [bag[:1] for bag in bags]

    def slow(values):
        p = np.array([1 - np.prod(1 - slow_probabilities(bag, values)) for bag in bags])
        return -np.log(np.where(y == 1, p, 1 - p)).sum()

    values, joined = np.random.default_rng(1).normal(size=8), Bags.of(bags)
    concept, instances = dd.Concept(*np.split(values, 2)), dd.Instances(joined.instances)
    loss = dd.noisy_or_loss(joined, y == 1) if noisy_or else dd.single_instance_loss(y == 1)
    value, slopes = loss(instances.distances(concept))
    assert value == pytest.approx(slow(values))
    np.testing.assert_allclose(instances.gradient(concept, slopes), approx_fprime(values, slow, 1e-7), atol=1e-4)


def test_the_nearest_instance_of_each_bag():
    bags = Bags(np.zeros((6, 1)), np.array([0, 3, 4]))
    assert list(dd.nearest_instances(bags, np.array([2.0, 1.0, 1.0, 9.0, 5.0, 1.0]))) == [1, 3, 5]


@pytest.mark.parametrize("search", [dd.em_dd, lambda *arguments: dd.prototypes(*arguments)[0]])
def test_the_planted_concept_and_its_features_are_found(search):
    bags, y = planted(60)
    concept = search(Bags.of(bags), y == 1, np.random.default_rng(0))
    np.testing.assert_allclose(concept.point[:2], CONCEPTS[0], atol=0.05)
    assert np.abs(concept.scale[:2]).min() > 5 * np.abs(concept.scale[2:]).max()


@pytest.mark.parametrize("learner", CONCEPT_LEARNERS)
@pytest.mark.parametrize("names", [["a", "b"], ["b", "a"]])
def test_new_bags_are_told_apart_whichever_class_has_the_concept(learner, names):
    (bags, y), (new, truth) = planted(40), planted(60, seed=1)
    assert learner().fit(bags, np.take(names, y)).score(new, np.take(names, truth)) >= 0.95


@pytest.mark.parametrize("learner", [dd.EmDd, dd.DdSvm])
def test_several_classes_each_have_their_concept(learner):
    (bags, y), (new, truth) = planted(60, classes=3), planted(60, classes=3, seed=1)
    y, truth = np.where(y, y, -1), np.where(truth, truth, -1)  # the bags of noise alone are unlabelled
    assert learner().fit(bags, y).score(new, truth) >= 0.95


@pytest.mark.parametrize("learner", [*CONCEPT_LEARNERS, Mlnb])
def test_a_fit_reports_its_progress_and_can_be_cancelled(learner):
    data, heard = made_up(seed=7), []

    def cancel_halfway(done):
        heard.append(done)
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        learner().fit(data.X, data.Y.argmax(axis=1), on_step=cancel_halfway)
    assert heard == sorted(heard) and len(set(heard)) > 3 and heard[-1] < 0.7


def test_a_mask_costs_what_scikit_learn_says():
    data, rng = made_up("multilabel", n=80, features=6, signal=1), np.random.default_rng(0)
    X, Y, folds, masks = data.X, data.Y, np.arange(80) % 10, rng.random((3, 6)) < 0.7
    expected = []
    for mask in masks:
        odds = np.empty(Y.shape)
        for fold in range(10):
            held = folds == fold
            for label, y in enumerate(Y[~held].T):
                prior = (1 + y.sum()) / (2 + len(y))
                model = GaussianNB(priors=[1 - prior, prior]).fit(X[~held][:, mask], y)
                odds[held, label] = np.diff(model.predict_joint_log_proba(X[held][:, mask]))[:, 0]
        mixed = np.ptp(Y, axis=1) > 0
        expected.append((hamming_loss(Y, odds > 0) + label_ranking_loss(Y[mixed], odds[mixed])) / 2)
    np.testing.assert_allclose(mask_losses(X, Y, folds)(masks), expected)


def test_the_genetic_search_finds_a_planted_mask():
    target = np.arange(12) % 3 == 0
    found = genetic_search(lambda masks: (masks != target).sum(axis=1), 12, np.random.default_rng(0))
    assert np.array_equal(found, target)


def test_mlnb_keeps_the_components_that_carry_the_labels():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 30)) * 0.7 ** np.arange(30)  # each feature is a principal component
    projection = mlnb(X, (X[:, [2, 5, 7]] > 0).astype(float), 0)
    kept = set(np.abs(projection).argmax(axis=0))
    assert {2, 5, 7} <= kept < set(range(9))


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("key", "essence"),
    [
        ("mlsvm", {"rounds": 0, "widths": "one"}),
        ("self-training-mlsvm", {"source": "svm", "accepted": 1.0, "pseudo_weight": 1.0, "widths": "one"}),
        ("ap-st-ssrvm", {"source": "clusters", "prior": "sparse"}),
        ("renyi-st-ssrvm", {"source": "rvm", "order": "uncertain", "prior": "sparse"}),
        ("miles", {"embedding": "max", "scaling": "standard"}),
        ("miles-lgc-bagging", {"embedding": "max", "head_start": "none", "all_columns": True}),
        ("miles-lgc-rs", {"embedding": "max", "head_start": "none", "resample": False}),
        ("bagging-kelm", {"select": False, "gene_share": 1.0, "kernel": "rbf"}),
        ("pmu", {"gaps": "no"}),
    ],
)
def test_a_published_rival_is_that_algorithm_under_every_preset(key, essence, preset):
    method, rival = RIVALS[key]
    values = rival.values(method.preset(preset))
    assert essence.items() <= values.items()
    assert values.get("rounds") != 0 or key == "mlsvm"


def test_every_other_rival_is_named_as_our_ablation():
    assert all(isinstance(rival, Published) != ("our ablation" in rival.name) for _, rival in RIVALS.values())


def test_a_run_gives_a_published_rival_its_own_scale():
    data, experiment = made_up("bags", n=16, features=3), Experiment("msemil", repeats=1, rivals=True)
    first, second = (run(data, replace(experiment, settings={"scaling": scale})) for scale in ("standard", "none"))
    assert not np.array_equal(first.matrix("method"), second.matrix("method"))
    for rival in METHODS["msemil"].rivals:
        assert np.array_equal(first.matrix(rival.key), second.matrix(rival.key)), rival.key


@pytest.mark.parametrize("key", ["miles", "miles-lgc-bagging", "em-dd"])
def test_rivals_that_a_wrong_scale_or_side_leaves_near_chance_learn_musk(key):
    data, rival = load("musk1"), RIVALS[key][1]
    X = {"standard": scale, "range": minmax_scale}[rival.fixed["scaling"]](data.X)
    bags, y = Bags(X, np.flatnonzero(np.diff(data.bags, prepend=-1))), data.Y.argmax(axis=1)
    right = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(y, y):
        right += list(rival.estimator(**rival.settings({})).fit(bags[train], y[train]).predict(bags[test]) == y[test])
    assert np.mean(right) > 0.72


def test_a_released_run_file_keeps_its_rivals_names_and_numbers():
    """The first release wrote the file, and these are the values that it showed."""
    ssrvm, msemil, wfsam = (saved.result for saved in open_runs(Path(__file__).with_name("released-rivals.zip")))
    expected = [
        (ssrvm, {"AP-ST-SSRVM": 0.5, "Renyi-ST-SSRVM": 0.375}),
        (msemil, {"MILES": 0.5, "MILES-LGC-bagging": 0.375, "MILES-LGC-RS": 0.5}),
        (wfsam, {"All features": 0.517, "Random features": 0.617, "Known entries only": 0.433, "PMU": 0.767}),
    ]
    for result, scores in expected:
        shown = {name: round(result.per_split(key).iloc[0], 3) for key, name in result.models.items()}
        assert scores.items() <= shown.items()
        assert not {"EM-DD", "EMDD-bagging", "DD-SVM", "MLNB"} & shown.keys()
        assert "EM-DD" not in methods_paragraph(result) and "ablation" not in methods_paragraph(result)
        assert all(draw(result).figure.data for draw in figures_for(result).values())


def test_a_published_rival_learns_from_the_features_whatever_the_method_sees():
    experiment = Experiment("dawha", missing=0.7, repeats=1, rivals=True)
    first, second = (run(made_up(), replace(experiment, representation=seen)) for seen in ("features", "components"))
    assert not np.array_equal(first.matrix("method"), second.matrix("method"))
    for rival in METHODS["dawha"].rivals:
        assert np.array_equal(first.matrix(rival.key), second.matrix(rival.key)), rival.key
