"""Every method that fits the data, on the same splits with the same labels hidden, over one or more data sets."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from .. import progress
from ..data.dataset import Dataset
from ..errors import HalflabelError
from ..evaluation import own_models
from ..evaluation.experiment import Experiment
from ..evaluation.judging.intervals import Difference, difference
from ..evaluation.judging.words import listed, metric_words
from ..evaluation.metrics import METRICS
from ..evaluation.models import models_of
from ..evaluation.result import Result
from ..methods import METHODS, method_named
from ..methods.baselines import BASELINES
from ..methods.rivals.published import Published
from ..tasks import TASKS, Task
from .points import HasPoints, Point, RunCall, run_points
from .statistics import FEW, Friedman, critical_difference, friedman
from .sweep import FIXED_MODELS, fits_of

COLUMNS = ["data", "model", "name", "kind", "metric", "mean", "sd", "seconds"]
# The four measures that a pooled ranking takes from each data set. Those for several labels are the WFSAM paper's.
POOLED_LABELS = ("average_precision", "ranking_loss", "coverage", "one_error")
POOLED_CLASSES = ("balanced_accuracy", "auc", "mcc", "macro_f1")
NOT_INDEPENDENT = (
    "The measures of one data set are not independent blocks, so p and the critical difference are too small: "
    "this test finds differences more readily than it should."
)


@dataclass(frozen=True, eq=False)
class Entrant:
    """One model on one data set."""

    key: str  # a method goes by its own key here, since there are several
    name: str
    kind: str  # method, rival, ablation, baseline or own
    result: Result
    model: str  # its key in `result`

    def mean(self) -> float:
        return float(self.result.per_split(self.model).mean())

    def lead_over(self, other: "Entrant") -> Difference:
        return difference(self.result, self.model, other.result, other.model)


@dataclass(frozen=True)
class Contest(HasPoints):
    datasets: tuple[str, ...]
    size: int
    points: tuple[Point, ...]  # those that have finished; each one's setting holds `data` and `method`

    def entrants(self, data: str) -> list[Entrant]:
        """The models scored on one data set, best first in its main metric."""
        return self._entrants[data]

    @cached_property
    def _entrants(self) -> dict[str, list[Entrant]]:
        once: dict[str, dict[str, Entrant]] = {data: {} for data in self.datasets}
        for point in self.points:
            if point.result:
                once[str(point.setting["data"])] |= {entrant.key: entrant for entrant in _entrants_of(point.result)}
        return {data: sorted(found.values(), key=lambda entrant: -entrant.mean()) for data, found in once.items()}

    @property
    def scored(self) -> list[str]:
        """The data sets that have a result."""
        return [data for data in self.datasets if self.entrants(data)]

    def reference(self, data: str, key: str = "") -> Entrant:
        """The model to hold the others against: the one with that key, or else the best plain baseline."""
        entrants = self.entrants(data)
        plain = [entrant for entrant in entrants if entrant.key in BASELINES]
        return next((entrant for entrant in entrants if entrant.key == key), plain[0])

    def control(self, key: str = "", scores: pd.DataFrame | None = None) -> str:
        """The name of the model to hold mean ranks against: the one with that key, or else the first method.

        Never the winner: picking it after seeing the ranks would void the test.
        """
        names = dict(self._summary[["model", "name"]].itertuples(index=False))
        ranked = (self.main_scores() if scores is None else scores).columns
        wanted = (names.get(each) for each in (key, *(str(point.setting["method"]) for point in self.points)))
        return str(next((name for name in wanted if name in ranked), ranked[0]))

    def differences(self, against: str = "") -> pd.DataFrame:
        """data, model, against, difference, low, high: each model's paired lead, in the data set's main metric."""
        rows = []
        for data in self.scored:
            reference = self.reference(data, against)
            leads = {e.key: e.lead_over(reference) for e in self.entrants(data) if e.key != reference.key}
            rows += [(data, key, reference.key, lead.mean, lead.low, lead.high) for key, lead in leads.items()]
        return pd.DataFrame(rows, columns=["data", "model", "against", "difference", "low", "high"])

    def summary(self) -> pd.DataFrame:
        """COLUMNS: every metric over the splits, with the mean seconds per split."""
        return self._summary.copy()

    @cached_property
    def _summary(self) -> pd.DataFrame:
        rows = []
        for data in self.datasets:
            for entrant in self.entrants(data):
                scores, times = entrant.result.summary(), entrant.result.tables["times"]
                seconds = times["seconds"][times["model"] == entrant.model].mean()
                rows += [
                    (data, entrant.key, entrant.name, entrant.kind, metric, mean, sd, seconds)
                    for _, metric, mean, sd in scores[scores["model"] == entrant.model].itertuples(index=False)
                ]
        return pd.DataFrame(rows, columns=COLUMNS)

    @cached_property
    def winners(self) -> dict[str, str]:
        """A sentence for each data set that has a result."""
        return {data: _winner(entrants) for data in self.datasets if (entrants := self.entrants(data))}

    def main_scores(self) -> pd.DataFrame:
        """Data sets by model names, in each data set's main metric, for the models that ran on all of them.

        No-skill guessing is left out: a sure loser would make Friedman's test significant by itself.
        """
        scores = {d: {e.name: e.mean() for e in self.entrants(d) if e.key != "no-skill"} for d in self.datasets}
        return pd.DataFrame({data: means for data, means in scores.items() if means}).dropna().T

    def pooled_scores(self, only: str | None = None) -> pd.DataFrame:
        """Like `main_scores`, with a row for each data set and each of four measures, or `only` one; higher is better.

        Where the papers' rivals ran, only they, the methods and the user's own take part, as in the WFSAM paper.
        """
        rows = self._summary[self._summary["model"] != "no-skill"]
        if (rows["kind"] == "rival").any():
            rows = rows[rows["kind"].isin(["method", "rival", "own"])]
        blocks = {}
        for data, scored in rows.groupby("data", sort=False):
            four = POOLED_LABELS if self.entrants(str(data))[0].result.multilabel else POOLED_CLASSES
            for metric in [only] if only else four:
                means = scored[scored["metric"] == metric].set_index("name")["mean"]
                if len(means):
                    blocks[data, metric] = means if METRICS[metric].higher_is_better else -means
        return pd.DataFrame(blocks).dropna().T


def _entrants_of(result: Result) -> Iterator[Entrant]:
    method = METHODS[result.experiment.method]
    yield Entrant(method.key, method.name, "method", result, "method")
    kinds = {rival.key: "rival" if isinstance(rival, Published) else "ablation" for rival in method.rivals}
    kinds |= {key: "baseline" if key in own_models.MEANINGS else "own" for key in result.own_models}
    for model, name in result.models.items():
        if model not in ("method", "labelled-only"):
            yield Entrant(model, name, kinds.get(model, "baseline"), result, model)


def methods_for(tasks: Sequence[Task]) -> list[str]:
    return [key for key, method in METHODS.items() if not any(method.why_not(task) for task in tasks)]


def experiments_for(tasks: Sequence[Task], experiment: Experiment, methods: Sequence[str]) -> list[Experiment]:
    """Each method at the experiment's preset. Settings moved by hand are dropped: they would favour one method."""
    for key, task in itertools.product(methods, tasks):
        if reason := method_named(key).why_not(task):
            raise HalflabelError(reason)
    return [dataclasses.replace(experiment, method=key, settings={}) for key in dict.fromkeys(methods)]


