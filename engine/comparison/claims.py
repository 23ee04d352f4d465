"""A paper's claim, the experiment that tests it, and the rules by which it holds."""

import dataclasses
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import numpy as np

from .. import cache
from ..data.loading import load
from ..evaluation.experiment import OPTIONS, Experiment
from ..evaluation.judging.intervals import difference
from ..evaluation.judging.words import listed, metric_words
from ..evaluation.models import models_of
from ..evaluation.result import Result
from ..evaluation.run import make_trials, run, values_for
from ..evaluation.trial import learnable, outcome
from ..methods.parameters import Value
from .conclusions import mean_of
from .contest import Contest, compare, ranking
from .sweep import Sweep, sweep, vary_text

CLOSE = 0.01  # scores no farther apart than this count as level


@dataclass(frozen=True)
class Setup:
    """One run; with `vary` a sweep, and with `also` a contest of the method and its rivals over several data sets."""

    data: str
    experiment: Experiment
    metric: str = "accuracy"  # the paper's own
    vary: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    also: tuple[str, ...] = ()

    def but(self, **options: Any) -> "Setup":
        return dataclasses.replace(self, experiment=dataclasses.replace(self.experiment, **options))

    @property
    def page(self) -> str:
        return "compare" if self.vary or self.also else "run"

    @property
    def words(self) -> dict[str, str]:
        """The dashboard's address for it."""
        chosen, default = self.experiment, Experiment(self.experiment.method)
        words: dict[str, Any] = {"data": self.data, "method": chosen.method}
        for name in ("preset", *OPTIONS):
            if getattr(chosen, name) != getattr(default, name):
                words[name] = getattr(chosen, name)
        if chosen.rivals:
            words["rivals"] = "yes"
        words |= chosen.settings
        if self.vary:
            view = "labels" if "missing" in self.vary else "settings"
            words |= {"view": view, "vary": vary_text(self.vary), "measure": self.metric}
        if self.also:
            words |= {"view": "methods", "methods": chosen.method, "also": ",".join(self.also)}
            words |= {"pooled": "yes", "level": 0.1, "measure": self.metric}
        return {name: str(value) for name, value in words.items()}

    @property
    def address(self) -> str:
        return f"/{self.page}?{urlencode(self.words, safe=',')}"

    def perform(self) -> Result | Sweep | Contest:
        """What its page computes."""
        if self.also:
            datasets = [load(key) for key in (self.data, *self.also)]
            return compare(datasets, self.experiment, [self.experiment.method], jobs=1)
        if self.vary:
            return sweep(load(self.data), self.experiment, self.vary, jobs=1)
        return run(load(self.data), self.experiment)


@dataclass(frozen=True)
class Finding:
    figure: str
    holds: bool
    within_noise: bool = False  # the means say so, but another draw of the data could say otherwise

    @property
    def words(self) -> str:
        return ("Holds" if self.holds else "Does not hold") + (", within noise" if self.within_noise else "")


# From what a setup's `perform` gave.
Judge = Callable[[Setup, Any], Finding]


@dataclass(frozen=True)
class Claim:
    sentence: str
    setup: Setup
    judge: Judge
    ours: bool = False  # a question that we add: the paper does not claim it


@dataclass(frozen=True)
class Paper:
    about: str  # how our experiments stand to the paper's
    claims: Sequence[Claim]
    not_tried: Mapping[str, str] = field(default_factory=dict)  # the reason, by the claim's sentence


def _beside(result: Result, figures: Mapping[str, str]) -> str:
    """The method's figure against those of other models."""
    others = [f"{figure} for {result.models[model]}" for model, figure in figures.items() if model != "method"]
    return f"{figures['method']}, against {listed(others)}"


def beats(*models: str) -> Judge:
    """A higher mean than each of `models`. It is beyond noise if the 95% intervals settle it."""

    def judge(setup: Setup, result: Result) -> Finding:
        result = dataclasses.replace(result, main_metric=setup.metric)
        leads = [difference(result, "method", result, model) for model in models]
        holds, findings = all(lead.mean > 0 for lead in leads), {lead.finding for lead in leads}
        clear = findings == {"better"} if holds else "worse" in findings
        figures = {model: f"{mean_of(result, model, setup.metric):.3f}" for model in ("method", *models)}
        return Finding(_beside(result, figures), holds, not clear)

    return judge


def reaches(score: float, model: str = "method") -> Judge:
    def judge(setup: Setup, result: Result) -> Finding:
        mean = mean_of(result, model, setup.metric)
        return Finding(f"{mean:.3f}", mean >= score - CLOSE)

    return judge


