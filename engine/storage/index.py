"""The index of a run file. See docs/run-files.md."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, NonNegativeInt, PositiveInt

from ..data.proteins.protein_set import Description
from ..data.roles import checked
from ..evaluation.result import DataInfo
from ..methods.parameters import Value
from ..tasks import Task

FORMAT, VERSION, INDEX = "halflabel-runs", 3, "halflabel.json"


class RunEntry(BaseModel):
    name: str
    experiment: dict[str, Any]  # not yet an Experiment, which would refuse a setting that is gone
    data: DataInfo
    values: dict[str, Value]
    models: list[tuple[str, str]]  # pairs, because their order counts
    main_metric: str
    versions: dict[str, str]
    notes: tuple[str, ...]
    planned: NonNegativeInt
    traits: tuple[str, ...] = ()
    tables: list[str]
    dataset: PositiveInt | None
    coverage: Annotated[float, Field(gt=0, lt=1)]


class ProteinsEntry(BaseModel, from_attributes=True):
    description: Description
    identity: float


class DatasetEntry(BaseModel, from_attributes=True):
    """The fields of a `Dataset` that are not tables."""

    name: str
    task: Task
    positive: NonNegativeInt
    notes: tuple[str, ...]
    sources: tuple[str, ...]
    roles: Annotated[dict[str, Any], AfterValidator(checked)]
    cautions: tuple[str, ...]
    imputation: Literal["median", "low"]
    max_missing: Annotated[float, Field(ge=0, le=1)]
    proteins: ProteinsEntry | None


class Index(BaseModel):
    format: str = FORMAT
    version: PositiveInt = VERSION
    runs: list[RunEntry] = []
    datasets: list[DatasetEntry] = []
    messages: list[tuple[str, str, str]] = []  # the words, flag and key of each note that has a flag or a key
