"""Candidates, unfamiliarity, and the table to join back."""

import contextlib
import dataclasses
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import softmax
from sklearn.metrics import cohen_kappa_score

from engine import Experiment, HalflabelError, load, predict, run
from engine.algorithms.embedding.components import Components
from engine.prediction.agreement import cohen_kappa
from engine.prediction.calibration import Decisions
from engine.prediction.candidates import checked_coverage, class_candidates, conformal_quantile, label_candidates
from engine.prediction.sample_map import sample_map
from engine.prediction.status import below_precision
from engine.prediction.unfamiliarity import unfamiliar_clusters

from ..made_up import made_up
from .test_predict import blanked, classes_of

CONSENSUS = Experiment("consensus")


def with_labels(data, classes, each=8):
    kept = np.concatenate([np.flatnonzero(data.Y[:, column])[:each] for column in classes])
    return blanked(data, np.setdiff1d(np.arange(data.n_samples), kept))


def test_the_conformal_quantile_by_hand():
    values = np.arange(19.0)[::-1]
    assert [conformal_quantile(values, share) for share in (0.01, 0.5, 0.9, 0.95, 0.99)] == [0, 9, 17, 18, 18]


@pytest.mark.parametrize("coverage", [0.8, 0.9])
def test_candidates_cover_the_truth_as_often_as_was_asked(coverage):
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        truth = rng.integers(4, size=139)
        scores = softmax(rng.normal(size=(139, 4)) + np.eye(4)[truth], axis=1)
        held = np.where(np.arange(139) < 39, truth, np.nan)[:, None]
        covered.append(class_candidates(scores, held, coverage).allowed[np.arange(139), truth][39:].mean())
    assert np.mean(covered) == pytest.approx(coverage, abs=0.012)


def test_a_toss_up_is_ambiguous_even_if_every_held_out_prediction_was_right():
    scores, truth = np.array([[0.9, 0.1]] * 30 + [[0.52, 0.48]]), np.array([[0.0]] * 30 + [[np.nan]])
    assert class_candidates(scores, truth, 0.9).allowed.sum(axis=1).tolist() == [1] * 30 + [2]


def test_a_rare_label_s_yeses_are_covered_too():
    rng = np.random.default_rng(0)
    truth = (rng.random((4000, 5)) < 0.05).astype(float)
    scores = np.clip(rng.normal(0.15 + 0.25 * truth, 0.15), 0, 1)
    allowed = label_candidates(scores, np.where(np.arange(4000)[:, None] < 2000, truth, np.nan), 0.9).allowed
    assert allowed[2000:, :, 1][truth[2000:] == 1].mean() == pytest.approx(0.9, abs=0.04)


