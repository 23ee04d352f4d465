"""How far 3, 5 and 10 labels per class go: every method beside the baselines and two of scikit-learn's own.

    python -m benchmarks.few_labels [--draws N] [--seed N] [--jobs N] [SET ...]

With every set and the first seed, it also rewrites its table in docs/few-labels.md.
"""

import argparse
import dataclasses
import os
import warnings
from collections.abc import Callable, Container, Iterator

os.environ.setdefault("HALFLABEL_CACHE_MB", "2048")  # so that all draws share the label-free work on a set

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

from engine import Dataset, Experiment, cache, load, run
from engine.evaluation.inputs.preprocessing import preprocess
from engine.evaluation.run import make_trials, one_thread
from engine.methods import METHODS
from engine.methods.base import class_numbers

from .measuring import hardware, table, write_section

SINGLE_CELL = ("pbmc3k", "pbmc-sorted", "pbmc-chemistries")
OTHERS = ("tcells", "lopit-plant", "lopit-mouse", "lopit-human", "lopit-hela", "crc", "golub", "lung", "srbct", "wdbc")
COUNTS = (3, 5, 10)
DRAWS = 20
SPARE = 3  # a class must have this many samples left to test on
MOST_ROWS, SAMPLED_ROWS = 3000, 2000  # a set past the first is cut to the second, to keep the run short
BASELINES = ("linear", "standard")
PEERS = ("LabelSpreading", "SelfTraining")
MODELS = [*METHODS, *BASELINES, *PEERS]
CAVEAT = "\\* These labels are named clusters, which flatters any method with a neighbour graph."


def sampled(data: Dataset) -> Dataset:
    """Random rows, the labelled ones first."""
    if data.n_samples <= MOST_ROWS:
        return data
    shuffled = np.random.default_rng(0).permutation(data.n_samples)
    rows = np.sort(shuffled[np.argsort(~data.labelled[shuffled], kind="stable")[:SAMPLED_ROWS]])
    ids = tuple(data.ids[row] for row in rows)
    return Dataset(data.name, data.task, data.X[rows], data.Y[rows], ids, data.feature_names, data.label_names)


def with_large_classes(data: Dataset, count: int) -> Dataset:
    """The members of a class that is too small to test stay in the data, with no label."""
    kept = np.flatnonzero(np.nansum(data.Y, axis=0) >= count + SPARE)
    Y = data.Y[:, kept]
    Y = np.where(Y.sum(axis=1, keepdims=True) == 1, Y, np.nan)
    return dataclasses.replace(data, Y=Y, label_names=tuple(data.label_names[column] for column in kept))


def peers_for(data: Dataset) -> Callable[[np.ndarray], list[np.ndarray]]:
    """From the known labels to each peer's predictions. Both get standardised features, or 50 components of them."""
    X = preprocess(data.X, np.arange(data.n_samples), "standard")
    if X.shape[1] > 60:
        X = PCA(min(50, len(X)), random_state=0).fit_transform(X)
    graph = kneighbors_graph(X, 7, include_self=True)  # what kernel="knn" would build again for every draw

    def predictions(y: np.ndarray) -> list[np.ndarray]:
        with warnings.catch_warnings(action="ignore"):
            spreading = LabelSpreading(kernel=lambda *_: graph).fit(X, y)
            self_training = SelfTrainingClassifier(LogisticRegression(class_weight="balanced", tol=1e-3)).fit(X, y)
        return [spreading.transduction_, self_training.predict(X)]

    return predictions


def draws(data: Dataset, experiment: Experiment, peers: Callable) -> Iterator[tuple[str, float]]:
    """Each model's macro-F1 on the hidden samples of each draw. One seed gives every model the same draws."""
    for number, key in enumerate(METHODS):
        beside = BASELINES if number == 0 else ()
        result = run(data, dataclasses.replace(experiment, method=key), detailed=False, only=beside)
        for name, model in [(key, "method"), *zip(beside, beside, strict=True)]:
            yield from ((name, value) for value in result.per_split(model, "macro_f1"))
    truth = class_numbers(data.Y)
    for trial in make_trials(data, data.Y, experiment):
        for name, predicted in zip(PEERS, peers(class_numbers(trial.Y)), strict=True):
            yield name, f1_score(truth[trial.test], predicted[trial.test], average="macro")


def measure(key: str, repeats: int, seed: int) -> pd.DataFrame:
    rows = []
    with one_thread():
        whole = sampled(load(key))
        peers = peers_for(whole)
        for count in COUNTS:
            data = with_large_classes(whole, count)
            if len(data.label_names) > 1:
                experiment = Experiment("consensus", labels_per_class=count, split="pool", repeats=repeats, seed=seed)
                rows += [(count, key, *score) for score in draws(data, experiment, peers)]
    cache.clear()
    return pd.DataFrame(rows, columns=["count", "set", "model", "f1"])


def count_rows(scores: pd.DataFrame, count: int, every_set: bool) -> list[list[str]]:
    """Mean scores, the best in bold, and the lead of `consensus` over `linear` with its standard error."""
    by_draw = scores.assign(draw=scores.groupby(["set", "model"]).cumcount())
    wide = by_draw.pivot(index=["set", "draw"], columns="model", values="f1")[MODELS]
    sets = wide.assign(lead=wide["consensus"] - wide["linear"]).groupby("set")
    means, errors = sets.mean(), sets["lead"].sem()

    def row(name: str, keys: list[str]) -> list[str]:
        mean, error = means.loc[keys].mean().round(3), np.sqrt((errors[keys] ** 2).sum()) / len(keys)
        best = mean[MODELS].max()
        cells = [f"**{value:.3f}**" if value == best else f"{value:.3f}" for value in mean[MODELS]]
        return [name, *cells, f"{mean['lead']:+.3f} ± {error:.3f}"]

    rows = []
    for title, group in {"single cells": SINGLE_CELL, "others": OTHERS}.items():
        keys = [key for key in group if key in means.index]
        rows += [row(f"`{key}`" + (" \\*" if key == "pbmc3k" else ""), [key]) for key in keys if every_set]
        if len(keys) > 1:
            rows.append(row(f"**{title}, {count} labels**", keys))
    return rows


def report(scores: pd.DataFrame, in_full: Container[int]) -> str:
    """Every set at the counts `in_full`, and only the means at the others."""
    counts = sorted(set(scores["count"]))
    rows = [row for count in counts for row in count_rows(scores[scores["count"] == count], count, count in in_full)]
    draws = scores.groupby(["count", "set", "model"]).size().max()
    method = f"Bold rows are means of the sets. All models share {draws} draws, and ± is a standard error."
    return f"{table(['set', *MODELS, 'consensus − linear'], rows)}\n\n{method} {CAVEAT}\n{hardware()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SINGLE_CELL + OTHERS))
    parser.add_argument("--draws", type=int, default=DRAWS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    asked = parser.parse_args()
    if unknown := set(asked.sets) - {*SINGLE_CELL, *OTHERS}:
        parser.error(f"no set is named {', '.join(unknown)}")
    tasks = (delayed(measure)(key, asked.draws, asked.seed) for key in asked.sets or SINGLE_CELL + OTHERS)
    scores = pd.concat(Parallel(asked.jobs, verbose=10)(tasks))
    print(report(scores, COUNTS))
    if not asked.sets and asked.seed == 0:
        write_section("few-labels.md", "few-labels", report(scores, COUNTS[:1]))


if __name__ == "__main__":
    main()
