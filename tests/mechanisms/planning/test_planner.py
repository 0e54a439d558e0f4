import itertools
import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mechanisms.classroom import prepare
from mechanisms.errors import InputError
from mechanisms.estimate import fit_classroom
from mechanisms.planning.assumptions import CourseParameters
from mechanisms.planning.department import Demand, error_curves, split_hours
from mechanisms.planning.planner import make_plan
from mechanisms.planning.question import Question
from mechanisms.planning.realised import realised_gap
from mechanisms.planning.trials import Size

COURSE = CourseParameters(0.15, 0.05, 0.1, 0.04, 0.05, 0.04, reviews=400, staff_grades=40, second_marks=20)


def question(**changes):
    return Question(**{"students": 40, "peer_reviews": 160, "submissions": 40} | changes)


def test_the_answer_sharpens_round_by_round():
    seen = []
    answer = make_plan(
        question(staff_grades=15), 90, progress=lambda done, so_far: seen.append((done, so_far))
    )
    assert [so_far.is_final for _, so_far in seen] == [False] * (len(seen) - 1) + [True]
    assert seen[0][0] < seen[-1][0] == 1
    assert answer.plans[0].average_margin < 0.7 * seen[0][1].plans[0].average_margin
    assert "dissertation" in answer.notes[0]


def test_plans_that_the_simulation_cannot_separate_are_called_tied():
    answer = make_plan(question(staff_grades=15), 10)
    assert sum(plan.is_tied for plan in answer.plans) > 1
    assert "cannot be told apart" in answer.summary[-1]


def test_noisy_peers_and_exact_staff_call_for_divide_and_conquer():
    course = replace(COURSE, noise_sd=0.2, shared_sd=0.02, staff_sd=0.02, offset_sd=0.02)
    answer = make_plan(question(staff_grades=25, course=course, goal="worst"), 40)
    assert answer.plans[answer.recommended].staff_only >= 15 and not answer.plans[0].is_tied
    assert "this course's own parameters, fitted to 400" in answer.notes[0]


def test_the_first_checks_remove_the_classs_offset():
    curve = make_plan(question(staff_grades=5, course=replace(COURSE, offset_sd=0.15)), 40).curve
    assert curve[2]["error"] < 0.6 * curve[0]["error"]


def test_the_chance_against_one_instructor_follows_the_instructors_own_error():
    def chance(staff_sd):
        return (
            make_plan(question(staff_grades=10, course=replace(COURSE, staff_sd=staff_sd)), 30)
            .plans[0]
            .chance
        )

    assert chance(0.02) < 0.1 and chance(0.2) > 0.9


def test_errors_are_in_points_of_the_scale():
    ten, hundred = (
        make_plan(question(staff_grades=6, scale=scale), 5).plans[0] for scale in ((0, 10), (-50, 50))
    )
    assert hundred.average == pytest.approx(10 * ten.average)


def test_money_becomes_hours_and_the_reserve_comes_first():
    asked = question(money=100, hourly_rate=25, minutes=12)
    plan = make_plan(asked, 3).plans[0]
    assert (asked.reserve, plan.staff_grades, plan.hours, plan.cost) == (3, 17, 4, 100)


def test_the_reverse_question_finds_the_fewest_hours():
    asked = question(target_error=0.6, course=COURSE, staff_only=0)
    need = make_plan(asked, 20).needed
    assert need.is_reached and need.hours_low <= need.hours <= need.hours_high
    enough, too_few = (
        make_plan(replace(asked, target_error=None, staff_grades=need.staff_grades - fewer), 20)
        for fewer in (0, 1)
    )
    assert enough.plans[0].average <= 0.6 < too_few.plans[0].average


def test_an_error_that_no_budget_reaches_is_explained():
    answer = make_plan(question(target_error=0.01), 3)
    assert not answer.needed.is_reached and "No number of hours" in answer.summary[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"hours": 0.3},
            "pay for 1 grading. That does not cover the 3 gradings kept back.*at least 0.5 hours",
        ),
        ({"staff_grades": 5, "peer_reviews": 30}, "leave 5 of the 40 submissions with no grade"),
        (
            {"staff_grades": 5, "students": 4, "submissions": 4, "peer_reviews": 16},
            "only 3 other submissions",
        ),
        ({"hours": 5, "students": 100_001}, "from 2 to 100,000"),
        ({"hours": math.nan}, "staff hours must be from 0"),
        ({"money": 5}, "needs the hourly rate"),
        ({"hours": 5, "money": 5}, "in one way"),
        ({}, "Give a budget"),
    ],
)
def test_an_impossible_question_is_explained(changes, message):
    with pytest.raises(InputError, match=message):
        question(**changes)


