"""What a tab has open, as one value. Every action makes a new one, so an action that fails leaves the old one whole."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import streamlit as st

from engine.catalogue import ENTRIES
from engine.data.dataset import Dataset
from engine.data.loading import Upload, load
from engine.errors import HalflabelError
from engine.findings.gene_sets import GeneSets
from engine.prediction.labelling import LabelEdit, with_edits
from engine.storage.uploads import Reading, read_files
from engine.storage.work_folder import UPLOAD, key_of

Edits = tuple[LabelEdit, ...]
LINKED_ROLES = {"descriptors": str, "identity": float}  # those that a catalogue set's key may hold


@dataclass(frozen=True, eq=False)
class OpenData:
    key: str  # its name in the address: wdbc, or hpylori,descriptors:esm, or upload- and a hash of its files
    dataset: Dataset  # as it was read, without `edits`
    reading: Reading | None = None  # the user's files, and their roles
    edits: Edits = ()  # the labels given in the page, oldest first
    second: Reading | None = None  # new samples to predict
    gene_sets: GeneSets | None = None  # the user's own
    offered: tuple[str, Edits] | None = None  # other data's name and its labels, which may be meant for this

    @cached_property
    def labelled(self) -> Dataset:
        return with_edits(self.dataset, self.edits)

    @property
    def title(self) -> str:
        return entry.title if (entry := ENTRIES.get(self.key.split(",")[0])) else self.dataset.name

    @property
    def files(self) -> Sequence[Upload]:
        return self.reading.files if self.reading else ()

    @property
    def size(self) -> int:
        """Roughly, in bytes. A sparse matrix counts its stored values."""
        second = self.second or Reading(())
        values = sum(data.X.size for data in (self.dataset, second.dataset) if data)
        return 8 * values + sum(len(file.data) for file in (*self.files, *second.files))

    def with_labels(self, labels: Iterable[tuple[str, str, int | None]], origin: str) -> Self:
        """Each is (sample's ID, label, value). Together they are one step to undo."""
        step = self.edits[-1].step + 1 if self.edits else 1
        return replace(self, edits=(*self.edits, *(LabelEdit(step, *one, origin) for one in labels)))

    def without_labels(self, edits: Edits) -> Self:
        gone = set(edits)
        return replace(self, edits=tuple(edit for edit in self.edits if edit not in gone))

    def offering(self, name: str, edits: Edits) -> Self:
        """Only the user knows whether a file with the same IDs is a corrected one, or another plate."""
        ids = set(self.dataset.ids)
        fitting = tuple(edit for edit in edits if edit.id in ids)
        return replace(self, offered=(name, fitting)) if 2 * len(fitting) > len(edits) else self

    @property
    def offer_is_safe(self) -> bool:
        """For the very files that the labels were given to. Rows' numbers may have shifted, but names cannot."""
        named = bool(self.dataset.recipe and self.dataset.recipe.keys.columns)
        return named and any(edit.label in self.dataset.label_names for edit in (self.offered or ("", ()))[1])

    def with_offered(self) -> Self:
        return replace(self, edits=merged(self.edits, self.offered[1]), offered=None) if self.offered else self


def merged(edits: Edits, more: Edits) -> Edits:
    """`more` go before `edits`, as far as they say something new. So an old file never undoes a correction."""
    said = {(edit.id, edit.label, edit.value) for edit in edits}
    new = [edit for edit in more if (edit.id, edit.label, edit.value) not in said]
    shift = edits[0].step - 1 - new[-1].step if edits and new else 0
    return (*(replace(edit, step=edit.step + shift) for edit in new), *edits)


def from_reading(reading: Reading, before: OpenData | None = None) -> OpenData:
    """If `reading` is a correction of `before`, the labels and the second file go along."""
    data, held = reading.dataset, before.reading if before else None
    assert data
    if before is None:
        return OpenData(key_of(reading.files), data, reading, reading.edits)
    shared = [file for file in reading.files if file in before.files]
    same_files = len(shared) == len(reading.files) == len(before.files)
    opened = OpenData(before.key if same_files else key_of(reading.files), data, reading, reading.edits)
    if data.feature_names == before.dataset.feature_names:
        opened = replace(opened, gene_sets=before.gene_sets)
    if held and shared:
        if before.second and (not same_files or reading.receipt.roles != held.receipt.roles):
            opened = replace(opened, second=read_files(before.second.files, like=data))
        if (data.task, data.ids, _target(reading)) == (before.dataset.task, before.dataset.ids, _target(held)):
            return replace(opened, edits=before.edits, offered=before.offered)
    if data.task == before.dataset.task and set(data.label_names) & set(before.dataset.label_names):
        return opened.offering(before.dataset.name, before.edits)
    return opened


def _target(reading: Reading) -> object:
    return getattr(reading.receipt.choices.get("target"), "value", None)


def from_dataset(data: Dataset) -> OpenData:
    """A set of the catalogue, or one that was built in Python."""
    if len(data.sources) == 1 and data.sources[0] in ENTRIES and data.roles.keys() <= LINKED_ROLES.keys():
        return OpenData(",".join([data.sources[0], *(f"{r}:{v}" for r, v in sorted(data.roles.items()))]), data)
    return OpenData(f"{UPLOAD}-{data.fingerprint[:12]}", data)


@st.cache_resource(show_spinner="Opening the data…", max_entries=10)
def sample(key: str) -> Dataset:
    """A data set of the catalogue, read once for all sessions. A public one is downloaded if need be."""
    name, *options = key.split(",")
    try:
        roles = {role: LINKED_ROLES[role](value) for role, value in (option.split(":") for option in options)}
        entry = ENTRIES[name]
    except (KeyError, ValueError):
        raise HalflabelError(f"There is no data set {key!r}. Choose one on the Data page.") from None
    return load(entry.key, **roles)
