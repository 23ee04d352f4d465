"""What a sweep shows, in sentences."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evaluation.judging.intervals import difference, over_test_parts
from ..evaluation.judging.words import hides_entries, listed, metric_words, unit_of
from ..evaluation.metrics import METRICS
from ..evaluation.result import Result
from ..methods.baselines import BASELINES
from ..methods.parameters import Value
from .importance import FEWEST
from .points import Point
from .sweep import PER_CLASS, Sweep, current, in_order, shown

KEPT = 0.95
OPTIMISTIC = "The best score is optimistic, since it was picked by looking at the test samples."
FEW_TESTED = 5  # samples of a class in one split
LEARNERS = {"labelled-only", *BASELINES} - {"no-skill"}  # the baselines that look at the data


def mean_of(result: Result, model: str, metric: str) -> float:
    return float(result.per_split(model, metric).mean())


def _sign(metric: str) -> int:
    return 1 if METRICS[metric].higher_is_better else -1


def _beats_guessing(result: Result, metric: str) -> bool:
    lead = difference(result, "method", result, "no-skill")
    if metric == result.main_metric:
        return lead.finding == "better"
    gains = _sign(metric) * (result.per_split("method", metric) - result.per_split("no-skill", metric))
    if gains.count() < 2 or result.experiment.splitter.same_samples:  # no spread between test parts to judge by
        return gains.mean() > 0 and lead.finding == "better"
    by_split = gains.reindex(result.tables["splits"]["split"]).to_numpy()
    return bool(gains.mean() > over_test_parts(result, by_split).half_width())


def _small_test(result: Result) -> str:
    """How few samples one split tests, or nothing if they are enough."""
    tested = (result.matrix("truth") == 1).sum(axis=0) / result.n_splits
    if result.multilabel or (fewest := tested[tested > 0].min()) >= FEW_TESTED:
        return ""
    return f"of the rarest class it holds only {max(round(fewest), 1)}"


def _why_unsure(result: Result) -> str:
    """A lead can be large and still unsure."""
    small = _small_test(result)
    return f"The test is too small to tell: {small}" if small else "More repeats may settle it"


def _most_labels_first(sweep: Sweep) -> list[tuple[Value, Result | None]]:
    """Each value of a sweep over the labels, with its result if there is one."""
    (name,) = sweep.vary
    results = {point.setting[name]: point.result for point in sweep.points}
    values = in_order(sweep.parameter(name), sweep.vary[name])
    return [(value, results.get(value)) for value in (values[::-1] if name == PER_CLASS else values)]


def labelled_samples(result: Result) -> int:
    return round(result.tables["splits"]["known"].mean())


def _labels(result: Result) -> str:
    missing, per_class = result.experiment.missing, result.experiment.labels_per_class
    if per_class:
        return f"{_per_class(per_class)} ({labelled_samples(result):,} {unit_of(result)})"
    if hides_entries(result):
        return f"{100 * (1 - missing):g}% of the label entries ({100 * missing:g}% hidden)"
    return f"{labelled_samples(result):,} labelled {unit_of(result)} ({100 * missing:g}% hidden)"


def _per_class(count: Value) -> str:
    return f"{count or 'all'} label{'' if count == 1 else 's'} per class"


def _where(sweep: Sweep, values: Sequence[Value]) -> str:
    """Completes "with ..."."""
    (name,) = sweep.vary
    words = listed([shown(sweep.parameter(name), value) for value in values])
    return f"{words} per class" if name == PER_CLASS else f"{words} hidden"


@dataclass(frozen=True)
class LabelsNeeded:
    sentence: str
    level: float | None = None  # the score that keeps 95% of the gain, if there is a gain
    value: Value | None = None  # the fewest labels down to which every point reaches that level


def labels_needed(sweep: Sweep, metric: str) -> LabelsNeeded:
    """How few labels keep 95% of the gain over no-skill that the most labels give, in a sweep over the labels."""
    steps = _most_labels_first(sweep)
    value, full = steps[0]
    if sweep.label_axis == "missing" and (value or not full):
        return LabelsNeeded("To say how few labels are enough, the sweep needs a result with no label hidden.")
    if not full:
        return LabelsNeeded(f"To say how few labels are enough, the sweep needs a result with {_per_class(value)}.")
    name, words = full.models["method"], metric_words(metric)
    best, guess = mean_of(full, "method", metric), mean_of(full, "no-skill", metric)
    most = _per_class(value) if value else "every label"
    if not _beats_guessing(full, metric):
        unsure = f"no sure gain to keep. {_why_unsure(full)}"
        return LabelsNeeded(
            f"Even with {most}, {name} is not clearly better than no-skill guessing ({words} {best:.3f} against "
            f"{guess:.3f}), so there is {unsure if _sign(metric) * (best - guess) > 0 else 'no gain to keep'}."
        )
    gain = f"{name}'s full-label gain over no-skill guessing"
    if value:
        gain = f"the gain over no-skill guessing that {name} has with {most}"
    gain += f" ({words} from {guess:.3f} to {best:.3f})"
    # A lucky point beyond a poor one does not count, so stop at the first that falls short.
    enough, after = full, "Fewer were not tried."
    for fewer, result in steps[1:]:
        if not result:
            after = f"There is no result with {_where(sweep, [fewer])}."
            break
        kept = (mean_of(result, "method", metric) - guess) / (best - guess)
        if not kept >= KEPT - 1e-9:
            left = f"{min(kept, KEPT - 0.01):.0%}" if kept >= 0.005 else "none"  # 94.6% must not read as 95%
            after = f"With {_labels(result)}, {left} of the gain is left."
            break
        value, enough = fewer, result
    if enough is full:
        sentence = f"It takes {most if value else 'all the labels'}, of those tried, to keep {KEPT:.0%} of {gain}."
    else:
        sentence = f"{_labels(enough)} were enough. In these splits they kept {KEPT:.0%} of {gain}."
    if small := _small_test(full):
        after += f" This is rough, since the test is small: {small}."
    return LabelsNeeded(f"{sentence} {after}", guess + KEPT * (best - guess), value)


def _amount(sweep: Sweep, result: Result) -> tuple[float, str]:
    """How many labels a point really has, and in what unit. Small classes run out before a count is reached."""
    if sweep.label_axis == "missing" and hides_entries(result):
        return 100 * (1 - result.experiment.missing), "% of the label entries"
    return labelled_samples(result), f" labelled {unit_of(result)}"


def _best_plain(result: Result, metric: str) -> tuple[float, str]:
    """The best baseline's score, signed so that higher is better, and its key."""
    return max((_sign(metric) * mean_of(result, key, metric), key) for key in result.models if key in BASELINES)