def _left_out(task: Task, experiment: Experiment) -> set[str]:
    """Rivals that were made for bags run on single rows too, but slowly and to no purpose."""
    method = METHODS[experiment.method]
    return {rival.key for rival in method.rivals if TASKS[method.tasks[0]].bags and not TASKS[task].bags}


def _call(dataset: Dataset, experiment: Experiment, own: Mapping[str, own_models.OwnModel]) -> RunCall:
    if experiment.splitter.why_not(dataset):
        experiment = experiment.changed({"split": "random"})
    rivals = {rival.key for rival in METHODS[experiment.method].rivals} - _left_out(dataset.task, experiment)
    return RunCall(dataset, experiment, own, ("labelled-only", *FIXED_MODELS, *sorted(rivals)))


def entrant_keys(task: Task, experiment: Experiment, methods: Sequence[str]) -> list[str]:
    """The models of ours that a contest on such data will hold."""
    keys = list(methods)
    for each in experiments_for([task], experiment, methods):
        left_out = {"method", "labelled-only", *_left_out(task, each)}
        keys += [model.key for model in models_of(task, each) if model.key not in left_out]
    return list(dict.fromkeys([*keys, *(model.key for model in own_models.own_models(experiment, None, {}))]))


def count_fits(tasks: Sequence[Task], experiment: Experiment, methods: Sequence[str]) -> int:
    experiments = experiments_for(tasks, experiment, methods)
    return sum(fits_of(task, each, _left_out(task, each)) for task in tasks for each in experiments)


def compare(
    datasets: Dataset | Sequence[Dataset],
    experiment: Experiment,
    methods: Sequence[str] | None = None,
    *,
    models: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: progress.Callback | None = None,
    on_point: Callable[[Contest], None] | None = None,
) -> Contest:
    """Score `methods`, or all that fit, with the baselines and the user's `models`. It runs like a sweep.

    The experiment gives the preset, splits and hidden labels. Of several data sets, one that lacks its kind of split
    is split at random.
    """
    datasets = [datasets] if isinstance(datasets, Dataset) else list(datasets)
    tasks = [dataset.task for dataset in datasets]
    methods = methods_for(tasks) if methods is None else [methods] if isinstance(methods, str) else methods
    if not datasets or not methods:
        raise HalflabelError("A comparison needs a data set, and a method that takes all of its data sets.")
    if all(experiment.splitter.why_not(dataset) for dataset in datasets):
        raise HalflabelError(experiment.splitter.why_not(datasets[0]) or "")
    named: dict[str, Dataset] = {}
    for dataset in {dataset.fingerprint: dataset for dataset in datasets}.values():  # a copy is no new evidence
        named[f"{dataset.name} ({len(named) + 1})" if dataset.name in named else dataset.name] = dataset
    experiments = experiments_for(tasks, experiment, methods)
    # A name must be free beside every method's rivals, or one model would stand under two names.
    rivals = {r.key: r.name for each in experiments if each.rivals for r in METHODS[each.method].rivals}
    own = {
        model.key: model for model in own_models.own_models(experiment, models, rivals) if model.key in (models or ())
    }
    settings = [{"data": name, "method": each.method} for name in named for each in experiments]
    calls = [_call(dataset, each, own) for dataset in named.values() for each in experiments]
    with progress.watching(on_progress):
        return run_points(settings, calls, partial(Contest, tuple(named), len(calls)), on_point, jobs, scheduler)


