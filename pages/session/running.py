"""The Run page's job, and the result that is in view while it works."""

from engine.evaluation.run import run

from . import jobs
from .drawn import Drawn
from .state import session

SLOT = "run"
PATIENCE = 1.0  # seconds. Waiting for a quick result is faster than drawing the old one again and polling.


def collect() -> None:
    """List the run if it has finished, on whichever page the user is by then."""
    job = jobs.current(SLOT)
    if job and job.done:
        session().work.add_run(job.value)
        jobs.forget(SLOT)


def start() -> jobs.Job | None:
    """The job for what the sliders say, or None if the session has that result already."""
    data, experiment = session().dataset, session().experiment
    if session().work.find_run(data.fingerprint, experiment):
        jobs.forget(SLOT)
        return None
    return jobs.start(
        SLOT, (data.fingerprint, experiment), lambda publish: run(data, experiment, on_split=publish), PATIENCE
    )


def progress_label(job: jobs.Job) -> str:
    if job.value is None:
        return "Tuning and testing…" if session().experiment.preset == "tuned" else "Learning and testing…"
    return "Refining with more splits…"


def view(job: jobs.Job | None) -> tuple[Drawn | None, bool]:
    """The newest result on the session's data, and whether it is old: from settings other than the sliders'."""
    fingerprint, experiment = session().dataset.fingerprint, session().experiment
    if job and job.done:
        session().work.add_run(job.value)
    listed = session().work.find_run(fingerprint, experiment)
    result = listed.result if listed else job.value if job else None
    shown = session().drawn
    if result is not None and (shown is None or shown.result is not result):
        shown = session().drawn = Drawn(result)
    if shown is None or shown.result.data.fingerprint != fingerprint:
        return None, False
    return shown, shown.result.experiment != experiment
