"""A comparison as a table to take home: wide for a spreadsheet, and short for a paper. Both are rounded."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..comparison.contest import Contest, ranking
from ..comparison.points import Point
from ..comparison.sweep import Sweep, shown
from ..evaluation.judging.intervals import Difference
from ..evaluation.judging.words import metric_words
from ..evaluation.metrics import METRICS
from ..evaluation.result import Result
from . import latex

DIGITS = 3
MOST_ROWS = 40  # of a LaTeX table, which cannot run over a page
BEST_SHOWN = 3
DIFFERENCE = "Difference\n(95% interval)"


def signed(value: float) -> str:
    return f"{round(value, DIGITS) + 0:+.3f}".replace("-", "−")


def interval(lead: Difference) -> str:
    return f"{signed(lead.mean)} ({signed(lead.low)}, {signed(lead.high)})"


def mean_and_sd(result: Result, model: str, metric: str | None = None) -> str:
    values = result.per_split(model, metric)
    if values.empty:
        return "–"
    return f"{values.mean():.3f}{f' ± {values.std():.3f}' if len(values) > 1 else ''}".replace("-", "−")


def _lead_columns(lead: Difference | None, against: str) -> dict[str, Any]:
    numbers = (lead.mean, lead.low, lead.high) if lead else (math.nan,) * 3
    return {"against": against, **dict(zip(("difference", "low", "high"), numbers, strict=True))}


def _score_columns(result: Result, model: str) -> dict[str, float]:
    """The main metric first."""
    rows = (
        result.summary()
        .query("model == @model")
        .sort_values("metric", key=lambda m: m != result.main_metric, kind="stable")
    )
    return {
        name: value
        for row in rows.itertuples()
        for name, value in ((row.metric, row.mean), (f"{row.metric}_sd", row.sd))
    }


def contest_table(contest: Contest, against: str = "") -> pd.DataFrame:
    """A row per data set and model: its paired lead in the main metric, and every metric's mean and sd."""
    rows = []
    for data in contest.scored:
        reference = contest.reference(data, against)
        for entrant in contest.entrants(data):
            lead = None if entrant.key == reference.key else entrant.lead_over(reference)
            row = {"data": data, "model": entrant.key, "name": entrant.name, "kind": entrant.kind}
            rows.append(row | _score_columns(entrant.result, entrant.model) | _lead_columns(lead, reference.name))
    return pd.DataFrame(rows).round(DIGITS)


def contest_rows(contest: Contest, data: str, against: str = "") -> pd.DataFrame:
    """One data set's models in words, for a page, a terminal or a paper."""
    reference = contest.reference(data, against)
    main, *others = _paper_metrics(reference.result)
    rows = [
        {
            "Model": entrant.name,
            METRICS[main].name: mean_and_sd(entrant.result, entrant.model),
            DIFFERENCE: "reference" if entrant.key == reference.key else interval(entrant.lead_over(reference)),
            **{
                METRICS[metric].name: mean_and_sd(entrant.result, entrant.model, metric).split(" ")[0]
                for metric in others
            },
        }
        for entrant in contest.entrants(data)
    ]
    return pd.DataFrame(rows)


def _paper_metrics(result: Result) -> tuple[str, ...]:
    return (result.main_metric, "ranking_loss" if result.multilabel else "auc", "macro_f1")


def protocol(result: Result, hiding: bool = True) -> str:
    """How the scores came about, for a caption."""
    experiment, splits = result.experiment, len(result.tables["splits"])
    tested = experiment.splitter.tested_on.format(test_size=f"{100 * experiment.test_size:g}%", folds=experiment.folds)
    labels = ""
    if hiding and experiment.labels_per_class:
        labels = f", with {experiment.labels_per_class} labels per class"
    elif hiding and experiment.missing:
        labels = f", with {100 * experiment.missing:g}% of the training labels hidden"
    over = f"Mean ± standard deviation over {splits} splits" if splits > 1 else "One split"
    return f"{over}, tested on {tested}{labels}."


def contest_caption(contest: Contest, data: str, against: str = "") -> str:
    reference = contest.reference(data, against)
    metric = metric_words(reference.result.main_metric)
    return f"{protocol(reference.result)} Differences are in {metric}, paired with {reference.name}."


def _latex(caption: str, frame: pd.DataFrame, words: int = 1) -> list[str]:
    header = [title if "\n" in title else textwrap.fill(title, 11, break_long_words=False) for title in frame.columns]
    rows = frame.to_numpy().tolist()
    return [
        latex.table(caption if not start else "Continued.", header, rows[start : start + MOST_ROWS], words)
        for start in range(0, len(rows), MOST_ROWS)
    ]


