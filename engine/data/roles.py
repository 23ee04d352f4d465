"""Everything a user can say about how to read a file. Flags and the page's controls come from here."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

import mslex

from ..errors import HalflabelError
from .recipe import SCALES, TransformStep


@dataclass(frozen=True)
class Role:
    title: str
    help: str
    # A name of "" means none.
    kind: Literal["name", "names", "pair", "count", "share", "switch", "word", "steps"] = "name"
    words: tuple[str, ...] = ()


ROLES = {
    "target": Role("Labels", "the column or row to predict; several make a multi-label task", "names"),
    "samples_in": Role("Samples are in", "which way round the table is", "word", ("rows", "columns")),
    "id": Role("IDs", "the column that names each row of the file"),
    "bag": Role("Bags", "rows with the same value here form one bag, which has one label"),
    "group": Role("Groups", "samples with the same value here, such as a patient, are never split up"),
    "batch": Role("Batches", "the plate, run or site of each sample; a score that it alone explains is flagged"),
    "features": Role("Feature block", "the columns of measurements: a pattern such as 'TMT*', or FIRST:LAST", "names"),
    "long": Role("Long table", "in a table with a row per sample and feature, the column that names the feature"),
    "pair": Role("Protein pair", "the two columns that name the proteins", "pair"),
    "test": Role("Test file", "a second file that holds the test part of a given split"),
    "positive": Role("Positive class", "of two classes, the one that sensitivity and precision speak of"),
    "transform": Role(
        "Prepare the values",
        "auto chooses from the values, and none keeps them; the steps are " + ", ".join(get_args(TransformStep)),
        "steps",
        get_args(TransformStep),
    ),
    "join": Role("Join sheets by", "order is for labels that name no samples, as for FCS", "word", ("name", "order")),
    "terms": Role("Several terms per sample", "read the labels as lists of terms, not as classes", "switch"),
    "absent": Role("An absent term means", "what a term missing from a list means", "word", ("no", "unknown")),
    "minus_one": Role("A label of -1 is", "what -1 means among labels", "word", ("class", "unknown")),
    "unlabelled": Role("Treat as unlabelled", "a class that only means that nobody knows", "names"),
    "keep_class": Role("Treat as a class", "a label that is a class just as it is typed, such as - or null", "names"),
    "keep_blanks": Role("Keep blanks and QCs", "use blanks and quality controls as samples", "switch"),
    "negatives": Role("Random negatives", "random pairs to add per pair, if all listed pairs interact", "count"),
    "descriptors": Role(
        "Describe proteins by", "composition, the ESM-2 language model, or both", "word", ("composition", "esm", "both")
    ),
    "model": Role("ESM-2 model", "8M, 35M, 150M, 650M, another ESM-2 model's name on the hub, or a folder"),
    "identity": Role("Keep homologues together", "the share of identical residues that makes a group", "share"),
    "ignore": Role("Also set aside", "a column that is not to be used", "names"),
    "keep": Role("Use after all", "a column to use although it looks like an annotation", "names"),
    "layer": Role(
        "Layer", "which matrix to read: a layer, raw or an embedding; a kind of 10x feature; compensated FCS"
    ),
    "object": Role("Object", "the object of an R data file that holds the measurements"),
    "sheet": Role("Sheet", "the Excel sheet that holds the measurements"),
    "header_line": Role("Header line", "the line that holds the column names; 0 if there is none", "count"),
    "skip": Role("Skip lines", "the number of a line that is no part of the table", "names"),
    "encoding": Role("Encoding", "of the text files, such as utf-8, gbk, shift_jis or cp1251"),
    "separator": Role("Separator", "what stands between cells", "word", ("tab", "semicolon", "comma", "bar", "space")),
    "decimal": Role("Decimal mark", "1.5 has a point, 1,5 a comma", "word", ("point", "comma")),
}


@dataclass(frozen=True)
class Roles:
    """What the user has said about a table, for `infer`. None leaves a role to a guess."""

    target: Sequence[str] | None = None
    samples_in: Literal["rows", "columns"] | None = None
    id: str | None = None
    bag: str | None = None
    group: str | None = None
    pair: Sequence[str] | None = None
    batch: str | None = None
    long: str | None = None
    features: Sequence[str] = ()
    transform: str | None = None
    join: Literal["name", "order"] = "name"
    keep_blanks: bool = False
    terms: bool | None = None
    absent: Literal["no", "unknown"] | None = None
    minus_one: Literal["class", "unknown"] | None = None
    unlabelled: Sequence[str] | None = None
    keep_class: Sequence[str] = ()
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()

    @property
    def steps(self) -> tuple[TransformStep, ...] | None:
        words = (self.transform or "").split(",")
        return None if self.transform is None else tuple(step for step in get_args(TransformStep) if step in words)

    @classmethod
    def of(cls, roles: Mapping[str, Any]) -> "Roles":
        return cls(**{field.name: roles[field.name] for field in fields(cls) if field.name in roles})


def flag(role: str) -> str:
    return "--" + role.replace("_", "-")


def flag_words(role: str, value: Any) -> list[str]:
    kind = ROLES[role].kind
    if kind == "switch":
        return [flag(role if value else f"no_{role}")]
    if kind == "pair":
        return [flag(role), *(value or ["", ""])]
    items = map(str, (value or [""]) if kind == "names" else [value])
    return [word for item in items for word in ([f"{flag(role)}={item}"] if item[:1] == "-" else [flag(role), item])]


@dataclass(frozen=True)
class Question:
    text: str
    role: str
    answers: dict[str, Any]  # by the words on its button, each value of the role


class AmbiguousInput(HalflabelError):
    """The evidence is weak or split, so the user has to say. Each answer is a flag, and on the page a button."""

    def __init__(self, question: Question) -> None:
        self.question = question
        flags = (as_typed(flag_words(question.role, value)) for value in question.answers.values())
        super().__init__(question.text, " or ".join(flags))

    def __reduce__(self) -> tuple[Any, ...]:
        return AmbiguousInput, (self.question,)


def _is_encoding(name: str) -> bool:
    try:
        return bool(b"text".decode(name, "replace"))
    except (LookupError, ValueError):
        return False


def _steps(value: Any) -> str:
    """As one word, such as log,impute-low."""
    words = [word.strip().lower() for word in (value if isinstance(value, list | tuple) else str(value).split(","))]
    steps = [step for step in get_args(TransformStep) if step in words]
    if set(words) - {*steps, "none", ""} or sum(step in SCALES for step in steps) > 1:
        raise HalflabelError(
            f"--transform takes auto, none or one of {', '.join(SCALES)}, to which detection-limits, drop-missing and "
            f"impute-low may be added with commas, not {','.join(words)}."
        )
    return ",".join(steps) or "none"


def checked(roles: Mapping[str, Any]) -> dict[str, Any]:
    """The roles that are set, as plain JSON values."""
    plain = {}
    for name, value in roles.items():
        if name not in ROLES:
            raise HalflabelError(f"There is no role called {name}. The roles are: {', '.join(ROLES)}.")
        if value is None or (name, value) == ("transform", "auto"):
            continue
        role = ROLES[name]
        if role.kind in ("names", "pair"):
            listed = value if isinstance(value, list | tuple) else [value]
            value = [str(item) for item in listed if item != ""]
        elif role.kind == "name":
            value = str(value)
        elif role.kind == "steps":
            value = _steps(value)
        valid, wanted = {
            "pair": (isinstance(value, list) and len(set(value)) == len(value) in (0, 2), "two column names"),
            "count": (isinstance(value, int) and value >= 0, "a whole number, 0 or more"),
            "share": (isinstance(value, int | float) and 0.2 <= value <= 1, "a share from 0.2 to 1, such as 0.3"),
            "switch": (isinstance(value, bool), "true or false"),
            "word": (value in role.words, " or ".join(role.words)),
            "skip": (name != "skip" or all(map(str.isdecimal, value)), "the number of a line"),
            "encoding": (name != "encoding" or _is_encoding(value), "a name such as utf-8, gbk or cp1251"),
        }.get(name if name in ("skip", "encoding") else role.kind, (True, ""))
        if not valid:
            raise HalflabelError(f"{flag(name)} takes {wanted}, not {value}.")
        plain[name] = value
    return plain


def as_typed(words: list[str]) -> str:
    """Quoted for this machine's shell. cmd.exe would pass single quotes on."""
    return mslex.join(words) if sys.platform == "win32" else shlex.join(words)
