import json
from dataclasses import replace

import numpy as np
import pytest

from engine import Experiment, HalflabelError, cache, run
from engine.cli import main
from engine.evaluation import memory
from engine.methods import METHODS

from ..made_up import made_up


def test_really_unlabelled_samples_join_the_pool_and_are_never_scored():
    data = made_up()
    data.Y[:30] = np.nan
    result = run(data, Experiment("ssrvm", repeats=1))
    unlabelled = set(data.ids[:30])
    history, counts = result.tables["history"], result.tables["guesses"].sum(numeric_only=True)
    guesses = history[history["source"] == "guess"]
    assert len(guesses) == counts["unchecked"] > 0
    assert set(guesses["id"]) <= unlabelled
    assert not set(result.tables["predictions"]["id"]) & unlabelled


def test_pseudo_labels_are_counted_against_the_hidden_truth():
    data = made_up(signal=1.0, n=150)
    result = run(data, Experiment("ssrvm", missing=0.7, repeats=1))
    guesses = result.tables["history"].query("source == 'guess'")
    truth = dict(zip(data.ids, np.array(data.label_names)[data.Y.argmax(axis=1)], strict=True))
    right = sum(truth[sample] == label for sample, label in zip(guesses["id"], guesses["label"], strict=True))
    assert 0 < right < len(guesses)
    totals = result.tables["curve"][["added", "right", "wrong"]].sum().tolist()
    assert totals == [len(guesses), right, len(guesses) - right]


def test_a_label_with_one_example_is_kept():
    data = made_up("multilabel")
    data.Y[1:, 3] = 0
    assert run(data, Experiment("wfsam", repeats=1)).data.labels == ("a", "b", "c", "d")


def test_one_class_is_a_clear_error():
    with pytest.raises(HalflabelError, match="two classes"):
        run(made_up(Y=np.tile([1.0, 0.0], (90, 1))), Experiment("dawha"))


def test_a_method_that_cannot_take_the_data_says_why():
    with pytest.raises(HalflabelError, match="several labels per sample"):
        run(made_up("multilabel"), Experiment("dawha"))


def test_imputation_is_mentioned_only_when_it_happened():
    data = made_up()
    assert not any("median" in note for note in run(data, Experiment("dawha", repeats=1)).notes)
    X = data.X.copy()
    X[0, :3] = np.nan
    assert any("3 missing" in note for note in run(replace(data, X=X), Experiment("dawha", repeats=1)).notes)


def test_each_split_is_delivered_as_it_finishes():
    partial = []
    final = run(made_up(), Experiment("dawha", repeats=3), on_split=partial.append)
    assert [result.complete for result in partial] == [False, False, True]
    assert np.array_equal(partial[0].matrix("method"), final.matrix("method", split=0))


def test_the_degree_baseline_knows_hubs_but_not_unseen_proteins():
    rng = np.random.default_rng(0)
    proteins = rng.integers(60, size=(600, 2))
    Y = np.eye(2)[(proteins < 18).any(axis=1).astype(int)]
    data = made_up("pairs", n=600, signal=0, Y=Y, pairs=proteins.astype(str))
    seen, unseen = (
        run(data, Experiment("dawha", settings={"members": 2}, split=split), detailed=False).per_split("degree", "auc")
        for split in ("random", "unseen")
    )
    assert seen.mean() > 0.95
    assert unseen.mean() == 0.5


@pytest.mark.parametrize(
    ("key", "change", "costly"),
    [
        ("dawha", {"epsilon": 1.7, "voters": 3}, "engine.algorithms.elm.fit_elm"),
        ("wfsam", {"keep": 0.2}, "engine.methods.wfsam.similarities_within"),
        ("sml-svm", {}, "engine.methods.sml_svm.growing_svms"),
    ],
)
def test_a_slider_does_not_redo_what_it_cannot_change(monkeypatch, key, change, costly):
    data, experiment = made_up(METHODS[key].tasks[0]), Experiment(key, "paper", missing=0.4, repeats=1)
    run(data, experiment)
    monkeypatch.setattr(costly, lambda *_: 1 / 0)
    run(data, experiment.changed(change))
    cache.clear()
    with pytest.raises(ZeroDivisionError):
        run(data, experiment.changed(change))


