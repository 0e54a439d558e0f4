import numpy as np
import pytest
from numpyro import diagnostics

from mechanisms.models.sampling.convergence import assess, effective_sample_size


def autoregression(correlation, shape=(4, 1000, 200)):
    draws = np.random.default_rng(0).standard_normal(shape)
    for step in range(1, shape[1]):
        draws[:, step] = correlation * draws[:, step - 1] + np.sqrt(1 - correlation**2) * draws[:, step]
    return draws


@pytest.mark.parametrize("correlation", [-0.3, 0.0, 0.5, 0.9])
def test_effective_sample_size_is_that_of_an_autoregression(correlation):
    expected = 4000 * (1 - correlation) / (1 + correlation)
    assert effective_sample_size(autoregression(correlation)).mean() == pytest.approx(expected, rel=0.06)


def test_figures_agree_with_numpyro():
    draws = autoregression(0.7)
    halves = draws.reshape(8, 500, -1)
    r_hats = [assess([draws[..., [column]]]).r_hat for column in range(draws.shape[2])]
    np.testing.assert_allclose(r_hats, diagnostics.split_gelman_rubin(draws), rtol=1e-6)
    expected = diagnostics.effective_sample_size(halves, bias=True)
    assert np.median(effective_sample_size(draws) / expected) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    "fault",
    [
        np.array([0, 0, 0, 2.0])[:, None],
        np.linspace(0, 3, 1000),
        np.where(np.arange(1000) == 7, np.nan, 0),
        np.where(np.arange(1000) == 7, np.inf, 0),
    ],
    ids=["a chain apart", "drift", "not a number", "infinite"],
)
def test_one_faulty_quantity_among_many_is_caught(fault):
    draws = autoregression(0.0)
    assert assess([draws]).reached
    draws[:, :, 123] += fault
    assert not assess([draws]).reached


def test_constants_and_empty_quantities_have_converged():
    assert assess([np.full((4, 101, 3), 7.1, dtype=np.float32), np.empty((4, 101, 0))]).reached


def test_chains_stuck_at_different_values_have_not_converged():
    assert not assess([np.arange(4.0)[:, None] * np.ones(100)]).reached
