"""Small classifiers that ensembles are made of. In each, y numbers the classes from 0 and holds all."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, logit, softmax

from .. import progress
from .distances import decay, distances_to, median_squared_distance, rbf_sums

SHRINKAGE = 0.2  # of the mixture's covariance, towards a sphere
EM_ROUNDS = 5
RIDGE = 0.1
SHARPNESS = 6.0  # turns a kernel ridge's outputs, near 0 and 1, into log probabilities as sure as the others'


@dataclass(frozen=True)
class Affine:
    """A score for each class: of a classifier its log probability, up to a term that all share."""

    slopes: np.ndarray  # features by classes
    intercepts: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return X @ self.slopes + self.intercepts


@dataclass(frozen=True)
class KernelRidge:
    rows: np.ndarray
    gamma: float
    weights: np.ndarray
    intercepts: np.ndarray | float = 0.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        sums = rbf_sums(X, self.rows, self.weights, (self.gamma,)) + self.weights.sum(axis=0)  # as in `_kernel`
        return SHARPNESS * (sums + self.intercepts)


def balanced_sample(y: np.ndarray, most: int) -> np.ndarray:
    """The labelled rows (y ≥ 0); if they are too many, the largest classes give up some of theirs."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(y >= 0))
    place_in_class = pd.Series(shuffled).groupby(y[shuffled]).cumcount().to_numpy()
    return np.sort(shuffled[np.argsort(place_in_class, kind="stable")[: max(most, y.max() + 1)]])


def fit_logistic(
    X: np.ndarray, y: np.ndarray, C: float, weights: np.ndarray | None = None, exact: bool = False
) -> Affine:
    """Logistic regression in which all classes have the same total weight. A blend has no need of an `exact` one."""
    weights = np.ones(len(y)) if weights is None else weights
    totals = np.bincount(y, weights)
    weights, Y = (weights * totals.mean() / totals[y])[:, None], np.eye(len(totals))[y]

    def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
        logits = logits - logits.max(axis=1, keepdims=True)
        logs = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return -(weights * Y * logs).sum(), weights * (np.exp(logs) - Y)

    # Two classes share one slope, half on each side, and it is the whole slope that C is meant for.
    return _minimise(X, loss, np.full(len(totals), (2 if len(totals) == 2 else 1) / C), 1e-5 if exact else 1e-3)


def fit_logistic_per_label(X: np.ndarray, Y: np.ndarray, penalties: np.ndarray) -> Affine:
    """A logistic regression for each column of Y, on its known entries."""
    known, Y = ~np.isnan(Y), np.nan_to_num(Y)
    # Half a case of each kind is added, which keeps the intercept of a label with one value finite.
    shares = (Y.sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)
    Y = np.where(np.ptp(np.where(known, Y, shares > 0.5), axis=0) > 0, Y, np.where(known.any(axis=0), shares, 0))
    offsets = np.where(known.any(axis=0), logit(shares), -4)

    def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
        logits = logits + offsets
        return (known * (np.logaddexp(0, logits) - Y * logits)).sum(), known * (expit(logits) - Y)

    model = _minimise(X, loss, penalties, 1e-4)
    return Affine(model.slopes, model.intercepts + offsets)


def _minimise(
    X: np.ndarray, loss: Callable[[np.ndarray], tuple[float, np.ndarray]], penalties: np.ndarray, tolerance: float
) -> Affine:
    """loss(Xβ + b) + Σ penalty·‖β‖²/2 by L-BFGS. Unlike scikit-learn's, it can be cancelled and raises no warning."""

    def with_slope(flat: np.ndarray) -> tuple[float, np.ndarray]:
        progress.step()
        beta = flat.reshape(-1, len(penalties))
        value, by_logit = loss(X @ beta[:-1] + beta[-1])
        slope = np.vstack([X.T @ by_logit + penalties * beta[:-1], by_logit.sum(axis=0)])
        return (value + (penalties * beta[:-1] ** 2).sum() / 2) / len(X), slope.ravel() / len(X)

    start, options = (
        np.zeros((X.shape[1] + 1) * len(penalties)),
        {"gtol": tolerance, "ftol": 1e-10, "maxiter": 200 if tolerance < 1e-3 else 60},
    )
    beta = minimize(with_slope, start, jac=True, method="L-BFGS-B", options=options).x.reshape(-1, len(penalties))
    return Affine(beta[:-1], beta[-1])


def fit_kernel_ridge(X: np.ndarray, y: np.ndarray, C: float) -> KernelRidge:
    """Class-balanced: β = (K + λ/w)⁻¹Y."""
    system, gamma = _ridge_system(X, y, C)
    root = cho_factor(system.T, overwrite_a=True, check_finite=False)  # it is symmetric, and LAPACK reads by columns
    return KernelRidge(X, gamma, cho_solve(root, np.eye(y.max() + 1)[y], check_finite=False))


