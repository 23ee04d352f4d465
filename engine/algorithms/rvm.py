"""The relevance vector machine for two classes, fitted as in Tipping and Faul (2003).

Each basis column's weight has a normal prior with its own variance v; v = 0 drops the column. The
variances are chosen to maximise the evidence, with the logistic likelihood replaced by a normal one
at the most probable weights (the Laplace approximation). Renewing that approximation is the costly
part, so each renewal is followed by many cheap changes of one variance.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from .. import progress
from ..cache import cached
from . import landmarks
from .distances import blocks, rbf
from .svm import Hyperplane, rbf_margins

BIAS_VARIANCE = 100.0  # wide, but finite so that one class alone has a finite answer
LARGEST_VARIANCE = 1e6  # of a column's share in the log-odds; separable classes would let it grow for ever
TOLERANCE = 0.01  # a gain in log evidence that is not worth a step
SETTLED = 1e-3  # the share of the log evidence that a renewal must gain for the search to go on
SHORTLIST = 128  # unused columns that may enter between two renewals
MOST_STEPS = 128
MOST_RENEWALS = 100
MOST_BASIS = 2500  # training samples offered as relevance vectors; only a few are kept anyway


@dataclass(frozen=True)
class RVM:
    active: np.ndarray  # the columns that survived: the relevance vectors
    coefficients: np.ndarray  # the bias, then a weight for each active column
    variances: np.ndarray  # the prior variance of each active column's weight
    converged: bool

    def logit(self, K_active: np.ndarray) -> np.ndarray:
        """The log-odds of class 1, from the kernel against the active columns only."""
        return K_active @ self.coefficients[1:] + self.coefficients[0]


def fit_rvm(K: np.ndarray, y: np.ndarray, start: RVM | None = None, weights: np.ndarray | None = None) -> RVM:
    """Fit to K, samples by candidate columns, and y of 0 and 1. `weights` scale each sample's likelihood.

    `start` is an earlier fit over the same leading columns, to carry on from.
    """
    K, y = np.asfortranarray(K, np.float32), np.asarray(y, float)  # it is read a column at a time
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, float)
    start = start or RVM(np.empty(0, np.intp), np.zeros(1), np.empty(0), False)
    fit = _Laplace(K, y, weights, start.active, start.variances, start.coefficients)
    steps, converged = MOST_STEPS, False
    squares = np.square(K)
    for _ in range(MOST_RENEWALS):
        columns = np.concatenate([fit.active, fit.shortlist(squares)])
        # The approximation holds only nearby: if the evidence fell, go less far.
        while steps:
            trial = _Laplace(K, y, weights, *fit.improve(columns, steps))
            if trial.evidence >= fit.evidence:
                break
            steps //= 4
        gain = trial.evidence - fit.evidence
        if gain > 0:
            fit, steps = trial, min(2 * steps, MOST_STEPS)
        if converged := bool(gain < max(TOLERANCE, SETTLED * abs(fit.evidence))):
            break
    return RVM(fit.active, fit.coefficients, fit.variances, converged)


class GrowingRvm:
    """An RVM with an RBF kernel on some rows of X, fitted again as rows join. Each fit starts from the last."""

    def __init__(self, X: np.ndarray, gamma: float, basis: int) -> None:
        self.X, self.gamma, self.basis = X, gamma, basis
        self.last: RVM | None = None
        self.fits: list[Hyperplane] = []
        self.notes: list[str] = []

    def fit(self, train: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every sample's probability, and the rows that it rests on. `train` starts with that of the last fit."""
        self.last = rvm = _fit_rows(self.X[train], y, self.gamma, self.basis, self.last)
        self.fits.append(Hyperplane(train[rvm.active], rvm.coefficients[1:], rvm.coefficients[0]))
        self.notes = []
        if len(train) > self.basis:
            self.notes.append(f"The model could rest on only {self.basis:,} of its training samples (landmarks).")
        if not rvm.converged:
            self.notes.append("The RVM had not settled when it reached its step limit; its last state was used.")
        if len(rvm.active) == 0:
            self.notes.append("The labels were too little evidence for any relevance vector, so a score is constant.")
        return expit(rbf_margins(self.fits[-1:], self.X, self.X, (self.gamma,))[:, 0]), train[rvm.active]


def basis_size(samples: int, known: int) -> int:
    return MOST_BASIS if samples <= landmarks.EXACT_ROWS else landmarks.landmark_count(samples, known)


@cached
def _fit_rows(X: np.ndarray, y: np.ndarray, gamma: float, basis: int, start: RVM | None) -> RVM:
    """Remembered, since the plain version, the rivals and a longer run all repeat the first rounds."""
    return fit_rvm(rbf(X[:basis], X, gamma).T, y, start=start)


def _with_bias(K: np.ndarray, columns: np.ndarray) -> np.ndarray:
    basis = np.empty((len(K), len(columns) + 1), order="F")
    basis[:, 0], basis[:, 1:] = 1, K[:, columns]
    return basis


