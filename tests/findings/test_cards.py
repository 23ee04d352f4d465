import dataclasses

import numpy as np
import pytest
from scipy import sparse

from engine import Experiment, predict
from engine.findings.cards import feature_card
from engine.findings.markers import Classified
from engine.prediction.sample_card import sample_card
from engine.prediction.sample_map import map_of
from engine.reporting.charts import data as data_charts
from engine.reporting.charts.findings.cards import values_chart

from ..made_up import made_up
from ..predict.test_predict import blanked


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_a_feature_s_known_samples_stand_apart_from_the_predicted_with_each_patient_s_mean(storage):
    whole = made_up(n=40, groups=np.arange(40) // 10, symbols=("CD19", *[""] * 11))
    data = dataclasses.replace(blanked(whole, slice(20, None)), X=storage(whole.X))
    card = feature_card(Classified(data, whole.Y), "f0")
    traces, a, known = values_chart(card).figure.data, whole.Y[:, 0] == 1, np.arange(40) < 20
    boxes = sorted((box.x[0], box.median[0]) for box in traces if box.type == "box")
    medians = [np.median(whole.X[side & part, 0]) for side in (a, ~a) for part in (known, ~known)]
    assert card.title == "CD19 (f0)" and [median for _, median in boxes] == pytest.approx(medians)
    means = [y for trace in traces if trace.type != "box" and trace.marker.symbol == "diamond" for y in trace.y]
    assert means == pytest.approx([whole.X[side & (whole.groups == n), 0].mean() for side in (a, ~a) for n in (0, 1)])


def test_maps_are_the_file_s_own_where_it_has_one_and_take_any_annotation():
    places = np.arange(180).reshape(90, 2)
    columns = {"UMAP_1": places[:, 0], "UMAP_2": places[:, 1], "plate": np.arange(90) % 2, "age": np.arange(90)}
    data = made_up(annotations={name: tuple(map(str, cells)) for name, cells in columns.items()})
    assert np.array_equal(map_of(data).places, places)
    charts = [data_charts.map_chart(data, *way).numbers for way in data_charts.colourings(data).values()]
    assert [chart["label"].nunique() for chart in charts] == [2, 2, 90]
    assert np.array_equal(charts[1][["UMAP 1", "UMAP 2"]], places)


@pytest.mark.parametrize("method", ["consensus", "sml-svm", "dawha"])
def test_removing_the_features_that_speak_for_a_class_moves_its_score_more_than_removing_others(method, rng):
    whole = made_up(n=150, features=40, classes=3, signal=0)
    whole.X[:, :24] += 1.2 * np.repeat(whole.Y, 8, axis=1)
    data, asked = blanked(whole.rows(range(135)), slice(60, None)), blanked(whole.rows(range(135, 150)), slice(None))
    experiment = Experiment(method, folds=2)
    found = predict(data, experiment, new=asked)
    cards = [sample_card(found, name) for name in asked.ids]
    # Each sample three times: as it is, without the card's features, and without as many that also mark some class.
    X = np.tile(asked.X, (3, 1))
    for row, card in enumerate(cards):
        named = [data.feature_names.index(name) for name in card.features["feature"][card.features["support"] > 0]]
        others = rng.choice(np.setdiff1d(np.arange(24), named), len(named), replace=False)
        for copy, columns in ((1, named), (2, others)):
            X[15 * copy + row, columns] = data.X[:, columns].mean(axis=0)
    changed = dataclasses.replace(asked.rows(np.tile(np.arange(15), 3)), X=X, ids=tuple(map(str, range(45))))
    table = predict(data, experiment, new=changed).table
    leads = [table[f"score:{c.sides[0]}"][n] - table[f"score:{c.sides[1]}"][n] for n, c in enumerate(cards * 3)]
    before, without_named, without_others = np.reshape(leads, (3, 15))
    assert (before - without_named).mean() > 2 * np.abs(before - without_others).mean()
    assert (without_named < without_others).mean() >= 0.8


def test_a_wrong_label_is_set_against_the_prediction_with_the_nearest_others():
    data = made_up(signal=6.0, classes=3)
    truth = int(data.Y[0].argmax())
    data.Y[0] = np.roll(data.Y[0], 1)
    card = sample_card(predict(data, Experiment("consensus", folds=3)), "s0")
    right, wrong = "abc"[truth], "abc"[(truth + 1) % 3]
    assert (card.sides, card.known, card.candidates["class"][0]) == ((right, wrong), wrong, right)
    assert set(card.nearest["class"]) == {right} and "s0" not in set(card.nearest["id"])
    assert set(card.features["feature"][:2]) == {f"f{truth}", f"f{(truth + 1) % 3}"}
    first = card.features.set_index("feature").loc[f"f{truth}"]
    usual = np.mean(data.X[1:][data.Y[1:, truth] == 1, truth])
    assert (first["value"], first["mean_0"]) == pytest.approx((data.X[0, truth], usual))


def test_of_several_labels_a_card_is_about_one():
    data = made_up("multilabel", signal=5.0)
    has = data.Y[3, 2] == 1
    data.Y[3, 2] = np.nan
    card = sample_card(predict(data, Experiment("wfsam", folds=2)), "s3")
    assert (card.label, card.sides[0], card.features["feature"][0]) == ("c", "c" if has else "not c", "f2")
