"""SML-SVM: one self-training SVM per label, whose pseudo-labels are vetted by nearest neighbours.

Chen Xiaofeng, Wang Shitong and Cao Suqun (2008). Gene function analysis of semi-supervised multi-label learning.
CAAI Transactions on Intelligent Systems 3(1). `self_train` is the paper.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .. import progress
from ..algorithms import landmarks, neighbours
from ..algorithms.distances import FADED, WIDE, median_squared_distance
from ..algorithms.kernels import MOST_LANDMARKS
from ..algorithms.surroundings import Surroundings
from ..algorithms.svm import Hyperplane
from ..algorithms.svm.growing import GrowingSvms, growing_svms
from .base import Size
from .method import Guide, Method, Search
from .parameters import SHARES, c_setting, gamma_setting, gamma_unit_setting, setting
from .rounds import SelfTraining, rounds_setting
from .steps import Step


def self_train(svms: GrowingSvms, Y: np.ndarray, settings: "SmlSvm") -> Iterator[Step]:
    """Y is samples by labels, and NaN where unknown. Each label has its own SVM, training set and pool."""
    Y, pool = Y.copy(), np.isnan(Y)
    costs = settings.C * np.where(pool, settings.pseudo_weight, 1.0)
    ks = np.minimum(settings.neighbours, (~pool).sum(axis=0) - 1)
    learnable = (Y == 0).any(axis=0) & (Y == 1).any(axis=0)
    steps = [Step(0, label) for label in range(Y.shape[1])]
    for number in range(settings.rounds + 1):
        progress.step(number / (settings.rounds + 1))
        # 1. Fit each label's SVM on its training set: f(x) = Σ αᵢyᵢ·exp(-γ‖x-xᵢ‖²) + b.
        f = svms.fit(Y, costs)
        yield from (replace(step, support=svms.fits[-1][step.label or 0].support) for step in steps)

        steps = []
        for label in np.flatnonzero(learnable & pool.any(axis=0)).tolist() if number < settings.rounds else ():
            y, rows, k = Y[:, label], np.flatnonzero(pool[:, label]), ks[label]
            # 2. The candidates are the share p1 of the pool with the largest |f(x)|. They leave the pool.
            candidates = rows[_highest(np.abs(f[rows, label]), settings.candidates)]
            pool[candidates, label] = False

            # 3. Count the positives c among each one's K nearest training samples: P(b | c) ∝ P(b)·P(c | b).
            train, of_train, near = svms.nearest(label, candidates, k)
            p = posterior(y[of_train].sum(axis=1).astype(int), y[train], y[near].sum(axis=1).astype(int), k)

            # 4. The share p2 with the highest posterior join the training set, under their most probable class.
            best = _highest(np.maximum(p, 1 - p), settings.accepted)
            by_neighbours, by_svm = p > 0.5, f[candidates, label] > 0
            if settings.source == "agree":  # ours, as is taking the SVM's word
                best = best[by_neighbours[best] == by_svm[best]]
            accepted, given = candidates[best], (by_svm if settings.source == "svm" else by_neighbours)[best]
            y[accepted] = given

            links = np.column_stack([candidates.repeat(k), near.ravel()])
            steps.append(Step(number + 1, label, candidates, accepted, given.astype(int), links=links))


def posterior(train_counts: np.ndarray, y: np.ndarray, counts: np.ndarray, k: int) -> np.ndarray:
    """P(positive | c positive neighbours) for each c in `counts`, from the training samples' own counts."""
    joint = []
    for b in (0, 1):
        tally = np.bincount(train_counts[y == b], minlength=k + 1)
        prior = (tally.sum() + 1) / (len(y) + 2)
        joint.append(prior * (tally + 1) / (tally.sum() + k + 1))  # P(b)·P(c | b), add-one smoothed
    return (joint[1] / (joint[0] + joint[1]))[counts]


def _highest(values: np.ndarray, share: float) -> np.ndarray:
    return np.argsort(-values, kind="stable")[: math.ceil(share * len(values))]


