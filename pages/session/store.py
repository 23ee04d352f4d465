"""What a user would be sorry to lose: the open data, the labels given in the page, and the finished runs."""

import secrets
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from engine import __version__
from engine.evaluation.experiment import Experiment
from engine.evaluation.result import Result
from engine.storage.work_folder import UPLOAD

from .open_data import Edits, OpenData, merged

MAX_RUNS = 30  # beside the pinned ones
MAX_RUN_BYTES = 150 * 2**20
MAX_IDLE_BYTES = 300 * 2**20  # of data that no tab shows any more, and that Back can still reach


@dataclass(eq=False)
class Run:
    number: int  # counts from 1, and is never used again
    name: str
    result: Result
    data: str  # the fingerprint of its data as that was read, without the labels given in the page
    pinned: bool = False

    @property
    def version(self) -> str:
        return self.result.versions["halflabel"]

    @cached_property
    def size(self) -> int:
        return sum(int(table.memory_usage(deep=True).sum()) for table in self.result.tables.values())


@dataclass(eq=False)
class Store:
    """One browser's, shared by its tabs. It outlives a reload, and as a `Workspace` the server too."""

    browser: str = ""
    data: dict[str, OpenData] = field(default_factory=dict)  # by key, the longest unused first; read it with `get`
    labels: dict[str, Edits] = field(default_factory=dict)  # by fingerprint, so that they outlast their files
    # By key, the fingerprints of all the ways in which its files have been read.
    fingerprints: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    tabs: dict[str, str] = field(default_factory=dict)  # the key that each connected tab shows
    runs: list[Run] = field(default_factory=list)  # oldest first
    last_number: int = 0  # of a run; tabs key their ticks by these, so even a reopened run gets a new one
    lock: "threading.RLock" = field(default_factory=threading.RLock)

    @property
    def size(self) -> int:
        return sum(opened.size for opened in list(self.data.values())) + sum(run.size for run in self.runs)

    @property
    def last_upload(self) -> str:
        return next((key for key in reversed(list(self.data)) if key.startswith(UPLOAD)), "")

    def get(self, key: str) -> OpenData | None:
        with self.lock:
            opened = self.data.get(key)
            if opened and opened.edits != (edits := self.labels.get(opened.dataset.fingerprint, ())):
                opened = self.data[key] = replace(opened, edits=edits)
            return opened

    def change(self, key: str, action: Callable[[OpenData], OpenData]) -> None:
        """Apply an action that leaves the data set as it is. It starts from what another tab has just done."""
        with self.lock:
            if opened := self.get(key):
                self.data[key] = opened = action(opened)
                self.labels[opened.dataset.fingerprint] = opened.edits

    def add(self, opened: OpenData, tab: str = "") -> str:
        """Hold it as what `tab` shows, and return its key: a new one, if the old would change another tab's data."""
        with self.lock:
            held, fingerprint = Store.get(self, opened.key), opened.dataset.fingerprint
            if held and (held.dataset.fingerprint, held.second) != (fingerprint, opened.second):
                if opened.reading and any(key == held.key for other, key in self.tabs.items() if other != tab):
                    opened = replace(opened, key=f"{UPLOAD}-{secrets.token_hex(6)}")
                elif opened.edits and opened.edits == held.edits:
                    self._release_labels(held)
            self.labels[fingerprint] = merged(self.labels.get(fingerprint, ()), opened.edits)
            self.fingerprints[opened.key].add(fingerprint)
            self.data.pop(opened.key, None)
            self.data[opened.key] = opened
            if tab:
                self.tabs[tab] = opened.key
            self._describe_runs(opened)
            self._trim(opened.key)
            return opened.key

    def _release_labels(self, held: OpenData) -> None:
        """They move on to another reading. A copy left behind would bring back those that are undone there."""
        fingerprint = held.dataset.fingerprint
        if not any(fingerprint in others for key, others in self.fingerprints.items() if key != held.key):
            del self.labels[fingerprint]

    def _trim(self, newest: str) -> None:
        idle = [key for key in self.data if key not in (*self.tabs.values(), newest) and self.may_drop(key)]
        while sum(self.data[key].size for key in idle) > MAX_IDLE_BYTES:
            del self.data[idle.pop(0)]

    def may_drop(self, key: str) -> bool:
        return key != self.last_upload

    def _describe_runs(self, opened: OpenData) -> None:
        """Another reading may give the same numbers with other notes. Runs on them get those."""
        told = {name: getattr(opened.dataset, name) for name in ("notes", "cautions", "roles", "sources")}
        for run in self.runs:
            info = run.result.data
            if info.fingerprint == opened.dataset.fingerprint and any(getattr(info, n) != told[n] for n in told):
                run.result = replace(run.result, data=replace(info, **told))

    def find_run(self, fingerprint: str, chosen: Experiment, version: str = __version__) -> Run | None:
        """Another release's result never stands in for a run of this one."""
        same = (run for run in self.runs if (run.result.data.fingerprint, run.version) == (fingerprint, version))
        return next((run for run in same if run.result.experiment == chosen), None)

    def _as_read(self, fingerprint: str) -> str:
        edited = (opened for key in list(self.data) if (opened := self.get(key)) and opened.edits)
        return next((o.dataset.fingerprint for o in edited if o.labelled.fingerprint == fingerprint), fingerprint)

    def add_run(self, result: Result, name: str = "", pinned: bool = False) -> Run:
        """List a complete result, once. Past MAX_RUNS or MAX_RUN_BYTES the oldest unpinned runs are dropped."""
        with self.lock:
            if known := self.find_run(result.data.fingerprint, result.experiment, result.versions["halflabel"]):
                known.name, known.pinned = name or known.name, pinned or known.pinned
                return known
            self.last_number += 1
            name = name or f"Run {self.last_number}: {result.models['method']} on {result.data.name}"
            run = Run(self.last_number, name, result, self._as_read(result.data.fingerprint), pinned)
            loose = [other for other in self.runs if not other.pinned]
            while loose and (len(loose) >= MAX_RUNS or run.size + sum(other.size for other in loose) > MAX_RUN_BYTES):
                self.runs.remove(loose.pop(0))
            self.runs.append(run)
            return run
