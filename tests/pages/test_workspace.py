import gc
import itertools
import json
import os
import threading
from types import SimpleNamespace

import pytest
from cachetools import TTLCache

from engine import Experiment, load, open_runs, run
from engine.data.loading import Upload
from engine.storage.export import as_table
from engine.storage.run_file import SavedRun, pack
from pages.session import keeper, workspace
from pages.session.state import Session
from pages.session.upload import Reading, with_roles
from pages.session.work import Work
from pages.views import recent
from pages.views.predict import second_file

from ..made_up import made_up

TABLE = as_table(load("wdbc"))[::6].to_csv(index=False).encode()


def upload(session, name="../my: cells.csv", content=TABLE):
    session.work.reading = with_roles(Reading([Upload(name, content)]), {"positive": "benign"})
    session.use_dataset(session.work.reading.dataset)


def pin(session, seed=0):
    return session.work.add_run(run(session.dataset, Experiment("sml-svm", repeats=1, seed=seed)), pinned=True)


def save(session, root):
    workspace.save(session.work, root, session.dataset.name, {"data": "upload"})


def reopened(root, browser="mine", place=0):
    work = Work(browser)
    assert not workspace.reopen(work, *workspace.listing(root)[place])
    return work


@pytest.fixture
def busy(tmp_path):
    session = Session(Work("mine"))
    upload(session)
    session.edit_labels([("=2+2", "benign", 1), ("007", "NA", None)], "typed")
    pin(session)
    save(session, tmp_path)
    return session


def test_the_upload_the_labels_and_the_pinned_runs_come_back(busy, tmp_path):
    pin(busy, 1).pinned = False
    busy.work.runs[0].name = "My best"
    save(busy, tmp_path)
    again = reopened(tmp_path)
    assert (again.data.fingerprint, again.files) == (busy.dataset.fingerprint, busy.work.files)
    assert again.edits == busy.work.edits
    assert [(listed.name, listed.pinned) for listed in again.runs] == [("My best", True)]
    assert [open_runs(path)[0].name for path in tmp_path.glob("*/runs/*")] == ["My best"]


def test_only_looking_writes_nothing(tmp_path):
    session = Session(Work("mine"))
    pin(session).pinned = False
    save(session, tmp_path)
    assert not list(tmp_path.iterdir())


def test_data_that_came_in_a_run_file_is_kept_with_its_run(tmp_path):
    session = Session(Work("mine"))
    session.use_dataset(made_up())
    pin(session)
    save(session, tmp_path)
    assert reopened(tmp_path).data.fingerprint == session.dataset.fingerprint


def test_the_data_that_was_open_last_comes_back(busy, tmp_path):
    uploaded, first, second = busy.dataset, made_up(), made_up(seed=1)
    for data in (first, second, first, uploaded):
        busy.use_dataset(data)
        pin(busy)
        save(busy, tmp_path)
        again = reopened(tmp_path)
        assert (again.data.fingerprint, again.files) == (data.fingerprint, busy.work.files)


def test_a_pinned_run_gains_data_that_is_opened_later(tmp_path):
    session, data = Session(Work("mine")), made_up()
    session.work.add_run(run(data, Experiment("sml-svm", repeats=1)), pinned=True)
    save(session, tmp_path)
    session.use_dataset(data)
    save(session, tmp_path)
    assert reopened(tmp_path).data.fingerprint == data.fingerprint


def test_a_run_file_given_as_a_second_file_is_kept_with_its_data(tmp_path, monkeypatch):
    session, data = Session(Work("mine")), made_up()
    file = Upload("run.zip", pack([SavedRun(run(data, Experiment("sml-svm", repeats=1)), "theirs", data)]))
    monkeypatch.setattr(second_file, "session", lambda: session)
    monkeypatch.setattr(second_file, "take_files", lambda box: [file])
    second_file._read("box")
    session.edit_labels([("s0", "a", 1)], "typed")
    save(session, tmp_path)
    again = reopened(tmp_path)
    assert [again.data.fingerprint] == list(again.edits) == [data.fingerprint]


def test_reopening_gives_no_run_the_number_of_another(busy, tmp_path):
    before = busy.work.runs[0].number
    workspace.reopen(busy.work, *workspace.listing(tmp_path)[0])
    assert busy.work.runs[0].number > before


