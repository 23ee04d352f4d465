"""AP-Renyi-ST-SSRVM: a self-training relevance vector machine, vetted by affinity-propagation clusters.

An Jiyong and Yan Ziji. A self-training semi-supervised relevance vector machine that joins affinity propagation with
Rényi entropy (title paraphrased). `self_train` is the paper.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .. import progress
from ..algorithms.affinity import affinity_propagation
from ..algorithms.kernels import Kernel, KernelLogistic
from ..algorithms.rvm import GrowingRvm, basis_size
from ..algorithms.svm import Hyperplane
from .base import Size, has_few_labels
from .clusters import cluster_notes, damping_setting, preference_setting
from .method import Guide, Method, Search
from .parameters import gamma_setting, scaling_parameter, setting
from .rounds import SelfTraining, rounds_setting
from .steps import Step

TAUS = (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0)
SHARED_VARIANCE, LOOSE_VARIANCE = 30.0, 200.0  # of the one prior that all weights may share


def self_train(
    rvm: GrowingRvm | KernelLogistic, X: np.ndarray, Y: np.ndarray, label: int, settings: "Ssrvm"
) -> Iterator[Step]:
    """One column of Y against the rest. Y is NaN where unknown."""
    y, rng = Y[:, label].copy(), np.random.default_rng([settings.seed_, label])
    train, pool = rng.permutation(np.flatnonzero(~np.isnan(y))), np.flatnonzero(np.isnan(y))
    batch = math.ceil(settings.batch * len(pool))

    # 1. Cluster all samples by affinity propagation. A cluster lends its members the class that has τ of its labels.
    lent, clusters = np.full(len(y), np.nan), None
    if len(pool) and settings.source != "rvm":
        clustering = affinity_propagation(X, settings.damping, settings.preference)  # cached, for the other labels
        settings.notes_ += cluster_notes(clustering)
        clusters = clustering.exemplars[clustering.labels]
        tau = search_tau(clusters, y, rng) if isinstance(settings.tau, str) else settings.tau
        lent = cluster_labels(clusters, y, tau)

    # 2. Fit the RVM: p(x) = 1 / (1 + exp(-Σ wᵢ·k(xᵢ, x) - b)).
    p, vectors = rvm.fit(train, y[train])
    yield Step(0, label, clusters=clusters, filled=lent, support=vectors)

    for number in range(1, settings.rounds + 1):
        progress.step(number / (settings.rounds + 1))
        # 3. Take the pool samples on which cluster and RVM agree, and their entropy H = -log₂(p² + (1-p)²).
        guess = lent if settings.source == "clusters" else p > 0.5  # each of the paper's rivals asks only one
        candidates = pool if settings.source == "rvm" else pool[guess[pool] == lent[pool]]
        if len(candidates) == 0:
            return
        entropy = rng.random(len(candidates)) if settings.source == "clusters" else renyi_entropy(p[candidates])

        # 4. Those with the highest H join the training set. Repeat from 2.
        accepted = candidates[np.argsort(-entropy if settings.order == "uncertain" else entropy, kind="stable")[:batch]]
        y[accepted] = guess[accepted]
        train, pool = np.append(train, accepted), np.setdiff1d(pool, accepted, assume_unique=True)
        p, vectors = rvm.fit(train, y[train])
        yield Step(number, label, candidates, accepted, y[accepted].astype(int), vectors)


def renyi_entropy(p: np.ndarray) -> np.ndarray:
    return -np.log2(p**2 + (1 - p) ** 2)


def cluster_labels(clusters: np.ndarray, y: np.ndarray, tau: float) -> np.ndarray:
    """For each sample, its cluster's majority class if that has a share of at least τ; otherwise NaN."""
    known = np.bincount(clusters, weights=~np.isnan(y))
    share = np.bincount(clusters, weights=np.nan_to_num(y)) / np.maximum(known, 1)
    lends = (known > 0) & (share != 0.5) & (np.maximum(share, 1 - share) >= tau - 1e-9)
    return np.where(lends, share > 0.5, np.nan)[clusters]


