"""What the pictures of comparisons share: where a setting's values lie, and how things are named."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ....comparison.points import Point
from ....comparison.sweep import PER_CLASS, Sweep, in_order, shown
from ....errors import plain
from ....evaluation.metrics import METRICS
from ....methods import method_named
from ....methods.parameters import Parameter, Value
from ..style import VERMILION, literal

FAILED = {
    "name": "Failed",
    "mode": "markers",
    "marker": {"symbol": "x", "size": 12, "color": VERMILION},
    "hovertemplate": "%{text}",
}
LIKE_BEST = {"name": "Cannot be told from the best", "mode": "markers", "hoverinfo": "skip", "legendrank": 100}


@dataclass(frozen=True)
class Axis:
    """Where one setting's values lie along an axis."""

    parameter: Parameter
    values: list[Value]  # in order

    @classmethod
    def of(cls, sweep: Sweep, name: str) -> Self:
        return cls(sweep.parameter(name), in_order(sweep.parameter(name), sweep.vary[name]))

    def show(self, value: Value) -> str:
        return shown(self.parameter, value)

    @property
    def words(self) -> str:
        """The setting's name as it stands inside a sentence."""
        return self.parameter.label[0].lower() + self.parameter.label[1:]

    @property
    def worded(self) -> bool:
        return isinstance(self.values[0], str)

    @property
    def places(self) -> np.ndarray:
        return np.array([self.place(value) for value in self.values], dtype=float)

    def index(self, value: Value | None) -> float | None:
        """With the values one step apart. A number between two of them lies between them."""
        if value in self.values:
            return self.values.index(value)
        numbers = {tried: place for place, tried in enumerate(self.values) if not isinstance(tried, str)}
        if self.parameter.name == PER_CLASS:
            numbers.pop(0, None)  # all labels
        if isinstance(value, str | None) or not numbers or not min(numbers) < value < max(numbers):
            return None
        return float(np.interp(value, list(numbers), list(numbers.values())))

    def place(self, value: Value | None) -> float | None:
        """On the setting's own scale; None for a value outside those tried."""
        if self.worded or isinstance(value, str | None) or self.index(value) is None:
            return self.index(value)
        if self.parameter.name == "missing":  # what counts is how often the labels that are left were halved
            return -math.log2(1 - value)
        if self.parameter.name == PER_CLASS:  # all labels lie one doubling past the highest count
            return math.log2(value or 2 * max(1, *map(float, self.values)))
        lowest, highest = float(self.values[0]), float(self.values[-1])
        return math.log2(value) if lowest > 0 and highest >= 50 * lowest else value


def subject(sweep: Sweep) -> str:
    name = method_named(sweep.experiment.method).name
    return f"{name} on {sweep.results[0].data.name}" if sweep.results else name


def metric_title(metric: str) -> str:
    return f"{METRICS[metric].name} ({'higher' if METRICS[metric].higher_is_better else 'lower'} is better)"


def wrapped(text: str, width: int, lines: int) -> str:
    """Any text for a figure, in at most so many lines."""
    if lines == 1:
        return literal(text, width)
    parts = textwrap.wrap(text, width, break_long_words=width > 20)
    return "<br>".join(
        [*map(literal, parts[: lines - 1]), literal(" ".join(parts[lines - 1 :]), width + 4)]
    ).removesuffix("<br>")


def rows_axis(names: Sequence[str], bold: Sequence[bool] = ()) -> dict[str, Any]:
    """Names from the top down. A long one takes two lines."""
    ticks = [wrapped(name, 30, 2) for name in names]
    ticks = [f"<b>{tick}</b>" if any(bold[place : place + 1]) else tick for place, tick in enumerate(ticks)]
    places = {"tickvals": list(range(len(names))), "range": [len(names) - 0.4, -0.6]}
    return {**places, "ticktext": ticks, "showgrid": True, "fixedrange": True}


def like_best(sweep: Sweep, metric: str) -> list[Point]:
    """The points to mark, once no later one can change them. Only the main metric has intervals."""
    finished = len(sweep.points) == sweep.size and len(sweep.results) > 1
    return sweep.like_best if finished and metric == sweep.results[0].main_metric else []


def reason(point: Point) -> str:
    return wrapped(plain(point.error), 60, 8)
