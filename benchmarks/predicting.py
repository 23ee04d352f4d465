"""How long `predict` takes beside one split of `run`, on the same file with half of its labels blank.

Writes its table into docs/predicting.md.
"""

import dataclasses
import time
from collections.abc import Callable

import numpy as np

from engine import Experiment, cache, load, predict, run
from engine.evaluation.hiding import hide

from .measuring import hardware, names_asked, table, write_section

METHODS = {"pbmc3k": "consensus", "yeast": "sml-svm", "musk2": "msemil", "yeast-ppi": "ssrvm"}


def seconds(work: Callable[[], object]) -> float:
    """Of the processor, with nothing in the cache."""
    cache.clear()
    start = time.process_time()
    work()
    return time.process_time() - start


def row(key: str, method: str) -> list[str]:
    data, experiment = load(key), Experiment(method, repeats=1)
    data = dataclasses.replace(data, Y=hide(data.Y, 0.5, False, np.random.default_rng(0)))
    split, whole = seconds(lambda: run(data, experiment)), seconds(lambda: predict(data, experiment))
    return [
        f"`{key}`",
        f"{data.n_samples:,} {data.kind.unit}",
        method,
        f"{split:.1f}",
        f"{whole:.1f}",
        f"{whole / split:.1f}",
    ]


def main() -> None:
    asked = names_asked(__doc__, METHODS)
    predict(load("wdbc"), Experiment("consensus"))  # so that no row pays for the imports
    rows = [row(key, METHODS[key]) for key in asked or METHODS]
    text = (
        f"{table(['data', 'size', 'method', 'one split of `run`, s', '`predict`, s', 'ratio'], rows)}\n\n"
        f"Processor time, with half of the labels blank. {hardware()}"
    )
    print(text)
    if not asked:
        write_section("predicting.md", "speed", text)


if __name__ == "__main__":
    main()
