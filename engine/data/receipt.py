"""The record of one reading: notes on what was done, and each guess that the user may change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ..errors import Message
from .roles import Question, flag

NoteKind = Literal[
    "source", "separator", "file", "layout", "join", "labels", "groups", "features", "transform",
    "pairs", "proteins", "split",
]  # fmt: skip


@dataclass(frozen=True)
class Note:
    text: str
    kind: NoteKind
    level: Literal["fact", "check"] = "fact"
    role: str = ""  # the one that settles it


@dataclass(frozen=True)
class Choice:
    value: Any
    options: Sequence[str] = ()


@dataclass(frozen=True)
class Corner:
    """A few rows and columns of a file as it is, for the user to point at."""

    file: str
    rows: dict[int, list[str]]  # by line
    columns: dict[int, str]  # by place, each one's name in the table, or nothing if reading did not get that far
    header: int = 0  # its line
    row_names: dict[int, str] = field(default_factory=dict)  # by line, for the rows that were not skipped
    lines_are_real: bool = False  # so one can be made the header, or be skipped
    can_transpose: bool = False  # its format does not lay down where the samples are


@dataclass
class Receipt:
    """It is filled as reading goes on, so after an error it still holds the choices made so far."""

    roles: dict[str, Any] = field(default_factory=dict)  # what the user set
    entries: list[Note] = field(default_factory=list)
    choices: dict[str, Choice] = field(default_factory=dict)
    question: Question | None = None  # at which reading stopped
    corner: Corner | None = None  # of the main file
    transposed: bool = False  # whether its columns are the samples
    measured: set[str] = field(default_factory=set)  # the columns and rows whose values are used
    facts: Corner | None = None  # of what sheets, formats and names say about the samples

    @property
    def notes(self) -> tuple[str, ...]:
        """The source, the things to check, and then the facts."""
        ordered = sorted(self.entries, key=lambda note: (note.kind != "source", note.level != "check"))
        return tuple(dict.fromkeys(note.text for note in ordered))

    @property
    def cautions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note.text for note in self.entries if note.level == "check"))

    def choose(self, role: str, guess: Any, options: Sequence[str] = ()) -> Any:
        """The user's value for a role or else the guess, recorded so that it can be shown as a control."""
        value = self.roles.get(role, guess)
        self.choices[role] = Choice(value, options)
        return value

    def say(self, text: str, kind: NoteKind = "file", flag: str = "") -> None:
        self.entries.append(Note(Message(text, flag) if flag else text, kind))

    def warn(self, text: str, kind: NoteKind = "file", role: str = "", words: str | None = None) -> None:
        """A thing to check. Once the user has set the role that settles it, whose flag is `words`, it is a fact."""
        words = (role and flag(role)) if words is None else words
        told = Message(text, words) if words else text
        self.entries.append(Note(told, kind, "fact" if role in self.roles else "check", role))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def because(reason: str) -> str:
    return reason and f", because {reason}"


def some(names: Iterable[str], most: int = 8) -> str:
    """The first few names, for a sentence."""
    every = list(names)
    shown = [name if len(name) <= 80 else name[:80] + "…" for name in every[:most]]
    while len(shown) > 3 and sum(map(len, shown)) > 25 * most:
        shown.pop()
    return ", ".join(shown) + (f" and {len(every) - len(shown):,} more" if len(every) > len(shown) else "")


def respellings(spelled: Mapping[str, str]) -> str:
    """A few of the names that were matched under another spelling, or nothing."""
    return some((f"{ours} = {theirs}" for ours, theirs in spelled.items() if ours != theirs), 3)