def labels_saved(sweep: Sweep, metric: str) -> str:
    """How many more labels the best plain baseline needs to match the method, in a sweep over the labels.

    It starts from the fewest labels with which the method is clearly ahead of every baseline. Between two amounts
    tried, the baselines' score is taken to rise evenly with the logarithm of the labels.
    """
    results = [result for _, result in reversed(_most_labels_first(sweep)) if result]
    name = results[0].models["method"]
    ahead = [place for place, result in enumerate(results) if _clearly_ahead(result, metric)]
    if not ahead:
        return f"No sign that {name} needs fewer labels: it is nowhere clearly ahead of the best plain baseline."
    start, *more = results[ahead[0] :]
    score, (few, unit) = mean_of(start, "method", metric), _amount(sweep, start)
    opening = f"With {_labels(start)}, {name} reaches {score:.3f} in {metric_words(metric)}."
    for before, after in itertools.pairwise([start, *more]):
        (low, _), (high, key) = _best_plain(before, metric), _best_plain(after, metric)
        if high >= _sign(metric) * score:
            share = (_sign(metric) * score - low) / (high - low)
            many = _between(share, _amount(sweep, before)[0], _amount(sweep, after)[0])
            counts = before.experiment.labels_per_class, after.experiment.labels_per_class
            saved = round(many) - round(few)
            saving = f"about {saved:,}{unit}" if saved > 0 else "next to none"
            needs = f"{many:,.0f}{unit}"
            if counts[0] and counts[1]:
                needs = f"{round(_between(share, *counts), 1):g} labels per class ({many:,.0f} {unit_of(after)})"
            sentence = f"The best plain baseline, “{after.models[key]}”, needs about {needs} for that"
            return f"{opening} {sentence}, so {name} saves {saving}."
    if not more:
        return f"{opening} No plain baseline does, and more labels were not tried."
    most = _amount(sweep, more[-1])[0]
    sentence = f"No plain baseline gets there even with {_labels(more[-1])}, so it saves over {most - few:,.0f}{unit}."
    return f"{opening} {sentence}"


def _between(share: float, low: float, high: float) -> float:
    """On a logarithmic scale."""
    return low * (high / low) ** share


def _clearly_ahead(result: Result, metric: str) -> bool:
    """Intervals exist for the main metric; in another one, the method must lead as well."""
    best = _best_plain(result, result.main_metric)[1]
    clear = difference(result, "method", result, best).finding == "better"
    return clear and _sign(metric) * mean_of(result, "method", metric) > _best_plain(result, metric)[0]


def leads(sweep: Sweep) -> pd.DataFrame:
    """For a sweep over the labels: the method's paired lead over each model that learns from the labels alone."""
    (name,) = sweep.vary
    points = {point.setting[name]: point for point in sweep.scored}
    rows = [
        (value, model, lead.mean, lead.low, lead.high, lead.finding)
        for value in in_order(sweep.parameter(name), points)
        for model, lead in points[value].judged.verdict.differences.items()
        if model in LEARNERS or model in points[value].judged.result.own_models
    ]
    return pd.DataFrame(rows, columns=[name, "against", "lead", "low", "high", "finding"])


def against_baselines(sweep: Sweep) -> list[str]:
    """Where the `leads` are clear."""
    (name,), names, sentences = sweep.vary, sweep.models, []
    for model, rows in leads(sweep).groupby("against", sort=False):
        clear = [
            f"clearly {finding} with {_where(sweep, list(values))}"
            for finding, values in rows.groupby("finding")[name]
            if finding in ("better", "worse")
        ]
        found = ", and ".join(clear) or "neither clearly better nor clearly worse with any amount of labels"
        sentences.append(f"Against “{names[model]}”, {names['method']} is {found}.")
    return sentences


