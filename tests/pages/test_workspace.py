import gc
import itertools
import json
import os
import shutil
import threading
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
import streamlit as st
from cachetools import TTLCache

from engine import Experiment, run
from engine.data.loading import Upload
from engine.storage import work_folder
from engine.storage.run_file import pack
from engine.storage.uploads import read_as_saved, read_files
from pages.session import address, keeper, store
from pages.session.state import Session
from pages.session.workspace import Workspace
from pages.views import keep
from pages.views.predict import second_file

from ..data.study import IDS, VALUES, as_bytes, table, with_column
from ..made_up import made_up

ROLES = {"positive": "normal"}
BLANK = IDS[5]


def upload(tab, name="../my: cells.csv", values=VALUES):
    tab.use_reading(read_files([Upload(name, as_bytes(table(values=values)))], ROLES))


@cache
def result_of(data, seed):
    return run(data, Experiment("sml-svm", repeats=1, seed=seed), detailed=False)


def pin(tab, seed=0):
    return tab.store.add_run(result_of(tab.dataset, seed), pinned=True)


def save(tab):
    tab.store.save(tab.key, {"data": tab.key})


@pytest.fixture
def new_tab(tmp_path, monkeypatch):
    """A tab on a server that has just started. It becomes the one that `session()` gives."""

    def new_tab(browser="mine", link=None):
        monkeypatch.setattr(st, "session_state", {"session": (tab := Session(Workspace(browser, root=tmp_path)))})
        tab.store.resume()
        if link:
            address.follow({"data": link}, "run")
        return tab

    return new_tab


@pytest.fixture
def reopen(new_tab, tmp_path):
    def reopen(place=0, browser="mine"):
        tab = new_tab(browser)
        address.follow(tab.store.reopen(*work_folder.listing(tmp_path)[place]), "run")
        return tab

    return reopen


@pytest.fixture
def busy(new_tab):
    upload(tab := new_tab())
    tab.edit_labels([(BLANK, "=2+2", 1), (IDS[12], "NA", None), (IDS[12], "tumour", 1)], "typed")
    pin(tab)
    save(tab)
    return tab


def test_the_upload_the_labels_the_second_file_and_the_pinned_runs_come_back(busy, new_tab, tmp_path):
    second_file.receive([Upload("new.csv", as_bytes(table(labels=None, values=VALUES + 1)))])
    pin(busy, 1).pinned = False
    busy.store.runs[0].name = "My best"
    save(busy)
    again = new_tab(link=busy.key)
    assert (again.dataset.fingerprint, again.files, again.edits) == (busy.dataset.fingerprint, busy.files, busy.edits)
    assert again.second.dataset.fingerprint == busy.second.dataset.fingerprint
    assert [(listed.name, listed.pinned) for listed in again.store.runs] == [("My best", True)]
    assert not again.store.problems and len(list(tmp_path.glob("*/runs/*"))) == 1


def test_only_looking_writes_nothing(busy, new_tab, tmp_path):
    before = work_folder.listing(tmp_path)
    save(again := new_tab(link=busy.key))
    again.use_example("sml-svm")
    save(again)
    assert work_folder.listing(tmp_path) == before


def test_a_run_file_keeps_the_labels_given_in_the_page_and_its_data_is_saved(new_tab):
    first = new_tab("first")
    first.use_dataset(data := made_up())
    first.edit_labels([("s0", "a", 1)], "typed")
    first.words["predict"] = {"coverage": "0.8"}
    file = Upload("run.zip", pack([keep.saved_run(result_of(data, 0), "theirs", with_data=True)()]))
    tab = new_tab()
    second_file.receive([file])
    assert keep.coverage() == 0.8
    save(tab)
    again = new_tab(link=tab.key)
    assert (again.dataset.fingerprint, again.edits) == (data.fingerprint, first.edits)


def test_a_run_is_not_listed_while_another_tab_saves_or_reopens(busy):
    other_tab = threading.Thread(target=busy.store.add_run, args=(result_of(busy.dataset, 1),))
    with busy.store.lock:
        other_tab.start()
        other_tab.join(0.1)
        assert len(busy.store.runs) == 1
    other_tab.join()
    assert len(busy.store.runs) == 2


