"""One tab of a browser: its address, and the store in which that finds the open data.

Widgets only mirror this state, so whatever changes it here also moves the sliders.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from engine.catalogue import ENTRIES
from engine.data.dataset import Dataset
from engine.data.loading import Upload
from engine.evaluation.experiment import OPTIONS, Experiment
from engine.evaluation.result import DataInfo, Result
from engine.evaluation.splits import splits_for
from engine.methods import METHODS
from engine.methods.method import Method
from engine.methods.parameters import Value
from engine.prediction.labelling import LabelEdit
from engine.storage.uploads import Reading, read_files

from . import keeper
from .open_data import Edits, OpenData, from_dataset, from_reading, sample
from .store import Store

OURS = next(method for method in METHODS.values() if method.ours)


def catalogue_key(data: Dataset | DataInfo) -> str | None:
    """Also where its proteins are described in another way than by default."""
    return data.sources[0] if len(data.sources) == 1 and data.sources[0] in ENTRIES else None


def sample_key(data: Dataset | DataInfo) -> str | None:
    """The catalogue key that alone gives this data, if there is one."""
    return None if data.roles else catalogue_key(data)


def title_of(data: Dataset | DataInfo) -> str:
    return ENTRIES[key].title if (key := catalogue_key(data)) else data.name


def fitting_methods(data: Dataset) -> list[Method]:
    """The methods that take this data, those made for it first."""
    fitting = [method for method in METHODS.values() if data.task in method.tasks]
    return sorted(fitting, key=lambda method: (method.ours, method.tasks.index(data.task)))


def example(key: str) -> Experiment:
    return Experiment(key, missing=METHODS[key].guide.missing)


@dataclass(eq=False)
class Session:
    store: Store = field(default_factory=Store)
    tab: str = field(default_factory=lambda: secrets.token_hex(16))  # a secret: see `TABS`

    # The address, parsed. Settings and views are kept nowhere else.
    page: str = ""
    key: str = ""  # of the open data; empty until the user or a page has asked for some
    experiment: Experiment = field(default_factory=lambda: example(next(iter(METHODS))))  # it may not fit the data
    words: dict[str, dict[str, str]] = field(default_factory=dict)  # each page's own

    awaited: tuple[str, Experiment] | None = None  # the key and the settings of a link whose upload is not here
    to_read: Callable[[], Reading] | None = None  # what an upload or a control has asked for
    failed: Reading | None = None  # the last reading, if it gave no data set, until it is dismissed
    failed_second: Reading | None = None
    own_edits: set[LabelEdit] = field(default_factory=set)  # those that Undo may take back here
    choices: dict[str, Any] = field(default_factory=dict)  # what pages remember that is neither a setting nor a view

    @property
    def opened(self) -> OpenData | None:
        return self.store.get(self.key)

    @property
    def dataset(self) -> Dataset:
        """Until some data is chosen, it is the current method's example."""
        if not (opened := self.opened):
            self.show(opened := from_dataset(sample(self.method.guide.sample)))
        return opened.dataset

    @property
    def labelled(self) -> Dataset:
        """`dataset` with the labels given in the page, which is what runs are made on."""
        return opened.labelled if (opened := self.opened) else self.dataset

    @property
    def method(self) -> Method:
        return METHODS[self.experiment.method]

    @property
    def files(self) -> Sequence[Upload]:
        """Those that the open data was read from, if it was uploaded."""
        return opened.files if (opened := self.opened) else ()

    @property
    def edits(self) -> Edits:
        """The labels given in the page, oldest first. `dataset` stays as it was read."""
        return self.store.labels.get(self.dataset.fingerprint, ())

    @property
    def second(self) -> Reading:
        """The file to predict, as it was last tried. Without one, it has no files."""
        return self.failed_second or (opened.second if (opened := self.opened) else None) or Reading(())

    def act(self, action: Callable[[OpenData], OpenData]) -> None:
        with self.store.lock:
            before = set(self.edits)
            self.store.change(self.key, action)
            self.own_edits |= set(self.edits) - before

    def edit_labels(self, labels: Iterable[tuple[str, str, int | None]], origin: str) -> None:
        self.act(lambda opened: opened.with_labels(labels, origin))

    def read_again(self, reading: Reading, roles: Mapping[str, Any]) -> None:
        self.to_read = partial(read_files, reading.files, roles)

    def show(self, opened: OpenData) -> None:
        """Turn to this data, and leave the settings alone. A trial and all else on Predict ends with its file."""
        if self.key and opened.key != self.key:
            self.words.pop("predict", None)
        self.key, self.failed_second = self.store.add(opened, self.tab), None
        self.own_edits = set(self.edits)

    def use_reading(self, reading: Reading) -> None:
        if reading.dataset is None:
            self.failed = reading
            return
        opened = from_reading(reading, self.opened)
        if opened.key != self.key and not reading.receipt.roles and (known := self.store.get(opened.key)):
            opened = replace(known, second=None)  # the same files as earlier, so with the corrections made then
        self.use_data(opened)

    def use_dataset(self, data: Dataset) -> None:
        opened = from_dataset(data)
        self.use_data(self.store.get(opened.key) or opened)

    def use_data(self, opened: OpenData) -> None:
        """Open it. A method or split that does not fit it gives way to one that does.

        Data of another kind gets the method made for it, or ours if it has samples to name. Other data starts with
        no label hidden, unless it is the method's example.
        """
        before, data, awaited = self.opened, opened.dataset, self.awaited
        chosen = awaited[1] if awaited else self.experiment
        self.show(opened)
        self.failed = None
        method, same_task = METHODS[chosen.method], before is not None and before.dataset.task == data.task
        same_set = before is not None and same_task and before.key.split(",")[0] == opened.key.split(",")[0]
        if method.why_not(data.task) or not (awaited or same_task or method.tasks[0] == data.task):
            wants_answers = not data.labelled.all() and not OURS.why_not(data.task)
            method = OURS if wants_answers else fitting_methods(data)[0]
            chosen = Experiment(method.key)
        if not (awaited or same_set):
            chosen = chosen.changed({"missing": method.guide.missing if opened.key == method.guide.sample else 0.0})
            if chosen.splitter.tests_hidden and not chosen.missing:
                chosen = chosen.changed({"split": OPTIONS["split"].default})
        self.use_experiment(chosen)

    def use_example(self, key: str) -> None:
        """Take a method with its bundled sample, and the settings that show it at work."""
        self.use_dataset(sample(METHODS[key].guide.sample))
        self.use_experiment(example(key))

    def use_experiment(self, chosen: Experiment) -> None:
        """Set all the sliders."""
        if self.opened and chosen.split not in splits_for(self.dataset):
            chosen = chosen.changed({"split": OPTIONS["split"].default})
        self.experiment, self.awaited = chosen, None

    def change(self, changes: Mapping[str, Value]) -> None:
        """Move some sliders. One that is put back where its preset has it no longer counts as changed."""
        chosen = self.experiment.changed(changes)
        if chosen.preset != "tuned":
            preset = self.method.preset(chosen.preset)
            chosen = replace(chosen, settings={k: v for k, v in chosen.settings.items() if v != preset[k]})
        self.use_experiment(chosen)

    def use_method(self, key: str) -> None:
        """Change the method, and keep how it is tested."""
        self.use_experiment(replace(self.experiment, method=key, settings={}, hide=""))

    def restore(self, result: Result) -> bool:
        """Put a result's settings on the sliders, and open its data if that is at hand. Whether its data is open."""
        key, wanted = sample_key(result.data), result.data.fingerprint
        as_read = next((run.data for run in self.store.runs if run.result is result), wanted)
        held = [other for other, opened in list(self.store.data.items()) if opened.dataset.fingerprint == as_read]
        if self.labelled.fingerprint != wanted:
            if held and (opened := self.store.get(held[-1])):
                self.show(opened)
            elif key and ENTRIES[key].available:
                self.use_dataset(sample(key))
        self.use_experiment(result.experiment)
        return wanted in (self.dataset.fingerprint, self.labelled.fingerprint)


TABS: WeakValueDictionary[str, Session] = WeakValueDictionary()  # for the requests that a page makes beside Streamlit
_acting: ContextVar[Session | None] = ContextVar("acting", default=None)


@contextmanager
def acting_for(tab: Session) -> Iterator[None]:
    before = _acting.set(tab)
    try:
        yield
    finally:
        _acting.reset(before)


def session() -> Session:
    """This tab's session: in the script and its callbacks, or within `acting_for`, but not in a job."""
    if tab := _acting.get():
        return tab
    if "session" not in st.session_state:
        tab = Session(keeper.store_of(st.context.cookies.get(keeper.COOKIE)))
        st.session_state["session"] = TABS[tab.tab] = tab
    return st.session_state["session"]