def fit_ridge(X: np.ndarray, y: np.ndarray, penalty: np.ndarray) -> Affine:
    """Class-balanced, with an intercept: β = (XᵀWX + penalty)⁻¹XᵀWY, where X is centred and Y is one-hot."""
    Y, sizes = np.eye(y.max() + 1)[y], np.bincount(y)
    weights = sizes.mean() / sizes[y]
    mean = np.average(X, axis=0, weights=weights)
    rooted = np.sqrt(weights)[:, None] * (X - mean)
    slopes = np.linalg.solve(rooted.T @ rooted + penalty, rooted.T @ (np.sqrt(weights)[:, None] * Y))
    return Affine(slopes, 1 / len(sizes) - mean @ slopes)


def fit_label_ridge(X: np.ndarray, Y: np.ndarray, C: float) -> KernelRidge:
    """For several labels, each centred on its frequency and fitted to its known entries: β = (K + I/C)⁻¹(Y - Ȳ)."""
    known, gamma = ~np.isnan(Y), 2 / median_squared_distance(X)
    shares = np.nansum(Y, axis=0) / np.maximum(known.sum(axis=0), 1)
    system = _kernel(X, X, gamma) - 1 + np.eye(len(X)) / C

    def times(weights: np.ndarray) -> np.ndarray:  # all labels' systems at once, each without its gaps
        progress.step()
        return (known * (system @ weights.reshape(Y.shape))).ravel()

    operator = LinearOperator((Y.size, Y.size), times, dtype=float)
    weights = cg(operator, np.nan_to_num(Y - shares).ravel(), rtol=1e-5, maxiter=300)[0].reshape(Y.shape)
    return KernelRidge(X, gamma, weights, shares - weights.sum(axis=0) - 0.5)  # less the kernel's 1; 0 is the border


def left_out_predictions(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each row's class by a kernel ridge fitted without it: its output is yᵢ - βᵢ / (K + λ/w)⁻¹ᵢᵢ."""
    inverse, Y = np.linalg.inv(_ridge_system(X, y, 1.0)[0]), np.eye(y.max() + 1)[y]
    return (Y - inverse @ Y / inverse.diagonal()[:, None]).argmax(axis=1)


def _ridge_system(X: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    gamma, sizes = 2 / median_squared_distance(X), np.bincount(y)
    system = _kernel(X, X, gamma)
    system[np.diag_indices_from(system)] += np.maximum(RIDGE / C * sizes[y] / sizes.mean(), 1e-5)  # past rounding
    return system, gamma


def _kernel(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    """exp(-γ‖a-b‖²) + 1, where the 1 stands in for an intercept."""
    return np.add(decay(distances_to(B, np.float64)(A), gamma), 1, dtype=float)


def fit_mixture(points: np.ndarray, y: np.ndarray, unlabelled_weight: float) -> Affine:
    """One Gaussian per class, with a shared covariance, by EM from the labelled rows.

    The unlabelled rows (y = -1) together weigh at most `unlabelled_weight` times as much as the labelled. At full
    weight they would pull the Gaussians onto the largest clusters, whatever the classes.
    """
    labelled = y >= 0
    weights = (y[:, None] == np.arange(y.max() + 1)).astype(float)
    model = _gaussians(points, weights)
    if labelled.all():
        return model
    unlabelled = points[~labelled]
    each = min(1.0, unlabelled_weight * labelled.sum() / len(unlabelled))
    for _ in range(EM_ROUNDS):
        progress.step()
        weights[~labelled] = each * softmax(model(unlabelled), axis=1)
        model = _gaussians(points, weights)
    return model


def _gaussians(points: np.ndarray, weights: np.ndarray) -> Affine:
    """log p(class, x) = xᵀΣ⁻¹μ - μᵀΣ⁻¹μ/2 + log π, up to a term that all classes share."""
    mass, size = weights.sum(axis=0), points.shape[1]
    means = weights.T @ points / mass[:, None]
    scatter = (points.T * weights.sum(axis=1)) @ points - (means.T * mass) @ means
    covariance = scatter / mass.sum()
    sphere = max(np.trace(covariance) / size, 0.01) * np.eye(size)  # the floor: one label per class has no spread
    slopes = np.linalg.solve((1 - SHRINKAGE) * covariance + SHRINKAGE * sphere, means.T)
    return Affine(slopes, np.log(mass) - (means * slopes.T).sum(axis=1) / 2)
