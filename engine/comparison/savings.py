"""How many labels the unlabelled samples are worth: a method beside logistic regression, as labels are added."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from .. import progress
from ..data.dataset import Dataset
from ..evaluation.experiment import Experiment
from ..evaluation.judging.intervals import Difference, difference
from ..evaluation.run import run


@dataclass(frozen=True, eq=False)
class Savings:
    experiment: Experiment  # its `labels_per_class` is the number that is judged
    names: dict[str, str]  # of the models `method` and `linear`
    scores: pd.DataFrame  # labels_per_class, method, linear: means of the main metric
    gain: Difference  # the method's over `linear`, at the experiment's number of labels

    def score(self, model: str) -> float:
        return float(self.scores.set_index("labels_per_class")[model][self.experiment.labels_per_class])

    @property
    def needed(self) -> int | None:
        """The fewest labels per class, of those tried, with which `linear` does as well. None if it never does."""
        enough = self.scores.loc[self.scores["linear"] >= self.score("method"), "labels_per_class"]
        return int(enough.min()) if len(enough) else None


def savings(
    dataset: Dataset, experiment: Experiment, counts: Sequence[int], on_point: Callable[[Savings], None] | None = None
) -> Savings:
    """Run `experiment`, and then the same with each other of `counts` as its labels per class."""
    order, rows = list(dict.fromkeys([experiment.labels_per_class, *counts])), []
    for number, count in enumerate(order):
        with progress.part(number, len(order)):
            result = run(dataset, experiment.changed({"labels_per_class": count}), detailed=False, only=["linear"])
        if number == 0:
            gain = difference(result, "method", result, "linear")
        rows.append({"labels_per_class": count, **{model: result.per_split(model).mean() for model in result.models}})
        found = Savings(experiment, dict(result.models), pd.DataFrame(rows).sort_values("labels_per_class"), gain)
        if on_point:
            on_point(found)
    return found
