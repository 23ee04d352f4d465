"""The scores beside their baselines: as a figure and as tables."""

import numpy as np
import pandas as pd

from ...evaluation import own_models
from ...evaluation.metrics import METRICS
from ...evaluation.result import Result
from ...methods import method_named
from ...methods.baselines import MEANINGS
from ...storage.migrations import in_words
from .style import ROOMY, Chart, literal, look, named_axis, quick_figure

GLOSSES = {"labelled-only": "<br><i>its plain version</i>", "no-skill": "<br><i>guessing</i>"}
REASONS = {
    "changed": "Clearly better on the known labels",
    "kept": "Nothing else was clearly better",
    "too-few": "Too few labels to judge",
}


def model_meanings(result: Result) -> dict[str, str]:
    """What each of the result's models is, by key."""
    method = method_named(result.experiment.method)
    meanings = {
        **dict.fromkeys(result.own_models, "Your own model."),
        **own_models.MEANINGS,
        **MEANINGS,
        "method": method.guide.summary,
        "labelled-only": f"The method's plain version. {method.labelled_only_means}",
    }
    return {model: meanings.get(model, "A rival from the method's paper.") for model in result.models}


def metrics_table(result: Result) -> pd.DataFrame:
    """For reading: a row per measure, the main one first, with each model's mean ± standard deviation."""
    cells = {
        (row.model, row.metric): f"{row.mean:.3f} ± {row.sd:.3f}" if _splits(result) > 1 else f"{row.mean:.3f}"
        for row in result.summary().itertuples()
    }
    present = [metric for metric in METRICS if ("method", metric) in cells]
    return pd.DataFrame(
        {
            "Measure": METRICS[metric].name,
            "Better": "↑ higher" if METRICS[metric].higher_is_better else "↓ lower",
            **{name: cells.get((model, metric), "").replace("-", "−") for model, name in result.models.items()},
            "Meaning": METRICS[metric].meaning,
        }
        for metric in sorted(present, key=lambda metric: metric != result.main_metric)
    )


def tuning_table(result: Result) -> pd.DataFrame:
    """For reading: what the `tuned` preset chose for each setting, in how many splits, and why."""
    method = method_named(result.experiment.method)
    rows = []
    for (name, start, chosen, reason), subset in result.tables["tuning"].groupby(
        ["setting", "start", "chosen", "reason"], sort=False
    ):
        label, (first, last) = in_words(method, name, [start, chosen])
        gain = f"{subset['gain'].mean():+.3f} ± {subset['error'].mean():.3f}".replace("-", "−")
        evidence = "" if not subset["error"].any() else f" (gain {gain})" if chosen != start else f" (best gain {gain})"
        rows.append(
            {
                "Setting": label,
                "Started at": first,
                "Chose": last,
                "In splits": f"{len(subset)} of {_splits(result)}",
                "Why": REASONS.get(reason, reason) + evidence,
            }
        )
    order = list(dict.fromkeys(row["Setting"] for row in rows))
    return pd.DataFrame(sorted(rows, key=lambda row: order.index(row["Setting"])))


def _splits(result: Result) -> int:
    return len(result.tables["splits"])


def scores_chart(result: Result, measure: str | None = None) -> Chart:
    """By `measure`, or else by the main one."""
    measure, metrics = measure or result.main_metric, result.tables["metrics"]
    metric, numbers = METRICS[measure], metrics[metrics["metric"] == measure]
    models = list(result.models)
    rows, values = [models.index(model) for model in numbers["model"]], numbers["value"].to_numpy()
    means = [float(np.nanmean(values[np.equal(rows, row)])) for row in range(len(models))]
    places, low, high = list(range(len(models))), min(0.0, np.nanmin(values)), max(1.0, np.nanmax(values))
    bars = {
        "type": "bar",
        "x": means,
        "y": places,
        "orientation": "h",
        "width": 0.62,
        "marker": {
            "color": [look(model, result.experiment.method).colour for model in models],
            "opacity": [0.9 if model == "method" else 0.5 for model in models],
        },
        "hovertemplate": "mean %{x:.3f}<extra></extra>",
    }
    free = {"type": "scatter", "cliponaxis": False}
    marker = {"color": "white", "size": 7, "line": {"color": "#1C2530", "width": 1.2}}
    dots = {"x": values.tolist(), "y": rows, "marker": marker, "hovertemplate": "one split: %{x:.3f}<extra></extra>"}
    words = {"x": [high] * len(models), "y": places, "text": [f"\u2003<b>{mean:.3f}</b>" for mean in means]}
    names = [literal(name, 28) + GLOSSES.get(model, "") for model, name in result.models.items()]
    title = {"text": f"{metric.name} ({'higher' if metric.higher_is_better else 'lower'} is better)"}
    drawn = quick_figure(
        [
            bars,
            {**free, **dots, "mode": "markers"},
            {**free, **words, "mode": "text", "textposition": "middle right", "hoverinfo": "skip"},
        ],
        height=max(280, 36 * len(models) + 60),
        xaxis={"title": title, "range": [low, high], "nticks": 6, "fixedrange": True, "automargin": False},
        yaxis={**named_axis(names), "ticktext": names, "range": [len(models) - 0.5, -0.5], "fixedrange": True},
        showlegend=False,
        margin={**ROOMY, "l": 150, "r": 66},
        meta={"fixed": True},  # the dashboard may then move the marks alone
    )
    caption = f"{metric.meaning} Each dot is one test on labels that the models never saw."
    return Chart("scores", "How well does it predict?", drawn, numbers, caption)
