"""The Run page's job."""

from engine.evaluation.own_models import dashboard_models
from engine.evaluation.run import run

from . import jobs
from .state import session

SLOT = "run"


def collect() -> None:
    """List the run if it has finished, on whichever page the user is by then."""
    with session().store.lock:
        if (job := jobs.current(SLOT)) and job.done:
            session().store.add_run(job.value)
            jobs.forget(SLOT)


def start(patience: float) -> jobs.Job | None:
    """The job for what the sliders say, or None if the store has that result already. A new one is waited for."""
    with session().store.lock:  # a slider's request must not come between the reading and the start
        data, experiment, before = session().labelled, session().experiment, jobs.current(SLOT)
        if session().store.find_run(data.fingerprint, experiment):
            jobs.forget(SLOT)
            return None

        def work(publish: jobs.Publish) -> object:
            return run(data, experiment, on_split=publish, models=dashboard_models())

        job = jobs.start(SLOT, (data.fingerprint, experiment), work, 0)
    if job is not before:
        job.wait(patience)
    return job
