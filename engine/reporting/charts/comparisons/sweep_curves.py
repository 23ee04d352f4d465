"""A sweep over one setting as curves, drawn as far as it has come."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ....comparison.conclusions import KEPT, labelled_samples, labels_needed, leads, mean_of
from ....comparison.sweep import PER_CLASS, Sweep
from ....evaluation.judging.words import hides_entries, metric_words, unit_of
from ....methods.parameters import Value
from ..style import GREY, SCREEN_ONLY, Chart, band, faint, figure, literal, look
from .axes import FAILED, LIKE_BEST, Axis, like_best, metric_title, reason, subject, wrapped

HEIGHT = 390
LABEL_TITLES = {"missing": "Training labels hidden", PER_CLASS: "Labels per class"}


def curve_chart(sweep: Sweep, metric: str, yours: Mapping[str, Value]) -> Chart:
    """`yours` holds the setting to mark as the one in use."""
    (name,) = sweep.vary
    axis, summary = Axis.of(sweep, name), sweep.summary()
    rows = summary[summary["metric"] == metric]
    drawn = figure(
        _lines(sweep, rows, axis),
        y=metric_title(metric),
        height=HEIGHT,
        xaxis=_xaxis(sweep, axis),
        yaxis2={"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True},
        showlegend=True,
        legend={"y": 1.07},
        hovermode="x unified",
    )
    if sweep.failed:
        x = [axis.place(point.setting[name]) for point in sweep.failed]
        drawn.add_scatter(x=x, y=[0.04] * len(x), yaxis="y2", text=[reason(point) for point in sweep.failed], **FAILED)
    if (place := axis.place(yours.get(name))) is not None:
        drawn.add_shape(
            type="line",
            x0=place,
            x1=place,
            y0=0,
            y1=1,
            yref="paper",
            line={"color": GREY, "width": 1.2},
            name=SCREEN_ONLY,
        )
        _note(drawn, "your setting", x=place, y=1, yref="paper", xanchor="center", name=SCREEN_ONLY)
    if marked := like_best(sweep, metric):
        x = [axis.place(point.setting[name]) + _aside(axis, 0, len(sweep.models)) for point in marked]  # type: ignore[operator]
        y = [mean_of(point.judged.result, "method", metric) for point in marked]
        ring = {"symbol": "circle-open", "size": 20, "color": look(sweep.experiment.method).colour, "line_width": 1.5}
        drawn.add_scatter(x=x, y=y, marker=ring, cliponaxis=False, **LIKE_BEST)

    caption = f"Means over the same splits; {'bars' if axis.worded else 'bands'} are one standard deviation."
    if not sweep.label_axis:
        if _far_off(rows):
            drawn.update_traces(visible="legendonly", meta=SCREEN_ONLY, selector={"legendgroup": "no-skill"})
            caption += " No-skill guessing lies far off: click it in the legend to see it."
        return Chart("setting", f"{subject(sweep)}, by {axis.words}", drawn, summary, caption)
    _mark_enough(drawn, sweep, metric, axis)
    caption += " A larger amount keeps the same labels and adds more. Each halving gets equal room."
    title = "as labels go missing" if name == "missing" else "by labels per class"
    return Chart("labels-needed", f"{subject(sweep)}, {title}", drawn, summary, caption)


def leads_chart(sweep: Sweep) -> Chart:
    """The gaps between the curves of a sweep over the labels, which the bands of the curves cannot judge."""
    (name,) = sweep.vary
    axis, first, table = Axis.of(sweep, name), sweep.results[0], leads(sweep)
    xaxis, models = _xaxis(sweep, axis), table["against"].unique()
    traces = []
    for number, model in enumerate(models):
        part, style = table[table["against"] == model], look(model)
        aside = (number - (len(models) - 1) / 2) * 0.012 * np.ptp(xaxis["range"])
        clear, filled = part["finding"].isin(["better", "worse"]), style.symbol.removesuffix("-open")
        traces.append(
            go.Scatter(
                x=np.array([axis.place(value) for value in part[name]]) + aside,
                y=part["lead"],
                name=f"Over {literal(sweep.models[model], 36)}",
                mode="markers",
                marker={**style.marker, "symbol": np.where(clear, filled, style.symbol).tolist()},
                error_y={"array": part["high"] - part["lead"], "arrayminus": part["lead"] - part["low"], "width": 0},
                text=[sweep.describe({name: value}) for value in part[name]],
                customdata=part[["low", "high"]],
                hovertemplate="%{text}: %{y:+.3f} (%{customdata[0]:+.3f} to %{customdata[1]:+.3f})",
            )
        )
    yaxis = {"zeroline": True, "zerolinecolor": GREY, "zerolinewidth": 2}
    drawn = figure(traces, y=f"Lead in {metric_words(first.main_metric)}", height=300, xaxis=xaxis, yaxis=yaxis)
    caption = (
        "Above zero the method is ahead. Bars are 95% intervals, paired on the same splits; a filled mark is clear "
        "of zero. Each amount is judged alone, so a single clear one among many can be chance."
    )
    return Chart("leads", "Does the method beat simpler learners?", drawn, table, caption)


def _far_off(rows: pd.DataFrame) -> bool:
    """Whether showing no-skill guessing would squeeze the other curves into under half of the height."""
    others = rows[rows["model"] != "no-skill"]
    reach = (others["mean"] + others["sd"]).max() - (others["mean"] - others["sd"]).min()
    return bool(reach > 0 and rows["mean"].max() - rows["mean"].min() > 2 * reach)


def _aside(axis: Axis, rank: int, models: int) -> float:
    """Over a word, the models stand side by side."""
    return (rank - (models - 1) / 2) * 0.4 / models if axis.worded else 0.0


def _lines(sweep: Sweep, rows: pd.DataFrame, axis: Axis) -> list[go.Scatter]:
    """Bands first and the method last, so that it lies on top."""
    models = sweep.models
    places, bands, lines = axis.places, list[go.Scatter](), list[go.Scatter]()
    for rank, (model, title) in enumerate(models.items()):
        part = rows[rows["model"] == model].set_index(axis.parameter.name).reindex(axis.values)
        there = part["mean"].notna().to_numpy()
        x, mean, sd = places[there], part["mean"].to_numpy(float)[there], part["sd"].to_numpy(float)[there]
        style, leading = look(model, sweep.experiment.method), model == "method"
        line = go.Scatter(
            x=x + _aside(axis, rank, len(models)),
            y=mean,
            name=literal(title, 40),
            legendgroup=model,
            legendrank=rank + 1,
            mode="markers" if axis.worded else "lines+markers",
            line={**style.line, "width": 3.5 if leading else 2},
            marker={**style.marker, "size": 10 if leading else 7},
            error_y={"array": sd, "visible": axis.worded, "width": 0},
            text=[f"{axis.parameter.label}: {axis.show(value)}" for value in part.index[there]],
            customdata=sd,
            hovertemplate="<b>%{y:.3f}</b> ± %{customdata:.3f}",
        )
        lines.insert(0, line)
        if not axis.worded:
            top = np.inf if rows["mean"].max() > 1 else 1  # a score cannot leave its scale
            low, high = np.where(mean < 0, mean - sd, np.maximum(mean - sd, 0)), np.minimum(mean + sd, top)
            shade = band(x, low, high, style.colour, legendgroup=model)
            bands.append(shade.update(fillcolor=faint(style.colour, 0.2 if leading else 0.09)))
    return [*bands, *lines]


def _xaxis(sweep: Sweep, axis: Axis) -> dict[str, Any]:
    """A tick per value tried, as far as they have room. Amounts of labels also say how many samples those are."""
    name, title, places = axis.parameter.name, axis.parameter.label, axis.places
    results = {point.setting[name]: point.result for point in sweep.points}
    ticks: dict[float, str] = {}
    for value, place in zip(axis.values, places, strict=True):
        if not ticks or place - max(ticks) > 0.1 * np.ptp(places):
            ticks[place] = wrapped(axis.show(value), 14, 3)
            result = results.get(value)
            if sweep.label_axis and result and not (name == "missing" and hides_entries(result)):
                ticks[place] = f"<b>{ticks[place]}</b><br>{labelled_samples(result):,}"
                title = f"<b>{LABEL_TITLES[name]}</b>, and labelled {unit_of(result)} in all"
    margin = 0.5 if axis.worded else 0.04 * np.ptp(places) or 0.5
    return {
        "title": {"text": title},
        "range": [places[0] - margin, places[-1] + margin],
        "tickvals": list(ticks),
        "ticktext": list(ticks.values()),
        "tickangle": 0,
        "unifiedhovertitle": {"text": "%{text}"},
        "showgrid": False,
        "showline": True,
    }


def _note(drawn: go.Figure, text: str, **place: Any) -> None:
    drawn.add_annotation({"text": text, "showarrow": False, "yanchor": "bottom", "font": {"size": 13}, **place})


def _mark_enough(drawn: go.Figure, sweep: Sweep, metric: str, axis: Axis) -> None:
    """The level that keeps the gain, and the amounts that reach it, once no later point can move their end."""
    if len(sweep.points) < sweep.size or (needed := labels_needed(sweep, metric)).level is None:
        return
    (left, right), colour = drawn.layout.xaxis.range, look(sweep.experiment.method).colour
    line = {"color": colour, "width": 1.2, "dash": "dot"}
    drawn.add_shape(type="line", x0=left, x1=right, y0=needed.level, y1=needed.level, line=line, layer="below")
    # The most labels lie at the left end for shares hidden, and at the right for labels per class.
    start, most = (left, axis.places[0]) if sweep.label_axis == "missing" else (right, axis.places[-1])
    edge, side = (right, "right") if start == left else (left, "left")
    _note(drawn, f"{KEPT:.0%} of the full gain", x=edge, y=needed.level, xanchor=side)
    if (end := axis.place(needed.value)) is not None and end != most:
        shade = {"fillcolor": faint(colour, 0.09), "line": {"width": 0}, "layer": "below"}
        drawn.add_shape(type="rect", x0=start, x1=end, y0=0, y1=1, yref="paper", **shade)
        words = "<b>enough labels</b>" if abs(end - start) > 0.14 * (right - left) else "<b>enough</b>"
        _note(drawn, words, x=(start + end) / 2, y=0, yref="paper", xanchor="center")
        heights = np.concatenate([trace.y for trace in drawn.data if trace.yaxis != "y2"])
        drawn.update_yaxes(autorangeoptions_include=heights.min() - 0.14 * np.ptp(heights), selector=0)  # room for it
