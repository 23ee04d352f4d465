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
PATIENTS, CELLS_EACH = 96, 4
FUNCTIONS = ("DNA repair", "respiration", "protein folding")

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
    y = (np.arange(count) % 3 == 0).astype(int)  # the inner ring is half as long
    angle = np.zeros(count)
    for ring in (0, 1):
        angle[y == ring] = 2 * np.pi * _along(rng, (y == ring).sum())
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    return np.where(y[:, None], 0.5, 1) * circle + rng.normal(0, 0.05 * noise, (count, 2)), y


def split_clumps(rng: Generator, noise: float, count: int = POINTS) -> Drawn:
    """Three batches that say nothing of the class: the border runs through each of them."""
    X = rng.normal(0, 0.2 * noise, (count, 2)) + (np.arange(count) % 3)[:, None]
    return X, (X[:, 1] > X[:, 0]).astype(int)


def islands(rng: Generator, noise: float, count: int = POINTS) -> Drawn:
    """Twelve tight clumps, with one class on the left and the other on the right."""
    column, row = np.divmod(np.arange(count) % 12, 3)
    centres = np.column_stack([column + 0.7 * (column > 1) + 0.25 * (row == 1), row + 0.3 * (column % 2)])
    return centres + rng.normal(0, 0.11 * noise, (count, 2)), (column > 1).astype(int)


def _patients(shape: Callable[[Generator, float, int], Drawn], spread: float) -> Callable[[Generator, float], Drawn]:
    """Each point of `shape` becomes a patient, whose cells lie around it."""

    def draw(rng: Generator, noise: float) -> Drawn:
        centres, y = shape(rng, spread * noise, PATIENTS)
        around = rng.normal(0, 0.035 * centres.std(axis=0), (PATIENTS, CELLS_EACH, 2))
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
    return np.hstack([centres + rng.normal(0, 0.16 * noise, (POINTS, 2)), rng.normal(0, 0.24, (POINTS, 4))]), clump


def modules(rng: Generator, noise: float) -> Drawn:
    """The genes of a clump share their functions."""
    X, clump = _modules(rng, noise)
    return X, np.array([[0, 0, 0], [0, 1, 1], [1, 1, 0], [1, 0, 1]])[clump]


def scattered(rng: Generator, noise: float) -> Drawn:
    """The same clumps, with functions that ignore them."""
    return _modules(rng, noise)[0], (rng.random((POINTS, len(FUNCTIONS))) < 0.12).astype(int)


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
    "sim-clumps": Scene("batches that mix two cell types", split_clumps),
    "sim-patients": Scene("patients in two rings", _patients(rings, 0.6), **_PATIENTS),
    "sim-islands": Scene("patients in separate clumps", _patients(islands, 1.2), **_PATIENTS),
    "sim-few-genes": Scene("two telling genes among twelve", few_telling, **_TUMOURS),
    "sim-alike-genes": Scene("twelve genes that say the same", all_alike, **_TUMOURS),
    "sim-modules": Scene("gene modules that share functions", modules, **_GENES),
    "sim-scattered": Scene("functions that ignore the modules", scattered, **_GENES),
}
