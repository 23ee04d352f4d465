"""Which settings matter: settings spread over all sliders, and an additive model of their scores.

    score ≈ mean + f₁(setting 1) + f₂(setting 2) + …

Each f is a cubic along its slider, with a level of its own for each word. Two kinds of chance can fake an effect: the
scatter that the other settings leave, and the samples that happened to be tested. A setting must outdo both.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtrc

from ..evaluation.judging.intervals import Difference, lead
from ..methods.parameters import Parameter, Value
from .points import Point

ALPHA = 0.05
DEGREE = 3  # enough for a peak, or for a rise that levels off
FEWEST = 12  # points; with fewer, no setting is said to matter


@dataclass(frozen=True)
class Effect:
    setting: str
    share: float  # of the variance of the score, less what chance alone would explain
    matters: bool
    curve: Mapping[Value, float]  # the score at each value tried, averaged over the other settings
    gap: Difference  # between the top of that curve and its bottom


def spread(parameters: Sequence[Parameter], count: int, seed: int) -> list[dict[str, Value]]:
    """A Latin hypercube: each slider's positions come equally often, and no two sliders move together."""
    from scipy.stats import qmc

    shares = qmc.LatinHypercube(len(parameters), optimization="random-cd", rng=seed).random(count)
    return [
        {p.name: p.options[int(u * len(p.options))] for p, u in zip(parameters, row, strict=True)} for row in shares
    ]


def position(parameter: Parameter, value: Value) -> float:
    """Along the slider, on which its words and stops lie one step apart."""
    if isinstance(value, str):
        return list(parameter.words).index(value)
    return len(parameter.words) + float(np.interp(value, parameter.stops, range(len(parameter.stops))))


def _basis(parameter: Parameter, values: Sequence[Value]) -> np.ndarray:
    """Points by orthonormal, centred columns that span the curves which this setting may have."""
    is_number = np.array([not isinstance(value, str) for value in values])
    along = np.array([position(parameter, value) for value in values]) / len(parameter.options)
    powers = np.vander(along, DEGREE + 1) * is_number[:, None]
    columns = np.column_stack([powers, *([value == word for value in values] for word in parameter.words)])
    left, sizes, _ = np.linalg.svd(columns - columns.mean(axis=0), full_matrices=False)
    return left[:, sizes > 1e-9]


@dataclass(frozen=True)
class _Test:
    """What one setting explains beyond some others."""

    explained: float  # sum of squares, less its expectation under chance
    p: float
    smoother: np.ndarray  # points by points: times the scores, it gives this setting's f at each point


def _test(own: np.ndarray, others: list[np.ndarray], y: np.ndarray) -> _Test:
    """The partial F-test, for centred scores `y`."""
    rest = np.column_stack([np.ones(len(y)), *others])
    new = own - rest @ np.linalg.lstsq(rest, own)[0]
    solve, added = np.linalg.pinv(new, rtol=1e-9), np.linalg.matrix_rank(new, 1e-9) if new.size else 0
    freedom = len(y) - np.linalg.matrix_rank(rest) - added
    if not added or freedom < 2 or y @ y < 1e-18:
        return _Test(0.0, 1.0, np.zeros((len(y), len(y))))
    left = y - rest @ np.linalg.lstsq(rest, y)[0]
    gained = float(np.sum((new @ (solve @ y)) ** 2))
    scatter = max((left @ left - gained) / freedom, 1e-12 * (y @ y))
    return _Test(gained - added * scatter, float(fdtrc(added, freedom, gained / added / scatter)), own @ solve)


def _strong(bases: Mapping[str, np.ndarray], y: np.ndarray) -> list[str]:
    """The settings to allow for when judging each other one, by forward selection. A large effect hides small ones."""
    chosen: list[str] = []
    while rest := [name for name in bases if name not in chosen]:
        p, name = min((_test(bases[name], [bases[other] for other in chosen], y).p, name) for name in rest)
        if p > ALPHA or sum(bases[each].shape[1] for each in (*chosen, name)) > len(y) / 2:
            break
        chosen.append(name)
    return chosen


def effects(parameters: Sequence[Parameter], points: Sequence[Point]) -> list[Effect]:
    """The largest first. All `points` have results, on the same splits."""
    first = points[0].judged
    by_sample = np.array([point.judged.scores.values for point in points])
    means = np.array([point.judged.result.per_split("method").mean() for point in points])
    y, values = means - means.mean(), {p.name: [point.setting[p.name] for point in points] for p in parameters}
    bases = {p.name: _basis(p, values[p.name]) for p in parameters}
    strong = _strong(bases, y)
    # Top and bottom are picked from all pairs of levels of all settings.
    pairs = max(sum(math.comb(basis.shape[1] + 1, 2) for basis in bases.values()), 1)
    found = []
    for name, basis in bases.items():
        test = _test(basis, [bases[other] for other in strong if other != name], y)
        curve = test.smoother @ y
        contrast = (test.smoother[curve.argmax()] - test.smoother[curve.argmin()]) @ by_sample
        gap = lead(first.result, replace(first.scores, values=contrast), pairs)
        matters = len(points) >= FEWEST and test.p < ALPHA / len(bases) and gap.finding == "better"
        share = max(test.explained, 0) / max(y @ y, 1e-18)
        found.append(
            Effect(name, float(share), matters, dict(zip(values[name], means.mean() + curve, strict=True)), gap)
        )
    total = max(sum(effect.share for effect in found), 1)  # the draws are not quite orthogonal
    return sorted((replace(effect, share=effect.share / total) for effect in found), key=lambda e: -e.share)
