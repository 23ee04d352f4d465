from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine import Experiment, open_runs, run, save_runs, verdict
from engine.evaluation import tuning
from engine.evaluation.judging.intervals import difference, over_test_parts
from engine.evaluation.run import make_splits, make_trials
from engine.evaluation.splits import SPLITS

from ..made_up import made_up

QUICK = {"settings": {"rounds": 0}}


def width(found):
    return found.high - found.low


def with_scores(result, **right):
    """`result`, with these models right on exactly the given share of its test samples."""
    truth, predictions = result.matrix("truth"), result.tables["predictions"].copy()
    for model, share in right.items():
        correct = np.arange(len(truth)) % 20 < 20 * share
        predictions[model.replace("_", "-")] = np.where(correct[:, None], truth, 1 - truth).ravel()
    return replace(result, tables={**result.tables, "predictions": predictions})


def test_repeating_the_same_grouped_folds_adds_no_evidence():
    data = made_up(n=120, signal=0.8, groups=np.arange(120) % 4)
    once, five_times = (
        verdict(run(data, Experiment("sml-svm", split="folds", folds=4, repeats=repeats, **QUICK), detailed=False))
        for repeats in (1, 5)
    )
    assert width(five_times.differences["no-skill"]) == pytest.approx(width(once.differences["no-skill"]))


def test_the_interval_is_nadeau_and_bengios_where_the_splits_disagree_most():
    result = run(made_up(signal=1, n=100), Experiment("sml-svm", repeats=3, **QUICK), detailed=False)
    differences = result.per_split("method") - result.per_split("standard")
    expected = stats.t.interval(0.95, 2, differences.mean(), np.sqrt((1 / 3 + 30 / 70) * differences.var()))
    found = verdict(result).differences["standard"]
    assert (found.low, found.high) == pytest.approx(expected)


def test_unlabelled_samples_do_not_narrow_the_interval():
    data, experiment = made_up(signal=1, n=400), Experiment("sml-svm", repeats=3, representation="features", **QUICK)
    data.Y[40:] = np.nan
    result = run(data, experiment, detailed=False)
    gains = np.array([0.0, 0.1, 0.2])
    assert over_test_parts(result, gains).variance == pytest.approx((1 / 3 + 30 / 70) * gains.var(ddof=1))


def test_a_gain_that_may_come_from_the_components_says_so(tmp_path):
    experiment = Experiment("sml-svm", split="given", repeats=1, representation="components", **QUICK)
    result = with_scores(run(made_up(n=600), experiment), method=0.95, labelled_only=0.6, standard=0.7, linear=0.8)
    save_runs(tmp_path / "run.zip", replace(result, notes=()))
    assert "smoothed components" in verdict(open_runs(tmp_path / "run.zip")[0].result).sentence
    assert "smoothed components" not in verdict(replace(result, traits=())).sentence


def test_on_one_test_part_the_interval_is_a_paired_t_test_over_its_samples():
    data = made_up(signal=1, n=150)
    data = replace(data, test=np.isin(np.arange(150), [np.flatnonzero(column)[:25] for column in data.Y.T]))
    result = run(data, Experiment("sml-svm", split="given", repeats=1, **QUICK))
    right = [result.matrix(m).argmax(axis=1) == result.matrix("truth").argmax(axis=1) for m in ("method", "no-skill")]
    found = verdict(result).differences["no-skill"]
    assert (found.low, found.high) == pytest.approx(stats.ttest_rel(*np.array(right, float)).confidence_interval())


def test_copies_of_the_test_samples_do_not_narrow_the_interval():
    data, experiment = made_up(n=60, signal=1), Experiment("sml-svm", split="given", repeats=1, **QUICK)
    rows = np.concatenate([np.arange(60), *[np.arange(40, 60)] * 4])
    ids = tuple(map(str, range(len(rows))))
    more = replace(data, X=data.X[rows], Y=data.Y[rows], test=data.test[rows], ids=ids)
    once, five_times = (verdict(run(each, experiment)).differences["no-skill"] for each in (data, more))
    assert width(five_times) == pytest.approx(width(once))


@pytest.mark.parametrize("repeats", [1, 5])
@pytest.mark.parametrize("groups", [0, 6, 24])
@pytest.mark.parametrize("split", SPLITS)
def test_equally_good_models_are_seldom_told_apart(split, groups, repeats):
    """Each model has its own luck with each group or batch, with each sample and with each fit, but no more skill."""
    n, rng = 120, np.random.default_rng(0)
    group = np.arange(n) % (groups or n)
    data = made_up("pairs" if split == "unseen" else "classes", n=n, groups=group)
    if split == "batches":
        data = replace(data, batches=(group % 6).astype(str))
    elif split == "unseen":  # a group is the pairs of one protein family
        data = replace(data, pairs=np.column_stack([group, group]).astype(str))
    data = replace(data, test=group % 2 == 0)
    options = {"labels_per_class": 1} if split == "pool" else {}
    experiment = Experiment("ssrvm", split=split, folds=4, repeats=repeats, **options, **QUICK)
    result = run(data, experiment, detailed=False, only=["no-skill"])
    rows = result.tables["predictions"]
    sample, truth = pd.Index(data.ids).get_indexer(rows["id"])[::2], result.matrix("truth")
    claims = 0
    for _ in range(400):
        for model in ("method", "no-skill"):
            luck = rng.normal(size=n)[group] + rng.normal(size=n)
            luck += rng.normal(size=6)[group % 6] if split == "batches" else 0
            right = luck[sample] + rng.normal(0, 0.5, len(sample)) > -0.7
            rows[model] = np.where(right[:, None], truth, 1 - truth).ravel()
        claims += difference(result, "method", result, "no-skill").finding in ("better", "worse")
    assert claims <= 0.07 * 400


