"""Figures of a prediction: the map of the samples, and what labelling has gained."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import qualitative

from .style import BLUE, GREEN, GREY, ORANGE, PALETTE, SCREEN_ONLY, Chart, faint, figure, literal

MOST_DRAWN = 20_000
MOST_SVG = 1_500  # more points are drawn with WebGL
MOST_CLASSES = 20
COLOURS = (*PALETTE, "#8C564B", "#B5D334", "#E7298A", "#5B6B8C", *qualitative.Set2[:7], "#A6761D")
STATUS_COLOURS = {"confident": BLUE, "ambiguous": ORANGE, "unfamiliar": "#C2185B"}
NONE = "(none)"


def drawn_rows(count: int, wanted: np.ndarray) -> np.ndarray:
    """Every sample, or a fixed random part of many together with the `wanted` ones."""
    return np.union1d(np.random.default_rng(0).permutation(count)[:MOST_DRAWN], wanted[:MOST_DRAWN])


def map_chart(
    samples: pd.DataFrame, by: str, order: Sequence[str], suggested: Sequence[int], total: int, name: str = "t-SNE"
) -> Chart:
    """`samples` has id, x, y and value, and its index is what a selection reports.

    Values keep the colours that `order` gives them. `suggested` samples are numbered from 1.
    """
    trace = go.Scattergl if len(samples) > MOST_SVG else go.Scatter
    size = float(np.clip(250 / np.sqrt(len(samples)), 3, 10))
    traces = [
        trace(
            x=rows["x"].to_numpy(np.float32),
            y=rows["y"].to_numpy(np.float32),
            customdata=rows.index.to_numpy(np.int32),
            text=[literal(sample) for sample in rows["id"]],
            name=literal(value, 24),
            mode="markers",
            marker={"size": size, **marker},
            showlegend="colorbar" not in marker,
            hovertemplate=f"%{{text}}<extra>{literal(value)}</extra>",
        )
        for value, rows, marker in _groups(samples, order)
    ]
    numbers = [
        {"x": x, "y": y, "text": f"<b>{number}</b>", "ax": 10, "ay": -14, "arrowcolor": GREY, "arrowwidth": 1}
        for number, (x, y) in enumerate(samples.loc[list(suggested), ["x", "y"]].to_numpy().tolist(), start=1)
    ]
    hidden = {"visible": False}
    legend = {"itemsizing": "constant", "font": {"size": 13}}
    layout: dict[str, Any] = {
        "xaxis": hidden,
        "yaxis": hidden,
        "dragmode": "lasso",
        "annotations": [{**number, "name": SCREEN_ONLY} for number in numbers],
        "legend": legend,
    }
    caption = f"Similar samples lie together ({name}); the distances between groups mean little."
    if len(samples) < total:
        caption += f" {len(samples):,} of the {total:,} are drawn, and the lasso takes only those."
    return Chart("map", "Map", figure(traces, height=400, **layout), samples.rename(columns={"value": by}), caption)


def _groups(samples: pd.DataFrame, order: Sequence[str]) -> list[tuple[str, pd.DataFrame, dict[str, Any]]]:
    """Each trace's name, samples and colouring. Those with no value come first, so that they lie underneath."""
    values = samples["value"].where(samples["value"] != "")
    numbers = pd.to_numeric(values, errors="coerce")
    groups: list[tuple[str, pd.DataFrame, dict[str, Any]]] = [
        (NONE, samples[values.isna()], {"color": faint(GREY, 0.35)})
    ]
    if not len(order) and values.nunique() > MOST_CLASSES and numbers.count() == values.count():
        scale = {"color": numbers.dropna().to_numpy(), "colorscale": "Viridis", "colorbar": {"thickness": 10}}
        groups.append(("", samples[values.notna()], scale))
    else:
        names = list(order or values.value_counts().index)[:MOST_CLASSES]
        groups.append(("(others)", samples[values.notna() & ~values.isin(names)], {"color": GREY}))
        for name, colour in zip(names, COLOURS, strict=False):
            groups.append((name, samples[values == name], {"color": STATUS_COLOURS.get(name, colour)}))
    return [group for group in groups if len(group[1])]


def progress_chart(steps: pd.DataFrame) -> Chart:
    """`steps` has labels, confident and held_out, after each round of labelling."""
    lines = [
        go.Scatter(
            x=steps["labels"].tolist(),
            y=steps[column].tolist(),
            name=name,
            mode="lines+markers",
            line={"color": colour, "dash": dash},
            hovertemplate="%{y:.0%} with %{x:,} labels<extra></extra>",
        )
        for column, name, colour, dash in (
            ("confident", "Confident predictions", BLUE, "solid"),
            ("held_out", "Score on held-out labels", GREEN, "dash"),
        )
    ]
    axes: dict[str, Any] = {
        "xaxis": {"tickvals": steps["labels"].tolist(), "showgrid": False},
        "yaxis": {"tickformat": ".0%"},
    }
    caption = "Suggested samples are the hard ones, so both can dip as you add them."
    return Chart("progress", "Progress", figure(lines, "Labels", height=210, **axes), steps, caption)
