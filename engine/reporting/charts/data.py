"""A first look at a data set: how its labels are spread, and a map of its samples."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy import sparse

from ...algorithms.embedding import embed
from ...algorithms.projection import map_2d
from ...data.dataset import Dataset
from .. import summary
from . import style

MOST_BARS, MOST_POINTS, MOST_COLOURS = 20, 20_000, 20
MOST_IN_SVG = 3000  # more points are drawn by WebGL, which is quick but saves them as pixels
MOST_VALUES = 10_000_000  # wide data gets fewer points, so that the map comes at once
_NO_VALUE = style.Look(style.GREY, "solid", "circle-open")


def counts_chart(data: Dataset) -> style.Chart:
    counts, several = summary.label_counts(data), data.kind.multilabel
    top = counts.head(MOST_BARS)
    names, sizes = list(top["label"]), list(top["samples"])
    colours = [style.BLUE if several else style.nth_look(rank).colour for rank in range(len(top))]
    if unlabelled := int((~data.labelled).sum()):
        names, sizes, colours = [*names, "(unlabelled)"], [*sizes, unlabelled], [*colours, style.GREY]
    bars = go.Bar(
        x=sizes,
        orientation="h",
        marker_color=colours,
        text=sizes,
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    axis = {**style.named_axis(names), "autorange": "reversed"}
    figure = style.figure([bars], "Samples", height=min(max(70 + 48 * len(names), 200), 440), yaxis=axis)
    caption = "The fewer samples one has, the harder it is to learn, and the noisier its scores."
    if len(counts) > len(top):
        caption += f" These are the {len(top)} commonest of {len(counts)}."
    return style.Chart("label-counts", "Samples per label" if several else "Samples per class", figure, counts, caption)


def _drawn_rows(data: Dataset) -> np.ndarray:
    """As many as can be drawn at once, at random. A few labels among many samples are all drawn."""
    count = int(np.clip(MOST_VALUES // data.X.shape[1], MOST_IN_SVG, MOST_POINTS))
    order = np.random.default_rng(0).permutation(data.n_samples)
    if data.labelled.sum() <= count // 2:
        order = order[np.argsort(~data.labelled[order], kind="stable")]
    return np.sort(order[:count])


def colourings(data: Dataset) -> dict[str, tuple[str, str]]:
    """The ways to colour the map, by name: the `label` and the `column` to pass to `map_chart`."""
    labels = list(summary.label_counts(data)["label"]) if data.kind.multilabel else [""]
    ways = {label or "Class": (label, "") for label in labels}
    return ways | {f"{name} (from the file)": ("", name) for name in data.annotations if name not in data.map_columns}


def map_chart(data: Dataset, label: str, column: str = "") -> style.Chart:
    """Coloured by the annotation `column`, or by having `label` where samples have several, or else by class."""
    rows = _drawn_rows(data)
    points, axes, caption = _places(data, rows)
    table = pd.DataFrame({"id": [data.ids[row] for row in rows], "label": "", **dict(zip(axes, points.T, strict=True))})
    look = {"size": 9 if len(rows) < 300 else 5, "opacity": 0.75}
    parts: list[tuple[str, np.ndarray, dict[str, Any]]] = []
    if (numbers := _as_numbers(data, column, rows)) is not None:
        table["label"], present = numbers, ~np.isnan(numbers)
        scale = {"color": numbers[present], "colorscale": "Viridis", "colorbar": {"thickness": 10, "outlinewidth": 0}}
        parts.append((column, present, scale))
    else:
        for rank, (name, members) in enumerate(_series(data, label, column, rows)):
            table.loc[members, "label"] = name
            parts.append((name, members, style.nth_look(rank).marker))
    rest = ~np.any([np.zeros(len(rows), bool), *(members for _, members, _ in parts)], axis=0)
    lacking = "blank" if column else "unlabelled"
    parts.append((f"other or {lacking}" if len(parts) == MOST_COLOURS else lacking, rest, _NO_VALUE.marker))
    if numbers is None:
        table.loc[rest, "label"] = parts[-1][0]
    traces = [
        (go.Scattergl if len(rows) > MOST_IN_SVG else go.Scatter)(
            x=points[members, 0],
            y=points[members, 1],
            name=style.literal(name, 28),
            mode="markers",
            marker={**marker, **look},
            text=[style.literal(name) for name in table["id"][members]],
            hoverinfo="text+name",
        )
        for name, members, marker in parts
    ]
    legend = {"itemsizing": "constant", "traceorder": "reversed"}
    titles = [axis.replace("PC", "Principal component ") for axis in axes]
    figure = style.figure(traces[::-1], titles[0], titles[1], 440, legend=legend)  # the unlabelled lie underneath
    if len(rows) < data.n_samples:
        caption += f" It shows {len(rows):,} of the samples."
    return style.Chart("map", "Map of the samples", figure, table, caption)


def _places(data: Dataset, rows: np.ndarray) -> tuple[np.ndarray, list[str], str]:
    """The file's own map if it has one, and else the first two components; then the axes' names and a caption."""
    for kind, places in data.maps.items():
        return places[rows], [f"{kind} 1", f"{kind} 2"], f"This is the file's own {kind}."
    X = data.sample_features[rows]
    if sparse.issparse(X):
        X.data = np.nan_to_num(X.data)
    caption = "Similar samples lie close together. Classes that overlap here may still differ in other directions."
    return embed(X).points[:, :2] if sparse.issparse(X) else map_2d(X), ["PC1", "PC2"], caption


def _as_numbers(data: Dataset, column: str, rows: np.ndarray) -> np.ndarray | None:
    """A column of more numbers than there are colours."""
    cells = pd.Series(data.annotations.get(column, ()), dtype=object)
    numbers = pd.to_numeric(cells, errors="coerce")
    measured = numbers.nunique() > MOST_COLOURS and numbers.count() > 0.9 * (cells != "").sum()
    return numbers.to_numpy(float)[rows] if measured else None


def _series(data: Dataset, label: str, column: str, rows: np.ndarray) -> list[tuple[str, np.ndarray]]:
    if column:
        cells = pd.Series(data.annotations[column], dtype=object)
        return [
            (name, cells.to_numpy()[rows] == name) for name in cells[cells != ""].value_counts().index[:MOST_COLOURS]
        ]
    if label:
        has = data.Y[rows, data.label_names.index(label)]
        return [(f"has {label}", has == 1), ("does not", has == 0)]
    common = summary.label_counts(data)["label"][:MOST_COLOURS]
    return [(name, data.Y[rows, data.label_names.index(name)] == 1) for name in common]
