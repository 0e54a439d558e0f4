import numpy as np
import pytest

from mechanisms.crowd.category_dependence import category_dependence
from mechanisms.crowd.heterogeneity import heterogeneity
from mechanisms.crowd.models import ERROR_MODELS
from mechanisms.crowd.randomization import Test
from mechanisms.crowd.resampling import resampling_test
from mechanisms.progress import ignore_progress
from tests.crowds import responses_of

TESTS = {
    "lean": lambda responses, *rest: category_dependence(responses, *rest).test,
    "difficulty": lambda responses, *rest: heterogeneity(responses.task, responses.correct, *rest),
    "ability": lambda responses, *rest: heterogeneity(responses.worker, responses.correct, *rest),
}


def p_values(test, seeds, draws=39, **habits):
    crowds = (responses_of(**{"ability": 0} | habits, seed=seed) for seed in range(seeds))
    return np.array([test(each, draws, np.random.default_rng(1), ignore_progress).p for each in crowds])


@pytest.mark.parametrize("habit", TESTS)
def test_each_test_finds_its_habit_and_is_uniform_without_it(habit):
    assert (p_values(TESTS[habit], 3, **{habit: 2.0}) < 0.05).all()
    null = p_values(TESTS[habit], 40)
    assert (null < 0.05).mean() <= 0.1
    assert null.mean() == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("name", ["DS", "1PL"])
def test_resampling_tells_different_workers_from_identical_ones(name):
    def test(*arguments):
        return resampling_test(ERROR_MODELS[name], *arguments)

    assert p_values(test, 1, ability=1.0, each=20)[0] < 0.05
    assert p_values(test, 4, draws=19, each=20).mean() > 0.2


def test_a_tie_in_the_last_bit_counts_against_rejecting():
    test = Test.of(0.1 + 0.2, lambda: 0.3, 99, ignore_progress)
    assert (test.p, test.beats_every_draw) == (1, False)


def test_the_odd_group_goes_to_the_worse_half():
    groups, correct = np.array([0, 0, 1, 1, 2, 2]), np.array([0, 0, 0, 1, 1, 1], bool)
    assert heterogeneity(groups, correct, 1, np.random.default_rng(0), ignore_progress).observed == 0.75


def test_the_interval_holds_the_true_gap():
    responses = responses_of(ability=0, lean=2.0, tasks=600)
    low, high = category_dependence(responses, 199, np.random.default_rng(0), ignore_progress).interval
    assert high - low < 0.1
    assert low < 0.858 - 0.450 < high  # expit(1.8) and expit(-0.2)
