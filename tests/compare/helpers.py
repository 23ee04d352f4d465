import dataclasses
import os
import time
from pathlib import Path

import numpy as np

from engine import progress
from engine.comparison.points import RunCall
from engine.data.dataset import Dataset

ROOT = Path(__file__).parents[2]


def blobs(n=90, gap=1.5, seed=0, name="blobs"):
    """Two classes, `gap` apart in three of eight features."""
    rng = np.random.default_rng(seed)
    classes = np.arange(n) % 2
    X = rng.normal(size=(n, 8))
    X[:, :3] += gap * classes[:, None]
    ids, features = tuple(f"s{i}" for i in range(n)), tuple(f"f{i}" for i in range(8))
    return Dataset(name, "classes", X, np.eye(2)[classes], ids, features, ("a", "b"))


def numbers(found):
    return [(point.setting, point.result.tables["metrics"].to_dict("list")) for point in found.points]


def wait_for(condition, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.02)


@dataclasses.dataclass(frozen=True)
class Held(RunCall):
    """A job that waits inside its worker for the file `go`, and leaves files that say how far it came."""

    folder: Path = None

    def __call__(self):
        (self.folder / f"started-{os.getpid()}").touch()
        try:
            wait_for(lambda: progress.step() or (self.folder / "go").exists())
        except progress.Cancelled:
            (self.folder / "cancelled").touch()
            raise
        return super().__call__()


class Fatal(RunCall):
    """A job that ends its own worker, as running out of memory would."""

    def __call__(self):
        os._exit(1)


def cancel_once_started(folder):
    def on_progress(_):
        if any(folder.glob("started-*")):
            raise progress.Cancelled

    return on_progress
