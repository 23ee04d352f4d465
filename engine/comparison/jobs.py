"""One experiment on one data set, as a piece of work that any worker can do."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .. import progress
from ..data.dataset import Dataset
from ..errors import HalflabelError
from ..evaluation import memory
from ..evaluation.experiment import Experiment
from ..evaluation.result import Result, table
from ..evaluation.run import run
from ..execution.workers import run_all

Answer = Result | str  # a result, or why there is none
FAULT = "Halflabel met a fault of its own here. To see it for a bug report, give this one setting to `halflabel run`."


@dataclass(frozen=True)
class Job:
    dataset: Dataset
    experiment: Experiment
    predictions: bool = True  # they are most of a result's size, and only paired differences need them
    models: tuple[str, ...] | None = None  # the only ones to score beside the method

    def __call__(self) -> Answer:
        try:
            result = run(self.dataset, self.experiment, detailed=False, only=self.models)
        except progress.Cancelled:
            raise
        except HalflabelError as error:
            return str(error)
        except MemoryError:
            return "There was not enough memory for it. Run fewer at once, or use fewer samples or features."
        except Exception:  # whatever stops one point must not cost the others
            return FAULT
        if self.predictions:
            return result
        return dataclasses.replace(result, tables={**result.tables, "predictions": table("predictions", [])})


def run_jobs(
    work: Sequence[Job], deliver: Callable[[int, Answer], None], jobs: int | None = None, scheduler: str | None = None
) -> None:
    """Give `deliver` each job's number and answer as it ends, with at most `jobs` running at once."""
    if jobs is not None and jobs < 1:
        raise HalflabelError(f"The number of jobs must be 1 or more, not {jobs}. Leave it out to use all cores.")
    if jobs is None and not scheduler:  # as many of the largest as fit in the memory limit together
        largest = max((memory.estimate(job.dataset, job.experiment) for job in work), default=1)
        jobs = max(int(memory.limit_gb() * memory.GB / largest), 1)
    run_all(work, deliver, jobs, scheduler)
