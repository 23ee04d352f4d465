import os
import socket
import tomllib

import pytest

from engine.cli import main, open_browser, serve
from engine.cli.serve import APP, command
from engine.evaluation.own_models import dashboard_models


def test_the_defaults_are_private():
    settings = tomllib.loads((APP.parent / ".streamlit" / "config.toml").read_text())
    assert settings["server"]["address"] == "127.0.0.1"
    assert set(settings["server"]["allowedHosts"]) == {"localhost", "127.0.0.1", "::1"}
    assert settings["server"]["maxUploadSize"] == 1024
    assert settings["browser"]["gatherUsageStats"] is False


def test_another_address_joins_the_allowed_hosts_unless_they_are_set(monkeypatch):
    monkeypatch.delenv("STREAMLIT_SERVER_ALLOWED_HOSTS", raising=False)
    assert "--server.allowedHosts=lab.example" in command(8501, "lab.example")
    monkeypatch.setenv("STREAMLIT_SERVER_ALLOWED_HOSTS", "proxy.example")
    assert "allowedHosts" not in " ".join(command(8501, "lab.example"))


@pytest.mark.parametrize("taken", [False, True])
def test_a_port_that_cannot_be_used_gets_one_message(taken, capsys):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1] if taken else 70000
        assert main(["--port", str(port), "--no-browser"]) == 2
    assert str(port) in capsys.readouterr().err


def test_a_usual_port_that_is_taken_is_passed_over(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            free = spare.getsockname()[1]
        monkeypatch.setattr(serve, "USUAL_PORTS", [other.getsockname()[1], free])
        assert serve.free_port(None, "127.0.0.1") == free


def test_the_browser_opens_only_once_the_port_listens(monkeypatch):
    events = []
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        port = server.getsockname()[1]
        monkeypatch.setattr(open_browser.time, "sleep", lambda _: events.append(server.listen() or "listening"))
        monkeypatch.setattr(open_browser.webbrowser, "open", events.append)
        open_browser.open_when_ready("127.0.0.1", port)
    assert events == ["listening", f"http://127.0.0.1:{port}"]


def test_turning_a_foreign_page_away_looks_up_no_address(monkeypatch):
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    import app  # noqa: F401

    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("the network was used"))
    assert not is_url_from_allowed_origins("http://other.example")


def test_a_workspace_that_cannot_be_written_is_refused_at_once(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["--workspace", str(tmp_path / "file"), "--no-browser"]) == 2
    assert "as a workspace" in capsys.readouterr().err


@pytest.mark.parametrize(("given", "heaps"), [({}, "1"), ({"MALLOC_ARENA_MAX": "4"}, "4")])
def test_the_server_s_threads_share_one_heap_unless_told_otherwise(given, heaps, monkeypatch):
    monkeypatch.setattr(serve.os, "environ", dict(given))
    monkeypatch.setattr(serve.os, "execv", lambda *_: None)
    monkeypatch.setattr(serve.subprocess, "call", lambda _: serve.os.environ["MALLOC_ARENA_MAX"])
    with pytest.raises(SystemExit, match=heaps):
        main(["--no-browser"])


def test_a_file_of_models_is_tried_before_the_dashboard_starts_and_then_handed_to_it(monkeypatch, tmp_path, capsys):
    started, file = [], tmp_path / "models.py"
    monkeypatch.setenv("HALFLABEL_MODELS", "")
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")
    monkeypatch.setattr(serve.os, "execv", lambda *_: started.append(dashboard_models.__wrapped__()))
    monkeypatch.setattr(serve.subprocess, "call", lambda _: 0)
    file.write_text("MODELS = {'mine': 3}")
    assert main(["--no-browser", "--models", str(file)]) == 2 and "“mine” is no classifier" in capsys.readouterr().err
    file.write_text("from sklearn.svm import SVC\nMODELS = {'mine': SVC()}")
    with pytest.raises(SystemExit):
        main(["--no-browser", "--models", str(file)])
    assert [list(models) for models in started] == [["mine"]] * (os.name == "posix")
