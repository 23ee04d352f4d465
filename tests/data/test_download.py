"""Downloads, from a server on loopback."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from engine import HalflabelError, load, progress
from engine.catalogue import ENTRIES, download

from .study import check, table, text

CONTENT = (text(table()) + "\n" * 200_000).encode()  # several chunks long


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, body = self.server.first.pop(0) if self.server.first else (self.server.status, self.server.body)
        if status is None:  # hangs up without a word
            return
        self.send_response(status)
        if self.server.retry_after:
            self.send_header("Retry-After", self.server.retry_after)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """Keeps the output clean."""


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serves the data set `study`, with tmp_path/own as HALFLABEL_DATA and tmp_path/cache for downloads."""
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.status, server.body = [], 200, CONTENT
    server.first, server.retry_after = [], ""  # answers that come before the usual one
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    file = {"name": "study/a.csv", "path": "data/my study.csv", "sha256": hashlib.sha256(CONTENT).hexdigest()}
    entry = replace(ENTRIES["wdbc"], key="study", source="https://github.com/lab/repo", commit="abc123", files=[file])
    monkeypatch.setitem(ENTRIES, "study", entry)
    monkeypatch.setattr(download, "RAW_FILES", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(download, "PAUSE", 0)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setenv("HALFLABEL_DATA", str(tmp_path / "own"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def kept(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_set_downloads_once_with_progress(server):
    shares = []
    assert not ENTRIES["study"].available
    with progress.watching(shares.append):
        check(load("study"))
    check(load("study"))
    assert server.asked == ["/lab/repo/abc123/data/my%20study.csv"] and ENTRIES["study"].available
    assert shares == sorted(shares) and shares[-1] == 1 and any(0 < share < 1 for share in shares)


@pytest.mark.parametrize(
    ("status", "body", "message", "tries"),
    [
        (200, CONTENT[:100_000], "cut off", 3),
        (None, b"", "cut off", 3),
        (200, CONTENT.replace(b"S01", b"S99"), "fails its SHA-256 check", 1),
        (404, CONTENT, r"no longer at its address \(HTTP 404\)", 1),
        (403, CONTENT, r"refused.*\(HTTP 403\)", 1),
        (429, CONTENT, r"too many requests.*\(HTTP 429\)", 3),
        (503, CONTENT, r"out of service.*\(HTTP 503\)", 3),
    ],
    ids=["cut off", "hung up", "corrupt", "gone", "forbidden", "limited", "down"],
)
def test_a_failed_download_names_its_cause_and_keeps_nothing(server, tmp_path, status, body, message, tries):
    server.status, server.body = status, body
    with pytest.raises(HalflabelError, match=message) as error:
        load("study")
    assert "offline?" not in str(error.value) and len(server.asked) == tries
    assert f"my%20study.csv yourself and save it as {tmp_path / 'own/study/a.csv'}" in str(error.value)
    assert not kept(tmp_path)
    server.status, server.body = 200, CONTENT
    check(load("study"))


def test_a_passing_fault_is_ridden_out(server):
    server.first = [(503, b""), (200, CONTENT[:1000])]
    check(load("study"))
    assert len(server.asked) == 3


def test_a_long_wait_that_the_server_asks_for_is_left_to_the_user(server):
    server.status, server.retry_after = 429, "600"
    with pytest.raises(HalflabelError, match="wait 600 seconds"):
        load("study")
    assert len(server.asked) == 1


def test_the_wait_before_another_try_can_be_cancelled(server):
    def cancel(_):
        if server.asked:
            raise progress.Cancelled

    server.status, server.retry_after = 429, "5"
    with pytest.raises(progress.Cancelled), progress.watching(cancel):
        load("study")
    assert len(server.asked) == 1


def test_a_cache_folder_that_cannot_be_made_is_named(server, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    with pytest.raises(HalflabelError, match="cannot be written") as error:
        load("study")
    assert str(tmp_path / "cache") in str(error.value) and "offline" not in str(error.value) and not server.asked


def test_offline_the_message_says_what_to_put_where_and_that_works(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(HalflabelError, match=r"Are you offline\?") as error:
        load("study")
    path = tmp_path / "own/study/a.csv"
    assert str(error.value).endswith(str(path))
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    check(load("study"))


def test_a_damaged_download_is_fetched_again_but_the_users_copy_is_left_alone(server, tmp_path):
    load("study")
    (tmp_path / "cache/study/a.csv").write_text("damaged")
    check(load("study"))
    path = tmp_path / "own/study/a.csv"
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    with pytest.raises(HalflabelError, match="fails its SHA-256 check"):
        load("study")
    assert path.read_text() == "mine"


def test_a_cancelled_download_keeps_nothing(server, tmp_path):
    def cancel(share):
        if share > 0:
            raise progress.Cancelled

    with pytest.raises(progress.Cancelled), progress.watching(cancel):
        load("study")
    assert not kept(tmp_path)
