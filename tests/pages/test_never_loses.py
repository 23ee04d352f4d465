"""Two tabs act at random on one store, beside a plain account of what the user gave."""

import os
import random
from contextlib import suppress
from dataclasses import dataclass, field, replace

import pytest
import streamlit as st

from engine.data.loading import Upload
from engine.storage.uploads import read_files, with_files
from pages.session import address
from pages.session.state import Session
from pages.session.store import Store
from pages.session.workspace import Workspace
from pages.views.predict import labelling, second_file

from ..data.study import GENES, IDS, KNOWN, VALUES, as_bytes, matrix, sheet, table, with_column

BLANK = IDS[12:]


@dataclass
class Given:
    """What a key must give."""

    files: tuple
    roles: dict = field(default_factory=dict)
    steps: list = field(default_factory=list)
    second: str = ""


class User:
    def __init__(self, seed, root, monkeypatch):
        self.rng, self.root, self.monkeypatch, self.made = random.Random(seed), root, monkeypatch, 0
        self.given, self.disk_is_full = {}, False
        self.store = self.new_store()
        self.tabs = [Session(self.store), Session(self.store)]
        monkeypatch.setattr(os, "fsync", self.fsync)
        for tab in self.tabs:
            self.upload(tab)

    def new_store(self):
        return Workspace("mine", root=self.root) if self.root else Store("mine")

    def fsync(self, _):
        if self.disk_is_full:
            raise OSError("The disk is full.")

    def enter(self, tab):
        self.monkeypatch.setattr(st, "session_state", {"session": tab})
        return tab

    def file(self, rows):
        self.made += 1
        return Upload(f"file{self.made}.csv", as_bytes(rows))

    def new_sheet(self):
        """Its first samples spell a number, so no two sheets are alike."""
        spelled = [("normal", "tumour")[self.made >> place & 1] for place in range(8)]
        labels = [*spelled, "normal", "normal", "tumour", "tumour", *[None] * len(BLANK)]
        return self.file(with_column(sheet(labels=labels), "age", [61, 47, 55]))

    def drop(self, tab, *files):
        tab.use_reading(with_files(tab.opened and tab.opened.reading, files, tab.failed))

    def upload(self, tab):
        genes = [f"{gene}x{self.made}" for gene in GENES]
        self.drop(tab, *(files := (self.file(matrix(genes=genes)), self.new_sheet())))
        self.given[tab.key] = Given(files)

    def correct_the_sheet(self, tab):
        before, new = self.given[tab.key], self.new_sheet()
        self.drop(tab, new)
        self.given[tab.key] = replace(before, files=(before.files[0], new), steps=list(before.steps))

    def correct_a_role(self, tab):
        """Each time to numbers that no other reading has."""
        before = self.given[tab.key]
        self.made += 1
        ignored = [
            gene for place, gene in enumerate(read_files(before.files).dataset.feature_names) if self.made >> place & 1
        ]
        tab.use_reading(read_files(tab.files, roles := {"ignore": ignored, "samples_in": "columns"}))
        self.given[tab.key] = replace(before, roles=roles, steps=list(before.steps))

    def fail(self, tab):
        junk = Upload("junk.csv", b"\0\1")
        second_file.receive([junk])
        if self.rng.random() < 0.5:
            self.drop(tab, junk)
        else:
            tab.use_reading(read_files(tab.files, {"target": ["nothing"]}))
        assert tab.failed.problem and tab.second.problem
        tab.failed = tab.failed_second = None

    def label(self, tab):
        self.made += 1
        step = [(sample, f"class {self.made}", 1) for sample in self.rng.sample(BLANK, 2)]
        tab.edit_labels(step, "typed")
        self.given[tab.key].steps.append(step)

    def undo(self, tab):
        """What it shows now, although the other tab may give a label first."""
        if shown := labelling.last_step():
            self.label(self.rng.choice(self.tabs))
            labelling.undo(shown)
            self.given[tab.key].steps.remove([(edit.id, edit.label, edit.value) for edit in shown])

    def add_a_second_file(self, tab):
        genes = read_files(tab.files).dataset.feature_names
        second_file.receive([new := self.file(table(labels=KNOWN, genes=genes, values=VALUES + self.made))])
        self.given[tab.key].second = new.name

    def reload(self, tab, key=None):
        self.store.tabs.pop(tab.tab, None)
        self.tabs[self.tabs.index(tab)] = self.enter(Session(self.store))
        address.follow({"data": key or tab.key}, "run")

    def go_back_or_to_the_other_tabs_data(self, tab):
        self.reload(tab, self.rng.choice([*self.given, *[other.key for other in self.tabs] * 3]))

    def fill_or_clear_the_disk(self, tab):
        self.disk_is_full = not self.disk_is_full

    def restart(self, tab):
        if self.root:
            self.disk_is_full = False
            self.store.save(tab.key, {})
            self.store = self.new_store()
            self.store.resume()
            for other in list(self.tabs):
                self.reload(other)

    def act(self):
        actions = [self.upload, self.correct_the_sheet, self.correct_a_role, self.fail, self.label, self.label]
        actions += [self.undo, self.add_a_second_file, self.reload, self.go_back_or_to_the_other_tabs_data]
        tab, others = self.enter(self.rng.choice(self.tabs)), {other: other.key for other in self.tabs}
        self.rng.choice([*actions, self.fill_or_clear_the_disk, self.restart])(tab)
        assert all(other.key == key for other, key in others.items() if other is not tab)
        with suppress(OSError):
            self.root and self.store.save(tab.key, {})

    def check(self, key):
        opened, given = self.store.get(key), self.given[key]
        assert (sorted(opened.files), opened.dataset.roles) == (sorted(given.files), given.roles)
        assert [(edit.id, edit.label, edit.value) for edit in opened.edits] == [
            one for step in given.steps for one in step
        ]
        assert (opened.second.files[0].name if opened.second else "") == given.second


@pytest.mark.parametrize("seed", range(6))
def test_nothing_that_the_user_gave_is_lost(seed, tmp_path, monkeypatch):
    user = User(seed, tmp_path if seed % 2 else None, monkeypatch)
    for _ in range(40):
        user.act()
        for tab in user.tabs:
            user.check(tab.key)
    user.restart(user.tabs[0])
    for key in user.given:
        user.check(key)
