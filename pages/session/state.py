"""What one tab of a browser holds: a data set, an experiment, and what each page must remember.

Widgets only mirror this state, so whatever changes it here also moves the sliders.
"""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import streamlit as st

from engine.data import catalogue
from engine.data.dataset import Dataset
from engine.data.loading import Upload, load
from engine.evaluation.experiment import OPTIONS, Experiment
from engine.evaluation.result import DataInfo, Result
from engine.evaluation.splits import splits_for
from engine.methods import METHODS
from engine.methods.method import Method
from engine.methods.parameters import Parameter, Value
from engine.prediction.predict import Prediction

from . import keeper
from .drawn import Drawn
from .upload import Reading
from .work import LabelEdit, LeftLabels, Work

OURS = next(method for method in METHODS.values() if method.ours)


@st.cache_resource(show_spinner="Opening the data…", max_entries=10)
def sample(key: str) -> Dataset:
    """A data set of the catalogue, read once for all sessions."""
    return load(key)


def sample_key(data: Dataset | DataInfo) -> str | None:
    """The catalogue key that alone gives this data, if there is one."""
    plain = len(data.sources) == 1 and data.sources[0] in catalogue.ENTRIES and not data.roles
    return data.sources[0] if plain else None


def title_of(data: Dataset | DataInfo) -> str:
    key = sample_key(data)
    return catalogue.ENTRIES[key].title if key else data.name


def methods_for(data: Dataset) -> list[Method]:
    """The methods that take this data, those made for it first."""
    fitting = [method for method in METHODS.values() if data.task in method.tasks]
    return sorted(fitting, key=lambda method: (method.ours, method.tasks.index(data.task)))


def example(key: str) -> Experiment:
    return Experiment(key, missing=METHODS[key].guide.missing)


