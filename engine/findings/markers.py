"""The features that set each class apart. Effects describe known and predicted members; tests use given labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.dataset import Dataset
from ..data.receipt import some
from ..errors import HalflabelError
from .significance import SIGNIFICANT, significance
from .values import Sums, Values

DESCRIPTIVE = (
    "Effects and means include the predicted samples, so they only describe: those were classed by these same "
    "features, and would differ even in noise."
)
ENOUGH = 20  # values make an effect; so does half of a smaller side
Contrast = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Markers:
    # class, feature, [symbol,] effect, mean, mean_rest, detected, detected_rest, log2_fold_change, p, q
    table: pd.DataFrame
    contrast: Contrast | None  # also where there are only two classes
    how: str  # of the tests; empty if there were none
    why_not: str  # of the classes that were not tested
    predicted: float  # the share of predicted labels among those behind the effects

    @property
    def sentences(self) -> list[str]:
        return list(filter(None, [self.how, self.why_not, DESCRIPTIVE if self.predicted else ""]))

    @property
    def summary(self) -> str:
        """How many pass, class by class."""
        tested = self.table.dropna(subset="q")
        passing = proven(tested).groupby(tested["class"], sort=False)
        counts = some((f"{number:,} in {name}" for name, number in passing.sum().items()), 12)
        return f"Features that are raised, with q below {SIGNIFICANT}: {counts}." if counts else ""

    def about(self, feature: str) -> tuple[bool, str]:
        """Whether the feature passes its test in any class, and a sentence that says so."""
        rows = self.table[self.table["feature"] == feature].dropna(subset="q").sort_values("p")
        if rows.empty:
            return False, self.why_not or "It was not tested: it is constant, or too few labelled samples have a value."
        if not (rows["q"] < SIGNIFICANT).any():
            return False, f"The labels do not show that it differs between the classes: q = {rows['q'].min():.2g}."
        way, rows = ("Higher", rows[proven(rows)]) if proven(rows).any() else ("Lower", rows[rows["q"] < SIGNIFICANT])
        parts = []
        for name, change, q in rows[["class", "log2_fold_change", "q"]][:3].itertuples(index=False):
            fold = "" if np.isnan(change) else f"log₂ fold change {change:+.2f}, "
            parts.append(f"in {name} than in {self.rest_of(name)} ({fold}q {f'= {q:.2g}' if q else '< 1e-300'})")
        return True, f"{way} {', and '.join(parts)}{f', and in {len(rows) - 3} more' if len(rows) > 3 else ''}."

    def rest_of(self, name: str) -> str:
        """What that class was set against."""
        return self.contrast[self.contrast[0] == name] if self.contrast else "the rest"


@dataclass(frozen=True, eq=False)
class Classified:
    """A data set whose samples have classes: some given, and the others perhaps predicted."""

    dataset: Dataset  # its labels are the given ones, which may be tested
    answers: np.ndarray  # like `dataset.Y`, with the predictions filled in; NaN where there is none to go by
    _markers: dict[Contrast | None, Markers] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        return cls(dataset, dataset.Y)

    @cached_property
    def values(self) -> Values:
        recipe = self.dataset.recipe
        return Values(self.dataset.sample_features, recipe.transform.steps if recipe else ())

    def markers(self, contrast: Sequence[str] | None = None) -> Markers:
        """Each class against all others, or each of the two in `contrast` against the other."""
        pair = checked_contrast(self.dataset, contrast) if contrast else None
        if pair not in self._markers:
            self._markers[pair] = self._find(pair)
        return self._markers[pair]

    def _find(self, contrast: Contrast | None) -> Markers:
        data, given, answers = self.dataset, self.dataset.Y, self.answers
        columns = np.flatnonzero((answers == 1).any(axis=0))
        if contrast:
            columns = np.array([data.label_names.index(name) for name in contrast])
        classes, given, answers = [data.label_names[c] for c in columns], given[:, columns], answers[:, columns]
        if contrast:  # with several labels, a sample that has both is on neither side
            given, answers = (np.where(Y.sum(axis=1, keepdims=True) == 1, Y, np.nan) for Y in (given, answers))
        tests = significance(data, self.values, given, classes)
        tested = {"log2_fold_change": tests.log2_fold_change, "p": tests.p, "q": tests.q}
        table = marker_table(data, classes, effects(self.values, answers) | tested)
        predicted = float((np.isnan(given) & ~np.isnan(answers)).sum() / max((~np.isnan(answers)).sum(), 1))
        if len(classes) == 2 and not data.kind.multilabel:
            contrast = classes[0], classes[1]
        return Markers(table, contrast, tests.how, tests.why_not, predicted)


def checked_contrast(dataset: Dataset, names: Sequence[str]) -> Contrast:
    if unknown := [name for name in names if name not in dataset.label_names]:
        raise HalflabelError(
            f"There is no {dataset.kind.label_word} “{unknown[0]}”. Choose two of {some(dataset.label_names, 30)}.",
            flag="--contrast",
        )
    if len(set(names)) != 2:
        raise HalflabelError(f"A contrast takes two different {dataset.kind.labels_word}.", flag="--contrast")
    return names[0], names[1]


def effects(values: Values, Y: np.ndarray) -> dict[str, np.ndarray]:
    """Classes by features. `Y` is rows by classes: 1 in the class, 0 in the rest, and NaN in neither.

    The effect is Cohen's d: (mean − mean of the rest) / pooled standard deviation. Gaps are left out, and a feature
    that is mostly gaps on either side has no effect: two values can differ by any number of their own deviations.
    """
    used, classes = ~np.isnan(Y).all(axis=1), Y.shape[1]
    # The rest is all less the class and the left out, which keeps the work per sample the same for many classes.
    sets = np.column_stack([Y == 1, np.isnan(Y) & used[:, None], used])
    sums = values.sums(sparse.csr_array(sets.T, dtype=float))
    inside = sums[:classes]
    rest = Sums(*(part[-1] - part[:classes] - part[classes:-1] for part in vars(sums).values()))
    sizes = [(Y == 1).sum(axis=0)[:, None], (Y == 0).sum(axis=0)[:, None]]
    enough = inside.count + rest.count > 2
    for side, size in zip((inside, rest), sizes, strict=True):
        enough &= side.count >= np.clip(size / 2, np.clip(size, 1, 3), ENOUGH)
    with np.errstate(invalid="ignore", divide="ignore"):
        difference = inside.mean - rest.mean
        pooled = (inside.scatter + rest.scatter) / (inside.count + rest.count - 2)
        # The floor keeps the effect of a feature that is constant on each side finite, at 100.
        effect = np.nan_to_num(difference / np.sqrt(np.maximum(pooled, 1e-4 * difference**2)))
        effect[np.abs(difference) < 1e-12] = 0
        return {
            "effect": np.where(enough, effect, np.nan),
            "mean": values.restored(inside.mean),
            "mean_rest": values.restored(rest.mean),
            "detected": inside.detected / inside.count,
            "detected_rest": rest.detected / rest.count,
        }


def marker_table(dataset: Dataset, classes: Sequence[str], columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """Each class's features from the most raised to the most lowered, and then those that have no effect."""
    order = np.argsort(-columns["effect"], axis=1, kind="stable")
    names = {"feature": dataset.feature_names} | ({"symbol": dataset.symbols} if dataset.symbols else {})
    return pd.DataFrame(
        {"class": np.repeat(np.array(classes, dtype=object), order.shape[1])}
        | {name: np.array(words, dtype=object)[order.ravel()] for name, words in names.items()}
        | {name: np.take_along_axis(numbers, order, axis=1).ravel() for name, numbers in columns.items()}
    )


def proven(markers: pd.DataFrame) -> pd.Series:
    """For each row, whether the feature is raised in the class and passes its test."""
    return (markers["q"] < SIGNIFICANT) & (markers["log2_fold_change"].fillna(markers["effect"]) > 0)


def strongest(markers: pd.DataFrame, up: int, down: int = 0) -> pd.DataFrame:
    """Each class's `up` most raised features, then its `down` most lowered."""
    markers = markers.dropna(subset="effect")
    by_class = markers.groupby("class", sort=False)["effect"]
    raised = (by_class.cumcount() < up) & (markers["effect"] > 0)
    lowered = (by_class.cumcount(ascending=False) < down) & (markers["effect"] < 0)
    return markers[raised | lowered]


def shown_names(markers: pd.DataFrame) -> pd.Series:
    """Each row's gene symbol where it has one, and else the feature's name."""
    return (
        markers["symbol"].where(markers["symbol"] != "", markers["feature"])
        if "symbol" in markers
        else markers["feature"]
    )
