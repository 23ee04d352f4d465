import numpy as np
import pytest
from scipy.spatial.distance import cdist

from engine.algorithms.bags import Bags, SetKernel, max_embedding, set_kernel


@pytest.fixture
def tables(rng):
    return [rng.normal(size=(size, 3)) for size in (1, 4, 40, 2, 4, 1, 9)]


def test_bags_can_be_picked_and_averaged(tables):
    bags = Bags.of(tables)
    picked, expected = bags[np.array([3, 0, 3])], [tables[3], tables[0], tables[3]]
    assert len(picked) == 3 and Bags.of(picked) is picked and len(Bags.of(tables[1])) == 4
    assert picked.owner.tolist() == [0, 0, 1, 2, 2]
    np.testing.assert_array_equal(picked.instances, np.vstack(expected))
    np.testing.assert_allclose(picked.means(), [table.mean(axis=0) for table in expected])
    assert bags[np.array([], int)].means().shape == (0, 3)


def test_embeddings_follow_their_formulas(tables, rng, small_blocks):
    prototypes = rng.normal(size=(11, 3))
    distances = [cdist(table, prototypes) for table in tables]
    by_max = [np.exp(-(D**2) / D.mean(axis=0)).max(axis=0) for D in distances]
    np.testing.assert_allclose(max_embedding(Bags.of(tables), prototypes), by_max, atol=1e-5)


@pytest.mark.parametrize("others", [slice(None), slice(1, 5)])
def test_the_set_kernel_follows_its_formula(tables, small_blocks, others):
    def k(A, B):
        return np.exp(-0.3 * cdist(A, B, "sqeuclidean")).mean()

    expected = [[k(A, B) / np.sqrt(k(A, A) * k(B, B)) for B in tables[others]] for A in tables]
    np.testing.assert_allclose(set_kernel(Bags.of(tables), Bags.of(tables[others]), 0.3), expected, atol=1e-5)


@pytest.mark.parametrize("on_landmarks", [False, True])
def test_a_bags_score_is_made_of_its_instances_scores(tables, rng, on_landmarks):
    """With every instance as a landmark, the approximation is exact."""
    bags, weights = Bags.of(tables), rng.normal(size=(7, 2))
    kernel, exact = SetKernel(0.3, bags.instances if on_landmarks else None), set_kernel(bags, bags, 0.3)
    np.testing.assert_allclose(kernel(bags, bags), exact, atol=1e-3)
    norms = [np.sqrt(np.exp(-0.3 * cdist(A, A, "sqeuclidean")).sum()) for A in tables]
    sums = np.add.reduceat(kernel.by_instance(bags.instances, bags, weights), bags.starts)
    np.testing.assert_allclose(sums / np.c_[norms], exact @ weights, atol=3e-3)
