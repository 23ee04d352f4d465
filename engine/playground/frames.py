"""The few shapes that every method's picture is made of. Rows are samples; 1 is yes, 0 is no and -1 is none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from .watching import Snapshot


@dataclass(frozen=True)
class Marks:
    kind: Literal["ring", "square", "star"]
    name: str
    rows: np.ndarray


@dataclass(frozen=True)
class Links:
    kind: Literal["faint", "strong", "wrong"]
    name: str
    pairs: np.ndarray


@dataclass(frozen=True)
class Group:
    rows: np.ndarray
    label: int = -1


@dataclass(frozen=True)
class Columns:
    """Stacked counts. `tones` are the two stacks' looks, and `names` say what they count."""

    title: str
    axis: str
    tones: tuple[str, str]
    names: tuple[str, str]
    counts: np.ndarray  # columns by the two stacks
    slots: int
    most: int


@dataclass(frozen=True)
class Bars:
    title: str
    names: Sequence[str]
    values: Sequence[float]
    kept: Sequence[bool]


@dataclass(frozen=True)
class Members:
    """An ensemble's members by accuracy and diversity. `merit` covers their range, and is one half at the cut."""

    title: str
    accuracy: Sequence[float]
    diversity: Sequence[float]
    chosen: Sequence[int]
    shown: int = -1
    merit: np.ndarray | None = None


@dataclass(frozen=True)
class LabelGrid:
    """Samples by labels. A cell is . for a gap, 0 or 1 if known, n or y if filled in, and N or Y if wrongly so."""

    title: str
    names: Sequence[str]
    columns: Sequence[str]
    breaks: Sequence[int] = ()


@dataclass(frozen=True)
class Maps:
    title: str
    names: Sequence[str]
    views: Sequence[Snapshot]
    shown: int


Inset = Columns | Bars | Members | LabelGrid | Maps


@dataclass(frozen=True)
class Frame:
    says: str
    part: int  # which of the method's named steps is at work
    view: Snapshot | None = None  # the model that is shaded and scored
    labels: np.ndarray | None = None  # those that the method has given so far
    marks: Sequence[Marks] = ()
    links: Sequence[Links] = ()
    groups: Sequence[Group] = ()
    borders: Sequence[Snapshot] = ()  # further models, drawn as thin lines
    borders_name: str = ""
    band: bool = False
    instances: bool = False  # bags are shown open
    insets: Sequence[Inset] = ()
    why: Mapping[int, str] = field(default_factory=dict)  # holds until a later frame speaks of that row
    quick: bool = False  # it repeats what an earlier frame has explained
