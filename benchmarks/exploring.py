"""Whether an exploration finds the settings that matter, and what it costs: `python -m benchmarks.exploring`."""

import dataclasses
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import metrics

from engine import Dataset, Experiment, cache, load, run, sweep
from engine.comparison.sweep import Sweep
from engine.evaluation.metrics import score
from engine.methods import METHODS
from engine.methods.base import Estimator
from engine.methods.parameters import SHARES, setting

from .measuring import hardware, names_asked

SEEDS, POINTS = 20, 60


@dataclass(eq=False, repr=False, kw_only=True)
class Planted(Estimator):
    """The first feature holds the class, and the others are noise. Two settings say how much of the first is used.

    The idle ones change which samples come out right, but not how many: they turn the noise smoothly, so that they do
    have an effect on any one set of test samples, and they reseed some more of it.
    """

    rise: float = setting(0.5, "Rise", "More is better.", SHARES)
    peak: float = setting(0.5, "Peak", "The middle is best.", SHARES)
    a: float = setting(0.5, "a", "Idle.", SHARES)
    b: float = setting(0.5, "b", "Idle.", SHARES)
    c: int = setting(3, "c", "Idle.", range(1, 8))
    d: str = setting("x", "d", "Idle.", words={"x": "x", "y": "y", "z": "z"})
    e: str = setting("x", "e", "Idle.", words={"x": "x", "y": "y"})
    live: bool = True  # without it, the first two are idle too

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        self.centre_, self.scale_ = X.mean(axis=0), X.std(axis=0)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        X = (X - self.centre_) / self.scale_
        turns = [self.rise, self.peak, self.a, self.b, self.c / 7, "xyz".index(self.d) / 2, "xy".index(self.e)]
        angles = np.pi / 2 * np.array(turns)
        noise = X[:, 1:15] @ np.r_[np.cos(angles), np.sin(angles)] / np.sqrt(7)
        noise += 0.5 * np.random.default_rng(zlib.crc32(repr(turns).encode())).normal(size=len(X))
        weight = (0.3 + 1.2 * self.rise) * (1.2 - 3 * (self.peak - 0.5) ** 2) if self.live else 0.8
        second = expit(weight * X[:, 0] + noise)
        return np.column_stack([1 - second, second])


@dataclass(eq=False, repr=False, kw_only=True)
class Idle(Planted):
    live: bool = False


@contextmanager
def registered(estimator: type[Planted]) -> Iterator[str]:
    like = next(method for method in METHODS.values() if method.tasks[0] == "classes")
    METHODS["planted"] = dataclasses.replace(
        like, key="planted", name="Planted", estimator=estimator, rivals=(), labelled_only={}
    )
    try:
        yield "planted"
    finally:
        del METHODS["planted"]


def explored(seed: int, points: int = POINTS, repeats: int = 5) -> Sweep:
    """A fresh data set of 200 samples for each seed. An estimator must be `registered`."""
    rng, classes = np.random.default_rng(seed), np.arange(200) % 2
    X = rng.normal(size=(200, 15))
    X[:, 0] += 3 * classes
    names = tuple(f"s{i}" for i in range(200)), tuple(f"f{i}" for i in range(15)), ("no", "yes")
    data = Dataset("planted", "classes", X, np.eye(2)[classes], *names)
    return sweep(data, Experiment("planted", seed=seed, repeats=repeats), explore=points, jobs=1)


def recovery() -> None:
    with registered(Planted):
        found = [explored(seed).effects for seed in range(SEEDS)]
    first = sum({effect.setting for effect in effects[:2]} == {"rise", "peak"} for effects in found)
    named = sum({effect.setting for effect in effects if effect.matters} == {"rise", "peak"} for effects in found)
    print(f"Of {SEEDS} seeds, the two that matter come first in {first}, and exactly they are named in {named}.")


def false_alarms() -> None:
    with registered(Idle):
        sweeps = [explored(seed) for seed in range(SEEDS)]
        claimed = sum(any(effect.matters for effect in found.effects) for found in sweeps)
        beaten = sum(any(found.lead(p, found.points[0]).finding == "better" for p in found.scored) for found in sweeps)
    print(f"With none that matters, of {SEEDS} seeds one is named in {claimed}, and the preset is beaten in {beaten}.")


def speed() -> None:
    data, experiment = load("golub"), Experiment("dawha")
    run(data, experiment.changed({"repeats": 1}))  # imports
    cache.clear()
    start = time.process_time()
    found = sweep(data, experiment, explore=POINTS, jobs=1)
    found.importance()
    together, start = time.process_time() - start, time.process_time()
    for point in found.points:
        cache.clear()
        run(data, experiment.changed(point.setting))
    apart = time.process_time() - start
    print(f"{POINTS} settings of D-A-WHA on golub: {together:.1f} s, against {apart:.1f} s ({together / apart:.2f}).")


def scoring() -> None:
    """Why the metrics are our own: a run scores every model, and every step of the curve, in every split."""
    rng = np.random.default_rng(0)
    y, scores = rng.integers(2, size=170), rng.random((170, 2))
    predicted = scores.argmax(axis=1)
    by_class = (metrics.accuracy_score, metrics.balanced_accuracy_score, metrics.matthews_corrcoef, metrics.f1_score)

    def theirs() -> Any:
        return [each(y, predicted) for each in by_class], metrics.roc_auc_score(y, scores[:, 1])

    seconds = []
    for scorer in (lambda: score(np.eye(2)[y], scores, False), theirs):
        start = time.process_time()
        for _ in range(200):
            scorer()
        seconds.append((time.process_time() - start) / 200)
    print(f"Scoring 170 samples: {1000 * seconds[0]:.2f} ms, against {1000 * seconds[1]:.2f} ms for scikit-learn.")


def main() -> None:
    parts = {part.__name__: part for part in (recovery, false_alarms, speed, scoring)}
    for name in names_asked(__doc__, parts, "part") or parts:
        parts[name]()
    print(hardware())


if __name__ == "__main__":
    main()
