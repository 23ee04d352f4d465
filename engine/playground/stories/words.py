"""What the stories share: counting in words, clusters as groups, and the features' bars."""

from dataclasses import dataclass

import numpy as np

from ..frames import Bars, Group
from ..watching import Watched

MOST_BARS = 12


@dataclass(frozen=True)
class Words:
    watched: Watched
    unit: str = "sample"
    feature: str = "feature"

    def count(self, number: int, noun: str = "") -> str:
        return f"{number:,} {noun or self.unit}{'' if number == 1 else 's'}"

    def name(self, label: int) -> str:
        return self.watched.names[int(label)]

    def wrong(self, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """A label that nobody can check is not wrong."""
        return self.watched.truth[rows] == 1 - labels

    def of_them(self, wrong: int) -> str:
        return {0: "None is wrong.", 1: "One is wrong."}.get(wrong, f"{wrong:,} are wrong.")

    def features(self, columns: int) -> list[str]:
        """By symbol where there is one. A model that was given components has no names for its columns."""
        data = self.watched.dataset
        if columns != len(data.feature_names):
            return [f"component {number + 1}" for number in range(columns)]
        symbols = data.symbols or data.feature_names
        return [symbol or name for symbol, name in zip(symbols, data.feature_names, strict=True)]

    def bars(self, title: str, ranking: np.ndarray, kept: int, by_rank: bool = True) -> Bars:
        best = np.argsort(-ranking, kind="stable")
        shown = best[:MOST_BARS] if by_rank else np.sort(best[:MOST_BARS])
        names = self.features(len(ranking))
        return Bars(title, [names[i] for i in shown], ranking[shown].tolist(), np.isin(shown, best[:kept]).tolist())


def groups_of(watched: Watched, clusters: np.ndarray, labels: np.ndarray | None = None) -> list[Group]:
    """`clusters` and `labels` are by the rows of the fit."""
    return [
        Group(watched.seen[clusters == exemplar], -1 if labels is None else int(labels[exemplar]))
        for exemplar in np.unique(clusters)
    ]