def search_tau(clusters: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> float:
    """The paper's search: hide 80% of the known labels, and take the τ whose guesses at them are best."""
    known = np.flatnonzero(~np.isnan(y))
    right, guessed = np.zeros(len(TAUS)), np.zeros(len(TAUS))
    for _ in range(10):
        hidden = rng.permutation(known)[: int(0.8 * len(known))]
        rest = y.copy()
        rest[hidden] = np.nan
        guesses = np.array([cluster_labels(clusters, rest, tau)[hidden] for tau in TAUS])
        right += (guesses == y[hidden]).sum(axis=1)
        guessed += (~np.isnan(guesses)).sum(axis=1)
    return TAUS[int(np.argmax((right + 1) / (guessed + 2)))]


@dataclass(eq=False, repr=False, kw_only=True)
class Ssrvm(SelfTraining):
    """Self-training of a probabilistic kernel model, on the samples whose cluster agrees with it.

    Several classes are learned one against the rest. The defaults are the `recommended` preset. Scale the features
    first.

    Parameters
    ----------
    rounds : int, default=3
        The most rounds of self-training.
    tau : float or "auto", default=0.7
        τ, the share of a cluster's labels that its majority class needs. "auto" is the paper's search.
    batch : float, default=0.1
        The share of the first pool that joins in each round.
    order : {"uncertain", "confident"}, default="uncertain"
        Whether the highest entropy joins first, or the lowest.
    gamma : float, default=2.0
        The kernel's γ, times the median squared distance.
    prior : {"auto", "sparse", "shared"}, default="auto"
        "sparse" is the relevance vector machine, with a prior variance per weight. "shared" has one for all, which is
        kernel logistic regression. "auto" is "shared", with γ halved where labels are few, and a looser prior where
        they are not.
    damping, preference : float, default=0.9, 0.5
        Of affinity propagation. The preference is a quantile of the similarities.
    threshold : {"few", "lopsided", "never"}, default="few"
        When the border between classes is re-centred.
    source : {"agree", "clusters", "rvm"}, default="agree"
        Who gives a label. The last two are the paper's rivals.
    random_state : int, RandomState or None, default=0
        For the search for τ, and the order in which samples are offered as relevance vectors.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_samples,)
        The training labels, with the last model's answers for the unknown ones.
    guesses_ : Guesses
        The round in which each pseudo-label was given, and its value.
    feature_importances_ : ndarray of shape (n_features,)
        Mutual information with `transduction_`.
    notes_ : list of str
        The remedies and approximations that were used, and why self-training stopped early.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [0.1], [5.0], [5.2], [5.4], [5.1]]
    >>> Ssrvm().fit(X, [0, -1, -1, -1, 1, -1, -1, -1]).transduction_
    array([0, 0, 0, 0, 1, 1, 1, 1])
    """

    rounds: int = rounds_setting(3, paper=12)
    tau: float | str = setting(
        0.7,
        "Cluster purity needed (τ)",
        "A cluster lends its commonest class to its unlabelled members only if at least this share of its "
        "labelled members has it. Automatic tries steps of 5% on the known labels.",
        sorted((*TAUS, 0.58, 0.63, 0.82)),  # with those that the paper found
        paper="auto",
        words={"auto": "automatic"},
        main=True,
        percent=True,
    )
    batch: float = setting(
        0.1,
        "Labelled per round",
        "The share of the unlabelled samples that get a label in each round.",
        (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5),
        paper=0.05,
        percent=True,
    )
    order: str = setting(
        "uncertain",
        "Label first",
        "Among samples on which cluster and model agree, the doubtful ones teach most; the sure ones risk least.",
        words={"uncertain": "the most doubtful", "confident": "the surest"},
    )
    gamma: float = gamma_setting(2.0, paper=1.0)
    prior: str = setting(
        "auto",
        "The model rests on",
        "A relevance vector machine keeps only a few training samples. Giving all weights one shared prior keeps "
        "every sample, which is often more accurate. Automatic does so, and suits that prior and γ to how "
        "many labels there are.",
        paper="sparse",
        words={"auto": "automatic", "sparse": "a few samples (RVM)", "shared": "all samples"},
    )
    damping: float = damping_setting()
    preference: float = preference_setting()
    source: str = "agree"  # the rivals take labels from "clusters" or the "rvm" alone

    def _gammas(self, X: np.ndarray, Y: np.ndarray) -> tuple[float, ...]:
        gamma, self.few_labels_ = self._gamma(X, self.gamma, "median"), has_few_labels(Y)
        if self.prior != "sparse":
            self.notes_.append("All weights share one prior, so the model rests on all samples, unlike the paper's.")
        if self.prior == "auto" and self.few_labels_:
            self.notes_.append("Labels are few, so γ was halved: each must speak for a wider region.")
            gamma /= 2
        return (gamma,)

    def _self_train(self, X: np.ndarray, Y: np.ndarray) -> list[list[Hyperplane]]:
        known, gamma, fits = int((~np.isnan(Y)).any(axis=1).sum()), self.gammas_[0], []
        kernel = None if self.prior == "sparse" else Kernel(X, Y, gamma)
        variance = LOOSE_VARIANCE if self.prior == "auto" and not self.few_labels_ else SHARED_VARIANCE
        for label in range(Y.shape[1]):
            rvm = KernelLogistic(kernel, variance) if kernel else GrowingRvm(X, gamma, basis_size(len(X), known))
            with progress.part(label, Y.shape[1]):
                self._follow(self_train(rvm, X, Y, label, self))
            self.notes_ += rvm.notes
            fits.append(rvm.fits)
        if 1 < max(map(len, fits)) <= self.rounds:
            self.notes_.append("Self-training stopped early: no further sample qualified for a label.")
        return [[planes[min(number, len(planes) - 1)] for planes in fits] for number in range(self.rounds + 1)]

    def memory(self, size: Size) -> float:
        samples = size.samples if self.rounds else size.known
        train = size.known + min(1, self.batch * self.rounds) * (samples - size.known)
        if self.prior == "sparse":
            return 10 * train * min(train, basis_size(samples, size.known))
        return Kernel.memory(samples, size.known) * (1 + 2 * train / max(samples, 1))  # and copies of its training rows


METHOD = Method(
    key="ssrvm",
    name="AP-Renyi-ST-SSRVM",
    estimator=Ssrvm,
    tasks=("pairs", "classes"),
    guide=Guide(
        question="Do these proteins interact?",
        summary="Gets two opinions on each unlabelled sample: its cluster's and the model's. Where they agree, it "
        "labels the samples that the model doubts most, and learns again.",
        steps=("Find clusters", "Draw a border", "See where both agree", "Label the doubtful, repeat"),
        use_when="Few pairs or samples are labelled, and similar ones tend to share their class.",
        avoid_when="Clusters mix the classes, or your proteins are in no tested pair: check with the unseen split.",
        citation="An Jiyong and Yan Ziji. A self-training semi-supervised relevance vector machine that joins "
        "affinity propagation with Rényi entropy (title paraphrased).",
        sample="simulated-pairs",
        missing=0.8,
    ),
    labelled_only={"rounds": 0},
    labelled_only_means="The same model before any self-training.",
    step_name="Self-training round",
    step_setting="rounds",
    replay="pseudo-labels",
    scaling=scaling_parameter("auto", paper="standard"),
    tuned_start={"rounds": 0},
    searches=(
        Search({"gamma": (0.5, 2.0, 4.0)}),
        Search({"prior": ("sparse", "auto")}),
        Search({"tau": (0.7, 0.9)}, meanwhile={"rounds": 2}),
        Search({"rounds": range(5)}, along_curve=True),
    ),
    paper_sweeps={"Number of labels": ("missing", (0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95))},
)
