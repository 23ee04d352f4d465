"""Files are written whole or not at all, whatever interrupts the writing."""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def _handling(signals: Iterable[int], handler: Callable[[int], None]) -> Iterator[None]:
    """Only the main thread ever hears a signal."""
    heard = signals if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda number, _: handler(number)) for number in heard}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C waits until the end. HDF5 calls back into Python, and would swallow it there or take it for damage."""
    pressed: list[int] = []
    try:
        with _handling([signal.SIGINT], pressed.append):
            yield
    finally:
        if pressed:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def drafted(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A place to write beside `path`. It is swapped in at the end, so a failure leaves an older file as it was."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be swapped
            yield target
        else:
            with _draft_for(target.resolve()) as draft:  # a link stays a link
                yield draft
    except OSError as error:  # it names the draft, or no file at all
        raise type(error)(error.errno, error.strerror or str(error), os.fspath(path)) from error


@contextmanager
def _draft_for(target: Path) -> Iterator[Path]:
    draft = target.with_name(f".halflabel-{secrets.token_hex(6)}.part")

    def stop(number: int) -> None:
        draft.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # These end the process with no `finally`, unless the program has a handler of its own.
    with _handling([number for number in _STOPS if signal.getsignal(number) == signal.SIG_DFL], stop):
        try:
            draft.touch(exist_ok=False)
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    with drafted(path) as draft:
        draft.write_bytes(content)