def test_a_save_that_fails_at_any_write_leaves_the_earlier_work_whole(busy, new_tab, monkeypatch):
    pin(busy, 1)
    busy.store.runs[0].pinned = False
    for allowed in (0, 1, 1):  # the run file fails, then the labels, and then the index
        writes = itertools.count()

        def fsync(_, writes=writes, allowed=allowed):
            if next(writes) == allowed:
                raise OSError("The disk is full.")

        with monkeypatch.context() as patch, pytest.raises(OSError, match="full"):
            patch.setattr(os, "fsync", fsync)
            save(busy)
        assert [listed.result.experiment.seed for listed in new_tab().store.runs] == [0]
    save(busy)
    assert [listed.result.experiment.seed for listed in new_tab().store.runs] == [1]


def test_data_that_made_room_in_memory_is_read_again(busy, monkeypatch):
    monkeypatch.setattr(store, "MAX_IDLE_BYTES", 0)
    key, edits = busy.key, busy.edits
    upload(busy, "other.csv", VALUES + 1)
    assert key not in busy.store.data and busy.store.get(key).edits == edits


@pytest.mark.parametrize("browser", ["another browser", "mine"], ids=["browser", "server"])
def test_another_browser_or_server_never_overwrites_the_labels(busy, reopen, browser):
    other = reopen(browser=browser)
    for tab, sample in ((busy, IDS[19]), (other, IDS[12])):
        tab.edit_labels([(sample, "normal", 1)], "typed")
        save(tab)
    assert [reopen(place, "a third").edits for place in (0, 1)] == [other.edits, busy.edits]


def test_a_damaged_part_is_named_and_the_rest_opens(busy, new_tab, tmp_path):
    (damaged := next(tmp_path.glob("*/runs/*"))).write_bytes(b"PK")
    again = new_tab(link=busy.key)
    (problem,) = again.store.problems
    assert busy.store.runs[0].name in problem and (again.files, again.edits) == (busy.files, busy.edits)
    again.edit_labels([(IDS[19], "normal", 1)], "typed")
    save(again)
    assert damaged.exists() and len(work_folder.listing(tmp_path)) == 2


@pytest.mark.parametrize("index", ["{", "[]", "{}", None, "a path"])
def test_a_folder_with_a_damaged_index_is_listed_and_gives_all_that_it_has(busy, reopen, tmp_path, index):
    path = next(tmp_path.glob("*/work.json"))
    if index == "a path":
        index = json.dumps({**json.loads(path.read_text()), "files": {"../../other.csv": "a.csv"}})
    path.write_text(index) if index else path.unlink()
    again = reopen()
    assert "is damaged" in again.store.problems[0]
    assert ([file.data for file in again.files], again.edits) == ([busy.files[0].data], busy.edits)
    assert len(again.store.runs) == 1


def test_work_goes_on_in_a_new_folder_once_its_index_is_damaged(busy, new_tab, tmp_path):
    next(tmp_path.glob("*/work.json")).write_text("{")
    busy.edit_labels([(IDS[19], "normal", 1)], "typed")
    save(busy)
    again = new_tab(link=busy.key)
    assert (again.edits, again.files, len(again.store.runs)) == (busy.edits, busy.files, 1)


def test_an_upload_that_was_cut_short_in_its_folder_is_named_and_its_labels_are_only_offered(busy, new_tab, tmp_path):
    next(tmp_path.glob("*/files/*")).write_bytes(as_bytes(table()[:20]))
    again = new_tab(link=busy.key)
    assert "changed since they were saved" in again.store.problems[0]
    assert (again.edits, again.opened.offered[1]) == ((), busy.edits)


def test_work_is_the_newest_once_reopened(busy, reopen, new_tab):
    first = busy.key
    upload(busy, "other.csv", VALUES + 1)
    save(busy)
    assert new_tab(link="upload").key == busy.key
    save(reopen(1))
    assert new_tab(link="upload").key == first


