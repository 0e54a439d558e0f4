import numpy as np
import pandas as pd

from benchmarks.simulated_classes import SOURCES
from mechanisms import estimate_grades


def test_it_finds_erratic_reviewers_and_beats_the_mean():
    reviews, truth = SOURCES["pg1"].simulate(students=60, assignments=4, reviews=6)
    erratic = reviews.grader < "s000015"
    reviews.loc[erratic, "score"] = np.random.default_rng(0).uniform(0, 10, erratic.sum())
    fit, mean = (estimate_grades(reviews, model=model) for model in ("vancouver", "mean"))
    assert (fit.grades.grade - truth.score).std() < 0.7 * (mean.grades.grade - truth.score).std()
    assert fit.reviewers.reliability_high[:15].max() < fit.reviewers.reliability[15:].median()


def test_a_review_is_weighed_by_its_graders_other_reviews_alone():
    """Graders with one review each have no record, so the odd one out counts as much as the others."""
    rows = [("a", "x", 2), ("b", "x", 9), ("c", "x", 10), ("d", "y", 7)]
    reviews = pd.DataFrame(rows, columns=["grader", "author", "score"]).assign(assignment="a1")
    fit = estimate_grades(reviews, model="vancouver")
    np.testing.assert_allclose(fit.grades.grade, [7, 7])
    assert fit.reviewers.reliability.isna().tolist() == [False, False, False, True]


def test_reviewers_who_agree_exactly_do_not_get_infinite_weight():
    fit = estimate_grades(SOURCES["pg1"].simulate(students=10).reviews.assign(score=8), model="vancouver")
    np.testing.assert_allclose(fit.grades.grade, 8)
    assert np.isfinite(fit.reviewers.reliability_high).all()
