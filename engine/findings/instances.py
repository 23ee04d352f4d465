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
    bags: pd.DataFrame  # id, in_class, known, share: of each bag's instances that are driving
    markers: pd.DataFrame  # of the driving instances against all others; nothing is tested
    sentence: str


def drivers(classified: Classified, instance_scores: np.ndarray, name: str = "") -> Drivers:
    """Of the class `name`, or else the positive one. `instance_scores` is instances by classes, the data's first."""
    data = classified.dataset
    column = data.label_names.index(name := name or data.label_names[data.positive])
    owner, in_class = np.asarray(data.bags), classified.answers[:, column]
    scores = instance_scores[: len(owner), column]
    driving = scores > _cut(scores[in_class[owner] == 1], scores[in_class[owner] == 0])
    share = np.bincount(owner, driving) / np.bincount(owner)
    bags = pd.DataFrame({"id": data.ids, "in_class": in_class == 1, "known": data.labelled, "share": share})
    values = Values(data.X, classified.values.steps)
    markers = marker_table(data, [name], effects(values, driving[:, None].astype(float)))
    if not driving.any():
        return Drivers(name, scores, driving, bags, markers, f"No instances stand out in the bags of {name}.")
    inside, rest = (share[in_class == side].mean() for side in (1, 0))
    clear = markers[markers["effect"].abs() >= markers["effect"].abs().max() / 3]
    ends = {"high": shown_names(strongest(clear, 4)), "low": shown_names(strongest(clear, 0, 4))[::-1]}
    marked = " and ".join(f"{way} in {some(names)}" for way, names in ends.items() if len(names))
    sentence = (
        f"The instances that speak most for {name} make up {inside:.1%} of its bags, against {rest:.1%} of the others."
        f"{marked and f' They are {marked}.'} They were picked for telling these bags apart, so check them on new ones."
    )
    return Drivers(name, scores, driving, bags, markers, sentence)


def _cut(inside: np.ndarray, rest: np.ndarray) -> float:
    """The score above which the class's bags most clearly hold more: the largest (a − b) / √(a + b) of two shares."""
    if not len(inside) or not len(rest):
        return np.inf
    cuts = np.quantile(inside, 1 - SHARES)
    a, b = (1 - np.searchsorted(np.sort(side), cuts, side="right") / len(side) for side in (inside, rest))
    excess = np.where(a * len(inside) >= FEWEST, (a - b) / np.sqrt(a + b + 1e-12), 0)
    return float(cuts[excess.argmax()]) if excess.max() > 0 else np.inf