def test_a_run_past_the_memory_limit_is_refused_with_a_setting_that_helps(monkeypatch):
    data, experiment = made_up(n=4000, features=2), Experiment("sml-svm", missing=0.9)
    monkeypatch.setenv("HALFLABEL_MEMORY_GB", "0.05")
    with pytest.raises(HalflabelError, match=r"limit is 0.05 GB.*\(rounds\) to 0"):
        run(data, experiment)
    memory.check(data, experiment.changed({"rounds": 0}))
    monkeypatch.setenv("HALFLABEL_MEMORY_GB", "100")
    memory.check(data, experiment)


def test_tuning_leaves_the_start_on_clear_evidence_and_never_touches_a_fixed_setting():
    data = made_up(n=240, features=400, signal=2)  # two useful genes: fewer is clearly better
    free = run(data, Experiment("dawha", "tuned", repeats=1)).tables["tuning"].set_index("setting")
    assert int(free.loc["genes", "chosen"]) < int(free.loc["genes", "start"])
    fixed = run(data, Experiment("dawha", "tuned", {"genes": 100}, repeats=1)).tables["tuning"]
    assert "genes" not in set(fixed["setting"])


def test_tuning_with_a_handful_of_labels_keeps_the_start():
    tuning = run(made_up(), Experiment("sml-svm", "tuned", missing=0.85, repeats=1)).tables["tuning"]
    assert set(tuning["reason"]) == {"too-few"}
    assert tuning["chosen"].equals(tuning["start"])


def test_the_command_prints_the_contracts_json(capsys):
    assert main(["run", "golub", "--method", "dawha", "--set", "voters=3", "--folds", "3", "--json"]) == 0
    printed = capsys.readouterr()
    found = json.loads(printed.out)
    assert printed.err == ""
    assert list(found["metrics"]) == ["method", "labelled-only", "linear", "standard", "no-skill"]
    assert found["curve"][2]["step"] == 3
    assert found["curve"][2]["accuracy"] == pytest.approx(found["metrics"]["method"]["accuracy"]["mean"])
    assert found["ranking"][0]["score"] > found["ranking"][-1]["score"]
    assert found["experiment"]["split"] == "folds"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--method svm", "no method 'svm'"),
        ("--method dawha --set voters=0", "whole number from 1 to 50"),
        ("--method dawha --set voters=2.5", "whole number"),
        ("--method dawha --set C=nan", "C cannot be"),
        ("--method dawha --set colour=red", "no setting 'colour'"),
        ("--method dawha --set voters", "NAME=VALUE"),
        ("--method dawha --missing 90", "from 0 to 0.99"),
        ("--method dawha --preset best", "no preset"),
        ("", "--method"),
    ],
)
def test_bad_settings_exit_with_2_and_one_message(capsys, words, message):
    assert main(["run", "golub", *words.split()]) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)


def test_the_memory_estimate_counts_every_splits_predictions():
    data = made_up("multilabel", n=400)
    data = replace(data, Y=np.tile(data.Y, 250), label_names=tuple(map(str, range(1000))))
    assert memory.estimate(data, Experiment("wfsam", repeats=10)) > 10 * 120 * 1000 * 8 * 9  # the table alone


def test_one_answer_for_every_sample_is_pointed_out():
    data, experiment = made_up(), Experiment("sml-svm", split="given", repeats=1)
    assert "the same class" in " ".join(run(replace(data, X=np.ones_like(data.X)), experiment).notes)
    assert "the same class" not in " ".join(run(data, experiment).notes)
