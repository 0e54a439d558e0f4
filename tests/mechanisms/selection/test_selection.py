from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mechanisms.belief import Belief
from mechanisms.classroom import prepare
from mechanisms.errors import InputError
from mechanisms.selection import RULES, ReviewGraph, choose_next, forecast, plan_checks
from mechanisms.selection.rule import Situation
from mechanisms.selection.rules import mer

every_rule = pytest.mark.parametrize("rule", RULES.names())


def belief_of(own, factors, staff_variance=0.2):
    size = len(own)
    return Belief(
        mean=np.full(size, 7.0),
        own=np.array(own, float),
        factors=np.array(factors, float).reshape(size, -1),
        staff_variance=np.full(size, staff_variance),
        checked=np.zeros(size, bool),
        scale_low=np.zeros(size),
        scale_high=np.full(size, 10.0),
    )


def random_belief(size, seed=0):
    rng = np.random.default_rng(seed)
    return belief_of(rng.uniform(0.1, 1, size), rng.normal(0.3, 0.3, (size, 3)))


def ring(size):
    """Each student reviews the next."""
    rows = np.arange(size)
    return ReviewGraph(rows.astype(str).astype(object), rows, (rows - 1) % size, np.full(size, 7.0))


def unreviewed(belief, row):
    keep = np.arange(len(belief)) != row
    return replace(
        belief,
        mean=np.where(keep, belief.mean, np.nan),
        own=belief.own * keep,
        factors=belief.factors * keep[:, None],
    )


@given(st.integers(0, 1000))
def test_the_model_rules_agree_with_the_full_covariance_after_the_checks_under_way(seed):
    belief, taken = random_belief(9, seed), [0, 1]
    covariance = np.diag(belief.own) + belief.factors @ belief.factors.T
    for row in taken:
        covariance -= np.outer(covariance[row], covariance[row]) / (covariance[row, row] + 0.2)
    covariance = covariance[2:, 2:]
    variance = np.diag(covariance)
    explained = covariance**2 / (variance + 0.2)[:, None]
    entropy = -np.log1p(-explained / variance * (1 - np.eye(7))).sum(axis=1) / 2

    expecting = belief.condition(0, 7).condition(1, 7)
    fall = [
        9 * (expecting.uncertainty() ** 2 - expecting.condition(row, 7).uncertainty() ** 2)
        for row in range(2, 9)
    ]

    situation = Situation(belief, ring(9), np.isin(np.arange(9), taken))
    for rule, expected in {"pmv": variance, "evr": fall, "mer": entropy}.items():
        np.testing.assert_allclose(RULES[rule].priority(situation), expected, rtol=1e-6)


def test_the_shortlist_of_a_large_class_keeps_the_exact_choice_of_mer(monkeypatch):
    belief = random_belief(600)
    exact = choose_next(belief, ring(600), "mer")
    monkeypatch.setattr(mer, "MOST_CORRELATIONS", 600 * 20)
    assert choose_next(belief, ring(600), "mer") == exact


def test_gpd_goes_to_the_far_side_of_the_graph_and_first_to_a_part_that_is_cut_off():
    belief = random_belief(10).condition(0, 7)
    assert choose_next(belief, ring(10), "gpd").row == 5
    graders = np.array([8, 0, 1, 2, 3, 4, 5, 6, 7, 10])
    assert choose_next(belief, replace(ring(10), review_grader=graders), "gpd").row == 9


def test_gdv_takes_the_most_disputed():
    graph = ReviewGraph(
        np.array(list("abc")), np.repeat([0, 1, 2], 2), np.arange(3, 9), np.array([9, 9, 2, 8, 1, 3.0])
    )
    assert [choice.row for choice in plan_checks(random_belief(3), graph, 3, "gdv")] == [1, 2, 0]


