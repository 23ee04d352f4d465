"""One experiment, run again for every combination of some settings' values, or for settings spread over them all."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from .. import progress
from ..data.dataset import Dataset
from ..errors import HalflabelError
from ..evaluation import own_models, tuning
from ..evaluation.experiment import OPTIONS, Experiment
from ..evaluation.judging.intervals import Difference, lead
from ..evaluation.models import models_of
from ..methods import method_named
from ..methods.baselines import BASELINES
from ..methods.parameters import Parameter, Value
from ..tasks import Task
from .importance import Effect, effects, spread
from .points import HasPoints, Point, RunCall, run_points

MOST_POINTS = 2000
PER_CLASS = "labels_per_class"
LABEL_AXES = ("missing", PER_CLASS)  # the two ways to say how many labels there are
# An exploration fits these beside the method. No setting moves them, so each is fitted only once.
FIXED_MODELS = (*BASELINES, *own_models.MEANINGS)


@dataclass(frozen=True)
class Sweep(HasPoints):
    experiment: Experiment  # what every point starts from
    vary: Mapping[str, Sequence[Value]]
    points: tuple[Point, ...]  # those that have finished, in the order of `vary`
    explored: int = 0  # if not every combination is tried, how many are; the experiment's own comes first

    @property
    def size(self) -> int:
        return self.explored or math.prod(len(values) for values in self.vary.values())

    @property
    def models(self) -> dict[str, str]:
        """Each model's key and name. One of the user's may have failed at some points only."""
        return {key: name for result in self.results for key, name in result.models.items()}

    @cached_property
    def scored(self) -> list[Point]:
        """The points with a result, best first in the main metric."""
        scored = [point for point in self.points if point.result]
        return sorted(scored, key=lambda point: -round(point.judged.result.per_split("method").mean(), 12))

    @property
    def start(self) -> Point | None:
        """The point at the experiment's own values, if that has a result."""
        own = current(self.experiment, self.vary)
        return next((point for point in self.scored if point.setting == own), None)

    @property
    def paired(self) -> bool:
        """Whether all points were tested on the same samples."""
        return len({tuple(result.tables["splits"]["key"]) for result in self.results}) == 1

    def lead(self, point: Point, other: Point) -> Difference:
        """The interval allows for either point having been picked from all of them."""
        return lead(point.judged.result, point.judged.scores - other.judged.scores, max(len(self.scored) - 1, 1))

    @cached_property
    def like_best(self) -> list[Point]:
        """The best point and those that cannot be told from it, in the main metric. Empty unless `paired`."""
        return [p for p in self.scored if self.lead(self.scored[0], p).finding != "better"] if self.paired else []

    @cached_property
    def effects(self) -> list[Effect]:
        if not self.explored:
            raise HalflabelError("Only an exploration says which settings matter: give explore=60, and no vary.")
        scored = [point for point in self.points if point.result]
        return effects([self.parameter(name) for name in self.vary], scored) if scored else []

    def importance(self) -> pd.DataFrame:
        """setting, share, matters: largest first."""
        rows = [(effect.setting, effect.share, effect.matters) for effect in self.effects]
        return pd.DataFrame(rows, columns=["setting", "share", "matters"])

    @property
    def label_axis(self) -> str | None:
        """Which of LABEL_AXES is the one setting that varies, if it is."""
        return next((name for name in LABEL_AXES if list(self.vary) == [name]), None)

    def parameter(self, name: str) -> Parameter:
        return variables(self.experiment)[name]

    def describe(self, setting: Mapping[str, Value]) -> str:
        return ", ".join(f"{self.parameter(n).label} = {shown(self.parameter(n), v)}" for n, v in setting.items())

    def summary(self) -> pd.DataFrame:
        """A column per varied setting, then model, metric, mean and sd: over each point's splits."""
        rows = [
            {**point.setting, **row}
            for point in self.points
            if point.result
            for row in point.result.summary().to_dict("records")
        ]
        return pd.DataFrame(rows, columns=[*self.vary, "model", "metric", "mean", "sd"])


def shown(parameter: Parameter, value: Value) -> str:
    return "all" if parameter.name == PER_CLASS and not value else parameter.show(value)


def in_order(parameter: Parameter, values: Collection[Value]) -> list[Value]:
    """Words first, and then rising numbers. 0 labels per class stands for all of them, so it comes last."""
    numbers = sorted({value for value in values if not isinstance(value, str)})
    if parameter.name == PER_CLASS:
        numbers.sort(key=lambda count: count or math.inf)
    return [*(word for word in parameter.words if word in values), *numbers]


def variables(experiment: Experiment) -> dict[str, Parameter]:
    """Everything that a sweep can vary."""
    options = {name: OPTIONS[name] for name in (*LABEL_AXES, "test_size", "representation")}
    return {**method_named(experiment.method).parameters, **options}


def parse_vary(texts: Iterable[str]) -> dict[str, list[str]]:
    """Texts such as "rounds=1,2,3", from the command line or an address. A name may be spelled as its flag is."""
    vary: dict[str, list[str]] = {}
    for text in texts:
        name, equals, values = text.partition("=")
        if not (name.strip() and equals):
            raise HalflabelError(f"A sweep is written NAME=VALUE,VALUE,..., not {text!r}.", "--vary")
        listed = [value.strip() for value in values.split(",") if value.strip()]
        vary.setdefault(name.strip().replace("-", "_"), []).extend(listed)
    return vary


def vary_text(vary: Mapping[str, Iterable[Value]]) -> str:
    """`vary` as it stands in an address."""
    return ";".join(f"{name}={','.join(map(str, values))}" for name, values in vary.items())


