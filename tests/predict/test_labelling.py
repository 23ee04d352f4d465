"""Labels given after the file was read."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from engine import Experiment, predict
from engine.prediction.labelling import LabelEdit, label_table, spelled_like, with_edits

from ..made_up import made_up
from .test_predict import blanked, classes_of

Edit = partial(LabelEdit, 1)


def test_later_labels_win_a_new_name_is_a_new_class_and_each_keeps_its_origin():
    data = blanked(made_up(n=6), slice(2, None))
    edits = [
        Edit("s2", "typo", 1, "typed"),
        Edit("s3", "a", 1, "lasso"),
        Edit("s2", "new", 1, "typed"),
        Edit("s4", "a", 1, "typed"),
        Edit("s4", "a", None, "typed"),
    ]
    edited = with_edits(data, edits, lassoed=True)
    assert with_edits(data, edits).labelled.tolist() == [1, 1, 1, 0, 0, 0]
    assert edited.label_names == ("a", "b", "new") and edited.labelled.tolist() == [1, 1, 1, 1, 0, 0]
    assert (edited.Y[:4].sum(axis=1) == 1).all() and data.labelled.sum() == 2
    rows = [[f"s{n}", classes_of(data)[n], "file"] for n in (0, 1)] + [["s2", "new", "typed"], ["s3", "a", "lasso"]]
    assert label_table(data, edits).to_numpy().tolist() == rows


def test_with_several_labels_an_edit_settles_only_its_own():
    data = blanked(made_up("multilabel", n=3), slice(None))
    edits = [Edit("s1", "a", 0, "typed"), Edit("s1", "c", 1, "lasso")]
    assert np.array_equal(with_edits(data, edits, lassoed=True).Y[1], [0, np.nan, 1, np.nan], equal_nan=True)
    assert label_table(data, edits).to_numpy().tolist() == [["s1", "a", 0, "typed"], ["s1", "c", 1, "lasso"]]


@pytest.mark.parametrize("task", ["classes", "multilabel"])
def test_labels_given_while_the_file_s_were_set_aside_never_replace_them(task):
    data = made_up(task, n=6)
    edits = [*(Edit(name, "a", 1, "lasso") for name in data.ids), Edit("s0", "b", None, "typed")]
    assert np.array_equal(with_edits(data, edits, lassoed=True).Y, data.Y)
    assert label_table(data, edits).equals(label_table(data, []))


def test_a_known_sample_can_gain_a_new_label_but_not_a_new_class():
    edits = [Edit("s0", "new", 1, "typed")]
    assert with_edits(made_up(n=6), edits).label_names == ("a", "b")
    assert with_edits(made_up("multilabel", n=6), edits).Y[0, -1] == 1


def test_case_and_spaces_make_no_new_class():
    assert [spelled_like(typed, ["B cell", "T", "t"]) for typed in (" b  CELL", "t", "NK ")] == ["B cell", "t", "NK"]


def test_lassoing_around_labels_that_are_noise_changes_no_score_and_makes_nothing_confident(rng):
    data = blanked(replace(made_up(n=200), X=rng.normal(size=(200, 2)), feature_names=("x", "y")), slice(20, None))
    nearest = np.linalg.norm(data.X[20:120, None] - data.X[:20], axis=2).argmin(axis=1)
    edits = [Edit(data.ids[20 + row], classes_of(data)[near], 1, "lasso") for row, near in enumerate(nearest)]
    plain, found = (predict(data, Experiment("consensus"), edits=given) for given in ((), edits))
    assert found.expect == plain.expect and "confident" not in set(found.table["status"][120:])
    assert found.table["final"][20:120].tolist() == [edit.label for edit in edits]
    assert set(found.check_labels["id"]) == set(data.ids[:20]) and found.classified.dataset.labelled.sum() == 20


def test_a_class_that_was_only_lassoed_is_predicted_but_not_confidently():
    full = made_up(n=120)
    X = full.X + 30 * (np.arange(120) >= 90)[:, None]
    data = blanked(replace(full, X=X), slice(40, None))
    found = predict(data, Experiment("consensus"), edits=[Edit(name, "new", 1, "lasso") for name in data.ids[90:105]])
    assert set(found.table["predicted"][105:]) == {"new"} and "confident" not in set(found.table["status"][105:])
    assert "confident" in set(found.table["status"][40:90])


def test_guessing_is_at_chance_where_each_class_has_only_four_labelled_patients():
    single = made_up(n=30, classes=3)
    twice = np.repeat(np.argsort(single.Y.argmax(axis=1), kind="stable"), 2)
    data = replace(made_up(n=60, classes=3), Y=single.Y[twice], groups=np.arange(60) // 2)
    found = predict(blanked(data, np.arange(60) % 20 >= 8), Experiment("consensus"))
    assert found.forecast.per_split("no-skill").tolist() == pytest.approx([1 / 3] * 4)
