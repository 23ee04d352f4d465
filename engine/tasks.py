"""The kinds of learning task. Code asks a kind what it needs to know, and never compares its key."""

from dataclasses import dataclass
from typing import Literal

Task = Literal["classes", "multilabel", "bags", "pairs"]


@dataclass(frozen=True)
class TaskKind:
    key: Task
    description: str  # completes "data with ..."
    unit: str = "samples"  # what carries a label
    multilabel: bool = False
    bags: bool = False
    pairs: bool = False

    @property
    def label_word(self) -> str:
        return "label" if self.multilabel else "class"

    @property
    def labels_word(self) -> str:
        return "labels" if self.multilabel else "classes"


TASKS: dict[Task, TaskKind] = {
    kind.key: kind
    for kind in (
        TaskKind("classes", "one class per sample"),
        TaskKind("multilabel", "several labels per sample", multilabel=True),
        TaskKind("bags", "labelled bags of instances", unit="bags", bags=True),
        TaskKind("pairs", "protein pairs", unit="pairs", pairs=True),
    )
}
