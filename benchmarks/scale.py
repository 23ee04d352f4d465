"""What ten times the samples cost each method: `python -m benchmarks.scale [NAME ...]`.

With no NAME it rewrites the table in docs/performance.md. A NAME is also scored with no approximation, in 6 GB.
"""

import os
import sys
import time
from dataclasses import dataclass

import numpy as np

from engine import Dataset, Experiment, run
from engine.algorithms import affinity, elm, landmarks, neighbours, relieff
from engine.evaluation import memory
from engine.methods import METHODS

from .measuring import hardware, in_fresh_process, names_asked, peak_megabytes, table, write_section

SAMPLES, FEATURES, LABELS, HIDDEN = 2400, 100, 6, 0.9
HEADER = ("Method", f"{SAMPLES:,}", f"{10 * SAMPLES:,}", "Ratio", "Peak, MB", "Added", "Estimate")
MOST_TIMES, MOST_MEGABYTES, MOST_LOSS = 12, 1024, 0.01


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak: float  # megabytes, like the next two
    added: float
    estimate: float
    score: float


def drawn(samples: int, multilabel: bool) -> Dataset:
    """Fresh draws from one population: 12 overlapping clumps in 10 hidden dimensions, seen through noisy features."""
    rng = np.random.default_rng(0)
    centres, mixing, planes = rng.normal(size=(12, 10)), rng.normal(size=(10, FEATURES)), rng.normal(size=(10, LABELS))
    clump = rng.integers(len(centres), size=samples)
    hidden = centres[clump] + 0.7 * rng.normal(size=(samples, 10))
    X = hidden @ mixing + 3 * rng.normal(size=(samples, FEATURES))
    Y = (hidden @ planes + rng.normal(size=(samples, LABELS)) > 2).astype(float) if multilabel else np.eye(3)[clump % 3]
    ids, features, labels = (tuple(map(str, range(count))) for count in (samples, FEATURES, Y.shape[1]))
    return Dataset("drawn", "multilabel" if multilabel else "classes", X, Y, ids, features, labels)


def measure(key: str, samples: int, exact: bool = False) -> Cost:
    multilabel, experiment = METHODS[key].tasks[0] == "multilabel", Experiment(key, missing=HIDDEN, repeats=1)
    if exact:
        os.environ["HALFLABEL_MEMORY_GB"] = "inf"
        landmarks.EXACT_ROWS = neighbours.EXACT_ROWS = elm.FEWEST = elm.MOST = sys.maxsize
        affinity.MOST_ROWS = relieff.MOST_ROWS = sys.maxsize
    run(drawn(300, multilabel), experiment)  # or first imports would count towards the smaller case
    dataset = drawn(samples, multilabel)
    before, start = peak_megabytes(), time.process_time()
    result = run(dataset, experiment, detailed=False, only=[]) if exact else run(dataset, experiment)
    seconds, peak = time.process_time() - start, peak_megabytes()
    estimate = memory.estimate(dataset, experiment) / 2**20
    return Cost(seconds, peak, peak - before, estimate, result.per_split("method").mean())


def _marked(text: str, within: bool) -> str:
    return text if within else f"{text} (**missed**)"


def compare(key: str, with_exact: bool) -> list[str]:
    tries = ([in_fresh_process(measure, key, samples) for _ in range(3)] for samples in (SAMPLES, 10 * SAMPLES))
    once, tenfold = (min(costs, key=lambda cost: cost.seconds) for costs in tries)
    ratio = tenfold.seconds / once.seconds
    row = [
        f"`{key}`",
        f"{once.seconds:.2f} s",
        f"{tenfold.seconds:.1f} s",
        _marked(f"{ratio:.1f}", ratio <= MOST_TIMES),
        _marked(f"{tenfold.peak:,.0f}", tenfold.peak <= MOST_MEGABYTES),
        f"{tenfold.added:,.0f}",
        f"{tenfold.estimate:,.0f}",
    ]
    if with_exact:
        exact = in_fresh_process(measure, key, 10 * SAMPLES, True).score
        row.append(_marked(f"score {tenfold.score:.3f}, exact {exact:.3f}", tenfold.score >= exact - MOST_LOSS))
    return row


def main() -> None:
    names = names_asked(__doc__, METHODS)
    rows = []
    for key in names or METHODS:
        rows.append(compare(key, with_exact=bool(names)))
        print(*rows[-1], sep=" | ", flush=True)
    if not names:
        write_section("performance.md", "scale", f"{table(HEADER, rows)}\n\n{hardware()}")
    sys.exit(1 if any("missed" in cell for row in rows for cell in row) else 0)


if __name__ == "__main__":
    main()
