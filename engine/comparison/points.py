"""One run among many: as a call that any worker can make, and as the point that it becomes."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self, TypeVar

from .. import progress
from ..data.dataset import Dataset
from ..errors import HalflabelError
from ..evaluation import memory
from ..evaluation.experiment import Experiment
from ..evaluation.judging.intervals import SampleScores
from ..evaluation.judging.verdict import Verdict, verdict
from ..evaluation.own_models import OwnModel
from ..evaluation.result import Result, table
from ..evaluation.run import run
from ..execution.workers import run_all
from ..methods.parameters import Value

T = TypeVar("T")
FAULT = "Halflabel met a fault of its own here. To see it for a bug report, give this one setting to `halflabel run`."


@dataclass(frozen=True)
class Brief:
    """A result without its tables of samples, which are most of its size, and what was still needed from them."""

    result: Result
    scores: SampleScores
    verdict: Verdict

    @classmethod
    def of(cls, result: Result) -> Self:
        tables = {**result.tables, **{name: table(name, []) for name in ("predictions", "assignments")}}
        return cls(dataclasses.replace(result, tables=tables), SampleScores.of(result, "method"), verdict(result))


Answer = Result | Brief | str  # text says why there is no result


@dataclass(frozen=True)
class RunCall:
    dataset: Dataset
    experiment: Experiment
    models: Mapping[str, OwnModel] = field(default_factory=dict)
    only: tuple[str, ...] | None = None
    brief: bool = False

    def __call__(self) -> Answer:
        try:
            result = run(self.dataset, self.experiment, models=self.models, detailed=False, only=self.only)
            return Brief.of(result) if self.brief else result
        except progress.Cancelled:
            raise
        except HalflabelError as error:
            return error.message
        except MemoryError:
            return "There was not enough memory for it. Run fewer at once, or use fewer samples or features."
        except Exception:  # whatever stops one point must not cost the others
            return FAULT


@dataclass(frozen=True, eq=False)
class Point:
    setting: Mapping[str, Value]
    result: Result | None
    error: str = ""  # why there is no result
    brief: Brief | None = None

    @classmethod
    def of(cls, setting: Mapping[str, Value], answer: Answer) -> Self:
        if isinstance(answer, str):
            return cls(setting, None, answer)
        return cls(setting, answer.result, brief=answer) if isinstance(answer, Brief) else cls(setting, answer)

    @cached_property
    def judged(self) -> Brief:
        """For a point that has a result."""
        assert self.result
        return self.brief or Brief.of(self.result)


class HasPoints:
    points: tuple[Point, ...]

    @property
    def results(self) -> list[Result]:
        return [point.result for point in self.points if point.result]

    @property
    def failed(self) -> list[Point]:
        return [point for point in self.points if not point.result]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for result in self.results for note in (*result.data.notes, *result.notes)))

    @property
    def failed_models(self) -> list[str]:
        """A sentence for each of the user's models that raised."""
        return list(dict.fromkeys(note for result in self.results for note in result.failures))


def run_points(
    settings: Sequence[Mapping[str, Value]],
    calls: Sequence[RunCall],
    collect: Callable[[tuple[Point, ...]], T],
    on_point: Callable[[T], None] | None,
    jobs: int | None,
    scheduler: str | None,
) -> T:
    """Make a call per setting, `jobs` at once. `collect` makes the answer from the finished points, in their order."""
    if jobs is not None and jobs < 1:
        raise HalflabelError(f"The number of jobs must be 1 or more, not {jobs}. Leave it out to use all cores.")
    if jobs is None and not scheduler:  # as many of the largest as fit in the memory limit together
        limit = memory.limit_gb() * memory.GB
        sizes = (memory.estimate(call.dataset, call.experiment) for call in calls)
        jobs = max(int(limit / max((size for size in sizes if size <= limit), default=limit)), 1)
    points: dict[int, Point] = {}

    def so_far() -> T:
        return collect(tuple(points[number] for number in sorted(points)))

    def deliver(number: int, answer: Answer) -> None:
        points[number] = Point.of(settings[number], answer)
        if on_point:
            on_point(so_far())

    run_all(calls, deliver, jobs, scheduler)
    return so_far()
