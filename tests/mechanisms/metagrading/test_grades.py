import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mechanisms import metagrade
from mechanisms.errors import InputError
from mechanisms.metagrading import MECHANISMS, reviewing_grade
from tests.semesters import careful_class, semester

marks = st.floats(0, 100)


@pytest.mark.parametrize("name", MECHANISMS.names())
def test_good_reviewers_all_do_well_even_with_one_unlucky_review(name):
    reviews, _ = careful_class(clustered=True)
    assert metagrade(reviews, mechanism=name)["meta_grade"].min() > 85
    reviews.loc[reviews["score"].idxmax(), "score"] = 0
    assert metagrade(reviews, mechanism=name)["meta_grade"].min() > 75


@pytest.mark.parametrize("name", MECHANISMS.names())
def test_a_class_that_staff_catch_colluding_is_far_from_full_marks(name):
    reviews, staff = careful_class(clustered=True)
    grades = metagrade(reviews.assign(score=10), staff.sample(frac=0.5, random_state=0), mechanism=name)
    assert grades["meta_grade"].max() < (95 if name == "workshop" else 40)


@pytest.mark.parametrize("name", ["balanced", "mse", "mse-p"])
def test_the_grade_follows_the_score(name):
    table = metagrade(semester(assignments=10).table(), mechanism=name)
    assert table["score"].corr(table["meta_grade"], method="spearman") > 0.999


def test_the_reviewing_grade_is_half_completion_and_half_quality():
    grades = reviewing_grade(
        [100, 80, 80, np.nan, 0, 90, np.nan], [4, 4, 2, 0, 4, 5, 0], [4, 4, 4, 4, 4, 4, 0]
    )
    np.testing.assert_array_equal(grades, [100, 90, 45, 0, 50, 95, np.nan])


@given(marks, marks, st.integers(2, 200), st.data())
def test_stopping_by_halfway_never_pays_whatever_the_qualities(lucky, poor, assigned, data):
    done = data.draw(st.integers(0, assigned // 2))
    assert reviewing_grade(lucky, done, assigned) <= reviewing_grade(poor, assigned, assigned)


@given(st.lists(st.floats(-99, 100), min_size=2, max_size=60))
def test_each_further_review_pays_unless_it_costs_more_than_its_whole_share_of_quality(reviews):
    done = np.arange(1, len(reviews) + 1)
    quality = np.clip(np.cumsum(reviews) / done, 0, 100)
    assert (np.diff(reviewing_grade(quality, done, len(reviews))) > 0).all()


def test_a_poor_reviewer_loses_by_stopping_after_one_lucky_review():
    for seed in range(10):
        reviews, _ = careful_class(seed, assignments=1)
        own = reviews.index[reviews["grader"] == "s00"]
        reviews.loc[own[1:], "score"] = np.random.default_rng(seed).integers(0, 11, 3)
        quality = [metagrade(reviews.drop(own[done:]))["meta_grade"][0] for done in (1, 2, 3, 4)]
        assert quality[0] > 90
        assert reviewing_grade(quality, [1, 2, 3, 4], 4)[[0, 3]].argmax() == 1


@pytest.mark.parametrize("arguments", [(np.nan, 1, 4), (101, 1, 4), (50, -1, 4), (50, 1, np.nan)])
def test_nonsense_is_refused(arguments):
    with pytest.raises(InputError):
        reviewing_grade(*arguments)
