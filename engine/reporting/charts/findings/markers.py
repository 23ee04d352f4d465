"""Markers as a dot plot and a volcano, and the gene sets that hold them."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ....findings.enrichment import Enrichment
from ....findings.markers import Markers, shown_names, strongest
from ....findings.significance import SIGNIFICANT
from ..predictions import MOST_CLASSES, MOST_SVG
from ..style import BLUE, GREY, VERMILION, Chart, faint, figure, literal, named_axis

NAMED = 4  # features on each side of the volcano
MOST_DOTS, MOST_SETS = 3000, 12
SHORT_BAR = {"lenmode": "pixels", "len": 140, "y": 1, "yanchor": "top"}  # the same however many rows there are


def marker_chart(found: Markers, room: int = 36) -> Chart:
    """The dot plot: each class's strongest markers, in every class. There is `room` for so many features."""
    classes = list(found.table["class"].unique())[:MOST_CLASSES]
    markers = found.table[found.table["class"].isin(classes)]
    features = strongest(markers, up=int(np.clip(room // len(classes), 2, 10)))["feature"].unique()
    dots = markers[markers["feature"].isin(features)].dropna(subset="effect")
    # Only where zero means "not detected" does the share above zero say anything.
    by_share = bool((markers["mean"].dropna() >= 0).all() and (dots["detected"] < 0.5).any())
    shown = shown_names(dots)
    reach = max(float(np.quantile(np.append(dots["effect"].abs(), 0), 0.95)), 0.5)
    scatter = go.Scatter(
        x=pd.Index(features).get_indexer(dots["feature"]).tolist(),
        y=pd.Index(classes).get_indexer(dots["class"]).tolist(),
        mode="markers",
        customdata=dots["feature"].tolist(),
        marker={
            "size": (3 + 16 * np.sqrt(dots["detected"].fillna(0))).tolist() if by_share else 17,
            "color": dots["effect"].tolist(),
            "cmin": -reach,
            "cmax": reach,
            "colorscale": [[0, BLUE], [0.5, "#DDE0E4"], [1, VERMILION]],
            "colorbar": {"thickness": 12, "outlinewidth": 0, "title": {"text": "Effect"}, **SHORT_BAR},
            "opacity": 1,
            "line": {"width": 0},
        },
        text=[f"{literal(feature)} in {literal(name)}" for feature, name in zip(shown, dots["class"], strict=True)],
        hovertemplate="%{text}: %{marker.color:+.2f}<extra></extra>",
    )
    names = dict(zip(dots["feature"], shown, strict=True))
    axes: dict[str, Any] = {
        "xaxis": {
            **named_axis([names[feature] for feature in features], 20),
            "tickangle": -50,
            "range": [-0.7, len(features) - 0.3],
        },
        "yaxis": {**named_axis(classes), "range": [len(classes) - 0.5, -0.5]},
    }
    upright = {"below": 220 + 19 * len(features), "height": 110 + 19 * max(len(features), 6)}
    drawn = figure([scatter], height=150 + 25 * max(len(classes), 4), meta={"upright": upright}, **axes)
    size = " A larger dot means that more of the class has the feature at all." if by_share else ""
    caption = f"Orange is higher than in the other samples and blue lower, in standard deviations.{size}"
    return Chart("markers", "What sets each class apart", drawn, dots, caption)


def volcano_chart(found: Markers, name: str) -> Chart:
    """For a class that was tested."""
    rows = found.table[found.table["class"] == name].dropna(subset="q")
    by_change = rows["log2_fold_change"].notna().mean() > 0.9  # values below zero have no ratio
    x = rows["log2_fold_change" if by_change else "effect"]
    dots = pd.DataFrame({"x": x, "y": -np.log10(rows["p"].clip(lower=1e-300)), "q": rows["q"]})
    dots = dots.assign(feature=rows["feature"], name=shown_names(rows)).dropna()
    surest = dots.nlargest(MOST_DOTS, "y")  # the rest only fill the foot of the volcano
    dots = pd.concat([surest, dots.drop(surest.index).sample(frac=1, random_state=0)[:MOST_DOTS]])
    passes = dots["q"] < SIGNIFICANT
    scatter = go.Scattergl if len(dots) > 2 * MOST_SVG else go.Scatter
    traces, named = [], []
    for part, colour in (
        (dots[~passes], faint(GREY, 0.5)),
        (dots[passes & (dots["x"] < 0)], BLUE),
        (dots[passes & (dots["x"] >= 0)], VERMILION),
    ):
        traces.append(
            scatter(
                x=part["x"].to_numpy(np.float32),
                y=part["y"].to_numpy(np.float32),
                customdata=part["feature"].tolist(),
                text=[f"{literal(shown, 40)}: q = {q:.2g}" for shown, q in zip(part["name"], part["q"], strict=True)],
                mode="markers",
                marker={"color": colour, "size": 8 if len(dots) < 300 else 5},
                hoverinfo="text",
            )
        )
        if colour in (BLUE, VERMILION):
            named += _apart(part, np.ptp(dots["y"]) / 14)
    labels = [
        {
            "x": dot.x,
            "y": dot.y,
            "text": literal(dot.name, 22),
            "showarrow": False,
            "xanchor": "right" if dot.x > 0 else "left",
            "xshift": -5 if dot.x > 0 else 5,
            "font": {"size": 12},
        }
        for dot in named
    ]
    across = "log₂ fold change" if by_change else "Effect, in standard deviations"
    drawn = figure(traces, across, "−log₁₀ p", 360, showlegend=False, annotations=labels)
    caption = f"Coloured features have q below {SIGNIFICANT}: orange is higher in {name}, and blue lower."
    if not passes.any():
        caption = f"No feature has q below {SIGNIFICANT}. More labels could show what these cannot."
    if len(rows) > 2 * MOST_DOTS:
        caption += f" Past the {MOST_DOTS:,} surest, as many are drawn at random."
    return Chart("volcano", f"{name} against {found.rest_of(name)}", drawn, rows, caption)


def _apart(dots: pd.DataFrame, gap: float) -> list[Any]:
    """The surest few whose names do not cover one another."""
    named: list[Any] = []
    for dot in dots.nlargest(30, "y").itertuples():
        if len(named) < NAMED and (not named or named[-1].y - dot.y > gap):
            named.append(dot)
    return named


def enrichment_chart(found: Enrichment, name: str) -> Chart:
    """A class's passing sets, each with its first few genes."""
    rows = found.passing[found.passing["class"] == name][:MOST_SETS]
    sureness = -np.log10(rows["q"].to_numpy(float).clip(min=1e-300))
    genes = [cell.split(";") for cell in rows["genes"]]
    dots = go.Scatter(
        x=sureness.tolist(),
        y=list(range(len(rows))),
        mode="markers",
        marker={"color": VERMILION, "size": [min(5 + 3.2 * np.sqrt(len(own)), 26) for own in genes], "opacity": 0.85},
        text=[
            f"<b>{literal(row['set'], 90)}</b><br>{row['overlap']:,} of its {row['size']:,} measured genes, "
            f"q = {row['q']:.2g}<br>{'<br>'.join(map(literal, textwrap.wrap(', '.join(own), 70)))}"
            for row, own in zip(rows.to_dict("records"), genes, strict=True)
        ],
        hoverinfo="text",
    )
    names = [
        f"{literal(words, 58)}<br><span style='font-size:11px;color:{GREY}'>{literal(', '.join(own), 64)}</span>"
        for words, own in zip(rows["set"], genes, strict=True)
    ]
    axis = {**named_axis(names), "ticktext": names, "range": [len(rows) - 0.5, -0.5], "showgrid": True}
    reach = {"range": [0, 1.12 * sureness.max(initial=1)]}
    drawn = figure([dots], "−log₁₀ q", height=75 + 42 * max(len(rows), 2), xaxis={**reach, "nticks": 4}, yaxis=axis)
    caption = "A larger dot holds more of the markers. Sets that rest on much the same markers are shown once."
    return Chart("pathways", f"Gene sets among the markers of {name}", drawn, rows, caption)
