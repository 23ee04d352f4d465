"""A sweep over two settings. Cells that have not finished stay empty."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ....comparison.conclusions import best_points, mean_of
from ....comparison.sweep import Sweep
from ....evaluation.metrics import METRICS
from ....methods.parameters import Value
from ..style import SCREEN_ONLY, SHADES, VERMILION, Chart, figure
from .axes import FAILED, LIKE_BEST, Axis, like_best, metric_title, reason, subject, wrapped

INK = "#1C2530"  # the cells are light in both themes
HEIGHT = 390


def _cells(axis: Axis) -> dict[str, Any]:
    count, ticks = len(axis.values), [wrapped(axis.show(value), 12, 3) for value in axis.values]
    return {"tickvals": list(range(count)), "ticktext": ticks, "range": [-0.5, count - 0.5], "showgrid": False}


def heat_map(sweep: Sweep, metric: str, yours: Mapping[str, Value]) -> Chart:
    """`yours` holds the settings to mark as those in use."""
    across, up = (Axis.of(sweep, name) for name in sweep.vary)

    def cell(setting: Mapping[str, Value]) -> Sequence[Any]:
        return [axis.index(setting.get(axis.parameter.name)) for axis in (across, up)]

    scores = np.full((len(up.values), len(across.values)), np.nan)
    words = np.full(scores.shape, "", dtype=object)
    for point in sweep.points:
        x, y = cell(point.setting)
        scores[y, x] = mean_of(point.result, "method", metric) if point.result else np.nan
        words[y, x] = sweep.describe(point.setting)
    heat = go.Heatmap(
        z=scores,
        text=words,
        colorscale=SHADES,
        reversescale=not METRICS[metric].higher_is_better,
        texttemplate="%{z:.3f}" if len(across.values) <= 12 and len(up.values) <= 12 else None,
        textfont={"color": INK, "size": 14},
        hovertemplate="%{text}: <b>%{z:.3f}</b><extra></extra>",
        hoverongaps=False,
        xgap=3,
        ygap=3,
        colorbar={"title": {"text": metric_title(metric), "side": "right"}, "thickness": 12, "outlinewidth": 0},
        colorbar_title_font_size=14,
    )
    drawn = figure(
        [heat],
        across.parameter.label,
        up.parameter.label,
        HEIGHT,
        xaxis=_cells(across),
        yaxis=_cells(up),
        showlegend=True,
    )
    if sweep.failed:
        x, y = zip(*(cell(point.setting) for point in sweep.failed), strict=True)
        drawn.add_scatter(x=x, y=y, text=[reason(point) for point in sweep.failed], **FAILED)
    if None not in (marked := cell(yours)):
        x, y = marked[0] + 0.48 * np.array([-1, 1, 1, -1, -1]), marked[1] + 0.48 * np.array([-1, -1, 1, 1, -1])
        line = {"color": VERMILION, "width": 3}
        drawn.add_scatter(x=x, y=y, name="Your setting", mode="lines", line=line, hoverinfo="skip", meta=SCREEN_ONLY)
    best = best_points(sweep, metric)
    if len(sweep.points) == sweep.size and best and len(best) < len(sweep.results):
        x, y = (np.array(places) for places in zip(*(cell(point.setting) for point in best), strict=True))
        star = {"symbol": "star", "size": 14, "color": "white", "line": {"color": INK, "width": 1}}
        drawn.add_scatter(
            x=x + 0.33, y=y + 0.3, name="Best (optimistic)", mode="markers", marker=star, hoverinfo="skip"
        )
        if close := [cell(point.setting) for point in like_best(sweep, metric) if point not in best]:
            ring = {**star, "symbol": "circle", "size": 8}
            drawn.add_scatter(x=np.array(close)[:, 0] + 0.33, y=np.array(close)[:, 1] + 0.3, marker=ring, **LIKE_BEST)
    caption = "The method's mean over the same splits. Darker is better; mind the scale, as the range may be small."
    title = f"{subject(sweep)}, by {across.words} and {up.words}"
    return Chart("settings", title, drawn, sweep.summary(), caption)
