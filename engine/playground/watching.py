"""One split, on which a method and its plain version are fitted and watched."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..algorithms.projection import map_2d
from ..cache import cached
from ..catalogue import ENTRIES
from ..data.dataset import Dataset
from ..errors import HalflabelError
from ..evaluation.experiment import Experiment
from ..evaluation.metrics import per_sample, score
from ..evaluation.run import make_trials, one_thread, values_for
from ..evaluation.trial import Fitted, Trial, fit, learnable
from ..methods import method_named, steps
from ..methods.base import decide
from ..methods.parameters import Value

COLUMNS, ROWS = 44, 33  # of the grid on which regions are shaded
MARGIN = 0.06  # of the plane, around the samples

Click = Literal["give", "remove", "wrong"]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What one model makes of the followed label. Arrays are by sample, and hold 1 for yes and 0 for no."""

    step: float  # its place on the iteration curve
    score: float
    called: np.ndarray
    region: np.ndarray | None  # from 0 to 1 over the grid; the border is at one half


@dataclass(frozen=True, eq=False)
class Watched:
    """Pictures follow one label or class against the rest. Arrays are by sample: 1, 0, or -1 for unknown."""

    dataset: Dataset
    values: Mapping[str, Value]
    label: int
    places: np.ndarray  # of the samples on the plane, from 0 to 1
    instances: np.ndarray | None  # likewise, of the bags' rows
    truth: np.ndarray
    visible: np.ndarray  # samples by all labels: what the fits were told, NaN elsewhere
    tested: np.ndarray
    seen: np.ndarray  # the sample of each row that the steps speak of
    steps: list[steps.Step]
    classes: np.ndarray  # the data's column for each of the estimator's
    stages: list[Snapshot]
    final: Snapshot
    plain: Snapshot
    view_of: Callable[[Callable[[Any], np.ndarray]], Snapshot]  # for a member's `scores`

    @property
    def known(self) -> np.ndarray:
        return as_marks(self.visible[:, self.label])

    @property
    def names(self) -> tuple[str, str]:
        """What no and yes stand for."""
        names, name = self.dataset.label_names, self.dataset.label_names[self.label]
        if self.dataset.kind.multilabel:
            return f"no {name}", name
        return (names[1 - self.label] if len(names) == 2 else "other"), name

    def says_yes(self, classes: np.ndarray) -> np.ndarray:
        """The estimator's class numbers as 1 and 0; -1 stays."""
        return np.where(classes < 0, -1, self.classes[classes] == self.label)


def as_marks(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), -1, values > 0.5)


def clicked(trial: Trial, truth: np.ndarray, label: int, clicks: Mapping[int, Click]) -> Trial:
    """The trial with labels given, taken away or made wrong. A sample whose label a fit sees is never scored."""
    Y = np.full(truth.shape, np.nan)
    Y[trial.train] = trial.Y
    columns = [label] if trial.features.multilabel else slice(None)
    for row, click in clicks.items():
        Y[row, columns] = {"give": truth[row, columns], "wrong": 1 - truth[row, columns], "remove": np.nan}[click]
    if not {0, 1} <= set(Y[:, label]):
        raise HalflabelError("The method needs at least one label of each kind.")
    labelled = np.flatnonzero(~np.isnan(Y).all(axis=1))
    train = np.union1d(trial.train, labelled)
    return replace(trial, train=train, Y=Y[train], test=np.setdiff1d(np.union1d(trial.test, list(clicks)), labelled))


def _plane(dataset: Dataset) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
    """The samples' places, their instances' places, and the grid in the data's own features. Only a scene has a grid.

    On the grid, features beyond the first two take the values that those two let one expect.
    """
    is_scene = dataset.name in ENTRIES and ENTRIES[dataset.name].scene
    samples = dataset.sample_features[:, :2] if is_scene else map_2d(dataset.sample_features)
    drawn = dataset.X[:, :2] if is_scene else samples
    size = (1 + 2 * MARGIN) * np.maximum(np.ptp(drawn, axis=0), 1e-9)
    corner = drawn.min(axis=0) - size * MARGIN / (1 + 2 * MARGIN)
    if not is_scene:
        return (samples - corner) / size, None, None
    grid = corner + size * np.stack(np.meshgrid(np.linspace(0, 1, COLUMNS), np.linspace(0, 1, ROWS)), -1).reshape(-1, 2)
    slopes = np.linalg.lstsq(np.insert(drawn, 0, 1, axis=1), dataset.X)[0]
    instances = None if dataset.bags is None else (drawn - corner) / size
    return (samples - corner) / size, instances, np.insert(grid, 0, 1, axis=1) @ slopes


