"""The description of a plain model that stands beside every method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ...tasks import TaskKind
from ..base import Estimator
from ..method import Model


@dataclass(frozen=True)
class Baseline:
    key: str
    name: str
    phrase: str  # its name inside a sentence
    meaning: str
    estimator: Callable[[TaskKind], type[Estimator]]
    fixed: Callable[[TaskKind], Mapping[str, Any]] = lambda kind: {}
    # The field of a Dataset that it takes, as numbers, in place of the features. Data without it lacks the baseline.
    reads: str | None = None

    def model(self, kind: TaskKind) -> Model:
        """It inherits no setting, so no slider can weaken it."""
        return Model(self.key, self.name, self.estimator(kind), self.fixed(kind), inherits=())