def contest_latex(contest: Contest, against: str = "") -> str:
    """A table per data set and, for several, one of the mean ranks."""
    tables = []
    for data in contest.scored:
        caption = f"Scores on {data}. {contest_caption(contest, data, against)}"
        tables += _latex(caption, contest_rows(contest, data, against))
    if min((scores := contest.main_scores()).shape) >= 2:
        ranked = ranking(scores, contest.control(against), 0.05)
        ranks = ranked.test.mean_ranks.map("{:.2f}".format).rename_axis("Model").reset_index(name="Mean rank")
        tables += _latex(" ".join(ranked.sentences()), ranks)
    return "\n".join(tables)


def _over_baseline(point: Point) -> tuple[Difference, str]:
    verdict = point.judged.verdict
    return verdict.differences[verdict.best], point.judged.result.models[verdict.best]


def sweep_table(sweep: Sweep) -> pd.DataFrame:
    """A row per point: the method's metrics, its paired lead over the best plain baseline, and the others' scores."""
    settings, rows = [], []
    for point in sweep.points:
        row: dict[str, Any] = {}
        if result := point.result:
            row = _score_columns(result, "method") | _lead_columns(*_over_baseline(point))
            row |= {"like_best": point in sweep.like_best} if sweep.paired else {}
            means = {model: result.per_split(model).mean() for model in list(result.models)[1:]}
            row |= {f"{result.main_metric}:{model}": mean for model, mean in means.items()}
        settings.append(point.setting)
        rows.append(row | ({"failed": point.error} if sweep.failed else {}))
    return pd.concat([pd.DataFrame(settings, dtype=object), pd.DataFrame(rows).round(DIGITS)], axis=1)


def importance_rows(sweep: Sweep) -> pd.DataFrame:
    rows = [
        {
            "Setting": sweep.parameter(effect.setting).label,
            "Share of the variation": f"{effect.share:.0%}",
            "Best value less worst": f"{effect.gap.mean:.3f}",
            "Matters": "yes" if effect.matters else "not clearly",
        }
        for effect in sweep.effects
    ]
    return pd.DataFrame(rows)


def best_rows(sweep: Sweep) -> pd.DataFrame:
    """An exploration's starting point and its best few, side by side."""
    start = sweep.start
    points = {"Start": start} if start else {}
    points |= {f"Best {place}": point for place, point in enumerate(sweep.scored[:BEST_SHOWN], start=1)}
    labels = [sweep.parameter(name).label for name in sweep.vary]
    columns = {
        title: [*_settings(sweep, point).values(), mean_and_sd(point.judged.result, "method")]
        for title, point in points.items()
    }
    return pd.DataFrame({"Setting": [*labels, METRICS[sweep.results[0].main_metric].name], **columns})


def _settings(sweep: Sweep, point: Point) -> dict[str, str]:
    return {sweep.parameter(name).label: shown(sweep.parameter(name), value) for name, value in point.setting.items()}


def _point_rows(sweep: Sweep, points: Sequence[Point]) -> pd.DataFrame:
    rows = []
    for point in points:
        row = _settings(sweep, point)
        if result := point.result:
            lead, baseline = _over_baseline(point)
            score = mean_and_sd(result, "method") + ("*" if point in sweep.like_best else "")
            row |= {
                METRICS[result.main_metric].name: score,
                "Best plain baseline": baseline,
                DIFFERENCE: interval(lead),
            }
        rows.append(row)
    return pd.DataFrame(rows).fillna("–")


def sweep_latex(sweep: Sweep) -> str:
    first = sweep.results[0]
    subject = f"{first.models['method']} on {first.data.name}"
    how = protocol(first, hiding=sweep.vary.keys().isdisjoint(("missing", "labels_per_class")))
    if sweep.explored:
        shares = (
            f"Which settings matter for {subject}: each one's share of the variance in "
            f"{metric_words(first.main_metric)} over {len(sweep.results)} combinations. A setting matters if its "
            "effect exceeds both the scatter between combinations and the sampling error of the test."
        )
        best = f"The best settings of {subject}. They were picked by these scores, which are thus optimistic. {how}"
        rows = best_rows(sweep)
        return "\n".join([*_latex(shares, importance_rows(sweep)), *_latex(best, rows, rows.shape[1])])
    star = " * Cannot be told from the best." if sweep.like_best else ""
    caption = f"{subject}. {how} Differences are paired with the best plain baseline.{star}"
    return "\n".join(_latex(caption, _point_rows(sweep, sweep.points), len(sweep.vary)))
