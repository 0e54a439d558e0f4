"""What every registered model owes its users, on the classes that are easiest to get wrong."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_classes import SOURCES
from mechanisms import estimate_grades
from mechanisms.models import MODELS

pytestmark = [
    pytest.mark.parametrize("model", MODELS.names()),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]


def reviews_of(rows, assignment="a1"):
    return pd.DataFrame(rows, columns=["grader", "author", "score"]).assign(assignment=assignment)


def everyone_reviews(scores):
    return reviews_of(
        [(grader, author, scores[author]) for author in scores for grader in scores if grader != author]
    )


def sane_fit(model, reviews, staff=None, scale=(0, 10), **options):
    fit = estimate_grades(reviews, staff, scale, model, **options)
    assert list(fit.grades) == [
        "assignment",
        "author",
        "grade",
        "sd",
        "low",
        "high",
        "reviews",
        "staff_graded",
    ]
    graded = fit.grades[(fit.grades.reviews > 0) | fit.grades.staff_graded]
    low, high = np.transpose(
        [scale[name] if isinstance(scale, dict) else scale for name in graded.assignment]
    )
    assert (np.diff([low, graded.low, graded.grade, graded.high, high], axis=0) >= 0).all()
    assert np.isfinite(graded.sd).all()
    assert ((graded.sd == 0) == graded.staff_graded).all()
    np.testing.assert_array_equal(fit.belief.table(), fit.grades[["grade", "sd", "low", "high"]].T)
    assert fit.draws is None or (fit.draws.shape[2] == len(fit.grades) and np.isfinite(fit.draws).all())
    assert fit.converged or any("converge" in notice for notice in fit.notices)
    return fit


def test_three_students_keep_their_order(model):
    grade = sane_fit(model, everyone_reviews({"a": 3, "b": 6, "c": 9})).grades.grade
    assert grade[0] < grade[1] < grade[2]
    assert grade.tolist() == pytest.approx([3, 6, 9], abs=2.5)


@pytest.mark.parametrize("score", [7, 10])
def test_identical_scores_give_that_grade(model, score):
    grade = sane_fit(model, everyone_reviews(dict.fromkeys("abcd", score))).grades.grade
    assert grade.tolist() == pytest.approx([score] * 4, abs=0.5)


def test_one_review_each_still_ranks_the_class(model):
    scores = [2, 4, 5, 5, 6, 7, 7, 8, 9, 10]
    fit = sane_fit(
        model, reviews_of([(f"s{(i + 1) % 10}", f"s{i}", score) for i, score in enumerate(scores)])
    )
    assert np.corrcoef(fit.grades.grade, scores)[0, 1] > 0.9


def test_groups_that_share_no_reviewer_are_each_graded(model):
    groups = everyone_reviews({"a": 2, "b": 3, "c": 5}), everyone_reviews({"x": 7, "y": 8, "z": 10})
    grade = sane_fit(model, pd.concat(groups)).grades.grade
    assert grade[0] < grade[2]
    assert grade[3] < grade[5]
    assert grade[:3].mean() < grade[3:].mean()


def test_staff_grades_stand_and_unreviewed_work_gets_no_grade(model):
    unseen = reviews_of([(None, "d", np.nan), (None, "e", np.nan)]), reviews_of([(None, "a", np.nan)], "a2")
    staff = pd.DataFrame({"author": ["a", "a", "e"], "score": [4, 7, 0], "staff": ["t1", "t2", "t1"]})
    reviews = pd.concat([everyone_reviews({"a": 5, "b": 6, "c": 9}), *unseen])
    grades = sane_fit(model, reviews, staff.assign(assignment="a1")).grades
    assert grades.grade[[0, 4]].tolist() == [5.5, 0]
    assert grades.staff_graded.tolist() == [True, False, False, False, True, False]
    assert grades.reviews.tolist() == [2, 2, 2, 0, 0, 0]
    assert grades.loc[[3, 5], ["grade", "sd", "low", "high"]].isna().all(axis=None)


def test_a_class_that_only_staff_have_graded_needs_no_fit(model):
    staff = pd.DataFrame({"assignment": ["a1"], "author": ["b"], "score": [6]})
    grades = sane_fit(model, reviews_of([(None, "a", np.nan), (None, "b", np.nan)]), staff).grades
    np.testing.assert_array_equal(grades.grade, [np.nan, 6])


def test_each_assignment_may_have_its_own_scale(model):
    small = everyone_reviews({"a": -1, "b": 0, "c": 2, "d": 1})
    large = everyone_reviews({"a": 118, "b": 113, "c": 108, "d": 114}).assign(assignment="a2")
    large["score"] += [-2, 0, 2] * 4
    small["score"] += [1, 0, 0] * 2 + [-1, 0, 0] * 2
    fit = sane_fit(model, pd.concat([small, large]), scale={"a1": (-2, 2), "a2": (100, 120)})
    assert fit.grades.grade[0] < fit.grades.grade[2]
    assert fit.grades.grade[4] > fit.grades.grade[6] > 105
    assert fit.bias_unit == "share"


def test_the_order_of_the_rows_changes_nothing_and_progress_runs_to_the_end(model):
    reviews, truth = SOURCES["pgz"].simulate(6, 2, reviews=5)
    staff, shares = truth[::5].round(), []
    first = sane_fit(model, reviews, staff, (0, 5), seed=3, progress=shares.append)
    second = sane_fit(model, reviews.sample(frac=1, random_state=0), staff[::-1], (0, 5), seed=3)
    pd.testing.assert_frame_equal(first.grades, second.grades, check_exact=True)
    assert shares == sorted(shares)
    assert shares[-1] == 1
