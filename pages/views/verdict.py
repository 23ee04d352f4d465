"""The verdict: what was tested, the score, a headline that anyone can read, and the exact sentence."""

from typing import Any, Literal

from engine.catalogue import ENTRIES
from engine.evaluation.judging.words import hides_entries, unit_of
from engine.evaluation.metrics import METRICS
from engine.evaluation.result import Result

from ..session.state import catalogue_key
from .drawn import Drawn


def verdict_part(view: Drawn, age: Literal["current", "old", "ahead"]) -> dict[str, Any]:
    """What verdict.js draws, as plain text."""
    result, verdict = view.result, view.verdict
    metric, entry = METRICS[result.main_metric], ENTRIES.get(catalogue_key(result.data) or "")
    splits = f"{len(result.tables['splits'])} of {result.n_splits} splits"
    lowered = verdict.headline[0].lower() + verdict.headline[1:]
    return {
        "part": "verdict",
        "stamp": view.stamp,
        "age": age,
        "about": f"{entry.question if entry else ''} {_sizes(result)}".strip(),
        "badge": "" if result.complete else f"First look, which may change: {splits}",
        "metric": metric.name,
        "meaning": metric.meaning,
        "score": f"{result.per_split('method').mean():.3f}",
        # Further splits can still turn it round, so a first look claims nothing.
        "tone": verdict.tone if result.complete else "mixed",
        "headline": verdict.headline if result.complete else f"So far, {lowered}",
        "sentence": f"{verdict.sentence} {verdict.caution}",
    }


def _sizes(result: Result) -> str:
    train, known, test = (result.tables["splits"][column].iloc[0] for column in ("train", "known", "test"))
    hidden = result.experiment.missing if hides_entries(result) else 0
    labels = (
        f"{hidden:.0%} of their label entries hidden"
        if hidden
        else f"{'all' if known == train else f'{known:,}'} of them labelled"
    )
    if result.experiment.splitter.tests_hidden:
        return f"{known:,} of {train:,} {unit_of(result)} labelled; tested on {test:,} of the rest."
    return f"Trained on {train:,} {unit_of(result)}, {labels}; tested on {test:,} others."
