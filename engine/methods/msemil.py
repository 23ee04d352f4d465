"""MSEMIL: bags become vectors, and many small label-spreading graphs vote on each unlabelled bag.

Chen Tao, a multi-instance learning algorithm based on a subspace ensemble. `subspace_ensemble` is the paper.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from .. import progress
from ..algorithms import neighbours
from ..algorithms.bags import Bags
from ..algorithms.copies import row_hashes
from ..algorithms.distances import FADED, blocks, sample_of
from ..algorithms.learners import Affine, fit_ridge
from ..algorithms.spreading import graphs, links_by_angle, spread_labels, unit_rows
from . import steps
from .bag_embedding import MOST_COLUMNS, MOST_UNLABELLED, RIDGE_COLUMNS, BagEstimator
from .base import Size, Stages, class_numbers, frequencies, last
from .method import Guide, Method, Search
from .parameters import LOG_STOPS, scaling_parameter, setting
from .steps import Member, Step


def subspace_ensemble(
    bags: Bags,
    y: np.ndarray,
    embed: Callable[[Bags], np.ndarray],
    settings: "Msemil",
    rng: np.random.Generator,
    head_start: np.ndarray | None = None,
) -> Iterator[Step]:
    """The paper's Ts × Tf members, a step each. y is -1 for an unlabelled bag.

    `head_start` is ours: guesses for the unlabelled rows of Y, which the paper leaves at zero.
    """
    known = np.flatnonzero(y >= 0)
    Y = (y[:, None] == np.arange(y.max() + 1)).astype(float)
    if head_start is not None:
        Y[y < 0] = head_start[y < 0]

    # 1. Embed each bag B against every instance x of the labelled bags: max over b in B of exp(-‖b-x‖²/s).
    embedded = embed(bags)

    # 2. Draw Ts bootstrap samples of the labelled bags, each joined with all unlabelled bags ...
    drawn = np.ones((settings.bootstraps if settings.resample else 1, len(y)), int)
    if settings.resample:
        drawn[:, known] = rng.spawn(1)[0].multinomial(len(known), np.full(len(known), 1 / len(known)), len(drawn))
    # ... and Tf random subsets of d columns. Where there are no more than d, a subset holds four in five.
    width = embedded.shape[1]
    d = settings.dimensions if settings.dimensions < width else math.ceil(0.8 * width)
    views = [np.sort(rng.permutation(width)[:d]) for _ in range(settings.subspaces)]
    views = [np.arange(width)] if settings.all_columns else views

    for done, columns in enumerate(views):
        progress.step(done / len(views))
        points = embedded.take(columns, axis=1)

        # 3. Link each bag to its k nearest, with W = exp(-dist²/2σ²), and spread the labels:
        #    F = (1-α)(I - αS)⁻¹Y, where S = D^-½ W D^-½.
        votes = spread_labels(points, Y, drawn, settings.neighbours, settings.alpha)

        # 4. Each member votes for a bag's highest F. `Msemil._stages` counts the votes.
        for number, (counts, vote) in enumerate(zip(drawn, votes, strict=True), start=done * len(drawn) + 1):
            links = _links(points, counts, settings.neighbours) if number == 1 and steps.is_recording() else None
            yield Step(number, member=Member(votes=vote), support=known[counts[known] > 0], links=links)


def _links(points: np.ndarray, counts: np.ndarray, k: int) -> np.ndarray:
    ((_, W),) = graphs(points, counts[None] > 0, k)
    return np.transpose(W.nonzero())


@dataclass(eq=False, repr=False, kw_only=True)
class Msemil(BagEstimator):
    """Multi-instance classifier: label spreading on random views of a bag embedding, with a vote.

    X is a list of tables, one for each bag, or one table as bags of one. A new bag changes no graph: in each member
    it takes the votes of its nearest bags.

    Parameters
    ----------
    embedding : {"auto", "max", "set", "abundance"}, default="auto"
        "max" is the paper's. Ours are "set", the set kernel to each labelled bag, and "abundance", the log share of a
        bag's instances in each of 1,000 regions. "auto" is the last from 100 instances per bag, and otherwise "set".
    gamma : float, default=4.0
        The sharpness of our two embeddings' kernel, against a typical squared distance between instances.
        Bags of one get a quarter of it.
    subspaces, bootstraps : int, default=12 and 3
        Tf views and Ts resamples. Every combination is a member.
    dimensions : int, default=300
        d, the columns in a view.
    neighbours : int, default=10
        k, the links of each bag.
    alpha : float, default=0.2
        How much of a bag's score comes from its neighbours.
    head_start : {"ridge", "none"}, default="ridge"
        Ours: unlabelled bags start from a ridge regression on the embedding, and not from zero.
    shrinkage : float, default=0.1
        That regression's penalty.
    use_unlabelled, resample, all_columns : bool
        Switches for the plain version and the paper's rivals.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_bags,)
        Each training bag's own class, or else the vote's.
    votes_ : ndarray of shape (n_views, n_resamples, n_bags_in_the_graphs)
        Each member's class number, or -1 where it abstains.
    notes_ : list of str
        The remedies and approximations that acted.

    Examples
    --------
    >>> bags = [[[0.0], [0.2]], [[0.1], [5.0]], [[0.3], [0.1]], [[5.2], [0.2]]]
    >>> Msemil().fit(bags, [0, 1, -1, -1]).transduction_
    array([0, 1, 0, 1])
    """

    subspaces: int = setting(
        12,
        "Random views (Tf)",
        "How many random parts of the description are tried. More views give a steadier vote, and take longer.",
        (1, 2, 5, 10, 12, 15, 20, 30, 40, 55, 70, 100),
        paper=55,
        main=True,
    )
    dimensions: int = setting(
        300,
        "Size of a view (d)",
        "How many of the numbers that describe a bag each view holds.",
        (5, 10, 25, 50, 80, 120, 160, 200, 300, 500, 1000),
        paper=120,
        main=True,
    )
    neighbours: int = setting(
        10,
        "Neighbours linked (k)",
        "Each bag is linked to this many similar bags, and labels flow along the links.",
        (*range(1, 11), 15, 20, 30),
        paper=5,
        main=True,
    )
    bootstraps: int = setting(
        3,
        "Resamples of the labels (Ts)",
        "Each view is tried with this many random draws of the labelled bags.",
        range(1, 21),
        paper=15,
    )
    alpha: float = setting(
        0.2,
        "Reach of a label (α)",
        "Higher values let a label travel farther, through unlabelled bags.",
        (0.01, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 0.99),
    )
    head_start: str = setting(
        "ridge",
        "Unlabelled bags start from",
        "In the paper they start blank, and a few labels seldom reach them all by the right way. With a first guess "
        "for each, the links only have to correct it.",
        paper="none",
        words={"none": "nothing", "ridge": "a regression's guess"},
    )
    shrinkage: float = setting(
        0.1,
        "Caution of the first guess",
        "Higher values keep the regression simple; lower ones follow the labelled bags closely.",
        LOG_STOPS,
    )
    use_unlabelled: bool = True
    resample: bool = True
    all_columns: bool = False

    def _fit(self, X: Bags, Y: np.ndarray) -> None:
        y = class_numbers(Y)
        unlabelled = np.flatnonzero(y < 0)
        joining = unlabelled[sample_of(len(unlabelled), MOST_UNLABELLED if self.use_unlabelled else 0)]
        rows = np.union1d(np.flatnonzero(y >= 0), joining)
        self.bags_, self.y_, self.prior_ = X[rows], y[rows], frequencies(Y)
        self._choose_prototypes(self.bags_, self.y_)
        self.embedded_ = self._embed(self.bags_)
        self._take_notes(left_out=len(X) - len(rows) if self.use_unlabelled else 0)

        self.ridge_ = self._fit_ridge() if self.head_start == "ridge" else None
        rng, head_start = np.random.default_rng(self.seed_), self._guesses(self.embedded_)
        members = list(subspace_ensemble(self.bags_, self.y_, self._embed, self, rng, head_start))
        votes = np.array([step.member.votes for step in members if step.member])
        votes = np.where((self.y_ >= 0) & (votes >= 0), self.y_, votes).astype(np.int16)  # a drawn label stands
        self.votes_ = votes.reshape(-1, self.bootstraps if self.resample else 1, len(rows))
        if steps.is_recording():
            self._report(members, X, rows)

    def _report(self, members: list[Step], X: Bags, rows: np.ndarray) -> None:
        """The steps, for all of X and not only for its `rows` that are in the graphs."""
        for step, ballots in zip(members, np.concatenate(list(self._ballots(X))), strict=True):
            member = Member(votes=np.where(ballots.any(axis=1), ballots.argmax(axis=1), -1))
            links = None if step.links is None else rows[step.links]
            steps.report(Step(step.number, member=member, support=rows[step.support], links=links))

    def _take_notes(self, left_out: int) -> None:
        if self.embedding_ == "max" and np.mean(self.embedded_ < 2 * math.exp(-FADED)) > 0.5:
            self.notes_.append("With this many features, the paper's similarity is next to zero for most bags.")
        if self.dimensions >= self.embedded_.shape[1] > 4 and not self.all_columns:
            self.notes_.append("A bag is described by no more than d numbers, so each view held four in five of them.")
        if self.head_start == "ridge":
            self.notes_.append("Unlabelled bags started from a regression's guess, which is not in the paper.")
        if left_out:
            self.notes_.append(
                f"The graphs held {MOST_UNLABELLED:,} of the unlabelled bags, and the others followed their nearest."
            )
        if neighbours.is_approximate(len(self.y_)):
            self.notes_.append(neighbours.NOTE)

    def _fit_ridge(self) -> Affine:
        """Our one remedy for few labels. A labelled bag is described by itself, so it stands apart in every graph."""
        known = self.embedded_[self.y_ >= 0]
        columns, slopes = sample_of(known.shape[1], RIDGE_COLUMNS), np.zeros((known.shape[1], len(self.classes_)))
        A = self._regressors(known)[:, columns].astype(float)
        if self.embedding_ == "set":  # kernel ridge regression, in units of the spread among the bags
            K = A[self.chosen_[columns]]
            spread = max(1 - K.mean(), 1e-6)
            penalty = spread * (K + 1e-4 * spread * np.eye(len(K)))
        else:
            penalty = (len(A) * A.var(axis=0).mean() + 1e-30) * np.eye(len(columns))
        ridge = fit_ridge(A, self.y_[self.y_ >= 0], self.shrinkage * penalty)
        slopes[columns] = ridge.slopes
        return Affine(slopes, ridge.intercepts)

    def _regressors(self, embedded: np.ndarray) -> np.ndarray:
        """The paper's similarities can be so faint that only their proportions tell anything."""
        return unit_rows(embedded) if self.embedding_ == "max" else embedded

    def _guesses(self, embedded: np.ndarray) -> np.ndarray:
        """Where unlabelled bags start: from nothing without the head start."""
        scores = (
            self.ridge_(self._regressors(embedded)) if self.ridge_ else np.zeros((len(embedded), len(self.classes_)))
        )
        return scores - scores.min(axis=1, keepdims=True)  # the same for every class, so it changes no vote

    def _ballots(self, X: Bags) -> Iterator[np.ndarray]:
        """For each view, resamples by bags by classes: 1 for a member's vote."""
        places = self._places(X)
        new = np.flatnonzero(places < 0)
        if len(new):
            embedded = self._embed(X)[new]  # of all X, which the cache may hold
            # The paper's columns each tell of one labelled bag, so all are needed. Of ours, a view's worth will do.
            some = sample_of(embedded.shape[1], MOST_COLUMNS if self.embedding_ == "max" else self.dimensions)
            start, links = (
                self._guesses(embedded),
                links_by_angle(embedded[:, some], self.embedded_[:, some], self.neighbours),
            )
        one_hot = np.eye(len(self.classes_) + 1, len(self.classes_), dtype=np.float32)  # the last row abstains
        for members in self.votes_:
            progress.step()
            ballots = one_hot[members[:, places]]
            for ballot, votes in zip(ballots, members, strict=True) if len(new) else ():
                F = start + self.alpha * (links @ one_hot[votes])  # one more step of the spreading
                ballot[new] = one_hot[np.where(F.any(axis=1), F.argmax(axis=1), -1)]
            yield ballots

    def _places(self, X: Bags) -> np.ndarray:
        """Where each bag stands in the graphs, if it is one of their unlabelled bags, or else -1."""
        keys, asked = (np.add.reduceat(row_hashes(bags.instances), bags.starts).tolist() for bags in (self.bags_, X))
        place = {keys[row]: row for row in np.flatnonzero(self.y_ < 0)}
        return np.array([place.get(key, -1) for key in asked])

    def _stages(self, X: Bags) -> Stages:
        # A thousandth of a vote settles ties, and ranks the bags on which all members agree or all abstain.
        leaning = softmax(self._guesses(self._embed(X)), axis=1) if self.ridge_ else np.tile(self.prior_, (len(X), 1))
        tally = 1e-3 * leaning
        for done, ballots in enumerate(self._ballots(X), start=1):
            tally += ballots.sum(axis=0)
            yield done * len(ballots), tally / tally.sum(axis=1, keepdims=True)

    def _scores(self, X: Bags) -> np.ndarray:
        return np.vstack([last(self._stages(X[block])) for block in blocks(len(X), self.embedded_.shape[1] // 8)])

    def instance_scores(self, X: Any) -> np.ndarray:
        """Instances by `classes_`: how far each speaks for a class, where 0 is an instance typical of no class.

        They are those of the head start's regression. Under the paper's settings one is fitted for the purpose.
        """
        check_is_fitted(self)
        instances = self._features(X).instances
        if self._one_class:
            return np.zeros((len(instances), 1))
        if self.embedding_ == "max" or not self.ridge_:
            ours = clone(self).set_params(embedding="auto", head_start="ridge", subspaces=1, use_unlabelled=False)
            return ours.fit(self.bags_, self.y_).instance_scores(Bags.of(instances))
        if self.embedding_ == "abundance":
            return self.abundances_.by_instance(instances, self.ridge_.slopes)
        return self.kernel_.by_instance(instances, self.prototypes_, self.ridge_.slopes)

    def memory(self, size: Size) -> float:
        nodes = min(size.samples, size.known + MOST_UNLABELLED)
        graph = neighbours.memory(nodes, 2 * self.neighbours + 10) + 2 * nodes * self.subspaces * self.bootstraps
        others = 4 * min(size.samples, 30_000) * min(size.known, RIDGE_COLUMNS)  # embedded some at a time
        return super().memory(size) + graph + others + 24 * size.samples * size.labels


METHOD = Method(
    key="msemil",
    name="MSEMIL",
    estimator=Msemil,
    tasks=("bags", "classes"),
    guide=Guide(
        question="Which molecules smell of musk?",
        summary="Only a whole bag has a label: a patient, and not the cells. It links similar bags and lets the "
        "labels flow along the links. Many small models do so, each a little differently, and vote.",
        steps=("Make each bag a point", "Link similar bags", "Let labels flow", "Count the votes"),
        use_when="Labels belong to groups of measurements: a molecule's shapes, a slide's tiles, a patient's cells.",
        avoid_when="Bags form small clumps that no label reaches, or every row has its own label.",
        citation="Chen Tao. A multi-instance learning algorithm based on a subspace ensemble (title paraphrased).",
        sample="musk1",
        missing=0.3,
    ),
    labelled_only={"use_unlabelled": False},
    labelled_only_means="The same ensemble with no unlabelled bag in its graphs: a bag follows its nearest labelled.",
    step_name="Members voting",
    ranking_title="Mutual information of bag means with the labels as the model completes them",
    scaling=scaling_parameter("standard", paper="standard"),
    sees_test=True,
    searches=(
        Search({"gamma": (1.0, 2.0, 4.0, 10.0), "shrinkage": (0.01, 0.1, 1.0)}, meanwhile={"subspaces": 1}),
        Search({"neighbours": (3, 10)}, meanwhile={"subspaces": 2}),
    ),
    paper_sweeps={
        "Size of a view": ("dimensions", (50, 80, 120, 160, 200)),
        "Number of views": ("subspaces", (10, 20, 30, 40, 55, 70)),
        "Number of resamples": ("bootstraps", (1, 5, 10, 15, 20)),
        "Training size": ("missing", (0.0, 0.2, 0.4, 0.6, 0.8, 0.9)),
    },
)
