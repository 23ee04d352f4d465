"""A paper's claim, and the experiment that tests it. The judges that decide it are in benchmarks/claims.py."""

import dataclasses
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ..data.dataset import Dataset
from ..evaluation import links
from ..evaluation.experiment import Experiment
from ..evaluation.models import models_of
from ..evaluation.run import make_trials, values_for
from ..evaluation.trial import fit, learnable
from ..methods.parameters import Value
from .sweep import vary_text

Kind = Literal[
    "beats",  # a higher mean than each of `models`
    "reaches",  # the score `value`
    "spreads-less",  # a smaller standard deviation than each of `models`
    "is-quicker",  # than each of `models`
    "levels-off",  # the curve rises, and is level from the round `value` on
    "good-choice",  # `value` is as good as any other in the sweep
    "rises-with-labels",
    "ranks-first",  # among the published rivals, over four measures
    "ranks-first-in-metric",
    "mostly-beats",  # one of `models`, on most data sets
]
ALPHA = 0.1  # of the rank tests, as in the paper that has them


@dataclass(frozen=True)
class ClaimSetup:
    """One run; with `vary` a sweep, and with `also` a contest of the method and its rivals over several data sets."""

    data: str
    experiment: Experiment
    metric: str = "accuracy"  # the paper's own
    vary: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    also: tuple[str, ...] = ()

    def but(self, **options: Any) -> "ClaimSetup":
        return dataclasses.replace(self, experiment=dataclasses.replace(self.experiment, **options))

    @property
    def page(self) -> str:
        return "compare" if self.vary or self.also else "run"

    @property
    def words(self) -> dict[str, str]:
        """Those of the address that say what to compute."""
        words = {"data": self.data, **links.words_of(self.experiment)}
        if self.vary:
            words |= {"view": "labels" if "missing" in self.vary else "settings", "vary": vary_text(self.vary)}
        if self.also:
            words |= {"view": "methods", "methods": self.experiment.method, "also": ",".join(self.also)}
        return words

    @property
    def spelled_out(self) -> str:
        """With the preset's values too, so that a stored figure lapses when one of them changes."""
        return links.query({**self.words, **dict(sorted(self.experiment.values.items())), "measure": self.metric})


@dataclass(frozen=True)
class Rule:
    """What must be so for a claim to hold."""

    kind: Kind
    models: tuple[str, ...] = ()
    value: float = 0


@dataclass(frozen=True)
class Claim:
    key: str  # its name in papers.json and in an address; unique within its paper
    sentence: str
    setup: ClaimSetup
    rule: Rule
    ours: bool = False  # a question that we add: the paper does not claim it

    @property
    def words(self) -> dict[str, str]:
        """The address that opens on its figure."""
        words = {**self.setup.words, "measure": self.setup.metric, "claim": self.key}
        if self.setup.also:
            words |= {"pooled": "yes" if self.rule.kind == "ranks-first" else "one", "level": str(ALPHA)}
        return words

    @property
    def address(self) -> str:
        return f"/{self.setup.page}?{links.query(self.words)}"


@dataclass(frozen=True)
class Ruling:
    """What came of a claim."""

    figure: str
    holds: bool
    within_noise: bool = False  # the means say so, but another draw of the data could say otherwise

    @property
    def words(self) -> str:
        return ("Holds" if self.holds else "Does not hold") + (", within noise" if self.within_noise else "")


@dataclass(frozen=True)
class Paper:
    about: str  # how our experiments stand to the paper's
    claims: Sequence[Claim]
    not_tried: Sequence[tuple[str, str]] = ()  # a claim's sentence, and the reason


def fit_seconds(dataset: Dataset, experiment: Experiment, keys: Sequence[str]) -> dict[str, float]:
    """The median processor time of each model's fit and answer, after the work that all of them share.

    A run's own times will not do: there the first model pays for whatever the others then find in the cache.
    """
    timed = [model for model in models_of(dataset.task, experiment) if model.key in keys]
    seconds: dict[str, list[float]] = {model.key: [] for model in timed}
    for trial in make_trials(dataset, learnable(dataset), experiment.changed({"repeats": 5})):
        values, _ = values_for(trial, experiment)
        fit(trial, timed[-1], values)  # leaves the shared work in the cache
        for model in timed:
            unseen = dataclasses.replace(trial, seed=secrets.randbits(31))  # for which the cache holds no fit
            start = time.thread_time()
            fit(unseen, model, values).scores(trial.test)
            seconds[model.key].append(time.thread_time() - start)
    return {key: float(np.median(times)) for key, times in seconds.items()}
