"""Simulated data sets that fit in one picture. Each is a small function of a noise level, where 1 is the usual.

A scene gives its measurements, of which the first two are the picture's plane, and its labels.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from ..tasks import Task

POINTS = 240
PATIENTS, CELLS_EACH = 90, 4
FUNCTIONS = ("respiration", "DNA repair", "protein folding")

Drawn = tuple[np.ndarray, np.ndarray]


def _halves(count: int) -> np.ndarray:
    return np.arange(count) % 2


def _along(rng: Generator, count: int) -> np.ndarray:
    """Places from 0 to 1, spread so evenly that chance leaves no gap in a shape."""
    return (np.arange(count) + rng.random(count)) / count


def crescents(rng: Generator, noise: float, count: int = POINTS) -> Drawn:
    y, angle = _halves(count), np.pi * _along(rng, count)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    return np.where(y[:, None], [1, 0.4] - arc, arc) + rng.normal(0, 0.07 * noise, (count, 2)), y


def rings(rng: Generator, noise: float, count: int = POINTS) -> Drawn:
    y, angle = _halves(count), 2 * np.pi * _along(rng, count)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    return np.where(y[:, None], 0.45, 1) * circle + rng.normal(0, 0.05 * noise, (count, 2)), y


def continuum(rng: Generator, noise: float, count: int = POINTS) -> Drawn:
    """One cloud with no gap, in which one class shades into the other."""
    y = _halves(count)
    return y[:, None] * [1.0, 0.3] + rng.normal(0, 0.5 * noise, (count, 2)), y


def split_clumps(rng: Generator, noise: float, count: int = POINTS) -> Drawn:
    """Clumps that say nothing of the class: the border runs through each of them."""
    X = rng.normal(0, 0.12 * noise, (count, 2)) + np.outer(np.arange(count) % 4, [1, 0])
    return X, (X[:, 1] + rng.normal(0, 0.03 * noise, count) > 0).astype(int)


def _patients(shape: Callable[[Generator, float, int], Drawn]) -> Callable[[Generator, float], Drawn]:
    """Each point of `shape` becomes a patient, whose cells lie around it."""

    def draw(rng: Generator, noise: float) -> Drawn:
        centres, y = shape(rng, noise, PATIENTS)
        around = rng.normal(0, 0.09 * centres.std(), (PATIENTS, CELLS_EACH, 2))
        cells = centres[:, None] + around - around.mean(axis=1, keepdims=True)
        return cells.reshape(-1, 2), y.repeat(CELLS_EACH)

    return draw


def few_telling(rng: Generator, noise: float) -> Drawn:
    """Two genes tell the classes apart, and ten are noise."""
    y = _halves(POINTS)
    telling = y[:, None] * [1.0, 1.0] + rng.normal(0, 0.45 * noise, (POINTS, 2))
    return np.hstack([telling, rng.normal(0.5, 0.65, (POINTS, 10))]), y


def all_alike(rng: Generator, noise: float) -> Drawn:
    """Twelve genes that all repeat one signal."""
    y = _halves(POINTS)
    signal = y + rng.normal(0, 0.45 * noise, POINTS)
    return signal[:, None] + rng.normal(0, 0.12, (POINTS, 12)), y


def _modules(rng: Generator, noise: float) -> Drawn:
    """Four clumps of genes in two conditions, four more conditions that are noise, and each gene's clump."""
    clump = np.arange(POINTS) % 4
    centres = np.array([[0, 0], [0.1, 1], [1, 0.1], [1.1, 1.1]])[clump]
    return np.hstack([centres + rng.normal(0, 0.16 * noise, (POINTS, 2)), rng.normal(0, 0.08, (POINTS, 4))]), clump


def modules(rng: Generator, noise: float) -> Drawn:
    """The genes of a clump share their functions."""
    X, clump = _modules(rng, noise)
    return X, np.array([[1, 0, 0], [0, 1, 0], [0, 1, 1], [1, 0, 1]])[clump]


def scattered(rng: Generator, noise: float) -> Drawn:
    """The same clumps, with functions that ignore them."""
    return _modules(rng, noise)[0], (rng.random((POINTS, len(FUNCTIONS))) < 0.15).astype(int)


@dataclass(frozen=True)
class Scene:
    title: str
    draw: Callable[[Generator, float], Drawn]
    task: Task = "classes"
    unit: str = "cell"
    feature: str = "marker"
    labels: Sequence[str] = ("T cell", "NK cell")

    @property
    def roles(self) -> Mapping[str, Any]:
        names = {"bag" if self.task == "bags" else "id": self.unit}
        return {**names, "target": list(self.labels) if self.task == "multilabel" else ["class"]}

    def table(self, noise: float = 1.0, draw: int = 0) -> pd.DataFrame:
        """As a user might have saved it."""
        X, y = self.draw(np.random.default_rng(draw), noise)
        each = CELLS_EACH if self.task == "bags" else 1
        names = {self.unit: [f"{self.unit} {row // each + 1}" for row in range(len(X))]}
        labels = dict(zip(self.labels, y.T, strict=True)) if y.ndim == 2 else {"class": np.array(self.labels)[y]}
        features = {f"{self.feature} {letter}": column for letter, column in zip("ABCDEFGHIJKL", X.T, strict=False)}
        return pd.DataFrame(names | labels | features).round(3)


_PATIENTS: dict[str, Any] = {"task": "bags", "unit": "patient", "labels": ("healthy", "ill")}
_TUMOURS: dict[str, Any] = {"unit": "tumour", "feature": "gene", "labels": ("benign", "malignant")}
_GENES: dict[str, Any] = {"task": "multilabel", "unit": "gene", "feature": "condition", "labels": FUNCTIONS}

SCENES = {
    "sim-crescents": Scene("two cell types in crescents", crescents),
    "sim-rings": Scene("one cell type around another", rings),
    "sim-continuum": Scene("two cell types that overlap", continuum),
    "sim-clumps": Scene("clumps that mix two cell types", split_clumps),
    "sim-patients": Scene("patients in two chains", _patients(crescents), **_PATIENTS),
    "sim-patients-mixed": Scene("patients that overlap", _patients(continuum), **_PATIENTS),
    "sim-few-genes": Scene("two telling genes among twelve", few_telling, **_TUMOURS),
    "sim-alike-genes": Scene("twelve genes that say the same", all_alike, **_TUMOURS),
    "sim-modules": Scene("gene modules that share functions", modules, **_GENES),
    "sim-scattered": Scene("functions that ignore the modules", scattered, **_GENES),
}
