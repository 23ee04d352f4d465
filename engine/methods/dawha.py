"""D-A-WHA: many kernel ELMs, of which those best in both accuracy and diversity vote.

Gao Huiyun, Lu Huijuan, Yan Ke and Ye Minchao, a selective ensemble by the weighted harmonic average of diversity and
accuracy. `selective_ensemble` is the paper.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from .. import progress
from ..algorithms import elm, relieff
from ..algorithms.distances import median_squared_distance
from ..cache import cached
from . import steps
from .base import Estimator, Size, Stages, class_numbers, last
from .method import Guide, Method, Search
from .parameters import SHARES, c_setting, gamma_setting, gamma_unit_setting, scaling_parameter, setting
from .steps import Member, Step

FEW_GENES = 10


def selective_ensemble(X: np.ndarray, y: np.ndarray, settings: "Dawha", seed: int) -> Iterator[Step]:
    """The paper: the genes, and then every member in the order of choice. y is -1 for an unlabelled sample."""
    known = np.flatnonzero(y >= 0)

    # 1. Keep the best genes by ReliefF.
    ranking, genes = best_genes(X[known], y[known], settings.genes)
    yield Step(0, ranking=ranking, kept=genes)

    # 2. Fit n kernel ELMs on bootstrap samples: f(x) = k(x)ᵀ(K + I/C)⁻¹T.
    X, y = X[np.ix_(known, genes)], y[known]
    kernel, ours = settings.kernel_for(X), (settings.share_of(len(genes)), settings.balance == "classes")
    elms, right, unseen = _fit_members(X, y, settings.members, kernel, settings.C, seed, *ours)

    # 3. A member's diversity D is its mean over the others. Its accuracy A is that on the samples that it did not draw.
    D = diversity(right)
    A = (right & unseen).sum(axis=1) / np.maximum(unseen.sum(axis=1), 1)

    # 4. The m members with the best (1+ε²)·D·A / (ε²·A + D) vote.
    merit = harmonic_score(D, A, settings.epsilon)
    trailing = A.max() - settings.slack - 1e-9 > A  # ours: these come last. Under `paper` there are none.
    order = np.lexsort((-A, np.where(trailing, 1, -merit))) if settings.select else np.arange(len(elms))
    for number, i in enumerate(order, start=1):
        member = Member(
            scores=Voter(elms[i], X, genes),
            features=genes[elms[i].genes],
            accuracy=A[i],
            diversity=D[i],
            merit=merit[i],
            chosen=number <= settings.voters,
        )
        yield Step(number, member=member, support=known[elms[i].rows])


def best_genes(X: np.ndarray, y: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Every gene's ReliefF score, and the best genes."""
    ranking = relieff.relieff(X, y)
    return ranking, np.argsort(-ranking, kind="stable")[:count]


@cached
def _fit_members(
    X: np.ndarray,
    y: np.ndarray,
    count: int,
    kernel: elm.ElmKernel,
    C: float,
    seed: int,
    gene_share: float,
    balance: bool,
) -> tuple[list[elm.Elm], np.ndarray, np.ndarray]:
    """The members, which samples each gets right, and which it did not draw. None of it depends on ε or m."""
    rng = np.random.default_rng(seed)
    T = 2 * np.eye(y.max() + 1)[y] - 1
    members, right, unseen = [], np.empty((count, len(y)), bool), np.ones((count, len(y)), bool)
    for done in range(count):
        progress.step(done / count)
        genes = rng.permutation(X.shape[1])[: max(1, round(gene_share * X.shape[1]))]  # ours; the paper takes all
        costs = C * np.bincount(rng.integers(len(y), size=len(y)), minlength=len(y))
        if balance:  # ours
            totals = np.bincount(y, costs)
            costs = costs * totals.mean() / np.maximum(totals, C)[y]
        members.append(member := elm.fit_elm(X, T, costs, genes, kernel, rng))
        right[done], unseen[done, member.rows] = member.outputs(X, X).argmax(axis=1) == y, False
    return members, right, unseen


def diversity(right: np.ndarray) -> np.ndarray:
    """Each member's mean diversity from the others, given which samples each gets right.

    Two members both get a samples right and d wrong, and only one of them b or c. Their diversity is the mean of
    sigmoid(-Q), sigmoid(-ρ) and (b+c)/N, with Q = (ad-bc)/(ad+bc) and ρ = (ad-bc)/√((a+b)(c+d)(a+c)(b+d)).
    """
    r = right.astype(float)
    a, b, c, d = r @ r.T, r @ (1 - r).T, (1 - r) @ r.T, (1 - r) @ (1 - r).T

    def ratio(below: np.ndarray) -> np.ndarray:  # undefined counts as 1: no sign of diversity
        return np.divide(a * d - b * c, below, out=np.ones_like(a), where=below > 0)

    Q, rho = ratio(a * d + b * c), ratio(np.sqrt((a + b) * (c + d) * (a + c) * (b + d)))
    pairs = (expit(-Q) + expit(-rho) + (b + c) / r.shape[1]) / 3
    return (pairs.sum(axis=1) - pairs.diagonal()) / max(len(r) - 1, 1)


