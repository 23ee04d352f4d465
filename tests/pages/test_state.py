import dataclasses

import numpy as np
import pytest
import streamlit as st

from engine import Experiment, run
from engine.data.loading import Upload
from engine.methods import METHODS
from engine.storage.uploads import read_files
from engine.tasks import TASKS
from pages.session import address, store
from pages.session.state import OURS, sample_key, session
from pages.views import upload_box
from pages.views.guide.suggester import gaps_of, suggest
from pages.views.predict.labelling import last_step, undo
from pages.widgets import text

from ..data.study import as_bytes, matrix, sheet
from ..made_up import made_up

ANY = next(method for method in METHODS.values() if method.tasks[0] == "classes")


@pytest.fixture(autouse=True)
def session_state(monkeypatch):
    monkeypatch.setattr(st, "session_state", {})
    return st.session_state


@pytest.fixture
def open_link(monkeypatch, session_state):
    def open_link(**query):
        session_state.clear()
        monkeypatch.setattr(st, "query_params", query)
        address.read("run")
        return (session().choices["link-problem"] or ["", ""])[1]

    return open_link


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_the_address_carries_every_setting(method, open_link):
    session().use_example(method.key)
    settings = {name: parameter.options[-1] for name, parameter in method.parameters.items()}
    chosen = Experiment(
        method.key, "paper", settings, 0.0, "entries", "folds", 0.5, 3, 2, 7, True, forest=True, picked=True
    )
    session().use_experiment(chosen)
    assert not open_link(**address.words())
    assert (session().experiment, sample_key(session().dataset)) == (chosen, method.guide.sample)


@pytest.mark.parametrize(
    "bad",
    [{"test_size": "lots"}, {"data": "../x.csv"}, {"preset": "best"}, {"seed": "-1"}, {"rivals": "maybe"}],
    ids=lambda bad: next(iter(bad)),
)
def test_a_bad_value_in_a_link_is_named_and_dropped_alone(bad, open_link):
    good = {"data": "golub", "method": ANY.key, "missing": "0.35", "repeats": "2", "tab": "Features"}
    assert next(iter(bad.values())) in open_link(**good | bad)
    assert address.words() == good | ({"data": ANY.guide.sample} if "data" in bad else {})


def test_a_link_to_no_such_method_keeps_its_data_and_gets_a_method_that_fits(open_link):
    assert "magic" in open_link(data="wdbc", method="magic", repeats="2")
    assert (session().key, session().experiment.repeats) == ("wdbc", 2)
    assert not session().method.why_not(session().dataset.task)


def test_a_link_cannot_set_a_role_that_would_read_or_fetch_anything(open_link):
    assert "There is no data set" in open_link(data="wdbc,model:somewhere")


@pytest.mark.parametrize(("stop", "seed"), [(KeyboardInterrupt, 7), (ValueError, 0)], ids=["cut short", "failed"])
def test_a_link_is_followed_again_only_if_its_redraw_was_cut_short(open_link, monkeypatch, stop, seed):
    def stopped(key):
        raise stop

    with monkeypatch.context() as patch, pytest.raises(stop):
        patch.setattr(address, "sample", stopped)
        open_link(data="wdbc", seed="7")
    address.read("run")
    assert session().experiment.seed == seed


def test_the_playground_has_every_word_to_itself_and_opens_no_data(monkeypatch):
    monkeypatch.setattr(st, "query_params", {"method": "x", "data": "y"})
    address.read("playground")
    assert (address.words(), session().opened) == ({"method": "x", "data": "y"}, None)


def test_a_first_upload_that_fails_is_still_told_once_an_example_stands_in():
    session().use_reading(read_files([Upload("junk.csv", b"\0\1")]))
    assert session().dataset and "junk.csv" in session().failed.problem


def test_a_sheet_that_is_dropped_while_its_matrix_is_being_read_joins_it(monkeypatch):
    for file in (Upload("matrix.csv", as_bytes(matrix())), Upload("sheet.csv", as_bytes(sheet()))):
        monkeypatch.setattr(upload_box, "take_files", lambda key, file=file: [file])
        upload_box._received()
    assert [file.name for file in session().to_read().files] == ["matrix.csv", "sheet.csv"]


