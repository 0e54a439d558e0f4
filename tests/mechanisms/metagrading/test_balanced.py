import numpy as np
import pytest

from mechanisms import metagrade
from mechanisms.classroom import prepare
from mechanisms.metagrading import MECHANISMS, Options, metagrade_classroom
from simulations.measures import rank_gains, tau
from simulations.strategies import STRATEGIES
from tests.semesters import careful_class, semester

BALANCED = MECHANISMS["balanced"]
TERMS = [semester(seed, 100, 10) for seed in range(100, 160)]


def details(term):
    return metagrade_classroom(prepare(term.table(), None, (0, 10)))


def test_it_measures_squared_error_and_effort():
    assert (
        np.mean([tau(BALANCED.scores(t.reports, Options(False)), -t.squared_error()) for t in TERMS]) > 0.73
    )
    assert np.mean([tau(BALANCED.scores(t.reports, Options(True)), t.effort) for t in TERMS]) > 0.29


@pytest.mark.parametrize("correction", [False, True])
@pytest.mark.parametrize(
    "name", [name for name in STRATEGIES.names() if name not in ("truthful", "fix-bias")]
)
def test_a_deviator_loses_however_many_classmates_deviate(name, correction):
    strategy = STRATEGIES[name]
    for classmates in (10, 50, 90):
        played = [term.playing(strategy, np.arange(classmates)) for term in TERMS[:12]]
        gains = [rank_gains(term, BALANCED, Options(correction), strategy, range(95, 100)) for term in played]
        assert np.mean(gains) < 0, classmates


def test_the_same_measure_shows_that_hedging_pays_under_parametric_mse():
    gains = [
        rank_gains(t, MECHANISMS["mse-p"], Options(False), STRATEGIES["hedge"], range(3)) for t in TERMS[:5]
    ]
    assert np.mean(gains) > 30


def test_a_class_whose_work_is_much_alike_is_not_taken_for_hedgers():
    reviews, _ = careful_class(assignments=10, spread=0.6)
    assert metagrade(reviews)["meta_grade"].min() > 88


def test_one_staff_grade_vindicates_a_lone_dissenter_and_spares_the_rest_of_the_class():
    reviews, staff = careful_class()
    disputed = (reviews["assignment"] == "a1") & (reviews["author"] == "s00")
    reviews.loc[disputed, "score"] = [3, 9, 9, 9]
    dissenter, *crowd = reviews.loc[disputed, "grader"]
    before, after = (
        metagrade(reviews, s).set_index("grader")["meta_grade"] for s in (None, staff[:1].assign(score=3))
    )
    change = after - before
    assert change[dissenter] > 2
    assert (change[crowd] < -2).all()
    assert change.drop([dissenter, *crowd]).abs().max() < 2


def test_colluding_on_full_marks_earns_full_marks_only_if_staff_confirm_them():
    reviews, staff = careful_class()
    reviews["score"] = 10
    checked = staff.sample(frac=0.2, random_state=0)
    assert metagrade(reviews)["meta_grade"].max() < 70
    assert metagrade(reviews, checked)["meta_grade"].max() < 25
    assert metagrade(reviews, checked.assign(score=10))["meta_grade"].min() > 90


def test_bias_and_consistency_recover_the_truth_as_shares_of_the_scale():
    term = TERMS[0]
    table, miss, graders = details(term), term.reports.score - term.true_grade, term.reports.by_grader
    bias = graders.mean(miss)
    assert np.abs(10 * table["bias"] - (bias - bias.mean())).mean() < 0.12
    assert np.abs(10 * table["consistency"] - graders.mean(graders.centred(miss) ** 2) ** 0.5).mean() < 0.12


def test_flags_find_constant_and_hedged_scoring_and_leave_the_honest_alone():
    flags = np.mean(
        [
            details(
                term.playing(STRATEGIES["all-tens"], np.arange(5)).playing(
                    STRATEGIES["hedge"], np.arange(5, 10)
                )
            )[["constant", "hedged"]].to_numpy()
            for term in TERMS[:10]
        ],
        axis=0,
    )
    assert flags[:5].mean(axis=0).tolist() == [1, 0]
    assert flags[5:10, 1].mean() > 0.6
    assert flags[10:].mean() < 0.003


def test_four_equal_scores_raise_no_flag():
    table = details(semester(assignments=1).playing(STRATEGIES["all-tens"], np.arange(5)))
    assert not table[["constant", "hedged"]].to_numpy().any()
