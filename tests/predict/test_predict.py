import dataclasses

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, recall_score

from engine import Experiment, HalflabelError, load, load_like, predict
from engine.evaluation.inputs import features
from engine.evaluation.inputs.features import Features
from engine.evaluation.trial import Trial, fit
from engine.methods import METHODS
from engine.prediction.labelling import LabelEdit
from engine.storage.export import as_table

from ..made_up import made_up


def blanked(dataset, rows):
    Y = dataset.Y.copy()
    Y[rows] = np.nan
    return dataclasses.replace(dataset, Y=Y)


def classes_of(dataset):
    return np.array(dataset.label_names)[dataset.Y.argmax(axis=1)]


@pytest.mark.parametrize(("key", "task"), [(key, task) for key in METHODS for task in METHODS[key].tasks])
def test_every_method_answers_for_every_kind_of_data_it_takes(key, task):
    data = made_up(task, n=60, signal=4.0)
    found = predict(blanked(data, slice(40, None)), Experiment(key, folds=3))
    table = found.table[found.table["known"].isna()]
    truth = data.Y[40:].ravel() if task == "multilabel" else classes_of(data)[40:]
    assert table["id"].unique().tolist() == list(data.ids[40:])
    assert (table["predicted"] == truth).mean() > 0.7
    assert found.table["confidence"].between(0, 1).all()
    assert not found.calibrated and "not a probability" in found.confidence_means
    assert 0 < len(found.label_next) <= 10 and set(found.label_next["id"]) <= set(data.ids[40:])


def test_a_known_label_is_predicted_by_a_fit_that_lacked_it():
    noise = made_up(n=120, features=40, signal=0.0)
    memorising = Experiment("sml-svm", settings={"C": 1000, "gamma": 10})
    found = predict(noise, memorising)
    assert (found.table["known"] == found.table["predicted"]).mean() < 0.65
    assert found.cautions[0].key == "unreliable" and "do not rely on these predictions" in found.cautions[0]
    assert "confident" not in set(found.table["status"])


def test_no_label_is_hidden_whatever_the_experiment_says():
    data = blanked(made_up(), slice(60, None))
    plain, hiding = (predict(data, Experiment("sml-svm", missing=share)) for share in (0, 0.9))
    assert plain.table.equals(hiding.table)
    assert "none was hidden" in hiding.notes[0]


def test_the_gaps_of_a_partly_annotated_sample_are_filled_and_its_labels_kept():
    data = made_up("multilabel", signal=4.0)
    gaps = np.random.default_rng(1).random(data.Y.shape) < 0.2
    table = predict(blanked(data, gaps), Experiment("sml-svm")).table
    assert list(table)[:5] == ["id", "label", "known", "predicted", "confidence"]
    assert (table["known"].isna() == gaps.ravel()).all()
    assert (table["known"].dropna() == data.Y[~gaps]).all()
    assert (table["predicted"][gaps.ravel()] == data.Y[gaps]).mean() > 0.85


@pytest.mark.parametrize("key", ["dawha", "ssrvm", "wfsam"])
def test_new_samples_change_neither_preprocessing_nor_each_other(key):
    data, new = made_up(), made_up(n=30, seed=1)
    new.X[3, 0] = np.nan
    wild = dataclasses.replace(new, X=np.vstack([new.X[:10], 1e6 + 1e4 * new.X[10:]]))
    calm, disturbed = (predict(data, Experiment(key, folds=2), new=own).table[:10] for own in (new, wild))
    assert calm["predicted"].tolist() == disturbed["predicted"].tolist()
    assert np.allclose(calm["confidence"], disturbed["confidence"], atol=1e-4)


def test_new_samples_get_the_decisions_that_a_run_would_score_and_their_labels_play_no_part():
    whole, experiment = made_up(signal=1.0), Experiment("sml-svm")
    data, new = (
        dataclasses.replace(whole, X=whole.X[rows], Y=whole.Y[rows], ids=whole.ids[rows], test=None)
        for rows in (slice(60), slice(60, None))
    )
    trial = Trial(Features.of(whole), np.arange(60), data.Y, np.arange(60, 90), 0)
    scores = fit(trial, METHODS["sml-svm"].model, experiment.values).scores(trial.test)
    for own in (new, dataclasses.replace(new, Y=1 - new.Y)):
        table = predict(data, experiment, new=own).table
        assert table["predicted"].tolist() == ["ab"[column] for column in scores.argmax(axis=1)]
        assert table["known"].tolist() == classes_of(own).tolist()


def test_new_samples_that_lack_a_feature_get_no_probability():
    data, new, experiment = made_up(n=800, signal=1.5), made_up(n=20, seed=1), Experiment("sml-svm")
    assert predict(data, experiment, new=new).calibrated
    new.X[:, 0] = np.nan
    found = predict(data, experiment, new=new)
    assert not found.calibrated and "lack 1 of the features" in found.confidence_means


