"""An exploration: each setting's share of the variation, its curve, and every combination as a line."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ....comparison.importance import Effect, position
from ....comparison.sweep import Sweep, vary_text
from ....evaluation.judging.words import metric_words
from ....evaluation.metrics import METRICS
from ....methods.parameters import Parameter
from ...tables import sweep_table
from ..style import GREY, Chart, faint, figure, look
from .axes import rows_axis, wrapped

SHOWN = 4  # settings with a curve and an axis, unless more matter or all are asked for
PANEL, GAP = 120, 100  # pixels: a curve's height, and the room for its ticks and the next one's title
PALE = "#C9CED6"


def leading(sweep: Sweep, everything: bool) -> list[Effect]:
    return [effect for place, effect in enumerate(sweep.effects) if everything or effect.matters or place < SHOWN]


def shares_chart(sweep: Sweep) -> Chart:
    effects, colour = sweep.effects, look(sweep.experiment.method).colour
    traces = [
        go.Bar(
            x=[effect.share for effect in effects if effect.matters == matters],
            y=[place for place, effect in enumerate(effects) if effect.matters == matters],
            name=name,
            orientation="h",
            width=0.6,
            marker={"color": colour if matters else faint(GREY, 0.45)},
            texttemplate="%{x:.0%}",
            textposition="outside",
            constraintext="none",
            cliponaxis=False,
            hovertemplate="%{x:.0%}",
        )
        for matters, name in ((True, "Matters"), (False, "Could be chance"))
    ]
    drawn = figure(
        traces,
        "Share of the variation",
        height=32 * len(effects) + 100,
        xaxis={
            "tickformat": ".0%",
            "range": [0, max(1.2 * effects[0].share, 0.3)],
            "fixedrange": True,
            "nticks": 4,
            "tickangle": 0,
        },
        yaxis={**rows_axis([sweep.parameter(effect.setting).label for effect in effects]), "showgrid": False},
        barmode="overlay",
        showlegend=True,
        legend={"x": 1, "xanchor": "right"},
    )
    caption = (
        f"How much of the variation in {metric_words(sweep.results[0].main_metric)} each setting explains by itself, "
        "over the whole of its slider."
    )
    return Chart("importance", "Which settings matter", drawn, sweep.importance(), caption)


def _ticks(parameter: Parameter, room: int, lines: int) -> dict[str, Any]:
    """Every word, and a few of the numbers. Words that `room` letters a line would cut go by their short names."""
    places = np.linspace(0, len(parameter.stops) - 1, 4) if parameter.stops else ()
    numbers = list(dict.fromkeys(parameter.stops[round(place)] for place in places))[bool(parameter.words) :]
    broken = [textwrap.wrap(words, room, break_long_words=False) for words in parameter.words.values()]
    fit = all(len(parts) <= lines and max(map(len, parts)) <= room for parts in broken)
    words = ["<br>".join(parts) for parts in broken] if fit else list(parameter.words)
    return {
        "tickvals": [position(parameter, value) for value in (*parameter.words, *numbers)],
        "ticktext": [*words, *map(parameter.show, numbers)],
    }


def _places(sweep: Sweep, setting: str) -> np.ndarray:
    """Each point's position on a slider, nudged so that equal values show as several, and can be clicked apart."""
    parameter, number = sweep.parameter(setting), {point: place for place, point in enumerate(sweep.points)}
    nudges = np.random.default_rng(list(sweep.vary).index(setting)).uniform(-0.15, 0.15, sweep.size)
    return np.array([position(parameter, point.setting[setting]) + nudges[number[point]] for point in sweep.scored])


def _scores(sweep: Sweep) -> np.ndarray:
    return np.array([point.judged.result.per_split("method").mean() for point in sweep.scored])


