import threading
import time

import pytest

from engine import HalflabelError, progress
from pages.session import jobs
from pages.widgets import text


@pytest.fixture(autouse=True)
def session(monkeypatch):
    held = {}
    monkeypatch.setattr(jobs, "_jobs", lambda: held)
    yield held
    jobs._release(held)


def endless(stopped):
    def work(publish):
        publish("so far")
        try:
            while True:
                progress.step(0.5)
                time.sleep(0.005)
        finally:
            stopped.set()

    return work


@pytest.mark.parametrize("how", ["cancel", "another key", "the session ends"])
def test_a_job_stops_and_keeps_what_it_published(how, session):
    stopped = threading.Event()
    job = jobs.start("slot", 1, endless(stopped), patience=30)
    assert jobs.start("slot", 1, endless(stopped)) is job
    assert job.status == "running"
    if how == "cancel":
        job.cancel()
    elif how == "another key":
        assert jobs.start("slot", 2, lambda publish: "new", patience=30).value == "new"
    else:
        jobs._release(session)
    assert stopped.wait(30)
    assert (job.status, job.value) == ("replaced" if how == "another key" else "cancelled", "so far")


@pytest.mark.parametrize(("error", "shown"), [(HalflabelError("Too few."), "Too few."), (KeyError(), text.UNEXPECTED)])
def test_only_messages_meant_for_users_reach_them(error, shown):
    def work(publish):
        raise error

    job = jobs.start("slot", 1, work, patience=30)
    assert (job.status, job.error) == ("failed", shown)
