"""The markers' effects, whose samples they rest on, and what else is said of a prediction's classes."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from engine import Dataset, Experiment, load, predict
from engine.findings.classes import followed_columns, recall_sentence, with_confusions
from engine.findings.instances import drivers
from engine.findings.markers import Classified, effects, strongest
from engine.findings.values import Values
from engine.prediction.labelling import LabelEdit
from engine.prediction.sample_card import sample_card
from engine.reporting.charts.findings.markers import marker_chart
from engine.reporting.gsea import class_rnk

from ..cells import cells
from ..made_up import made_up
from ..predict.test_predict import blanked

MEMBERS = np.eye(3)[np.arange(40) % 3]
QUICK = Experiment("consensus", folds=2)
TESTS = ["log2_fold_change", "p", "q"]


def effect(X, members=MEMBERS):
    return effects(Values(X), members)["effect"]


def by_name(markers):
    return markers.set_index(["class", "feature"]).sort_index()


def test_the_effect_is_cohen_s_d_whatever_the_storage_offset_or_scale(rng):
    X = rng.poisson(1.0, (40, 5)).astype(float)
    t = np.array([stats.ttest_ind(X[inside == 1], X[inside == 0]).statistic for inside in MEMBERS.T])
    d = t * np.sqrt(1 / MEMBERS.sum(axis=0) + 1 / (1 - MEMBERS).sum(axis=0))[:, None]
    for form in (X, sparse.csr_array(X, dtype=np.float32), X + 1e9, X * 1e300):
        assert np.allclose(effect(form), d, atol=1e-4)


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_sequencing_depth_makes_no_marker(storage, rng):
    counts = rng.poisson(np.outer(1 + MEMBERS[:, 0], rng.lognormal(4, 1, 300))).astype(float)
    assert abs(effect(storage(counts))[0].mean()) < 0.1
    assert np.allclose(Values(storage(counts)).column(7), np.log1p(1e4 * counts[:, 7] / counts.sum(axis=1)))


def test_gaps_are_left_out_and_neither_a_constant_nor_a_few_values_make_a_marker(rng):
    X = rng.normal(size=(40, 4))
    X[:9, 0], X[:, 1], X[5:, 2], X[:, 3] = np.nan, 0.1, np.nan, MEMBERS[:, 0]
    found = effect(X)
    assert np.allclose(found[:, :1], effect(X[9:, :1], MEMBERS[9:]))
    assert not found[:, 1].any() and np.isnan(found[:, 2]).all() and found[0, 3] == pytest.approx(100)


@pytest.mark.public_data
def test_the_top_markers_of_alzheimer_s_disease_rest_on_many_values(public_data):
    data = load(public_data / "formats/alzheimer/Alzheimer.xlsx")
    top = strongest(Classified.of(data).markers().table, 10)
    values = pd.DataFrame(data.X, columns=data.feature_names)[top["feature"]]
    assert top["effect"].max() < 5 and values.count().min() >= 40 and "P10636" in " ".join(top["feature"][:3])


def test_only_typed_labels_are_tested_and_a_second_file_changes_nothing():
    whole = made_up(signal=4.0)
    data, names = blanked(whole, slice(20, None)), np.array(whole.label_names)[whole.Y.argmax(axis=1)]
    edits = [LabelEdit(1, f"s{row}", str(names[row]), 1, "typed" if row < 25 else "lasso") for row in range(20, 60)]
    found = predict(data, QUICK, edits=edits)
    typed = by_name(Classified.of(blanked(whole, slice(25, None))).markers().table)
    assert by_name(found.markers)[TESTS].equals(typed[TESTS])
    assert not np.allclose(by_name(found.markers)["effect"], typed["effect"])
    assert "predicted samples" in found.classified.markers().sentences[-1]

    new = made_up(seed=1)
    scaled = predict(whole, QUICK, new=dataclasses.replace(new, X=new.X * 1000 + 5000)).markers
    assert scaled.equals(Classified.of(whole).markers().table)


def test_a_note_says_when_the_markers_are_of_normalised_counts():
    for data, normalised in ((cells((20, 20)), True), (made_up(), False)):
        assert any("markers" in n and "counts per 10,000" in n for n in predict(data, QUICK).notes) == normalised


def test_symbols_name_the_dots_and_the_rnk_lists_each_once():
    found = Classified.of(made_up(signal=4.0, features=4, symbols=("CD3E", "MS4A1", "MS4A1", ""))).markers()
    ends = strongest(found.table, 1, 1)[["class", "feature", "symbol"]].to_numpy().tolist()
    assert ends == [["a", "f0", "CD3E"], ["a", "f1", "MS4A1"], ["b", "f1", "MS4A1"], ["b", "f0", "CD3E"]]
    lines = [line.split("\t") for line in class_rnk(found.table, "a").splitlines()]
    assert [name for name, _ in lines] == ["CD3E", "f3", "MS4A1"] and float(lines[0][1]) > 3 > -3 > float(lines[2][1])
    assert marker_chart(found).figure.layout.xaxis.ticktext[0] == "CD3E"


def test_each_class_is_told_with_what_it_is_taken_for():
    recall = pd.DataFrame({"class": list("abc"), "held_out": [5, 6, 0], "right": [5, 2, 0], "recall": [1, 1 / 3, None]})
    confusions = pd.DataFrame([[5, 0, 0], [1, 2, 3], [0, 0, 0]], list("abc"), list("abc"))
    assert recall_sentence(with_confusions(recall, confusions)).endswith(": b 2 of 6 (3 taken for c); a 5 of 5.")


def test_predictions_that_follow_a_plate_are_named_unless_the_labels_do_so_too(rng):
    data = made_up(n=300)
    truth, plate = data.Y.argmax(axis=1), rng.integers(2, size=300)
    columns = {"plate": plate, "depth": plate + rng.random(300), "sorted as": truth, "noise": rng.integers(9, size=300)}
    known = blanked(
        dataclasses.replace(data, annotations={k: tuple(map(str, v)) for k, v in columns.items()}), slice(40, None)
    )
    assert followed_columns(known, known, np.eye(2)[truth]) == []
    said = followed_columns(known, known, np.eye(2)[plate])
    assert len(said) == 2 and "plate = " in said[0] and " depth more closely" in said[1]


def test_the_cells_that_drive_a_class_are_found_with_their_markers(rng):
    owner, case = np.repeat(np.arange(24), 300), np.arange(24) % 2
    X, planted = rng.normal(size=(len(owner), 8)), (rng.random(len(owner)) < 0.04) & (case[owner] == 1)
    X[planted, 2:4] += 4
    ids, features = tuple(f"p{n}" for n in range(24)), tuple(f"m{n}" for n in range(8))
    data = Dataset("blood", "bags", X, np.eye(2)[case], ids, features, ("healthy", "case"), bags=owner)
    found = predict(blanked(data, slice(20, None)), Experiment("msemil", folds=2))
    driving = drivers(found.classified, found.training.instance_scores)
    assert planted[driving.driving].mean() > 0.7 and driving.driving[planted].mean() > 0.7
    assert set(driving.markers["feature"][:2]) == {"m2", "m3"} and "high in m" in driving.sentence
    card = sample_card(found, "p21")
    assert float(card.instances.split()[3].rstrip("%")) == pytest.approx(100 * planted[owner == 21].mean(), abs=1)