def _winner(entrants: Sequence[Entrant]) -> str:
    """Who leads on one data set, and over whom that lead is clear."""
    best, *others = entrants
    tied = [other for other in others if best.mean() - other.mean() < 1e-12]
    rest = others[len(tied) :]
    close = [e for e in rest if best.lead_over(e).finding != "better"]
    score = f"the best {metric_words(best.result.main_metric)}, {best.mean():.3f}"
    sentence = f"{_some([best, *tied])} {'share' if tied else 'has'} {score}."
    if all(entrant.kind in ("rival", "ablation") for entrant in (best, *tied)):  # those cannot be chosen to predict
        usable = next(entrant for entrant in entrants if entrant.kind == "method")
        sentence = f"Of the methods that you can choose, {usable.name} leads with {usable.mean():.3f}. {sentence}"
    if len(close) == len(rest):
        return f"{sentence} That is not clearly better than any other model."
    picked = "The best of many is partly chance, so its lead is optimistic."
    if not close:
        return f"{sentence} That is clearly better than every other model. {picked}"
    if len(close) > len(beaten := [entrant for entrant in rest if entrant not in close]):
        return f"{sentence} That is clearly better only than {_some(beaten)}. {picked}"
    return f"{sentence} That is not distinguishable from {_some(close)}, and clearly better than the rest. {picked}"


def _some(entrants: Sequence[Entrant]) -> str:
    names = [entrant.name for entrant in entrants]
    return listed(names if len(names) <= 6 else [*names[:4], f"{len(names) - 4} more"])


@dataclass(frozen=True)
class Ranking:
    test: Friedman
    control: str
    alpha: float
    critical: float
    datasets: int  # fewer than the test's blocks, if several measures of each are pooled
    metric: str = ""  # the one that ranks them, unless that is each one's main metric

    @property
    def pooled(self) -> bool:
        return self.datasets < self.test.datasets

    @property
    def over(self) -> str:
        measures = f"{self.test.datasets} blocks, from four measures on " if self.pooled else ""
        return f"{measures}{self.datasets} data sets" + (f" in {metric_words(self.metric)}" if self.metric else "")

    @property
    def different(self) -> list[str]:
        """The models that differ from the control. Bonferroni-Dunn applies only once Friedman's test has spoken."""
        gaps = (self.test.mean_ranks - self.test.mean_ranks[self.control]).abs()
        return list(gaps.index[gaps >= self.critical]) if self.test.p < self.alpha else []

    def sentences(self) -> list[str]:
        test, ranks = self.test, self.test.mean_ranks
        leaders = list(ranks.index[ranks == ranks.iloc[0]])
        freedom = len(ranks) - 1
        statistic = f"F({freedom}, {freedom * (test.datasets - 1)}) = {test.f:.2f}".replace("inf", "∞")
        first = (
            f"Over {self.over}, {listed(leaders)} {'has' if len(leaders) == 1 else 'share'} the best "
            f"mean rank, {ranks.iloc[0]:.2f}. Friedman's test {'finds a' if test.p < self.alpha else 'finds no'} "
            f"difference between the models at α = {self.alpha:g} ({statistic}, p = {test.p:.2g})."
        )
        sides = {
            "better": [model for model in self.different if ranks[model] < ranks[self.control]],
            "worse": [model for model in self.different if ranks[model] > ranks[self.control]],
        }
        found = [f"Clearly {side} than {self.control}: {listed(names)}." for side, names in sides.items() if names]
        if test.p < self.alpha and not found:
            found = [f"No model lies the critical difference, {self.critical:.2f} ranks, from {self.control}."]
        if test.datasets < FEW:
            found.append("With so few data sets, p comes from shuffling ranks, and detects little.")
        if self.pooled:
            found.append(NOT_INDEPENDENT)
        return [first, *found]


def ranking(scores: pd.DataFrame, control: str, alpha: float) -> Ranking:
    """`scores` are a contest's `main_scores` or its `pooled_scores`."""
    test, datasets = friedman(scores), scores.index.get_level_values(0).nunique()
    metrics = set(scores.index.get_level_values(1)) if scores.index.nlevels > 1 else set()
    critical = critical_difference(scores.shape[1], len(scores), alpha)
    return Ranking(test, control, alpha, critical, datasets, metrics.pop() if len(metrics) == 1 else "")
