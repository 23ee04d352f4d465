"""Uploaded files, and what was read from them."""

from dataclasses import dataclass, field
from typing import Any

from engine.data.dataset import Dataset
from engine.data.loading import Upload, read
from engine.data.receipt import Note, Receipt
from engine.errors import HalflabelError

# When one of these changes, the table has other columns, so choices among the old ones are void.
_LAYOUT = ("object", "layer", "sheet", "separator", "header_line", "samples_in", "test")


@dataclass
class Reading:
    files: list[Upload]
    receipt: Receipt = field(default_factory=Receipt)
    dataset: Dataset | None = None
    problem: str = ""

    @property
    def complete(self) -> bool:
        return self.dataset is not None and bool(self.dataset.label_names)

    @property
    def questions(self) -> list[Note]:
        """The doubts that would make every answer wrong or flattering, and that the user has yet to settle."""
        proposed = self.dataset is not None and self.dataset.groups is not None
        roles = ("samples_in", "group") if proposed else ("samples_in",)
        return [note for note in self.receipt.entries if note.level == "check" and note.role in roles]


def _attempt(files: list[Upload], roles: dict[str, Any]) -> Reading:
    reading = Reading(files, Receipt(roles))
    try:
        reading.dataset = read(files, reading.receipt)
    except HalflabelError as error:
        reading.problem = str(error)
    return reading


def with_new_files(held: Reading | None, new: list[Upload]) -> Reading:
    """New files replace the old, unless they complete them, as a sample sheet does a matrix."""
    old = [file for file in held.files if file.name not in {other.name for other in new}] if held else []
    if held is None or not old:
        return _attempt(new, {})
    if held.complete:
        return _after_a_data_set(old, new)
    together = _attempt(old + new, {})
    if together.complete and held.dataset is None:
        return together
    alone = _attempt(new, {})
    if together.complete:
        return alone if alone.complete and _same_features(held, alone) else together
    return together if alone.problem and together.problem not in ("", held.problem) else alone


def _same_features(one: Reading, other: Reading) -> bool:
    """A table with most of the same measurements is a corrected one, and no sample sheet."""
    ours, theirs = (set(reading.dataset.feature_names if reading.dataset else ()) for reading in (one, other))
    return 2 * len(ours & theirs) > len(ours)


def _after_a_data_set(old: list[Upload], new: list[Upload]) -> Reading:
    """A sample sheet with a column of ages passes for a data set until its matrix comes, without labels."""
    alone = _attempt(new, {})
    if alone.complete or alone.dataset is None:
        return alone
    together = _attempt(old + new, {})
    return together if together.complete and together.dataset and together.dataset.name == alone.dataset.name else alone


def with_roles(held: Reading, roles: dict[str, Any]) -> Reading:
    reading = _attempt(held.files, roles)
    if reading.problem:  # keep the controls that it did not get to, so that the choice can be undone
        reading.receipt.choices = held.receipt.choices | reading.receipt.choices
    return reading


def changed_role(receipt: Receipt, role: str, value: Any) -> dict[str, Any]:
    relaid = role in _LAYOUT and value != receipt.choices[role].value
    kept = {name: old for name, old in receipt.roles.items() if not relaid or name in (*_LAYOUT, "decimal")}
    return kept | {role: value}
