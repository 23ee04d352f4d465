"""The list of data sets, and where their files lie on this machine."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ..tasks import Task
from .scenes import SCENES, Scene

SAMPLE_FOLDER = Path(__file__).parents[2] / "sample_data"


@dataclass(frozen=True)
class Entry:
    key: str
    title: str
    task: Task
    question: str
    size: str
    credit: str
    licence: str
    source: str
    files: Sequence[Mapping[str, str]]  # `name` here; for a download also `path` there, and `sha256`
    commit: str = ""
    reader: str = ""
    roles: Mapping[str, Any] = field(default_factory=dict)  # hold unless the user gives others
    note: str = ""  # what to know before trusting a score on it
    classes: Mapping[str, str] = field(default_factory=dict)  # readable names for the file's classes
    test_rows: Sequence[int] = ()  # start and end of the standard test part
    symbols: str = ""  # a bundled file with each feature's gene symbol
    scene: Scene | None = None  # simulated when it is opened, so it has no files

    @property
    def bundled(self) -> bool:
        return not self.commit

    @property
    def available(self) -> bool:
        """Whether it opens without a download."""
        return all(local_file(self, file["name"]) for file in self.files)


def _simulated(key: str, scene: Scene) -> Entry:
    table = scene.table()
    features = sum(name.startswith(f"{scene.feature} ") for name in table)
    cells = f"{len(table)} cells, " if scene.task == "bags" else ""
    wanted = "Which functions does a gene have" if scene.task == "multilabel" else f"Which class is a {scene.unit}"
    return Entry(
        key,
        title=f"Simulated: {scene.title}",
        task=scene.task,
        question=f"{wanted}? The data is simulated: {scene.title}.",
        size=f"{table[scene.unit].nunique()} {scene.unit}s, {cells}{features} {scene.feature}s",
        credit="Simulated by Halflabel; nothing here was measured",
        licence="MIT",
        source="engine/catalogue/scenes.py",
        files=(),
        roles=scene.roles,
        scene=scene,
    )


ENTRIES: dict[str, Entry] = {
    key: Entry(key, **fields)
    for key, fields in tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8")).items()
} | {key: _simulated(key, scene) for key, scene in SCENES.items()}


def symbols_of(entry: Entry) -> tuple[str, ...]:
    """They lie apart from the data, whose fingerprint in saved runs must stay as it is."""
    return tuple(pd.read_csv(SAMPLE_FOLDER / entry.symbols, keep_default_na=False)["symbol"])


def folders() -> list[Path]:
    """Where public files are looked for, in order. Downloads go to the last."""
    from platformdirs import user_cache_path

    cache = user_cache_path("halflabel")
    chosen = os.environ.get("HALFLABEL_DATA")
    return [Path(chosen).expanduser(), cache] if chosen else [cache]


def local_file(entry: Entry, name: str) -> Path | None:
    searched = [SAMPLE_FOLDER] if entry.bundled else folders()
    return next((folder / name for folder in searched if (folder / name).is_file()), None)
