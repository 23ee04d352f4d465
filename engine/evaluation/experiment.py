"""Everything that, with a data set, decides a result."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from ..errors import HalflabelError
from ..methods import method_named
from ..methods.parameters import Parameter, Value
from .inputs.representation import REPRESENTATIONS
from .splits import SPLITS
from .splits.split import Split

PRESETS = {"recommended": "Recommended", "paper": "As in the paper", "tuned": "Tuned to this data"}


def _option(name: str, label: str, help: str, default: Value, *stops: float, **rest: Any) -> Parameter:
    return Parameter(name, label, help, default, default, stops, **rest)


# The experiment's own settings, described like a method's so that the same controls and checks serve both.
OPTIONS = {
    option.name: option
    for option in (
        _option(
            "missing",
            "Labels hidden",
            "The share of the training labels to hide, as if nobody had measured them. Test labels are always "
            "kept from the model.",
            0.0,
            *(step / 20 for step in range(20)),
            0.98,
            0.99,
            percent=True,
            main=True,
        ),
        _option(
            "labels_per_class",
            "Labels per class",
            "How many labelled examples of each class the models get. All other training labels are hidden.",
            0,
            *(0, 1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000),
        ),
        _option(
            "hide",
            "Hide",
            "Whole samples lose all their labels. Single entries leave samples partly annotated.",
            "samples",
            words={"samples": "whole samples", "entries": "single entries"},
        ),
        _option(
            "split",
            "Test on",
            "How the samples that score the model are kept apart from those that train it.",
            "random",
            words={key: split.label for key, split in SPLITS.items()},
        ),
        _option(
            "test_size",
            "Size of the test part",
            "The share of the labelled samples set aside for scoring.",
            0.3,
            *(step / 20 for step in range(1, 19)),
            percent=True,
        ),
        _option("folds", "Folds", "Into how many parts the samples are cut.", 5, *range(2, 21)),
        _option(
            "repeats",
            "Repeats",
            "How often the whole experiment is repeated with new random choices. More give a surer verdict.",
            5,
            *range(1, 11),
            15,
            20,
            30,
            50,
            100,
        ),
        _option("seed", "Random seed", "The same seed gives the same result.", 0, 0, 2**32 - 1),
        _option(
            "representation",
            "The method sees",
            "Smoothed components sum up the shape of all samples, labelled or not, which can make a few labels go "
            "far. Automatic decides from the data's shape and the known labels; a paper's preset keeps the features.",
            "auto",
            words=REPRESENTATIONS,
        ),
    )
}

# Those that are on or off, each with its label and its help. An address says `rivals=yes`, a command `--rivals`.
SWITCHES = {
    "rivals": ("The paper's rivals", "Also score the models that the method's paper compares it with."),
    "forest": ("Random forest", "Also score a random forest, on the same splits and labels."),
    "boosting": ("Gradient boosting", "Also score boosted trees, on the same splits and labels."),
    "picked": ("Picked from a sweep", "The settings were picked by their test scores, so score them on fresh splits."),
}
_STATES: dict[Any, bool] = {True: True, "yes": True, False: False, "no": False, None: False}


def _switch(name: str, value: Any) -> bool:
    if (value is None or np.isscalar(value)) and value in _STATES:
        return _STATES[value]
    if isinstance(value, str):
        raise HalflabelError(f"{name} cannot be {value!r}. It takes yes or no.")
    raise HalflabelError(
        f"{name} takes True or False. To score a classifier of your own, "
        'give it as run(dataset, experiment, models={"name": classifier}).'
    )


@dataclass(frozen=True)
class Experiment:
    method: str
    preset: str = "recommended"
    settings: Mapping[str, Value] = field(default_factory=dict)  # these override the preset, and are not tuned
    missing: float = 0.0
    hide: str = ""  # empty: as the method's paper does
    split: str = "random"
    test_size: float = 0.3
    folds: int = 5
    repeats: int = 5
    seed: int = 0
    rivals: bool = False
    labels_per_class: int = 0  # 0: `missing` says what is hidden
    representation: str = "auto"
    forest: bool = False
    boosting: bool = False
    picked: bool = False

    def __post_init__(self) -> None:
        method = method_named(self.method)
        if self.preset not in PRESETS:
            raise HalflabelError(f"There is no preset {self.preset!r}. Choose from: {', '.join(PRESETS)}.")
        given = {name: getattr(self, name) for name in OPTIONS} | {"hide": self.hide or method.hide}
        checked = {name: OPTIONS[name].check(value) for name, value in given.items()}
        checked |= {name: _switch(name, getattr(self, name)) for name in SWITCHES}
        checked["picked"] = checked["picked"] and bool(self.settings)  # it ends with the settings that it speaks of
        for name, value in {**checked, "settings": method.check(self.settings)}.items():
            object.__setattr__(self, name, value)
        if self.missing and self.labels_per_class:
            raise HalflabelError("Give either a share of labels to hide or a number of labels per class, not both.")

    @property
    def values(self) -> dict[str, Value]:
        """Every setting of the method. Under `tuned`, these are where each split's search starts."""
        return {**method_named(self.method).preset(self.preset), **self.settings}

    @property
    def method_representation(self) -> str:
        return "features" if (self.preset, self.representation) == ("paper", "auto") else self.representation

    @property
    def hides_entries(self) -> bool:
        """Whether data with several labels loses single entries. Counting or testing the hidden takes whole samples."""
        return self.hide == "entries" and not self.labels_per_class and not self.splitter.tests_hidden

    @property
    def splitter(self) -> Split:
        split = SPLITS[self.split]
        # A test part that came with the data cannot be drawn afresh.
        return SPLITS["random"] if self.picked and split.same_samples and not split.tests_hidden else split

    def heeds(self, option: str) -> bool:
        """Whether one of OPTIONS has any effect with this split."""
        return option in self.splitter.options or not any(option in split.options for split in SPLITS.values())

    @property
    def n_splits(self) -> int:
        """At most: data with few batches makes fewer."""
        return self.repeats * (self.folds if self.heeds("folds") else 1)

    def changed(self, changes: Mapping[str, Value]) -> Self:
        """A copy with other values for some of OPTIONS, SWITCHES or the method's settings."""
        options: dict[str, Any] = {name: value for name, value in changes.items() if name in OPTIONS | SWITCHES}
        settings = {name: value for name, value in changes.items() if name not in options}
        if "missing" in options or options.get("labels_per_class"):  # one way of hiding ends the other
            options = {"missing": 0.0, "labels_per_class": 0, **options}
        return dataclasses.replace(self, settings={**self.settings, **settings}, **options)

    def to_json(self) -> dict[str, Any]:
        """`Experiment(**that)` gives it back."""
        return dataclasses.asdict(self)
