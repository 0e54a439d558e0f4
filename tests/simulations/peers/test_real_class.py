import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mechanisms.classroom import prepare
from mechanisms.errors import InputError
from mechanisms.metagrading import Reports
from simulations.experiments.integrity import INTEGRITY
from simulations.experiments.robustness import ROBUSTNESS
from simulations.peers.real_class import prepared, well_covered
from tests.semesters import careful_class, one_submission, semester
from tests.simulations.in_memory import results_of, study_of, value


def simulated_class(students=40, assignments=4):
    term = semester(0, students, assignments)
    staff = term.table().assign(score=term.true_grade).drop(columns="grader").drop_duplicates()
    return term, term.table(), staff


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 7)), min_size=1))
def test_thin_reviews_are_dropped_as_by_one_at_a_time(edges):
    grader, submission = np.array(sorted(edges)).T
    kept = well_covered(Reports(np.zeros(len(edges)), grader, submission, np.arange(8) // 4, 6))
    left = set(edges)
    while thin := [
        (g, s)
        for g, s in left
        if sum(t == s for _, t in left) < 2 or sum((h, t // 4) == (g, s // 4) for h, t in left) < 2
    ]:
        left.remove(thin[0])
    assert set(zip(grader[kept], submission[kept], strict=True)) == left


def test_any_scale_is_rounded_to_ten_and_the_prior_is_fitted_to_staff_whom_no_mechanism_sees():
    term, reviews, staff = simulated_class()
    on_100 = (table.assign(score=(10 * table["score"] - 3).clip(0)) for table in (reviews, staff))
    real = prepared(study_of(INTEGRITY, prepare(*on_100, (0, 100))))
    assert np.array_equal(real.semester.squared_error(), term.squared_error())
    truth = term.reports.truth
    assert [real.priors["mu_s"], 1 / real.priors["tau_s"]] == pytest.approx([truth.mean(), truth.var()])
    assert real.semester.reports.staff is None


def test_work_that_staff_did_not_grade_takes_a_models_grade_or_none():
    _, reviews, staff = simulated_class()
    classroom = prepare(reviews, staff[::2], (0, 10))
    by_staff, by_mean = (
        prepared(study_of(INTEGRITY, classroom, truth=truth)).semester.reports for truth in ("staff", "mean")
    )
    assert np.isnan(by_staff.truth[1::2]).all()
    assert np.array_equal(by_mean.truth[::2], staff["score"][::2])
    assert np.array_equal(by_mean.truth[1::2], np.rint(by_mean.by_submission.mean(by_mean.score))[1::2])


def test_integrity_accumulates_over_blocks_among_those_who_reviewed_in_all(capsys):
    term, reviews, staff = simulated_class()
    reviews = reviews[(reviews["grader"] != "s00") | (reviews["assignment"] == "a1")]
    results = results_of(INTEGRITY, prepare(reviews, staff, (0, 10)), mechanisms="mse,dmi", blocks=2)
    assert "dmi is left out" in (notices := capsys.readouterr().err) and "the 39 students" in notices
    for block, assignments in ((1, ["a1", "a2"]), (2, ["a1", "a2", "a3", "a4"])):
        so_far = reviews.assign(truth=pd.Series(term.true_grade))[reviews["assignment"].isin(assignments)]
        consensus = so_far.groupby(["assignment", "author"])["score"].transform("mean")
        pay, error = (
            ((so_far["score"] - of) ** 2).groupby(so_far["grader"]).mean()[1:]
            for of in (consensus, so_far["truth"])
        )
        assert value(results, x=block, metric="rho") == pytest.approx(pay.corr(error))
    assert 0.02 < value(results, "se", x=2, metric="tau") < 0.2


def test_each_student_deviates_in_turn_but_not_to_fix_bias():
    _, reviews, staff = simulated_class()
    results = results_of(
        ROBUSTNESS, prepare(reviews, staff, (0, 10)), mechanisms="mse", strategies="truthful,hedge,fix-bias"
    )
    assert set(results["strategy"]) == {"truthful", "hedge"}
    assert value(results, strategy="truthful", metric="rank_gain_variance") == 0
    assert value(results, strategy="hedge", metric="rank_gain") > 5


@pytest.mark.parametrize(
    ("reviews", "settings", "message"),
    [
        (one_submission(5, 6, 7), {}, "Only 0 reviewers are left"),
        (careful_class()[0], {"truth": "staff"}, "true grades are missing"),
        (careful_class()[0].assign(score=10), {}, "all equal"),
        (careful_class()[0], {"mechanisms": "dmi"}, "None of the chosen mechanisms"),
        (careful_class()[0].assign(grader=lambda t: t["assignment"] + t["grader"]), {}, "fewer --blocks"),
    ],
)
def test_a_class_that_cannot_be_measured_is_explained(reviews, settings, message):
    with pytest.raises(InputError, match=message):
        results_of(INTEGRITY, prepare(reviews, None, (0, 10)), **settings)
