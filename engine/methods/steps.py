"""What a method's loop did in one step. Pictures are drawn from this record, so none needs its own copy of a method.

A step points at arrays that the loop has anyway, and is dropped at once unless somebody is `recording`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Member:
    """One model of an ensemble."""

    name: str = ""  # where members are of different kinds
    scores: Callable[[Any], np.ndarray] | None = None  # of samples as `fit` takes them: samples by `classes_`
    votes: np.ndarray | None = None  # its class for each sample of the fit, or -1 for none
    features: np.ndarray | None = None  # the columns of X that it looks at
    accuracy: float = np.nan
    diversity: float = np.nan
    merit: float = np.nan  # what members are ranked by
    chosen: bool = True


@dataclass(frozen=True)
class Step:
    """A method fills in what it has. Rows are those of the X that it was given."""

    number: int  # the round, or how many members there are so far; 0 before the first
    label: int | None = None  # the column of `classes_`, where the method learns one at a time
    candidates: np.ndarray | None = None  # the rows that were considered for a label
    accepted: np.ndarray | None = None  # the rows that got a label
    given: np.ndarray | None = None  # for each of those, 1 or 0 for `label`, or without one its class
    support: np.ndarray | None = None  # the rows that the model rests on after this step
    links: np.ndarray | None = None  # pairs of rows: a sample, and a neighbour that it listens to
    clusters: np.ndarray | None = None  # for each row, the row of its cluster's exemplar
    filled: np.ndarray | None = None  # the labels with gaps filled in, and NaN where one stays
    ranking: np.ndarray | None = None  # a score for each column of X
    kept: np.ndarray | None = None  # the columns of X that stay in use
    member: Member | None = None


_heard: ContextVar[list[Step] | None] = ContextVar("steps", default=None)


@contextmanager
def recording() -> Iterator[list[Step]]:
    """The steps of the fits inside, in order."""
    heard: list[Step] = []
    token = _heard.set(heard)
    try:
        yield heard
    finally:
        _heard.reset(token)


def is_recording() -> bool:
    """For the rare part of a step that costs something to work out."""
    return _heard.get() is not None


def report(step: Step) -> None:
    if (heard := _heard.get()) is not None:
        heard.append(step)
