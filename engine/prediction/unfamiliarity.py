"""Samples that are unlike every labelled class, and the clusters that they form."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances

from .. import progress
from .candidates import conformal_quantile

FALSE_ALARMS = 0.08  # the share of samples like the labelled ones that may be flagged
FOLDS = 5
ALIKE = 3  # classes whose numbers of labels are within this factor share a bar
PER_CENTRE, MOST_CENTRES = 15, 8  # a class with many labels may have several kinds of member
SHRINKAGE = 0.5  # of the classes' shared covariance, towards a sphere
SMOOTHING = 10  # steps over the graph
SMALLEST_CLUSTER = 5
CLEARLY, MOST_LACKING = 0.5, 5  # a cluster's unfamiliarity beyond 1, times the labels that it lacks


def unfamiliarity(points: np.ndarray, graph: sparse.csr_array, classes: np.ndarray) -> np.ndarray:
    """For each sample, a score above 1 if it is stranger than nearly all held-out labelled samples.

    `classes` has -1 for unlabelled samples. A labelled sample is scored without its own label.
    """
    labelled = np.flatnonzero(classes >= 0)
    # The only example of a class is a stranger once it is held out, and would raise the bar for all.
    spare = labelled[np.bincount(classes[labelled])[classes[labelled]] > 1]
    spare = spare[np.argsort(classes[spare], kind="stable")]
    folds = [spare[start::FOLDS] for start in range(min(FOLDS, len(spare)))]
    fits = [*(np.setdiff1d(labelled, fold) for fold in folds), labelled]
    found = [_strangeness(points, rows, classes[rows]) for rows in fits]
    alone, nearest = np.column_stack([strangeness for strangeness, _ in found]), found[-1][1]
    # Averaging over neighbours tells a strange region from a noisy sample; a lone outlier keeps half its own score.
    together = np.maximum(_smoothed(alone, graph), alone / 2)
    scores = together[:, -1].copy()
    for number, fold in enumerate(folds):
        scores[fold] = together[fold, number]
    if not len(spare):
        return scores / max(scores.max(), 1e-6)
    bars = _bars(scores[spare], classes[spare], np.bincount(classes[labelled]))
    return scores / np.maximum(bars[np.where(classes >= 0, classes, nearest)], 1e-6)


def _bars(scores: np.ndarray, classes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each class, the score that few held-out samples pass.

    The fewer labels a class has, the less is known of it and the stranger its members look. So its bar is at least
    that of the classes with about as many labels.
    """
    bars = np.full(len(counts), conformal_quantile(scores, 1 - FALSE_ALARMS))
    for number, count in enumerate(counts):
        if (peers := (counts[classes] <= ALIKE * count) & (count <= ALIKE * counts[classes])).any():
            bars[number] = max(bars[number], conformal_quantile(scores[peers], 1 - FALSE_ALARMS))
    return bars


def _strangeness(points: np.ndarray, rows: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """d₁ / √d₂, from the Mahalanobis distances to the nearest class and to the next; and that nearest class.

    Far from all is strange, and more so where no class is clearly the nearest.
    """
    progress.step()
    members = [points[rows[classes == number]].astype(float) for number in np.unique(classes)]
    centres = [_centres(group) for group in members]
    residuals = np.vstack(list(map(_from_nearest, members, centres)))
    covariance = residuals.T @ residuals
    covariance /= max(np.diag(covariance).mean(), 1e-12)
    covariance = (1 - SHRINKAGE) * covariance + SHRINKAGE * np.eye(len(covariance))
    whitening = np.linalg.cholesky(np.linalg.inv(covariance))
    to_centres = euclidean_distances(np.vstack(centres) @ whitening, points @ whitening)
    starts = np.cumsum([0, *map(len, centres[:-1])])
    to_classes = np.minimum.reduceat(to_centres, starts)
    distances, nearest = np.sort(to_classes, axis=0), np.unique(classes)[to_classes.argmin(axis=0)]
    return distances[0] / (np.sqrt(np.maximum(distances[1], 1e-12)) if len(distances) > 1 else 1), nearest


def _centres(group: np.ndarray) -> np.ndarray:
    count = min(len(np.unique(group, axis=0)) // PER_CENTRE, MOST_CENTRES)
    if count < 2:
        return np.median(group, axis=0, keepdims=True)  # one wrong label in five must not move it
    return KMeans(count, n_init=1, max_iter=20, random_state=0).fit(group).cluster_centers_


def _from_nearest(group: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return group - centres[cdist(group, centres).argmin(axis=1)]


def _smoothed(values: np.ndarray, graph: sparse.csr_array) -> np.ndarray:
    degree = np.maximum(graph.sum(axis=1), 1e-30).reshape(-1, 1)
    for _ in range(SMOOTHING):
        values = (values + graph @ values / degree) / 2
    return values


def unfamiliar_clusters(
    scores: np.ndarray, graph: sparse.csr_array, labelled: np.ndarray, asked: np.ndarray | bool = True
) -> list[np.ndarray]:
    """Groups of unfamiliar neighbours among the `asked` unlabelled samples that may be a class, the largest first.

    A small corner of a known class often has no label by chance. So a group must be the stranger, the fewer labels
    would have fallen into it at random. Each lists its most typical member first: the one most tied to the rest.
    """
    rows = np.flatnonzero(scores > 1)
    among = graph[rows][:, rows]
    _, component = connected_components(among, directed=False)
    typical_first = np.argsort(-(among @ scores[rows]), kind="stable")
    clusters, eligible = [], asked & ~labelled
    for number in np.flatnonzero(np.bincount(component) >= SMALLEST_CLUSTER):
        group = rows[typical_first[component[typical_first] == number]]
        if len(members := group[eligible[group]]) < SMALLEST_CLUSTER:
            continue
        expected, found = len(group) * labelled.mean(), labelled[group].sum()
        lacking = min(expected - found, MOST_LACKING) if 2 * found < expected else 0
        if (np.quantile(scores[members], 0.75) - 1) * lacking >= CLEARLY:
            clusters.append(members)
    return sorted(clusters, key=len, reverse=True)