@dataclass(eq=False, repr=False, kw_only=True)
class SmlSvm(SelfTraining):
    """Self-training SVMs for several labels per sample, or for classes, one against the rest.

    The defaults are the `recommended` preset. Scale the features first.

    Parameters
    ----------
    rounds : int, default=3
        Rounds of self-training.
    neighbours : int, default=3
        K, the training samples that vet each candidate.
    C : float, default=2.0
        The cost of a sample inside the margin.
    gamma : float, default=1.0
        The kernel's γ, in the unit `gamma_unit`.
    gamma_unit : {"median", "absolute", "classes"}, default="median"
        γ is divided by the median squared distance, by 1, or by the number of classes.
    widths : {"auto", "one", "blend"}, default="auto"
        "blend" averages the kernels at γ/2, γ, 2γ and 4γ. "auto" does so for several labels.
    shape : {"auto", "none"}, default="auto"
        "auto" adds the mean of each sample's neighbours to its features, where samples have several labels and
        over 20 features, and at least half of them have no label.
    candidates, accepted : float, default=0.1, 0.5
        p1, the share of the pool considered in a round, and p2, the share of those that join.
    source : {"agree", "neighbours", "svm"}, default="agree"
        Who gives a candidate its label.
    pseudo_weight : float, default=0.1
        The cost of a guessed label, as a share of C.
    threshold : {"few", "lopsided", "never"}, default="few"
        When the border between classes is re-centred.
    random_state : int, RandomState or None, default=0
        Unused: the fit is deterministic.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_samples,) or (n_samples, n_labels)
        The training labels, with the last SVMs' answers for the unknown ones.
    guesses_ : Guesses
        The round in which each pseudo-label was given, and its value.
    feature_importances_ : ndarray of shape (n_features,)
        Mutual information with `transduction_`.
    notes_ : list of str
        The remedies and approximations that were used.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [0.1], [5.0], [5.2], [5.4], [5.1]]
    >>> SmlSvm().fit(X, [0, 0, -1, -1, 1, 1, -1, -1]).transduction_
    array([0, 0, 0, 0, 1, 1, 1, 1])
    """

    rounds: int = rounds_setting(3, paper=10)
    neighbours: int = setting(
        3,
        "Neighbours consulted (K)",
        "How many of the most similar labelled samples vet each new label.",
        range(1, 16),
        main=True,
    )
    C: float = c_setting(2.0, paper=100.0, main=True)
    gamma: float = gamma_setting(1.0, paper=0.1)
    gamma_unit: str = gamma_unit_setting(paper="absolute")
    widths: str = setting(
        "auto",
        "Similarity is judged",
        "A blend of γ/2, γ, 2γ and 4γ suits labels that differ in how local they are. Automatic blends only "
        "where samples have several labels.",
        paper="one",
        words={"auto": "automatic", "one": "at one sharpness", "blend": "at a blend of four"},
    )
    shape: str = setting(
        "auto",
        "Unlabelled samples shape the similarity",
        "Samples count as more alike if their surroundings are alike too. Automatic does so where samples have "
        "several labels and over 20 features, and at least half of them have no label.",
        paper="none",
        words={"auto": "automatic", "none": "never"},
    )
    candidates: float = setting(
        0.1,
        "Candidates per round (p1)",
        "The share of the remaining unlabelled samples, those the SVM is surest of, considered in each round.",
        SHARES,
        percent=True,
    )
    accepted: float = setting(
        0.5,
        "Candidates accepted (p2)",
        "The share of the candidates, those their neighbours support best, that get a label.",
        SHARES,
        percent=True,
    )
    source: str = setting(
        "agree",
        "New labels come from",
        "Who decides a candidate's label: its neighbours, the SVM, or both, dropping it if they differ.",
        paper="neighbours",
        words={"neighbours": "the neighbours", "svm": "the SVM", "agree": "both, if they agree"},
    )
    pseudo_weight: float = setting(
        0.1,
        "Weight of a new label",
        "How much a label that the model gave itself counts, beside a known one.",
        (0.01, *SHARES),
        paper=1.0,
        percent=True,
    )

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        suits = self.multilabel_ and X.shape[1] > WIDE and np.isnan(Y).all(axis=1).mean() >= 0.5
        self.surroundings_ = Surroundings.of(X) if self.shape == "auto" and suits else None
        if self.surroundings_:
            self.notes_.append("Each sample was also described by the mean of its neighbours, labelled or not.")
            if neighbours.is_approximate(len(X)):
                self.notes_.append(neighbours.NOTE)
        super()._fit(self._described(X), Y)

    def _described(self, X: np.ndarray) -> np.ndarray:
        return self.surroundings_(X) if self.surroundings_ else X

    def _margins(self, X: np.ndarray, rounds: list[list[Hyperplane]]) -> list[np.ndarray]:
        return super()._margins(self._described(X), rounds)

    def _gammas(self, X: np.ndarray, Y: np.ndarray) -> tuple[float, ...]:
        gamma = self._gamma(X, self.gamma, self.gamma_unit)
        if gamma * median_squared_distance(X) > FADED:
            self.notes_.append(
                "At this γ no two samples are alike, so the SVMs only repeat the labels that they were given, and "
                "any gain is the neighbours'. Measure γ against the typical distance (gamma_unit=median)."
            )
        if not (self.multilabel_ if self.widths == "auto" else self.widths == "blend"):
            return (gamma,)
        self.notes_.append("The kernel was a blend of four widths, where the paper's has one.")
        return gamma / 2, gamma, 2 * gamma, 4 * gamma

    def _self_train(self, X: np.ndarray, Y: np.ndarray) -> list[list[Hyperplane]]:
        svms = growing_svms(X, Y, self.gammas_, self.C)
        self._follow(self_train(svms, Y, self))
        self.notes_ += svms.notes
        if (self.guesses_.step > 0).any() and self.source == "agree":
            self.notes_.append("A new label also needed the SVM to agree, which is not in the paper.")
        if (self.guesses_.step > 0).any() and self.pseudo_weight < 1:
            self.notes_.append(f"A new label counted {self.pseudo_weight:.0%} of a known one, and in the paper fully.")
        if any(len(plane.support) == 0 for plane in svms.fits[0]):
            self.notes_.append("Labels whose known entries were all alike got a constant score.")
        return svms.fits

    def memory(self, size: Size) -> float:
        samples = size.samples if self.rounds else size.known
        shape = 0 if self.shape == "none" else 20 * size.samples * size.features
        if samples > landmarks.EXACT_ROWS:
            return shape + landmarks.memory(samples, min(size.known, MOST_LANDMARKS)) + 100 * samples * size.labels
        considered = 1 - (1 - self.candidates) ** self.rounds
        train = size.known + self.accepted * considered * (samples - size.known)
        return shape + 8 * samples**2 + 4 * train * samples + 8 * train**2


