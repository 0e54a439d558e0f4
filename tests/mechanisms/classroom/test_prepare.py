from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mechanisms.classroom import prepare
from mechanisms.errors import InputError

SCALE = (0, 10)


def reviews(*rows):
    columns = ["grader", "author", "score", "criterion"][: len(rows[0])]
    return pd.DataFrame(rows, columns=columns).assign(assignment="a1")


def staff(*rows):
    columns = ["author", "score", "criterion", "staff"][: len(rows[0])]
    return pd.DataFrame(rows, columns=columns).assign(assignment="a1")


BY_CRITERION = [("x", "a", 1, "c1"), ("x", "a", 2, "c2"), ("y", "a", 3, "c1"), ("y", "a", 4, "c2")]


@given(
    st.dictionaries(
        st.tuples(st.sampled_from(["a2", "a10"]), st.sampled_from("pqrs"), st.sampled_from("pqrs")),
        st.tuples(st.floats(0, 3), st.floats(0, 3), st.floats(0, 3)),
        min_size=1,
    ),
    st.integers(0, 100),
)
def test_totals_match_a_plain_sum_whatever_the_order_and_repeats(scores, seed):
    rows = [(*key, score, f"c{n}") for key, parts in scores.items() for n, score in enumerate(parts)]
    frame = pd.DataFrame(rows, columns=["assignment", "grader", "author", "score", "criterion"])
    room = prepare(frame, None, SCALE)
    shuffled = prepare(pd.concat([frame, frame[:4]]).sample(frac=1, random_state=seed), None, SCALE)

    for field in fields(room):
        if field.name != "notices":
            np.testing.assert_equal(getattr(room, field.name), getattr(shuffled, field.name))
    names = zip(
        room.assignments[room.assignment_of[room.review_submission]],
        room.graders[room.review_grader],
        room.authors[room.review_submission],
        strict=True,
    )
    expected = {key: sum(parts) for key, parts in scores.items() if key[1] != key[2]}
    assert dict(zip(names, room.review_score, strict=True)) == pytest.approx(expected, abs=1e-9)


def test_assignments_are_in_natural_order_each_with_its_own_scale():
    frame = reviews(("x", "a", 50), ("x", "a", -5)).assign(assignment=["a10", "a2"])
    room = prepare(frame, None, {"a10": (0, 100), "a2": (-5, 5)})
    assert (list(room.assignments), list(room.low), list(room.high)) == (["a2", "a10"], [-5, 0], [5, 100])
    with pytest.raises(InputError, match="No scale was given for the assignment 'a2'"):
        prepare(frame, None, {"a10": (0, 100)})


def test_ids_are_text_even_where_a_gap_has_made_them_floats():
    room = prepare(reviews((7, 7, 5), (8, 7, 6), (None, 9, None)), staff(("7 ", 4)), SCALE)
    assert (list(room.authors), list(room.graders), list(room.staff_submission)) == (["7", "9"], ["8"], [0])


def test_blanks_and_self_reviews_are_counted_and_still_name_their_submissions():
    room = prepare(reviews(("x", "a", 0), ("y", "a", None), ("y", "b", ""), ("c", "c", 10)), None, SCALE)
    assert list(room.authors) == ["a", "b", "c"]
    assert list(room.review_score) == [0]
    assert room.notices == (
        "2 blank scores are treated as missing reviews, not as zeros.",
        "1 self-review was set aside (row 3).",
    )


@pytest.mark.parametrize("rest", [[], [("z", "a", None, "c2")]])
def test_a_review_that_lacks_a_criterion_is_set_aside_rather_than_marked_down(rest):
    room = prepare(reviews(*BY_CRITERION, ("z", "a", 5, "c1"), *rest), None, SCALE)
    assert list(room.review_score) == [3, 7]
    assert room.review_criteria.tolist() == [[1, 2], [3, 4]]
    assert room.notices == ("1 review without a score for every criterion was set aside (row 4).",)


def test_staff_may_give_totals_or_criteria_and_several_may_grade_one_submission():
    grades = staff(("a", 8, None, "t1"), ("a", 1, "c1", "t2"), ("a", 3, "c2", "t2"))
    room = prepare(reviews(*BY_CRITERION), grades, SCALE)
    np.testing.assert_equal(room.staff_criteria, [[np.nan, np.nan], [1, 3]])
    assert list(room.staff_means()) == [6]


def test_staff_grades_of_work_that_no_review_names_get_a_notice():
    grades = staff(("A", 5), ("a", 5)).assign(assignment=["a1", "a9"])
    of_assignment, of_author = prepare(reviews(("x", "a", 5)), grades, SCALE).notices
    assert "1 assignment that no review names ('a9' on row 1)" in of_assignment
    assert "1 author that no review names ('A' on row 0)" in of_author


@pytest.mark.parametrize(
    ("frame", "grades", "message"),
    [
        (reviews(("x", "a", 5), ("y", "a", 11), ("z", "a", -1)), None, "row 1: the score 11 is off.*1 more"),
        (reviews(("x", "a", "ten")), None, "row 0: the score 'ten' is not a number"),
        (reviews(("x", "a", np.inf)), None, "row 0: .*not a number"),
        (reviews(("x", "a", 5), ("x", "a", 6)), None, "row 1: two different scores.*6 here and 5 on row 0"),
        (reviews(("x", " ", 5)), None, "row 0: the author is blank"),
        (reviews((None, "a", 5)), None, "row 0: there is a score but no grader"),
        (reviews(("x", "a", 5)).drop(columns="grader"), None, "no 'grader' column"),
        (reviews(("x", "a", 5))[:0], None, "no reviews"),
        (reviews(("x", "a", 6, "c1"), ("x", "a", 6, "c2")), None, "add up to 12, which is off the scale"),
        (reviews(*BY_CRITERION, ("x", "a", 9, "")), None, "add up to 3, but its total is 9"),
        (
            reviews(*BY_CRITERION, ("z", "a", 1, "C1")),
            None,
            "row 4: the criterion 'C1' has a score in only 1",
        ),
        (reviews(*BY_CRITERION), staff(("a", 1, "c3")), "Staff grades, row 0: .*no criterion 'c3'"),
        (reviews(("x", "a", 5)), staff(("a", 5), ("a", 6)), "name them in a 'staff' column"),
    ],
)
def test_a_fault_is_named_with_its_row(frame, grades, message):
    with pytest.raises(InputError, match=message):
        prepare(frame, grades, SCALE)


@pytest.mark.parametrize("scale", [(5, 5), (10, 0), (0, np.inf), (np.nan, 1), (1,), 10])
def test_a_scale_must_be_two_rising_numbers(scale):
    with pytest.raises(InputError, match="A scale"):
        prepare(reviews(("x", "a", 5)), None, scale)


def test_a_restricted_classroom_equals_one_prepared_from_those_rows():
    frame = reviews(("x", "a", 1), ("y", "b", 2), ("z", "c", 3)).assign(assignment=["a1", "a2", "a2"])
    grades = staff(("a", 4), ("c", 5)).assign(assignment=["a1", "a2"])
    part = prepare(frame, grades, SCALE).restricted_to(np.array([2]))
    direct = prepare(frame[2:], grades[1:], SCALE)
    for field in fields(part):
        np.testing.assert_equal(getattr(part, field.name), getattr(direct, field.name))
