import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from mechanisms.errors import InputError
from simulations.measures import rank
from simulations.strategies import STRATEGIES, Sight
from tests.semesters import semester


@given(st.integers(2, 24), st.integers(1, 23), st.integers(0, 99))
def test_reviewing_is_mutual_on_a_simple_regular_graph(students, reviews, seed):
    assume(reviews < students and students * reviews % 2 == 0)
    reports = semester(seed, students, 2, reviews=reviews).reports
    meets = np.zeros((2, students, students), int)
    np.add.at(meets, (*np.divmod(reports.submission, students), reports.grader), 1)
    assert meets.max() == 1
    assert (meets.sum(axis=1) == reviews).all()
    assert (meets == meets.transpose(0, 2, 1)).all()
    assert not meets.diagonal(axis1=1, axis2=2).any()


def test_a_cluster_reviews_the_same_four_submissions_of_another():
    table = semester(clustered=True, assignments=1).table()
    assert (table["grader"] != table["author"]).all()
    assert table.groupby("grader")["author"].agg(tuple).value_counts().tolist() == [4] * 10


def test_grades_and_binary_effort_have_the_dissertations_distributions():
    term = semester(0, 1000, 10, biased=False, active=300)
    assert [term.reports.truth.mean(), term.reports.truth.var()] == pytest.approx([7, 2.1], abs=0.08)
    active, error = term.effort > 0, term.squared_error()
    assert active.sum() == 300
    # One draw has variance 1.89 on average; three have a third of that, and rounding adds about a fourteenth.
    assert [error[~active].mean(), error[active].mean()] == pytest.approx([1.89, 0.70], abs=0.05)


def test_bias_shifts_reports_and_effort_steadies_them():
    term = semester(0, 500, 20)
    graders, miss = term.reports.by_grader, term.reports.score - term.true_grade
    assert np.corrcoef(graders.mean(miss), term.bias)[0, 1] > 0.97
    assert np.corrcoef(graders.mean(graders.centred(miss) ** 2), term.effort)[0, 1] < -0.4
    assert (term.sight.correction * term.bias[term.reports.grader] < 0).all()


def test_a_strategy_changes_only_its_players_reports_and_always_alike():
    term = semester()
    first, second = (term.playing(STRATEGIES["add-noise"], np.array([3])).reports for _ in range(2))
    assert set(first.grader[first.score != term.reports.score]) == {3}
    assert np.array_equal(first.score, second.score)


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "truthful": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
        "all-tens": [10] * 11,
        "revert-to-prior": [7] * 11,
        "hedge": [4, 4, 4, 5, 6, 6, 6, 7, 8, 8, 8],
        "fix-bias": [0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
        "add-noise": [2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10],
        "merge-signals": [0, 3, 3, 3, 6, 6, 6, 7, 7, 7, 10],
        "mild-hedge": [2, 2, 3, 4, 5, 6, 6, 7, 8, 8, 9],
        "stretch": [0, 0, 0, 1, 2, 4, 6, 7, 8, 10, 10],
    }.items(),
)
def test_strategies_round_halves_to_even_and_stay_on_the_scale(name, expected):
    sight = Sight(np.arange(11.0), 7, correction=np.full(11, -0.8), noise=np.full(11, 1.7))
    assert STRATEGIES[name].report(sight).tolist() == expected


def test_ties_count_against_a_rank():
    assert [rank(np.array([5, 9, 5, 1]), student) for student in range(4)] == [3, 1, 3, 4]


@pytest.mark.parametrize(
    "options",
    [{"students": 4}, {"students": 9, "reviews": 3}, {"students": 10, "clustered": True}, {"active": 41}],
)
def test_an_impossible_semester_is_refused(options):
    with pytest.raises(InputError):
        semester(**options)
