"""The command `run`."""

import argparse
import contextlib
import dataclasses
import json
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import HalflabelError
from .data import add_data_arguments, load_from
from .outputs import REPORT, RUN_FILE, TABLE, check_outputs, write_table
from .settings import add_model_arguments, add_settings_arguments, experiment_from, models_from, progress_bar

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..evaluation.result import Result


def _as_json(result: "Result") -> dict[str, Any]:
    from ..evaluation.judging.verdict import verdict

    metrics: dict[str, Any] = {}
    for model, metric, mean, sd in result.summary().itertuples(index=False):
        metrics.setdefault(model, {})[metric] = {"mean": mean, "sd": sd}
    curve = result.tables["curve"].drop(columns="split").groupby("step").mean().reset_index()
    found = verdict(result)
    return {
        "verdict": f"{found.sentence} {found.caution}".strip(),
        "main_metric": result.main_metric,
        "metrics": metrics,
        "differences": {model: dataclasses.asdict(lead) for model, lead in found.differences.items()},
        "curve": [{**row, "step": _plain(row["step"])} for row in curve.dropna(axis=1).to_dict("records")],
        "ranking": result.tables["ranking"].to_dict("records"),
        "tuning": result.tables["tuning"].to_dict("records"),
        "experiment": result.experiment.to_json(),
        "cautions": list(result.data.cautions),
        "notes": [*result.data.notes, *result.notes],
    }


def _plain(step: float) -> float:
    return int(step) if step.is_integer() else step


def _print(result: "Result") -> None:
    from ..evaluation.judging.verdict import verdict
    from ..evaluation.metrics import METRICS

    found, summary = verdict(result), result.summary()
    print(textwrap.fill(f"{found.sentence} {found.caution}", 100), end="\n\n")
    summary["text"] = [f"{mean:.3f} ± {sd:.3f}" for mean, sd in zip(summary["mean"], summary["sd"], strict=True)]
    wide = summary.pivot(index="metric", columns="model", values="text")
    wide = wide.loc[summary["metric"].unique(), list(result.models)].rename_axis(index=None, columns=None)
    wide.index = [f"{name} {'↑' if METRICS[name].higher_is_better else '↓'}" for name in wide.index]
    print(wide.to_string())
    print(textwrap.fill("; ".join(f"{key} = {name}" for key, name in result.models.items()), 100), end="\n\n")
    for model in result.own_models:
        print(f"The method's lead over {result.models[model]}: {found.differences[model]}")
    print("Top features:", *result.tables["ranking"]["feature"][:10], sep="\n  ")
    for setting, chosen in result.tables["tuning"].groupby("setting", sort=False)["chosen"]:
        print(f"Tuned {setting}:", ", ".join(f"{value} ({n}×)" for value, n in chosen.value_counts().items()))
    for note in (*result.data.notes, *result.notes):
        print(f"{'!' if note in result.data.cautions else '-'} {note}")


def _keep(result: "Result", dataset: "Dataset", arguments: argparse.Namespace) -> None:
    if arguments.assignments:
        write_table(arguments.assignments, result.tables["assignments"])
    if arguments.report:
        from ..reporting.prose.report import run_report
        from ..storage.writing import write_atomically

        write_atomically(arguments.report, run_report(result, dataset).encode())
    if arguments.out:
        from ..storage.run_file import SavedRun, save_runs

        save_runs(arguments.out, SavedRun(result, dataset=dataset if arguments.with_data else None))


def _run(arguments: argparse.Namespace) -> None:
    from ..evaluation.run import run

    if arguments.with_data and not arguments.out:
        raise HalflabelError("--with-data puts the data in the run file. Name that file with --out.")
    outputs = {"--out": (arguments.out, RUN_FILE), "--report": (arguments.report, REPORT)}
    outputs["--assignments"] = (arguments.assignments, TABLE)
    check_outputs(outputs, [*arguments.data, arguments.test, arguments.models])
    experiment, models, dataset = experiment_from(arguments), models_from(arguments), load_from(arguments)
    with progress_bar("Running") as on_progress, contextlib.redirect_stdout(sys.stderr):
        result = run(dataset, experiment, models=models, on_progress=on_progress)
    try:
        _keep(result, dataset, arguments)
    finally:  # a full disk must not cost the scores, nor a closed pipe the files
        if arguments.json:
            print(json.dumps(_as_json(result), indent=2, allow_nan=False))
        else:
            _print(result)


def register(commands: Any) -> None:
    parser = commands.add_parser("run", help="score a method beside its baselines")
    add_data_arguments(parser)
    add_settings_arguments(parser)
    add_model_arguments(parser)
    parser.add_argument("--picked", action="store_true", help="the settings come from a sweep: use fresh splits")
    parser.add_argument("--assignments", type=Path, metavar="TABLE.csv", help="save each split's IDs and their roles")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--out", type=Path, metavar="RUN.zip", help="save the run, to open it again later")
    parser.add_argument("--with-data", action="store_true", help="put the data in the saved run as well")
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="write a report that opens offline")
    parser.set_defaults(handle=_run)
