"""Work in the background, so that a slider can move while it runs.

    job = jobs.start("sweep", key, lambda publish: sweep(data, ..., on_point=publish))
    jobs.show(job, "Sweeping")      # the progress bar and Cancel, or why it stopped
    if job.value is not None:       # what was last published; once `job.done`, what the function returned
        draw(job.value)

The function runs on another thread: it must not touch `st`. Its calls of `engine.progress.step` move the bar
and let it be cancelled, with no callback to pass.
"""

import functools
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import streamlit as st

from engine import progress
from engine.errors import HalflabelError, plain
from engine.evaluation.run import one_thread

from ..widgets import text
from .state import session

Publish = Callable[[Any], None]
Work = Callable[[Publish], Any]
Status = Literal["running", "done", "cancelled", "replaced", "failed"]

POLL_SECONDS = 0.3
PAUSE_SECONDS = 0.5  # the longest that a job holds still while its first result is drawn
PAINT_SECONDS = 0.12  # and then, while it is sent and painted, often on the same cores
REDRAW_SECONDS = 1.5  # drawing takes time from the work, so later partial results wait this long


@dataclass(eq=False)
class Job:
    slot: str
    key: Any
    status: Status = "running"
    share: float = 0.0
    value: Any = None
    error: str = ""
    _news: threading.Event = field(default_factory=threading.Event)
    _drawn: threading.Event = field(default_factory=threading.Event)

    @property
    def done(self) -> bool:
        return self.status == "done"

    def wait(self, seconds: float) -> None:
        """For its first result, or its end."""
        if self.status == "running" and self.value is None:
            self._news.wait(seconds)

    def cancel(self, status: Status = "cancelled") -> None:
        """Stop at the next step. What was published stays in `value`."""
        if self.status == "running":
            self.status = status
            self._drawn.set()  # or it would hold its thread for a drawing that never comes

    def _hear(self, share: float) -> None:
        if self.status != "running":
            raise progress.Cancelled
        self.share = share

    def _publish(self, value: Any) -> None:
        first, self.value = self.value is None, value
        if first:
            self._drawn.clear()
        self._news.set()
        if first and self.status == "running":  # one thread runs at a time, so going on would slow the drawing
            self._drawn.wait(PAUSE_SECONDS)
            time.sleep(PAINT_SECONDS if self.status == "running" else 0)

    def _perform(self, work: Work) -> None:
        try:
            with progress.watching(self._hear):
                progress.step()
                self.value = work(self._publish)
            self.status = "done"
        except progress.Cancelled:
            self.cancel()
        except HalflabelError as error:
            self.error, self.status = plain(error), "failed"
        except Exception:
            logging.getLogger(__name__).exception("A job failed")
            self.error, self.status = text.UNEXPECTED, "failed"
        self._news.set()


@functools.cache
def _pool() -> ThreadPoolExecutor:
    one_thread()  # for good: the limit is the whole process's, and one job's end must not lift it under another
    return ThreadPoolExecutor(16, "halflabel-job")


def _jobs() -> dict[str, Job]:
    jobs: dict[str, Job] = session().choices.setdefault("jobs", {})
    return jobs


def _release(jobs: dict[str, Job]) -> None:
    while jobs:
        jobs.popitem()[1].cancel()


@st.cache_resource(show_spinner=False, scope="session", on_release=_release)
def _while_connected() -> dict[str, Job]:
    return _jobs()


def start(slot: str, key: Any, work: Work, patience: float = 0.1) -> Job:
    """The session's job in `slot`. Call it on every redraw: while `key` stays equal, it is the same job.

    Another key cancels the slot's job and starts `work(publish)`. A first result that comes within
    `patience` seconds is waited for, which saves a redraw.
    """
    job = current(slot)
    if job is None or job.key != key:
        forget(slot)
        job = _jobs()[slot] = Job(slot, key)
        _pool().submit(job._perform, work)
        job.wait(patience)
    return job


@contextmanager
def drawing() -> Iterator[None]:
    """Wrap each redraw in it, so that the session's jobs make way."""
    held = _while_connected()
    try:
        yield
    finally:
        for job in list(held.values()):
            job._drawn.set()


def current(slot: str) -> Job | None:
    """For work that a button starts: the slot's job, if there is one."""
    return _jobs().get(slot)


def forget(slot: str) -> None:
    """Cancel the slot's job and drop it, so that the next `start` begins anew."""
    if job := _jobs().pop(slot, None):
        job.cancel("replaced")


def show(job: Job, label: str) -> None:
    """A running job's bar and Cancel, which redraw the page when there is news; or why the job stopped.

    Call it before reading `job.value` or `job.status`, so that nothing that comes between is missed.
    """
    if job.status == "running":
        job._news.clear()
        _watch(job, label, time.monotonic(), job.value is None)
    elif job.status == "failed":
        text.notice(job.error, "error")
    elif job.status == "cancelled":
        with st.container(horizontal=True, vertical_alignment="center"):
            text.caption("Stopped before the end.")
            st.button("Start again", key=f"again-{job.slot}", on_click=forget, args=(job.slot,))


@st.fragment(run_every=POLL_SECONDS)
def _watch(job: Job, label: str, drawn: float, empty: bool) -> None:
    age = time.monotonic() - drawn
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"job-{job.slot}"):
        st.progress(min(max(job.share, 0.0), 1.0), label)
        # A slider may have put another job in its place since this was drawn.
        st.button("Cancel", key=f"cancel-{job.slot}", on_click=lambda: (current(job.slot) or job).cancel())
    # Only a later poll may redraw: doing so at once would cut short the page that is being drawn.
    # A job gives way to another while a slider is held, and the slider's release redraws the page.
    if age > POLL_SECONDS / 2 and job.status != "replaced":
        due = empty or age > REDRAW_SECONDS
        if job.status != "running" or (due and job._news.wait(POLL_SECONDS * 0.8 if empty else 0)):
            st.rerun()
