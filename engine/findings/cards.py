"""One feature or one sample, up close. Neither needs a fit or a whole pass over the table, so both open at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.dataset import Dataset
from .markers import Classified, effects
from .significance import patients_of

NEAREST, FOR, AGAINST = 5, 6, 2
USUAL = 300  # samples of a class show its usual values well enough
RESTS_ON = (
    "This sets the sample's values beside the usual ones of the two classes, among known and predicted members. "
    "It does not look inside the method, which also weighs features together and heeds the sample's neighbours."
)


@dataclass(frozen=True, eq=False)
class FeatureCard:
    feature: str
    title: str  # with the gene's symbol first
    unit: str  # of the values, where they are not as in the file
    classes: tuple[str, ...]
    samples: pd.DataFrame  # a row per sample: id, class (missing if it has none), known, value, [patient]


@dataclass(frozen=True, eq=False)
class SampleCard:
    id: str
    label: str  # with several labels per sample, the one that the card is about
    known: str  # the given answer, if there is one
    status: str
    confidence: float
    numbers: tuple[int, int]  # of the `sides` among the classes
    sides: tuple[str, str]  # the predicted answer, and its runner-up or the given one that it contradicts
    candidates: pd.DataFrame  # class, score, candidate; the best first
    nearest: pd.DataFrame  # id, class, distance: the labelled samples that are most alike
    # feature, name, support, value, and for each side (0, 1) mean_, and the quartiles low_ and high_.
    # Support above 0 speaks for the first side. The strongest few each way.
    features: pd.DataFrame
    instances: str  # for a bag, a sentence on how many of its instances drive the class


def titled(dataset: Dataset, number: int) -> str:
    name, symbol = dataset.feature_names[number], dataset.symbols[number] if dataset.symbols else ""
    return f"{symbol} ({name})" if symbol not in ("", name) else name


def feature_card(classified: Classified, feature: str, label: str = "") -> FeatureCard:
    """With several labels per sample, the classes are having `label` and lacking it."""
    data, number = classified.dataset, classified.dataset.feature_names.index(feature)
    classes, given, answers = _as_classes(classified, label)
    samples = pd.DataFrame(
        {
            "id": np.array(data.ids, dtype=object),
            "class": np.array([*classes, None], dtype=object)[_numbers(answers)],
            "known": (given == 1).any(axis=1),
            "value": classified.values.column(number),
        }
    )
    if patients := patients_of(data):
        named = data.annotations.get(data.recipe.group or data.recipe.batch) if data.recipe else None
        samples["patient"] = np.array(named, dtype=object) if named else (patients.numbers + 1).astype(str)
    unit = "log(1 + counts per 10,000)" if classified.values.counts else "mean over the bag" * data.kind.bags
    return FeatureCard(feature, titled(data, number), unit, classes, samples)


def _as_classes(classified: Classified, label: str) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    data = classified.dataset
    if not data.kind.multilabel:
        return data.label_names, data.Y, classified.answers
    column = data.label_names.index(label) if label else 0
    given, answers = (np.column_stack([Y[:, column], 1 - Y[:, column]]) for Y in (data.Y, classified.answers))
    return (data.label_names[column], f"not {data.label_names[column]}"), given, answers


def _numbers(Y: np.ndarray) -> np.ndarray:
    """Each one-hot row's class, or -1."""
    return np.column_stack([np.zeros(len(Y), bool), Y == 1]).argmax(axis=1) - 1


def nearest_labelled(dataset: Dataset, points: np.ndarray, row: int, label: str = "") -> pd.DataFrame:
    """`points` has a row for each sample of `dataset`, and may go on with others, such as a second file's."""
    classes, given, _ = _as_classes(Classified.of(dataset), label)
    labelled = np.setdiff1d(np.flatnonzero((given == 1).any(axis=1)), [row])
    distances = np.linalg.norm(points[labelled] - points[row], axis=1)
    order = np.argsort(distances, kind="stable")[:NEAREST]
    return pd.DataFrame(
        {
            "id": [dataset.ids[number] for number in labelled[order]],
            "class": [classes[number] for number in _numbers(given[labelled[order]])],
            "distance": distances[order],
        }
    )


def support(classified: Classified, x: np.ndarray, sides: list[np.ndarray]) -> np.ndarray:
    """For each feature, how far the value `x` speaks for the first rows of `sides` against the second.

    d² · (x − midpoint) / (mean₁ − mean₂), with Cohen's d, is the log-likelihood ratio of two normal classes. The
    fraction is held within ±1, or one stray count of a rare gene would outweigh every marker.
    """
    Y = np.full((classified.dataset.n_samples, 1), np.nan)
    Y[sides[0]], Y[sides[1]] = 1, 0
    found = {name: numbers[0] for name, numbers in effects(classified.values, Y).items()}
    with np.errstate(invalid="ignore", divide="ignore"):
        place = (x - found["mean_rest"]) / (found["mean"] - found["mean_rest"]) - 0.5
    return np.nan_to_num(found["effect"] ** 2 * np.clip(place, -1, 1))


def telling_features(
    classified: Classified, asked: Dataset, row: int, sides: tuple[int, int], label: str = ""
) -> pd.DataFrame:
    """For the sample `row` of `asked`, and two classes by their numbers; with several labels, 0 has it and 1 not."""
    data, (_, given, answers) = classified.dataset, _as_classes(classified, label)
    others = np.random.default_rng(0).permutation(data.n_samples)
    others = others[others != row] if asked.ids is data.ids else others
    others = others[np.argsort(np.isnan(given[others, 0]), kind="stable")]  # known members first
    members = [np.sort(others[answers[others, side] == 1][:USUAL]) for side in sides]
    x = _dense(classified.values.alike(asked.sample_features[[row]]))[0]
    scores = support(classified, x, members)
    order = np.argsort(-scores, kind="stable")
    chosen = np.r_[order[:FOR][scores[order[:FOR]] > 0], order[-AGAINST:][scores[order[-AGAINST:]] < 0]]
    table = pd.DataFrame(
        {
            "feature": [data.feature_names[number] for number in chosen],
            "name": [(data.symbols and data.symbols[number]) or data.feature_names[number] for number in chosen],
            "support": scores[chosen],
            "value": x[chosen],
        }
    )
    for side, rows in enumerate(members):
        usual = pd.DataFrame(_dense(classified.values.rows(rows)[:, chosen]))
        table[f"low_{side}"], table[f"high_{side}"] = usual.quantile(0.25), usual.quantile(0.75)
        table[f"mean_{side}"] = usual.mean()
    return table


def _dense(X: np.ndarray | sparse.csr_array) -> np.ndarray:
    return X if isinstance(X, np.ndarray) else X.toarray()
