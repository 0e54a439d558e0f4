import numpy as np
import pytest

from mechanisms.selection import RULES, ReviewGraph, choose_next
from simulations.supervising.cohorts import GENERATORS, simulated_cohort
from simulations.supervising.following import DATA_BASED, supervise
from simulations.supervising.laplace import LaplaceFits

COHORT = simulated_cohort([GENERATORS["generous-mixed"]], 12, 3, np.random.default_rng(0))
LOTS = np.random.default_rng(5).random((1, 12))


@pytest.mark.parametrize("rule", RULES.names())
def test_each_check_is_the_one_that_the_service_would_suggest(rule):
    outcome = supervise(COHORT, LaplaceFits(COHORT, "pg1"), [rule], LOTS, {})
    fits, checked = LaplaceFits(COHORT, "pg1"), np.zeros((1, 12), bool)
    for row, grades in zip(outcome.order[0], outcome.grades[0], strict=False):
        fits.refit(checked)
        (belief,) = fits.beliefs(np.array([0]))
        assert row == choose_next(belief, ReviewGraph.of(COHORT.graph), rule, random_share=0, seed=5).row
        assert grades[~checked[0]] == pytest.approx(belief.table().grade[~checked[0]])
        checked[0, row] = True
    assert (outcome.grades[:, -1] == COHORT.truth).all()


@pytest.mark.parametrize("rule", DATA_BASED)
def test_a_rule_that_shares_its_order_would_have_chosen_it_under_another_model(rule):
    first, second = (
        supervise(COHORT, LaplaceFits(COHORT, model), [rule], LOTS, {}) for model in ("pg1", "pg3-sb")
    )
    shared = supervise(COHORT, LaplaceFits(COHORT, "pg3-sb"), [rule], LOTS, {0: first.order[0]})
    assert (shared.grades == second.grades).all()


def test_the_fit_never_sees_an_unchecked_grade():
    order = {0: np.arange(12)}
    altered = COHORT.chosen([0])
    altered.truth[:, 6:] = 0
    usual, other = (
        supervise(each, LaplaceFits(each, "pg3"), ["rnd"], LOTS, order) for each in (COHORT, altered)
    )
    assert (usual.grades[:, :7] == other.grades[:, :7]).all()
    assert (usual.grades[:, 7, 7:] != other.grades[:, 7, 7:]).any()