def spreads_less(*models: str) -> Judge:
    """A smaller standard deviation over the splits. Over 30 splits, one a third larger is still within noise."""

    def judge(setup: Setup, result: Result) -> Finding:
        spreads = {model: result.per_split(model, setup.metric).std() for model in ("method", *models)}
        low, high = sorted([spreads["method"], min(spreads[model] for model in models)])
        figure = _beside(result, {model: f"±{spread:.3f}" for model, spread in spreads.items()})
        return Finding(figure, bool(spreads["method"] < high), bool(high <= low * 4 / 3))

    return judge


def is_quicker(*models: str) -> Judge:
    """Less processor time per fit, after the choice of genes that all of them share.

    A run's own times will not do: there the first model pays for whatever the others then find in the cache.
    """

    def judge(setup: Setup, result: Result) -> Finding:
        dataset, experiment = load(setup.data), setup.but(repeats=5).experiment
        timed = [model for model in models_of(dataset.task, experiment) if model.key in ("method", *models)]
        seconds: dict[str, list[float]] = {model.key: [] for model in timed}
        cache.clear()
        for trial in make_trials(dataset, learnable(dataset), experiment):
            values, _ = values_for(trial, experiment)
            outcome(trial, timed[-1], {**values, "voters": 1})  # leaves the shared work in the cache
            for model in timed:
                start = time.process_time()
                outcome(trial, model, values)
                seconds[model.key].append(time.process_time() - start)
        typical = {model: float(np.median(times)) for model, times in seconds.items()}
        low, high = sorted([typical["method"], min(typical[model] for model in models)])
        figure = _beside(result, {model: f"{1000 * each:.0f} ms" for model, each in typical.items()})
        return Finding(figure, typical["method"] < high, high <= 1.25 * low)

    return judge


def levels_off(by_round: int) -> Judge:
    """The mean curve ends above its start, and from that round on it stays within 0.005 of its end."""

    def judge(setup: Setup, result: Result) -> Finding:
        curve = result.tables["curve"].groupby("step")[setup.metric].mean()
        moving = np.flatnonzero((curve - curve.iloc[-1]).abs() > 0.005)
        level = int(moving[-1]) + 1 if len(moving) else 0
        figure = f"from {curve.iloc[0]:.3f} to {curve.iloc[-1]:.3f}, level from round {level} of {len(curve) - 1}"
        return Finding(figure, bool(curve.iloc[-1] > curve.iloc[0]) and level <= by_round)

    return judge


def _scores(setup: Setup, found: Sweep) -> dict[Value, float]:
    (name,) = found.vary
    return {
        point.setting[name]: mean_of(point.result, "method", setup.metric) for point in found.points if point.result
    }


def is_as_good_as_any(value: Value) -> Judge:
    """Of the values in a sweep."""

    def judge(setup: Setup, found: Sweep) -> Finding:
        scores = _scores(setup, found)
        best = max(scores, key=scores.__getitem__)
        figure = f"{scores[value]:.3f}; the values tried give {min(scores.values()):.3f} to {scores[best]:.3f}"
        return Finding(f"{figure}, the best at {best}", scores[value] >= scores[best] - CLOSE)

    return judge


def rises_with_labels(setup: Setup, found: Sweep) -> Finding:
    scores = [score for _, score in sorted(_scores(setup, found).items(), reverse=True)]
    holds = scores[-1] > scores[0] + CLOSE and np.diff(scores).min() > -CLOSE
    return Finding(", ".join(f"{score:.3f}" for score in scores) + ", from the fewest labels to all", bool(holds))


def ranks_first(metric: str | None = None) -> Judge:
    """The best mean rank among the published rivals, in one metric or in the four pooled, with α = 0.1."""

    def judge(setup: Setup, found: Contest) -> Finding:
        scores, name = found.pooled_scores(), found.results[0].models["method"]
        ranked = ranking(scores.xs(metric, level=1) if metric else scores, name, 0.1)
        ranks = ranked.test.mean_ranks
        best, *others = ranks.index.drop(name)
        holds = bool(ranks[name] < ranks[best])
        clear = {best, *others} <= set(ranked.different) if holds else best in ranked.different
        figure = f"mean rank {ranks[name]:.1f} of {len(ranks)}, against {ranks[best]:.1f} for {best}"
        return Finding(f"{figure}; critical difference {ranked.critical:.2f}", holds, not clear)

    return judge


def mostly_beats(model: str) -> Judge:
    """On most data sets of a contest. It is beyond noise only if all agree."""

    def judge(setup: Setup, found: Contest) -> Finding:
        leads = np.array([mean_of(r, "method", setup.metric) - mean_of(r, model, setup.metric) for r in found.results])
        wins, by = int((leads > 0).sum()), f"{leads.mean():+.3f}".replace("-", "−")
        figure = f"ahead on {wins} of {len(leads)} sets, by {by} in {metric_words(setup.metric)} on average"
        return Finding(figure, wins > len(leads) / 2, wins not in (0, len(leads)))

    return judge
