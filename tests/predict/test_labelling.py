"""Labels given after the file was read."""

from functools import partial

import numpy as np
import pytest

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