def test_a_trial_ends_with_its_file():
    session().use_dataset(made_up())
    session().page = "predict"
    address.put(trial="yes")
    session().change({"labels_per_class": 3})
    session().use_dataset(made_up(seed=1))
    assert (address.own(), session().experiment.labels_per_class) == ({}, 0)


@pytest.mark.parametrize("spelling", ["labels_per_class", "labels-per-class"])
def test_the_address_carries_the_options_for_few_labels(spelling, open_link):
    assert not open_link(data="wdbc", method=ANY.key, split="pool", representation="components", **{spelling: "3"})
    assert not open_link(**address.words())
    assert session().experiment == Experiment(ANY.key, split="pool", labels_per_class=3, representation="components")


def test_data_with_samples_to_name_gets_our_method_and_a_split_that_works():
    session().change({"split": "pool"})
    data = made_up()
    data.Y[::2] = np.nan
    session().use_dataset(data)
    assert (session().method, session().experiment.split) == (OURS, "random")


def test_settings_wait_for_an_upload_that_a_reload_has_lost(open_link):
    assert "holds no uploaded files" in open_link(data="upload", method=ANY.key, missing="0.35", split="given")
    session().use_dataset(made_up())
    assert session().experiment == Experiment(ANY.key, missing=0.35, split="given")


@pytest.mark.parametrize("task", TASKS)
def test_new_data_gets_a_method_that_fits_and_no_hidden_labels(task):
    session().use_example(next(iter(METHODS)))
    session().change({"split": "given"})
    session().use_dataset(made_up(task, test=None))
    assert task in session().method.tasks
    assert (session().experiment.missing, session().experiment.split) == (0, "random")


def test_the_list_of_runs_is_bounded_and_keeps_the_pinned(monkeypatch):
    result = run(made_up(), Experiment(ANY.key, repeats=1))

    def add(seed):
        return session().store.add_run(
            dataclasses.replace(result, experiment=result.experiment.changed({"seed": seed}))
        )

    pinned = add(0)
    pinned.pinned = True
    added = [add(seed) for seed in range(1, store.MAX_RUNS + 4)]
    assert add(0) is pinned
    assert session().store.runs == [pinned, *added[-store.MAX_RUNS :]]
    monkeypatch.setattr(store, "MAX_RUN_BYTES", 2.5 * pinned.size)
    last = add(1000)
    assert session().store.runs == [pinned, added[-1], last]


@pytest.mark.parametrize("method", [method for method in METHODS.values() if method is not OURS], ids=lambda m: m.key)
def test_each_method_is_suggested_for_the_data_it_was_made_for(method):
    assert suggest(method.tasks[0], method.hide if method.guide.missing else "none")[0] is method


def test_the_suggester_tells_missing_samples_from_missing_entries():
    data = made_up("multilabel")
    rows, cells = data.Y.copy(), data.Y.copy()
    rows[:40], cells[:, 0] = np.nan, np.nan
    assert [gaps_of(dataclasses.replace(data, Y=Y)) for Y in (data.Y, rows, cells)] == ["none", "samples", "entries"]


def test_a_name_cannot_break_out_of_its_code_span():
    assert text.code("a``b\n\n*c*") == "``` a``b *c* ```"


def test_labels_given_in_the_page_belong_to_their_data_and_are_undone_step_by_step():
    first = made_up()
    session().use_dataset(first)
    session().edit_labels([("s1", "a", 1)], "typed")
    session().edit_labels([("s2", "b", 1), ("s3", "b", 1)], "lasso")
    session().use_dataset(made_up("bags"))
    assert not session().edits
    session().use_dataset(first)
    assert [edit.origin for edit in session().edits] == ["typed", "lasso", "lasso"]
    undo(last_step())
    assert [edit.id for edit in session().edits] == ["s1"]


def test_runs_get_the_notes_of_another_reading_with_the_same_numbers():
    data = made_up()
    listed = session().store.add_run(run(data, Experiment(ANY.key, repeats=1)))
    session().use_dataset(dataclasses.replace(data, cautions=("Check this.",)))
    assert listed.result.data.cautions == ("Check this.",)


def test_a_corrected_annotation_gives_figures_another_key_but_keeps_the_runs():
    data = made_up()
    corrected = dataclasses.replace(data, annotations={"phase": ("G1",) * data.n_samples})
    assert corrected.fingerprint == data.fingerprint and corrected.key != data.key
