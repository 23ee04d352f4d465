"""The five papers' experiments: the one list behind the dashboard's claims and docs/reproduction.md.

`python -m benchmarks.reproduce` runs them, and keeps what it finds in papers.json.
"""

import dataclasses
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ..evaluation.experiment import Experiment
from ..evaluation.judging.words import metric_words
from ..methods import METHODS
from .claims import Claim, ClaimSetup, Paper, Rule, Ruling
from .contest import POOLED_LABELS

MEASURED = Path(__file__).with_suffix(".json")


def _setup(data: str, method: str, metric: str = "accuracy", **options: Any) -> ClaimSetup:
    return ClaimSetup(data, Experiment(method, "paper", rivals=True, **options), metric)


def _swept(setup: ClaimSetup, name: str, **options: Any) -> ClaimSetup:
    """The paper's own sweep of one setting."""
    values = dict(METHODS[setup.experiment.method].paper_sweeps.values())[name]
    return dataclasses.replace(setup.but(rivals=False, **options), vary={name: values})


def _beats(*models: str) -> Rule:
    return Rule("beats", models)


def _good_choice(words: str, setup: ClaimSetup, name: str, value: float, **options: Any) -> Claim:
    rule = Rule("good-choice", value=value)
    return Claim(f"{setup.data}-{name}", f"{words} is as good as any value tried", _swept(setup, name, **options), rule)


def _more_labels(setup: ClaimSetup, **options: Any) -> Claim:
    swept = _swept(setup, "missing", **options)
    return Claim("more-labels", "More labels give a higher accuracy", swept, Rule("rises-with-labels"))


def _recommended(where: str, setup: ClaimSetup) -> Claim:
    """What a user gets who does not ask for the paper's values."""
    sentence, setup = f"As recommended, it beats both baselines on {where}", setup.but(rivals=False, settings={})
    return Claim("recommended", sentence, setup.but(preset="recommended"), _beats("linear", "standard"), ours=True)


def _sml_svm() -> Paper:
    yeast, genbase = (
        _setup(key, "sml-svm", "average_precision", split="given", missing=0.9, repeats=10)
        for key in ("yeast", "genbase")
    )
    rivals = _beats("mlsvm", "self-training-mlsvm")
    return Paper(
        "Average precision on each set's own test part, with 90% of the training labels hidden.",
        [
            Claim("yeast-rivals", "It beats both rivals on yeast", yeast, rivals),
            Claim("genbase-rivals", "It beats both rivals on genbase", genbase, rivals),
            _good_choice("On yeast, K = 3", yeast, "neighbours", 3, repeats=2),
            Claim("yeast-guessing", "It beats guessing by frequency on yeast", yeast, _beats("no-skill"), ours=True),
            _recommended("yeast", yeast),
        ],
    )


def _ssrvm() -> Paper:
    # Three rounds more than the latest that the paper names, to see whether the curve stays level.
    hpylori, human = (
        _setup(key, "ssrvm", test_size=0.2, missing=0.8, repeats=repeats, settings={"tau": tau, "rounds": 15})
        for key, tau, repeats in (("hpylori", 0.63, 5), ("human", 0.58, 2))
    )

    def on(name: str, setup: ClaimSetup, level: int) -> Iterator[Claim]:
        key, halves = setup.data, _beats("ap-st-ssrvm", "renyi-st-ssrvm")
        yield Claim(f"{key}-gain", f"Self-training raises accuracy on {name}", setup, _beats("labelled-only"))
        sentence = f"On {name} it rises and levels off within {level} rounds"
        yield Claim(f"{key}-curve", sentence, setup, Rule("levels-off", value=level))
        yield Claim(f"{key}-halves", f"It beats its two halves on {name}", setup, halves)

    labelled, unseen = hpylori.but(missing=0.0, rivals=False), hpylori.but(split="unseen", rivals=False)
    start = Rule("reaches", value=0.757)
    return Paper(
        "Accuracy on a random fifth of the pairs, with the paper's τ. We lack its PSSMs, so the features come from the "
        "sequences alone. Our copy does not say how many pairs keep their labels; here 20% do.",
        [
            Claim("start", "Accuracy starts at 0.757 on H. pylori (here with every label)", labelled, start),
            *on("H. pylori", hpylori, 10),
            *on("human", human, 12),
            _more_labels(hpylori, repeats=1),
            Claim("degree", "It beats counting known partners on human", human, _beats("degree"), ours=True),
            Claim("unseen", "It beats guessing on unseen H. pylori proteins", unseen, _beats("no-skill"), ours=True),
            _recommended("H. pylori", hpylori),
        ],
        [
            ("The same holds on mouse", "We lack its mouse set. The catalogue's is another, and 91% negative."),
            ("The search finds τ = 0.82, 0.63 and 0.58", "These belong to clusters of the PSSM features."),
        ],
    )


