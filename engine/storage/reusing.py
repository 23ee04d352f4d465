"""A saved run as the source of predictions for new samples."""

import dataclasses
from collections.abc import Sequence

from ..data.dataset import Dataset
from ..errors import HalflabelError
from ..evaluation.experiment import Experiment
from .run_file import SavedRun


def run_to_reuse(runs: Sequence[SavedRun]) -> SavedRun:
    """The file's one run with data. No model is stored: it is fitted again from the data and the settings."""
    usable = [run for run in runs if run.dataset]
    if not usable:
        raise HalflabelError(
            "This run file holds no data, so there is nothing to learn from. Save the run again with its data.",
            flag="--with-data",
        )
    if len(usable) > 1:
        raise HalflabelError(f"This run file holds {len(usable)} runs. Save the one to use in a file of its own.")
    return usable[0]


def run_with_data(runs: Sequence[SavedRun]) -> tuple[Dataset, Experiment]:
    """What to predict with. The run hid labels in order to test, and new samples deserve all of them."""
    run = run_to_reuse(runs)
    assert run.dataset
    return run.dataset, dataclasses.replace(run.result.experiment, missing=0.0, labels_per_class=0)
