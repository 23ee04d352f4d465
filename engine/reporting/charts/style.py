"""One look for every figure: in the dashboard, light or dark, in a saved SVG and in the report."""

import html
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.io.json import to_json_plotly

from ...methods import METHODS

# After Okabe and Ito's colour-blind-safe set, at a lightness that shows on white and on near-black.
BLUE, GREEN, INDIGO, SKY, VERMILION = "#2B7FD4", "#009E73", "#8570E0", "#2FA8D5", "#D55E00"
ORANGE, PINK, OLIVE, GREY = "#E08A00", "#CC79A7", "#999933", "#868E99"
PALETTE = (BLUE, ORANGE, GREEN, PINK, INDIGO, VERMILION, SKY, OLIVE)
OWN_COLOURS = ("#1B9E9E", "#C2549D", "#B8860B", "#6C7FA8", "#E0685C")  # no model of ours has these
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "star", "triangle-down", "hexagon")
SHADES = [[0.0, "#EAF2FB"], [1.0, "#4A96E0"]]  # for heat maps; dark text is legible on all of it
GRID = "rgba(134,142,153,0.22)"
# Plotly lays a figure out again for each margin that it has to widen. Figures that follow a slider start wide enough.
ROOMY = {"l": 68, "r": 28, "t": 10, "b": 54}
# As a trace's `meta`, or a shape's or annotation's `name`, it keeps that part out of saved figures.
SCREEN_ONLY = "screen-only"

_AXIS = {
    "gridcolor": GRID,
    "linecolor": GREY,
    "zeroline": False,
    "automargin": True,
    "ticks": "",
    "ticklabelstandoff": 5,
    "title": {"standoff": 8, "font": {"size": 14}},
}
# It names no colour for text or background: the dashboard's style sheet swaps Plotly's defaults for its theme's.
TEMPLATE = {
    "layout": {
        "font": {"family": '"Source Sans", "Source Sans Pro", system-ui, sans-serif', "size": 14},
        "colorway": PALETTE,
        "colorscale": {"sequential": SHADES},
        # Long names lean to the left, where there is room. By default Plotly drops one that crosses the edge.
        "xaxis": {**_AXIS, "autotickangles": [0, -35, -90], "ticklabeloverflow": "allow"},
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "hoverlabel": {"namelength": -1},
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": GREY, "activecolor": BLUE, "orientation": "v"},
    }
}


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure with what belongs to it. `title` and `caption` are plain text: whoever shows them escapes them."""

    key: str  # also the name of its saved files
    title: str
    drawing: go.Figure | dict[str, Any]  # the latter from `quick_figure`
    numbers: pd.DataFrame
    caption: str

    @cached_property
    def figure(self) -> go.Figure:
        return go.Figure(self.drawing, _validate=False) if isinstance(self.drawing, dict) else self.drawing

    @cached_property
    def json(self) -> str:
        """The figure as plotly.js reads it. It is written once, from `drawing`."""
        return to_json_plotly(self.drawing) if isinstance(self.drawing, dict) else self.drawing.to_json(validate=False)


@dataclass(frozen=True)
class Look:
    """How one model is drawn. Dash and symbol repeat what the colour says."""

    colour: str
    dash: str
    symbol: str

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "dash": self.dash, "width": 2.5}

    @property
    def marker(self) -> dict[str, Any]:
        return {"color": self.colour, "symbol": self.symbol, "size": 9}


def nth_look(number: int) -> Look:
    """For series that are not models, such as runs or classes."""
    return Look(PALETTE[number % len(PALETTE)], DASHES[number % len(DASHES)], SYMBOLS[number % len(SYMBOLS)])


def _looks() -> dict[str, Look]:
    looks = {
        "labelled-only": Look(ORANGE, "dash", "square-open"),
        "linear": Look("#A9744F", "longdashdot", "triangle-up-open"),
        "batch": Look("#D1495B", "dot", "hourglass"),
        "standard": Look(PINK, "dashdot", "diamond-open"),
        "no-skill": Look(GREY, "dot", "x"),
        "degree": Look(OLIVE, "longdash", "cross"),
        "random-forest": Look("#5B8C3E", "longdash", "pentagon-open"),
        "gradient-boosting": Look("#8C6BB1", "dashdot", "bowtie-open"),
    }
    colours = (BLUE, GREEN, INDIGO, SKY, VERMILION, "#B052C0")
    rivals = 0
    for number, method in enumerate(METHODS.values()):
        looks[method.key] = Look(colours[number % len(colours)], "solid", SYMBOLS[number % len(SYMBOLS)])
        free = [colour for colour in (*colours, OLIVE) if colour != looks[method.key].colour]
        for rival in method.rivals:
            symbol = SYMBOLS[rivals % len(SYMBOLS)] + "-open-dot"
            looks[rival.key] = Look(free[rivals % len(free)], DASHES[1 + rivals % 4], symbol)
            rivals += 1
    return looks


_LOOKS = _looks()


def look(model: str, method: str = "") -> Look:
    """The look of a baseline, a rival or a method, by key.

    A result calls its own method "method": pass `result.experiment.method` too, so that it looks the same
    as where it stands beside other methods.
    """
    key = method if model == "method" else model
    if key in _LOOKS:
        return _LOOKS[key]
    # A user's model: its name decides, so that it looks the same in every figure.
    number = zlib.crc32(key.encode())
    return Look(OWN_COLOURS[number % len(OWN_COLOURS)], "2px,2px,8px,2px", SYMBOLS[number % len(SYMBOLS)] + "-dot")


def literal(text: object, limit: int | None = None) -> str:
    """Users' text for a figure, which would otherwise read it as HTML; cut to `limit` characters."""
    whole = str(text)
    shown = whole if limit is None or len(whole) <= limit else whole[: limit - 1] + "…"
    return html.escape(shown, quote=False).replace("%{", "%&#123;")


