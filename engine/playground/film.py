"""Frames as plain JSON, which is all that the page's picture knows of a method."""

import base64
import dataclasses
import json
from typing import Any

import numpy as np

from ..catalogue import ENTRIES
from ..evaluation.metrics import METRICS
from ..methods.lessons import lesson_of
from ..methods.method import Method
from .frames import Inset
from .stories import frames_of
from .stories.words import Words
from .watching import COLUMNS, ROWS, Snapshot, Watched, nearest_samples

SCORE_NAMES = {"balanced_accuracy": "right", "macro_f1": "found", "average_precision": "precision"}


def letters(marks: np.ndarray) -> str:
    """A letter per sample: 1, 0, or . for none."""
    return "".join(np.array(["0", "1", "."])[marks.astype(int)])


def _bytes(region: np.ndarray) -> str:
    return base64.b64encode((255 * np.clip(region, 0, 1)).round().astype(np.uint8).tobytes()).decode()


class _Packer:
    """Many frames show one model, which is sent once."""

    def __init__(self) -> None:
        self.views: dict[Snapshot, int] = {}

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str | int | float | dict | None):
            return value
        if isinstance(value, Snapshot):
            return self.views.setdefault(value, len(self.views))
        if dataclasses.is_dataclass(value):
            packed = {field.name: self(getattr(value, field.name)) for field in dataclasses.fields(value)}
            if packed.get("labels") is not None:
                packed["labels"] = letters(np.array(packed["labels"]))
            if packed.get("merit") is not None:
                packed["merit"] = _bytes(np.array(packed["merit"]))
            return packed | ({"kind": type(value).__name__.lower()} if isinstance(value, Inset) else {})
        if isinstance(value, list | tuple):
            return [self(item) for item in value]
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def film(watched: Watched, method: Method, metric: str, true_border: bool = False) -> str:
    data, lesson, pack = watched.dataset, lesson_of(method.key), _Packer()
    scene = ENTRIES[data.name].scene if data.name in ENTRIES else None
    words = Words(watched, scene.unit, scene.feature) if scene else Words(watched)
    frames, plain = pack(frames_of(watched, lesson, words)), pack(watched.plain)
    whole = {
        "unit": words.unit,
        "names": watched.names,
        "axes": data.feature_names[:2] if scene else ("", ""),
        "ids": data.ids,
        "places": watched.places.round(4).tolist(),
        "instances": None if watched.instances is None else watched.instances.round(4).tolist(),
        "bags": None if watched.instances is None else pack(data.bags),
        "truth": letters(watched.truth),
        "known": letters(watched.known),
        "tested": letters(watched.tested),
        "grid": (COLUMNS, ROWS),
        "metric": METRICS[metric].name,
        "scoreName": SCORE_NAMES.get(metric, ""),
        "trueRegion": _bytes(nearest_samples(watched.places, 0.05) @ watched.truth) if true_border else None,
        "titles": (lesson.without, lesson.with_idea),
        "parts": method.guide.steps,
        "stepName": method.step_name,
        "band": lesson.band,
        "bandName": lesson.band_name,
        "plain": plain,
        "frames": frames,
        "views": [
            {
                "step": float(view.step) if view in watched.stages else None,  # only stages are on the curve
                "score": view.score,
                "called": letters(view.called),
                "region": None if view.region is None else _bytes(view.region),
            }
            for view in pack.views
        ],
    }
    return json.dumps(whole, separators=(",", ":"), allow_nan=False)
