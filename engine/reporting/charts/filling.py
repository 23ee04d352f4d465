"""“Watch it learn” for a method that fills gaps: a corner of the label matrix, before and after."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...evaluation.result import Result
from .style import BLUE, GREY, ORANGE, Chart, figure, literal, named_axis

SAMPLES, LABELS = 18, 16
KINDS: dict[str, dict[str, object]] = {
    "Known yes": {"symbol": "square", "color": BLUE},
    "Known no": {"symbol": "square-open", "color": GREY},
    "Gap": {"symbol": "circle", "color": GREY, "size": 4},
    "Filled yes": {"symbol": "circle", "color": ORANGE},
    "Filled no": {"symbol": "circle-open", "color": ORANGE},
    "Wrong": {"symbol": "x-thin", "size": 9, "line": {"color": "#E5383B", "width": 2}},
}


def filling_chart(result: Result) -> Chart:
    history, samples = result.tables["history"].astype({"id": str, "label": str}), result.tables["samples"]
    filled = history[history["source"] == "guess"]
    training = samples.loc[samples["role"] != "test", "id"]
    ids = training.iloc[np.argsort(~training.isin(filled["id"]).to_numpy(), kind="stable")[:SAMPLES]].tolist()
    labels = result.data.labels[:LABELS]

    cells = pd.MultiIndex.from_product([ids, labels], names=["id", "label"]).to_frame(index=False)
    cells = cells.merge(history, how="left", on=["id", "label"])
    if not result.multilabel:  # a sample's class is listed, and that it is no other goes without saying
        source = cells["id"].map(history.drop_duplicates("id").set_index("id")["source"].astype(str))
        cells = cells.assign(source=source, value=cells["value"].fillna(0))
    cells["x"], cells["y"] = np.divmod(np.arange(len(cells)), len(labels))
    answer = np.where(cells["value"] == 1, "yes", "no")
    before = np.where(cells["source"] == "known", np.char.add("Known ", answer), "Gap")
    after = np.where(cells["source"] == "guess", np.char.add("Filled ", answer), before)

    lower = cells.assign(y=cells["y"] + len(labels) + 1.5)
    wrong = lower[lower["right"] == 0].assign(kind="Wrong")
    marks = pd.concat([cells.assign(kind=before), lower.assign(kind=after), wrong])
    traces = [
        go.Scatter(
            x=subset["x"],
            y=subset["y"],
            mode="markers",
            name=kind,
            marker={"size": 12, **marker},
            hovertext=[
                f"<b>{literal(row.id)}</b><br>{literal(row.label)}: {kind.lower()}" for row in subset.itertuples()
            ],
            hoverinfo="text",
        )
        for kind, marker in KINDS.items()
        if len(subset := marks[marks["kind"] == kind])
    ]
    places, names = np.arange(len(labels)).tolist(), named_axis(labels)["ticktext"]
    heading = {"x": 0, "xref": "paper", "xanchor": "left", "showarrow": False}
    drawn = figure(
        traces,
        height=17 * (2 * len(labels) + 3) + 50,
        xaxis={"visible": False, "range": [-0.7, len(ids) - 0.3]},
        yaxis={
            "tickvals": [*places, *(place + len(labels) + 1.5 for place in places)],
            "ticktext": names * 2,
            "showgrid": False,
            "range": [2 * len(labels) + 1.1, -1.7],
        },
        annotations=[
            {**heading, "y": -1.1, "text": "<b>Before</b>"},
            {**heading, "y": len(labels) + 0.4, "text": "<b>After filling</b>"},
        ],
    )
    counts = {"labelled": len(filled), "right": (filled["right"] == 1).sum(), "wrong": (filled["right"] == 0).sum()}
    caption = f"Each column is one of {len(ids)} training samples of the first split, and each row a label. "
    if len(filled):
        caption += "In the whole split {labelled:,} gaps were filled: {right:,} right, {wrong:,} wrong.".format(
            **counts
        )
    else:
        caption += "No gap was filled. Hide some labels to see the method at work."
    return Chart("replay", "The labels before and after filling", drawn, pd.DataFrame([counts]), caption)