METHOD = Method(
    key="sml-svm",
    name="SML-SVM",
    estimator=SmlSvm,
    tasks=("multilabel", "classes"),
    guide=Guide(
        question="Which functions does this gene have?",
        summary="Draws a border from the few known labels, labels the samples that it is surest of if their "
        "neighbours agree, and draws it again.",
        steps=("Draw a border", "Pick the surest unlabelled", "Ask their neighbours", "Label them, repeat"),
        use_when="Each sample can have several labels, and most samples have none yet.",
        avoid_when="Classes blend into each other, or labels are very rare: wrong guesses then breed more.",
        citation="Chen Xiaofeng, Wang Shitong and Cao Suqun (2008). Gene function analysis of semi-supervised "
        "multi-label learning. CAAI Transactions on Intelligent Systems 3(1).",
        sample="yeast-functions",
        missing=0.9,
    ),
    labelled_only={"rounds": 0, "shape": "none"},
    labelled_only_means="The same SVMs, fitted to the labelled samples alone, with no self-training.",
    step_name="Self-training round",
    step_setting="rounds",
    replay="pseudo-labels",
    sees_test=True,
    tuned_start={"rounds": 0},
    searches=(
        Search({"gamma": (0.5, 1.0, 2.0, 4.0), "C": (1.0, 2.0, 10.0)}),
        Search({"rounds": range(6)}, along_curve=True),
    ),
    paper_sweeps={"Number of neighbours": ("neighbours", (1, 3, 5, 7, 9, 11))},
)
