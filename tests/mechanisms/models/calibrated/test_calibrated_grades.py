"""What staff and students can count on from the default model."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulated_classes import PG1, SOURCES, Source
from mechanisms import estimate_grades
from mechanisms.models import calibrated
from mechanisms.models.sampling import convergence

REVIEWS, TRUTH = Source("pg1", PG1 | {"mu_s": 8, "beta_tau": 1}, (0, 10)).simulate(30, 2, reviews=3)
STAFF = TRUTH[::5]
HARSH_STAFF = STAFF.assign(score=STAFF.score - 2)


def grades(reviews=REVIEWS, staff=STAFF, **options):
    return estimate_grades(reviews, staff, **options).grades.set_index(["assignment", "author"]).grade


def test_grades_hardly_move_with_the_seed():
    assert 0 < (grades(seed=1) - grades(seed=2)).abs().max() < 0.03


def test_a_grade_does_not_depend_on_who_wrote_the_work():
    """The authors get new names in each assignment, which cuts every tie to their other work and reviews."""

    def renamed(table):
        return table.assign(author=table.author.str[::-1] + table.assignment)

    expected = renamed(grades().reset_index()).set_index(["assignment", "author"]).grade
    assert (grades(renamed(REVIEWS), renamed(STAFF)) - expected).abs().max(skipna=False) < 0.03


@settings(max_examples=4)
@given(st.floats(-1000, 1000), st.floats(0.001, 1000))
def test_grades_follow_a_change_of_scale(low, factor):
    def rescaled(table):
        return table.assign(score=low + factor * table.score)

    moved = grades(rescaled(REVIEWS), rescaled(STAFF), scale=(low, low + factor * 10))
    np.testing.assert_allclose((moved - low) / factor, grades(), atol=0.01)


def test_grades_mirror_when_a_low_score_is_the_good_one():
    mirrored = grades(REVIEWS.assign(score=10 - REVIEWS.score), STAFF.assign(score=10 - STAFF.score))
    np.testing.assert_allclose(10 - mirrored, grades(), atol=0.03)


@pytest.mark.parametrize(
    "staff", [None, HARSH_STAFF, STAFF.assign(score=10 - STAFF.score)], ids=["no staff", "harsh", "contrary"]
)
def test_a_grade_does_not_fall_as_one_review_rises_through_the_scale(staff):
    row = REVIEWS.index[(REVIEWS.assignment == "a000") & (REVIEWS.author == "s000001")][0]
    path = [
        grades(REVIEWS.assign(score=REVIEWS.score.mask(REVIEWS.index == row, score)), staff)[
            "a000", "s000001"
        ]
        for score in (0, 2, 4, 6, 8, 10)
    ]
    assert np.diff(path).min() > -0.02


def test_it_learns_how_generous_peers_are():
    fit = estimate_grades(REVIEWS, HARSH_STAFF)
    assert fit.offsets.offset.tolist() == pytest.approx([2, 2], abs=0.4)
    assert ((fit.offsets.low < 2) & (fit.offsets.high > 2)).all()
    assert (fit.grades.grade - TRUTH.score).mean() == pytest.approx(-2, abs=0.3)


def test_a_new_assignment_starts_from_what_the_course_has_shown():
    offsets = estimate_grades(REVIEWS, HARSH_STAFF[HARSH_STAFF.assignment == "a000"]).offsets
    assert offsets.offset[1] > 1
    assert offsets.high[1] - offsets.low[1] > offsets.high[0] - offsets.low[0]


def test_it_finds_the_harsh_reviewer_and_the_erratic_one():
    reviews = SOURCES["pg1"].simulate(20, 4).reviews
    reviews.loc[reviews.grader == "s000003", "score"] -= 3
    reviews.loc[reviews.grader == "s000007", "score"] = [2, 10] * 8
    reviewers = estimate_grades(reviews.assign(score=reviews.score.clip(0, 10))).reviewers.set_index("grader")
    assert reviewers.bias.idxmin() == "s000003"
    assert reviewers.bias_high["s000003"] < -1
    assert reviewers.reliability.idxmin() == "s000007"


def test_it_learns_which_criterion_peers_can_judge():
    judged, truth = SOURCES["pg1"].simulate(80)
    misjudged = SOURCES["pg1"].simulate(80).reviews
    impression = dict(zip(truth.author, np.random.default_rng(1).uniform(3, 9, 80), strict=True))
    misjudged["score"] = misjudged.author.map(impression)
    by_criterion = pd.concat([judged.assign(criterion="code"), misjudged.assign(criterion="style")])
    totals, staff = judged.assign(score=judged.score + misjudged.score), truth.assign(score=truth.score + 6)
    errors = [
        np.std(grades(rows, staff[::3], scale=(0, 20)).array - staff.score) for rows in (by_criterion, totals)
    ]
    assert errors[0] < 0.8 * errors[1]


def test_a_zero_for_work_that_no_peer_saw_moves_no_other_grade():
    absent = pd.DataFrame({"assignment": "a000", "author": ["x", "y", "z"], "score": 0})
    assert (grades(staff=pd.concat([STAFF, absent])) - grades()).abs().max() < 0.03


@pytest.mark.parametrize("known", [0, 1, 12])
def test_conditioning_lands_near_the_refit(known):
    checks = TRUTH.assign(score=TRUTH.score - 1)
    staff, row = checks[::5][:known], 13
    before = estimate_grades(REVIEWS, staff).belief
    at_once = before.condition(row, checks.score[row])
    refit = estimate_grades(REVIEWS, pd.concat([staff, checks.loc[[row]]])).belief
    assert np.sqrt(np.mean((at_once.table().grade - refit.table().grade) ** 2)) < 0.08
    assert at_once.uncertainty() == pytest.approx(refit.uncertainty(), rel=0.1)


def test_the_draws_tell_the_same_story_as_the_table():
    fit = estimate_grades(REVIEWS, STAFF)
    unchecked = ~fit.belief.checked
    draws = fit.draws[:, :, unchecked]
    np.testing.assert_allclose(draws.mean(axis=(0, 1)), fit.belief.mean[unchecked], atol=0.07)
    np.testing.assert_allclose(draws.std(axis=(0, 1)), fit.belief.variance[unchecked] ** 0.5, rtol=0.12)


def test_a_class_that_agrees_on_full_marks_is_still_in_doubt():
    assert estimate_grades(REVIEWS.assign(score=10)).grades.low.max() < 9.5


def test_the_belief_stays_small_however_many_assignments_there_are():
    belief = estimate_grades(SOURCES["pg1"].simulate(4, 100, reviews=2).reviews).belief
    assert belief.factors.shape[1] <= 205
    assert belief.variance[:40].mean() == pytest.approx(belief.variance[-40:].mean(), rel=0.1)


def test_a_fit_that_cannot_converge_runs_longer_and_then_says_so(monkeypatch):
    monkeypatch.setattr(convergence, "MIN_ESS", 1e9)
    monkeypatch.setattr(calibrated, "_ROUNDS", 2)
    fit = estimate_grades(REVIEWS)
    assert not fit.converged
    assert fit.diagnostics["sweeps"] > fit.draws.shape[1]
    assert "not converged" in fit.notices[0]


def test_it_says_that_it_has_no_use_for_priors():
    assert calibrated.PRIORS_IGNORED in estimate_grades(REVIEWS, priors={"mu_s": 7}).notices
