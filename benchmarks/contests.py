"""The pieces of work that `benchmarks.speed` times, each done by Halflabel and by a peer.

A contest's constructor makes its data and is not timed. `ours` and `peer` give their answers, and
`compare` says whether those agree, and how closely.
"""

import math

import numpy as np
from sklearn.cluster import AffinityPropagation
from sklearn.datasets import load_digits, make_blobs
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import adjusted_rand_score, label_ranking_average_precision_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from engine.algorithms.affinity import affinity_propagation, similarity_quantile
from engine.algorithms.bags import Bags, max_embedding
from engine.algorithms.distances import median_squared_distance, rbf
from engine.algorithms.information import mutual_information
from engine.algorithms.mlknn import mlknn
from engine.algorithms.relieff import relieff
from engine.algorithms.rvm import fit_rvm
from engine.data.loading import load
from engine.methods import estimator

Agreement = tuple[bool, str]


class Contest:
    work: str
    peer_name: str
    aim: float  # how many times as fast as the peer
    tolerance = 1e-6
    peer_compiles = False  # then its first call is not timed

    def ours(self) -> np.ndarray:
        raise NotImplementedError

    def peer(self) -> np.ndarray:
        raise NotImplementedError

    def compare(self, ours: np.ndarray, peer: np.ndarray) -> Agreement:
        gap = np.abs(ours - peer).max()
        return gap <= self.tolerance, f"differ by at most {gap:.0e}"


def _as_good(measure: str, ours: float, peer: float) -> Agreement:
    return ours >= peer - 0.01, f"{measure} {ours:.3f}; the peer's {peer:.3f}"


class ExactAffinity(Contest):
    work, peer_name, aim = "Affinity propagation, exact, 3,000 × 20", "scikit-learn", 5
    rows, approximate = 3000, False

    def __init__(self) -> None:
        self.X = make_blobs(self.rows, 20, centers=60, cluster_std=2, random_state=0)[0]
        self.preference = similarity_quantile(self.X, 0.5)

    def ours(self) -> np.ndarray:
        return affinity_propagation(self.X, approximate=self.approximate).labels

    def peer(self) -> np.ndarray:
        return AffinityPropagation(damping=0.9, preference=self.preference, random_state=0).fit(self.X).labels_

    def compare(self, ours: np.ndarray, peer: np.ndarray) -> Agreement:
        index = adjusted_rand_score(ours, peer)
        return index >= 0.99, f"adjusted Rand index {index:.3f}"


class SparseAffinity(ExactAffinity):
    work, aim, rows, approximate = "Affinity propagation, approximate, 5,000 × 20", 25, 5000, True


class OnYeast(Contest):
    def __init__(self) -> None:
        yeast = load("yeast")
        assert yeast.test is not None
        self.X, self.Y = yeast.X[~yeast.test], yeast.Y[~yeast.test]
        self.X_test, self.Y_test = yeast.X[yeast.test], yeast.Y[yeast.test]


class Rvm(Contest):
    work, peer_name, aim = "RVM, 1,000 digits, odd or even", "fastrvm", 50

    def __init__(self) -> None:
        X, digit = load_digits(return_X_y=True)
        train, test = np.split(np.random.default_rng(0).permutation(len(X)), [1000])
        self.X, self.y, self.X_test, self.y_test = X[train], digit[train] % 2, X[test], digit[test] % 2
        self.gamma = 1 / median_squared_distance(X)

    def ours(self) -> np.ndarray:
        model = fit_rvm(rbf(self.X, self.X, self.gamma).T, self.y)
        return model.logit(rbf(self.X_test, self.X[model.active], self.gamma)) > 0

    def peer(self) -> np.ndarray:
        from fastrvm import RVC

        return RVC(gamma=self.gamma, fit_intercept=True).fit(self.X, self.y).predict(self.X_test)

    def compare(self, ours: np.ndarray, peer: np.ndarray) -> Agreement:
        return _as_good("accuracy", np.mean(ours == self.y_test), np.mean(peer == self.y_test))


class Relief(Contest):
    work, peer_name, aim, tolerance = "ReliefF, 100 × 12,000", "skrebate", 200.0, 1e-3

    def __init__(self) -> None:
        self.X, self.y = np.random.default_rng(0).normal(size=(100, 12_000)), np.arange(100) % 2
        self.X[:, :50] += self.y[:, None]

    def ours(self) -> np.ndarray:
        return relieff(self.X, self.y, 10)

    def peer(self) -> np.ndarray:
        from skrebate import ReliefF

        return ReliefF(n_neighbors=10).fit(self.X, self.y).feature_importances_


class CompiledRelief(Relief):
    peer_name, aim, peer_compiles = "fast-select, once compiled", 0.7, True

    def peer(self) -> np.ndarray:
        from fast_select import ReliefF

        return ReliefF(n_neighbors=10, backend="cpu", n_jobs=1).fit(self.X, self.y).feature_importances_


class Information(Contest):
    work, peer_name, aim = "Mutual information, 5,000 × 700 × 33 labels", "scikit-learn", 300

    def __init__(self) -> None:
        rng = np.random.default_rng(0)
        self.codes = rng.integers(0, 5, (5000, 700), np.uint8)
        self.Y = (rng.random((5000, 33)) < self.codes[:, :33] / 20).astype(float)

    def ours(self) -> np.ndarray:
        return mutual_information(self.codes, self.Y)

    def peer(self) -> np.ndarray:
        labels = self.Y.T.astype(int)
        return np.column_stack([mutual_info_classif(self.codes, y, discrete_features=True) for y in labels])


