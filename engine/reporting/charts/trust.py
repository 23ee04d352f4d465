"""Figures that say how far to trust a feature ranking or a confidence."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...data.dataset import Dataset
from ...evaluation.result import Result
from ...prediction.stability import Stability, profiles, symbols_of
from .style import BLUE, GREY, VERMILION, Chart, faint, figure, literal, named_axis

MOST_ROWS = 50
MOST_LABELS = 30


def _height(rows: int) -> int:
    return 110 + 21 * max(rows, 6)


def _rows(names: list[str]) -> dict[str, object]:
    return {**named_axis(names), "range": [len(names) - 0.5, -0.5]}


def _with_symbols(features: list[str], dataset: Dataset | None) -> list[str]:
    symbols = symbols_of(dataset)
    return [f"{symbols[name]} ({name})" if name in symbols else name for name in features]


def frequency_chart(found: Stability, dataset: Dataset | None = None) -> Chart:
    top = found.table.head(min(found.k, MOST_ROWS))
    names = _with_symbols(top["feature"].tolist(), dataset)
    bars = go.Bar(
        x=top["in_top"].tolist(),
        y=list(range(len(top))),
        orientation="h",
        marker_color=BLUE,
        customdata=top["feature"].tolist(),
        hovertext=[literal(name) for name in names],
        hovertemplate="%{hovertext}: %{x:.0%}<extra></extra>",
    )
    axis = {"range": [0, 1.02], "tickformat": ".0%"}
    drawn = figure([bars], "Share of splits", "", _height(len(top)), xaxis=axis, yaxis=_rows(names))
    caption = "Features in the order of the ranking. One with a short bar owes its place to the draw of the samples."
    return Chart("stability", f"How often each made the top {found.k}", drawn, top, caption)


def profile_chart(result: Result, dataset: Dataset, k: int) -> Chart:
    """The heat map of the top features by class or label. `dataset` is the result's own."""
    features = result.tables["ranking"]["feature"].head(min(k, MOST_ROWS)).tolist()
    numbers = profiles(dataset, features, result.data.labels)
    names = _with_symbols(features, dataset)
    counts = dict(zip(dataset.label_names, (dataset.Y == 1).sum(axis=0), strict=True))
    commonest = set(sorted(numbers.columns, key=lambda label: -counts[label])[:MOST_LABELS])
    labels = [label for label in numbers.columns if label in commonest]
    values = numbers[labels].to_numpy()
    reach = max(float(np.abs(np.nan_to_num(values)).max()), 0.5)
    heat = go.Heatmap(
        z=values.tolist(),
        zmin=-reach,
        zmax=reach,
        colorscale=[[0, BLUE], [0.5, faint(GREY, 0.1)], [1, VERMILION]],
        colorbar={"thickness": 12, "outlinewidth": 0, "title": {"text": "SD"}},
        xgap=1,
        ygap=1,
        customdata=[[feature] * len(labels) for feature in features],
        text=[[f"{literal(name)} in {literal(label)}" for label in labels] for name in names],
        hovertemplate="%{text}: %{z:+.2f} SD<extra></extra>",
    )
    drawn = figure([heat], height=_height(len(names)), xaxis=named_axis(labels, 18), yaxis=_rows(names))
    kind = "label" if result.multilabel else "class"
    caption = (
        f"The mean over each {kind}'s samples, in standard deviations (SD) from the mean of all. "
        "These features were picked for differing, so the picture is no test of that."
    )
    if len(labels) < numbers.shape[1]:
        caption += f" Only the {MOST_LABELS} commonest are drawn."
    tidy = numbers.rename_axis("feature").reset_index(allow_duplicates=True)
    return Chart("top-features", f"Top features by {kind}", drawn, tidy, caption)


def reliability_chart(bins: pd.DataFrame) -> Chart:
    low = max(0.0, float(bins[["stated", "observed"]].to_numpy().min()) - 0.05)
    ideal = go.Scatter(x=[low, 1], y=[low, 1], mode="lines", line={"color": GREY, "dash": "dot"}, name="Perfect")
    found = go.Scatter(
        x=bins["stated"].tolist(),
        y=bins["observed"].tolist(),
        mode="lines+markers",
        line={"color": BLUE},
        marker={"size": 9},
        name="Held-out predictions",
        customdata=bins["predictions"].tolist(),
        hovertemplate="Stated %{x:.0%}, right %{y:.0%}, of %{customdata:,} predictions<extra></extra>",
    )
    axis = {"range": [low, 1.01], "tickformat": ".0%"}
    drawn = figure([ideal, found], "Stated probability", "Share that was right", 260, xaxis=axis, yaxis=axis)
    drawn.update_layout(showlegend=False)
    caption = "Neither the model nor the calibration had seen these labels. Near the dotted line is good."
    return Chart("reliability", "Do the probabilities hold?", drawn, bins, caption)