@cached
def nearest_samples(places: np.ndarray, reach: float) -> np.ndarray:
    """Grid by samples: weights that let each spot take after the samples within `reach` of its nearest."""
    x, y = (axis.reshape(-1, 1) for axis in np.meshgrid(np.linspace(0, 1, COLUMNS), np.linspace(0, 1, ROWS)))
    distances = np.hypot(x - places[:, 0], y - places[:, 1])
    weights = np.exp((distances.min(axis=1, keepdims=True) - distances) / reach)
    return weights / weights.sum(axis=1, keepdims=True)


class _Viewer:
    """Asks a fitted model about every sample and every spot of the grid at once."""

    def __init__(self, fitted: Fitted, dataset: Dataset, places: np.ndarray, grid: np.ndarray | None) -> None:
        self.fitted, self.X, self.samples, self.nearest = fitted, fitted.X, dataset.n_samples, None
        self.shaded = grid is not None
        if grid is not None and (dataset.bags is not None or fitted.representation.components):
            self.nearest = nearest_samples(places, 0.02)  # a spot is no bag, and has no place among components
        elif grid is not None:  # scaling is a straight line per feature
            stretch = np.ptp(fitted.X, axis=0) / np.ptp(dataset.X, axis=0)
            self.X = np.vstack([fitted.X, (grid - dataset.X.min(axis=0)) * stretch + fitted.X.min(axis=0)])

    def view(self, step: float, scores: np.ndarray, label: int, rate: Callable[[np.ndarray], float]) -> Snapshot:
        scores, multilabel = self.fitted.widen(scores), self.fitted.estimator.multilabel_
        of_samples = scores[: self.samples]
        yes = scores[:, label] / (1 if multilabel else np.maximum(scores.sum(axis=1), 1e-30))
        region = yes[self.samples :] if self.nearest is None else self.nearest @ yes
        called = decide(of_samples, multilabel)[:, label].astype(int)
        return Snapshot(step, rate(of_samples), called, region if self.shaded else None)


def watch(
    dataset: Dataset, experiment: Experiment, metric: str, label: int, clicks: Mapping[int, Click] | None = None
) -> Watched:
    """Fits the experiment's first split as `run` does, and keeps what happened."""
    method, truth = method_named(experiment.method), learnable(dataset)
    trial = make_trials(dataset, truth, replace(experiment, repeats=1))[0]
    trial = clicked(trial, truth, label, clicks) if clicks else trial
    places, instances, grid = _plane(dataset)

    def rate(scores: np.ndarray) -> float:
        if metric == "balanced_accuracy" and len(trial.test):  # the usual one, which is quicker alone
            return float(per_sample(truth[trial.test], scores[trial.test], metric).mean())
        found = score(truth[trial.test], scores[trial.test], dataset.kind.multilabel, dataset.positive)
        return found.get(metric, 0.0)

    with one_thread():
        values = values_for(trial, experiment)[0]
        with steps.recording() as heard:
            fitted = fit(trial, method.model, values)
        viewer = _Viewer(fitted, dataset, places, grid)
        stages = [viewer.view(*stage, label, rate) for stage in fitted.estimator.staged_scores(viewer.X)]
        plain = _Viewer(fit(trial, method.labelled_only_model, values), dataset, places, grid)
        plain_view = plain.view(0, plain.fitted.estimator.scores(plain.X), label, rate)
    if not stages:
        raise HalflabelError("Every known label is of one class, so there is nothing to watch.")

    end = values[method.step_setting] if method.step_setting else np.inf
    visible = np.full(truth.shape, np.nan)
    visible[trial.train] = trial.Y
    return Watched(
        dataset=dataset,
        values=values,
        label=label,
        places=places,
        instances=instances,
        truth=as_marks(truth[:, label]),
        visible=visible,
        tested=np.isin(np.arange(len(truth)), trial.test),
        seen=trial.seen_by(method.model),
        steps=heard,
        classes=fitted.estimator.classes_,
        stages=stages,
        final=max((stage for stage in stages if stage.step <= float(end)), key=lambda s: s.step, default=stages[-1]),
        plain=plain_view,
        view_of=lambda scores: viewer.view(0, scores(viewer.X), label, rate),
    )
