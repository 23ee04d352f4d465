"""What MSEMIL and its rivals start with: each bag becomes a vector, in the paper's way or in one of ours."""

from dataclasses import dataclass

import numpy as np

from ..algorithms import landmarks
from ..algorithms.bags import Abundances, Bags, SetKernel, max_embedding
from .base import Size, TakesBags
from .parameters import gamma_setting, setting

MOST_COLUMNS = 5000  # of the embedding; past this, a random choice of instances or bags stands for the rest
RIDGE_COLUMNS = 1000  # the most that the head start rests on, and so the most that a set embedding has
MOST_UNLABELLED = 3000  # bags in the graphs; the others follow their nearest bags there


def _most_columns(bags: int) -> int:
    return MOST_COLUMNS if bags <= landmarks.EXACT_ROWS else landmarks.landmark_count(2 * bags, MOST_COLUMNS)


@dataclass(eq=False, repr=False, kw_only=True)
class BagEstimator(TakesBags):
    """The first step of MSEMIL and of its rivals: describe each bag by its likeness to the labelled ones."""

    takes_several_labels = False

    embedding: str = setting(
        "auto",
        "A bag is described by",
        "The paper notes, for every instance of the labelled bags, how close a bag's nearest instance comes. "
        "Automatic compares whole bags or, from 100 instances per bag, how abundant each kind of instance is.",
        paper="max",
        words={
            "auto": "automatic",
            "max": "its nearest instances",
            "set": "its likeness to whole bags",
            "abundance": "the abundance of each kind of instance",
        },
    )
    gamma: float = gamma_setting(4.0, paper=4.0)

    def _choose_prototypes(self, bags: Bags, y: np.ndarray) -> None:
        automatic = "abundance" if bags.are_populations else "set"
        self.embedding_ = automatic if self.embedding == "auto" else self.embedding
        if self.embedding_ == "abundance":
            self.abundances_ = Abundances.fit(bags, self.gamma / 2)
            self.notes_.append(
                "Bags were described by the abundance of each kind of instance, which is not in the paper."
            )
            return
        labelled = bags[np.flatnonzero(y >= 0)]
        columns = labelled if self.embedding_ == "set" else Bags.of(labelled.instances)
        most = RIDGE_COLUMNS if self.embedding_ == "set" else _most_columns(len(bags))
        self.chosen_ = np.sort(np.random.default_rng(self.seed_).permutation(len(columns))[:most])
        self.prototypes_ = columns[self.chosen_]
        if self.embedding_ == "set":
            # γ allows for the blur of averaging over instances, which bags of one do not have.
            gamma = self.gamma / 4 if len(bags) == len(bags.instances) else self.gamma
            self.kernel_ = SetKernel.suiting(bags, self._gamma(bags.instances, gamma, "median"))
            self.notes_.append("Bags were described by their likeness to whole bags, which is not in the paper.")
            self.notes_ += self.kernel_.notes
        if len(self.chosen_) < len(columns):
            what = "bags" if self.embedding_ == "set" else "instances"
            self.notes_.append(f"Bags were compared with {len(self.chosen_):,} of the labelled {what} (landmarks).")

    def _embed(self, bags: Bags) -> np.ndarray:
        if self.embedding_ == "max":
            return max_embedding(bags, self.prototypes_.instances)
        return self.kernel_(bags, self.prototypes_) if self.embedding_ == "set" else self.abundances_(bags)

    def memory(self, size: Size) -> float:
        columns = size.known * (size.rows / size.samples if self.embedding == "max" else 1)
        return 12 * min(size.samples, size.known + MOST_UNLABELLED) * min(columns, _most_columns(size.samples))
