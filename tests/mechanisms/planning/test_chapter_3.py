"""The dissertation's mathematics, against its definitions, its table and independent computations."""

from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mechanisms.errors import InputError
from mechanisms.planning import (
    DISSERTATION,
    SCORES,
    GaussianForecasts,
    Reviews,
    ScoreDistribution,
    budget_allocations,
    chances_against_instructor,
    compare_allocations,
    fit_classes,
    instructor_grades,
    log_score,
    one_instructor,
    peer_review,
    real_allocations,
    regrade_least_certain,
    simulate_classes,
    squared_error,
)
from mechanisms.planning.allocations import OVERLAP
from mechanisms.planning.dominance import first_order, greater_mean, second_order
from tests.shared_data import DATA, needs_shared_data


def test_the_log_score_is_the_log_of_the_normal_density():
    forecasts, truth = GaussianForecasts(np.array([4.0, 3.0]), np.array([0.25, 2.0])), np.array([4.5, 1.0])
    assert log_score(forecasts, truth) == pytest.approx(stats.norm.logpdf(truth, [4, 3], [0.5, 2**0.5]))
    assert SCORES["squared-error"].of(forecasts, truth).tolist() == [-0.25, -4]


def test_the_one_instructor_forecast_matches_simulated_instructors():
    classes, instructor = simulate_classes(3000, 100), one_instructor()
    marks = instructor_grades(classes)
    for mark in (2, 3, 4, 5):
        truth = classes.truth[marks == mark]
        assert instructor.evidence[mark] == pytest.approx(np.mean(marks == mark), abs=0.003)
        assert instructor.mean[mark] == pytest.approx(truth.mean(), abs=0.015)
        assert instructor.variance[mark] == pytest.approx(truth.var(), abs=0.015)
    for score in SCORES:
        realised = score.of(instructor.forecasts(marks), classes.truth)
        assert instructor.expected_scores(score, classes.truth[:300]).mean() == pytest.approx(
            realised.mean(), abs=0.01
        )
    grid = np.linspace(-2, 10, 1201)
    assert np.exp(instructor.forecasts(np.full(1201, 5)).log_density(grid)).sum() / 100 == pytest.approx(
        1, abs=1e-3
    )


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=6))
def test_dominance_agrees_with_its_definition_by_cdfs(pairs):
    ours, theirs = np.array(pairs).T
    gap = (theirs[:, None] <= np.arange(8)).sum(axis=0) - (ours[:, None] <= np.arange(8)).sum(axis=0)
    assert first_order(ours, theirs) == (gap.min() >= 0 and gap.max() > 0)
    assert second_order(ours, theirs) == (gap.cumsum().min() >= 0 and gap.cumsum().max() > 0)
    assert first_order(ours, theirs) <= greater_mean(ours, theirs)


def test_less_risk_with_the_same_mean_dominates_only_in_the_second_order():
    safe, risky = np.array([2, 2]), np.array([1, 3])
    assert [holds(safe, risky) for holds in (first_order, second_order, greater_mean)] == [False, True, False]


def test_the_average_distribution_sorts_each_class_first_and_mixes_by_weight():
    averaged = ScoreDistribution.averaged(np.array([[3.0, 1.0], [2.0, 5.0]]))
    assert averaged.values.tolist() == [1.5, 4]
    mixed = ScoreDistribution.mixture([(3, averaged), (1, ScoreDistribution.averaged(np.array([[0.0]])))])
    assert (mixed.mean, mixed.quantile(0.1), mixed.quantile(0.9)) == (pytest.approx(0.75 * 2.75), 0, 4)


def test_the_allocations_are_those_of_table_3_1():
    rows = [(*astuple(each)[:3], each.peers_per_submission) for each in budget_allocations(120, 480, 60)]
    assert rows == [(120, 60, 0, 4), (96, 36, 24, 5), (80, 20, 40, 6), (69, 9, 51, 7), (60, 0, 60, 8)]


@given(st.integers(2, 400), st.integers(1, 8), st.integers(0, 500))
def test_a_real_allocation_grades_everything_within_both_budgets(size, each, staff):
    reviews = size * min(each, size - 1)
    allocations = real_allocations(size, reviews, staff)
    assert allocations[0].staff_only == 0
    for allocation in allocations:
        assert allocation.peer_graded + allocation.staff_only == size
        assert allocation.staff_grades <= staff and allocation.peer_reviews <= reviews
        assert allocation.regraded >= min(OVERLAP, staff, size)
        assert reviews // size < allocation.peer_graded
    assert budget_allocations(size, reviews, staff)[-1].staff_only == min(staff, size)


