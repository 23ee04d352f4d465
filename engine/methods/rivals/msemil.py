"""The rivals in the paper of MSEMIL."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from ... import progress
from ...algorithms.bags import Bags, max_embedding
from ...algorithms.distances import median_squared_distance
from ..bag_embedding import BagEstimator
from ..base import class_numbers
from ..msemil import Msemil
from .diverse_density import DdSvm, EmDd, EmDdBagging
from .published import Published


@dataclass(eq=False, repr=False, kw_only=True)
class FairEmbedding(BagEstimator):
    """The MILES embedding, at a scale at which it can tell bags apart.

    Instances a distance D apart are about exp(-D) alike. With many standardised features, that is next to zero
    for any two bags: D is 18 for musk's 166. So a typical distance above 4 is shrunk to 2.
    """

    def _choose_prototypes(self, bags: Bags, y: np.ndarray) -> None:
        super()._choose_prototypes(bags, y)
        typical = median_squared_distance(self.prototypes_.instances) ** 0.5
        self.shrink_ = 2 / typical if typical > 4 else 1.0

    def _embed(self, bags: Bags) -> np.ndarray:
        shrunk = Bags(self.shrink_ * bags.instances, bags.starts)
        return max_embedding(shrunk, self.shrink_ * self.prototypes_.instances)


@dataclass(eq=False, repr=False, kw_only=True)
class Miles(FairEmbedding):
    """Chen, Bi and Wang (2006): an L1 linear SVM on the embedding."""

    def _fit(self, X: Bags, Y: np.ndarray) -> None:
        y = class_numbers(Y)
        self._choose_prototypes(X, y)
        embedded, y = self._embed(X[np.flatnonzero(y >= 0)]).astype(float), y[y >= 0]
        # The L1 penalty needs columns of one size.
        self.scaler_ = StandardScaler().fit(embedded)
        embedded = self.scaler_.transform(embedded)
        self.svms_ = []
        for done, column in enumerate(self._problems):
            progress.step(done / len(self._problems))
            svm = LinearSVC(C=0.1, penalty="l1", dual=False, tol=0.01, random_state=self.seed_)
            self.svms_.append(svm.fit(embedded, y == column))

    def _scores(self, X: Bags) -> np.ndarray:
        embedded = self.scaler_.transform(self._embed(X))
        return self._all_columns(expit(np.column_stack([svm.decision_function(embedded) for svm in self.svms_])))


@dataclass(eq=False, repr=False, kw_only=True)
class MilesLgc(FairEmbedding, Msemil):
    """MSEMIL without one of its two kinds of randomness."""


GRAPHS = ("subspaces", "dimensions", "neighbours", "bootstraps", "alpha")
STANDARD, RANGE = {"scaling": "standard"}, {"scaling": "range"}

RIVALS = (
    Published("miles", "MILES", Miles, STANDARD),
    Published("miles-lgc-bagging", "MILES-LGC-bagging", MilesLgc, {**STANDARD, "all_columns": True}, True, GRAPHS),
    Published("miles-lgc-rs", "MILES-LGC-RS", MilesLgc, {**STANDARD, "resample": False}, True, GRAPHS),
    Published("em-dd", "EM-DD", EmDd, RANGE),
    Published("emdd-bagging", "EMDD-bagging", EmDdBagging, RANGE),
    Published("dd-svm", "DD-SVM", DdSvm, RANGE),
)
