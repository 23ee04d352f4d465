"""The DATA and ROLES arguments, and the commands `datasets` and `inspect`."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import progress
from ..catalogue import ENTRIES
from ..data.roles import ROLES, flag
from .outputs import TABLE, check_outputs, write_table
from .settings import progress_bar

if TYPE_CHECKING:
    from ..data.dataset import Dataset

_FORMS: dict[str, dict[str, Any]] = {
    "name": {"metavar": "NAME"},
    "names": {"metavar": "NAME", "action": "append"},
    "pair": {"metavar": "NAME", "nargs": 2},
    "count": {"metavar": "N", "type": int},
    "share": {"metavar": "SHARE", "type": float},
    "steps": {"metavar": "auto|none|STEP[,STEP...]"},
    "switch": {"action": argparse.BooleanOptionalAction},
}
_PLACEHOLDERS = {"test": {"metavar": "FILE"}, "features": {"metavar": "PATTERN"}, "skip": {"metavar": "LINE"}}
_SHOWN = ("key", "title", "task", "question", "size", "credit", "licence", "source", "bundled")


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", nargs="+", metavar="DATA", help="a data set's key, or a file followed by its companions"
    )
    group = parser.add_argument_group("how to read the data (guessed unless given)")
    for name, role in ROLES.items():
        form: dict[str, Any] = _FORMS.get(role.kind, {"choices": role.words}) | _PLACEHOLDERS.get(name, {})
        group.add_argument(flag(name), help=role.help, **form)


def load_from(arguments: argparse.Namespace) -> "Dataset":
    from ..data.loading import load

    entry = ENTRIES.get(arguments.data[0])
    bar = progress_bar("Downloading" if entry and not entry.available else "Reading")
    with bar as on_progress, progress.watching(on_progress):
        return load(*arguments.data, **{name: getattr(arguments, name) for name in ROLES})


def _datasets(arguments: argparse.Namespace) -> None:
    if arguments.json:
        entries = [{name: getattr(entry, name) for name in _SHOWN} for entry in ENTRIES.values()]
        print(json.dumps({"datasets": entries}, indent=2))
        return
    for heading, bundled in (("Bundled", True), ("Downloaded on first use", False)):
        print(heading)
        for entry in ENTRIES.values():
            if entry.bundled == bundled:
                print(f"  {entry.key:{max(map(len, ENTRIES)) + 2}}{entry.task:12}{entry.title}: {entry.size}")


def _inspect(arguments: argparse.Namespace) -> None:
    out = arguments.out
    check_outputs({"--out": (out, TABLE)}, [*arguments.data, arguments.test])
    dataset = load_from(arguments)
    if out:
        from ..storage.export import as_table

        write_table(out, as_table(dataset))
    facts = {
        "task": dataset.task,
        "samples": dataset.n_samples,
        **({} if dataset.bags is None else {"instances": dataset.X.shape[0]}),
        "features": len(dataset.feature_names),
        "labels": list(dataset.label_names),
        "unlabelled": int((~dataset.labelled).sum()),
        "notes": list(dataset.notes),
    }
    if arguments.json:
        print(json.dumps(facts, indent=2))
        return
    counts = zip(dataset.label_names, (dataset.Y == 1).sum(axis=0), strict=True)
    print(f"{dataset.name}: {dataset.kind.description}")
    for name in ("samples", "instances", "features", "unlabelled"):
        if name in facts:
            print(f"  {name:12}{facts[name]:,}")
    print(f"  {'labels':12}{', '.join(f'{name} ({count:,})' for name, count in counts) or 'none'}")
    for note in dataset.notes:
        print(f"{'!' if note in dataset.cautions else '-'} {note}")


def register(commands: Any) -> None:
    datasets = commands.add_parser("datasets", help="list the data sets that open by key")
    datasets.add_argument("--json", action="store_true", help="print one JSON object")
    datasets.set_defaults(handle=_datasets)

    inspect = commands.add_parser("inspect", help="say how the data was understood")
    add_data_arguments(inspect)
    inspect.add_argument("--json", action="store_true", help="print one JSON object")
    inspect.add_argument("--out", type=Path, metavar="TABLE.csv", help="write the data as it was understood")
    inspect.set_defaults(handle=_inspect)