def named_axis(names: Sequence[object], limit: int = 28) -> dict[str, Any]:
    """An axis that shows `names` at 0, 1, 2…, so that numeric IDs and names that are cut alike stay apart."""
    axis = {"tickvals": list(range(len(names))), "ticktext": [literal(n, limit) for n in names], "showgrid": False}
    # These aliases match no label. They carry the names that were cut, for a saved figure that has room for them.
    whole = {f"whole {place}": literal(name, 70) for place, name in enumerate(names) if len(str(name)) > limit}
    return {**axis, "labelalias": whole} if whole else axis


def faint(colour: str, opacity: float = 0.16) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def band(x: Any, low: Any, high: Any, colour: str, **options: Any) -> go.Scatter:
    """The shaded area between two curves."""
    return go.Scatter(quick_band(x, low, high, colour), **options)


def quick_band(x: Any, low: Any, high: Any, colour: str) -> dict[str, Any]:
    x, low, high = np.asarray(x), np.asarray(low), np.asarray(high)
    outline = {"x": np.r_[x, x[::-1]].tolist(), "y": np.r_[high, low[::-1]].tolist()}
    shade = {"mode": "none", "fill": "toself", "fillcolor": faint(colour), "hoverinfo": "skip", "showlegend": False}
    return {"type": "scatter", **outline, **shade}


def step_axis(steps: pd.Series | np.ndarray) -> dict[str, Any]:
    if (steps % 1 != 0).any():
        return {"tickformat": ".0%"}
    return {"showgrid": False, **({"dtick": 1} if steps.max() <= 12 else {})}


def score_axis(traces: Sequence[Any]) -> dict[str, Any]:
    """A range for scores that are all equal: Plotly would draw an accuracy of 1 on an axis from 0 to 2."""
    values = np.concatenate([np.zeros(0), *(np.asarray(trace["y"], float) for trace in traces)])
    values = values[np.isfinite(values)]
    return {"range": [values[0] - 0.1, values[0] + 0.02]} if len(values) and np.ptp(values) < 1e-9 else {}


def figure(traces: Sequence[Any] = (), x: str = "", y: str = "", height: int = 340, **layout: Any) -> go.Figure:
    """Start every figure here. `x` and `y` title the axes; `layout` is Plotly's own."""
    layout["xaxis"] = {"title": {"text": x}, **layout.get("xaxis", {})}
    layout["yaxis"] = {"title": {"text": y}, **layout.get("yaxis", {})}
    margin = {"l": 10, "r": 28, "t": 10, "b": 10}
    return go.Figure(list(traces), {"template": TEMPLATE, "height": height, "margin": margin, **layout})


def quick_figure(traces: Sequence[dict[str, Any]], **layout: Any) -> dict[str, Any]:
    """For a figure that a slider waits for: plain lists and dictionaries, exactly as plotly.js reads them.

    Plotly's checks would take most of its time, so the tests make them.
    """
    return {"data": list(traces), "layout": {"template": TEMPLATE, **layout}}


def toolbar(name: str) -> dict[str, Any]:
    """Plotly's configuration: a small toolbar whose camera saves `name`.svg."""
    return {
        "displaylogo": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": {"format": "svg", "filename": name},
    }
