"""The rivals in the paper of D-A-WHA."""

from dataclasses import dataclass

import numpy as np

from ..base import class_numbers
from ..dawha import Dawha, GeneFilter, best_genes
from .published import Published


@dataclass(eq=False, repr=False, kw_only=True)
class TreeEnsemble(GeneFilter):
    """The paper's rivals from scikit-learn, on the same genes and with as many voters."""

    voters: int = 10
    boosted: bool = False

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier

        y = class_numbers(Y)
        X, y = X[y >= 0], y[y >= 0]
        self._keep(*best_genes(X, y, self.genes), len(y))
        X = X[:, self.genes_]
        ensemble = AdaBoostClassifier if self.boosted and np.ptp(X, axis=0).any() else BaggingClassifier
        self.trees_ = ensemble(n_estimators=self.voters, random_state=self.seed_).fit(X, y)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.trees_.predict_proba(X[:, self.genes_])


SIZES = ("scaling", "genes", "voters")

RIVALS = (
    Published("bagged-trees", "Bagged trees", TreeEnsemble, inherits=SIZES),
    Published("adaboost", "AdaBoost", TreeEnsemble, {"boosted": True}, inherits=SIZES),
    Published(
        "bagging-kelm",
        "Bagging-KELM",
        Dawha,
        {"select": False},
        inherits=(*SIZES, "members", "C", "gamma", "gamma_unit"),
    ),
)
