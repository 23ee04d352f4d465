"""Consensus on data with several labels per sample, of which few are labelled: `python -m benchmarks.several_labels`"""

import numpy as np

from engine import Experiment, cache, load, run
from engine.catalogue import ENTRIES

from .measuring import write_section

LABELLED, SPLITS = 60, 5


def lead(key: str) -> float:
    data, experiment = load(key), Experiment("consensus", repeats=SPLITS)
    training = data.n_samples * (1 - experiment.test_size)
    result = run(data, experiment.changed({"missing": 1 - LABELLED / training}), detailed=False, only=["standard"])
    cache.clear()
    return result.per_split("method").mean() - result.per_split("standard").mean()


if __name__ == "__main__":
    leads = {key: lead(key) for key, entry in ENTRIES.items() if entry.task == "multilabel" and not entry.scene}
    mean, low, high = (f"{summary([*leads.values()]):+.3f}" for summary in (np.mean, np.min, np.max))
    text = (
        f"With {LABELLED} labelled samples on each of the catalogue's {len(leads)} multi-label sets, it leads "
        f"`standard` by {mean} in average precision ({low} to {high}; {SPLITS} splits, "
        "`python -m benchmarks.several_labels`)."
    )
    print(leads, text, sep="\n")
    write_section("few-labels.md", "several-labels", text)
