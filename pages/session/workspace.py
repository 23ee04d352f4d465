"""The store that outlasts the server. Each key has a folder, which `engine.storage.work_folder` reads and writes."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from engine.cache import digest
from engine.data.loading import Upload
from engine.errors import HalflabelError, plain
from engine.storage import work_folder
from engine.storage.run_file import SavedRun, open_runs
from engine.storage.uploads import Reading, read_as_saved, read_files
from engine.storage.work_folder import UPLOAD, FolderIndex, key_of

from .open_data import OpenData, from_dataset, from_reading, merged, sample
from .store import Run, Store


def root() -> Path | None:
    folder = os.environ.get("HALFLABEL_WORKSPACE")
    return Path(folder) if folder else None


@dataclass(eq=False)
class Folder:
    """Where one key's work is, and what the store knows to be there."""

    path: Path | None = None
    index: FolderIndex = field(default_factory=FolderIndex)
    runs: dict[str, Run] = field(default_factory=dict)  # by their files' names
    saved: tuple[Any, ...] = (None, {}, {})  # `Workspace._contents` as it was written
    ours: bool = False  # one that is damaged, or another browser's, is never written to


@dataclass(eq=False)
class Workspace(Store):
    root: Path = Path()
    folders: dict[str, Folder] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # a sentence for each part that would not open
    unread: Reading | None = None  # files that no longer read as they were saved, for the user to correct
    resumed: bool = False

    @property
    def last_upload(self) -> str:
        return super().last_upload or next((key for key in reversed(self.folders) if key.startswith(UPLOAD)), "")

    def resume(self) -> None:
        """Take up the labels and runs of a browser that the server has forgotten. Files are read when needed."""
        with self.lock:
            if self.resumed:
                return
            for path, index in reversed(work_folder.listing(self.root)):
                if index.browser == self.browser:
                    self.labels.pop(index.data, None)  # the newest folder decides, even if it has none
                    self._take_up(path, index)
            for key, folder in self.folders.items():
                folder.saved = self._contents(key) if folder.path else folder.saved
            self.resumed = True

    def reopen(self, path: Path, index: FolderIndex) -> dict[str, str]:
        """Take a folder's work in place of what the store has for its files. Returns the address to go on at."""
        with self.lock:
            self.problems, self.unread = [], None
            self.data.pop(index.key, None)
            key = self._take_up(path, index)
            self.get(index.key)
            folder = self.folders[index.key]
            # Saved again, it is the newest, and so what a restart goes on with.
            folder.saved = (None, None, None) if folder.ours else self._contents(index.key)
            data = index.words.get("data", UPLOAD)
            return {**index.words, "data": key if data.startswith(UPLOAD) else data}

    @contextmanager
    def _opening(self, part: str, folder: Folder) -> Iterator[Path]:
        assert folder.path
        try:
            yield folder.path
        except (HalflabelError, OSError, ValueError) as error:
            self.problems.append(f"{part} could not be reopened from {folder.path.name}. {plain(error)}")
            folder.ours = False

    def _take_up(self, path: Path, index: FolderIndex) -> str:
        """Returns the key of the data that was open last, which in an old folder may be a run file's."""
        self.folders.pop(key := index.key, None)
        folder = self.folders[key] = Folder(path, index, ours=index.browser == self.browser)
        if index.damaged:
            self.problems.append(f"The index of {path.name} is damaged, so its files were read without your changes.")
        with self._opening("The labels", folder):
            labels = work_folder.read_labels(path)
            for mark, edits in labels.items():
                self.labels[mark] = merged(self.labels.get(mark, ()) if self.resumed else (), edits)
            self.fingerprints[key] |= {index.data, *labels}
        for name, title in index.runs.items():
            with self._opening(f"“{title}”", folder):
                file = Upload(name, (path / "runs" / name).read_bytes())
                saved = open_runs(file.data)[0]
                folder.runs[name] = self.add_run(saved.result, title or saved.name, pinned=True)
                if saved.dataset and key_of([file]) not in self.folders:
                    self.add(from_reading(Reading([file], dataset=saved.as_read)))
                    self.folders[key_of([file])] = Folder(runs={name: folder.runs[name]})
                if saved.dataset and saved.result.data.fingerprint == index.data:
                    key = key_of([file])
        return key

    def get(self, key: str) -> OpenData | None:
        with self.lock:
            if key not in self.data and (folder := self.folders.get(key)) and folder.path:
                self._read(key, folder)
            return super().get(key)

    def _read(self, key: str, folder: Folder) -> None:
        index = folder.index
        with self._opening("The data as it was", folder) as path:
            if not index.files and key.startswith(UPLOAD):
                return
            files, second, whole = work_folder.read_files(path, index)
            reading = read_as_saved(files, index.roles, index.data if whole else "") if files else Reading(())
            if reading.problem:
                self.unread = reading
                raise HalflabelError(reading.problem)
            opened = OpenData(key, reading.dataset, reading) if reading.dataset else from_dataset(sample(key))
            if second:
                opened = replace(opened, second=read_files(second, like=opened.dataset))
            folder.ours &= index.data in ("", opened.dataset.fingerprint)
            self.add(opened)
            if not whole:
                raise HalflabelError("Its files have changed since they were saved. Check that they are whole.")
            if self.data[key].offer_is_safe:
                self.change(key, OpenData.with_offered)
            elif self.data[key].offered:
                raise HalflabelError("It reads differently now, so your labels are not in use. Predict offers them.")
        folder.saved = (self._contents(key)[0], *folder.saved[1:])
        if key not in self.data:
            folder.path = None  # so that it is not tried on every redraw

    def add(self, opened: OpenData, tab: str = "") -> str:
        """Files that no longer read as they were saved are offered the labels of that time."""
        folder = self.folders.get(opened.key)
        if folder and not folder.ours and opened.dataset.fingerprint not in self.fingerprints[opened.key]:
            opened = opened.offering(folder.index.title, self.labels.get(folder.index.data, ()))
        return super().add(opened, tab)

    def may_drop(self, key: str) -> bool:
        """Whether its folder is up to date."""
        return self._contents(key) == self.folders.get(key, Folder()).saved

    def _contents(self, key: str) -> tuple[Any, ...]:
        """All that a key's folder keeps. Comparing it is quick, since what has not changed is the same object."""
        opened, folder = self.data.get(key), self.folders.get(key, Folder())
        labels = {mark: self.labels[mark] for mark in sorted(self.fingerprints[key]) if self.labels.get(mark)}
        runs = {name: run.name for name, run in folder.runs.items() if run.pinned and run in self.runs}
        if opened is None or not (opened.reading or opened.second):
            return None if opened else folder.saved[0], labels, runs
        second = opened.second and opened.second.dataset and opened.second.dataset.fingerprint
        return (opened.dataset.fingerprint, opened.dataset.roles, second), labels, runs

    def save(self, shown: str, words: Mapping[str, str]) -> None:
        """Write what has changed, each to its own data's folder. `shown` is the key of a tab with that address."""
        with self.lock:
            placed = {run for folder in self.folders.values() for run in folder.runs.values()}
            for run in (run for run in self.runs if run.pinned and run not in placed):
                home = next((key for key in reversed(self.data) if run.data in self.fingerprints[key]), shown)
                name = f"{digest(run.result.data.fingerprint, run.result.experiment, run.version)[:12]}.zip"
                self.folders.setdefault(home, Folder()).runs[name] = run
            for key in sorted({*self.folders, *self.data}, key=lambda key: key == shown):
                if not self.may_drop(key) and (opened := self.get(key)):
                    self._write(opened, self.folders.setdefault(key, Folder()), words if key == shown else None)

    def _write(self, opened: OpenData, folder: Folder, words: Mapping[str, str] | None) -> None:
        contents, title = self._contents(opened.key), opened.title
        _, labels, runs = contents
        if not (folder.path and folder.ours and work_folder.is_as_left(folder.path, folder.index)):
            name = work_folder.plain_name(f"{datetime.now():%Y-%m-%d}-{title[:40]}-{secrets.token_hex(3)}")
            folder.path, folder.ours, folder.index = self.root / name, True, FolderIndex(words=folder.index.words)
        index = FolderIndex(
            browser=self.browser,
            key=opened.key,
            title=title,
            words=dict(words or folder.index.words or {"data": opened.key}),
            roles=opened.reading.receipt.roles if opened.reading else {},
            data=opened.dataset.fingerprint,
        )
        pinned = {name: SavedRun(folder.runs[name].result, called) for name, called in runs.items()}
        second = opened.second.files if opened.second else ()
        folder.index = work_folder.write(folder.path, index, folder.index, opened.files, second, pinned, labels)
        folder.saved = contents
