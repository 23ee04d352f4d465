"""What a user would be sorry to lose: the uploaded files, the labels given in the page, and the finished runs."""

import threading
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from engine.data.dataset import Dataset
from engine.data.loading import Upload
from engine.evaluation.experiment import Experiment
from engine.evaluation.result import Result

from .upload import Reading

MAX_RUNS = 30  # beside the pinned ones
MAX_RUN_BYTES = 150 * 2**20


@dataclass(eq=False)
class Run:
    number: int  # counts from 1, and is never used again
    name: str
    result: Result
    pinned: bool = False

    @cached_property
    def size(self) -> int:
        return sum(int(table.memory_usage(deep=True).sum()) for table in self.result.tables.values())


@dataclass(frozen=True)
class LabelEdit:
    """One label given in the page."""

    step: int  # edits made by one action share it, and are undone together
    id: str  # the sample's
    label: str  # its class, or one of its labels
    value: int | None  # 1: it has that label; 0: it lacks it; None: unknown again
    origin: str  # how it was given, such as "typed" or "lasso"


LeftLabels = tuple[str, tuple[LabelEdit, ...]]  # the name of data that is no longer open, and its labels


@dataclass(eq=False)
class Work:
    """One browser's, shared by its tabs. It outlives a reload, and with a workspace the server too."""

    browser: str = ""
    reading: Reading | None = None  # the last one, even if it failed
    upload: Reading | None = None  # the last one that gave a data set
    data: Dataset | None = None  # the user's own data that was open last: an upload's or a run file's
    runs: list[Run] = field(default_factory=list)  # oldest first
    last_number: int = 0  # of a run; tabs key their ticks by these, so even a reopened run gets a new one
    edits: dict[str, tuple[LabelEdit, ...]] = field(default_factory=dict)  # by the data's fingerprint, oldest first

    resumed: bool = False  # whether the workspace has been searched for this browser's work
    unplaced: LeftLabels = ("", ())  # reopened labels whose files now read differently, as a later release may
    folder: Path | None = None
    saved: tuple[Any, ...] = ([], {}, [], {}, "")  # `contents` as the folder has them
    stamp: datetime | None = None  # the time in the folder's index; another means that another server wrote there
    lock: "threading.RLock" = field(default_factory=threading.RLock)

    @property
    def files(self) -> list[Upload]:
        return self.upload.files if self.upload else []

    @property
    def roles(self) -> dict[str, Any]:
        return dict(self.upload.dataset.roles) if self.upload and self.upload.dataset else {}

    @property
    def fingerprint(self) -> str:
        return self.data.fingerprint if self.data else ""

    @property
    def contents(self) -> tuple[Any, ...]:
        """All that a workspace keeps. Comparing it is quick, since what has not changed is the same object."""
        pinned = [(run.number, run.name) for run in self.runs if run.pinned]
        return list(self.files), self.roles, pinned, dict(self.edits), self.fingerprint

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        readings = [reading for reading in (self.reading, self.upload) if reading]
        files = {id(file.data): len(file.data) for reading in readings for file in reading.files}
        matrices = [data.X for data in {self.data, *(reading.dataset for reading in readings)} if data]
        values = sum(X.size for X in matrices)  # of a sparse matrix, the stored ones
        return sum(files.values()) + 8 * values + sum(run.size for run in self.runs)

    def use_data(self, data: Dataset, earlier: Reading | None = None) -> None:
        """`earlier` is a tab's own upload, which another tab may have replaced here since."""
        with self.lock:
            self.data = data
            self.upload = next((one for one in (self.reading, earlier) if one and one.dataset is data), self.upload)

    def carry_labels(self, before: Dataset, data: Dataset) -> None:
        """Both were read from the same files. If they have the same samples too, the labels follow."""
        same = all(getattr(before, name) == getattr(data, name) for name in ("sources", "task", "ids", "label_names"))
        # IDs may be mere row numbers, so the file's labels must agree too.
        if same and before.fingerprint in self.edits and np.array_equal(before.Y, data.Y, equal_nan=True):
            self.edits[data.fingerprint] = self.edits[before.fingerprint]

    def labels_to_offer(self, before: Dataset | None, data: Dataset) -> LeftLabels | None:
        """Labels given to other data, if `data` has all of their samples."""
        left = [self.unplaced]
        if before and (before.task, before.label_names) == (data.task, data.label_names):
            left.insert(0, (before.name, self.edits.get(before.fingerprint, ())))
        return next((one for one in left if one[1] and {edit.id for edit in one[1]} <= set(data.ids)), None)

    def describe_runs(self, data: Dataset) -> None:
        """Another reading may give the same numbers with other notes. Runs on them get those."""
        told = {name: getattr(data, name) for name in ("notes", "cautions", "roles", "sources")}
        for run in self.runs:
            info = run.result.data
            if info.fingerprint == data.fingerprint and any(getattr(info, name) != told[name] for name in told):
                run.result = replace(run.result, data=replace(info, **told))

    def find_run(self, fingerprint: str, chosen: Experiment) -> Run | None:
        same_data = (run for run in self.runs if run.result.data.fingerprint == fingerprint)
        return next((run for run in same_data if run.result.experiment == chosen), None)

    def add_run(self, result: Result, name: str = "", pinned: bool = False) -> Run:
        """List a complete result, once. Past MAX_RUNS or MAX_RUN_BYTES the oldest unpinned runs are dropped."""
        with self.lock:
            if known := self.find_run(result.data.fingerprint, result.experiment):
                known.name, known.pinned = name or known.name, pinned or known.pinned
                return known
            self.last_number += 1
            name = name or f"Run {self.last_number}: {result.models['method']} on {result.data.name}"
            run = Run(self.last_number, name, result, pinned)
            loose = [other for other in self.runs if not other.pinned]
            while loose and (len(loose) >= MAX_RUNS or run.size + sum(other.size for other in loose) > MAX_RUN_BYTES):
                self.runs.remove(loose.pop(0))
            self.runs.append(run)
            return run