class MlKnn(OnYeast):
    work, peer_name, aim = "ML-kNN, yeast", "scikit-multilearn-ng", 15

    def ours(self) -> np.ndarray:
        return mlknn(self.X, self.Y, self.X_test)

    def peer(self) -> np.ndarray:
        from skmultilearn.adapt import MLkNN

        model = MLkNN(k=10, ignore_first_neighbours=1).fit(self.X, self.Y.astype(int))
        model.ignore_first_neighbours = 0  # a training sample's first neighbour is itself; a new one's is not
        return model.predict_proba(self.X_test).toarray()


class SmlSvm(OnYeast):
    work, peer_name, aim = "SML-SVM, yeast, the paper's values", "an SVC with its own kernel per fit", 8

    def __init__(self) -> None:
        super().__init__()
        self.X = np.vstack([self.X, self.X_test])
        self.Y = np.vstack([self.Y[:150], np.full((len(self.X) - 150, self.Y.shape[1]), np.nan)])

    def ours(self) -> np.ndarray:
        return estimator("sml-svm", "paper").fit(self.X, self.Y).scores(self.X_test)

    def peer(self) -> np.ndarray:
        return np.column_stack([self._one_label(y.copy()) for y in self.Y.T])

    def _one_label(self, y: np.ndarray) -> np.ndarray:
        X, pool = self.X, np.flatnonzero(np.isnan(y))
        if np.nanmin(y) == np.nanmax(y):
            return np.full(len(self.X_test), 4 * y[0] - 2)
        for _ in range(10):
            train, known = X[y >= 0], y[y >= 0].astype(int)
            margins = SVC(C=100, gamma=0.1).fit(train, known).decision_function(X[pool])
            candidates, pool = np.split(pool[np.argsort(-np.abs(margins))], [math.ceil(0.1 * len(pool))])
            search = NearestNeighbors(n_neighbors=3).fit(train)
            own, counts = (known[search.kneighbors(rows)[1]].sum(axis=1) for rows in (None, X[candidates]))
            tallies = [np.bincount(own[known == b], minlength=4) for b in (0, 1)]
            no, yes = ((n.sum() + 1) * (n[counts] + 1) / (n.sum() + 4) for n in tallies)
            best = np.argsort(-np.maximum(no, yes) / (no + yes), kind="stable")[: math.ceil(len(counts) / 2)]
            y[candidates[best]] = (yes > no)[best]
        return SVC(C=100, gamma=0.1).fit(X[y >= 0], y[y >= 0]).decision_function(self.X_test)

    def compare(self, ours: np.ndarray, peer: np.ndarray) -> Agreement:
        scores = [label_ranking_average_precision_score(self.Y_test, answer) for answer in (ours, peer)]
        return _as_good("average precision", *scores)


class Msemil(Contest):
    work, peer_name, aim = "MSEMIL, Corel, 15 × 55 members", "825 fits of LabelSpreading (k-NN kernel)", 8

    def __init__(self) -> None:
        corel = load("corel")
        assert corel.bags is not None
        self.bags = Bags(scale(corel.X), np.flatnonzero(np.diff(corel.bags, prepend=-1)))
        self.truth = corel.Y.argmax(axis=1)
        self.known, self.hidden = np.arange(0, 2000, 2), np.arange(1, 2000, 2)
        self.y = self.truth.copy()
        self.y[self.hidden] = -1

    def ours(self) -> np.ndarray:
        return estimator("msemil", "paper").fit(self.bags, self.y).predict(self.bags[self.hidden])

    def peer(self) -> np.ndarray:
        rng, votes = np.random.default_rng(0), np.zeros((1000, 20))
        embedded = max_embedding(self.bags, self.bags[self.known].instances)
        samples = [np.append(self.hidden, np.unique(rng.choice(self.known, 1000))) for _ in range(15)]
        for _ in range(55):
            points = embedded.take(rng.choice(embedded.shape[1], 120, replace=False), axis=1)
            for rows in samples:
                # It counts a point among its own neighbours, so 6 here is the paper's 5.
                member = LabelSpreading(kernel="knn", n_neighbors=6, alpha=0.2).fit(points[rows], self.y[rows])
                reached = np.flatnonzero(member.label_distributions_[:1000].any(axis=1))
                votes[reached, member.transduction_[reached]] += 1
        return votes.argmax(axis=1)

    def compare(self, ours: np.ndarray, peer: np.ndarray) -> Agreement:
        truth = self.truth[self.hidden]
        return _as_good("accuracy", np.mean(ours == truth), np.mean(peer == truth))


CONTESTS: dict[str, type[Contest]] = {
    "affinity": ExactAffinity,
    "affinity-sparse": SparseAffinity,
    "rvm": Rvm,
    "relieff": Relief,
    "relieff-compiled": CompiledRelief,
    "information": Information,
    "mlknn": MlKnn,
    "sml-svm": SmlSvm,
    "msemil": Msemil,
}