@pytest.mark.parametrize("place", range(4))
def test_a_workspace_of_the_first_version_opens_whole(place, new_tab, reopen, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("workspace-1.zip"), tmp_path)
    _, index = work_folder.listing(tmp_path)[place]
    expected = json.loads((tmp_path / "expected.json").read_text())[index.title]

    def check(tab):
        assert (tab.store.problems, tab.dataset.fingerprint) == ([], expected["fingerprint"])
        assert [tab.edits[0].id, tab.edits[0].label] == expected["label"]
        assert {listed.name for listed in tab.store.runs if listed.pinned} >= set(expected["runs"])

    check(tab := reopen(place, "a new browser"))
    assert tab.experiment.repeats == 1
    if index.title != "counts1":  # a link of that time means its browser's newest upload
        check(new_tab(index.browser, index.words["data"]))
    tab.edit_labels([(tab.dataset.ids[11], "normal", 1)], "typed")
    save(tab)
    check(new_tab("a new browser", tab.key))


def test_files_are_read_as_they_were_saved_where_this_release_would_ask():
    rows = with_column(with_column(table(labels=None), "alpha", ["x", "y"]), "beta", ["p", "p", "q"])
    files = [Upload("study.csv", as_bytes(rows))]
    then = read_files(files, {"target": ["beta"]}).dataset.fingerprint
    assert read_files(files).problem and read_as_saved(files, {}, then).dataset.fingerprint == then


def test_a_store_is_held_for_an_hour_and_within_a_limit(monkeypatch):
    now = [0]
    monkeypatch.setattr(keeper, "_left", TTLCache(2, keeper.SECONDS, lambda: now[0]))

    def held(token):
        keeper._left.expire()
        gc.collect()
        return bool(keeper.store_of(token).labels)

    for token in "abc":
        kept = keeper.store_of(token)
        kept.labels["data"] = ()
        keeper.leave(kept, "tab")
    del kept
    now[0] = 3599
    assert [held(token) for token in "abc"] == [False, True, True]
    now[0] = 3601
    assert not held("c")


def test_of_a_store_too_large_to_hold_the_labels_and_runs_stay(monkeypatch):
    upload(tab := Session(keeper.store_of("large")))
    tab.edit_labels([(BLANK, "normal", 1)], "typed")
    pinned, edits = pin(tab), tab.edits
    monkeypatch.setattr(keeper, "_left", TTLCache(tab.store.size - 1, 60, getsizeof=lambda held: held.size))
    keeper.leave(tab.store, tab.tab)
    del tab
    gc.collect()
    again = Session(keeper.store_of("large"))
    assert (again.store.data, again.store.runs) == ({}, [pinned])
    upload(again)
    assert again.edits == edits


def test_tabs_without_a_token_share_nothing():
    assert keeper.store_of(None) is not keeper.store_of(None)
    assert keeper.store_of("token") is keeper.store_of("token")


def test_a_pinned_run_on_the_page_s_labels_goes_to_its_own_data_s_folder_and_finds_its_data_again(new_tab, tmp_path):
    upload(tab := new_tab(), "first.csv")
    tab.edit_labels([(BLANK, "normal", 1)], "typed")
    pinned, first = tab.store.add_run(result_of(tab.labelled, 0), pinned=True), tab.key
    upload(tab, "other.csv", VALUES[::-1])
    save(tab)
    assert {index.key: len(index.runs) for _, index in work_folder.listing(tmp_path)} == {first: 1, tab.key: 0}
    assert tab.restore(pinned.result) and tab.key == first


def test_an_old_run_file_never_undoes_a_correction(new_tab):
    upload(tab := new_tab())
    tab.edit_labels([(BLANK, "normal", 1)], "typed")
    saved = keep.saved_run(result_of(tab.labelled, 0), "", with_data=True)()
    tab.act(lambda opened: opened.without_labels(opened.edits).with_labels([(BLANK, "other", 1)], "typed"))
    keep.use_saved(Upload("run.zip", pack([saved])), saved)
    assert tab.labelled.label_names[tab.labelled.Y[5].argmax()] == "other"


def test_another_release_s_result_is_listed_but_never_stands_in_for_a_run(new_tab):
    upload(tab := new_tab())
    result = result_of(tab.dataset, 0)
    tab.store.add_run(replace(result, versions={**result.versions, "halflabel": "0.2.0"}), pinned=True)
    assert tab.store.find_run(tab.dataset.fingerprint, result.experiment) is None
    assert tab.store.add_run(result).result is result and len(tab.store.runs) == 2
