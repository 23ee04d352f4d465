"""Is `recommended` ever the worse choice? `python -m benchmarks.defaults [METHOD ...]`

Each of the five runs on every catalogue set of the kind that it was made for, with its demo's share of the labels
hidden, beside the plain baselines. With no METHOD it rewrites the table in docs/methods.md.
"""

import sys
from collections.abc import Iterator

from engine import Experiment, cache, load, run
from engine.catalogue import ENTRIES
from engine.methods import METHODS
from engine.methods.baselines import BASELINES

from .few_labels import sampled
from .measuring import hardware, names_asked, table, write_section

HIDDEN = {"sml-svm": 0.96, "ssrvm": 0.8, "msemil": 0.8, "dawha": 0.0, "wfsam": 0.6}  # as in their demos on real data
MOST_BEHIND = 0.015


def compare(key: str) -> Iterator[tuple[str, float, str, float]]:
    """For each set: the method's mean in the main metric, and the best baseline with its own."""
    for entry in ENTRIES.values():
        if entry.task != METHODS[key].tasks[0] or entry.scene:
            continue
        data = sampled(load(entry.key)) if entry.task == "classes" else load(entry.key)
        repeats = 10 if data.n_samples <= 1000 else 3 if data.n_samples < 5000 else 2
        experiment = Experiment(key, missing=HIDDEN[key], repeats=repeats)
        result = run(data, experiment, detailed=False, only=list(BASELINES))
        means = {model: result.per_split(model).mean() for model in result.models}
        best = max(means.keys() & BASELINES.keys(), key=means.__getitem__)
        print(key, entry.key, *(f"{model} {mean:.3f}" for model, mean in means.items()), sep=", ", flush=True)
        cache.clear()
        yield entry.key, means["method"], best, means[best]


def row(key: str) -> list[str]:
    scores = list(compare(key))
    leads = [ours - theirs for _, ours, _, theirs in scores]
    behind = [
        f"`{name}` {ours:.3f} (`{best}` {theirs:.3f})"
        for name, ours, best, theirs in scores
        if ours < theirs - MOST_BEHIND
    ]
    lead = f"{sum(leads) / len(leads):+.3f} ({min(leads):+.3f} to {max(leads):+.3f})"
    hidden = f"{HIDDEN[key]:.0%}"
    return [f"`{key}`", hidden, f"{len(scores) - len(behind)} of {len(scores)}", lead, ", ".join(behind)]


def main() -> None:
    names = names_asked(__doc__, HIDDEN, "method")
    rows = [row(key) for key in names or HIDDEN]
    text = table(["Method", "Hidden", f"Within {MOST_BEHIND}, or ahead", "Mean lead (range)", "Behind on"], rows)
    print(text)
    if not names:
        write_section("methods.md", "defaults", f"{text}\n\n{hardware()}")
    sys.exit(1 if any(behind for *_, behind in rows) else 0)


if __name__ == "__main__":
    main()