def test_new_samples_on_other_features_are_refused():
    with pytest.raises(HalflabelError, match="load_like"):
        predict(made_up(), Experiment("dawha"), new=made_up(features=5))


def test_labels_from_one_donor_are_held_out_within_it_and_the_estimate_says_for_whom():
    table = as_table(blanked(made_up(signal=4.0), slice(30, None))).assign(donor=np.repeat(["D1", "D2", "D3"], 30))
    found = predict(load(table, group="donor"), Experiment("dawha"))
    assert "The estimate is for donor D1" in found.expect and found.recall["held_out"].sum() == 30
    assert (found.table["status"][30:] == "confident").mean() > 0.7


def test_one_donor_per_class_still_gives_predictions_but_no_forecast_and_says_why():
    data = made_up(signal=4.0)
    found = predict(
        blanked(dataclasses.replace(data, groups=data.Y.argmax(axis=1)), slice(60, None)), Experiment("dawha")
    )
    assert found.forecast is None and found.check_labels.empty and "confident" not in set(found.table["status"])
    assert found.cautions[0].key == "untested" and "in one group" in found.cautions[0]
    assert (found.table["predicted"][60:] == classes_of(data)[60:]).mean() > 0.9


@pytest.mark.parametrize("task", ["classes", "multilabel"])
@pytest.mark.parametrize(("per_class", "hide"), [(3, 0), (0, 0.5)])
def test_a_trial_hides_labels_from_the_fit_and_never_from_final(task, per_class, hide):
    data, experiment = made_up(task, n=40, signal=0.5), Experiment("sml-svm", labels_per_class=per_class, folds=2)
    found = predict(data, experiment, hide=hide)
    own = data.Y.ravel() if task == "multilabel" else classes_of(data)
    aside = found.table["known"].isna()
    assert found.table["final"].tolist() == own.tolist() and (found.table["predicted"] != own)[aside].any()
    assert found.set_aside.dropna().tolist() == own[aside].tolist() and "This is a trial" in found.notes[0]


def test_the_page_s_labels_always_reach_the_fit_and_final_prefers_the_file_s():
    data = blanked(made_up(n=40), slice(30, None))
    edits = [LabelEdit(1, name, "a", 1, "typed") for name in data.ids[20:35]]
    found = predict(data, Experiment("dawha", labels_per_class=3), edits=edits)
    assert found.table["known"][20:35].notna().all() and found.training.given.labelled.sum() == 35
    assert found.table["final"][:35].tolist() == [*classes_of(data)[:30], *"aaaaa"]
    assert "Labels given in the page are used for 5 samples, beside those of 30 in the file." in found.notes


def test_a_second_file_keeps_its_own_label_of_a_class_that_the_first_lacks():
    data, new = load(as_table(made_up(signal=4.0))), as_table(made_up(n=12, signal=4.0, seed=1))
    new.loc[:3, "label"], new.loc[10:, "label"] = "c", ""
    found = predict(data, Experiment("dawha"), new=load_like(data, new))
    assert found.table["final"][:10].tolist() == new["label"][:10].tolist() and found.set_aside is None
    assert "c" not in set(found.check_labels["known"]) and any("never predicted: c" in said for said in found.cautions)


def test_recall_and_confusions_are_those_of_the_held_out_predictions():
    found = predict(blanked(made_up(classes=3, signal=1.5), slice(60, None)), Experiment("dawha"))
    known, predicted = found.table["known"][:60], found.table["predicted"][:60]
    assert found.confusions.to_numpy().tolist() == confusion_matrix(known, predicted).tolist()
    assert found.recall["recall"].tolist() == pytest.approx(recall_score(known, predicted, average=None))


def test_a_class_with_one_example_keeps_its_label_and_is_named():
    data = made_up(n=30, classes=3)
    found = predict(blanked(data, np.flatnonzero(data.Y[:, 2])[1:]), Experiment("sml-svm"))
    assert (found.table["known"] == "c").sum() == 1 and (found.table["final"] == "c").any()
    assert "rest on one example: c." in " ".join(found.notes)


def test_four_labels_are_enough():
    data = made_up(n=20, signal=6.0)
    kept = np.concatenate([np.flatnonzero(column)[:2] for column in data.Y.T])
    found = predict(blanked(data, np.setdiff1d(np.arange(20), kept)), Experiment("sml-svm", "tuned"))
    assert len(found.table) == 20 and found.forecast.experiment.folds == 2


