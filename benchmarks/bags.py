"""Patients as bags of cells: 40 patients, 20 markers, and a population that is 2% of the cases' cells.

    python -m benchmarks.bags

It fails if ten times the cells cost over 12 times the time or 1 GB, if landmarks cost the set kernel over 0.02, or if
the cases or their cells are missed. It also rewrites its table in docs/few-labels.md.
"""

import sys
import time
from dataclasses import replace

import numpy as np

from engine import Dataset, Experiment, estimator, predict, run
from engine.algorithms import bags as algorithms
from engine.algorithms.bags import Bags

from .measuring import hardware, in_fresh_process, peak_megabytes, table, write_section

PATIENTS, MARKERS, POPULATIONS, PLANTED = 40, 20, 6, 0.02
SIZES, REPEATS = (500, 5000), 3


def patients(cells: int, seed: int = 0) -> tuple[Dataset, np.ndarray]:
    """The study, and which cells are planted: relatives of one population, 4 deviations higher in four markers.

    As in a real study, every patient has their own mix of the populations, and their own shift in every marker.
    """
    rng = np.random.default_rng(seed)
    centres, case = rng.normal(0, 2, (POPULATIONS, MARKERS)), np.arange(PATIENTS) % 2
    owner = np.repeat(np.arange(PATIENTS), cells)
    kind = np.hstack([rng.choice(POPULATIONS, cells, p=mix) for mix in rng.dirichlet([10] * POPULATIONS, PATIENTS)])
    planted = (np.arange(len(owner)) % cells < PLANTED * cells) & (case[owner] == 1)
    X = centres[np.where(planted, 0, kind)] + rng.normal(size=(len(owner), MARKERS))
    X += rng.normal(0, 0.2, (PATIENTS, MARKERS))[owner]
    X[planted, :4] += 4
    ids, markers = tuple(f"patient {n}" for n in range(PATIENTS)), tuple(f"marker {n}" for n in range(MARKERS))
    return Dataset("patients", "bags", X, np.eye(2)[case], ids, markers, ("control", "case"), bags=owner), planted


def cells_found(data: Dataset, planted: np.ndarray) -> float:
    """The share of the planted cells among as many of the highest scored."""
    bags = Bags(data.X, np.flatnonzero(np.diff(np.asarray(data.bags), prepend=-1)))
    scores = estimator("msemil").fit(bags, data.Y.argmax(axis=1)).instance_scores(bags)[:, 1]
    return float(planted[np.argsort(-scores)[: planted.sum()]].mean())


def measure(cells: int) -> dict[str, float]:
    data, planted = patients(cells)
    start = time.process_time()
    result = run(data, Experiment("msemil", repeats=REPEATS))
    middle = time.process_time()
    predict(replace(data, Y=np.where(np.arange(PATIENTS)[:, None] < 30, data.Y, np.nan)), Experiment("msemil"))
    return {
        f"`run`, {REPEATS} splits (s)": middle - start,
        "`predict` (s)": time.process_time() - middle,
        "peak GB": peak_megabytes() / 1024,
        **{name: result.per_split(key).mean() for key, name in (("method", "MSEMIL"), ("standard", "`standard`"))},
        "planted among the top cells": cells_found(data, planted),
    }


def set_kernel_scores(exact: bool) -> np.ndarray:
    """MSEMIL on the set kernel, and `standard`."""
    if exact:
        algorithms.EXACT_INSTANCES = sys.maxsize
    experiment = Experiment("msemil", settings={"embedding": "set"}, repeats=10)
    result = run(patients(SIZES[0])[0], experiment, detailed=False, only=["standard"])
    return np.array([result.per_split(model).mean() for model in ("method", "standard")])


def main() -> None:
    small, large = (in_fresh_process(measure, cells) for cells in SIZES)
    ours, exact = (in_fresh_process(set_kernel_scores, exact) for exact in (False, True))
    rows = [
        [f"{cells:,}", *(f"{v:.2f}" for v in row.values())] for cells, row in zip(SIZES, (small, large), strict=True)
    ]
    text = (
        f"{table(['cells per patient', *small], rows)}\n\nAt {SIZES[0]} cells, over 10 splits, `embedding=set` and "
        f"`standard` score {ours[0]:.2f} and {ours[1]:.2f} on landmarks, and {exact[0]:.2f} and {exact[1]:.2f} on the "
        f"exact kernel.\n{hardware()}"
    )
    print(text)
    write_section("few-labels.md", "bags", text)
    slow = any(large[name] > 12 * small[name] for name in small if name.endswith("(s)"))
    missed = min(large["MSEMIL"], large["planted among the top cells"]) < 0.9
    sys.exit(bool(slow or large["peak GB"] > 1 or missed or (exact - ours).max() > 0.02))


if __name__ == "__main__":
    main()
