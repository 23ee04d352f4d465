"""The registry. A new baseline is one module in this package that defines `BASELINE`, and its name below."""

from collections.abc import Container
from importlib import import_module

from ...tasks import TASKS, Task
from ..method import Model
from .baseline import Baseline

_MODULES = (
    "linear",
    "standard",
    "no_skill",
    "degree",
    "batch",
)

BASELINES: dict[str, Baseline] = {
    baseline.key: baseline for baseline in (import_module(f".{name}", __name__).BASELINE for name in _MODULES)
}
MEANINGS = {key: baseline.meaning for key, baseline in BASELINES.items()}


def baselines(task: Task, fields: Container[str] = ()) -> list[Model]:
    """Those for data of this task. `fields` names what else the data has that a baseline `reads`."""
    kind = TASKS[task]
    return [
        baseline.model(kind)
        for baseline in BASELINES.values()
        if baseline.reads is None or baseline.reads in fields or baseline.reads == kind.unit
    ]
