"""Labels given after the file was read."""

from functools import partial

import numpy as np
import pytest

from engine import Experiment, SavedRun, open_runs, predict, run
from engine.prediction.labelling import LabelEdit, label_table, spelled_like, with_edits
from engine.storage.run_file import pack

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
    edited = with_edits(data, edits)
    assert edited.label_names == ("a", "b", "new") and edited.labelled.tolist() == [1, 1, 1, 1, 0, 0]
    assert (edited.Y[:4].sum(axis=1) == 1).all() and data.labelled.sum() == 2
    rows = [[f"s{n}", classes_of(data)[n], "file"] for n in (0, 1)] + [["s2", "new", "typed"], ["s3", "a", "lasso"]]
    assert label_table(data, edits).to_numpy().tolist() == rows


def test_with_several_labels_an_edit_settles_only_its_own():
    data = blanked(made_up("multilabel", n=3), slice(None))
    edits = [Edit("s1", "a", 0, "typed"), Edit("s1", "c", 1, "lasso")]
    assert np.array_equal(with_edits(data, edits).Y[1], [0, np.nan, 1, np.nan], equal_nan=True)
    assert label_table(data, edits).to_numpy().tolist() == [["s1", "a", 0, "typed"], ["s1", "c", 1, "lasso"]]


@pytest.mark.parametrize("task", ["classes", "multilabel"])
def test_labels_given_while_the_file_s_were_set_aside_never_replace_them(task):
    data = made_up(task, n=6)
    edits = [*(Edit(name, "a", 1, "lasso") for name in data.ids), Edit("s0", "b", None, "typed")]
    assert np.array_equal(with_edits(data, edits).Y, data.Y)
    assert label_table(data, edits).equals(label_table(data, []))


def test_a_known_sample_can_gain_a_new_label_but_not_a_new_class():
    edits = [Edit("s0", "new", 1, "lasso")]
    assert with_edits(made_up(n=6), edits).label_names == ("a", "b")
    assert with_edits(made_up("multilabel", n=6), edits).Y[0, -1] == 1


def test_case_and_spaces_make_no_new_class():
    assert [spelled_like(typed, ["B cell", "T", "t"]) for typed in (" b  CELL", "t", "NK ")] == ["B cell", "t", "NK"]


@pytest.mark.parametrize("split", ["random", "folds", "pool"])
def test_lassoed_labels_are_learned_from_but_never_scored(split):
    full = made_up(n=90)
    data, lassoed = blanked(full, slice(30, None)), full.ids[30:70]
    edits = [Edit(name, label, 1, "lasso") for name, label in zip(lassoed, classes_of(full)[30:70], strict=True)]
    edited = with_edits(data, edits)
    result = run(edited, Experiment("dawha", missing=0.5, split=split, repeats=2), only=["no-skill"])
    roles = result.tables["assignments"].query("id in @lassoed")["role"]
    assert set(roles) == {"known", "hidden"} and not set(result.tables["predictions"]["id"]) & set(lassoed)
    assert open_runs(pack([SavedRun(result, "", edited)]))[0].dataset.train_only.sum() == 40


def test_a_forecast_rests_on_lassoed_labels_only_in_a_class_that_has_no_others():
    data = blanked(made_up(n=90), slice(30, None))
    edits = [Edit(name, "a" if row < 20 else "new", 1, "lasso") for row, name in enumerate(data.ids[30:60])]
    found = predict(data, Experiment("consensus"), edits=edits)
    assert set(found.forecast.tables["predictions"]["id"]) == {*data.ids[:30], *data.ids[50:60]}
    assert "new is scored on lassoed labels" in " ".join(found.notes)
    assert found.table["final"][30:50].eq("a").all() and (found.training.scores[30:50].sum(axis=1) > 0).all()
