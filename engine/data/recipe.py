"""Every decision about a table, as plain data. `infer` makes a Recipe, and `build` follows it."""

from dataclasses import dataclass, field
from typing import Literal

Names = tuple[str, ...]
Orientation = Literal["rows", "columns"]
ValueKind = Literal["counts", "z-scores", "amounts"]
Reason = Literal["label", "annotation", "text", "ignored", "artefact", "derived", "outside"]  # for setting aside
TransformStep = Literal["detection-limits", "log", "log-cpm", "arcsinh", "clr", "drop-missing", "impute-low"]
Steps = tuple[TransformStep, ...]
SCALES = ("log", "log-cpm", "arcsinh", "clr")  # the steps that exclude each other


@dataclass(frozen=True)
class LongForm:
    """The columns of a table that has a row per sample and feature."""

    sample: str
    feature: str
    value: str
    occasions: Names = ()  # such as time or dose, which make separate features


@dataclass(frozen=True)
class Layout:
    """How to get a row per sample."""

    samples_in: Orientation = "rows"
    reason: str = ""  # of a guess, here and below; it completes "because ..."
    long_form: LongForm | None = None
    units_rows: int = 0  # how many of the first rows hold units or types
    feature_ids: str = ""  # with samples in columns, the column that names the features
    set_aside: dict[str, Reason] = field(default_factory=dict)  # and the columns that are no samples
    symbols: str = ""  # and the one with gene symbols
    block: Names = ()  # and the user's patterns, if they chose the samples' columns


@dataclass(frozen=True)
class Keys:
    """The columns that say what each row is."""

    id: str = ""
    bag: str = ""
    pair: Names = ()

    @property
    def columns(self) -> set[str]:
        return {self.id, self.bag, *self.pair} - {""}


@dataclass(frozen=True)
class Join:
    sheet: int  # among the other files, followed by the main file's other tables
    key: int | None  # the sheet's column of sample names; None joins in order
    by: str = ""  # the main table's column to match, if not its sample names
    also: tuple[str, int] | None = None  # where names repeat, our column ("" for the names) and the sheet's that tell


@dataclass(frozen=True)
class Labels:
    """Where the labels are, and how they are coded. None stands for a question that does not arise."""

    columns: Names = ()
    form: Literal["classes", "terms", "flags"] = "classes"
    marks: str | None = None  # what stands, or could stand, between terms
    minus_one: Literal["class", "unknown"] | None = None
    absent: Literal["no", "unknown"] | None = None
    unlabelled: Names = ()
    kept: Names = ()  # classes as they are typed, though they look like no label or like another class
    reason: str = ""


@dataclass(frozen=True)
class FeatureColumns:
    columns: Names = ()
    categories: dict[str, Names] = field(default_factory=dict)  # columns that become a 0/1 feature per category
    with_unit: Names = ()
    missing_codes: tuple[float, ...] = ()  # such as -999
    set_aside: dict[str, Reason] = field(default_factory=dict)
    spelled: dict[str, str] | None = None  # in a second file, its name for each of the columns that it has

    @property
    def names(self) -> list[str]:
        names = []
        for column in self.columns:
            names += [f"{column}={category}" for category in self.categories.get(column, ())] or [column]
        return names


@dataclass(frozen=True)
class Transform:
    steps: Steps = ()
    suggested: Steps = ()  # what the values look as if they need
    cofactor: float = 5.0  # of arcsinh
    floors: dict[str, float] = field(default_factory=dict)  # by column, what <LOD stands for
    kind: ValueKind = "amounts"  # of the values in the file
    reason: str = ""


@dataclass(frozen=True)
class Recipe:
    layout: Layout = Layout()
    keys: Keys = Keys()
    joins: tuple[Join, ...] = ()
    labels: Labels = Labels()
    group: str = ""
    batch: str = ""
    blanks: tuple[int, ...] = ()  # the rows of blanks and quality controls, which are left out
    features: FeatureColumns | None = None  # None if they are computed from proteins
    transform: Transform = field(default_factory=Transform)
    group_reason: str = ""
    group_is_sure: bool = True