def about_labels(sweep: Sweep, metric: str) -> list[str]:
    """All that a sweep over the labels shows. The first two sentences are the answer."""
    return [labels_needed(sweep, metric).sentence, labels_saved(sweep, metric), *against_baselines(sweep)]


def best_points(sweep: Sweep, metric: str) -> list[Point]:
    """The points that tie for the method's best score."""
    scores = np.array([mean_of(p.result, "method", metric) if p.result else np.nan for p in sweep.points])
    top = np.fmax.reduce(_sign(metric) * scores, initial=-np.inf)
    return [point for point, score in zip(sweep.points, scores, strict=True) if _sign(metric) * score > top - 1e-12]


def best_setting(sweep: Sweep, metric: str, yours: Mapping[str, Value]) -> list[str]:
    """The best point beside `yours`, and the warning that belongs to any best of many."""
    best = best_points(sweep, metric)
    if not best or not best[0].result:
        return []
    words, top = metric_words(metric), mean_of(best[0].result, "method", metric)
    if len(best) > 1 and len(best) == len(sweep.results):
        return [f"Every setting tried gives the same {words}, {top:.3f}."]
    where = sweep.describe(best[0].setting) if len(best) == 1 else f"{len(best)} of the settings tried"
    sentence = f"The best {words} is {top:.3f}, at {where}."
    judged = metric == best[0].result.main_metric and sweep.paired
    if judged:
        others = len(sweep.like_best) - 1
        sentence += f" {_how_many(others, len(sweep.results) - 1)} be told from it." if others else ""
        sentence += " It is clearly better than every other." if not others and len(sweep.results) > 1 else ""
    for point in sweep.scored:
        if point.setting == yours and sweep.experiment.preset != "tuned":
            gives = f" Your setting gives {mean_of(point.judged.result, 'method', metric):.3f}"
            noise = ", which is within chance of the best" if point in sweep.like_best else ", which is clearly worse"
            sentence += " Yours is as good as any." if point in best else f"{gives}{noise if judged else ''}."
    return [sentence, OPTIMISTIC]


def _how_many(some: int, of: int) -> str:
    return "No other setting tried can" if some == of else f"{some} of the {of} others cannot"


def what_matters(sweep: Sweep) -> list[str]:
    """An exploration's answer: which settings matter, whether any beats the preset, and how sure that is."""
    if len(sweep.scored) < FEWEST:
        return [f"To say which settings matter takes {FEWEST} with a result, and there are {len(sweep.scored)}."]
    labels = [f"“{sweep.parameter(effect.setting).label}”" for effect in sweep.effects if effect.matters]
    if not labels:
        first = "No setting clearly matters here: what each does by itself could be chance."
        if (poor := len(sweep.scored) - len(sweep.like_best)) >= len(sweep.scored) / 4:
            first = (
                f"No single setting stands out, yet {poor} of the {len(sweep.scored)} combinations are clearly worse "
                "than the best. Settings may act together here, and more combinations could show which."
            )
    else:
        only = "" if len(labels) == len(sweep.vary) else "Only "
        first = f"{only}{listed(labels)} clearly matter{'s' if len(labels) == 1 else ''} here."
    sentences = [first]
    if sweep.start:
        sentences.append(_against_start(sweep, sweep.start))
    result, baseline = sweep.scored[0].judged.result, sweep.scored[0].judged.verdict.best
    score = mean_of(result, baseline, result.main_metric)
    sentences.append(f"The best plain baseline, “{result.models[baseline]}”, scores {score:.3f}.")
    rest = 1 - sum(effect.share for effect in sweep.effects)
    if labels and rest >= 0.25:
        sentences.append(f"Settings acting together, and chance, make up {rest:.0%} of the variation.")
    return sentences


def _against_start(sweep: Sweep, start: Point) -> str:
    experiment, result = sweep.experiment, start.judged.result
    name = "the paper's settings" if experiment.preset == "paper" else "the recommended settings"
    name = "your settings" if experiment.settings else name
    score, top = (point.judged.result.per_split("method").mean() for point in (start, sweep.scored[0]))
    figures = f"{metric_words(result.main_metric)} {score:.3f}"
    if top - score < 1e-12:
        return f"Nothing tried beats {name} ({figures})."
    if better := sum(sweep.lead(point, start).finding == "better" for point in sweep.scored):
        return (
            f"{better} of the {len(sweep.scored) - 1} others beat{'s' if better == 1 else ''} {name} by more than "
            f"chance ({figures}, against up to {top:.3f}). {OPTIMISTIC}"
        )
    return f"Nothing beats {name} by more than chance ({figures}, against up to {top:.3f})."


def conclusions(sweep: Sweep, metric: str) -> list[str]:
    """What any sweep shows."""
    if sweep.explored:
        return what_matters(sweep)
    if sweep.label_axis:
        return about_labels(sweep, metric)
    return best_setting(sweep, metric, current(sweep.experiment, sweep.vary))
