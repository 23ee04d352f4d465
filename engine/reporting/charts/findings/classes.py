"""How sure each class is, and for bags which instances drive it."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ....data.dataset import Dataset
from ....findings.instances import Drivers
from ....findings.markers import shown_names, strongest
from ....prediction.sample_map import Map
from ..style import BLUE, GREY, ORANGE, VERMILION, Chart, faint, figure, literal, named_axis

MOST_BARS, ONE_LINE = 15, 46  # the second in characters


def recall_chart(table: pd.DataFrame) -> Chart:
    """`table` is from `with_confusions`. The weakest classes come first."""
    rows = table.sort_values("recall", kind="stable")[:MOST_BARS]
    names = [
        f"{literal(row['class'], 26)}: {row['right']:,} of {row['held_out']:,}"
        + (f",\n{row['confused']:,} taken for {literal(row['confused_with'], 20)}" if row["confused"] else "")
        for row in rows.to_dict("records")
    ]
    places, long = np.arange(len(rows)), max(map(len, names)) > ONE_LINE
    bars = [
        go.Bar(
            x=x, y=places + 0.33, width=0.14 if long else 0.2, orientation="h", marker_color=colour, hoverinfo="skip"
        )
        for x, colour in (
            ([1] * len(rows), faint(GREY, 0.25)),
            (rows["recall"].tolist(), [BLUE if recall > 0.5 else ORANGE for recall in rows["recall"]]),
        )
    ]
    look = {"x": 0, "xanchor": "left", "showarrow": False, "font": {"size": 13}, "borderpad": 0, "align": "left"}
    texts = [name.replace("\n", "<br>" if long else " ") for name in names]
    drawn = figure(
        bars,
        height=20 + (50 if long else 33) * max(len(rows), 2),
        barmode="overlay",
        showlegend=False,
        annotations=[
            {"y": place + 0.22, "yanchor": "bottom", "text": text, **look} for place, text in enumerate(texts)
        ],
        xaxis={"range": [0, 1], "visible": False},
        yaxis={"range": [max(len(rows), 2) - 0.5, -0.55], "visible": False},
    )
    caption = "Known labels that came back right from a fit that lacked them."
    if len(table) > len(rows):
        caption += f" These are the weakest {len(rows)} of {len(table):,}."
    return Chart("recall", "How sure is each class?", drawn, table, caption)


def drivers_map_chart(found: Drivers, dataset: Dataset, rows: np.ndarray, where: Map) -> Chart:
    """`where` places the instances `rows`."""
    bags = np.array(dataset.ids, dtype=object)[np.asarray(dataset.bags)[rows]]
    table = pd.DataFrame({"bag": bags, "x": where.places[:, 0], "y": where.places[:, 1]})
    table = table.assign(score=found.scores[rows], driving=found.driving[rows])
    traces = [
        go.Scatter(
            x=part["x"].to_numpy(np.float32),
            y=part["y"].to_numpy(np.float32),
            text=[literal(bag, 40) for bag in part["bag"]],
            name=name,
            mode="markers",
            marker={"color": colour, "size": float(np.clip(230 / np.sqrt(len(part) + 1), 4, 7))},
            hoverinfo="text",
        )
        for part, name, colour in (
            (table[~table["driving"]], "Other instances", faint(GREY, 0.35)),
            (table[table["driving"]], f"Driving {literal(found.name, 24)}", VERMILION),
        )
    ]
    hidden = {"visible": False}
    drawn = figure(traces, height=360, xaxis=hidden, yaxis=hidden, legend={"itemsizing": "constant"})
    caption = f"Similar instances lie together ({where.name})."
    if len(rows) < len(found.driving):
        caption += f" {len(rows):,} of the {len(found.driving):,} are drawn, the driving ones first."
    return Chart("drivers-map", f"What drives {found.name}", drawn, table, caption)


def drivers_marker_chart(found: Drivers) -> Chart:
    rows = strongest(found.markers, 7, 5)
    bars = go.Bar(
        x=rows["effect"].tolist(),
        y=list(range(len(rows))),
        orientation="h",
        marker_color=[VERMILION if effect > 0 else BLUE for effect in rows["effect"]],
        customdata=rows["feature"].tolist(),
        hovertemplate="%{x:+.2f}<extra></extra>",
    )
    axis = {**named_axis(shown_names(rows).tolist(), 22), "range": [len(rows) - 0.5, -0.5]}
    drawn = figure([bars], "Difference, in standard deviations", height=360, yaxis=axis)
    caption = "The driving instances against all others."
    return Chart("drivers-markers", "What marks them", drawn, found.markers, caption)
