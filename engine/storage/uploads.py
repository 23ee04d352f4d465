"""Uploaded files, what was read from them, and whether new files join the open ones or take their place."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..data.dataset import Dataset
from ..data.loading import Upload, load_like, read
from ..data.receipt import Note, Receipt
from ..data.roles import ROLES
from ..errors import HalflabelError, plain
from ..prediction.labelling import LabelEdit
from .migrations import earlier_guesses
from .run_file import is_run_file, open_runs

MOST_SHEET_COLUMNS = 100  # with more columns of numbers than this, a table is no sample sheet


@dataclass(frozen=True, eq=False)
class Reading:
    files: Sequence[Upload]
    receipt: Receipt = field(default_factory=Receipt)
    dataset: Dataset | None = None
    problem: str = ""
    edits: tuple[LabelEdit, ...] = ()  # labels that were given in the page, and came back in a run file

    @property
    def tag(self) -> str:
        """For widgets' keys, since a page may show a failed reading beside the good one."""
        return "failed" if self.problem else "open"

    @property
    def complete(self) -> bool:
        return self.dataset is not None and bool(self.dataset.label_names)

    @property
    def questions(self) -> list[Note]:
        """A guessed grouping that the user has yet to confirm."""
        proposed = self.dataset is not None and self.dataset.groups is not None
        return [note for note in self.receipt.entries if proposed and note.level == "check" and note.role == "group"]


def read_files(files: Sequence[Upload], roles: Mapping[str, Any] | None = None, like: Dataset | None = None) -> Reading:
    """A run file gives the data that was saved in it. With `like`, the files hold new samples for that data."""
    receipt = Receipt(dict(roles or {}))
    try:
        if like:
            return Reading(files, receipt, load_like(like, *files))
        if len(files) == 1 and is_run_file(files[0].data):
            if saved := [run for run in open_runs(files[0].data) if run.dataset]:
                return Reading(files, receipt, saved[-1].as_read, edits=saved[-1].edits)
            raise HalflabelError(f"{files[0].name} is a run file without its data. Open it on the Compare page.")
        return Reading(files, receipt, read(files, receipt))
    except HalflabelError as error:
        return Reading(files, receipt, problem=plain(error))


def read_as_saved(files: Sequence[Upload], roles: Mapping[str, Any], fingerprint: str) -> Reading:
    """The reading that gives the saved `fingerprint`, if there is one."""
    first = read_files(files, roles)
    others = (read_files(files, guesses | dict(roles)) for guesses in earlier_guesses(first.receipt.question))
    readings = itertools.chain([first], others) if fingerprint else ()
    return next((one for one in readings if one.dataset and one.dataset.fingerprint == fingerprint), first)


def with_only(held: Reading, files: Sequence[Upload]) -> Reading:
    """These files, read with the user's corrections. One that names a column which is gone is dropped, and told."""
    roles = held.receipt.roles
    reading = read_files(files, roles)
    naming = [name for name in roles if ROLES[name].kind in ("name", "names", "pair")]
    if reading.problem and naming:
        reading = read_files(files, {name: value for name, value in roles.items() if name not in naming})
        for name in naming if reading.dataset else ():
            trial = read_files(files, reading.receipt.roles | {name: roles[name]})
            reading = trial if trial.dataset else reading
        for name in roles.keys() - reading.receipt.roles.keys():
            reading.receipt.warn(f"Your choice under “{ROLES[name].title}” does not fit these files, and was dropped.")
    return reading


def with_files(held: Reading | None, new: Sequence[Upload], failed: Reading | None = None) -> Reading:
    """New files complete a failed reading, or correct or complete the held one. Else they are other data."""
    names, as_read = {file.name for file in new}, read_files(new)
    alone = _answered(as_read)
    waiting = [file for file in failed.files if file.name not in names] if failed else []
    together = with_only(failed, [*waiting, *new]) if failed and waiting else None
    whole = _answered(together) if together else Reading(())
    joins = not alone.complete or _same_features(alone, whole) or _may_be_a_sheet(alone, whole)
    if together and whole.complete and joins:
        return together
    if held and _same_features(held, alone) and _share_samples(held, alone):  # it needs no help to find its header
        roles = {name: value for name, value in held.receipt.roles.items() if name != "header_line"}
        held = replace(held, receipt=Receipt(roles))
    old, objection = [file for file in held.files if file.name not in names] if held else [], ""
    for kept in _ways_to_keep(held, old, alone) if held else ():
        assert held
        reading = with_only(held, [*kept, *new]) if kept or held.receipt.roles else as_read
        if alone.complete and len(kept) == len(held.files) and _same_data(held, reading):
            break  # they add nothing to the open files, and make sense alone
        if _same_features(held, whole := _answered(reading)) and (whole.complete or not held.complete):
            return reading
        objection = objection or reading.problem
    if held and old and not alone.complete:  # a sheet with ages passes for a data set until its matrix comes
        whole = _answered(reading := read_files([*old, *new]))
        if whole.complete and len(_features(whole)) > len(_features(held)) and not _same_features(held, whole):
            return reading
    if alone.problem and failed and together and together.problem not in ("", failed.problem):
        return together
    if alone.problem and not alone.receipt.question and objection not in ("", alone.problem):
        return replace(alone, problem=f"{alone.problem}\nIt does not go with the open files either. {objection}")
    return as_read


def _answered(reading: Reading) -> Reading:
    """What the files hold, whichever column the user will name as their labels."""
    question = reading.receipt.question
    if question and question.role == "target":
        return read_files(reading.files, {**reading.receipt.roles, "target": next(iter(question.answers.values()))})
    return reading


def _ways_to_keep(held: Reading, old: list[Upload], alone: Reading) -> Iterator[list[Upload]]:
    """Which of the old files may stay beside the new ones, the likeliest way first."""
    by_size = sorted(old, key=lambda file: len(file.data))
    renamed = len(old) == len(held.files)  # else the new files have already put out their namesakes
    if _same_features(held, alone):  # the measurements again
        if not alone.complete or _share_samples(held, alone):
            yield [file for file in old if not renamed or file is not by_size[-1]]
        yield []
    elif not alone.complete or _may_be_a_sheet(alone, held):
        for gone in by_size if renamed else ():
            yield [file for file in old if file is not gone]
        yield old


def _features(reading: Reading) -> set[str]:
    return set(reading.dataset.feature_names if reading.dataset else ())


def _same_features(one: Reading, other: Reading) -> bool:
    return 2 * len(_features(one) & _features(other)) > max(len(_features(one)), len(_features(other)))


def _same_data(one: Reading, other: Reading) -> bool:
    return bool(one.dataset and other.dataset and one.dataset.key == other.dataset.key)


def _share_samples(one: Reading, other: Reading) -> bool:
    return bool(one.dataset and other.dataset and set(one.dataset.ids) & set(other.dataset.ids))


def _may_be_a_sheet(alone: Reading, held: Reading) -> bool:
    """Whether it has few numbers beside the held table's. It takes less to say so where a sheet is expected."""
    expected = len(held.files) > 1 or not held.complete
    return len(_features(alone)) <= min(len(_features(held)) / (2 if expected else 10), MOST_SHEET_COLUMNS)
