"""The rivals in the paper of WFSAM. They choose the features in other ways, and ML-kNN predicts from those."""

from dataclasses import dataclass

import numpy as np

from ...algorithms.information import quantile_bins
from ...algorithms.selection import mddm, mdmr, pmu
from ..wfsam import Wfsam
from .mlnb import mlnb
from .published import Published, ablation


@dataclass(eq=False, repr=False, kw_only=True)
class RandomFeatures(Wfsam):
    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        super()._fit(X, Y)
        self.order_ = np.random.default_rng(self.seed_).permutation(X.shape[1])


@dataclass(eq=False, repr=False, kw_only=True)
class GreedySelection(Wfsam):
    criterion: str = "pmu"

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        super()._fit(X, Y)
        select = {"pmu": pmu, "mdmr": mdmr}[self.criterion]
        self.order_ = select(quantile_bins(self.X_, self.bins), self.Y_, self._count(self.keep))


@dataclass(eq=False, repr=False, kw_only=True)
class Projection(Wfsam):
    """A rival that mixes the features where the others choose among them."""

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        super()._fit(X, Y)
        self.projection_ = self._project()

    def _project(self) -> np.ndarray:
        raise NotImplementedError

    def _reduced(self, X: np.ndarray, share: float) -> np.ndarray:
        return X @ self.projection_


@dataclass(eq=False, repr=False, kw_only=True)
class Mddm(Projection):
    mu: float = 0.5

    def _project(self) -> np.ndarray:
        return mddm(self.X_, self.Y_, self._count(self.keep), self.mu)


@dataclass(eq=False, repr=False, kw_only=True)
class Mlnb(Projection):
    def _project(self) -> np.ndarray:
        return mlnb(self.X_, self.Y_, self.seed_)


def _published(key: str, name: str, estimator: type[Wfsam], **fixed: object) -> Published:
    """None of them knows of gaps, so they read them as "no"."""
    shared = ("scaling", "keep", "bins", "smoothing")
    return Published(key, name, estimator, {"gaps": "no", **fixed}, inherits=shared)


RIVALS = (
    _published("mlnb", "MLNB", Mlnb),
    _published("pmu", "PMU", GreedySelection, criterion="pmu"),
    _published("mdmr", "MDMR", GreedySelection, criterion="mdmr"),
    _published("mddm-spc", "MDDMspc", Mddm, mu=0.5),
    _published("mddm-proj", "MDDMproj", Mddm, mu=0.0),
    ablation("all-features", "All features", Wfsam, keep=1.0),
    ablation("random-features", "Random features", RandomFeatures),
    ablation("known-entries", "Known entries only", Wfsam, gaps="skip"),
)
