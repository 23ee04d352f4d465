"""The description of a method. Pages, the command line, tuning and the docs know methods only through it."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from ..errors import HalflabelError
from ..tasks import TASKS, Task
from .base import Estimator
from .parameters import Parameter, Value, parameters_of, scaling_parameter


@dataclass(frozen=True)
class Model:
    """An estimator with some of its fields fixed: a method, one of its rivals, or a baseline."""

    key: str
    name: str
    estimator: type[Estimator]
    fixed: Mapping[str, Any] = field(default_factory=dict)
    sees_test: bool = False  # whether test samples' features join the unlabelled pool
    inherits: tuple[str, ...] | None = None  # the settings that follow the method's; None for all of them

    def values(self, of_method: Mapping[str, Value]) -> dict[str, Any]:
        """What this model runs with, `scaling` included, beside a method that has the values `of_method`."""
        inherited = {name: value for name, value in of_method.items() if self.inherits is None or name in self.inherits}
        return {**inherited, **self.fixed}

    def settings(self, of_method: Mapping[str, Value]) -> dict[str, Any]:
        """Those of its values that the estimator takes."""
        names = {f.name for f in dataclasses.fields(self.estimator)}
        return {name: value for name, value in self.values(of_method).items() if name in names}


@dataclass(frozen=True)
class Search:
    """One stage of the `tuned` preset. The setting in force stays unless a candidate clearly beats it."""

    grid: Mapping[str, Sequence[Value]]  # every combination is a candidate
    meanwhile: Mapping[str, Value] = field(default_factory=dict)  # cheaper values, for this stage only
    along_curve: bool = False  # the one setting is the curve's step, so a single fit scores all candidates


@dataclass(frozen=True)
class Guide:
    """The method in a biologist's words, with a bundled example."""

    question: str
    summary: str
    steps: tuple[str, ...]  # a few words each, for a diagram
    use_when: str
    avoid_when: str
    citation: str
    sample: str  # a bundled data set's key
    missing: float  # the share of labels to hide in the example


@dataclass(frozen=True)
class Method:
    key: str
    name: str
    estimator: type[Estimator]
    tasks: tuple[Task, ...]  # the first is the one it was made for
    guide: Guide
    labelled_only: Mapping[str, Any]  # the fields that switch the paper's idea off
    labelled_only_means: str
    step_name: str  # what the iteration curve counts
    plain_name: str = "Labelled only"  # what pages call that version, whose key is always labelled-only
    step_setting: str | None = None  # the setting whose value is the step at which the model stands
    replay: Literal["pseudo-labels", "votes", "filling"] = "votes"  # what the history table records
    ranking_title: str = "Mutual information with the labels as the model completes them"
    scaling: Parameter = field(default_factory=lambda: scaling_parameter("auto", "none"))
    hide: Literal["samples", "entries"] = "samples"
    sees_test: bool = False
    ours: bool = False  # from no paper: the one to suggest to whoever just wants the best answers
    rivals: tuple[Model, ...] = ()  # the registry adds them, from rivals/
    tuned_start: Mapping[str, Value] = field(default_factory=dict)  # where `tuned` departs from `recommended`
    searches: tuple[Search, ...] = ()
    # The paper's own experiments: a title, and the setting to vary (or `missing`) with its values.
    paper_sweeps: Mapping[str, tuple[str, Sequence[Value]]] = field(default_factory=dict)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in [*parameters_of(self.estimator), self.scaling]}

    @property
    def model(self) -> Model:
        return Model("method", self.name, self.estimator, sees_test=self.sees_test)

    @property
    def labelled_only_model(self) -> Model:
        return Model("labelled-only", self.plain_name, self.estimator, self.labelled_only, self.sees_test)

    def preset(self, preset: str) -> dict[str, Value]:
        """Every setting's value; for `tuned`, the values that its search starts from."""
        values = {name: p.paper if preset == "paper" else p.default for name, p in self.parameters.items()}
        return {**values, **self.tuned_start} if preset == "tuned" else values

    def check(self, values: Mapping[str, Any]) -> dict[str, Value]:
        if unknown := values.keys() - self.parameters.keys():
            raise HalflabelError(f"{self.name} has no setting {min(unknown)!r}. It has: {', '.join(self.parameters)}.")
        return {name: self.parameters[name].check(value) for name, value in values.items()}

    def in_words(self, name: str, values: Iterable[Value]) -> tuple[str, list[str]]:
        """A setting and its values as the controls show them."""
        parameter = self.parameters[name]
        return parameter.label, [parameter.show(parameter.check(value)) for value in values]

    def why_not(self, task: Task) -> str | None:
        """Why this method cannot take data of that kind, if it cannot."""
        if task in self.tasks:
            return None
        takes = " or ".join(TASKS[taken].description for taken in self.tasks)
        return f"{self.name} needs data with {takes}, but this data set has {TASKS[task].description}."
