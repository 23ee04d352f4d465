"""What "label these next" gains over random picks."""

import numpy as np
from scipy.stats import t

from engine import Dataset, Experiment, load
from engine.evaluation.inputs.features import Features
from engine.evaluation.metrics import METRICS, main_metric, score
from engine.evaluation.run import one_thread
from engine.evaluation.splits.random import random_part
from engine.evaluation.splits.samples import Samples
from engine.evaluation.splits.split import Sizes
from engine.evaluation.trial import Trial, fit
from engine.methods import METHODS
from engine.prediction.calibration import Decisions
from engine.prediction.suggestions import SHORT_LIST, label_next

from .measuring import hardware, table

CASES = (("wdbc", "sml-svm"), ("simulated-pairs", "ssrvm"), ("yeast", "wfsam"))
START, ROUNDS, REPEATS, POOL = 30, 4, 10, 400


def campaign(data: Dataset, features: Features, method: str, seed: int, suggested: bool) -> tuple[float, float]:
    """The test score with the first labels, and after all rounds. Both ways of picking start alike."""
    rng, multilabel = np.random.default_rng(seed), features.multilabel
    train, test = random_part(Samples.of(data, data.Y), Sizes(0.3, 5), rng)[0]
    train = np.sort(rng.permutation(train)[:POOL])
    known = rng.permutation(len(train)) < START
    scores = []
    for done in range(ROUNDS + 1):
        if suggested or done in (0, ROUNDS):
            trial = Trial(features, train, np.where(known[:, None], data.Y[train], np.nan), test, seed)
            fitted = fit(trial, METHODS[method].model, Experiment(method).values)
            scores.append(score(data.Y[test], fitted.scores(test), multilabel)[main_metric(multilabel)])
        if suggested:
            decisions = Decisions.of(fitted.scores(train), multilabel)
            unknown = np.broadcast_to(~known[:, None], decisions.margin.shape)
            known[label_next(features.embedding.points[train], decisions, unknown)] = True
        else:
            known[rng.permutation(np.flatnonzero(~known))[:SHORT_LIST]] = True
    return scores[0], scores[-1]


def row(key: str, method: str) -> list[str]:
    data = load(key)
    features = Features.of(data)
    random, suggested = (
        np.array([campaign(data, features, method, seed, way) for seed in range(REPEATS)]) for way in (False, True)
    )
    gains = suggested[:, 1] - random[:, 1]
    margin = t.ppf(0.975, REPEATS - 1) * gains.std(ddof=1) / np.sqrt(REPEATS)
    return [
        f"`{key}`",
        METHODS[method].name,
        METRICS[main_metric(features.multilabel)].name.lower(),
        *(f"{values.mean():.3f}" for values in (random[:, 0], random[:, 1], suggested[:, 1])),
        f"{gains.mean():+.3f} ± {margin:.3f}".replace("-", "−"),
    ]


def main() -> None:
    with one_thread():
        rows = [row(key, method) for key, method in CASES]
    header = ["data", "method", "measure", "at the start", "random picks", "suggested picks", "gain"]
    text = (
        f"{table(header, rows)}\n\n"
        f"Each campaign starts with {START} random labels in a pool of up to {POOL} samples, adds {ROUNDS} rounds of "
        f"{SHORT_LIST}, and is scored on a held-out 30% of the data. Figures are means over {REPEATS} paired "
        "campaigns with the recommended settings; ± is the gain's 95% t interval, which holds for these data sets "
        f"only. {hardware()}"
    )
    print(text)


if __name__ == "__main__":
    main()
