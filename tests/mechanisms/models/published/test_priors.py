import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_classes import PGZ, SOURCES
from mechanisms import estimate_grades
from mechanisms.classroom import prepare
from mechanisms.errors import InputError
from mechanisms.models import pgz
from mechanisms.models.sampling.chains import Schedule

REVIEWS = SOURCES["pgz"].simulate(students=10, assignments=2).reviews


@pytest.mark.parametrize(
    ("priors", "cause"),
    [
        ({"mu": 3}, "no prior named 'mu'. Choose from: mu_s"),
        ({"tau_s": 0}, "tau_s must be above 0"),
        ({"alpha_e": -1}, "alpha_e must be above 0"),
        ({"tau_b": 1e300}, "tau_b must be between"),
        ({"tau_b": float("nan")}, "finite number"),
        ({"tau_b": 10**400}, "finite number"),
        ({"tau_b": "4"}, "finite number"),
        ({"epsilon": 1.5}, "probability"),
        ({"mu_s": 7}, "off the scale of 0 to 5"),
        ({"theta_0": 1}, "both or neither"),
        ({"theta_0": -9, "theta_1": 1}, "positive"),
        ([("mu_s", 4)], "map names to numbers"),
    ],
)
def test_an_unknown_or_impossible_prior_is_refused_with_its_cause(priors, cause):
    with pytest.raises(InputError, match=cause):
        estimate_grades(REVIEWS, scale=(0, 5), model="pg1", priors=priors)


def test_priors_in_points_need_one_scale():
    scales = {"a000": (0, 5), "a001": (0, 20)}
    with pytest.raises(InputError, match="different scales"):
        estimate_grades(REVIEWS, scale=scales, model="pg1", priors={"tau_s": 1})
    assert estimate_grades(REVIEWS, scale=scales, model="pg1", priors={"alpha_tau": 3}).converged


def test_fixed_priors_in_points_give_the_posterior_that_algebra_gives():
    """With so large a shape every reliability is 2, and PG1 is Gaussian."""
    reviews = REVIEWS[REVIEWS.assignment == "a000"].assign(score=lambda rows: rows.score + 10)
    priors = {"mu_s": 13, "tau_s": 0.8, "tau_b": 3, "alpha_tau": 2e6, "beta_tau": 1e6}
    fit = estimate_grades(reviews, scale=(8, 19), model="pg1", priors=priors)

    design = np.hstack([pd.get_dummies(reviews.author), pd.get_dummies(reviews.grader)]).astype(float)
    covariance = np.linalg.inv(2 * design.T @ design + np.diag(np.repeat([0.8, 3], 10)))
    mean = covariance @ (2 * design.T @ reviews.score + np.repeat([0.8 * 13, 0], 10))
    sd = np.sqrt(np.diag(covariance))
    np.testing.assert_allclose(fit.grades.grade, mean[:10], atol=0.03)
    np.testing.assert_allclose(fit.grades.sd, sd[:10], rtol=0.1)
    np.testing.assert_allclose(fit.reviewers.bias, mean[10:], atol=0.03)
    np.testing.assert_allclose(fit.reviewers.bias_high, (mean + 1.645 * sd)[10:], atol=0.1)
    np.testing.assert_allclose(fit.reviewers.reliability, 2, rtol=0.01)
    between_rows = ~np.eye(10, dtype=bool)
    shared = (fit.belief.factors @ fit.belief.factors.T)[between_rows].mean()
    assert shared == pytest.approx(covariance[:10, :10][between_rows].mean(), rel=0.25)


def test_a_fixed_precision_line_is_in_points():
    fit = estimate_grades(
        REVIEWS.query("assignment == 'a000'").assign(score=lambda rows: rows.score + 10),
        scale=(8, 19),
        model="pg3",
        priors={"theta_0": -1, "theta_1": 0.2},
    )
    np.testing.assert_allclose(fit.reviewers.reliability, -1 + 0.2 * fit.grades.grade, rtol=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "priors",
    [
        {"epsilon": 0, "tau_l": 1e6},
        {"epsilon": 1, "alpha_e": 0.01, "beta_e": 0.01},
        {"alpha_tau": 0.001, "beta_tau": 0.001},
        {"tau_s": 1e-6, "tau_b": 1e9},
    ],
)
def test_extreme_but_possible_priors_give_finite_draws(priors):
    run = pgz.INFERENCE.sample(
        prepare(REVIEWS, None, (0, 5)), PGZ | priors, 0, 4, Schedule(max_rounds=1), True
    )
    assert all(np.isfinite(draws).all() for draws in run.draws.values())
