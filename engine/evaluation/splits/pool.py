"""The hidden training samples themselves: those are what a user wants named."""

import numpy as np

from ...errors import HalflabelError
from .samples import Part, Samples
from .split import Sizes, Split


def everything(samples: Samples, sizes: Sizes, rng: np.random.Generator) -> list[Part]:
    return [Part(np.arange(len(samples.Y)), np.zeros(0, int))]


def hidden_samples(samples: Samples, visible: np.ndarray) -> np.ndarray:
    """Those whose label is hidden, but for copies and group mates of a labelled sample, which would flatter."""
    known = ~np.isnan(visible).all(axis=1)
    hidden = samples.labelled & ~known
    if not hidden.any():
        raise HalflabelError(
            "No label is hidden, so there are no hidden samples to test on. Hide a share of the labels, or keep a few "
            "per class.",
            flag="--missing or --labels-per-class",
        )
    tested = np.flatnonzero(hidden & ~np.isin(samples.units, samples.units[known]))
    if not len(tested):
        raise HalflabelError(
            "Every hidden sample has a copy or a group mate whose label is known, so none makes a fair test. "
            "Keep fewer labels, or test on a random part."
        )
    return tested


SPLIT = Split(
    key="pool",
    label="the hidden samples",
    tested_on="the samples whose labels were hidden",
    divide=everything,
    tests_hidden=hidden_samples,
    same_samples=True,
    note="The scores are for the hidden samples themselves: every model may see their features, but not their labels.",
)