def _msemil() -> Paper:
    corel = _setup("corel", "msemil", test_size=0.5, repeats=1)
    musk = _setup("musk1", "msemil", split="folds", folds=10, repeats=1)
    concepts, halves = ("em-dd", "emdd-bagging", "dd-svm"), _beats("miles-lgc-bagging", "miles-lgc-rs")

    def having(labels: int, setup: ClaimSetup) -> Iterator[Claim]:
        it_beats = f"With {labels:,} labels it beats"
        yield Claim(f"{labels}-concepts", f"{it_beats} the diverse-density rivals", setup, _beats(*concepts))
        yield Claim(f"{labels}-miles", f"{it_beats} MILES", setup, _beats("miles"))
        yield Claim(f"{labels}-halves", f"{it_beats} bagging alone and subspaces alone", setup, halves)

    return Paper(
        "Accuracy on 1,000 of Corel's 2,000 images in 20 classes, on one split.",
        [
            Claim("accuracy", "With 1,000 labels it reaches 0.868", corel, Rule("reaches", value=0.868)),
            *having(1000, corel),
            *having(100, corel.but(missing=0.9)),
            _more_labels(corel),
            _good_choice("A view of d = 120", corel, "dimensions", 120),
            _good_choice("Tf = 55 views", corel, "subspaces", 55),
            _good_choice("Ts = 15 resamples", corel, "bootstraps", 15),
            Claim("musk1", "On musk1 it beats its published rivals", musk, _beats("miles", *concepts), ours=True),
            _recommended("Corel", corel),
        ],
    )


def _dawha() -> Paper:
    breast, lung = _setup("breast", "dawha", repeats=30), _setup("lung", "dawha", repeats=30, settings={"epsilon": 1.7})
    trees, rivals = ("bagged-trees", "adaboost"), ("bagged-trees", "adaboost", "bagging-kelm")

    def on(name: str, setup: ClaimSetup) -> Iterator[Claim]:
        key, sigmoid = setup.data, setup.but(settings={**setup.experiment.settings, "kernel": "sigmoid"})
        yield Claim(f"{key}-trees", f"On {name} it beats the tree ensembles", setup, _beats(*trees))
        yield Claim(f"{key}-bagging", f"On {name} it beats Bagging-KELM", setup, _beats("bagging-kelm"))
        yield Claim(f"{key}-sigmoid", f"On {name} sigmoid members beat all three", sigmoid, _beats(*rivals))
        yield Claim(f"{key}-spread", f"On {name} its accuracy varies least", setup, Rule("spreads-less", rivals))
        yield Claim(f"{key}-time", f"On {name} it is quicker than the trees", setup, Rule("is-quicker", trees))

    return Paper(
        "Accuracy over 30 random splits, with ε = 1 on Breast and 1.7 on Lung, and genes chosen inside each training "
        "part. The paper's method has RBF members, while its experiments name 10 sigmoid nodes, so both are run.",
        [
            *on("Breast", breast),
            *on("Lung", lung),
            _good_choice("On Breast, ε = 1", breast, "epsilon", 1.0, repeats=10),
            _good_choice("On Lung, ε = 1.7 (1.5 in one paragraph)", lung, "epsilon", 1.7, repeats=3, settings={}),
            _good_choice("On Breast, m = 10", breast, "voters", 10, repeats=3),
            _recommended("Lung", lung.but(repeats=10)),
        ],
        [("The same holds on Ovarian", "That set is not in the catalogue. Its ARFF file can be uploaded.")],
    )


def _wfsam() -> Paper:
    enron = _setup("enron", "wfsam", "average_precision", split="given", repeats=1)
    full = dataclasses.replace(enron, also=("arts", "business", "computers", "education", "health"))
    gappy = full.but(missing=0.6)

    def pooled(percent: int) -> Claim:
        sentence = f"With {percent}% hidden it ranks first over four measures"
        return Claim(f"ranks-{percent}", sentence, full.but(missing=percent / 100), Rule("ranks-first"))

    def in_one(metric: str) -> Claim:
        sentence, setup = (
            f"With 60% hidden it ranks first in {metric_words(metric)}",
            dataclasses.replace(gappy, metric=metric),
        )
        return Claim(f"ranks-{metric}", sentence, setup, Rule("ranks-first-in-metric"))

    def mostly(key: str, sentence: str, model: str) -> Claim:
        return Claim(key, f"With 60% hidden, {sentence}", gappy, Rule("mostly-beats", (model,)), ours=True)

    return Paper(
        "Six Mulan sets on their own test parts, with single label entries hidden once. Our copy of the paper names "
        "only Enron and Computers. As there, Friedman's test pools four measures on six sets at α = 0.1; those 24 "
        "blocks are not independent, so it finds differences too readily.",
        [
            *map(pooled, (0, 20, 40, 60)),
            *map(in_one, POOLED_LABELS),
            mostly("filling", "filling gaps beats reading them as “no”", "labelled-only"),
            mostly("selecting", "it beats keeping all features", "all-features"),
            _recommended("yeast, 60% hidden", dataclasses.replace(enron.but(missing=0.6, repeats=3), data="yeast")),
        ],
        [("It is level with MFML and beats MLFRS", "We found no source that specifies either.")],
    )


PAPERS = {"sml-svm": _sml_svm(), "ssrvm": _ssrvm(), "msemil": _msemil(), "dawha": _dawha(), "wfsam": _wfsam()}


@cache
def measured() -> dict[str, Any]:
    """By method and claim: the fields of its `Ruling`, and the `setup` that gave it."""
    return json.loads(MEASURED.read_text(encoding="utf-8"))


def ruling_on(claim: Claim) -> Ruling | None:
    """None unless it was measured with today's settings."""
    stored = dict(measured().get(claim.setup.experiment.method, {}).get(claim.key, {}))
    return Ruling(**stored) if stored.pop("setup", None) == claim.setup.spelled_out else None


def claim_named(method: str, key: str) -> Claim | None:
    return next((claim for claim in PAPERS[method].claims if claim.key == key), None) if method in PAPERS else None
