"""What the commands `sweep` and `compare` share: their flags, and an answer whatever ends the work."""

import argparse
import contextlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ..errors import HalflabelError
from .outputs import TABLE, check_outputs, ending_of, write_table
from .settings import add_model_arguments, models_from, progress_bar

if TYPE_CHECKING:
    import pandas as pd

    from ..comparison.points import HasPoints

T = TypeVar("T", bound="HasPoints")


def add_comparing_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    add = parser.add_argument
    add("--jobs", type=int, metavar="N", help="how many runs go at once (default: one per core)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    add("--json", action="store_true", help="print one JSON object")
    add("--out", type=Path, metavar="TABLE.csv|TABLE.tex", help="save the table, for a spreadsheet or for LaTeX")


def check_out(arguments: argparse.Namespace) -> None:
    inputs = [*arguments.data, arguments.test, arguments.models]
    check_outputs({"--out": (arguments.out, (*TABLE, ".tex"))}, inputs)


def carry_out(
    arguments: argparse.Namespace,
    work: Callable[..., T],
    show: Callable[[T], None],
    wide: Callable[[T], "pd.DataFrame"],
    latex: Callable[[T], str],
) -> None:
    """`work` is `sweep` or `compare` with its leading arguments. What has finished is kept, even after Ctrl-C."""
    from ..storage.writing import write_atomically

    latest: dict[str, T] = {}
    options = {"models": models_from(arguments), "jobs": arguments.jobs, "scheduler": arguments.scheduler}
    try:
        with progress_bar("Running (Ctrl-C keeps what is done)") as bar, contextlib.redirect_stdout(sys.stderr):
            work(**options, on_progress=bar, on_point=lambda so_far: latest.update(found=so_far))
    finally:
        if (found := latest.get("found")) and found.results:
            try:
                if arguments.out and ending_of(arguments.out) == ".tex":
                    write_atomically(arguments.out, latex(found).encode())
                elif arguments.out:
                    write_table(arguments.out, wide(found))
            finally:  # a full disk must not cost the scores
                show(found)
    if found and not found.results:
        raise HalflabelError(f"Nothing could run. {found.failed[0].error}")


def print_table(rows: "pd.DataFrame") -> None:
    print(rows.rename(columns=lambda title: title.replace("\n", " ")).to_string(index=False), end="\n\n")
