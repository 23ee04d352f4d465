"""The figures of a feature's card and of a sample's."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.spatial.distance import cdist

from ....algorithms.distances import sample_of
from ....findings.cards import RESTS_ON, FeatureCard, SampleCard
from ....prediction.sample_map import Map
from ..predictions import COLOURS, MOST_CLASSES, MOST_SVG, drawn_rows
from ..style import GREY, VERMILION, Chart, faint, figure, literal, named_axis

MOST_POINTS = 3000  # in all boxes together
MOST_PATIENTS = 150  # in a box; more cannot be told apart
LOW_TO_HIGH = [[0, "#C9CED6"], [0.35, "#F2B566"], [0.7, VERMILION], [1, "#7A1F00"]]


def values_chart(card: FeatureCard) -> Chart:
    """A box for each class's known samples, and beside it one for its predicted ones."""
    samples = card.samples.dropna(subset=["class", "value"])
    sizes = samples["class"].value_counts()[:MOST_CLASSES]
    classes = [name for name in card.classes if name in sizes.index]
    boxes = dict(list(samples[samples["class"].isin(classes)].groupby(["class", "known"])))
    apart = samples["known"].nunique() > 1
    traces = []
    for (name, known), rows in boxes.items():
        place = classes.index(name) + apart * (-0.21 if known else 0.21)
        colour = COLOURS[card.classes.index(name) % len(COLOURS)]
        traces += _box(rows, place, 0.36 if apart else 0.7, colour, bool(known), MOST_POINTS // len(boxes))
    axis = {**named_axis(classes, 36 if len(classes) < 3 else 18), "range": [-0.55, len(classes) - 0.45]}
    drawn = figure(traces, y=card.unit or literal(card.title, 36), height=380, xaxis=axis, showlegend=False)
    caption = "Boxes hold the middle half of the samples."
    if apart:
        caption += " Known labels are filled, on the left; predicted ones are open, on the right."
    if "patient" in samples:
        caption += " A subject's samples stand in one column, with a diamond at their mean."
    return Chart("feature-values", "By class", drawn, card.samples, caption)


def _box(rows: pd.DataFrame, place: float, width: float, colour: str, known: bool, most: int) -> list[Any]:
    low, median, high = rows["value"].quantile([0.25, 0.5, 0.75])
    box = go.Box(
        x=[place],
        q1=[low],
        median=[median],
        q3=[high],
        width=width,
        line={"color": colour, "width": 1.5},
        fillcolor=faint(colour, 0.18 if known else 0),
        hoverinfo="y",
    )
    rng, hollow, means = np.random.default_rng(0), "" if known else "-open", []
    x = place + 0.85 * width * (rng.random(len(rows)) - 0.5)
    if "patient" in rows and rows["patient"].nunique() <= MOST_PATIENTS:
        numbers, patients = pd.factorize(rows["patient"])
        columns = place + 0.9 * width * ((np.arange(len(patients)) + 0.5) / len(patients) - 0.5)
        x = columns[numbers]
        means = [
            go.Scatter(
                x=columns.tolist(),
                y=rows["value"].groupby(numbers).mean().tolist(),
                text=[literal(patient, 40) for patient in patients],
                mode="markers",
                marker={"color": colour, "size": 9, "symbol": f"diamond{hollow}", "line": {"width": 1}},
                hovertemplate="%{text}: mean %{y:.3g}<extra></extra>",
            )
        ]
    some = rng.permutation(len(rows))[:most]
    crowded = len(some) > 60 or bool(means)
    points = go.Scatter(
        x=x[some].astype(np.float32),
        y=rows["value"].to_numpy()[some],
        text=[literal(name, 40) for name in rows["id"].to_numpy()[some]],
        mode="markers",
        marker={"color": colour, "size": 4 if crowded else 7, "opacity": 0.4 if crowded else 0.9},
        marker_symbol=f"circle{hollow}",
        hovertemplate="%{text}: %{y:.3g}<extra></extra>",
    )
    return [box, points, *means]


def feature_map_chart(card: FeatureCard, where: Map) -> Chart:
    samples = card.samples.assign(x=where.places[:, 0], y=where.places[:, 1])
    drawn = samples.iloc[drawn_rows(len(samples), np.zeros(0, int))].dropna(subset=["x", "y", "value"])
    figure = _shaded(drawn, drawn["value"], drawn["class"].fillna(""))
    centres = drawn.groupby("class")[["x", "y"]].apply(_thickest)
    if 2 < len(centres) <= MOST_CLASSES:
        look = {
            "showarrow": False,
            "font": {"size": 12, "color": "#1C2530", "shadow": ", ".join(["0 0 3px white"] * 5)},
        }
        (wide, tall), names = np.ptp(drawn[["x", "y"]].to_numpy(), axis=0), list[dict[str, Any]]()
        for name, x, y in centres.sort_values("y").itertuples():
            near = [other["y"] for other in names if abs(other["x"] - x) < 0.35 * wide]
            clear = max([y, *(below + 0.05 * tall for below in near)])  # of its neighbours' names
            names.append({"x": x, "y": clear, "text": literal(name, 16), **look})
        figure.update_layout(annotations=names)
    caption = f"Similar samples lie together ({where.name})."
    if len(drawn) < len(samples):
        caption += f" {len(drawn):,} of the {len(samples):,} are drawn."
    return Chart("feature-map", "On the map", figure, samples, caption)


def _thickest(points: pd.DataFrame) -> pd.Series:
    """Where a class lies thickest. Its middle can be the gap between two clusters."""
    some = points.iloc[sample_of(len(points), 200)]
    return some.iloc[int(np.quantile(cdist(some, some), 0.25, axis=1).argmin())]


def _shaded(points: pd.DataFrame, values: pd.Series, names: pd.Series) -> go.Figure:
    """`points` has x and y. The highest values lie on top."""
    order = np.argsort(values.to_numpy(), kind="stable")
    low, high = np.quantile(values, [0.01, 0.99]) if len(values) else (0, 1)
    shown = {name: literal(name, 40) for name in names.unique()}
    dots = (go.Scattergl if len(points) > MOST_SVG else go.Scatter)(
        x=points["x"].to_numpy(np.float32)[order],
        y=points["y"].to_numpy(np.float32)[order],
        text=names.map(shown).to_numpy(object)[order],
        mode="markers",
        marker={
            "color": values.to_numpy()[order],
            "colorscale": LOW_TO_HIGH,
            "cmin": low,
            "cmax": high if high > low else values.max(),
            "colorbar": {"thickness": 10, "outlinewidth": 0},
            "size": float(np.clip(230 / np.sqrt(len(points) + 1), 3, 9)),
        },
        hovertemplate="%{text} %{marker.color:.3g}<extra></extra>",
    )
    return figure([dots], height=380, xaxis={"visible": False}, yaxis={"visible": False})


def telling_chart(card: SampleCard) -> Chart:
    """Each feature has its own scale."""
    rows = card.features
    ends = rows[["low_0", "high_0", "mean_0", "low_1", "high_1", "mean_1", "value"]]

    def placed(column: str) -> pd.Series:
        return (rows[column] - ends.min(axis=1)) / (ends.max(axis=1) - ends.min(axis=1)).replace(0, 1)

    traces, colours = [], [COLOURS[number % len(COLOURS)] for number in card.numbers]
    for side, (name, colour) in enumerate(zip(card.sides, colours, strict=True)):
        y = (np.arange(len(rows)) + (0.2 if side else -0.2)).tolist()
        low, high = placed(f"low_{side}"), placed(f"high_{side}")
        look = {"orientation": "h", "width": 0.18, "marker_color": faint(colour, 0.4), "hoverinfo": "skip"}
        traces.append(go.Bar(x=(high - low).tolist(), base=low.tolist(), y=y, showlegend=False, **look))
        traces.append(
            go.Scatter(
                x=placed(f"mean_{side}").tolist(),
                y=y,
                name=literal(name, 22),
                mode="markers",
                marker={"color": colour, "size": 9},
                text=[f"{value:.3g}" for value in rows[f"mean_{side}"]],
                hoverinfo="text+name",
            )
        )
    traces.append(
        go.Scatter(
            x=placed("value").tolist(),
            y=list(range(len(rows))),
            name="This sample",
            mode="markers",
            marker={"color": "#1C2530", "size": 13, "symbol": "diamond", "line": {"width": 1, "color": "white"}},
            hoverinfo="skip",
        )
    )
    names = [
        f"{literal(row.name, 22)}: <b>{row.value:.3g}</b><br><span style='font-size:11px;color:{GREY}'>"
        f"usually {row.mean_0:.3g} against {row.mean_1:.3g}</span>"
        for row in rows.itertuples()
    ]
    axis = {**named_axis(names), "ticktext": names, "range": [len(rows) - 0.5, -0.5]}
    across = {"tickvals": [0, 1], "ticktext": ["lower", "higher"], "range": [-0.05, 1.05], "showgrid": False}
    drawn = figure(traces, height=80 + 44 * max(len(rows), 3), xaxis=across, yaxis=axis, barmode="overlay")
    caption = f"A dot is a class's mean, and a bar its middle half. {RESTS_ON}"
    if 0 < (speaking := int((rows["support"] > 0).sum())) < len(rows):
        drawn.add_hline(y=speaking - 0.5, line={"color": GREY, "dash": "dot", "width": 1})
        caption = f"Those below the dotted line speak for {card.sides[1]}. {caption}"
    return Chart("telling-features", f"What speaks for {card.sides[0]} against {card.sides[1]}", drawn, rows, caption)