@given(st.integers(0, 1000), st.integers(0, 20), st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_sets_hold_the_prediction_and_grow_with_the_coverage(seed, held, a, b):
    rng = np.random.default_rng(seed)
    scores, truth = rng.integers(4, size=(30, 3)) / 3, np.full((30, 1), np.nan)
    truth[:held, 0] = rng.integers(3, size=held)
    small, large = (class_candidates(scores, truth, coverage).allowed for coverage in sorted([a, b]))
    assert small[np.arange(30), scores.argmax(axis=1)].all() and (large >= small).all()


def test_it_says_what_coverage_few_labels_can_support():
    found = predict(with_labels(made_up(), [0, 1], each=2), CONSENSUS)
    assert "takes 9 held-out labels. These 4 support only 80%" in found.candidates_mean
    assert "typical" in found.candidates_mean


@pytest.mark.parametrize("text", ["0", "1", "90", "-0.1", "nan", "most", "100%"])
def test_a_coverage_that_is_no_share_is_refused(text):
    with pytest.raises(HalflabelError, match="coverage"):
        checked_coverage(text)


def test_final_keeps_the_user_s_labels_and_the_other_columns_agree_with_the_scores():
    table = predict(blanked(made_up(signal=1.5, classes=3), slice(45, None)), CONSENSUS).table
    assert (table["known"] != table["predicted"])[:45].any()
    assert table["final"].tolist() == [*table["known"][:45], *table["predicted"][45:]]
    ranked = np.array(list("abc"))[np.argsort(-table[["score:a", "score:b", "score:c"]].to_numpy())]
    assert ranked[:, :2].tolist() == table[["predicted", "runner_up"]].to_numpy().tolist()
    sets = table["candidates"].str.split(";")
    assert all(names == list(order[: len(names)]) for names, order in zip(sets, ranked, strict=True))
    familiar = table["unfamiliarity"] <= 1
    assert ((table["status"] == "unfamiliar") == ~familiar).all()
    assert ((table["status"] == "ambiguous") == (sets.str.len() > 1))[familiar].all()
    assert {"confident", "ambiguous"} <= set(table["status"])


def three_kinds_of_cell(seed=0):
    data = made_up(n=300, features=90, classes=3, signal=0.0, seed=seed)
    return dataclasses.replace(data, X=data.X + 2 * np.repeat(data.Y, 30, axis=1))


@pytest.mark.parametrize("method", ["consensus", "dawha"])
def test_a_class_with_no_label_is_unfamiliar_and_its_members_are_suggested(method):
    data = three_kinds_of_cell()
    found = predict(with_labels(data, [0, 1], each=10), Experiment(method))
    left_out, flagged = classes_of(data) == "c", found.table["status"] == "unfamiliar"
    assert flagged[left_out].mean() > 0.95 and flagged[~left_out].mean() < 0.1
    assert "a class with no label yet" in found.cautions[-1]
    first = found.label_next.iloc[0]
    assert first["why"] == "may be a new class" and left_out[data.ids.index(first["id"])]
    assert first["id"] in found.cautions[-1]
    assert set(found.markers["class"]) == {"a", "b"}


def test_no_new_class_is_suspected_where_all_have_labels():
    assert predict(with_labels(three_kinds_of_cell(), [0, 1, 2], each=10), CONSENSUS).cautions == ()


def test_a_small_corner_of_a_known_class_is_no_new_class_until_labels_would_have_reached_it():
    ring = sparse.csr_array(np.roll(np.eye(1000), 1, axis=1))
    scores = np.where(np.arange(1000) < 20, 1.4, 0.8)
    few, many = (unfamiliar_clusters(scores, ring, np.arange(1000) >= first) for first in (980, 800))
    assert few == [] and sorted(many[0]) == list(range(20))


def test_a_class_is_not_unfamiliar_because_another_got_more_labels():
    data = three_kinds_of_cell()
    classes = classes_of(data)
    rare = [np.flatnonzero(classes == name)[5:] for name in "bc"]
    table = predict(blanked(data, np.concatenate(rare)), CONSENSUS).table
    assert (table["status"][table["known"].isna()] == "unfamiliar").mean() < 0.15


def test_a_class_that_is_rare_in_the_reference_is_not_unfamiliar():
    rng = np.random.default_rng(0)

    def cells(sizes):
        Y = np.repeat(np.eye(4), sizes, axis=0)
        return made_up(n=len(Y), features=80, classes=4, Y=Y, X=rng.normal(size=(len(Y), 80)) + np.repeat(Y, 20, 1) * 2)

    new = cells([10, 60, 60, 10])
    table = predict(cells([300, 12, 12, 400]), Experiment("consensus", folds=2), new=new).table
    assert table["predicted"].tolist() == classes_of(new).tolist() and (table["status"] == "confident").mean() > 0.7


def test_kappa_is_scikit_learn_s(rng):
    first = rng.integers(4, size=200)
    second = np.where(rng.random(200) < 0.5, first, rng.integers(3, size=200))
    assert cohen_kappa(first, second) == pytest.approx(cohen_kappa_score(first, second))
    assert cohen_kappa(0 * first, 0 * first) == 0


def test_an_answer_needs_the_margin_down_to_which_held_out_answers_were_right_often_enough():
    decisions = Decisions(np.zeros((8, 1), int), np.array([[0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.55, 0.45]]).T)
    truth = np.array([[0, 0, 1, 0, 1, 1, np.nan, np.nan]]).T
    assert below_precision(decisions, truth, 0.75, decisions.answer).ravel().tolist() == [0, 0, 0, 0, 1, 1, 0, 1]
    assert not below_precision(decisions, truth, 0.5, decisions.answer).any()
    untested = np.isnan(truth)
    assert (below_precision(decisions, truth, 0.5, untested) == untested).all()


def confident_and_wrong(data, draws):
    """With 3 labels per class: the shares of confident samples, of confident and wrong ones, and of warned runs."""
    shares = []
    for seed in range(draws):
        found = predict(data, Experiment("consensus", labels_per_class=3, seed=seed))
        asked = found.table[found.table["known"].isna()]
        confident, warned = asked["status"] == "confident", any("do not rely" in said for said in found.cautions)
        assert not (warned and confident.any())
        shares.append([confident.mean(), (confident & (asked["predicted"] != asked["final"])).mean(), warned])
    return np.mean(shares, axis=0)


def test_six_labels_give_confident_answers_where_the_classes_show_and_hardly_any_on_noise():
    confident, wrong, warned = confident_and_wrong(load("golub"), 6)
    assert confident >= 0.5 and wrong <= 0.07 and warned <= 0.2
    confident, _, warned = confident_and_wrong(made_up(features=60, signal=0.0), 10)
    assert confident < 0.1 and warned >= 0.8


def test_a_class_that_held_out_labels_seldom_confirm_has_no_confident_answer():
    data = made_up(n=300, classes=3, signal=0.0)
    data.X[:, :4] += 4 * data.Y[:, :1]  # b and c are alike
    data = blanked(
        data, np.concatenate([np.flatnonzero(column)[n:] for column, n in zip(data.Y.T, (30, 30, 8), strict=True)])
    )
    found = predict(data, Experiment("dawha"))
    weak = found.recall["class"][found.recall["recall"] < 0.5].tolist()
    confident = found.table["predicted"][found.table["status"] == "confident"]
    assert weak and not confident.isin(weak).any() and (confident == "a").sum() > 50
    assert f"held-out labels of {weak[0]}" in found.candidates_mean


@pytest.mark.parametrize("batches_per_class", [1, 3])
def test_where_the_batch_explains_the_labels_nothing_is_confident_and_no_advice_is_refused(batches_per_class):
    data = made_up(signal=4.0)
    batches = np.char.add(classes_of(data), (np.arange(90) % batches_per_class).astype(str))
    data = blanked(dataclasses.replace(data, batches=batches), slice(60, None))
    found = predict(data, CONSENSUS)
    assert "confident" not in set(found.table["status"])
    assert found.cautions[0].startswith("The batch alone explains this score")
    advised = any("test on unseen batches" in said for said in found.cautions)
    with contextlib.nullcontext() if advised else pytest.raises(HalflabelError, match="batch of its own"):
        run(data, Experiment("consensus", split="batches", repeats=1), detailed=False, only=())


def test_a_lone_outlier_in_a_second_file_is_unfamiliar():
    new = made_up(n=10, signal=4.0, seed=1)
    new.X[0, 5:] += 12
    table = predict(made_up(signal=4.0), CONSENSUS, new=new).table
    assert table["status"][0] == "unfamiliar" and table["unfamiliarity"].idxmax() == 0


@pytest.mark.parametrize("count", [1, 3])
def test_labels_per_class_sets_the_other_labels_aside(count):
    data = three_kinds_of_cell()
    found = predict(data, Experiment("consensus", labels_per_class=count))
    known = found.table["known"]
    assert known.value_counts().tolist() == [count] * 3
    blind = predict(blanked(data, known.isna().to_numpy()), CONSENSUS).table
    assert found.table.drop(columns="final").equals(blind.drop(columns="final"))
    assert found.table["final"].tolist() == classes_of(data).tolist()
    assert f"{300 - 3 * count} samples were kept from the fit" in found.notes[0] and "100% of them" in found.notes[0]


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_sparse_cells_predict_a_second_file_however_that_is_stored(storage):
    data, new = three_kinds_of_cell(), three_kinds_of_cell(seed=1)
    data = dataclasses.replace(data, X=sparse.csr_array(np.maximum(data.X, 0), dtype=np.float32))
    new = dataclasses.replace(new, X=storage(np.maximum(new.X, 0)))
    found = predict(with_labels(data, [0, 1, 2]), CONSENSUS, new=new)
    assert found.table["predicted"].tolist() == classes_of(new).tolist() and len(found.markers) == 270


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_what_dense_folds_showed_is_not_promised_for_a_sparse_second_file(storage):
    data, new = made_up(n=300, signal=1.0), made_up(n=60, signal=1.0, seed=1)
    found = predict(data, Experiment("sml-svm"), new=dataclasses.replace(new, X=storage(new.X)))
    unlike = storage is sparse.csr_array
    assert ["sparse" in said for said in (found.confidence_means, found.candidates_mean)] == [unlike, unlike]
    assert not (unlike and found.calibrated)


def test_the_folds_of_several_donors_share_one_embedding(monkeypatch):
    data = dataclasses.replace(with_labels(three_kinds_of_cell(seed=2), [0, 1, 2]), groups=np.arange(300) % 3)
    fits, fit = [], Components.fit
    monkeypatch.setattr(Components, "fit", lambda X: fits.append(len(X)) or fit(X))
    tested = predict(data, CONSENSUS).forecast.tables["predictions"]
    assert fits == [300]
    donors = tested["id"].map(dict(zip(data.ids, data.groups, strict=True))).astype(int)
    assert tested["split"].groupby(donors).nunique().tolist() == [1, 1, 1]


@pytest.mark.public_data
def test_real_b_cells_without_a_label_are_found():
    data = load(Path(os.environ["HALFLABEL_DATA"]) / "formats" / "10x_pbmc68k_reduced.h5ad", target="bulk_labels")
    b_cells = classes_of(data) == "CD19+ B"
    found = predict(blanked(data, b_cells), Experiment("consensus", labels_per_class=5))
    flagged = found.table["status"] == "unfamiliar"
    assert flagged[b_cells].mean() > 0.8 and flagged[~b_cells].mean() < 0.1
    assert "a class with no label yet" in found.cautions[-1] and b_cells[data.ids.index(found.label_next["id"][0])]
    table = predict(data, Experiment("consensus", labels_per_class=5)).table
    naive = table[table["predicted"].str.contains("Naive T") & table["known"].isna()]
    assert not (naive["status"] == "confident")[naive["final"] != naive["predicted"]].any()


@settings(max_examples=12, deadline=None)
@given(st.integers(0, 1000), st.integers(4, 12), st.sampled_from([1, 2, 70]), st.sampled_from([0.0, 1.0, 1e200]))
def test_tiny_tables_with_copies_and_gaps_get_a_status_markers_and_a_map(seed, n, features, scale):
    rng = np.random.default_rng(seed)
    X = scale * rng.choice([0.0, 1.0, np.nan], (n, features), p=[0.45, 0.45, 0.1])
    Y = np.where(np.arange(n)[:, None] < 4, np.eye(2)[np.arange(n) % 2], np.nan)
    data = dataclasses.replace(made_up(n=n), X=X, Y=Y, feature_names=tuple(map(str, range(features))))
    found = predict(data, Experiment("dawha", folds=2))
    assert np.isfinite(found.table["unfamiliarity"]).all() and found.table["candidates"].str.len().all()
    assert not np.isinf(found.markers["effect"]).any()
    places = sample_map(found.training.embedding.points)
    assert places.shape == (n, 2) and np.isfinite(places).all()


def test_with_several_labels_each_row_has_its_own_status():
    table = predict(blanked(made_up("multilabel", signal=1.5), slice(60, None)), Experiment("sml-svm", folds=2)).table
    assert (table["final"] == table["known"].fillna(table["predicted"])).all()
    assert (table["predicted"] == (table["score"] > 0.5)).all()
    familiar = table[table["status"] != "unfamiliar"]
    rows = set(familiar[["status", "predicted", "candidates"]].itertuples(index=False, name=None))
    assert rows == {("confident", 0, "0"), ("confident", 1, "1"), ("ambiguous", 0, "0;1"), ("ambiguous", 1, "1;0")}
