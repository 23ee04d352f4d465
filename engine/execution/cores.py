"""This machine's cores as a pool of workers, through joblib.

joblib cancels by killing its worker processes, which every sweep in the program shares. So nothing here aborts it.
"""

import os
import queue
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import joblib
from joblib.externals.loky import BrokenProcessPool

from .. import progress
from .calls import PAUSE, Call, Pool, WorkerDied, while_wanted


@contextmanager
def cores(at_once: int) -> Iterator[Pool]:
    with tempfile.TemporaryDirectory(prefix="halflabel-") as folder:  # the calls are wanted while it exists
        yield partial(_answers, at_once, Path(folder).exists)


def _answers(at_once: int, wanted: Callable[[], bool], calls: Mapping[int, Call]) -> Iterator[tuple[int, Any]]:
    # The pool keeps one size, because resizing it would wait for other sweeps. Data is not memory-mapped,
    # because a map outlives its file in the workers' caches.
    options = {"backend": "loky", "n_jobs": -1, "pre_dispatch": at_once, "max_nbytes": None, "batch_size": 1}
    parallel = joblib.Parallel(return_as="generator_unordered", initializer=_set_up, initargs=(os.getpid(),), **options)
    inbox: queue.Queue[tuple[int, Any] | BaseException] = queue.Queue()

    def collect() -> None:
        work = (joblib.delayed(while_wanted)(number, call, wanted) for number, call in calls.items() if wanted())
        try:
            for answer in parallel(work):
                inbox.put(answer)
        except BaseException as error:
            inbox.put(WorkerDied() if isinstance(error, BrokenProcessPool) else error)

    # joblib blocks until a call ends, so it waits in a thread of its own while this one listens for a cancel.
    threading.Thread(target=collect, daemon=True).start()
    for _ in calls:
        item = _next(inbox)
        if isinstance(item, BaseException):
            raise item
        yield item


def _next(inbox: queue.Queue[Any]) -> Any:
    while True:
        try:
            return inbox.get(timeout=PAUSE)
        except queue.Empty:
            progress.step()


def _set_up(parent: int) -> None:
    sys.stdout = sys.stderr  # what a user's model prints must not land in a command's JSON
    _follow(parent)


def _follow(parent: int) -> None:
    """End this worker with the program that started it. A program that is killed cannot see to that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(0)

    if os.getppid() == parent:  # on Windows a launcher may stand between
        threading.Thread(target=watch, daemon=True).start()
