"""A random share of each class."""

import numpy as np

from ...errors import HalflabelError
from .samples import Part, Samples
from .split import Sizes, Split


def random_part(samples: Samples, sizes: Sizes, rng: np.random.Generator) -> list[Part]:
    strata = samples.strata(rng)
    if all(len(stratum) == 1 for stratum in strata):
        raise HalflabelError(
            "Each class lies in a single group, so a test group's class would never be seen in training. "
            "Check the group column or, if the classes are protein families, let only closer homologues form one."
        )
    unit_sizes = np.bincount(samples.units, weights=samples.labelled)
    tested = []
    for stratum in strata:
        weights = unit_sizes[stratum]
        count = (weights.cumsum() - weights / 2 <= sizes.test_size * weights.sum()).sum()
        tested.append(stratum[: min(max(count, 1), len(stratum) - 1)])  # some on each side
    return [samples.testing(np.isin(samples.units, np.concatenate(tested)))]


SPLIT = Split(
    key="random",
    label="a random part",
    tested_on="a random {test_size} of the labelled samples",
    divide=random_part,
    options=("test_size",),
    stratified=True,
)
