"""The result that is in view."""

from dataclasses import dataclass, field
from functools import cached_property

from engine.evaluation.judging.verdict import Verdict, verdict
from engine.evaluation.result import Result
from engine.reporting.charts.figures import figures_for
from engine.reporting.charts.style import Chart


@dataclass(eq=False)
class Drawn:
    """A result with what has been worked out from it, so that drawing it again costs next to nothing."""

    result: Result
    charts: dict[str, Chart] = field(default_factory=dict)
    stamp: float = 0  # when it was last found to be the one to show

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self.result)

    def chart(self, key: str) -> Chart:
        if key not in self.charts:
            self.charts[key] = figures_for(self.result)[key](self.result)
        return self.charts[key]
