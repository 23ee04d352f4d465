"""The `halflabel` command. Each module here adds its own subcommands through `register`."""

import argparse
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..errors import HalflabelError
from . import cache, compare, data, methods, predict, run, serve, sweep


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise HalflabelError(f"{message}. See `{self.prog} --help`.")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows, for one, has no arrows or Greek letters
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _Parser(prog="halflabel", description="Learn from few, missing or coarse labels.")
    serve.register(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (data, methods, run, sweep, compare, predict, cache):
        module.register(commands)
    try:
        arguments = parser.parse_args(argv)
        arguments.handle(arguments)
    except (HalflabelError, OSError) as error:
        print(f"halflabel: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
