"""Why one sample got its answer."""

import numpy as np
import pandas as pd

from ..findings.cards import SampleCard, nearest_labelled, telling_features
from ..findings.instances import driving_cut
from .predict import Prediction

MOST_CANDIDATES = 5


def sample_card(found: Prediction, sample: str, label: str = "") -> SampleCard:
    """With several labels per sample, the card is about `label`, or else the unknown one that is least sure."""
    training, labels = found.training, found.training.labels
    row = training.asked.ids.index(sample)
    place = int(training.rows[row])
    scores = training.scores[place]
    if training.dataset.kind.multilabel:
        rows = found.table[row * len(labels) : (row + 1) * len(labels)]
        doubt = training.decisions.margin[place] + 2 * rows["known"].notna().to_numpy()
        column = labels.index(label) if label else int(doubt.argmin())
        answer, label = rows.iloc[column], labels[column]
        names, scores = [label, f"not {label}"], np.array([scores[column], 1 - scores[column]])
        known, first = "" if pd.isna(answer["known"]) else names[1 - answer["known"]], 1 - int(answer["predicted"])
        allowed = {names[1 - int(value)] for value in answer["candidates"].split(";")}
    else:
        answer, names = found.table.iloc[row], labels
        known, first = "" if pd.isna(answer["known"]) else answer["known"], labels.index(answer["predicted"])
        allowed = {name for name in names if f";{name};" in f";{answer['candidates']};"}
    order = np.argsort(-scores, kind="stable")
    contradicted = known in names and known != names[first]
    second = names.index(known) if contradicted else int(order[order != first][0])
    ranked = [names[number] for number in order]
    candidates = pd.DataFrame({"class": ranked, "score": scores[order], "candidate": [n in allowed for n in ranked]})
    return SampleCard(
        id=sample,
        label=label,
        known=known,
        status=answer["status"],
        confidence=float(answer["confidence"]),
        numbers=(first, second),
        sides=(names[first], names[second]),
        candidates=candidates[:MOST_CANDIDATES],
        nearest=nearest_labelled(training.dataset, training.embedding.points, place, label),
        features=telling_features(found.classified, training.asked, row, (first, second), label),
        instances=_about_instances(found, place, (first, second)),
    )


def _about_instances(found: Prediction, bag: int, sides: tuple[int, int]) -> str:
    """A bag's means hide a small population, which is often what decides its class."""
    training, scores = found.training, found.training.instance_scores
    if scores is None:
        return ""
    column = training.dataset.positive if len(training.labels) == 2 else sides[0]
    cut, inside, rest = driving_cut(found.classified, scores, column)
    share, name = (scores[training.both.bags == bag, column] > cut).mean(), training.labels[column]
    driving = f"Of its instances, {share:.1%} drive {name}: usually {inside:.1%} in {name}, and {rest:.1%} elsewhere. "
    return f"{driving if inside else ''}The figure and the distances are of each bag's means."
