"""What a statistician would try first: an RBF SVM on the known labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from ... import progress
from ...algorithms import landmarks
from ...algorithms.bags import Bags, SetKernel
from ...algorithms.distances import blocks, rbf, sample_of
from ...algorithms.svm import Hyperplane, fit_on_landmarks, fit_svm, rbf_margins, stacked
from ...tasks import TaskKind
from ..base import Estimator, Size, TakesBags
from .baseline import Baseline


@dataclass(eq=False, repr=False, kw_only=True)
class PlainSvm(Estimator):
    """One RBF SVM per label, on the known labels alone. Classes count equally."""

    C: float = 10.0
    gamma: float = 2.0  # over the median squared distance: about scikit-learn's default
    flatten: bool = True  # with fewer labels than features, the border is made straighter, by up to 8 times

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        rows = np.flatnonzero(~np.isnan(Y).all(axis=1))
        self.X_, Y = X[rows], Y[rows]
        # A flatter kernel needs a larger C for the same fit.
        costs = (
            self.C
            / self._choose_kernel()
            * (np.ones(len(Y)) if self.multilabel_ else Y @ (Y.sum(axis=0).mean() / Y.sum(axis=0)))
        )
        Y = Y[:, self._problems]
        self.planes_ = self._on_landmarks(Y, costs) if len(rows) > landmarks.EXACT_ROWS else self._exactly(Y, costs)

    def _choose_kernel(self) -> float:
        """It returns how much of the usual kernel's spread this one has."""
        share = float(np.clip(len(self.X_) / self.X_.shape[1], 1 / 8, 1)) if self.flatten else 1.0
        self.gamma_ = self._gamma(self.X_, share * self.gamma, "median")
        return share

    def _exactly(self, Y: np.ndarray, costs: np.ndarray) -> list[Hyperplane]:
        # With no gaps all labels use the whole kernel, and in float64 it need not be copied for each.
        kernel = np.empty((len(Y), len(Y)), np.float32 if np.isnan(Y).any() else float)
        for block in blocks(len(Y), len(Y) // 8):
            kernel[:, block] = self._kernel(self.X_, self.X_[block])
        planes = []
        for y in Y.T:
            progress.step()
            known = np.flatnonzero(~np.isnan(y))
            planes.append(fit_svm(kernel, known, y[known], 1.0, costs[known]))
        return planes

    def _on_landmarks(self, Y: np.ndarray, costs: np.ndarray) -> list[Hyperplane]:
        rows, costs = landmarks.choose_landmarks(Y), np.where(np.isnan(Y), 0, costs[:, None])
        self.notes_.append(landmarks.note(rows))
        svms = landmarks.LandmarkSvms(self._kernel(self.X_, self.X_[rows]), rows, costs)
        return fit_on_landmarks(svms, rows, Y, costs)

    def _scores(self, X: Any) -> np.ndarray:
        return self._all_columns(expit(self._margins(X)))

    def _margins(self, X: Any) -> np.ndarray:
        return rbf_margins(self.planes_, self.X_, X, (self.gamma_,))

    def _kernel(self, A: Any, B: Any) -> np.ndarray:
        return rbf(A, B, self.gamma_)

    def memory(self, size: Size) -> float:
        if size.known > landmarks.EXACT_ROWS:
            return landmarks.memory(size.known, size.known)
        return 12 * size.known**2  # at most the kernel in float32 and one label's part of it in float64


@dataclass(eq=False, repr=False, kw_only=True)
class SetKernelSvm(TakesBags, PlainSvm):
    """The same for bags, whose similarity is the normalised mean over all pairs of their instances."""

    gamma: float = 4.0  # averaging over instances blurs, so start sharper

    def _choose_kernel(self) -> float:
        gamma = self.gamma / 4 if self.X_.are_populations else self.gamma  # sharper, it would see sampling noise
        self.kernel_ = SetKernel.suiting(self.X_, self._gamma(self.X_.instances, gamma, "median"))
        self.notes_ += self.kernel_.notes
        some = self.X_[sample_of(len(self.X_), 100)]
        return max(1 - float(self.kernel_(some, some).mean()), 1e-4)  # large bags are all nearly alike

    def _kernel(self, A: Bags, B: Bags) -> np.ndarray:
        return self.kernel_(A, B)

    def _margins(self, X: Bags) -> np.ndarray:
        support, weights, biases = stacked(self.planes_)
        bags = self.X_[support]
        return np.vstack([self._kernel(X[block], bags) @ weights for block in blocks(len(X), len(bags) // 4)]) + biases


def _settings(kind: TaskKind) -> dict[str, Any]:
    if kind.multilabel:  # annotations are noisier than classes, so they get the softer margin
        return {"scaling": "by-unit", "C": 1.0, "flatten": False}
    # Whether two proteins interact is no sum of what each is like, so pairs need a curved border.
    return {"flatten": False} if kind.pairs or kind.bags else {"scaling": "by-unit"}


BASELINE = Baseline(
    key="standard",
    name="Standard SVM",
    phrase="a standard SVM",
    meaning="An ordinary SVM on the known labels: what a statistician would try first.",
    estimator=lambda kind: SetKernelSvm if kind.bags else PlainSvm,
    fixed=_settings,
)