@settings(max_examples=20)
@given(
    st.sampled_from([2, 3, 7, 30, 100_000]),
    st.integers(1, 3),
    st.floats(0.5, 3),
    st.floats(0, 1.5),
    st.sampled_from([None, COURSE]),
    st.sampled_from([None, 1.0]),
)
def test_any_question_is_refused_or_answered_within_its_budget(students, group, load, share, course, target):
    work, hours = max(students // group, 2), students * share / 6
    try:
        asked = Question(
            students, int(students * load), work, hours=hours, course=course, target_error=target
        )
    except InputError:
        return
    answer = make_plan(asked, 3)
    json.dumps(answer.as_dict(), allow_nan=False)
    for plan in answer.plans:
        assert plan.hours <= hours + 1e-9 and plan.peer_reviews <= asked.peer_reviews
        assert plan.peer_graded + plan.staff_only == work


@pytest.fixture(scope="module")
def simulated_course():
    """Peers with sds of 1.4 for quality, 0.5 for bias and 0.9 for noise. Two markers, of sd 0.6, grade a third."""
    rng, size = np.random.default_rng(0), 300
    author = np.repeat(np.arange(size), 5)
    grader, quality = (author + np.tile([1, 3, 8, 20, 47], size)) % size, rng.normal(0, 1.4, size)
    score = rng.normal(quality[author] + rng.normal(0, 0.5, size)[grader], 0.9)
    staff = pd.DataFrame({"assignment": "a", "author": np.arange(200) // 2, "staff": np.arange(200) % 2})
    truth = rng.normal(quality - 1, 0.4)
    reviews = pd.DataFrame({"assignment": "a", "grader": grader, "author": author, "score": score})
    return prepare(reviews, staff.assign(score=rng.normal(truth[staff["author"]], 0.6)), (-10, 10))


def test_a_courses_parameters_are_recovered_from_its_fit(simulated_course):
    found = CourseParameters.of(simulated_course, fit_classroom(simulated_course))
    in_points = [
        20 * sd for sd in (found.quality_sd, found.bias_sd, found.noise_sd, found.staff_sd, found.shared_sd)
    ]
    assert in_points == pytest.approx([1.4, 0.5, 0.9, 0.6, 0.4], abs=0.15)
    assert found.knows_staff_error
    assert CourseParameters.of(simulated_course, fit_classroom(simulated_course, "mean")) is None


def test_the_realised_gap_is_measured_without_the_staff_grade_itself(simulated_course):
    checked = np.unique(simulated_course.staff_submission)
    peers = np.bincount(simulated_course.review_submission, simulated_course.review_score) / 5
    by_hand = np.sqrt(np.mean((peers - simulated_course.staff_means())[checked] ** 2))
    found = realised_gap(simulated_course, checked, "mean")
    assert found["low"] < found["gap"] == pytest.approx(by_hand) and found["gap"] < found["high"]


def test_no_other_split_of_the_hours_has_less_error():
    sizes = [
        (Size(20, 20, 40), None),
        (Size(30, 30, 120), COURSE),
        (Size(12, 12, 36), replace(COURSE, noise_sd=0.2)),
    ]
    demands = [Demand(curve, minutes=6) for curve in error_curves(sizes)]

    def error(shares):
        return sum(
            each.submissions * each.error_with(hours) ** 2
            for each, hours in zip(demands, shares, strict=True)
        )

    shares = split_hours(4, demands)
    every = itertools.product(
        *([each.hours_for(n) for n in range(5, each.submissions + 1)] for each in demands)
    )
    assert sum(shares) == pytest.approx(4)
    assert error(shares) == pytest.approx(min(error(other) for other in every if sum(other) <= 4 + 1e-9))


@given(
    st.floats(0, 30),
    st.lists(st.tuples(st.floats(1, 30), st.floats(0, 4), st.none() | st.floats(0, 4)), max_size=4),
)
def test_a_split_keeps_to_the_budget_and_to_what_is_fixed_or_committed(hours, courses):
    demands = [Demand([(0, 0.03), (4, 0.02), (30, 0.01)], *course) for course in courses]
    if hours < sum(demand.least_hours for demand in demands) - 1e-9:
        with pytest.raises(InputError, match="need at least"):
            split_hours(hours, demands)
        return
    shares = split_hours(hours, demands)
    assert sum(shares) <= hours + 1e-6
    for demand, share in zip(demands, shares, strict=True):
        assert share >= demand.committed and (
            demand.fixed is None or share == max(demand.fixed, demand.committed)
        )