def _best_change(
    S: np.ndarray, Q: np.ndarray, v: np.ndarray | float, ceiling: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the best change Δ of its variance and the log evidence gained by it.

    S = φᵀC⁻¹φ and Q = φᵀC⁻¹t are the paper's sparsity and quality. Adding, re-estimating and deleting
    are one formula: the gain ½[Q²Δ/(1+ΔS) - log(1+ΔS)] is highest at Δ = (Q²-S)/S².
    """
    fit = Q * Q
    change = np.minimum(np.maximum((fit - S) / (S * S), -v), ceiling - v)
    growth = np.maximum(1 + change * S, 1e-12)
    return change, (fit * change / growth - np.log(growth)) / 2


class _Laplace:
    """The most probable weights for given variances, and the normal approximation around them."""

    def __init__(
        self,
        K: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray,
        active: np.ndarray,
        variances: np.ndarray,
        guess: np.ndarray,
    ) -> None:
        self.K, self.active, self.variances = K, active, variances
        self.basis = basis = _with_bias(K, active)
        self.precisions = precisions = 1 / np.append(BIAS_VARIANCE, variances)

        def log_posterior(w: np.ndarray) -> float:
            return -weights @ np.logaddexp(0, (1 - 2 * y) * (basis @ w)) - precisions @ w**2 / 2

        w = max(guess, np.zeros_like(guess), key=log_posterior)
        height = log_posterior(w)
        for _ in range(50):  # Newton's method
            progress.step()
            p = expit(basis @ w)
            self.residual, self.root = weights * (y - p), np.sqrt(weights * p * (1 - p) + 1e-12)
            self.scaled = basis * self.root[:, None]  # B^½Φ, with B = p(1-p)
            hessian = self.scaled.T @ self.scaled + np.diag(precisions)
            slope = basis.T @ self.residual - precisions * w
            move = np.linalg.solve(hessian, slope)
            if slope @ move < 1e-5:
                break
            while (reached := log_posterior(w + move)) < height - 1e-9:
                move /= 2
            w, height = w + move, reached
        factor = np.linalg.cholesky(hessian)
        self.coefficients, self.whiten = w, np.linalg.inv(factor)  # Σ = whitenᵀ·whiten
        self.evidence = height + np.log(precisions).sum() / 2 - np.log(factor.diagonal()).sum()

    def shortlist(self, squares: np.ndarray) -> np.ndarray:
        """The unused columns that promise most. This only ranks them, so float32 will do. `squares` is K²."""
        root, residual = self.root.astype(np.float32), self.residual.astype(np.float32)
        probes = np.vstack([self.whiten @ self.scaled.T * self.root, residual], dtype=np.float32)
        products, size = np.zeros((len(probes), self.K.shape[1])), np.zeros(self.K.shape[1])
        for block in blocks(*self.K.shape):
            progress.step()
            products += probes[:, block] @ self.K[block]
            size += np.square(root[block]) @ squares[block]
        S = np.maximum(size - np.square(products[:-1]).sum(axis=0), 1e-6 * size + 1e-30)
        gain = _best_change(S, products[-1], 0.0, np.inf)[1]
        gain[self.active] = 0
        best = np.argsort(-gain, kind="stable")[:SHORTLIST]
        return best[gain[best] > TOLERANCE]

    def improve(self, columns: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Change one variance at a time among `columns`, which start with the active ones.

        Gives the columns then in use, their variances, and a guess at the bias and their weights.
        """
        used = len(self.precisions)
        basis = _with_bias(self.K, columns)
        v = np.append(1 / self.precisions, np.zeros(basis.shape[1] - used))
        ceiling = np.maximum(v, LARGEST_VARIANCE * len(basis) / (np.einsum("ij,ij->j", basis, basis) + 1e-30))
        Q = basis.T @ self.residual
        scaled = np.multiply(basis, self.root[:, None], out=basis)
        gram = scaled.T @ scaled
        explained = self.whiten @ gram[:used]
        M = gram - explained.T @ explained  # ΦᵀC⁻¹Φ, whose diagonal is S
        # For the active columns that difference cancels badly, and equals AΣΦᵀBΦ.
        M[:used] = self.precisions[:, None] * (self.whiten.T @ explained)
        M[used:, :used] = M[:used, used:].T
        S = M.diagonal().copy()
        Q[:used] = self.precisions * self.coefficients
        floor = np.minimum(1e-10 * gram.diagonal(), 1e-3 / ceiling) + 1e-60

        # Each step takes κ·m·mᵀ from M. Only one row of M is needed per step, so the m are kept instead.
        ms, kappas = np.zeros((steps, len(v))), np.zeros(steps)
        for step in range(steps):
            np.maximum(S, floor, out=S)
            change, gain = _best_change(S, Q, v, ceiling)
            gain[0] = 0  # the bias keeps its prior
            i = gain.argmax()
            if gain[i] < TOLERANCE / 2:
                break
            m = ms[step] = M[i] - (kappas[:step] * ms[:step, i]) @ ms[:step]
            kappa = kappas[step] = change[i] / max(1 + change[i] * S[i], 1e-12)
            S -= kappa * m * m
            Q -= kappa * Q[i] * m
            v[i] += change[i]
        kept = v > 0
        return columns[kept[1:]], v[kept][1:], (v * Q)[kept]
