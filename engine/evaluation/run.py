"""The one place that splits, hides labels and scores."""

import dataclasses
import functools
import platform
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from importlib import metadata
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from .. import __version__, progress
from ..data.dataset import Dataset
from ..errors import HalflabelError, Message
from ..methods import method_named
from ..methods.method import Model
from ..methods.parameters import Value
from . import homologues, memory, notes
from .experiment import Experiment
from .hiding import visible_labels
from .inputs.features import Features
from .metrics import main_metric
from .models import models_of
from .own_models import ModelFailed, OwnModel, own_models
from .recording import Recorder, Rows, by_column
from .result import TABLES, Columns, DataInfo, Result, table
from .splits.samples import Part, Samples
from .splits.split import Sizes
from .trial import Outcome, Trial, learnable, outcome
from .tuning import Tuned, tune


def run(
    dataset: Dataset,
    experiment: Experiment,
    *,
    models: Mapping[str, Any] | None = None,
    on_progress: progress.Callback | None = None,
    on_split: Callable[[Result], None] | None = None,
    detailed: bool = True,
    only: Collection[str] | None = None,
    in_view: bool = False,
) -> Result:
    """Score the method beside its baselines, on the same splits with the same labels hidden.

    `models` are scikit-learn classifiers to score as well, by name. One that raises is left out, with a note.
    `on_progress` hears the share done, and may raise `Cancelled`. `on_split` gets the result so far after
    each split. Without `detailed`, only the splits, assignments, metrics, times, predictions and tuning are filled in.
    `only` holds the keys of the only models of ours to score beside the method.
    With `in_view`, only the test samples' labels are held out, and they stay among the unlabelled training samples.
    """
    check(dataset, experiment)
    truth = learnable(dataset)
    split = experiment.splitter
    with progress.watching(on_progress), progress.waiting():  # slow only once: hashing, and aligning proteins
        samples = split.samples(dataset, truth)
        units, trials = split.independent(samples), _trials(Features.of(dataset), samples, experiment, in_view)
        said: list[str] = [*notes.on_data(dataset, truth, experiment), *notes.on_splits(dataset, experiment, trials)]
        said += homologues.notes(dataset, split, trials)
        scored = models_of(dataset.task, experiment, trials[0].features.fields)
        scored = [model for model in scored if only is None or model.key in ("method", *only)]
        own = own_models(experiment, models, {model.key: model.name for model in scored})
        own = [model for model in own if only is None or model.key in (*only, *(models or ()))]
        blank = _blank_result(dataset, experiment, [*scored, *own], len(trials))
    recorder = Recorder(dataset, method_named(experiment.method), truth, units)
    pieces: dict[str, list[Columns]] = defaultdict(list)
    importances = []

    with progress.watching(on_progress), one_thread():
        for number, trial in enumerate(trials):
            with progress.part(number, len(trials)):
                outcomes, choices, failures = _outcomes([*scored, *own], experiment, trial, detailed)
            if failures:
                own = [model for model in own if model.key not in failures]
                blank = dataclasses.replace(blank, models={k: n for k, n in blank.models.items() if k not in failures})
                said += failures.values()
            tuning = [{**vars(one), "start": str(one.start), "chosen": str(one.chosen)} for one in choices]
            rows: Rows = {**recorder.scores(trial, outcomes), "tuning": by_column(tuning)}
            if details := outcomes["method"].details:
                importances.append(details.importances)
                rows |= recorder.details(trial, details) | (recorder.story(trial, details) if number == 0 else {})
                pieces["ranking"] = [recorder.ranking(importances)]
            for name, piece in rows.items():
                splits = np.full(max(map(len, piece.values()), default=0), number)
                pieces[name].append({"split": splits, **piece} if "split" in TABLES[name] else piece)
            said += [*outcomes["method"].notes, *notes.on_scores(dataset, truth[trial.test], outcomes["method"].scores)]
            said += [note for model in own for note in outcomes[model.key].notes]
            if on_split:
                on_split(_result(blank, said, pieces))
    return _result(blank, said, pieces)


def check(dataset: Dataset, experiment: Experiment) -> None:
    """Raise at once if the method cannot take this data, or the run would not fit in memory."""
    if reason := method_named(experiment.method).why_not(dataset.task):
        raise HalflabelError(reason)
    memory.check(dataset, experiment)


def _stream(experiment: Experiment, purpose: int, number: int) -> np.random.Generator:
    """Settings that were picked from a sweep get draws that no sweep has seen."""
    return np.random.default_rng([experiment.seed, purpose + 2 * experiment.picked, number])


def make_splits(samples: Samples, experiment: Experiment) -> list[Part]:
    """Each repeat has its own random stream, so more repeats only add splits."""
    split, sizes = experiment.splitter, Sizes(experiment.test_size, experiment.folds)
    streams = (_stream(experiment, 0, repeat) for repeat in range(experiment.repeats))
    return [part for rng in streams for part in split.divide(samples, sizes, rng)]