def test_a_run_is_not_listed_while_another_tab_saves_or_reopens(busy):
    result = run(busy.dataset, Experiment("sml-svm", repeats=1, seed=1))
    other_tab = threading.Thread(target=busy.work.add_run, args=(result,))
    with busy.work.lock:
        other_tab.start()
        other_tab.join(0.3)
        assert len(busy.work.runs) == 1
    other_tab.join()
    assert len(busy.work.runs) == 2


def test_a_save_that_fails_at_any_write_leaves_the_earlier_work_whole(busy, tmp_path, monkeypatch):
    pin(busy, 1)
    busy.work.runs[0].pinned = False
    for allowed in itertools.count():
        writes = itertools.count()

        def fsync(_, writes=writes, allowed=allowed):
            if next(writes) == allowed:
                raise OSError("The disk is full.")

        monkeypatch.setattr(os, "fsync", fsync)
        try:
            save(busy, tmp_path)
            break
        except OSError:
            assert [listed.result.experiment.seed for listed in reopened(tmp_path).runs] == [0]
    assert allowed >= 3
    assert [listed.result.experiment.seed for listed in reopened(tmp_path).runs] == [1]


def test_another_upload_leaves_the_first_to_be_reopened(busy, tmp_path):
    first = busy.dataset.fingerprint
    upload(busy, "fewer.csv", b"\n".join(TABLE.splitlines()[:60]))
    save(busy, tmp_path)
    found = [reopened(tmp_path, place=place).data.fingerprint for place in (0, 1)]
    assert found == [busy.dataset.fingerprint, first]


def test_a_run_that_is_renamed_while_other_data_is_open_keeps_its_own(tmp_path):
    session, data = Session(Work("mine")), made_up()
    session.use_dataset(data)
    pinned = pin(session)
    save(session, tmp_path)
    session.use_dataset(made_up(seed=1))
    pinned.name = "Renamed"
    save(session, tmp_path)
    (saved,) = open_runs(next(tmp_path.glob("*/runs/*")))
    assert (saved.name, saved.dataset.fingerprint) == ("Renamed", data.fingerprint)


def test_another_browser_works_on_a_copy(busy, tmp_path):
    other = Session(reopened(tmp_path, "theirs"))
    other.use_dataset(other.work.data)
    other.undo_labels()
    save(other, tmp_path)
    assert not reopened(tmp_path).edits
    assert reopened(tmp_path, place=1).edits == busy.work.edits


def test_a_damaged_part_is_named_and_the_rest_opens(busy, tmp_path):
    next(tmp_path.glob("*/runs/*")).write_bytes(b"PK")
    work = Work("mine")
    (problem,) = workspace.reopen(work, *workspace.listing(tmp_path)[0])
    assert busy.work.runs[0].name in problem
    assert (work.data.fingerprint, work.edits, work.folder) == (busy.dataset.fingerprint, busy.work.edits, None)


def test_labels_follow_another_reading_but_not_another_file_of_the_same_name(busy):
    busy.work.reading = with_roles(busy.work.reading, {"positive": "benign", "ignore": [busy.dataset.feature_names[0]]})
    busy.use_dataset(busy.work.reading.dataset)
    assert len(busy.work.edits) == 2 and busy.edits
    upload(busy, content=TABLE.replace(b".1", b".2"))
    assert not busy.edits
    busy.take_left_labels()
    assert not busy.edits  # this data has no samples of those names


def test_labels_are_offered_to_a_corrected_file():
    session = Session()
    upload(session)
    session.edit_labels([(session.dataset.ids[3], "benign", 1)], "typed")
    given = session.edits
    upload(session, "corrected.csv", TABLE.replace(b".1", b".2", 1))
    assert not session.edits
    session.take_left_labels()
    assert session.edits == given


def test_a_label_is_saved_with_its_own_upload_whatever_another_tab_has_opened(busy, tmp_path):
    other_tab = Session(busy.work)
    upload(other_tab, "fewer.csv", b"\n".join(TABLE.splitlines()[:60]))
    save(other_tab, tmp_path)
    assert workspace.listing(tmp_path)[0][1].labels == 0
    busy.edit_labels([("late", "benign", 1)], "typed")
    save(busy, tmp_path)
    again = reopened(tmp_path)
    assert (again.files, again.edits[again.fingerprint]) == (busy.files, busy.edits)
    assert reopened(tmp_path, place=1).files == other_tab.files


