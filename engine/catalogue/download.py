"""Fetching a public data set from its pinned address."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from tenacity import Retrying, retry_if_result, stop_after_attempt

from .. import progress
from ..errors import HalflabelError
from .entries import SAMPLE_FOLDER, Entry, folders, local_file

RAW_FILES = "https://raw.githubusercontent.com"
TIMEOUT = 20
PAUSE = 1.5  # seconds before the second try, and twice that before the third
LONGEST_WAIT = 10


class _Bar:
    """The progress bar that pooch expects, reporting to our callback."""

    total = done = 0

    def update(self, size: int) -> None:
        self.done += size
        progress.step(min(self.done / self.total, 1.0) if self.total else None)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """Nothing is held open."""


class _Failure(NamedTuple):
    cause: str
    passing: bool = False  # whether another try may well succeed
    wait: int = 0  # the seconds that the server asks for first


def _refusal(status: int, retry_after: str) -> _Failure:
    if status in (404, 410):
        return _Failure(f"the file is no longer at its address (HTTP {status}).")
    if status == 429:
        cause = "the server has had too many requests from your network (HTTP 429)."
    elif status >= 500:
        cause = f"the server is out of service for now (HTTP {status})."
    else:
        return _Failure(f"the server, or a proxy on the way, refused the request (HTTP {status}).")
    wait = int(retry_after) if retry_after.isdecimal() else 0
    if wait > LONGEST_WAIT:
        return _Failure(f"{cause} It asks you to wait {wait:,} seconds.")
    return _Failure(cause, passing=True, wait=wait)


def _failure(error: Exception, folder: Path) -> _Failure:
    from requests import exceptions
    from urllib3.exceptions import MaxRetryError

    match error:
        case exceptions.HTTPError(response=response) if response is not None:
            return _refusal(response.status_code, response.headers.get("Retry-After", ""))
        case exceptions.SSLError():
            return _Failure("no secure connection could be made. A proxy or a wrong clock may be the cause.")
        case exceptions.ProxyError():
            return _Failure("your proxy cannot be reached, or does not let the request through.")
        case exceptions.ConnectionError(args=[MaxRetryError()]):  # no connection was ever made
            return _Failure("the server cannot be reached. Are you offline?")
        case exceptions.ReadTimeout():
            return _Failure(f"the server did not answer within {TIMEOUT} seconds.", passing=True)
        case exceptions.ConnectionError() | exceptions.ChunkedEncodingError():
            return _Failure("the transfer was cut off.", passing=True)
        case exceptions.RequestException():
            return _Failure(f"{error}.")
        case OSError():
            return _Failure(f"the cache folder {folder} cannot be written ({error.strerror or error}).")
    return _Failure("what arrived fails its SHA-256 check. A login page of the network may have come in its place.")


def _pause(seconds: float) -> None:
    for _ in range(round(10 * seconds)):
        progress.step()
        time.sleep(0.1)


def _try(address: str, sha256: str, target: Path) -> _Failure | None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=_Bar(), chunk_size=2**16, timeout=TIMEOUT)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        pooch.retrieve(address, sha256, target.name, target.parent, downloader=downloader)
    except (OSError, ValueError) as error:  # the latter is pooch's, on a wrong hash
        return _failure(error, target.parent)
    return None


def _last_failure(state: Any) -> _Failure:
    return state.outcome.result()


_download = Retrying(
    retry=retry_if_result(lambda failure: bool(failure and failure.passing)),
    stop=stop_after_attempt(3),
    wait=lambda state: max(PAUSE * state.attempt_number, _last_failure(state).wait),
    sleep=_pause,
    retry_error_callback=_last_failure,
).wraps(_try)


def _fetch(entry: Entry, file: Mapping[str, str]) -> Path:
    import pooch

    repository = entry.source.removeprefix("https://github.com/")
    address = f"{RAW_FILES}/{repository}/{entry.commit}/{quote(file['path'])}"
    target = folders()[-1] / file["name"]
    found = local_file(entry, file["name"])
    if found and pooch.file_hash(str(found)) == file["sha256"]:
        return found
    if found and found != target:  # the user's own copy is never overwritten
        raise HalflabelError(f"{found} fails its SHA-256 check. Replace it with {address}, or remove it.")
    if failure := _download(address, file["sha256"], target):
        raise HalflabelError(
            f"{entry.key} could not be downloaded: {failure.cause} HALFLABEL_DATA may name a folder to look in first. "
            f"Try again later, or fetch {address} yourself and save it as {folders()[0] / file['name']}"
        )
    return target


def paths(entry: Entry) -> Sequence[Path | tuple[str, bytes]]:
    """The entry's files on this machine, downloaded or simulated if need be."""
    if entry.scene:
        return [(f"{entry.key}.csv", entry.scene.table().to_csv(index=False).encode())]
    if entry.bundled:
        return [SAMPLE_FOLDER / file["name"] for file in entry.files]
    found = []
    for index, file in enumerate(entry.files):
        with progress.part(index, len(entry.files)):
            found.append(_fetch(entry, file))
    return found
