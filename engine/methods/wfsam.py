"""WFSAM: fill label gaps from clusters, keep the features that say most about the labels, then ML-kNN.

Sun Lin, Shi Enhui, Si Shanshan and Xu Jiucheng. Weak-label feature selection by affinity propagation and mutual
information (title paraphrased). `select_features` is the paper.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit
from sklearn.utils import Tags

from ..algorithms import landmarks, neighbours
from ..algorithms.affinity import affinity_propagation
from ..algorithms.distances import directions, median_squared_distance, rbf_sums
from ..algorithms.information import mutual_information, quantile_bins
from ..algorithms.kernels import Kernel, kernel_ridge
from ..algorithms.mlknn import mlknn
from ..cache import cached
from . import steps
from .base import Estimator, Guesses, Size, Stages, decide, frequencies, has_few_labels
from .clusters import cluster_notes, damping_setting, label_probabilities, preference_setting, similarities_within
from .method import Guide, Method, Search
from .parameters import SHARES, scaling_parameter, setting
from .steps import Step

CURVE_SHARES = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)
MOST_NEIGHBOURS = 75  # the automatic k stops growing here, or the search would not be linear
KNOWN_COST, FILLED_COST = 1.5, 0.3  # of an entry's error in kernel ridge regression


def select_features(X: np.ndarray, Y: np.ndarray, settings: "Wfsam") -> Iterator[Step]:
    """Y is samples by labels, and NaN in its gaps."""
    filled = np.nan_to_num(Y)
    if settings.gaps == "fill" and np.isnan(Y).any():
        # 1. Cluster the samples by affinity propagation, with the similarity -‖x-x′‖².
        clustering = affinity_propagation(X, settings.damping, settings.preference)
        settings.notes_ += cluster_notes(clustering)
        yield Step(0, clusters=clustering.exemplars[clustering.labels])

        # 2. Fill each gap from its cluster: y = sign(Σ wⱼ·yⱼ) over the members that have that label, as ±1.
        if settings.filling == "sign":
            filled = fill_from_clusters(X, Y, clustering.labels, settings.multilabel_, settings.seed_)
        else:  # ours
            filled = label_probabilities(X, Y, clustering.labels, settings.multilabel_)
    yield Step(1, filled=filled)

    # 3. Score each feature f by Σ W(l)·I(f; l), with W(l) the share of samples that have the label l.
    labels = Y if settings.gaps == "skip" else decide(filled, settings.multilabel_)
    information = mutual_information(quantile_bins(X, settings.bins), labels) @ frequencies(labels)

    # 4. Keep the best. ML-kNN predicts from those and the filled labels, in `Wfsam._with_share`.
    kept = np.argsort(-information, kind="stable")[: max(1, round(settings.keep * X.shape[1]))]
    yield Step(2, ranking=information, kept=kept)


@cached
def fill_from_clusters(X: np.ndarray, Y: np.ndarray, clusters: np.ndarray, multilabel: bool, seed: int) -> np.ndarray:
    """Y with each gap set to the sign of the similarity-weighted mean of that label over the cluster."""
    rng = np.random.default_rng(seed)
    gaps, frequency = np.isnan(Y), frequencies(Y)
    signs = np.nan_to_num(2 * Y - 1)  # a gap has no say until it is filled
    for rows, weights in similarities_within(X, clusters):
        members = signs[rows]
        for place in np.argsort(gaps[rows].sum(axis=1), kind="stable"):  # from the fewest gaps to the most
            if not (gap := gaps[rows[place]]).any():
                continue
            lean = weights[place] @ members
            if multilabel:
                drawn = np.where(rng.random(len(lean)) < frequency, 1, -1)
                members[place, gap] = np.where(lean == 0, drawn, np.sign(lean))[gap]
            else:  # exactly one class
                best = lean.argmax() if np.ptp(lean) else rng.choice(len(lean), p=frequency / frequency.sum())
                members[place] = np.where(np.arange(len(lean)) == best, 1, -1)
        signs[rows] = members
    return (signs + 1) / 2


@dataclass(eq=False, repr=False, kw_only=True)
class Wfsam(Estimator):
    """Feature selection for labels with gaps, and a classifier on the features that it keeps.

    The defaults are the `recommended` preset. Scale the features first.

    Parameters
    ----------
    keep : float, default=0.7
        The share of the features that is kept.
    neighbours : int, "auto" or "all", default="all"
        ML-kNN's k; "auto" is √samples / 2, up to 75. "all" puts kernel ridge regression in its place, in which a
        filled entry counts a fifth of a known one.
    filling : {"chance", "sign"}, default="chance"
        A gap gets its probability of being 1, or the paper's yes or no.
    bins : int, default=5
        Quantile bins per feature, for its mutual information.
    smoothing : float, default=1.0
        ML-kNN's.
    damping, preference : float, default=0.9, 0.5
        Of affinity propagation. The preference is a quantile of the similarities.
    gaps : {"fill", "no", "skip"}, default="fill"
        The plain version reads gaps as "no", and a rival skips them.
    random_state : int, RandomState or None, default=0
        For the gaps of which a cluster knows nothing.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_samples,) or (n_samples, n_labels)
        The training labels, with their gaps as the clusters filled them.
    feature_importances_ : ndarray of shape (n_features,)
        Σ W(l)·I(f; l).
    notes_ : list of str
        The remedies and approximations that were used.

    Examples
    --------
    >>> X = [[0.0, 1], [0.2, 0], [0.4, 1], [0.1, 0], [5.0, 0], [5.2, 1], [5.4, 0], [5.1, 1]]
    >>> Y = [[1, 0], [1, None], [None, 0], [1, 0], [0, 1], [None, 1], [0, 1], [0, None]]
    >>> Wfsam(keep=0.5).fit(X, Y).predict([[0.3, 0], [5.3, 0]])
    array([[1, 0],
           [0, 1]])
    """

    keep: float = setting(
        0.7,
        "Features kept",
        "The share of the features, those that say most about the labels, that the classifier uses.",
        (0.01, 0.02, *SHARES),
        paper=0.3,
        main=True,
        percent=True,
    )
    neighbours: int | str = setting(
        "all",
        "Neighbours consulted (k)",
        "A sample's labels are predicted from this many similar training samples (ML-kNN). Automatic takes half "
        "the square root of their number, up to 75. With all, the more similar count for more (kernel ridge).",
        (1, 3, 5, 7, 10, 15, 20, 30, 50),
        paper=10,
        words={"all": "all", "auto": "automatic"},
        main=True,
    )
    filling: str = setting(
        "chance",
        "A gap is filled with",
        "The paper fills in the cluster's yes or no. A probability also heeds which labels occur together, and "
        "lets a doubtful entry count for less.",
        paper="sign",
        words={"sign": "yes or no", "chance": "its probability of being yes"},
    )
    bins: int = setting(
        5,
        "Levels per feature",
        "Each feature is cut into this many levels to measure what it says about a label.",
        range(2, 21),
    )
    smoothing: float = setting(
        1.0,
        "Smoothing",
        "Pulls ML-kNN's estimates that rest on few samples toward even odds.",
        (0.1, 0.5, 1.0, 2.0, 5.0, 10.0),
    )
    damping: float = damping_setting()
    preference: float = preference_setting()
    gaps: str = "fill"  # the baseline reads them as "no"; a rival will "skip" them when it scores features

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self.keep < 1  # scikit-learn's test data needs both of its two features
        return tags

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        everyone, used = Y.copy(), slice(None) if self.gaps == "fill" else ~np.isnan(Y).all(axis=1)
        X, Y = X[used], Y[used]  # unfilled, a sample with no known label would only count against every label
        for step in select_features(X, Y, self):
            if step.filled is not None:
                self.X_, self.Y_, everyone[used] = X, step.filled, step.filled
            steps.report(step if step.filled is None else replace(step, filled=everyone))
            if step.ranking is not None:
                self.ranking_, self.order_ = step.ranking, np.argsort(-step.ranking, kind="stable")
        gaps = np.isnan(Y)
        self.costs_ = np.where(gaps, {"fill": FILLED_COST, "no": KNOWN_COST, "skip": 0}[self.gaps], KNOWN_COST)
        if self.gaps == "fill":
            given = decide(self.Y_, self.multilabel_)
            self.guesses_ = Guesses(np.where(gaps if self.multilabel_ else gaps & (given == 1), 1, -1), given)
        self._take_notes(Y)

    def _take_notes(self, Y: np.ndarray) -> None:
        if self.gaps == "fill" and not np.isnan(Y).any():
            self.notes_.append("The training labels have no gaps, so there was nothing to fill.")
        elif self.gaps == "fill" and self.filling == "chance" and not self.multilabel_ and has_few_labels(Y):
            self.notes_.append("Labels are few, so the clusters leaned on the nearest class mean to fill gaps.")
        elif self.gaps == "fill" and self.filling == "chance":
            self.notes_.append("Gaps were filled with probabilities, where the paper fills in yes or no.")
        if self.neighbours == "all":
            self.notes_.append("Kernel ridge regression predicted from the kept features, in place of ML-kNN.")
            if len(Y) > landmarks.EXACT_ROWS:
                self.notes_.append(
                    f"With over {landmarks.EXACT_ROWS:,} samples, its kernel was on landmarks (Nyström)."
                )
        elif isinstance(self.neighbours, int) and self._k < self.neighbours:
            self.notes_.append("Samples are few, so ML-kNN consulted only a quarter of them.")
        elif neighbours.is_approximate(len(Y)):
            self.notes_ += [neighbours.NOTE, f"ML-kNN's tallies are of {neighbours.EXACT_ROWS:,} training samples."]

    def _completed(self) -> np.ndarray:
        filled = hasattr(self, "Y_") and self.gaps == "fill" and not self._one_class
        return self.guesses_.value if filled else super()._completed()

    def _count(self, share: float) -> int:
        return max(1, round(share * self.X_.shape[1]))

    def _reduced(self, X: np.ndarray, share: float) -> np.ndarray:
        """The best `share` of the features."""
        return X.take(np.sort(self.order_[: self._count(share)]), axis=1)

    def _with_share(self, X: np.ndarray, share: float) -> np.ndarray:
        train, new = self._reduced(self.X_, share), self._reduced(X, share)
        if self.neighbours == "all":
            train, new = (directions(rows, train.mean(axis=0)) for rows in (train, new))
            gamma = 2 / median_squared_distance(train)
            rows, weights, means = kernel_ridge(train, self.Y_, self.costs_, gamma)
            return expit(6 * (rbf_sums(new, train[rows], weights, (gamma,)) + means - 0.5))  # into 0 to 1, in order
        return mlknn(train, self.Y_, new, self._k, self.smoothing)

    @property
    def _k(self) -> int:
        """If most samples were neighbours, one with a label would count fewer of them than one without."""
        automatic = min(max(3, round(len(self.X_) ** 0.5 / 2)), MOST_NEIGHBOURS)
        return max(1, min(automatic if isinstance(self.neighbours, str) else self.neighbours, len(self.X_) // 4))

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._with_share(X, self.keep)

    def _stages(self, X: np.ndarray) -> Stages:
        return ((share, self._with_share(X, share)) for share in sorted({*CURVE_SHARES, self.keep}))

    def memory(self, size: Size) -> float:
        search = neighbours.memory(size.samples, min(size.samples**0.5 / 2, MOST_NEIGHBOURS))
        if self.neighbours == "all":
            search = Kernel.memory(size.samples, size.known) + 100 * size.samples * size.labels
        return search + 16 * size.samples * size.features + 48 * size.features * size.labels * self.bins


METHOD = Method(
    key="wfsam",
    name="WFSAM",
    estimator=Wfsam,
    tasks=("multilabel", "classes"),
    guide=Guide(
        question="Which measurements matter when annotation has gaps?",
        summary="Fills each gap in the annotation from similar samples, ranks the measurements by how much they "
        "say about the labels, and predicts from the best of them.",
        steps=(
            "Group similar samples",
            "Fill gaps from the group",
            "Rank the features",
            "Predict from the best",
        ),
        use_when="Samples have several labels, some of them never checked, and you want a short list of features.",
        avoid_when="Similar samples do not share their labels, or a blank in your table really means “no”.",
        citation="Sun Lin, Shi Enhui, Si Shanshan and Xu Jiucheng. Weak-label feature selection by affinity "
        "propagation and mutual information (title paraphrased).",
        sample="yeast-functions",
        missing=0.4,
    ),
    labelled_only={"gaps": "no"},
    labelled_only_means="The same steps with every gap read as “no”, and samples with no label left out.",
    plain_name="Gaps read as no",
    step_name="Share of features kept",
    step_setting="keep",
    replay="filling",
    ranking_title="Information about the filled labels, weighted by how common each label is",
    scaling=scaling_parameter("by-unit", paper="none"),
    hide="entries",
    searches=(
        Search({"keep": CURVE_SHARES}, along_curve=True),
        Search({"neighbours": ("all", 10, 30)}),
        Search({"filling": ("sign", "chance")}),
    ),
    paper_sweeps={"Share of entries hidden": ("missing", (0.0, 0.2, 0.4, 0.6))},
)