def make_trials(dataset: Dataset, truth: np.ndarray, experiment: Experiment) -> list[Trial]:
    return _trials(Features.of(dataset), experiment.splitter.samples(dataset, truth), experiment)


def _trials(features: Features, samples: Samples, experiment: Experiment, in_view: bool = False) -> list[Trial]:
    split, trials = experiment.splitter, []
    for number, (train, test) in enumerate(make_splits(samples, experiment)):
        progress.step()
        rng = _stream(experiment, 1, number)
        seed = int(rng.integers(2**31))
        visible = visible_labels(samples.Y[train], experiment, features.multilabel, rng)
        if np.isnan(visible).all():
            raise HalflabelError(
                "No training label is left to learn from. Hide fewer labels, or make the test part smaller."
            )
        tested = split.tests_hidden(samples, visible) if split.tests_hidden else test
        if in_view:
            padded = np.full(samples.Y.shape, np.nan)
            padded[train] = visible
            train, visible = np.arange(len(padded)), padded
        marks = None if samples.marks is None else samples.marks[train]
        trials.append(Trial(features, train, visible, tested, seed, split=split.key, marks=marks))
    return trials


def values_for(trial: Trial, experiment: Experiment) -> tuple[dict[str, Value], list[Tuned]]:
    """The method's settings for one trial, and for `tuned` how they were chosen."""
    values = {**experiment.values, "representation": experiment.method_representation}
    if experiment.preset != "tuned":
        return values, []
    return tune(trial, method_named(experiment.method), values, experiment.settings.keys())


@functools.cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """Sums round differently on more threads, and a result must not depend on how many jobs share the cores."""
    return _thread_pools().limit(limits=1)


def _outcomes(
    models: list[Model | OwnModel], experiment: Experiment, trial: Trial, detailed: bool
) -> tuple[dict[str, Outcome], list[Tuned], dict[str, str]]:
    """Each model's outcome, tuning's choices, and a note for each of the user's models that failed."""
    with progress.part(0, len(models) + 1):
        values, choices = values_for(trial, experiment)
    outcomes, failures = {}, {}
    for done, model in enumerate(models, start=1):
        with progress.part(done, len(models) + 1):
            if not isinstance(model, OwnModel):
                outcomes[model.key] = outcome(trial, model, values, detailed and model.key == "method")
                continue
            try:
                outcomes[model.key] = model.outcome(trial)
            except ModelFailed as failure:
                failures[model.key] = failure.args[0]
    return outcomes, choices, failures


@functools.cache
def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "scipy", "scikit-learn", "pandas")}
    return {"halflabel": __version__, "python": platform.python_version(), **libraries}


def _language_model(dataset: Dataset) -> dict[str, str]:
    described = dataset.proteins.description if dataset.proteins else None
    return {"esm": f"{described.model}@{described.revision}"} if described and described.model else {}


def _blank_result(dataset: Dataset, experiment: Experiment, models: list[Model | OwnModel], splits: int) -> Result:
    labels, multilabel = dataset.label_names, dataset.kind.multilabel
    data = DataInfo(
        name=dataset.name,
        task=dataset.task,
        fingerprint=dataset.fingerprint,
        samples=dataset.n_samples,
        features=dataset.X.shape[1],
        labels=labels,
        positive=labels[dataset.positive] if len(labels) == 2 and not multilabel else None,
        imputed=notes.missing_values(dataset),
        notes=dataset.notes,
        sources=dataset.sources,
        roles=dataset.roles,
        imputation=dataset.imputation,
        cautions=dataset.cautions,
    )
    return Result(
        experiment=experiment,
        data=data,
        values=experiment.values,
        models={model.key: model.name for model in models},
        main_metric=main_metric(multilabel),
        versions=_versions() | _language_model(dataset),
        notes=(),
        tables={},
        planned=0 if splits == experiment.n_splits else splits,
    )


def _result(blank: Result, said: list[str], pieces: dict[str, list[Columns]]) -> Result:
    tables = {name: table(name, pieces[name]) for name in TABLES}
    if failed := set(tables["times"]["model"]) - blank.models.keys():  # in a later split, so its first ones go too
        for name in ("metrics", "times"):
            tables[name] = tables[name][~tables[name]["model"].isin(failed)].reset_index(drop=True)
        tables["predictions"] = tables["predictions"].drop(columns=list(failed))
    keys = {note.key for note in said if isinstance(note, Message)}
    traits = tuple(key for key in notes.TRAITS if key in keys)
    return dataclasses.replace(blank, notes=tuple(dict.fromkeys(said)), traits=traits, tables=tables)