def curves_chart(sweep: Sweep, effects: Sequence[Effect]) -> Chart:
    scores, rows = _scores(sweep), math.ceil(len(effects) / 2)
    height, margin = rows * (PANEL + GAP) - GAP, 0.08 * np.ptp(scores) or 0.05
    scale = {"range": [scores.min() - margin, scores.max() + margin], "nticks": 4, "fixedrange": True}
    traces, titles, numbers = [], [], []
    axes: dict[str, Any] = {}
    for place, effect in enumerate(effects):
        parameter, (row, column), n = sweep.parameter(effect.setting), divmod(place, 2), place + 1 if place else ""
        top, left = 1 - row * (PANEL + GAP) / height, 0.53 * column
        axes[f"xaxis{n}"] = {
            **_ticks(parameter, 30 // min(max(len(parameter.words), 1), 5), 4),
            **{"domain": [left, left + 0.47], "anchor": f"y{n}", "range": [-0.5, len(parameter.options) - 0.5]},
            **{"tickfont": {"size": 11}, "showgrid": False, "showline": True, "fixedrange": True},
        }
        domain = [max(top - PANEL / height, 0), top]
        axes[f"yaxis{n}"] = {**scale, "domain": domain, "anchor": f"x{n}", "showticklabels": not column}
        title = f"<b>{parameter.label}</b>" if effect.matters else parameter.label
        at = {"x": left, "y": top, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        titles.append({**at, "text": title, "showarrow": False})
        colour = look(sweep.experiment.method).colour if effect.matters else GREY
        traces += _panel(sweep, effect, scores, colour, {"xaxis": f"x{n}", "yaxis": f"y{n}"})
        numbers += [(effect.setting, value, score) for value, score in effect.curve.items()]
    metric = METRICS[sweep.results[0].main_metric].name
    at = {"x": 0, "y": 0.5, "xref": "paper", "yref": "paper", "xanchor": "right", "xshift": -40}
    titles.append({**at, "text": metric, "textangle": -90, "showarrow": False})
    margins = {"l": 66, "r": 10, "t": 26, "b": 66}
    drawn = figure(traces, height=height + 92, annotations=titles, showlegend=False, margin=margins, **axes)
    caption = "Each dot is one combination tried. The curve is the score on average over the other settings."
    table = pd.DataFrame(numbers, columns=["setting", "value", sweep.results[0].main_metric])
    return Chart("effects", "What each setting does", drawn, table, caption)


def _panel(sweep: Sweep, effect: Effect, scores: np.ndarray, colour: str, axes: dict[str, str]) -> list[go.Scatter]:
    parameter = sweep.parameter(effect.setting)
    dots = {"color": faint(GREY, 0.5), "size": 5}
    traces = [
        go.Scatter(x=_places(sweep, effect.setting), y=scores, mode="markers", marker=dots, hoverinfo="skip", **axes)
    ]
    for words in (False, True):
        values = sorted((v for v in effect.curve if isinstance(v, str) == words), key=lambda v: position(parameter, v))
        traces.append(
            go.Scatter(
                x=[position(parameter, value) for value in values],
                y=np.clip([effect.curve[value] for value in values], scores.min(), scores.max()),
                text=[parameter.show(value) for value in values],
                mode="markers" if words else "lines",
                line={"color": colour, "width": 3},
                marker={"symbol": "line-ew", "size": 24, "line": {"color": colour, "width": 3}},
                hovertemplate="%{text}: %{y:.3f}<extra></extra>",
                **axes,
            )
        )
    return traces


def lines_chart(sweep: Sweep, effects: Sequence[Effect]) -> Chart:
    """Parallel coordinates. A line's `customdata` is its whole setting, written as a sweep is."""
    scores, narrow = _scores(sweep), len(effects) > 6
    dimensions = []
    for effect in effects[::-1]:  # the setting that matters most stands beside the score
        parameter = sweep.parameter(effect.setting)
        dimensions.append(
            {
                "label": wrapped(parameter.label, 11, 4),
                "values": _places(sweep, effect.setting),
                "range": [-0.25, len(parameter.options) - 0.75],
                **_ticks(parameter, 10, 1),
            }
        )
    metric = wrapped(METRICS[sweep.results[0].main_metric].name, 10, 4)
    ends = [scores.min() - 0.005, scores.max() + 0.005]
    dimensions.append({"label": f"<b>{metric}</b>", "values": scores, "range": ends, "tickformat": ".2f"})
    colours = [[0, PALE], [0.4, PALE], [1, look(sweep.experiment.method).colour]]
    lines = go.Parcoords(
        dimensions=dimensions,
        line={"color": pd.Series(scores).rank(pct=True), "colorscale": colours, "cmin": 0, "cmax": 1},
        customdata=[vary_text({name: [value] for name, value in point.setting.items()}) for point in sweep.scored],
        labelside="bottom",
        labelfont={"size": 12 if narrow else 13},
        tickfont={"size": 12},
        rangefont={"size": 1, "color": "rgba(0,0,0,0)"},  # they repeat the ticks
        unselected={"line": {"color": GREY, "opacity": 0.08}},
    )
    drawn = figure(
        [lines], height=400, margin={"l": 76, "r": 44, "t": 14, "b": 84}, meta={"narrowest": 78 * len(dimensions)}
    )
    caption = (
        "Each line is one combination; the stronger its colour, the better. Drag along an axis to keep only "
        "some lines, and click a line to put all its settings in the sidebar."
    )
    return Chart("combinations", "Every combination tried", drawn, sweep_table(sweep), caption)
