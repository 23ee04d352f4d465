"""What an earlier release saved, as today's release needs it."""

import contextlib
import dataclasses
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..catalogue import ENTRIES
from ..data.roles import Question
from ..errors import HalflabelError
from ..evaluation.experiment import Experiment
from ..methods import method_named
from ..methods.method import Method
from ..methods.parameters import Value

WORKSPACE_VERSION = 2


class Retired(NamedTuple):
    """A setting that an earlier release had."""

    label: str
    words: Mapping[str, str]  # for its values
    successor: str  # today's setting that comes nearest
    becomes: Mapping[str, Value]


RETIRED = {
    ("msemil", "metric"): Retired(
        "Bags count as near",
        {"plain": "by plain distance", "learned": "by a distance learned from the labels"},
        "head_start",
        {"plain": "none", "learned": "ridge"},
    )
}
# Settings that came later, with the value that does what the method did without them.
AS_BEFORE: dict[str, dict[str, Value]] = {"sml-svm": {"shape": "none"}, "dawha": {"balance": "samples"}}


def _without_guessed_scale(roles: Mapping[str, Any], sources: Sequence[str]) -> dict[str, Any]:
    """Release 0.2 left a file's values as they were unless told otherwise, and had a switch for log-CPM."""
    roles = dict(roles)
    if (log_cpm := roles.pop("log_cpm", None)) is not None or (sources and sources[0] not in ENTRIES):
        roles.setdefault("transform", "log-cpm" if log_cpm else "none")
    return roles


def migrated_workspace(index: dict[str, Any]) -> dict[str, Any]:
    """The work.json of any release, as one of the current. The first had no version."""
    if "version" not in index:
        index["roles"] = _without_guessed_scale(index.get("roles", {}), list(index.get("files", ())))
    return {"version": WORKSPACE_VERSION} | index


def earlier_guesses(question: Question | None) -> list[dict[str, Any]]:
    """Roles that release 0.2 may have guessed: no group or batch, or an answer where this release asks."""
    answers = [{question.role: value} for value in question.answers.values()] if question else [{}]
    return [guess | answer for answer in answers for guess in ({}, {"group": ""}, {"batch": ""}) if guess or answer]


def _from_version_1(index: dict[str, Any]) -> None:
    """Version 1 knew no components, batches or recipes, and filled every gap with the median."""
    for run in index["runs"]:
        run["experiment"] |= {"labels_per_class": 0, "representation": "features"}
        run["planned"] = 0
    for dataset in index["datasets"]:
        dataset |= {"cautions": [], "imputation": "median", "max_missing": 1.0, "proteins": None}


def _from_version_2(index: dict[str, Any]) -> None:
    """Version 2 kept no coverage, and a note's flag was part of its words."""
    for data in [*(run["data"] for run in index["runs"]), *index["datasets"]]:
        data["roles"] = _without_guessed_scale(data["roles"], data["sources"])
    for run in index["runs"]:
        run["coverage"] = 0.9
    noted = [*index["runs"], *(run["data"] for run in index["runs"]), *index["datasets"]]
    flagged = (re.fullmatch(r"(?s)(.*) \((--[a-z][^()]*)\)\.", note) for part in noted for note in part["notes"])
    index["messages"] = [(f"{found[1]}.", found[2], "") for found in flagged if found]


_STEPS = {1: _from_version_1, 2: _from_version_2}  # each takes an index of that version to the next


def migrated(index: dict[str, Any]) -> dict[str, Any]:
    """The index of any earlier version, as one of the current."""
    while step := _STEPS.get(index["version"]):
        step(index)
        index["version"] += 1
    return index


def experiment_for(stored: Mapping[str, Any], values: Mapping[str, Any], tuned: Collection[str]) -> Experiment:
    """Today's experiment that comes nearest to running with `values`, whatever the preset now holds.

    A setting that is gone or out of range is left out. So is one that was `tuned`: giving it would end its search.
    """
    method = method_named(stored["method"])
    preset = method.preset(stored["preset"])
    settings: dict[str, Any] = {}
    for name, value in (AS_BEFORE.get(method.key, {}) | dict(values)).items():
        if retired := RETIRED.get((method.key, name)):
            name, value = retired.successor, retired.becomes.get(str(value), value)
        if name in stored["settings"] or (value != preset.get(name) and name not in tuned):
            with contextlib.suppress(HalflabelError):
                settings |= method.check({name: value})
    known = {field.name: stored[field.name] for field in dataclasses.fields(Experiment) if field.name in stored}
    return Experiment(**{**known, "settings": settings})


def in_words(method: Method, name: str, values: Iterable[Value]) -> tuple[str, list[str]]:
    """A result's setting and its values as the controls show them, or showed them when it was saved."""
    if retired := RETIRED.get((method.key, name)):
        return retired.label, [retired.words.get(str(value), str(value)) for value in values]
    try:
        return method.in_words(name, values)
    except (KeyError, HalflabelError):
        return name, list(map(str, values))
