"""Which labels count: those given after the file was read, and those that a trial sets aside."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.cells.names import tidy
from ..data.dataset import Dataset
from ..errors import Message
from ..evaluation.experiment import Experiment
from ..evaluation.hiding import hide, keep_per_class

PAGE_LABELS = "page-labels"  # the key of the note that tells of them
LASSO = "lasso"  # the origin of a label that was given by drawing around samples on the map


@dataclass(frozen=True)
class LabelEdit:
    """One label given in the page."""

    step: int  # edits made by one action share it, and are undone together
    id: str  # the sample's
    label: str  # its class, or one of its labels
    value: int | None  # 1: it has that label; 0: it lacks it; None: unknown again
    origin: str  # how it was given, such as "typed" or "lasso"


def with_kept_labels(dataset: Dataset, experiment: Experiment, hidden: float = 0.0) -> Dataset:
    """What a trial leaves of the labels: the experiment's number per class, or all but the share `hidden`."""
    rng = np.random.default_rng([experiment.seed, 3])
    if experiment.labels_per_class:
        return dataclasses.replace(dataset, Y=keep_per_class(dataset.Y, experiment.labels_per_class, rng))
    return dataclasses.replace(dataset, Y=hide(dataset.Y, hidden, False, rng)) if hidden else dataset


def spelled_like(typed: str, names: Sequence[str]) -> str:
    """The name that was meant: "b  cell " is the class "B cell", not a new one."""
    name = " ".join(tidy(typed).split())
    if name in names:
        return name
    return next((known for known in names if " ".join(known.split()).casefold() == name.casefold()), name)


def with_edits(dataset: Dataset, edits: Sequence[LabelEdit], lassoed: bool = False) -> Dataset:
    """The data set with these labels, the later over the earlier and none over its own. A new name is a new class.

    A note says so, and goes with the data into every result, report and run file. A lasso follows the values and the
    labels on the map, so whatever scores or tests must do without its labels. Only a final fit asks for the `lassoed`.
    """
    if not (latest := _latest(dataset, edits)):
        return dataset
    names = tuple(dict.fromkeys([*dataset.label_names, *(edit.label for edit in latest if edit.value == 1)]))
    row_of, column_of = _places(dataset.ids), _places(names)
    Y = np.full((dataset.n_samples, len(names)), np.nan)
    if not dataset.kind.multilabel:
        Y[dataset.labelled] = 0
    Y[:, : len(dataset.label_names)] = dataset.Y
    drawn = {edit.id for edit in latest if edit.origin == LASSO}
    for edit in (edit for edit in latest if lassoed or edit.origin != LASSO):
        row = row_of[edit.id]
        if not dataset.kind.multilabel:
            Y[row] = np.arange(len(names)) == column_of[edit.label] if edit.value else np.nan
        elif edit.label in column_of:
            Y[row, column_of[edit.label]] = edit.value
    unit, own = dataset.kind.unit, dataset.labelled.sum()
    note = Message(
        f"Labels given in the page are used for {len({edit.id for edit in latest}):,} {unit}, "
        f"beside those of {own:,} in the file."
        + (f" {len(drawn):,} were lassoed, and count for predictions but in no score or test." if drawn else ""),
        key=PAGE_LABELS,
    )
    return dataclasses.replace(dataset, Y=Y, label_names=names, notes=(*dataset.notes, note))


def history(dataset: Dataset, edits: Sequence[LabelEdit]) -> Iterator[Dataset]:
    """The data set as it stood after each step, from the last one back to the file's own labels."""
    for step in sorted({edit.step for edit in edits}, reverse=True):
        yield with_edits(dataset, [edit for edit in edits if edit.step <= step])
    yield dataset


def label_table(dataset: Dataset, edits: Sequence[LabelEdit]) -> pd.DataFrame:
    """id, label, [value,] origin: every known label in the samples' order. Its origin is "file" or an edit's."""
    edited, multilabel = with_edits(dataset, edits, lassoed=True), dataset.kind.multilabel
    origins = {(edit.id, edit.label): edit.origin for edit in _latest(dataset, edits)}
    rows, columns = np.nonzero(~np.isnan(edited.Y) if multilabel else edited.Y == 1)
    pairs = [(edited.ids[row], edited.label_names[column]) for row, column in zip(rows, columns, strict=True)]
    table = pd.DataFrame(pairs, columns=["id", "label"])
    if multilabel:
        table["value"] = edited.Y[rows, columns].astype(int)
    return table.assign(origin=[origins.get(pair, "file") for pair in pairs])


def _latest(dataset: Dataset, edits: Sequence[LabelEdit]) -> list[LabelEdit]:
    """The last edit of each entry that the data set does not know.

    Edits outlast a trial in which the file's labels were set aside, and must not replace those once they are back.
    """
    multilabel = dataset.kind.multilabel
    row_of, column_of = _places(dataset.ids), _places(dataset.label_names)

    def known(edit: LabelEdit) -> bool:
        row = dataset.Y[row_of[edit.id]]
        if multilabel:
            return edit.label in column_of and not np.isnan(row[column_of[edit.label]])
        return not np.isnan(row).all()

    latest = {(edit.id, edit.label if multilabel else ""): edit for edit in edits}
    return [edit for edit in latest.values() if edit.value is not None and not known(edit)]


def _places(names: Sequence[str]) -> dict[str, int]:
    return {name: place for place, name in enumerate(names)}
