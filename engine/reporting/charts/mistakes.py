"""Figures of where the predictions for the test samples go wrong."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...evaluation.metrics import f1
from ...evaluation.result import Result
from ...methods.base import decide
from .style import GRID, SHADES, Chart, figure, literal, look, named_axis

MOST_LABELS = 30
GRID_POINTS = np.linspace(0, 1, 101)
Curve = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from true and false positives to heights at GRID_POINTS


def confusion_chart(result: Result) -> Chart:
    labels = result.data.labels
    counts = (result.matrix("truth").T @ decide(result.matrix("method"), False)).astype(int)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = go.Heatmap(
        z=shares,
        text=counts,
        texttemplate="%{text}" if len(labels) <= 12 else "",
        textfont={"size": 16 if len(labels) <= 6 else 12, "color": "#1C2530"},
        hovertemplate="%{y} predicted as %{x}: %{text} times, %{z:.0%}<extra></extra>",
        colorscale=SHADES,
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    axis = named_axis(labels, 18)
    height = 320 if len(labels) <= 6 else min(160 + 24 * len(labels), 900)
    drawn = figure([cells], "Predicted", "True", height, xaxis=axis, yaxis={**axis, "autorange": "reversed"})
    true, predicted = np.indices(counts.shape).reshape(2, -1)
    numbers = pd.DataFrame({"true": np.take(labels, true), "predicted": np.take(labels, predicted)})
    caption = "Test samples of all splits together. Right answers lie on the diagonal from the top left."
    return Chart("confusion", "What is taken for what?", drawn, numbers.assign(count=counts.ravel()), caption)


def per_label_chart(result: Result) -> Chart:
    truth = result.matrix("truth")
    numbers = pd.DataFrame({"label": result.data.labels, "test cases": (truth == 1).sum(axis=0)})
    models = ("no-skill", "standard", "labelled-only", "method")  # the method last, so that it is drawn on top
    for model in models:
        numbers[result.models[model]] = f1(truth, decide(result.matrix(model), result.multilabel))
    numbers = numbers.sort_values("test cases", ascending=False, kind="stable")
    shown = numbers.head(MOST_LABELS)
    traces = [
        go.Scatter(
            x=shown[result.models[model]],
            y=list(range(len(shown))),
            mode="markers",
            name=literal(result.models[model]),
            marker={**look(model, result.experiment.method).marker, "size": 11},
            customdata=[literal(name) for name in shown["label"]],
            hovertemplate="%{customdata}: %{x:.3f}",
        )
        for model in models
    ]
    rows = {**named_axis(shown["label"]), "range": [len(shown) - 0.5, -0.5], "showgrid": True, "gridcolor": GRID}
    drawn = figure(
        traces,
        "F1 (higher is better)",
        height=max(320, 19 * len(shown) + 110),
        xaxis={"range": [-0.04, 1.04]},
        yaxis=rows,
        legend={"traceorder": "reversed"},
    )
    kind = "label" if result.multilabel else "class"
    caption = f"F1 is 1 when a {kind} is always found with no false alarm, and 0 when it is never found. "
    caption += "The commonest come first." if len(shown) == len(numbers) else f"These are the {len(shown)} commonest."
    return Chart("per-label", f"Which {kind} is hard?", drawn, numbers, caption)


def _counts(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives as the threshold falls through each distinct score."""
    order = np.argsort(-scores)
    ends = np.r_[np.flatnonzero(np.diff(scores[order])), len(scores) - 1]
    hits = truth[order].cumsum()[ends]
    return hits, ends + 1 - hits


def _roc(hits: np.ndarray, alarms: np.ndarray) -> np.ndarray:
    return np.interp(GRID_POINTS, np.r_[0, alarms / alarms[-1]], np.r_[0, hits / hits[-1]])


def _precision(hits: np.ndarray, alarms: np.ndarray) -> np.ndarray:
    """At the first threshold that reaches each recall."""
    reached = np.searchsorted(hits, np.maximum(GRID_POINTS * hits[-1] - 1e-9, 0.5))
    return (hits / (hits + alarms))[reached]


def _mean_curves(result: Result, curve: Curve) -> dict[str, np.ndarray]:
    """Each model's curve, averaged over labels and splits. Pooling them would credit knowing which are common."""
    labels, positive = result.data.labels, result.data.positive
    columns = range(len(labels)) if positive is None else [labels.index(positive)]
    truth, split = result.matrix("truth"), result.tables["predictions"]["split"].to_numpy()[:: len(labels)]
    cases = [
        (rows, column)
        for number in np.unique(split)
        for column in columns
        if 0 < truth[rows := np.flatnonzero((split == number) & ~np.isnan(truth[:, column])), column].sum() < len(rows)
    ]
    scores = {model: result.matrix(model) for model in result.models if cases}
    return {
        model: np.mean([curve(*_counts(truth[rows, column], values[rows, column])) for rows, column in cases], axis=0)
        for model, values in scores.items()
    }


def _curves_chart(result: Result, curve: Curve, key: str, title: str, x: str, y: str, caption: str) -> Chart:
    curves = _mean_curves(result, curve)
    traces = [
        go.Scatter(
            x=GRID_POINTS,
            y=heights,
            mode="lines",
            name=literal(result.models[model]),
            line=look(model, result.experiment.method).line,
            hovertemplate="%{x:.0%}, %{y:.0%}",
        )
        for model, heights in curves.items()
    ]
    axis = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    numbers = pd.DataFrame({x: GRID_POINTS, **{result.models[model]: values for model, values in curves.items()}})
    positive = result.data.positive
    subject = f"For “{positive}”, averaged over the splits." if positive else "Averaged over all labels and splits."
    if not curves:
        subject = "Nothing can be drawn: no test part holds samples both with and without a label."
    return Chart(key, title, figure(traces, x, y, xaxis=axis, yaxis=axis), numbers, f"{caption} {subject}")


def roc_chart(result: Result) -> Chart:
    caption = "A looser threshold finds more true cases and raises more false alarms. The top left corner is perfect."
    return _curves_chart(result, _roc, "roc", "Finds against false alarms (ROC)", "False alarms", "Found", caption)


def precision_recall_chart(result: Result) -> Chart:
    caption = (
        "How many of the predictions hold up, as more of the true cases are found. The top right corner is perfect."
    )
    title, x, y = (
        "Can a “yes” be trusted? (precision–recall)",
        "Found (recall)",
        "Predictions that are right (precision)",
    )
    return _curves_chart(result, _precision, "precision-recall", title, x, y, caption)
