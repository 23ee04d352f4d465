"""The command `sweep`."""

import argparse
import json
import textwrap
from functools import partial
from typing import TYPE_CHECKING, Any

from .comparing import add_comparing_arguments, carry_out, check_out, print_table
from .data import add_data_arguments, load_from
from .settings import add_settings_arguments, experiment_from

if TYPE_CHECKING:
    from ..comparison.points import Point
    from ..comparison.sweep import Sweep


def _verdict(found: "Sweep") -> str:
    from ..comparison.conclusions import conclusions

    return " ".join([*conclusions(found, found.results[0].main_metric), *found.failed_models])


def _as_json(found: "Sweep", asked: list[str]) -> dict[str, Any]:
    """`asked` are the texts of --vary."""
    as_flag = any(text.strip().startswith("labels-per-class") for text in asked)
    spelled = {"labels_per_class": "labels-per-class"} if as_flag else {}

    def setting(point: "Point") -> dict[str, Any]:
        return {spelled.get(name, name): value for name, value in point.setting.items()}

    return {
        "rows": [
            {"setting": setting(point), **row}
            for point in found.points
            if point.result
            for row in point.result.summary().to_dict("records")
        ],
        "failed": [{"setting": setting(point), "reason": point.error} for point in found.failed],
        "complete": len(found.points) == found.size,
        "verdict": _verdict(found),
        "main_metric": found.results[0].main_metric,
        "experiment": found.experiment.to_json(),
        "notes": found.notes,
        "like_best": [setting(point) for point in found.like_best],
        **({"importance": found.importance().to_dict("records")} if found.explored else {}),
    }


def _print_points(found: "Sweep") -> None:
    import pandas as pd

    from ..evaluation.metrics import METRICS
    from ..reporting.tables import mean_and_sd

    rows = []
    for point in found.points:
        row = {name: value if isinstance(value, str) else f"{value:.10g}" for name, value in point.setting.items()}
        if point.result:
            row |= {model: mean_and_sd(point.result, model) for model in point.result.models}
            row["method"] += "*" if point in found.like_best else " "
        rows.append(row)
    star = " (* cannot be told from the best)" if found.like_best else ""
    print(f"{METRICS[found.results[0].main_metric].name}, mean ± sd over the splits{star}:")
    print_table(pd.DataFrame(rows).fillna("failed"))


def _show(arguments: argparse.Namespace, found: "Sweep") -> None:
    from ..reporting.tables import best_rows, importance_rows, mean_and_sd

    if arguments.json:
        print(json.dumps(_as_json(found, arguments.vary or []), indent=2, allow_nan=False))
        return
    print(textwrap.fill(_verdict(found), 100), end="\n\n")
    if found.explored:
        print_table(importance_rows(found))
        print_table(best_rows(found))
        first = found.results[0]
        print(*(f"{name}: {mean_and_sd(first, key)}" for key, name in list(first.models.items())[1:]), "", sep="\n")
    else:
        _print_points(found)
    if not found.experiment.values.keys().isdisjoint(found.vary):
        print("To score a setting that you pick here on fresh splits, give it to `halflabel run` with --picked.")
    if len(found.points) < found.size:
        print(f"Stopped after {len(found.points)} of {found.size} points.")
    for point in found.failed:
        print(f"Failed at {found.describe(point.setting)}: {point.error}")
    for note in found.notes:
        print(f"- {note}")


def _sweep(arguments: argparse.Namespace) -> None:
    from ..comparison.sweep import parse_vary, sweep
    from ..reporting.tables import sweep_latex, sweep_table

    check_out(arguments)
    experiment, vary = experiment_from(arguments), parse_vary(arguments.vary or [])
    work = partial(sweep, load_from(arguments), experiment, vary, explore=arguments.explore)
    carry_out(arguments, work, partial(_show, arguments), sweep_table, sweep_latex)


def register(commands: Any) -> None:
    parser = commands.add_parser("sweep", help="score a method over a range of settings, or find those that matter")
    add_data_arguments(parser)
    add_settings_arguments(parser)
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add(
        "--vary",
        action="append",
        metavar="NAME=V1,V2,...",
        help="`missing`, `labels-per-class` or a setting of the method; repeat it to try every combination",
    )
    add("--explore", type=int, metavar="N", help="try N settings (60 is good), spread over all that --set leaves free")
    add_comparing_arguments(parser)
    parser.set_defaults(handle=_sweep)
