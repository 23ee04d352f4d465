"""The Run page's job, and the result that is in view while it works."""

import time

from engine.evaluation.own_models import dashboard_models
from engine.evaluation.run import run

from . import jobs
from .drawn import Drawn
from .state import session

SLOT = "run"
KEPT = 12  # results whose verdicts and figures are kept for a return to their settings


def collect() -> None:
    """List the run if it has finished, on whichever page the user is by then."""
    if (job := jobs.current(SLOT)) and job.done:
        session().store.add_run(job.value)
        jobs.forget(SLOT)


def start(patience: float) -> jobs.Job | None:
    """The job for what the sliders say, or None if the store has that result already."""
    data, experiment = session().labelled, session().experiment
    if session().store.find_run(data.fingerprint, experiment):
        jobs.forget(SLOT)
        return None

    def work(publish: jobs.Publish) -> object:
        return run(data, experiment, on_split=publish, models=dashboard_models())

    return jobs.start(SLOT, (data.fingerprint, experiment), work, patience)


def view(job: jobs.Job | None) -> tuple[Drawn | None, bool]:
    """The newest result on the open data, and whether it is old: from settings other than the sliders'."""
    tab, now = session(), time.time()
    if job and job.done:
        tab.store.add_run(job.value)
    listed = tab.store.find_run(tab.labelled.fingerprint, tab.experiment)
    drawn: list[Drawn] = tab.choices.get("drawn", [])
    if result := listed.result if listed else job.value if job else None:
        newest = next((one for one in drawn if one.result is result), None) or Drawn(result)
        drawn = [*(one for one in drawn[-KEPT:] if one is not newest and one.result.complete), newest]
        tab.choices["drawn"] = drawn
    if not drawn or drawn[-1].result.data.fingerprint != tab.labelled.fingerprint:
        return None, False
    drawn[-1].stamp = now
    return drawn[-1], drawn[-1].result.experiment != tab.experiment
