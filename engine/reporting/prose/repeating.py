"""The experiment, command line and Python that repeat a result, also one from an earlier release."""

import dataclasses
from typing import Any, cast

from ... import __version__
from ...data.dataset import Dataset
from ...data.roles import as_typed, flag, flag_words
from ...evaluation.experiment import SWITCHES, Experiment
from ...evaluation.own_models import MEANINGS
from ...evaluation.result import Result
from ...storage.migrations import experiment_for
from .paragraph import page_labels

PLACEHOLDER = "YOUR_DATA.csv"  # for a data set that was built in Python
MODELS_MODULE = "YOUR_MODELS"  # a result does not know which file held them


def command_words(dataset: Dataset) -> list[str]:
    """The DATA and ROLES words of a command line that reads `dataset` again. Join them with `as_typed`."""
    words = [f"./{source}" if source.startswith("-") else source for source in dataset.sources]
    return words + [word for name, value in dataset.roles.items() for word in flag_words(name, value)]


def _experiment(result: Result) -> Experiment:
    return experiment_for(result.experiment.to_json(), result.values, set(result.tables["tuning"]["setting"]))


def _has_users_models(result: Result) -> bool:
    return any(key not in MEANINGS for key in result.own_models)


def caveats(result: Result) -> list[str]:
    """Why repeating this result today might give other numbers."""
    experiment = _experiment(result)
    today, notes = experiment.values, []
    if lost := [f"{name}={value}" for name, value in result.values.items() if today.get(name) != value]:
        notes.append(f"This release cannot run with {', '.join(lost)}, as the saved run did.")
    if added := [name for name in today if name not in (*result.values, *experiment.settings)]:
        notes.append(f"The method has gained settings since, which take their defaults: {', '.join(added)}.")
    if (then := result.versions.get("halflabel")) != __version__:
        notes.append(f"The run was made with Halflabel {then}, and this is {__version__}, so numbers may differ.")
    if page_labels(result):
        notes.append(
            "The command and the code read your files, which lack the labels given in the page. "
            "A run file saved with its data holds them."
        )
    return notes


def _options(result: Result, experiment: Experiment) -> dict[str, Any]:
    """The experiment's own settings that had an effect. Defaults are spelled out, since they may change."""
    counts = {
        "preset": experiment.preset != "recommended",
        "missing": not experiment.labels_per_class,
        "labels_per_class": experiment.labels_per_class > 0,
        "hide": result.multilabel and experiment.missing > 0,
        "representation": True,
        "split": True,
        "test_size": experiment.heeds("test_size"),
        "folds": experiment.heeds("folds"),
        "repeats": True,
        "seed": True,
    }
    return {name: getattr(experiment, name) for name, needed in counts.items() if needed}


def command_line(result: Result) -> str:
    experiment = _experiment(result)
    data = dataclasses.replace(result.data, sources=result.data.sources or (PLACEHOLDER,))
    words = ["halflabel", "run", *command_words(cast(Dataset, data)), "--method", experiment.method]
    for name, value in _options(result, experiment).items():
        words += [flag(name), str(value)]
    for name, value in experiment.settings.items():
        words += ["--set", f"{name}={value}"]
    words += [flag(name) for name in SWITCHES if getattr(experiment, name)]
    if _has_users_models(result):
        words += ["--models", f"{MODELS_MODULE}.py"]
    return as_typed(words)


def python_code(result: Result) -> str:
    experiment = _experiment(result)
    reading = [repr(source) for source in result.data.sources or (PLACEHOLDER,)]
    reading += [f"{name}={value!r}" for name, value in result.data.roles.items()]
    chosen = {name: getattr(experiment, name) for name in ("settings", *SWITCHES)}
    options = _options(result, experiment) | {name: value for name, value in chosen.items() if value}
    own = _has_users_models(result)
    models_import, models = (f"from {MODELS_MODULE} import MODELS\n", ", models=MODELS") if own else ("", "")
    setting = [repr(experiment.method), *(f"{name}={value!r}" for name, value in options.items())]
    return (
        f"from halflabel.engine import load, run, Experiment\n{models_import}\n"
        f"data = load({', '.join(reading)})\n"
        f"experiment = Experiment({', '.join(setting)})\n"
        f"result = run(data, experiment{models})\n"
        "print(result.summary())\n"
    )