@pytest.mark.parametrize(
    ("signal", "words"), [(3, "is better than no-skill"), (0, "not distinguishable from no-skill")]
)
def test_the_verdict_says_plainly_whether_it_beats_guessing(signal, words):
    assert words in verdict(run(made_up(signal=signal), Experiment("dawha"))).sentence


def test_the_verdict_leads_with_the_best_plain_baseline():
    result = run(made_up(n=600), Experiment("sml-svm", split="given", repeats=1, **QUICK), detailed=False)
    found = verdict(with_scores(result, method=0.8, labelled_only=0.6, standard=0.95, linear=0.7))
    assert found.sentence.startswith("In balanced accuracy, SML-SVM is worse than a standard SVM, the best plain")
    assert found.tone == "mixed"
    assert "Standard SVM" in found.caution
    found = verdict(with_scores(result, method=0.95, labelled_only=0.6, standard=0.7, linear=0.8))
    assert "SML-SVM is better than logistic regression, the best plain" in found.sentence
    assert (found.tone, found.caution) == ("good", "")


@pytest.mark.parametrize("task", ["classes", "multilabel"])
def test_test_labels_decide_neither_the_labels_nor_the_metric(task):
    data = made_up(task, classes=3)
    Y = data.Y.copy()
    first = np.eye(Y.shape[1])[0]
    Y[~data.test & (Y[:, -1] == 1)] = first  # the last label has one example in training
    Y[0] = np.eye(Y.shape[1])[-1]
    experiment = Experiment("sml-svm", split="given", repeats=1, **QUICK)
    a, b = (run(replace(data, Y=labels), experiment) for labels in (Y, np.where(data.test[:, None], first, Y)))
    assert (a.main_metric, a.data.labels) == (b.main_metric, b.data.labels)
    assert np.array_equal(a.matrix("method"), b.matrix("method"))


def test_even_classes_have_the_same_main_metric_as_uneven_ones():
    even, uneven = (made_up(Y=np.eye(2)[(np.arange(90) % step == 0).astype(int)]) for step in (2, 9))
    experiment = Experiment("sml-svm", repeats=1, **QUICK)
    assert run(even, experiment).main_metric == run(uneven, experiment).main_metric


def test_tuning_keeps_proteins_apart_when_the_split_does(monkeypatch):
    data, shared = made_up("pairs", n=600), []
    fit = tuning.fit

    def watched(inner, *rest):
        shared.append(set(data.pairs[inner.train].ravel()) & set(data.pairs[inner.test].ravel()))
        return fit(inner, *rest)

    monkeypatch.setattr(tuning, "fit", watched)
    run(data, Experiment("dawha", "tuned", {"members": 2}, split="unseen", repeats=1), detailed=False)
    assert shared
    assert not any(shared)


def batched(share_in_own_batches, signal=0.0, seed=0):
    """Noise, shifted by each of six batches. Three batches hold this share of one class, and three of the other."""
    data, rng = made_up(n=240, features=60, signal=signal, seed=seed), np.random.default_rng(seed)
    side = np.where(rng.random(240) < share_in_own_batches, data.Y[:, 1], data.Y[:, 0]).astype(int)
    batch = 3 * side + rng.integers(3, size=240)
    return replace(data, X=data.X + rng.normal(size=(6, 60))[batch], batches=batch.astype(str))


@pytest.mark.parametrize("confounding", [0.85, 1.0])
def test_a_confounded_batch_is_named_and_unseen_batches_score_at_chance(confounding):
    result = run(batched(confounding), Experiment("sml-svm", **QUICK), detailed=False)
    assert result.per_split("method").mean() > 0.75
    assert verdict(result).sentence.startswith("The batch alone explains this score")
    assert verdict(result).tone == "bad"
    experiment = Experiment("sml-svm", split="batches", repeats=1, **QUICK)
    apart = [run(batched(confounding, seed=seed), experiment, detailed=False) for seed in range(8)]
    assert all(result.complete for result in apart)
    assert np.mean([result.per_split("method").mean() for result in apart]) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("signal", [0, 3])
def test_a_balanced_design_raises_no_alarm(signal):
    for seed in range(4):
        found = verdict(run(batched(0.5, signal, seed), Experiment("sml-svm", **QUICK), detailed=False))
        assert "batch" not in found.sentence + found.caution


def test_no_batch_is_on_both_sides_even_in_tuning():
    data, experiment = batched(0.5), Experiment("dawha", split="batches", folds=3, repeats=1)
    parts = make_splits(experiment.splitter.samples(data, data.Y), experiment)
    assert sorted(np.concatenate([test for _, test in parts])) == list(range(240))
    inner = [fold for trial in make_trials(data, data.Y, experiment) for fold, _ in tuning.inner_folds(trial)]
    assert inner
    for part in [*parts, *inner]:
        assert not set(data.batches[part.train]) & set(data.batches[part.test])
