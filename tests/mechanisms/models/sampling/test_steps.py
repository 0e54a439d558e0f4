import numpy as np
import pytest
from scipy import stats

from mechanisms.models.sampling.groups import Groups
from mechanisms.models.sampling.steps import gamma_step, normal_step, slice_step, standard_normal

SIZE = (3, 20_001)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def follows(values, distribution):
    return stats.kstest(values.ravel(), distribution.cdf).pvalue > 0.001


def test_normals_made_in_pairs_are_normal_and_independent(rng):
    values = standard_normal(rng, SIZE).ravel()
    assert follows(values, stats.norm)
    cosines, sines = values[:30_001], values[30_002:]
    assert follows(cosines**2 + sines**2, stats.chi2(2))


def test_an_over_relaxed_normal_step_keeps_its_distribution_and_changes_sides(rng):
    current = rng.normal(3, 0.5, SIZE)
    new = normal_step(rng, np.full(SIZE, 3.0), np.full(SIZE, 4.0), gap=current - 3)
    assert follows(new, stats.norm(3, 0.5))
    assert np.corrcoef(current.ravel(), new.ravel())[0, 1] < -0.5


@pytest.mark.parametrize("shape", [0.3, 1.0, 4.0, 200_000.0])
def test_a_gamma_step_keeps_its_distribution_and_moves(rng, shape):
    values = start = rng.standard_gamma(shape, SIZE)
    for _ in range(10):
        values = gamma_step(rng, np.full(SIZE, shape), values)
    assert follows(values, stats.gamma(shape))
    assert np.mean(values == start) < 0.02


def test_slice_steps_find_a_bounded_distribution_from_its_edge(rng):
    values = np.full((2, 5000), 2.9)
    for _ in range(30):
        values = slice_step(rng, values, lambda x: -0.5 * x**2, width=3, bounds=(-0.5, 3))
    assert follows(values, stats.truncnorm(-0.5, 3))


@pytest.mark.parametrize(("members", "size"), [(10, 1), (10, 30), (5000, 700)])
def test_groups_sum_each_chain_apart_at_any_size(rng, members, size):
    index, values = rng.integers(size, size=members), rng.random((3, members))
    expected = [np.bincount(index, chain, size) for chain in values]
    np.testing.assert_allclose(Groups(index, size, chains=3).sum(values), expected)
