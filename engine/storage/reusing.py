"""A saved run as the source of predictions for new samples."""

from collections.abc import Sequence

from ..errors import HalflabelError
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
