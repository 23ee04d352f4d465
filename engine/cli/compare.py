"""The command `compare`."""

import argparse
import json
import textwrap
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..catalogue import ENTRIES
from ..errors import HalflabelError
from .comparing import add_comparing_arguments, carry_out, check_out, print_table
from .data import add_data_arguments, load_from
from .settings import add_settings_arguments, experiment_from, models_from

if TYPE_CHECKING:
    from ..comparison.contest import Contest, Ranking
    from ..data.dataset import Dataset


def _ranking(found: "Contest", against: str) -> "Ranking | None":
    from ..comparison.contest import ranking

    scores = found.main_scores()
    return ranking(scores, found.control(against), 0.05) if min(scores.shape) >= 2 else None


def _as_json(found: "Contest", against: str) -> dict[str, Any]:
    ranked = _ranking(found, against)
    keys = dict(found.summary()[["name", "model"]].itertuples(index=False))
    ranks = ranked.test.mean_ranks.items() if ranked else ()
    return {
        "rows": found.summary().to_dict("records"),
        "differences": found.differences(against).to_dict("records"),
        "ranks": [{"model": keys[name], "mean_rank": rank} for name, rank in ranks],
        "failed": [{"setting": point.setting, "reason": point.error} for point in found.failed],
        "complete": len(found.points) == found.size,
        "verdict": " ".join([*(ranked.sentences() if ranked else found.winners.values()), *found.failed_models]),
        "main_metric": found.results[0].main_metric,
        "experiment": found.results[0].experiment.to_json(),
        "notes": found.notes,
    }


def _show(arguments: argparse.Namespace, found: "Contest") -> None:
    from ..reporting.tables import contest_caption, contest_rows

    against = arguments.against
    if arguments.json:
        print(json.dumps(_as_json(found, against), indent=2, allow_nan=False))
        return
    for data in found.scored:
        print(textwrap.fill(f"On {data}: {found.winners[data]}", 100), end="\n\n")
        print(textwrap.fill(contest_caption(found, data, against), 100))
        print_table(contest_rows(found, data, against))
    if ranked := _ranking(found, against):
        print(textwrap.fill(" ".join(ranked.sentences()), 100))
        print_table(ranked.test.mean_ranks.round(2).rename_axis("Model").reset_index(name="Mean rank"))
    if len(found.points) < found.size:
        print(f"Stopped after {len(found.points)} of {found.size} runs.")
    for point in found.failed:
        print(f"{point.setting['method']} failed on {point.setting['data']}: {point.error}")
    for note in found.notes:
        print(f"{'!' if note in found.failed_models else '-'} {note}")


def _datasets(arguments: argparse.Namespace) -> list["Dataset"]:
    """The first with its companions and roles. Each further key of the catalogue is a data set of its own."""
    from ..data.loading import load

    first, *rest = arguments.data
    keys = [word for word in rest if word in ENTRIES and not Path(word).exists()]
    own = argparse.Namespace(**{**vars(arguments), "data": [first, *(word for word in rest if word not in keys)]})
    return [load_from(own), *map(load, keys)]


def _compare(arguments: argparse.Namespace) -> None:
    from ..comparison.contest import compare, entrant_keys, methods_for
    from ..methods import method_named
    from ..reporting.tables import contest_latex, contest_table

    if arguments.set:
        raise HalflabelError("compare takes no --set, which would favour one method. Choose a --preset for all.")
    check_out(arguments)
    named = [key.strip() for key in f"{arguments.method or ''},{arguments.methods}".split(",") if key.strip()]
    datasets = _datasets(arguments)
    if not (methods := named or methods_for([dataset.task for dataset in datasets])):
        raise HalflabelError("No method takes all of these data sets. Compare on those of one kind.")
    ways = {method_named(key).hide for key in methods}  # all must have the same labels, whichever is named first
    hide = arguments.hide or (ways.pop() if len(ways) == 1 else "samples")
    experiment = experiment_from(argparse.Namespace(**{**vars(arguments), "method": methods[0], "hide": hide}))
    keys = [*entrant_keys(datasets[0].task, experiment, methods), *models_from(arguments)]
    if (against := arguments.against) and against not in keys:
        raise HalflabelError(f"--against takes one of the models compared: {', '.join(keys)}.")
    wide, latex = partial(contest_table, against=against), partial(contest_latex, against=against)
    carry_out(arguments, partial(compare, datasets, experiment, methods), partial(_show, arguments), wide, latex)


def register(commands: Any) -> None:
    parser = commands.add_parser("compare", help="score several methods, and your own models, on the same splits")
    add_data_arguments(parser)
    add_settings_arguments(parser, method_required=False)
    add = parser.add_argument
    add("--methods", default="", metavar="KEY,KEY", help="default: all that take the data")
    add("--against", default="", metavar="KEY", help="the model to pair the others with (default: the best baseline)")
    add_comparing_arguments(parser)
    parser.set_defaults(handle=_compare)
