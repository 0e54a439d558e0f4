import numpy as np
import pytest

from grading.actions import reviewers
from grading.grades import REVIEWING, Proposal
from grading.reviewers import model_traits, reviewers_table
from mechanisms import metagrade
from mechanisms.errors import InputError
from tests.fixtures import browser_of, import_table, run_jobs, simulated_reviews


def meta_grades(course):
    return reviewers_table(course).set_index("identifier")["meta_grade"].sort_index()


def test_the_service_gives_the_meta_grades_that_the_function_does(fitted, course):
    expected = metagrade(simulated_reviews()[0].assign(assignment="a"))
    np.testing.assert_allclose(meta_grades(course), expected["meta_grade"])


def test_a_preview_changes_nothing_until_it_is_applied(fitted, instructor, course):
    before, browser, choice = (
        meta_grades(course),
        browser_of(instructor),
        {"mechanism": "workshop", "bias_correction": "True"},
    )
    browser.post(f"/courses/{course.pk}/mechanism", choice)
    run_jobs()
    previewed = browser.get(f"/courses/{course.pk}/mechanism").context["job"].result["meta_grades"]
    assert meta_grades(course).equals(before)
    browser.post(f"/courses/{course.pk}/mechanism/apply", choice)
    run_jobs()
    assert meta_grades(course).to_dict() == previewed != before.to_dict()


def test_a_mechanism_that_the_course_cannot_support_says_why(fitted, instructor, course):
    reviewers.preview_mechanism(instructor, course, "dmi", True)
    run_jobs()
    assert "cluster" in browser_of(instructor).get(f"/courses/{course.pk}/mechanism").context["job"].error
    with pytest.raises(InputError, match="cluster"):
        reviewers.choose_mechanism(instructor, course, "dmi", True)


def test_a_skipped_review_costs_and_an_override_wins(fitted, instructor, course):
    member = course.members.get(identifier="s000")
    reviewers.override_quality(instructor, member, 80)
    assert Proposal(fitted).marks[member.pk, REVIEWING].points == 90
    import_table(instructor, fitted, "grader,author,score\ns000,s010,\ns001,s010,6\n")
    run_jobs()
    assert Proposal(fitted).marks[member.pk, REVIEWING].points == 72


def test_the_page_flags_a_constant_reviewer(instructor, assignment, course):
    for week in range(3):
        reviews = simulated_reviews(seed=week)[0].assign(assignment=f"week {week}")
        reviews.loc[reviews["grader"] == "s003", "score"] = 10
        import_table(instructor, course.assignments.create(title=f"week {week}"), reviews)
    run_jobs()
    rows = browser_of(instructor).get(f"/courses/{course.pk}/reviewers?sort=-flagged").context["rows"]
    assert (rows[0]["name"], rows[0]["constant"], rows[1]["flagged"]) == ("s003", True, False)
    (bias,) = [
        trait
        for trait in model_traits(course.members.get(identifier="s003"))["traits"]
        if trait["name"] == "bias"
    ]
    assert 0 < bias["low"] < bias["value"] < bias["high"]
