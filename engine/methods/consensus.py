"""Consensus, our own method: simple models, which use the unlabelled samples in different ways, averaged.

`blend_classes` is the method, and `blend_labels` its form for several labels per sample.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.preprocessing import normalize

from .. import progress
from ..algorithms.distances import blocks, evenly_spaced, sample_of
from ..algorithms.embedding import SMOOTHING, Embedding, embed
from ..algorithms.embedding.genes import Table
from ..algorithms.embedding.graph import Graph
from ..algorithms.learners import Affine, balanced_sample, fit_kernel_ridge, fit_label_ridge, fit_logistic, fit_mixture
from ..cache import digest
from . import steps
from .base import Estimator, Size, Stages, class_numbers
from .method import Guide, Method, Search
from .parameters import c_setting, scaling_parameter, setting
from .steps import Member, Step

MOST_VALUES = 20_000_000  # past this many rows times genes, the components stand in for the features
MOST_KNOWN = 3000  # labelled samples that the regressions learn from
MOST_TAUGHT = 60  # guessed samples per class
TAUGHT_WEIGHT = 3.0  # of a class's guessed samples together, beside its labelled ones


@dataclass(frozen=True)
class Mapped:
    """Samples, in each of the forms that a model of the blend may read."""

    features: np.ndarray  # standardised
    points: np.ndarray  # principal components
    smoothed: np.ndarray  # those, averaged over the graph
    links: sparse.csr_array  # to the samples of the graph


@dataclass(frozen=True)
class Blended:
    """One model of the blend."""

    name: str
    reads: Literal["features", "points", "smoothed", "links"]
    model: Callable[[np.ndarray], np.ndarray]
    gives: Literal["logits", "shares", "labels"] = "logits"
    weight: float = 1.0

    def __call__(self, samples: Mapped) -> np.ndarray:
        X = getattr(samples, self.reads)
        if self.gives == "labels":
            return expit(self.model(normalize(X)))
        return self.model(X) if self.gives == "shares" else softmax(self.model(X), axis=1)


@dataclass(frozen=True)
class Round:
    models: list[Blended]
    scores: np.ndarray  # their blend, for the samples of the fit
    taught: np.ndarray  # the class that each sample was guessed to have for this round, or -1


def blend_classes(samples: Mapped, graph: Graph, y: np.ndarray, settings: "Consensus") -> Iterator[Round]:
    """The blend, and again after each round of teaching. y is -1 for an unlabelled sample."""
    known, C = balanced_sample(y, MOST_KNOWN), settings.C
    features = samples.features[known]

    # 1. Fit five models. Only the kernel can draw a winding border, and only many labels can show it one.
    winding = min(3.0, 1 + float(np.median(np.bincount(y[known]))) / 50)
    line = Blended("Straight border", "features", fit_logistic(features, y[known], C))
    others = [Blended("Curved border", "features", fit_kernel_ridge(features, y[known], C), weight=winding)]
    if settings.use_unlabelled:  # a handful of labelled samples has no shape, and these three would only blur it
        others += [
            Blended("Border after smoothing", "smoothed", fit_logistic(samples.smoothed[known], y[known], C)),
            Blended("One cloud per class", "points", fit_mixture(samples.points, y, settings.unlabelled_weight)),
            Blended("Labels spread to neighbours", "links", _spread(graph, y, settings.alpha), "shares"),
        ]

    # 2. Average their probabilities: p = Σ weight·pₘ / Σ weight.
    rest, total = sum(model.weight * model(samples) for model in others), len(others) + winding
    scores = (rest + line(samples)) / total
    yield Round([line, *others], scores, np.full(len(y), -1))

    # 3. Teach the first model the blend's surest guesses: each class's surer half, then three quarters, and so on.
    for number in range(1, settings.rounds + 1 if (y < 0).any() else 0):
        progress.step(0.8 + 0.2 * number / (settings.rounds + 1))
        taught, weights, rows = np.full(len(y), -1), np.ones(len(y)), known
        for column, sure in enumerate(_surest(scores, y, 1 - 0.5**number)):
            taught[sure], chosen = column, evenly_spaced(sure, MOST_TAUGHT)
            # A guess never counts for more than a known label.
            weights[chosen] = min(1.0, TAUGHT_WEIGHT * (y[known] == column).sum() / max(len(chosen), 1))
            rows = np.append(rows, chosen)
        line = replace(line, model=fit_logistic(samples.features[rows], np.maximum(y, taught)[rows], C, weights[rows]))
        scores = (rest + line(samples)) / total
        yield Round([line, *others], scores, taught)


def blend_labels(samples: Mapped, Y: np.ndarray, settings: "Consensus") -> Iterator[Round]:
    """Two kernel ridge regressions on rows of length 1. Spreading or teaching their scores did harm."""
    known = np.flatnonzero(~np.isnan(Y).all(axis=1))
    known = known[sample_of(len(known), MOST_KNOWN)]
    plain = fit_label_ridge(normalize(samples.features[known]), Y[known], settings.C)
    models = [Blended("Curved border", "features", plain, "labels")]
    if settings.use_unlabelled:
        smooth = fit_label_ridge(normalize(samples.smoothed[known]), Y[known], settings.C)
        models.append(Blended("Border after smoothing", "smoothed", smooth, "labels"))
    yield Round(models, np.mean([model(samples) for model in models], axis=0), np.full(len(Y), -1))


def _spread(graph: Graph, y: np.ndarray, alpha: float) -> Affine:
    """Every class has the same mass before and after. A sample that no label reaches gets equal shares."""
    seeds = (y[:, None] == np.arange(y.max() + 1)).astype(float)
    reached = graph.spread(seeds / seeds.sum(axis=0), alpha)
    reached = reached / reached.sum(axis=0) + 1e-30
    return Affine(reached / reached.sum(axis=1, keepdims=True), np.zeros(seeds.shape[1]))


def _surest(scores: np.ndarray, y: np.ndarray, share: float) -> list[np.ndarray]:
    """For each class, that share of the unlabelled rows predicted as it whose margin is widest."""
    predicted, ordered = scores.argmax(axis=1), np.sort(scores, axis=1)
    by_margin = np.argsort(ordered[:, -2] - ordered[:, -1], kind="stable")
    by_margin = by_margin[y[by_margin] < 0]
    members = [by_margin[predicted[by_margin] == column] for column in range(scores.shape[1])]
    return [rows[: int(np.ceil(share * len(rows)))] for rows in members]


@dataclass(eq=False, repr=False, kw_only=True)
class Consensus(Estimator):
    """Semi-supervised blend of simple models on the features, their principal components and their neighbour graph.

    Give it the values unscaled, dense or sparse. A new sample follows its nearest in the graph, and changes nothing.

    Parameters
    ----------
    rounds : int, default=2
        How often the blend teaches its logistic regression. Classes only.
    neighbours : int or "auto", default="auto"
        The links of each sample; "auto" is √samples / 2, from 4 to 15.
    smoothing : int, default=4
        How often each sample is averaged with its neighbours.
    alpha : float, default=0.9
        Label spreading's α. Classes only.
    unlabelled_weight : float, default=2.0
        The weight of all unlabelled samples in the mixture, beside all labelled ones. Classes only.
    C : float, default=1.0
        The inverse of the regressions' penalty.
    use_unlabelled : bool, default=True
        Without it, only the models that read the features are blended, on the labelled samples alone.
    random_state : int, RandomState or None, default=0
        Unused: the fit is deterministic.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_samples,) or (n_samples, n_labels)
        The training labels, with the blend's answers for the unknown ones.
    notes_ : list of str
        What was assumed or approximated.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [0.1], [0.3], [5.0], [5.2], [5.4], [5.1], [5.3]]
    >>> Consensus().fit(X, [0, -1, -1, -1, -1, 1, -1, -1, -1, -1]).transduction_
    array([0, 0, 0, 0, 0, 1, 1, 1, 1, 1])
    """

    learns_shape: ClassVar[bool] = True

    rounds: int = setting(
        2,
        "Teaching rounds",
        "How many times the models' surest joint guesses teach the one that looks at every feature.",
        range(6),
        main=True,
    )
    neighbours: int | str = setting(
        "auto",
        "Neighbours per sample",
        "How many of its most similar samples each one is linked to. Use fewer if some classes are tiny.",
        (2, 3, 4, 5, 7, 10, 15, 20, 30),
        words={"auto": "automatic"},
        main=True,
    )
    smoothing: int = setting(
        SMOOTHING,
        "Smoothing steps",
        "How many times each sample is averaged with its neighbours. It removes noise, but blurs close classes.",
        range(11),
        main=True,
    )
    alpha: float = setting(
        0.9,
        "How far labels spread (α)",
        "Higher values carry a label farther along the links between similar samples.",
        (0.2, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99),
    )
    unlabelled_weight: float = setting(
        2.0,
        "Weight of the unlabelled samples",
        "How much all unlabelled samples together count in the mixture model, beside all labelled ones.",
        (0.5, 1.0, 2.0, 5.0, 10.0, 20.0),
    )
    C: float = c_setting(1.0)
    use_unlabelled: bool = True

    def _fit(self, X: Table, Y: np.ndarray) -> None:
        labelled = ~np.isnan(Y).all(axis=1)
        rows = np.flatnonzero(labelled | self.use_unlabelled)
        if len(rows) < len(Y):
            X, Y = X[rows], Y[rows]
        with progress.part(0, 2):
            self.embedding_ = shape = embed(
                X, None if isinstance(self.neighbours, str) else self.neighbours, self.smoothing
            )
        self._take_notes(shape, labelled.sum())
        samples = self._mapped(X, shape.points, shape.smoothed, sparse.eye_array(len(Y), format="csr"))
        if self.multilabel_:
            self.rounds_ = list(blend_labels(samples, Y, self))
        else:
            self.rounds_ = list(blend_classes(samples, shape.graph, class_numbers(Y), self))

        if steps.is_recording():
            steps.report(Step(0, links=rows[np.transpose(shape.graph.weights.nonzero())]))
            placed: dict[str, Mapped] = {}  # the members share the work of placing new samples
            for model in self.rounds_[0].models:
                steps.report(Step(0, member=Member(model.name, partial(self._member_scores, model, placed))))
        for number, this in enumerate(self.rounds_[1:], start=1):
            new = np.flatnonzero((this.taught >= 0) & (self.guesses_.step < 0).all(axis=1))
            self.guesses_.step[new, this.taught[new]], self.guesses_.value[new, this.taught[new]] = number, 1
            steps.report(Step(number, accepted=new, given=this.taught[new]))

    def _take_notes(self, shape: Embedding, labelled: int) -> None:
        self.notes_ += shape.notes
        if self._on_components and shape.components.axes is not None:
            self.notes_.append("With so many samples, all of the blended models worked on principal components.")
        if labelled > MOST_KNOWN:
            self.notes_.append(f"The blend's regressions learned from a sample of {MOST_KNOWN:,} labelled samples.")
        if self.multilabel_:
            self.notes_.append("With several labels per sample, two models are blended, and none is taught.")

    @property
    def _on_components(self) -> bool:
        return len(self.embedding_.points) * len(self.embedding_.components.genes.columns) > MOST_VALUES

    def _mapped(self, X: Table, points: np.ndarray, smoothed: np.ndarray, links: sparse.csr_array) -> Mapped:
        return Mapped(points if self._on_components else self.embedding_.components.genes(X), points, smoothed, links)

    def _member_scores(self, model: Blended, placed: dict[str, Mapped], X: Table) -> np.ndarray:
        if (key := digest(X := self._features(X))) not in placed:
            at = self.embedding_.place(X)
            placed[key] = self._mapped(X, at.points, at.smoothed, at.links)
        return model(placed[key])

    def _by_round(self, X: Table, rounds: list[Round]) -> np.ndarray:
        """Rounds by samples by classes. A sample that the fit saw keeps its place in the graph, and so its answer."""
        twins = self.embedding_.twins(X)
        scores, new = np.array([this.scores[twins] for this in rounds]), np.flatnonzero(twins < 0)
        others, total = rounds[0].models[1:], sum(model.weight for model in rounds[0].models)
        for block in blocks(len(new), 200):
            at = self.embedding_.join(rows := X[new[block]])
            samples = self._mapped(rows, at.points, at.smoothed, at.links)
            rest = sum(model.weight * model(samples) for model in others)  # only the first differs between rounds
            scores[:, new[block]] = [(rest + this.models[0](samples)) / total for this in rounds]
        return scores

    def _scores(self, X: Table) -> np.ndarray:
        return self._by_round(X, self.rounds_[-1:])[0]

    def _stages(self, X: Table) -> Stages:
        scores = self._by_round(X, self.rounds_)
        return ((number, scores[min(number, len(scores) - 1)]) for number in range(self.rounds + 1))

    def memory(self, size: Size) -> float:
        features = 16 * min(size.samples * size.features, MOST_VALUES)
        return features + 24 * min(size.known, MOST_KNOWN) ** 2 + size.samples * (3000 + 100 * size.labels)


METHOD = Method(
    key="consensus",
    name="Consensus (ours)",
    estimator=Consensus,
    tasks=("classes", "pairs", "multilabel"),
    guide=Guide(
        question="I have a handful of labels. What are the rest?",
        summary="Learns the shape of the data from every sample, labelled or not. Five simple models then carry "
        "your labels across it, each in its own way, and their answers are averaged.",
        steps=("Map all samples", "Carry the labels across", "Average the models", "Learn from the surest"),
        use_when="You just want the best answers, from a few labels per class and many unlabelled samples.",
        avoid_when="Your classes do not show in the data's main patterns.",
        citation="Halflabel's own method, not from a paper.",
        sample="golub",
        missing=0.8,
    ),
    labelled_only={"use_unlabelled": False},
    labelled_only_means="Its models of the features alone, with every unlabelled sample withheld.",
    step_name="Teaching round",
    step_setting="rounds",
    replay="pseudo-labels",
    scaling=scaling_parameter("none", paper="none"),
    sees_test=True,
    ours=True,
    searches=(Search({"smoothing": (0, 4)}), Search({"rounds": range(3)}, along_curve=True)),
)
