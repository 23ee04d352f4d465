"""The bare `halflabel`: open the dashboard."""

import argparse
import errno
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from ..errors import HalflabelError
from .settings import MODELS_HELP, models_from

APP = Path(__file__).parents[2] / "app.py"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
USUAL_PORTS = range(8501, 8601)
# -P keeps the working folder off the import path, where a user's own `engine` or `pages` could stand.
PYTHON = (sys.executable, "-P")


def register(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="the dashboard's port (default: 8501, or the next free)")
    parser.add_argument(
        "--address", default=LOOPBACK[0], metavar="A", help="the address it listens on (default: this machine only)"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--workspace", type=Path, metavar="FOLDER", help="keep uploads, pinned runs and labels in this folder"
    )
    parser.add_argument("--models", metavar="FILE.py", help=MODELS_HELP)
    parser.set_defaults(handle=serve)


def free_port(asked: int | None, address: str) -> int:
    """The port that was asked for, or else the first free one of the usual ports."""
    if asked is not None and not 0 < asked < 2**16:
        raise HalflabelError(f"--port takes a number from 1 to 65535, not {asked}.")
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    for port in [asked] if asked else USUAL_PORTS:
        try:
            socket.create_server((address, port), family=family).close()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise HalflabelError(f"Cannot listen at {address}, port {port}: {error.strerror}.") from error
        else:
            return port
    raise HalflabelError(f"Port {port} is in use. Choose another with --port.")


def writable(folder: Path) -> Path:
    """The workspace, made if need be. One that cannot be written is refused now, and not at the first save."""
    folder = folder.expanduser().resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise HalflabelError(f"Cannot use {folder} as a workspace: {error.strerror}.") from error
    return folder


def command(port: int, address: str) -> list[str]:
    """Streamlit's command line. The other settings are in the `.streamlit` folder beside the app."""
    words = [*PYTHON, "-m", "streamlit", "run", str(APP), f"--server.address={address}", f"--server.port={port}"]
    # Unless it is headless, Streamlit shows offers meant for developers, and may write into the home folder.
    words.append("--server.headless=true")
    if address not in LOOPBACK and "STREAMLIT_SERVER_ALLOWED_HOSTS" not in os.environ:
        words += [f"--server.allowedHosts={host}" for host in (*LOOPBACK, address, socket.gethostname())]
    return words


def serve(arguments: argparse.Namespace) -> None:
    """A fresh process, because the pages import `engine` by that name and this one may know it by another."""
    address = arguments.address
    port = free_port(arguments.port, address)
    if arguments.workspace:
        os.environ["HALFLABEL_WORKSPACE"] = str(writable(arguments.workspace))
    if arguments.models:
        models_from(arguments)  # a fault in the file is told here, not in the page
        os.environ["HALFLABEL_MODELS"] = str(Path(arguments.models).expanduser().resolve())
    # Linux's allocator gives each thread a heap of its own, which keeps what it frees. With a thread for each
    # redraw and job, the server would grow towards the sum of their peaks.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    if address not in LOOPBACK:
        print("halflabel: there is no login, so anyone who can reach this address can use it.", file=sys.stderr)
    if not arguments.no_browser:
        host = "localhost" if address in ("0.0.0.0", "::") else address
        subprocess.Popen([*PYTHON, Path(__file__).with_name("open_browser.py"), host, str(port)])
    if os.name == "posix":
        os.execv(sys.executable, command(port, address))
    sys.exit(subprocess.call(command(port, address)))