def test_two_servers_do_not_overwrite_each_others_labels(busy, tmp_path):
    other = Session(reopened(tmp_path))
    other.use_dataset(other.work.data)
    for session, sample in ((busy, "here"), (other, "there")):
        session.edit_labels([(sample, "benign", 1)], "typed")
        save(session, tmp_path)
    assert [reopened(tmp_path, place=place).edits for place in (0, 1)] == [other.work.edits, busy.work.edits]


def test_work_goes_on_in_a_new_folder_once_its_index_is_damaged(busy, tmp_path):
    (busy.work.folder / workspace.INDEX).write_text("{")
    busy.edit_labels([("late", "benign", 1)], "typed")
    save(busy, tmp_path)
    again = reopened(tmp_path)
    assert (again.edits, again.files, len(again.runs)) == (busy.work.edits, busy.files, 1)


def test_an_upload_that_was_cut_short_in_its_folder_is_named(busy, tmp_path):
    next(tmp_path.glob("*/files/*")).write_bytes(b"\n".join(TABLE.splitlines()[:60]))
    changed, unused = workspace.reopen(work := Work("mine"), *workspace.listing(tmp_path)[0])
    assert "has changed since it was saved" in changed and "labels are not in use" in unused
    assert work.folder is None


def test_labels_are_offered_if_a_later_release_reads_their_files_differently(tmp_path):
    session = Session(Work("mine"))
    upload(session)
    session.edit_labels([(session.dataset.ids[3], "benign", 1)], "typed")
    save(session, tmp_path)
    folder, index = workspace.listing(tmp_path)[0]
    index.roles["ignore"] = [session.dataset.feature_names[0]]
    later = Session(Work("mine"))
    (problem,) = workspace.reopen(later.work, folder, index)
    later.use_dataset(later.work.data)
    assert "labels are not in use" in problem and not later.edits
    later.take_left_labels()
    assert later.edits == session.edits


def test_work_keeps_its_uploads_title_and_is_the_newest_once_reopened(busy, tmp_path, monkeypatch):
    monkeypatch.setenv("HALFLABEL_WORKSPACE", str(tmp_path))
    monkeypatch.setattr(recent, "session", lambda: busy)
    monkeypatch.setattr(recent, "address", SimpleNamespace(words=dict, follow=lambda words: None))
    monkeypatch.setattr(recent.navigation, "go", lambda page: None)
    first = busy.dataset.name
    upload(busy, "fewer.csv", b"\n".join(TABLE.splitlines()[:60]))
    busy.use_dataset(load("wdbc"))
    recent.save()
    assert [index.title for _, index in workspace.listing(tmp_path)] == ["fewer", first]
    recent._reopen(*workspace.listing(tmp_path)[1])
    recent.save()
    assert [index.title for _, index in workspace.listing(tmp_path)] == [first, "fewer"]


def test_an_index_cannot_name_a_file_outside_its_folder(busy, tmp_path):
    path = busy.work.folder / workspace.INDEX
    path.write_text(json.dumps({**json.loads(path.read_text()), "files": {"../../other.csv": "a.csv"}}))
    assert not workspace.listing(tmp_path)


def test_work_is_held_for_an_hour_and_within_a_limit(monkeypatch):
    now = [0]
    monkeypatch.setattr(keeper, "_left", TTLCache(2, keeper.SECONDS, lambda: now[0]))

    def held(browser):
        keeper._left.expire()
        gc.collect()
        return bool(keeper.work_of(browser).edits)

    for browser in "abc":
        work = keeper.work_of(browser)
        work.edits["data"] = ()
        keeper.hold(work)
    del work
    now[0] = 3599
    assert [held(browser) for browser in "abc"] == [False, True, True]
    now[0] = 3601
    assert not held("c")


def test_of_work_too_large_to_hold_the_labels_and_runs_stay(monkeypatch):
    session = Session(keeper.work_of("large"))
    upload(session)
    session.edit_labels([("s1", "benign", 1)], "typed")
    pinned, edits = pin(session), session.edits
    monkeypatch.setattr(keeper, "_left", TTLCache(session.work.size - 1, 60, getsizeof=lambda work: work.size))
    keeper.hold(session.work)
    del session
    gc.collect()
    again = Session(keeper.work_of("large"))
    assert (again.work.data, again.work.runs) == (None, [pinned])
    upload(again)
    assert again.edits == edits


def test_tabs_without_a_token_share_nothing():
    assert keeper.browser_of(None) != keeper.browser_of(None)
    assert keeper.browser_of("token") == keeper.browser_of("token")