def test_the_planted_instance_drives_its_bag():
    rng, data = np.random.default_rng(1), made_up("bags", n=80, features=4)
    X, planted = rng.normal(size=(80, 5, 4)), rng.integers(5, size=80)
    positive = np.flatnonzero(data.Y[:, 1])
    X[positive, planted[positive]] += 4
    data = dataclasses.replace(data, X=X.reshape(-1, 4), bags=np.repeat(np.arange(80), 5))
    found = predict(blanked(data, slice(50, None)), Experiment("msemil", folds=2))
    asked = [bag for bag in positive if bag >= 50 and found.table["predicted"][bag] == "b"]
    assert len(asked) >= 10
    first = found.instances.drop_duplicates("id").set_index("id")["instance"]
    assert np.mean([first[f"s{bag}"] == planted[bag] + 1 for bag in asked]) >= 0.7  # chance is 0.2
    assert np.mean([f"#{planted[bag] + 1}" in found.table["driven_by"][bag] for bag in asked]) >= 0.7  # chance is 0.2


def test_a_protein_is_seen_only_if_it_is_in_a_labelled_pair():
    data = made_up("pairs", n=60)
    pairs = data.pairs.astype(object)
    pairs[57:] = [[pairs[0, 0], pairs[1, 1]], [pairs[0, 0], "new"], ["new", "newer"]]
    found = predict(blanked(dataclasses.replace(data, pairs=pairs), slice(57, None)), Experiment("dawha"))
    assert found.table[["first_seen", "second_seen"]][57:].to_numpy().tolist() == [[1, 1], [1, 0], [0, 0]]
    assert "occurs in 2 of the predicted pairs" in found.expect and "two unseen proteins" in found.expect


def test_pairs_of_known_proteins_do_not_vouch_for_pairs_of_unseen_ones():
    pairs = np.array([[f"p{row % 5}", f"q{row // 5 % 4}-{row % 3}"] for row in range(80)], dtype=object)
    pairs[70:, 1] = [f"new{row}" for row in range(10)]
    data = blanked(made_up("pairs", n=80, signal=5.0, pairs=pairs), slice(60, None))
    confident = predict(data, Experiment("dawha")).table["status"] == "confident"
    assert confident[60:70].mean() > 0.6 and not confident[70:].any()


@pytest.mark.parametrize("key", ["sml-svm", "dawha"])  # smooth scores, and coarse votes
def test_flipped_labels_of_wdbc_lead_the_list_to_check(key):
    data = load("wdbc")
    flipped = np.random.default_rng(0).permutation(data.n_samples)[: round(0.05 * data.n_samples)]
    Y = data.Y.copy()
    Y[flipped] = 1 - Y[flipped]
    doubts = predict(dataclasses.replace(data, Y=Y), Experiment(key)).check_labels
    is_flip = doubts["id"].isin([data.ids[row] for row in flipped])
    assert len(doubts) == data.n_samples
    assert is_flip[: len(doubts) // 10].sum() >= 0.7 * len(flipped)
    assert is_flip[doubts["firm"]].mean() > 0.5 and doubts["firm"].sum() >= 0.7 * len(flipped)


def test_a_perfect_score_on_thirty_samples_draws_no_caution():
    found = predict(made_up(n=30, signal=10), Experiment("sml-svm"))
    assert found.forecast.per_split("method").min() == 1
    assert found.cautions == ()


def test_new_samples_on_another_scale_draw_a_caution():
    data, new = made_up(signal=3), made_up(n=10, signal=3, seed=1)
    assert predict(data, Experiment("sml-svm"), new=new).cautions == ()
    new.X[:] = 2 ** (new.X + 6)
    found = predict(data, Experiment("sml-svm"), new=new)
    assert "another scale" in found.cautions[0] and "confident" not in set(found.table["status"])


@pytest.mark.parametrize(("per_class", "folds"), [(2, 2), (3, 3), (8, 5)])
def test_with_a_handful_of_labels_every_fold_holds_both_classes_and_guessing_scores_a_half(per_class, folds):
    guessing = predict(load("wdbc"), Experiment("dawha", labels_per_class=per_class)).forecast.per_split("no-skill")
    assert list(guessing) == [0.5] * folds


def test_many_labels_take_fewer_folds_unless_the_user_has_chosen_and_all_share_one_scaling(monkeypatch):
    data, scalings, scale = blanked(made_up(seed=7), slice(60, None)), [], features.preprocess
    monkeypatch.setattr(
        features, "preprocess", lambda X, train, how, *rest: scalings.append(how) or scale(X, train, how, *rest)
    )
    assert [predict(data, Experiment("dawha", folds=n)).forecast.n_splits for n in (5, 4)] == [3, 4]
    assert len(scalings) == len(set(scalings)) > 0


def test_with_uneven_classes_guessing_still_scores_chance():
    data = load("srbct")
    kept = np.concatenate([np.flatnonzero(column)[:n] for column, n in zip(data.Y.T, (3, 4, 5, 5), strict=True)])
    found = predict(blanked(data, np.setdiff1d(np.arange(data.n_samples), kept)), Experiment("dawha"))
    assert "Guessing scored 0.25" in found.expect