def at(experiment: Experiment, setting: Mapping[str, Value]) -> Experiment:
    """The experiment at one point of a sweep. Either way of counting labels ends the other."""
    return experiment.changed({"missing": 0.0, **setting} if PER_CLASS in setting else setting)


def current(experiment: Experiment, names: Iterable[str]) -> dict[str, Value]:
    """The experiment's values for `names`. While one way of counting labels is in use, the other has none."""
    idle = {"missing": experiment.labels_per_class, PER_CLASS: experiment.missing}
    values = {**experiment.values, **{name: getattr(experiment, name) for name in OPTIONS}}
    return {name: values[name] for name in names if not idle.get(name)}


def searching(experiment: Experiment, names: Iterable[str]) -> Experiment:
    """The fresh splits of a picked setting stay fresh only if no search among settings is run on them."""
    searches = not method_named(experiment.method).parameters.keys().isdisjoint(names)
    return dataclasses.replace(experiment, picked=False) if searches else experiment


def checked(experiment: Experiment, vary: Mapping[str, Iterable[Value]]) -> dict[str, tuple[Value, ...]]:
    """`vary` with each value, which may be typed text, as its setting takes it, and only once."""
    known, grid = variables(experiment), {}
    if not vary:
        raise HalflabelError(f"Name a setting to vary: {', '.join(known)}.")
    for name, values in vary.items():
        if name not in known:
            raise HalflabelError(f"There is no setting {name!r} to vary. Choose from: {', '.join(known)}.")
        grid[name] = tuple(dict.fromkeys(known[name].check(value) for value in values))
        if not grid[name]:
            raise HalflabelError(f"Give at least one value for {name}.")
    if grid.keys() >= set(LABEL_AXES):
        raise HalflabelError("Vary either the share of labels hidden or the number of labels per class, not both.")
    if "test_size" in grid and not experiment.heeds("test_size"):
        raise HalflabelError("Varying test_size changes nothing unless the split is random or unseen.")
    if (size := math.prod(len(values) for values in grid.values())) > MOST_POINTS:
        raise HalflabelError(f"This sweep has {size:,} points, and the limit is {MOST_POINTS:,}. Give fewer values.")
    return grid


def _settings(grid: Mapping[str, Sequence[Value]]) -> list[dict[str, Value]]:
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def _exploration(experiment: Experiment, count: Any) -> tuple[dict[str, Sequence[Value]], list[dict[str, Value]]]:
    """Each setting that the experiment does not fix, with its values, and `count` different combinations of them."""
    if not str(count).isdecimal() or len(str(count)) > 9 or not 2 <= int(count) <= MOST_POINTS:
        raise HalflabelError(f"An exploration tries from 2 to {MOST_POINTS:,} settings, not {count}.", "--explore")
    if experiment.preset == "tuned":
        raise HalflabelError("The tuned preset chooses its own settings. Explore from another preset.", "--preset")
    free = [p for name, p in method_named(experiment.method).parameters.items() if name not in experiment.settings]
    if not free:
        raise HalflabelError("Every setting is fixed, so there is nothing to explore. Fix fewer.", "--set")
    drawn = [current(experiment, (p.name for p in free)), *spread(free, int(count) - 1, experiment.seed)]
    # A setting met twice would count as two that agree.
    return {p.name: p.options for p in free}, list({tuple(setting.values()): setting for setting in drawn}.values())


def fits_of(task: Task, experiment: Experiment, left_out: Collection[str] = ()) -> int:
    """The most fits that one run needs. Fits that runs share are found in the cache."""
    fits = sum(model.key not in left_out for model in models_of(task, experiment))
    fits += experiment.forest + experiment.boosting
    if experiment.preset != "tuned":
        return fits * experiment.n_splits
    for search in method_named(experiment.method).searches:
        if grid := [stops for name, stops in search.grid.items() if name not in experiment.settings]:
            fits += tuning.FOLDS * (1 if search.along_curve else 1 + math.prod(map(len, grid)))
    return fits * experiment.n_splits


def count_fits(dataset: Dataset, experiment: Experiment, vary: Mapping[str, Iterable[Value]], own: int = 0) -> int:
    """`own` counts the user's models."""
    points = [at(experiment, setting) for setting in _settings(checked(experiment, vary))]
    return sum(fits_of(dataset.task, point) + own * point.n_splits for point in points)


def sweep(
    dataset: Dataset,
    experiment: Experiment,
    vary: Mapping[str, Iterable[Value]] | None = None,
    *,
    explore: int | None = None,
    models: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: progress.Callback | None = None,
    on_point: Callable[[Sweep], None] | None = None,
) -> Sweep:
    """Run the experiment at every combination of the values in `vary`, with the numbers of single runs.

    With `explore` instead, run that many settings, spread over all that the experiment does not fix.
    It uses all cores, or `jobs` of them, or the Dask cluster at `scheduler`. `on_point` gets the sweep so far
    after each point, so those are kept when `on_progress` raises `Cancelled`. A point that fails holds its
    reason. When several settings vary, the results hold no predictions.
    """
    grid: Mapping[str, Sequence[Value]]
    if explore is None:
        grid = checked(experiment, vary or {})
        settings, only, explored = _settings(grid), None, 0
    elif vary:
        raise HalflabelError("Either explore all settings or vary some, not both.")
    else:
        grid, settings = _exploration(experiment, explore)
        only, explored = FIXED_MODELS, len(settings)
    if reason := method_named(experiment.method).why_not(dataset.task):
        raise HalflabelError(reason)
    experiment, own = searching(experiment, grid), own_models.wrapped(models)
    calls = [RunCall(dataset, at(experiment, setting), own, only, len(grid) > 1) for setting in settings]
    collect = partial(Sweep, experiment, grid, explored=explored)
    with progress.watching(on_progress):
        return run_points(settings, calls, collect, on_point, jobs, scheduler)