@pytest.mark.parametrize("rule", ["pmv", "mer", "evr"])
def test_a_second_marker_is_sent_to_what_the_first_will_not_reveal(rule):
    belief = belief_of([0.1] * 6, [[1.1, 0]] * 3 + [[0, 1]] * 3)
    first = choose_next(belief, ring(6), rule).row
    assert first < 3 <= choose_next(belief, ring(6), rule, taken=[first]).row


@every_rule
@pytest.mark.parametrize(
    "belief", [random_belief(8), belief_of([0] * 8, [[]] * 8, 0), belief_of([0] * 8, [1] * 8, 0)]
)
def test_markers_get_each_submission_once_and_unreviewed_work_first(rule, belief):
    belief, taken = unreviewed(belief, 5).condition(2, 7), []
    while choice := choose_next(belief, ring(8), rule, taken):
        taken.append(choice.row)
        assert not any(map(str.isdigit, choice.reason))
    assert taken[0] == 5
    assert sorted(taken) == [0, 1, 3, 4, 5, 6, 7]


@every_rule
def test_a_plan_is_what_single_choices_would_give(rule):
    belief, taken = random_belief(30), []
    for _ in range(12):
        taken.append(choose_next(belief, ring(30), rule, taken, seed=3).row)
    assert [choice.row for choice in plan_checks(belief, ring(30), 12, rule, seed=3)] == taken
    assert len({choice.row for choice in plan_checks(belief, ring(30), 99, rule)}) == 30


def test_every_fourth_check_is_drawn_at_random_from_the_whole_class():
    belief = random_belief(6)
    drawn = [choose_next(belief, ring(6), checks_done=done).at_random for done in range(8)]
    assert drawn == [False, False, False, True] * 2
    rows = [choose_next(belief, ring(6), checks_done=3, seed=seed).row for seed in range(300)]
    assert np.bincount(rows, minlength=6).min() > 30
    with pytest.raises(InputError, match="from 0 to 1"):
        choose_next(belief, ring(6), random_share=2)


def test_a_graph_covers_one_assignment_and_survives_storage():
    rows = [("a1", "p", "q", 1), ("a2", "p", "é", 2), ("a2", "z", "p", 3)]
    room = prepare(pd.DataFrame(rows, columns=["assignment", "grader", "author", "score"]), None, (0, 10))
    graph = ReviewGraph.from_bytes(ReviewGraph.of(room, np.flatnonzero(room.assignment_of == 1)).to_bytes())
    assert list(graph.authors) == ["p", "é"]
    assert (list(graph.review_submission), list(graph.review_score)) == ([0, 1], [3, 2])
    assert graph.review_grader[0] >= 2
    assert graph.review_grader[1] == 0


@given(st.integers(0, 1000), st.floats(0, 1.2))
def test_the_forecast_is_what_conditioning_in_its_order_gives(seed, tolerance):
    belief = unreviewed(random_belief(12, seed), 4).condition(0, 7)
    outlook = forecast(belief, tolerance, random_share=0)
    actual = [belief.uncertainty()]
    for row in [4, *np.argsort(-belief.variance)[:10]]:
        belief = belief.condition(row, 7)
        actual.append(belief.uncertainty())
    np.testing.assert_allclose(outlook.curve, list(enumerate(actual)), atol=1e-9)
    assert outlook.checks_needed == next(n for n, value in enumerate(actual) if value <= tolerance)


def test_the_forecast_of_a_large_class_is_short_and_close_to_following_the_default_rule():
    belief = random_belief(2500)
    tolerance = 0.6 * belief.uncertainty()
    outlook = forecast(belief, tolerance)
    assert len(outlook.curve) <= 41
    assert outlook.curve[-1] == (2500, 0)
    for choice in plan_checks(belief, ring(2500), outlook.checks_needed):
        belief = belief.condition(choice.row, 7)
    assert belief.uncertainty() == pytest.approx(tolerance, rel=0.04)


def test_a_finished_class_needs_no_checks():
    done = random_belief(1).condition(0, 7)
    assert choose_next(done, ring(1)) is None
    assert (forecast(done, 0).curve, forecast(done, 0).checks_needed) == ([(0, 0)], 0)