@dataclass(eq=False)
class Session:
    work: Work = field(default_factory=Work)
    opened: Dataset | None = None  # None until the user or a page has asked for data
    upload: Reading | None = None  # the last one that this tab opened
    # The settings on the sliders. Its method may not fit the data: ask `method.why_not(dataset.task)`.
    experiment: Experiment = field(default_factory=lambda: example(next(iter(METHODS))))
    awaited_split: str = ""  # set while the experiment waits for an upload that is gone
    choices: dict[str, Any] = field(default_factory=dict)  # by widget: values that outlast a change of page
    asked: set[str] = field(default_factory=set)  # the slots whose jobs a button has started
    compare_words: dict[str, str] = field(default_factory=dict)  # the Compare page's part of the address

    redraws: int = 0
    workspace_problems: list[str] = field(default_factory=list)
    link_problem: str = ""
    link_words: dict[str, str] | None = None  # the address when that problem was found

    to_read: list[Upload] | dict[str, Any] | None = None  # new files, or new roles for the present ones
    uploads: int = 0  # how many there have been
    dismissed: Reading | None = None  # a failed reading that the user has moved on from

    drawn: Drawn | None = None
    restore_notice: tuple[str, Any] | None = None
    run_file_notice: tuple[str, Any, Result | None] | None = None

    typed: dict[tuple[str, str, str], str | None] = field(default_factory=dict)  # not yet used; by data, ID and label
    left_labels: LeftLabels | None = None  # those that fit the open data, until the user takes them
    second: dict[str, Dataset] = field(default_factory=dict)  # the file to predict, by the first's fingerprint
    second_problem: str = ""
    second_files: dict[str, bytes] = field(default_factory=dict)  # by name; unreadable ones may only lack a companion
    prediction: dict[Any, tuple[Prediction, Any]] = field(default_factory=dict)  # the last and its settings, by samples
    labelling_steps: dict[Any, dict[str, float]] = field(default_factory=dict)  # the progress chart's rows

    @property
    def dataset(self) -> Dataset:
        """Until some data is chosen, it is the current method's example."""
        self.opened = self.opened or sample(self.method.guide.sample)
        return self.opened

    @property
    def method(self) -> Method:
        return METHODS[self.experiment.method]

    @property
    def per_class(self) -> Parameter:
        """The slider of labels per class, up to as many as this data has."""
        option, most = OPTIONS["labels_per_class"], np.nansum(self.dataset.Y, axis=0).max(initial=3)
        return dataclasses.replace(option, stops=tuple(stop for stop in option.stops if 0 < stop <= most))

    @property
    def sliders(self) -> list[tuple[Parameter, Value]]:
        """The settings that are in view without unfolding anything, and their values."""
        chosen, parameters = self.experiment, self.method.parameters.values()
        hiding = self.per_class if chosen.labels_per_class else OPTIONS["missing"]
        return [(hiding, getattr(chosen, hiding.name)), *((p, chosen.values[p.name]) for p in parameters if p.main)]

    @property
    def edits(self) -> tuple[LabelEdit, ...]:
        """The labels given in the page, oldest first. `dataset` stays as it was read."""
        return self.work.edits.get(self.dataset.fingerprint, ())

    def edit_labels(self, labels: Iterable[tuple[str, str, int | None]], origin: str) -> None:
        """Record (sample's ID, label, value) for each of `labels`, as one step to undo."""
        step = self.edits[-1].step + 1 if self.edits else 1
        self._keep_edits((*self.edits, *(LabelEdit(step, *one, origin) for one in labels)))

    def undo_labels(self) -> None:
        edits = self.edits
        self._keep_edits(tuple(edit for edit in edits if edit.step != edits[-1].step))

    def take_left_labels(self) -> None:
        if self.left_labels:
            self._keep_edits(self.left_labels[1])
            self.left_labels = None

    def _keep_edits(self, edits: tuple[LabelEdit, ...]) -> None:
        self._keep_data(self.dataset)  # labels must be saved with their own files, whatever another tab has opened
        self.work.edits[self.dataset.fingerprint] = edits

    def _keep_data(self, data: Dataset) -> None:
        if not sample_key(data):
            self.work.use_data(data, self.upload)
            if self.work.upload and self.work.upload.dataset is data:
                self.upload = self.work.upload

    @property
    def files(self) -> list[Upload]:
        """Those that the open data was read from, if it was uploaded."""
        read = self.upload.dataset if self.upload else None
        is_open = read and self.opened and read.fingerprint == self.opened.fingerprint
        return self.upload.files if self.upload and is_open else []

    def use_dataset(self, data: Dataset) -> None:
        """Open `data`. A method or split that does not fit it gives way to one that does.

        Data of another kind gets the method made for it, or ours if it has samples to name. New data starts with
        no label hidden, unless it is the method's example.
        """
        before, files, chosen = self.opened, self.files, self.experiment
        self.opened = data
        self._keep_data(data)
        self.work.describe_runs(data)
        if before and files == self.files:  # two plates of one instrument may share their file's name and their IDs
            self.work.carry_labels(before, data)
        if before and before.fingerprint == data.fingerprint:
            return
        self.second_problem, self.second_files = "", {}
        self.left_labels = self.work.labels_to_offer(before, data)
        same_kind = self.awaited_split or self.method.tasks[0] == data.task or (before and before.task == data.task)
        if self.method.why_not(data.task) or not same_kind:
            wants_answers = not data.labelled.all() and not OURS.why_not(data.task)
            chosen = Experiment(OURS.key if wants_answers else methods_for(data)[0].key)
        guide = METHODS[chosen.method].guide
        if not self.awaited_split:
            chosen = chosen.changed({"missing": guide.missing if sample_key(data) == guide.sample else 0.0})
            if chosen.splitter.tests_hidden and not chosen.missing:
                chosen = chosen.changed({"split": OPTIONS["split"].default})
        elif chosen.split == OPTIONS["split"].default:
            chosen = chosen.changed({"split": self.awaited_split})
        self.awaited_split = ""
        self.use_experiment(chosen)

    def use_example(self, key: str) -> None:
        """Take a method with its bundled sample, and the settings that show it at work."""
        self.opened, self.left_labels = sample(METHODS[key].guide.sample), None
        self.use_experiment(example(key))

    def use_experiment(self, chosen: Experiment) -> None:
        """Set all the sliders."""
        if self.opened and chosen.split not in splits_for(self.opened):
            chosen = chosen.changed({"split": OPTIONS["split"].default})
        self.experiment = chosen

    def changed(self, changes: Mapping[str, Value]) -> Experiment:
        """With some sliders moved. One that is put back where its preset has it no longer counts as changed."""
        chosen = self.experiment.changed(changes)
        if chosen.preset == "tuned":
            return chosen
        preset = self.method.preset(chosen.preset)
        return dataclasses.replace(chosen, settings={k: v for k, v in chosen.settings.items() if v != preset[k]})

    def change(self, changes: Mapping[str, Value]) -> None:
        self.use_experiment(self.changed(changes))

    def use_method(self, key: str) -> None:
        """Change the method, and keep how it is tested."""
        self.use_experiment(dataclasses.replace(self.experiment, method=key, settings={}, hide=""))

    def use_preset(self, preset: str) -> None:
        self.use_experiment(dataclasses.replace(self.experiment, preset=preset, settings={}))

    def restore(self, result: Result) -> bool:
        """Put a result's settings on the sliders, and open its data if that is a sample. Whether its data is open."""
        key = sample_key(result.data)
        if self.dataset.fingerprint != result.data.fingerprint and key and catalogue.ENTRIES[key].available:
            self.opened, self.left_labels = sample(key), None
        self.use_experiment(result.experiment)
        return self.dataset.fingerprint == result.data.fingerprint


def session() -> Session:
    """This tab's session. Only the script and its callbacks can ask for it, not a job."""
    if "session" not in st.session_state:
        st.session_state["session"] = Session(keeper.work_of(keeper.browser_of(st.context.cookies.get(keeper.COOKIE))))
    return st.session_state["session"]
