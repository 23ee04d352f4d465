"""The result that is in view."""

import itertools
import time
from dataclasses import dataclass, field
from functools import cached_property

from engine.evaluation.judging.verdict import Verdict, verdict
from engine.evaluation.result import Result
from engine.reporting.charts.figures import figures_for
from engine.reporting.charts.style import Chart

from ..session import jobs, running
from ..session.state import session

KEPT = 12  # results whose verdicts and figures are kept for a return to their settings
_STAMPS = itertools.count(time.time_ns() // 1000)  # from the clock, so that they still rise after a restart


@dataclass(eq=False)
class Drawn:
    """A result with what has been worked out from it, so that drawing it again costs next to nothing."""

    result: Result
    charts: dict[str, Chart] = field(default_factory=dict)
    stamp: int = 0  # it rises each time that this is found to be the one to show

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self.result)

    def chart(self, key: str) -> Chart:
        if key not in self.charts:
            self.charts[key] = figures_for(self.result)[key](self.result)
        return self.charts[key]


def in_view() -> tuple[Drawn | None, bool]:
    """The newest result on the open data, and whether it is old: from settings other than the sliders'."""
    tab = session()
    with tab.store.lock:  # a redraw and a slider's request may both be here, and the later stamp must know more
        job, drawn = jobs.current(running.SLOT), tab.choices.get("drawn", list[Drawn]())
        if job and job.done:
            tab.store.add_run(job.value)
        listed = tab.store.find_run(tab.labelled.fingerprint, tab.experiment)
        if result := listed.result if listed else job.value if job else None:
            newest = next((one for one in drawn if one.result is result), None) or Drawn(result)
            drawn = [*(one for one in drawn[-KEPT:] if one is not newest and one.result.complete), newest]
            tab.choices["drawn"] = drawn
        if not drawn or drawn[-1].result.data.fingerprint != tab.labelled.fingerprint:
            return None, False
        drawn[-1].stamp = next(_STAMPS)
        return drawn[-1], drawn[-1].result.experiment != tab.experiment
