"""Whether shuffled labels give markers, and how soon a card opens. Writes its tables into docs/findings.md.

python -m benchmarks.findings [shuffled] [cards]
"""

import dataclasses
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from engine import Dataset, Experiment, predict
from engine.findings.cards import feature_card
from engine.findings.markers import Classified, proven
from engine.findings.significance import SIGNIFICANT, significance
from engine.findings.values import Values
from engine.prediction.sample_card import sample_card
from engine.prediction.sample_map import map_of
from engine.reporting.charts.findings.cards import feature_map_chart, telling_chart, values_chart

from .measuring import hardware, in_fresh_process, names_asked, table, write_section

TRIALS, GENES = 200, 1000
CELLS, ALL_GENES, READS, TYPES, LABELS = 100_000, 20_000, 1000, 12, 10


@dataclasses.dataclass(frozen=True)
class Study:
    samples: int
    shares: tuple[float, ...]  # of the classes
    reads: float  # per gene and sample, typically
    patients: int = 0
    by_patient: bool = False  # whether a patient has one class
    batches: int = 0
    known: int = 0  # samples, if not all


DESIGNS = {
    "5 against 5 bulk samples": Study(10, (0.5, 0.5), 100),
    "300 cells, one type rare": Study(300, (0.05, 0.25, 0.7), 0.5),
    "600 cells, 85% unlabelled": Study(600, (0.2, 0.3, 0.5), 0.5, known=90),
    "20 patients with 8 replicates": Study(160, (0.5, 0.5), 20, 20, by_patient=True),
    "the same, 80% unlabelled": Study(160, (0.5, 0.5), 20, 20, by_patient=True, known=32),
    "8 donors with all types, one rare": Study(400, (0.06, 0.34, 0.6), 0.5, 8),
    "60 samples in 3 batches": Study(60, (0.3, 0.7), 20, batches=3),
}


def simulated(design: str, seed: int, genes: int = GENES, planted: int = 0, fold: float = 24) -> Dataset:
    """Log-CPM of reads that vary by patient and batch. The labels are shuffled, but for the first `planted` genes."""
    study, rng = DESIGNS[design], np.random.default_rng(seed)
    n, classes = study.samples, len(study.shares)
    patient, batch = np.arange(n) % (study.patients or n), rng.integers(study.batches or 1, size=n)
    units = study.patients if study.by_patient else n
    y = rng.permutation(np.searchsorted(np.cumsum(study.shares), (np.arange(units) + 0.5) / units))
    y = y[patient] if study.by_patient else y
    means = study.reads * rng.lognormal(0, 1.5, genes) * rng.lognormal(0, 0.3, (n, genes))[patient]
    means *= rng.lognormal(0, 0.5, (study.batches or 1, genes))[batch]
    means[:, :planted] = study.reads * np.where(y == 0, fold / 2, 0.5)[:, None] * rng.lognormal(0, 0.2, (n, planted))
    counts = rng.poisson(means * rng.lognormal(0, 0.3, (n, 1)))
    Y = np.eye(classes)[y]
    Y[rng.permutation(n)[study.known or n :]] = np.nan
    X = np.log2(1 + 1e6 * counts / counts.sum(axis=1, keepdims=True))
    names = (tuple(f"{prefix}{i}" for i in range(size)) for prefix, size in (("s", n), ("g", genes), ("", classes)))
    groups, batches = patient if study.patients else None, batch.astype(str) if study.batches else None
    return Dataset(design, "classes", X, Y, next(names), next(names), next(names), groups=groups, batches=batches)


def false_find(design: str, seed: int, genes: int = GENES) -> bool:
    data = simulated(design, seed, genes)
    return bool((significance(data, Values(data.X), data.Y, data.label_names).q < SIGNIFICANT).any())


def share_found(design: str, fold: float) -> float:
    tables = (Classified.of(simulated(design, seed, planted=10, fold=fold)).markers().table for seed in range(10))
    passing = (rows["feature"][proven(rows) & (rows["class"] == "0")] for rows in tables)
    return float(np.mean([features.isin([f"g{n}" for n in range(10)]).sum() / 10 for features in passing]))


def shuffled() -> str:
    rows = []
    for design in DESIGNS:
        share = np.mean([false_find(design, seed) for seed in range(TRIALS)])
        rows.append([design, f"{share:.1%}", *(f"{share_found(design, fold):.0%}" for fold in (4, 24))])
    header = ["simulated study", f"of {TRIALS} shuffles, with any q below {SIGNIFICANT}"]
    header += ["planted 4-fold markers found", "24-fold"]
    return f"{table(header, rows)}\n\nEach has {GENES:,} genes, as log-CPM. Cells have half a read per gene."


def many_cells() -> Dataset:
    """Raw counts, 5% of them above zero. Each type favours 200 genes of its own."""
    rng = np.random.default_rng(0)
    y, pieces = np.arange(CELLS) % TYPES, []
    for chunk in np.array_split(y, CELLS // 2000):
        genes = (ALL_GENES * rng.random((len(chunk), READS + READS // 10), np.float32) ** 2).astype(np.int32)
        genes[:, READS:] = 5000 + 200 * chunk[:, None] + rng.integers(200, size=(len(chunk), READS // 10))
        genes.sort(axis=1)
        starts = np.arange(0, genes.size + 1, genes.shape[1], dtype=np.int32)
        counts = rng.geometric(0.5, genes.size).astype(np.float32)
        pieces.append(sparse.csr_array((counts, genes.ravel(), starts), (len(chunk), ALL_GENES)))
        pieces[-1].sum_duplicates()
    Y = np.where(np.arange(CELLS)[:, None] < TYPES * LABELS, np.eye(TYPES)[y], np.nan)
    ids, genes_named, types = (
        tuple(f"{p}{i}" for i in range(n)) for p, n in (("c", CELLS), ("g", ALL_GENES), ("t", TYPES))
    )
    return Dataset("cells", "classes", sparse.vstack(pieces, format="csr"), Y, ids, genes_named, types)


def card_seconds() -> list[list[str]]:
    def seconds(work: Callable[[], object]) -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    def feature(name: str) -> tuple[str, ...]:
        card, where = feature_card(found.classified, name), map_of(data, found.training.embedding.points)
        return values_chart(card).json, feature_map_chart(card, where).json, found.classified.markers().about(name)[1]

    def sample(name: str) -> str:
        return telling_chart(sample_card(found, name)).json

    data = many_cells()
    found = predict(data, Experiment("consensus", folds=2))
    once = {
        "the markers, once": seconds(found.classified.markers),
        "the map, once, if the file has none": seconds(lambda: map_of(data, found.training.embedding.points)),
    }
    cards = {
        "a feature's card": max(seconds(partial(feature, f"g{n}")) for n in (5000, 0, 19_000)),
        "a sample's card": max(seconds(partial(sample, f"c{n}")) for n in (0, 500, CELLS - 1)),
    }
    return [[name, f"{value:.2f}"] for name, value in (cards | once).items()]


def cards() -> str:
    return (
        f"{table(['to draw', 'CPU seconds'], in_fresh_process(card_seconds))}\n\n"
        f"That is for {CELLS:,} cells by {ALL_GENES:,} genes, and the slowest of three cards. {hardware()}"
    )


def main() -> None:
    parts = {"shuffled": shuffled, "cards": cards}
    for name in names_asked(__doc__, parts, "table") or parts:
        print(text := parts[name]())
        write_section("findings.md", name, text)


if __name__ == "__main__":
    main()
