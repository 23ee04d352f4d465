"""A Dask cluster as a pool of workers."""

import itertools
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from .. import __version__, progress
from ..errors import HalflabelError, extra
from .calls import PAUSE, Call, Pool, WorkerDied, while_wanted

CONNECT_SECONDS = 5
WORKER_SECONDS = 30  # how long a cluster may be without any worker
PACKAGE = __name__.removesuffix(".execution.cluster")  # `engine` in a checkout, else `halflabel.engine`


@contextmanager
def cluster(address: str, at_once: int | None) -> Iterator[Pool]:
    with extra("dask", "A scheduler"):
        import dask
        import distributed
    # Every failure is reported here in one sentence, and every call carries its data on purpose.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HalflabelError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give the address it prints."
        ) from error
    with client:
        check = _watch(client, address)
        _wait_until(client.nthreads, check)
        _check_versions(client)
        stop = distributed.Event(client=client)
        at_once = at_once or 2 * sum(client.nthreads().values())
        try:
            yield partial(_answers, client, at_once, partial(_wanted, stop.name), check)
        except BaseException:
            if client.status == "running":
                with suppress(OSError):  # the client may not yet know that its scheduler has gone
                    stop.set()
            raise


def _answers(
    client: Any, at_once: int, wanted: Callable[[], bool], check: Callable[[], None], calls: Mapping[int, Call]
) -> Iterator[tuple[int, Any]]:
    from distributed import KilledWorker, as_completed

    # The data travels inside each call. Scattered, it would be parked on one worker and lost with it.
    work = (partial(while_wanted, number, call, wanted) for number, call in calls.items())
    running = as_completed(loop=client.loop, with_results=True, raise_errors=False)
    for _ in calls:
        running.update([client.submit(call, pure=False) for call in itertools.islice(work, at_once - running.count())])
        _wait_until(running.has_ready, check)
        future, answer = next(running)
        if future.status == "cancelled":
            raise HalflabelError("The Dask scheduler stopped answering.")
        if future.status == "error":
            _, error, _ = answer
            raise WorkerDied if isinstance(error, KilledWorker) else error
        yield answer


def _wait_until(ready: Callable[[], object], check: Callable[[], None]) -> None:
    while not ready():
        time.sleep(PAUSE / 4)
        progress.step()
        check()


def _wanted(event: str) -> bool:
    from distributed import Event

    return not Event(event).is_set()


def _watch(client: Any, address: str) -> Callable[[], None]:
    """A check that ends the wait for a cluster that has gone. Dask itself would wait for ever."""
    last_seen = time.monotonic()

    def check() -> None:
        nonlocal last_seen
        lost = HalflabelError(f"The Dask scheduler at {address} stopped answering.")
        if client.status != "running":
            raise lost
        try:
            workers = client.nthreads()
        except (OSError, RuntimeError) as error:
            raise lost from error
        if workers:
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > WORKER_SECONDS:
            raise HalflabelError(f"The Dask cluster has no worker. Start one with `dask worker {address}`.")

    return check


def _check_versions(client: Any) -> None:
    package = PACKAGE

    def version() -> str:  # defined here so that it travels whole, to machines that may lack this module
        from importlib import import_module

        try:
            return import_module(package).__version__
        except (ImportError, AttributeError):
            return "no copy"

    found = {"The scheduler": client.run_on_scheduler(version)}
    found |= {f"The worker {name}": text for name, text in client.run(version, on_error="ignore").items()}
    for machine, release in found.items():
        if release != __version__:
            remedy = "Install the same version there" if "." in PACKAGE else "Put this checkout on its PYTHONPATH"
            raise HalflabelError(
                f"{machine} needs Halflabel {__version__} and has {release}. {remedy}, and restart it."
            )
