import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from engine.algorithms import neighbours
from engine.algorithms.embedding import components, embed, genes
from engine.algorithms.embedding.genes import Genes, looks_like_counts, normalised
from engine.algorithms.embedding.graph import Graph

from ..cells import MARKERS, cells

pytestmark = pytest.mark.filterwarnings("error")


def test_counts_become_their_most_variable_logs_with_pareto_weights(monkeypatch):
    monkeypatch.setattr(genes, "MOST_GENES", 100)
    X = cells().X + 1
    logs = np.log1p(X / X.sum(axis=1, keepdims=True) * 1e4)
    kept = logs[:, np.sort(np.argsort(-logs.var(axis=0))[:100])]
    weights = np.sqrt(kept.std(axis=0) / kept.std(axis=0).mean())
    assert looks_like_counts(X)
    np.testing.assert_allclose(Genes.fit(X)(X), scale(kept) * weights, atol=1e-9)


def test_among_mostly_zeros_markers_are_kept_before_genes_that_are_merely_noisy(monkeypatch):
    monkeypatch.setattr(genes, "MOST_GENES", 100)
    X = cells(genes=1500, fold=8).X
    assert (Genes.fit(X).columns < 3 * MARKERS).mean() > 0.9


def test_only_counts_look_like_counts():
    rng, counts = np.random.default_rng(0), cells().X
    assert looks_like_counts(counts)
    genotypes, ratings = rng.integers(3, size=(50, 400)), rng.integers(1, 11, size=(50, 400))
    for other in (np.log1p(counts), counts - 1, counts[:, :20], genotypes, ratings, np.zeros((5, 400))):
        assert not looks_like_counts(other)


@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
def test_the_long_tail_must_show_in_many_columns(table):
    rng = np.random.default_rng(0)
    clinical = rng.integers(30, 80, (120, 3))
    for coded in (rng.random((120, 220)) < 0.05, rng.binomial(2, 0.2, (120, 220))):  # mutations, genotypes
        assert not looks_like_counts(table(np.hstack([coded, clinical]).astype(float)))
    shallow = rng.poisson(rng.lognormal(-3, 1.8, 200), (300, 200)).astype(float)
    assert (shallow == 0).mean() > 0.8 and looks_like_counts(table(shallow))


@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
@pytest.mark.parametrize("gap", [np.nan, np.inf, 0.5])
def test_counts_with_gaps_or_filled_gaps_are_still_counts(table, gap):
    X = cells().X
    X[:, 0] = 0
    expected = normalised(X, True)
    X[:, 0] = gap
    assert looks_like_counts(table(X))
    found = sparse.csr_array(normalised(table(X), True)).toarray()
    np.testing.assert_allclose(found[:, 1:], expected[:, 1:], atol=0.02)


def test_genes_that_were_standardised_beforehand_are_all_kept():
    X = scale(np.random.default_rng(0).normal(size=(20, 2500)))
    assert len(Genes.fit(X).columns) == 2500


def test_the_leading_axes_are_those_of_scikit_learn():
    X = cells().X
    fitted = embed(X).components
    expected = PCA(2, svd_solver="full").fit(fitted.genes(X)).components_
    np.testing.assert_allclose(np.abs(expected @ fitted.axes[:, :2]), np.eye(2), atol=0.01)


def test_as_many_components_are_kept_as_stand_above_the_noise():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(100, 500))
    assert embed(noise).points.shape[1] == 5
    assert embed(noise + 0.5 * rng.normal(size=(100, 12)) @ rng.normal(size=(12, 500))).points.shape[1] == 12


def test_smoothing_and_spreading_match_their_dense_formulas():
    X = np.random.default_rng(0).normal(size=(60, 4))
    embedding, D = embed(X, 5, 3), cdist(scale(X), scale(X)) + np.diag(np.full(60, np.inf))
    radius = np.sort(D, axis=1)[:, 4]
    W = np.where(radius[:, None] >= D, np.exp(-4 * D**2 / np.outer(radius, radius)), 0)
    W = (W + W.T) / 2
    step = (np.eye(60) + W / W.sum(axis=1, keepdims=True)) / 2
    np.testing.assert_allclose(embedding.smoothed, np.linalg.matrix_power(step, 3) @ scale(X), atol=1e-4)
    seeds, S = np.eye(60)[:, :2], W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))
    expected = np.linalg.solve(np.eye(60) - 0.9 * S, seeds)
    np.testing.assert_allclose(embedding.graph.spread(seeds, 0.9), expected, atol=0.005 * expected.max())


def test_a_new_row_is_smoothed_as_if_it_followed_its_neighbours():
    X = np.random.default_rng(0).normal(size=(70, 4))
    embedding, stages = embed(X[:60], 5, 3), [embed(X[:60], 5, steps).smoothed for steps in range(3)]
    placed = embedding.place(X)
    expected = placed.points[60:]
    for stage in stages:
        expected = (expected + placed.links[60:] @ stage) / 2
    np.testing.assert_allclose(placed.smoothed, np.vstack([embedding.smoothed, expected]))
    np.testing.assert_allclose(placed.links.sum(axis=1), 1)


def test_a_sparse_table_gives_the_embedding_of_its_dense_form():
    X = cells().X
    np.testing.assert_allclose(embed(sparse.csr_array(X, dtype=np.float32)).smoothed, embed(X).smoothed, atol=1e-2)


def test_axes_from_a_sample_of_the_rows_still_part_the_types(monkeypatch):
    monkeypatch.setattr(components, "MOST_ROWS", 150)
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 200)
    data = cells(seed=3, fold=4)
    embedding, y = embed(data.X), data.Y.argmax(axis=1)
    edges = embedding.graph.weights.tocoo()
    assert (y[edges.row] == y[edges.col]).mean() > 0.95
    assert neighbours.NOTE in embedding.notes


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 12), st.sampled_from([1, 3, 70]), st.integers(1, 4), st.integers(0, 99))
def test_any_small_table_gives_finite_coordinates(rows, columns, levels, seed):
    X = np.random.default_rng(seed).integers(levels, size=(rows + 1, columns)).astype(float)
    assert np.isfinite(embed(X[1:]).place(X).smoothed).all()


def test_an_outlier_keeps_its_neighbours():
    points = np.append(np.random.default_rng(0).normal(size=30) * 1e-3, 50)[:, None]
    np.testing.assert_allclose(Graph.of(points, 4).averaging().sum(axis=1), 1)


def test_sparse_log_cpm_gives_the_embedding_of_its_counts():
    X = cells().X
    logged = np.log2(1 + 1e6 * X / X.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(embed(sparse.csr_array(logged)).points, embed(sparse.csr_array(X)).points, atol=0.01)
