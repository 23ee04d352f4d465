"""The SETTINGS arguments, and the progress bar, which the commands share."""

import argparse
import dataclasses
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

from ..errors import HalflabelError
from ..progress import Callback

if TYPE_CHECKING:
    from ..evaluation.experiment import Experiment
    from ..evaluation.own_models import OwnModel

MODELS_HELP = "also score the scikit-learn classifiers in this file's dictionary MODELS"


def add_settings_arguments(parser: argparse.ArgumentParser, method_required: bool = True) -> None:
    add = parser.add_argument_group("settings").add_argument
    add("--method", required=method_required, metavar="KEY", help="one of those that `halflabel methods` lists")
    add("--preset", metavar="NAME", help="recommended (default), paper or tuned")
    add(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="one of the method's settings; repeatable",
    )
    add("--missing", metavar="RATIO", help="the share of the training labels to hide (default 0)")
    add("--labels-per-class", metavar="N", help="in place of --missing: keep this many labels of each class")
    add("--hide", metavar="WHAT", help="samples or entries (default: as in the method's paper)")
    add("--split", metavar="KIND", help="random (default), folds, given, unseen, pool or batches")
    add("--representation", metavar="KIND", help="what the method sees: auto (default), features or components")
    add("--test-size", metavar="SHARE", help="the share to test on (default 0.3)")
    add("--folds", metavar="N", help="cross-validate with this many folds (default 5)")
    add("--repeats", metavar="N", help="default 5, or 1 with folds or batches")
    add("--seed", metavar="N", help="default 0")
    add("--rivals", action="store_true", help="also score the rivals from the method's paper")


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("further models").add_argument
    add("--forest", action="store_true", help="also score a random forest")
    add("--boosting", action="store_true", help="also score gradient boosting")
    # With no default of its own, it also counts where it stands before the command.
    add("--models", default=argparse.SUPPRESS, metavar="FILE.py", help=MODELS_HELP)


def models_from(arguments: argparse.Namespace) -> dict[str, "OwnModel"]:
    """The file is run once. What it prints must not spoil the JSON."""
    from ..evaluation.own_models import read_models

    if "own_models" not in arguments:
        with redirect_stdout(sys.stderr):
            arguments.own_models = read_models(arguments.models) if arguments.models else {}
    return arguments.own_models


def name_and_value(text: str, flag: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise HalflabelError(f"{flag} takes NAME=VALUE, not {text!r}.")
    return name.strip(), value.strip()


def experiment_from(arguments: argparse.Namespace, saved: "Experiment | None" = None) -> "Experiment":
    """Whatever no flag gives comes from the `saved` experiment, if that has the same method."""
    from ..evaluation.experiment import OPTIONS, SWITCHES, Experiment

    given = {name: value for name in ("preset", *OPTIONS) if (value := getattr(arguments, name)) is not None}
    settings = dict(name_and_value(text, "--set") for text in arguments.set)
    if saved and arguments.method in (None, saved.method):
        return dataclasses.replace(saved, preset=given.pop("preset", saved.preset)).changed(given | settings)
    # A flag that only one kind of split uses asks for that kind.
    if "folds" in given:
        given.setdefault("split", "folds")
    elif arguments.test and "test_size" not in given:
        given.setdefault("split", "given")
    switches: dict[str, Any] = {name: getattr(arguments, name, False) for name in SWITCHES}
    experiment = Experiment(arguments.method, settings=settings, **given, **switches)
    return experiment.changed({"repeats": 1}) if experiment.heeds("folds") and "repeats" not in given else experiment


@contextmanager
def progress_bar(title: str) -> Iterator[Callback | None]:
    """A callback that draws on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(desc=title, total=1.0, leave=False, miniters=0, bar_format="{l_bar}{bar}| {elapsed}") as bar:
        yield lambda done: bar.update(min(done, 1.0) - bar.n)
