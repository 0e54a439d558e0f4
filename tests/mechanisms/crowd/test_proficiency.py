import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import gaussian_kde

from mechanisms.crowd import evidence
from mechanisms.crowd.bandwidth import critical_bandwidth
from mechanisms.crowd.experts import diabolical_tasks, experts_among
from mechanisms.crowd.proficiency import shape_of
from mechanisms.crowd.responses import Responses


def groups(*sizes, seed=0):
    random = np.random.default_rng(seed)
    return np.concatenate([random.normal(5 * place, 1, size) for place, size in enumerate(sizes)])


def shape(values, draws=99):
    return shape_of(values, draws, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("sizes", "rejections", "expertise"),
    [((200,), 0, "Weak"), ((120, 80), 2, "Strong"), ((80, 120), 2, "Moderate")],
)
def test_expertise_is_strong_when_a_smaller_group_lies_above_the_largest(sizes, rejections, expertise):
    found = shape(groups(*sizes))
    assert (found.rejections, evidence.for_expertise(found)) == (rejections, expertise)


def test_neither_test_often_rejects_a_normal_sample():
    assert sum(shape(groups(60, seed=seed), 39).rejections for seed in range(30)) <= 4


def test_the_density_is_scipys():
    values = groups(30, 20)
    found = shape(values)
    assert found.density == pytest.approx(gaussian_kde(values, "silverman")(found.grid), abs=1e-4)


def test_two_points_merge_at_half_their_distance():
    assert critical_bandwidth(np.array([1.0, 4.0])) == pytest.approx(1.5, rel=0.01)


@given(st.lists(st.integers(-8, 8), min_size=1, max_size=60))
def test_ties_never_break_the_tests(values):
    found = shape(np.array(values, float), 9)
    assert (found is None) == (len(set(values)) < 5)
    if found:
        assert 0 < found.dip_p <= 1
        assert 0 < found.bandwidth_p <= 1
        assert found.largest_mode in found.modes


def test_the_very_worst_are_not_experts_for_lying_in_a_wide_tail():
    random = np.random.default_rng(0)
    typical = np.r_[random.normal(0, 0.1, 50), random.normal(3, 1, 20)]
    is_expert = experts_among(np.r_[typical, -8, np.nan], typical, random)
    assert is_expert.tolist() == [False] * 50 + [True] * 20 + [False] * 2


def test_a_diabolical_task_takes_two_of_each_and_strict_majorities():
    answers = ["1100", "1110", "1000", "1 00", "110 "]
    task, worker, correct = np.array(
        [(t, w, int(mark)) for t, marks in enumerate(answers) for w, mark in enumerate(marks) if mark != " "]
    ).T
    responses = Responses(worker, task, task % 2, correct == 1, 4, 5)
    assert diabolical_tasks(responses, np.arange(4) < 2).tolist() == [True, False, False, False, False]