def harmonic_score(D: np.ndarray, A: np.ndarray, epsilon: float) -> np.ndarray:
    """(1+ε²)·D·A / (ε²·A + D), with both scaled to [0, 1] over the members."""
    D, A = ((v - v.min()) / np.ptp(v) if np.ptp(v) > 1e-12 else np.ones_like(v) for v in (D, A))
    return (1 + epsilon**2) * D * A / np.maximum(epsilon**2 * A + D, 1e-12)


@dataclass(frozen=True)
class Voter:
    """A member, as a function from samples with all their genes to a score for each class, from 0 to 1."""

    machine: elm.Elm
    X: np.ndarray  # the labelled samples' kept genes
    genes: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return expit(self.machine.outputs(self.X, X.take(self.genes, axis=1)))


@dataclass(eq=False, repr=False, kw_only=True)
class GeneFilter(Estimator):
    """The first step of D-A-WHA and of its rivals: keep the best genes by ReliefF, on the labelled samples."""

    takes_several_labels = False

    genes: int = setting(
        1000,
        "Genes kept",
        "How many of the genes that best tell the classes apart are used. They are chosen on the training part alone.",
        (1, 2, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000),
        paper=100,
        main=True,
    )

    def ranking_for(self, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
        return relieff.relieff(X, class_numbers(Y))  # it needs no member

    def _keep(self, ranking: np.ndarray, genes: np.ndarray, labelled: int) -> None:
        self.ranking_, self.genes_ = ranking, genes
        if labelled > relieff.MOST_ROWS:
            self.notes_.append(f"ReliefF ranked the features on about {relieff.MOST_ROWS:,} labelled samples.")


@dataclass(eq=False, repr=False, kw_only=True)
class Dawha(GeneFilter):
    """Selective ensemble of kernel extreme learning machines, for few samples with many genes.

    It learns from the labelled samples alone.

    Parameters
    ----------
    genes : int, default=1000
        How many features ReliefF keeps.
    members, voters : int, default=50 and 25
        n members are trained, and the best m vote.
    epsilon : float, default=1.0
        Above 1 the choice favours diversity, and below 1 accuracy.
    gene_share : float or "auto", default="auto"
        Ours: each member's share of the kept genes. "auto" is half, or all of up to 10. The paper's is 1.
    slack : float, default=0.2
        Ours: members whose accuracy trails the best by more are chosen last. The paper's is 1.
    balance : {"classes", "samples"}, default="classes"
        Ours: every class has the same weight in a member. In the paper every sample has.
    C : float, default=5.0
        The inverse of a member's ridge penalty.
    kernel : {"rbf", "linear", "polynomial", "sigmoid"}, default="rbf"
    gamma : float, default=1.0
    gamma_unit : {"median", "absolute", "classes"}, default="median"
        What `gamma` is divided by: the median squared distance, nothing, or the number of classes.
    select : bool, default=True
        Without it the first members vote, which is plain bagging.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    feature_importances_ : ndarray of shape (n_features,)
        ReliefF's scores.
    genes_ : ndarray of shape (n_kept,)
        The kept columns, best first.
    members_ : dict of ndarray of shape (n_members,)
        "accuracy", "diversity" and "chosen", in the order of choice.
    notes_ : list of str
        The remedies and approximations that acted.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [0.1], [5.0], [5.2], [5.4], [5.1]]
    >>> Dawha().fit(X, [0, 0, 0, 0, 1, 1, 1, 1]).predict([[0.3], [5.3]])
    array([0, 1])
    """

    voters: int = setting(
        25,
        "Members kept (m)",
        "How many of the best members vote.",
        (*range(1, 21), 25, 30, 40, 50),
        paper=10,
        main=True,
    )
    epsilon: float = setting(
        1.0,
        "Weight of diversity (ε)",
        "Above 1, members that make different mistakes are preferred; below 1, accurate ones.",
        (0.1, 0.25, 0.5, 0.75, 1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 2.0, 3.0),
        main=True,
    )
    members: int = setting(
        50,
        "Members trained (n)",
        "How many models are trained to choose from.",
        (2, 5, 10, 20, 30, 50, 100, 200),
    )
    gene_share: float | str = setting(
        "auto",
        "Genes per member",
        "Each member sees a random share of the kept genes, which makes members differ. "
        "Automatic is half, but all of ten or fewer: none of so few can be spared.",
        SHARES,
        words={"auto": "automatic"},
        paper=1.0,
        percent=True,
    )
    slack: float = setting(
        0.2,
        "Accuracy a member may give up",
        "Members that trail the most accurate one by more than this are chosen last. Otherwise members that "
        "differ only by being wrong can crowd out good ones that agree.",
        SHARES,
        paper=1.0,
        percent=True,
    )
    balance: str = setting(
        "classes",
        "Equal weight for all",
        "Where every sample weighs the same, the members tend to overlook a small class.",
        paper="samples",
        words={"classes": "classes", "samples": "samples"},
    )
    C: float = c_setting(5.0, paper=2.0)
    kernel: str = setting(
        "rbf",
        "Shape of the border",
        "The kernel: how each member compares two samples. The paper also speaks of members with no kernel, "
        "but ten random hidden nodes.",
        words={"rbf": "curved (RBF)", "linear": "straight", "polynomial": "quadratic", "sigmoid": "10 sigmoid nodes"},
    )
    gamma: float = gamma_setting(1.0, paper=1.0)
    gamma_unit: str = gamma_unit_setting(paper="classes")
    select: bool = True  # without it, the first members vote: plain bagging

    def share_of(self, genes: int) -> float:
        if isinstance(self.gene_share, str):
            return 0.5 if genes > FEW_GENES else 1.0
        return self.gene_share

    def kernel_for(self, X: np.ndarray) -> elm.ElmKernel:
        """X holds the kept genes, of which a member's distances span only its share."""
        if self.gamma_unit == "median":
            return elm.ElmKernel(self.kernel, self.gamma / (self.share_of(X.shape[1]) * median_squared_distance(X)))
        return elm.ElmKernel(self.kernel, self.gamma / (len(self.classes_) if self.gamma_unit == "classes" else 1))

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        y, members = class_numbers(Y), []
        for step in selective_ensemble(X, y, self, self.seed_):
            steps.report(step)
            if step.member:
                members.append(step.member)
            elif step.ranking is not None and step.kept is not None:
                self._keep(step.ranking, step.kept, len(y[y >= 0]))
        self.ranked_ = [member.scores for member in members if isinstance(member.scores, Voter)]
        self.members_ = {
            name: np.array([getattr(m, name) for m in members]) for name in ("accuracy", "diversity", "chosen")
        }

        self.notes_ += elm.notes([voter.machine for voter in self.ranked_])
        if (y < 0).any():
            self.notes_.append("D-A-WHA's members learn from the labelled samples only.")
        if (share := self.share_of(len(self.genes_))) < 1:
            self.notes_.append(f"Each member saw {share:.0%} of the kept genes, where the paper's see all.")
        if self.balance == "classes" and np.ptp(np.bincount(y[y >= 0])):
            self.notes_.append("Small classes were given as much weight as large ones, which is not in the paper.")
        merit = np.array([member.merit for member in members])
        if self.select and merit[: self.voters].min() < merit[self.voters :].max(initial=0):
            self.notes_.append("Some members were passed over for their low accuracy, which is not in the paper.")

    def _tally(self, X: np.ndarray, count: int) -> Stages:
        total = np.zeros((len(X), len(self.classes_)))
        for voters, voter in enumerate(self.ranked_[:count], start=1):
            progress.step()
            scores = voter(X)
            # One vote each; a thousandth of it goes by the member's score, which settles ties.
            total += 0.999 * np.eye(total.shape[1])[scores.argmax(axis=1)] + 0.001 * scores
            yield voters, total / voters

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return last(self._tally(X, self.voters))

    def _stages(self, X: np.ndarray) -> Stages:
        return self._tally(X, self.members)

    def memory(self, size: Size) -> float:
        exact = 24 * min(0.65 * size.known, 2 * elm.MOST) ** 2  # a bootstrap holds 63% of the samples
        return 4 * min(size.known, relieff.MOST_ROWS) ** 2 + exact + 40 * self.members * size.known


METHOD = Method(
    key="dawha",
    name="D-A-WHA",
    estimator=Dawha,
    tasks=("classes", "pairs"),
    guide=Guide(
        question="Which tumour is this?",
        summary="Keeps the genes that best separate the classes, trains many small models on them, and lets "
        "a committee vote whose members are accurate but make different mistakes.",
        steps=("Keep informative genes", "Train many models", "Choose accurate, varied ones", "Let them vote"),
        use_when="You have few samples, thousands of genes, and one class per sample.",
        avoid_when="All genes say the same, so members are alike; or most samples are unlabelled, which it ignores.",
        citation="Gao Huiyun, Lu Huijuan, Yan Ke and Ye Minchao. A selective ensemble by the weighted harmonic "
        "average of diversity and accuracy (title paraphrased).",
        sample="golub",
        missing=0.0,
    ),
    labelled_only={"select": False},
    plain_name="Members not chosen",
    labelled_only_means="The same ensemble with its voters taken as they come, not chosen.",
    step_name="Members kept",
    step_setting="voters",
    ranking_title="ReliefF: how well each feature tells a sample from its neighbours of other classes",
    scaling=scaling_parameter("by-unit", paper="range"),
    tuned_start={"voters": 50},  # all members vote, until choosing among them proves better
    searches=(
        Search({"genes": (30, 100, 1000)}, meanwhile={"members": 10}),
        Search({"gamma": (0.3, 1.0), "C": (2.0, 10.0)}, meanwhile={"members": 10}),
        Search({"voters": (10,), "epsilon": (0.5, 1.0, 1.7)}),
    ),
    paper_sweeps={
        "Weight of diversity": ("epsilon", (1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7)),
        "Ensemble size": ("voters", (2, 5, 10, 15, 20, 30, 40, 50)),
    },
)
