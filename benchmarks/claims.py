"""The judges: for each kind of rule, the figure that an experiment gave and whether the claim holds by it."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from engine import load, run, sweep
from engine.comparison.claims import ALPHA, Claim, ClaimSetup, Kind, Ruling, fit_seconds
from engine.comparison.conclusions import mean_of
from engine.comparison.contest import Contest, compare, ranking
from engine.comparison.sweep import Sweep
from engine.evaluation.judging.intervals import difference
from engine.evaluation.result import Result
from engine.methods.parameters import Value

CLOSE = 0.01  # scores no farther apart than this count as level


def perform(setup: ClaimSetup) -> Result | Sweep | Contest:
    """What its page computes."""
    if setup.also:
        datasets = [load(key) for key in (setup.data, *setup.also)]
        return compare(datasets, setup.experiment, [setup.experiment.method], jobs=1)
    if setup.vary:
        return sweep(load(setup.data), setup.experiment, setup.vary, jobs=1)
    return run(load(setup.data), setup.experiment)


def _beside(result: Result, figures: Mapping[str, str]) -> str:
    """The method's figure against those of other models."""
    others = [f"{result.models[model]} {figure}" for model, figure in figures.items() if model != "method"]
    return f"{figures['method']}; {', '.join(others)}"


def _beats(claim: Claim, result: Result) -> Ruling:
    """It is beyond noise if the 95% intervals settle it."""
    metric, models = claim.setup.metric, claim.rule.models
    result = dataclasses.replace(result, main_metric=metric)
    leads = [difference(result, "method", result, model) for model in models]
    holds, standings = all(lead.mean > 0 for lead in leads), {lead.finding for lead in leads}
    clear = standings == {"better"} if holds else "worse" in standings
    figures = {model: f"{mean_of(result, model, metric):.3f}" for model in ("method", *models)}
    return Ruling(_beside(result, figures), holds, not clear)


def _reaches(claim: Claim, result: Result) -> Ruling:
    mean = mean_of(result, "method", claim.setup.metric)
    return Ruling(f"{mean:.3f}", mean >= claim.rule.value - CLOSE)


def _spreads_less(claim: Claim, result: Result) -> Ruling:
    """Over 30 splits, a standard deviation that is a third larger is still within noise."""
    spreads = {model: result.per_split(model, claim.setup.metric).std() for model in ("method", *claim.rule.models)}
    low, high = sorted([spreads["method"], min(spreads[model] for model in claim.rule.models)])
    figure = _beside(result, {model: f"±{spread:.3f}" for model, spread in spreads.items()})
    return Ruling(figure, bool(spreads["method"] < high), bool(high <= low * 4 / 3))


def _is_quicker(claim: Claim, result: Result) -> Ruling:
    seconds = fit_seconds(load(claim.setup.data), claim.setup.experiment, ("method", *claim.rule.models))
    low, high = sorted([seconds["method"], min(seconds[model] for model in claim.rule.models)])
    figure = _beside(result, {model: f"{1000 * each:.0f} ms" for model, each in seconds.items()})
    return Ruling(figure, seconds["method"] < high, high <= 1.25 * low)


def _levels_off(claim: Claim, result: Result) -> Ruling:
    """Level is within 0.005 of the mean curve's end."""
    curve = result.tables["curve"].groupby("step")[claim.setup.metric].mean()
    moving = np.flatnonzero((curve - curve.iloc[-1]).abs() > 0.005)
    level = int(moving[-1]) + 1 if len(moving) else 0
    figure = f"{curve.iloc[0]:.3f} to {curve.iloc[-1]:.3f}, level from round {level}"
    return Ruling(figure, bool(curve.iloc[-1] > curve.iloc[0]) and level <= claim.rule.value)


def _scores(claim: Claim, found: Sweep) -> dict[Value, float]:
    (name,) = found.vary
    return {p.setting[name]: mean_of(p.result, "method", claim.setup.metric) for p in found.points if p.result}


def _good_choice(claim: Claim, found: Sweep) -> Ruling:
    scores = _scores(claim, found)
    own, best = scores[claim.rule.value], max(scores, key=scores.__getitem__)
    return Ruling(f"{own:.3f}; best {scores[best]:.3f}, at {best}", own >= scores[best] - CLOSE)


def _rises_with_labels(claim: Claim, found: Sweep) -> Ruling:
    scores = [score for _, score in sorted(_scores(claim, found).items(), reverse=True)]
    holds = scores[-1] > scores[0] + CLOSE and np.diff(scores).min() > -CLOSE
    return Ruling(", ".join(f"{score:.3f}" for score in scores) + ", fewest labels first", bool(holds))


def _ranks_first(claim: Claim, found: Contest) -> Ruling:
    metric, name = None if claim.rule.kind == "ranks-first" else claim.setup.metric, found.results[0].models["method"]
    ranked = ranking(found.pooled_scores(metric), name, ALPHA)
    ranks = ranked.test.mean_ranks
    best, *others = ranks.index.drop(name)
    holds = bool(ranks[name] < ranks[best])
    clear = {best, *others} <= set(ranked.different) if holds else best in ranked.different
    return Ruling(f"mean rank {ranks[name]:.1f} of {len(ranks)}; {best} {ranks[best]:.1f}", holds, not clear)


def _mostly_beats(claim: Claim, found: Contest) -> Ruling:
    """It is beyond noise only if all data sets agree."""
    metric, (model,) = claim.setup.metric, claim.rule.models
    leads = np.array([mean_of(r, "method", metric) - mean_of(r, model, metric) for r in found.results])
    wins, by = int((leads > 0).sum()), f"{leads.mean():+.3f}".replace("-", "−")
    figure = f"ahead on {wins} of {len(leads)} sets; {by} on average"
    return Ruling(figure, wins > len(leads) / 2, wins not in (0, len(leads)))


JUDGES: dict[Kind, Callable[[Claim, Any], Ruling]] = {
    "beats": _beats,
    "reaches": _reaches,
    "spreads-less": _spreads_less,
    "is-quicker": _is_quicker,
    "levels-off": _levels_off,
    "good-choice": _good_choice,
    "rises-with-labels": _rises_with_labels,
    "ranks-first": _ranks_first,
    "ranks-first-in-metric": _ranks_first,
    "mostly-beats": _mostly_beats,
}


def judge(claim: Claim, found: Result | Sweep | Contest) -> Ruling:
    """`found` is what `perform` gave for the claim's setup."""
    return JUDGES[claim.rule.kind](claim, found)
