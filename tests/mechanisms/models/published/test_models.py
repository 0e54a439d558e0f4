"""What the published models promise their users."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.simulated_classes import PGZ, SOURCES
from mechanisms import estimate_grades
from mechanisms.classroom import prepare
from mechanisms.models import MODELS
from mechanisms.models.published.edges import Edges
from mechanisms.models.published.rounding import NormalOnInterval, rounding_intervals
from mechanisms.models.sampling import convergence
from tests.shared_data import DATA, needs_shared_data

pytestmark = pytest.mark.filterwarnings("error")
SAMPLED = ["pg1", "pg1-st", "pg1-stb", "pg2", "pg3", "pg3-sb", "pgz"]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def covered(truth, low, high):
    return np.mean((low <= truth) & (truth <= high))


@pytest.mark.parametrize("model", SAMPLED)
def test_each_reviewer_gets_the_traits_of_the_model_with_intervals_in_any_row_order(model):
    reviews, truth = SOURCES["pgz"].simulate(students=12, assignments=2)
    staff, priors = truth.iloc[::7].round(), PGZ | {"theta_0": 1, "theta_1": 0.1}
    fit = estimate_grades(reviews, staff, (0, 5), model, priors)
    for trait in ["bias", "reliability", *["effort"] * (model == "pgz")]:
        low, mean, high = (fit.reviewers[trait + end] for end in ("_low", "", "_high"))
        assert ((low <= mean + 1e-6) & (mean <= high + 1e-6)).all()
    assert ("effort" in fit.reviewers) == (model == "pgz")
    shuffled = estimate_grades(reviews.sample(frac=1, random_state=0), staff[::-1], (0, 5), model, priors)
    pd.testing.assert_frame_equal(shuffled.grades, fit.grades, check_exact=True)


@pytest.mark.parametrize("model", ["pg1", "pg3", "pgz"])
def test_learning_the_priors_costs_little_against_knowing_them(model):
    source = SOURCES[model]
    reviews, truth = source.simulate(students=250, seed=3)
    known, learnt = (
        estimate_grades(reviews, None, source.scale, model, priors).grades for priors in (source.priors, None)
    )
    assert rms(learnt.grade - truth.score) < 1.08 * rms(known.grade - truth.score)
    assert 0.82 < covered(truth.score, learnt.low, learnt.high) < 0.96


@pytest.mark.parametrize("model", ["pg1", "pg3", "vancouver"])
def test_without_priors_the_unit_of_the_scale_does_not_matter(model):
    reviews = SOURCES["pg1"].simulate(students=30).reviews
    plain = estimate_grades(reviews, scale=(0, 10), model=model)
    wide = estimate_grades(reviews.assign(score=40 * reviews.score - 100), scale=(-100, 300), model=model)
    np.testing.assert_allclose((wide.grades.grade + 100) / 40, plain.grades.grade, atol=0.08)
    np.testing.assert_allclose(wide.reviewers.reliability * 40**2, plain.reviewers.reliability, rtol=0.1)


@pytest.mark.parametrize("model", ["pg1-stb", "pg3-sb"])
def test_a_shared_bias_leaves_the_class_where_its_peers_put_it_until_staff_say_otherwise(model):
    reviews, truth = SOURCES["pg1"].simulate(students=10, assignments=4)
    alone = estimate_grades(reviews, scale=(0, 50), model=model)
    assert alone.grades.grade.mean() == pytest.approx(reviews.score.mean(), abs=0.5)
    checked = estimate_grades(reviews, truth.assign(score=truth.score - 3)[::4], (0, 50), model)
    assert checked.grades.grade.mean() == pytest.approx(truth.score.mean() - 3, abs=0.5)


def test_an_assignment_without_reviews_does_not_hold_up_pg3():
    reviews = SOURCES["pg3"].simulate(students=30, assignments=2).reviews
    reviews.loc[reviews.assignment == "a001", "score"] = np.nan
    fit = estimate_grades(reviews, model="pg3")
    assert fit.converged
    assert fit.grades.grade.isna().tolist() == [False] * 30 + [True] * 30


def test_pg2_follows_biases_that_drift_where_pg1_cannot():
    reviews, truth = SOURCES["pg1"].simulate(students=60, assignments=6, reviews=5)
    time, person = (reviews[column].str[1:].astype(int) for column in ("assignment", "grader"))
    drift = np.random.default_rng(0).normal(0, 1, (6, 60)).cumsum(axis=0)
    reviews["score"] += drift[time, person]
    pg1, pg2 = (estimate_grades(reviews, scale=(-10, 25), model=model) for model in ("pg1", "pg2"))
    assert rms(pg2.grades.grade - truth.score) < 0.9 * rms(pg1.grades.grade - truth.score)
    assert rms(pg2.reviewers.bias - drift[-1]) < 0.8 * rms(pg1.reviewers.bias - drift[-1])


def test_pg3_cautions_that_a_grade_depends_on_its_authors_reviewing_and_it_does():
    assert all("own reviewing" in MODELS[model].caution for model in ("pg3", "pg3-sb"))
    source = SOURCES["pg3"]
    careful = source.simulate(students=30).reviews
    careless = careful.copy()
    careless.loc[careless.grader == "s000000", "score"] = [2, 10, 2, 10]
    before, after = (
        estimate_grades(reviews, model="pg3", priors=source.priors).grades.grade[0]
        for reviews in (careful, careless)
    )
    assert after < before - 0.3


def test_pg3_takes_reviewers_who_handed_nothing_in_and_says_so():
    reviews, truth = SOURCES["pg3"].simulate(students=40)
    fit = estimate_grades(reviews.assign(grader="guest " + reviews.grader), model="pg3")
    assert fit.converged
    assert fit.draws.shape[2] == len(fit.grades) == 40
    assert "40 of 40 reviewers have no submission" in fit.notices[0]
    assert rms(fit.grades.grade - truth.score) < 0.7


@needs_shared_data
def test_pgz_agrees_with_the_sampler_of_its_authors():
    reviews, reference = (
        pd.read_csv(DATA / "reference" / f"pgz-{part}.csv") for part in ("reviews", "posterior")
    )
    grades = estimate_grades(reviews, scale=(0, 5), model="pgz", priors=PGZ).grades
    assert rms(grades.grade - reference.posterior_mean) < 0.05
    assert rms(grades.sd - reference.posterior_sd) < 0.05


def test_pgz_finds_the_reviewer_who_makes_no_effort():
    priors = PGZ | {"mu_s": 3, "tau_s": 0.5, "alpha_tau": 8}
    reviews = replace(SOURCES["pgz"], priors=priors).simulate(students=30, assignments=5, reviews=6).reviews
    reviews.loc[reviews.grader == "s000007", "score"] = 3
    assert estimate_grades(reviews, None, (0, 5), "pgz", priors).reviewers.effort.idxmin() == 7


def test_pgz_trusts_staff_as_far_as_their_priors_say():
    reviews, truth = SOURCES["pgz"].simulate(students=20)
    staff = truth.head(1).assign(score=2)
    usual, exact = (
        estimate_grades(reviews, staff, (0, 5), "pgz", PGZ | priors).draws[..., 0].mean()
        for priors in ({}, {"alpha_tau_staff": 1000, "beta_tau_staff": 10})
    )
    assert 2 < exact < 2.6 < usual


@pytest.mark.parametrize(
    ("scale", "scores", "expected"),
    [
        ((0, 5), [0, 3, 5], [(None, 0.5), (2.5, 3.5), (4.5, None)]),
        ((1, 4), [1, 2.5, 3], [(None, 1.25), (2.25, 2.75), (2.75, 3.25)]),
        ((0, 7.5), [1, 7], [(0.75, 1.25), (6.75, 7.25)]),
        ((0, 1), [0.3, 1], [(0.25, 0.35), (0.95, None)]),
        ((0, 10), [np.pi, 10], [(np.pi - 0.005, np.pi + 0.005), (9.995, None)]),
    ],
)
def test_pgz_rounds_to_the_marks_that_the_class_uses(scale, scores, expected):
    rows = {"assignment": "a1", "grader": list("abc")[: len(scores)], "author": "z", "score": scores}
    classroom = prepare(pd.DataFrame(rows), None, scale)
    ends = np.transpose(rounding_intervals(classroom, Edges.of_peers(classroom)))
    points = np.where(np.abs(ends) > 100, np.nan, scale[0] + ends * (scale[1] - scale[0]))
    np.testing.assert_allclose(points, np.array(expected, dtype=float))


@given(st.floats(-30, 30), st.floats(0.01, 3), st.floats(0, 1))
def test_a_report_before_rounding_lies_in_its_interval_however_far_out(middle, half_width, share):
    normal = NormalOnInterval(*(np.array([value]) for value in (0.0, 1.0, middle, half_width)))
    point = normal.quantile(share * normal.mass)[0]
    below = stats.truncnorm.cdf(point, middle - half_width, middle + half_width)
    assert abs(point - middle) <= half_width + 1e-9
    assert min(abs(below - share), abs(1 - below - share)) < 1e-6


def test_a_fit_that_cannot_converge_runs_longer_and_then_says_so(monkeypatch):
    monkeypatch.setattr(convergence, "MIN_ESS", np.inf)
    fit = estimate_grades(SOURCES["pgz"].simulate(students=5).reviews, None, (0, 5), "pg1", PGZ)
    assert not fit.converged
    assert fit.diagnostics["sweeps"] > 10_000
    assert "has not converged" in fit.notices[0]


def test_fitting_never_imports_jax(pytestconfig):
    script = (
        "import sys; from benchmarks.simulated_classes import PGZ, SOURCES;"
        "from mechanisms import estimate_grades;"
        "reviews = SOURCES['pgz'].simulate(10).reviews;"
        "[estimate_grades(reviews, model=name, priors=PGZ) for name in ('pg3', 'pgz', 'vancouver')];"
        "assert not {'jax', 'numpyro', 'scipy.stats'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=pytestconfig.rootpath)
