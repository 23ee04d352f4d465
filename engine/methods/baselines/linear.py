"""What a biologist would try first: a ridge-penalised logistic regression on the known labels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax
from sklearn.linear_model import RidgeCV

from ... import progress
from ...algorithms.bags import Bags
from ...algorithms.distances import sample_of
from ...algorithms.learners import fit_logistic, fit_logistic_per_label
from ..base import Size, TakesBags, class_numbers, frequencies, has_few_labels
from .baseline import Baseline

MOST_COMPARED = 500  # labelled samples on which the penalty is chosen


def best_penalty(X: np.ndarray, Y: np.ndarray) -> float:
    """The penalty of the ridge regression that predicts left-out samples best. It has a closed form, so it is cheap."""
    rows = sample_of(len(X), MOST_COMPARED)
    filled = np.where(np.isnan(Y), frequencies(Y), Y)
    penalties = max(X.var(axis=0).sum(), 1e-12) * np.geomspace(0.003, 100, 10)
    # Gaps that stand at the label's frequency dilute the signal, which would call for too much caution.
    return RidgeCV(alphas=penalties).fit(X[rows], filled[rows]).alpha_ * np.mean(~np.isnan(Y))


@dataclass(eq=False, repr=False, kw_only=True)
class Linear(TakesBags):
    """A bag stands as the mean of its instances. Classes count equally; several labels keep their frequencies."""

    def _fit(self, X: Bags, Y: np.ndarray) -> None:
        labelled = np.flatnonzero(~np.isnan(Y).all(axis=1))
        rows, Y = X[labelled].means(), Y[labelled]
        self.mean_ = rows.mean(axis=0)  # or the intercept would take many steps to settle
        rows -= self.mean_
        # The weights lie in the span of the rows, so a wide table is solved in a basis of that span.
        basis = np.linalg.qr(rows.T)[0] if rows.shape[1] > 2 * len(rows) else None
        rows = rows if basis is None else rows @ basis
        progress.step()
        # Near a frequency p the logistic loss curves p(1-p) times as much as the squared one, and so must its penalty.
        curvature = np.maximum(frequencies(Y) * (1 - frequencies(Y)), 0.01)
        if self.multilabel_:
            model = fit_logistic_per_label(rows, Y, curvature * (best_penalty(rows, Y) if len(Y) > 2 else 1))
        else:  # a handful of labels cannot choose a penalty
            C = 1.0 if has_few_labels(Y) else 1 / (curvature.mean() * best_penalty(rows, Y))
            model = fit_logistic(rows, class_numbers(Y), C, exact=True)
        self.weights_, self.intercepts_ = model.slopes if basis is None else basis @ model.slopes, model.intercepts

    def _scores(self, X: Bags) -> np.ndarray:
        rows = X.instances if len(X.instances) == len(X) else X.means()
        logits = rows @ self.weights_ + (self.intercepts_ - self.mean_ @ self.weights_)
        return expit(logits) if self.multilabel_ else softmax(logits, axis=1)

    def memory(self, size: Size) -> float:
        return 24 * size.known * size.features


BASELINE = Baseline(
    key="linear",
    name="Logistic regression",
    phrase="logistic regression",
    meaning="A logistic regression on the known labels, with its penalty chosen on them.",
    estimator=lambda kind: Linear,
    fixed=lambda kind: {"scaling": "standard" if kind.pairs or kind.bags else "by-unit"},
)
