"""The tree ensembles that biologists would otherwise use, set up for few labels, many features and uneven classes."""

from typing import Any, Self

from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.utils.class_weight import compute_sample_weight

from .. import progress


class BalancedBoosting(GradientBoostingClassifier):
    """Not the histogram kind, whose leaves of 20 samples learn nothing from a handful of labels."""

    def fit(self, X: Any, y: Any) -> Self:
        return super().fit(X, y, compute_sample_weight("balanced", y), monitor=lambda *_: progress.step())


FOREST = RandomForestClassifier(200, class_weight="balanced")
# Offered every gene, each tree would take the same one that happens to split a few labels perfectly.
BOOSTING = BalancedBoosting(max_features="sqrt")