def test_a_budget_that_leaves_work_ungraded_says_how_much():
    with pytest.raises(InputError, match="leave 10 of the 120 submissions with no grade"):
        budget_allocations(120, 100, 10)


def test_reviews_are_spread_evenly_and_nobody_reviews_themselves():
    reviews = peer_review(simulate_classes(2), 483, 69)
    assert np.bincount(reviews.submission[1]).tolist() == [7] * 69
    assert (reviews.grader != reviews.submission).all()


def test_a_snake_draft_evens_out_the_quality_of_each_submissions_reviewers():
    classes = simulate_classes(3, 40)

    def unevenness(method):
        reviews = peer_review(classes, 160, method=method, quality=classes.reliability)
        return (
            np.take_along_axis(classes.reliability, reviews.grader, 1)
            .reshape(3, 40, 4)
            .mean(axis=2)
            .std(axis=1)
        )

    assert (unevenness("snake-draft") < unevenness("random")).all()


def test_batched_forecasts_are_calibrated_and_regrading_improves_them():
    classes = simulate_classes(30)
    reviews = peer_review(classes, 480)
    peers = fit_classes(classes, reviews, draws=60)
    assert squared_error(peers, classes.truth).mean() == pytest.approx(peers.variance.mean(), rel=0.07)
    marks = instructor_grades(classes)
    staff = regrade_least_certain(peers, marks, 60)
    regraded = ~np.isnan(staff)
    assert (regraded.sum(axis=1) == 60).all()
    assert peers.variance[0, regraded[0]].min() >= peers.variance[0, ~regraded[0]].max()
    refitted, conditioned = (
        squared_error(forecasts, classes.truth)[regraded].mean()
        for forecasts in (
            fit_classes(classes, reviews, staff, draws=60),
            one_instructor().update(peers, marks),
        )
    )
    assert refitted < 0.75 * squared_error(peers, classes.truth)[regraded].mean()
    assert conditioned == pytest.approx(refitted, rel=0.05)


def test_with_every_review_ignored_a_submission_keeps_the_prior():
    classes = simulate_classes(1, 10)
    reviews = peer_review(classes, 10)
    forecasts = fit_classes(classes, reviews.without(np.arange(10)[None] == reviews.grader[0, 0]), draws=5)
    assert (forecasts.mean[0, 0], forecasts.variance[0, 0]) == pytest.approx(
        (DISSERTATION.mu_s, 1 / DISSERTATION.tau_s)
    )


@needs_shared_data
def test_a_batch_agrees_with_the_sampler_of_zarkoob_et_al():
    table = pd.read_csv(DATA / "reference" / "pgz-reviews.csv")
    theirs = pd.read_csv(DATA / "reference" / "pgz-posterior.csv").sort_values("author")
    codes = (pd.factorize(table[name], sort=True)[0] for name in ("author", "grader"))
    reviews = Reviews(*(np.tile(column, (2, 1)) for column in (*codes, table["score"].to_numpy(float))))
    ours = fit_classes(simulate_classes(2), reviews)
    assert np.sqrt(np.mean((ours.mean - theirs["posterior_mean"].to_numpy()) ** 2)) < 0.05
    assert np.sqrt(np.mean((ours.variance**0.5 - theirs["posterior_sd"].to_numpy()) ** 2)) < 0.04


def test_perfect_peers_dominate_the_instructor_and_the_prior_does_not():
    classes = simulate_classes(3)
    perfect = GaussianForecasts(classes.truth, np.full((3, 120), 1e-4))
    blind = replace(perfect, mean=np.full((3, 120), 4.0), variance=np.full((3, 120), 0.64))
    for score in SCORES:
        assert (chances_against_instructor(classes, perfect, score, 50)["first-order"] == 1).all()
        assert chances_against_instructor(classes, blind, score, 50)["greater-mean"].max() < 0.1


def test_divide_and_conquer_protects_the_worst_only_when_the_instructors_luck_is_averaged_away():
    ends = budget_allocations(120, 480, 60)[::4]
    table = compare_allocations(simulate_classes(30), ends, draws=50).query("score == 'log'")
    gain = table.pivot_table("value", ["statistic", "instructor"], "staff_only").diff(axis=1)[60]
    assert gain["fifth percentile", "expected"] > 0.2 > gain["fifth percentile", "realised"]
    assert abs(gain["mean", "expected"]) < 0.05
