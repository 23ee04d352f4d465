"""For bags: the instances, such as a patient's cells, that drive a class, and what marks them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.receipt import some
from .markers import Classified, effects, marker_table, shown_names, strongest
from .values import Values

SHARES = np.geomspace(0.001, 0.5, 60)  # of a class's instances, that may count as driving it
FEWEST = 5


@dataclass(frozen=True, eq=False)
class Drivers:
    name: str  # the class
    scores: np.ndarray  # for each row of the data set's X
    driving: np.ndarray  # whether it scores above the cut, whichever bag it is in
    markers: pd.DataFrame  # of the driving instances against all others; nothing is tested
    sentence: str


def drivers(classified: Classified, instance_scores: np.ndarray, name: str = "") -> Drivers:
    """Of the class `name`, or else the positive one. `instance_scores` is instances by classes, the data's first."""
    data = classified.dataset
    column = data.label_names.index(name := name or data.label_names[data.positive])
    scores = instance_scores[: data.X.shape[0], column]
    cut, inside, rest = driving_cut(classified, instance_scores, column)
    driving = scores > cut
    values = Values(data.X, classified.values.steps)
    markers = marker_table(data, [name], effects(values, driving[:, None].astype(float)))
    if not driving.any():
        return Drivers(name, scores, driving, markers, f"No instances stand out in the bags of {name}.")
    clear = markers[markers["effect"].abs() >= markers["effect"].abs().max() / 3]
    ends = {"high": shown_names(strongest(clear, 4)), "low": shown_names(strongest(clear, 0, 4))[::-1]}
    marked = " and ".join(f"{way} in {some(names)}" for way, names in ends.items() if len(names))
    sentence = (
        f"The instances that speak most for {name} make up {inside:.1%} of its bags, against {rest:.1%} of the others."
        f"{marked and f' They are {marked}.'} They were picked for telling these bags apart, so check them on new ones."
    )
    return Drivers(name, scores, driving, markers, sentence)


def driving_cut(classified: Classified, instance_scores: np.ndarray, column: int) -> tuple[float, float, float]:
    """The score above which a class's bags most clearly hold more, and the shares a of them and b of the others.

    That is where (a − b) / √(a + b) is largest. It is infinite if they hold more above no score.
    """
    in_class = classified.answers[np.asarray(classified.dataset.bags), column]
    inside, rest = (instance_scores[: len(in_class), column][in_class == side] for side in (1, 0))
    if not len(inside) or not len(rest):
        return np.inf, 0.0, 0.0
    cuts = np.quantile(inside, 1 - SHARES)
    a, b = (1 - np.searchsorted(np.sort(side), cuts, side="right") / len(side) for side in (inside, rest))
    excess = np.where(a * len(inside) >= FEWEST, (a - b) / np.sqrt(a + b + 1e-12), 0)
    best = excess.argmax()
    return (float(cuts[best]), float(a[best]), float(b[best])) if excess[best] > 0 else (np.inf, 0.0, 0.0)
