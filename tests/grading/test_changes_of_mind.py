"""Staff and students doing ordinary things at awkward moments."""

from datetime import timedelta

import pytest
from django.utils import timezone

from grading import history, visibility
from grading.actions import (
    appeals,
    assignments,
    checks,
    moderation,
    phases,
    release,
    reviews,
    roster,
    submissions,
)
from grading.actions.rubrics import save_rubric
from grading.grades import PENDING, REVIEWING, SUBMISSION, Proposal, standing_grades
from grading.models import Assignment, Review
from mechanisms.errors import InputError
from tests.fixtures import (
    RUBRIC,
    answers,
    browser_of,
    days,
    end_phase,
    new_member,
    open_assignment,
    review_everything,
    run_jobs,
)


def fresh(assignment):
    return Assignment.objects.get(pk=assignment.pk)


def test_putting_the_deadline_back_leaves_the_loads_even(instructor, reviewing, students):
    for review in students[0].reviews.all():
        reviews.open_review(students[0], review)
    for deadline in (days(2), days(-0.02)):
        assignments.update_assignment(instructor, reviewing, submission_deadline=deadline)
        phases.advance_all()
        run_jobs()
        review_everything(reviewing)
    assert {work.reviews.count() for work in reviewing.submissions.all()} == {3}


def test_reviews_dealt_at_the_last_minute_are_not_a_zero(instructor, reviewing):
    review_everything(reviewing)
    now = timezone.now()
    dates = {
        "opens_at": days(-9),
        "submission_deadline": days(-7),
        "review_deadline": now + timedelta(minutes=1),
    }
    assignments.update_assignment(instructor, reviewing, **dates)
    late = new_member(instructor.course)
    submissions.submit(late, reviewing, text="Just in time.")
    run_jobs()
    end_phase(instructor, reviewing)
    assert Proposal(reviewing).marks[late.pk, REVIEWING] == PENDING
    assert reviews.submit_review(late, late.reviews.first(), answers()).score == 7


def test_one_students_extension_keeps_their_whole_group_pending(instructor, students):
    assignment = open_assignment(instructor, is_group_work=True, accepts_late=False)
    for student in students[:2]:
        roster.update_member(instructor, student, group="Red")
    phases.extend(instructor, assignment, students[0], submission_deadline=days(20))
    end_phase(instructor, assignment)
    assert [Proposal(assignment).marks[each.pk, SUBMISSION].status for each in students[:3]] == [
        "pending",
        "pending",
        "missing",
    ]


def test_an_extension_leaves_work_with_the_ta_who_holds_it(instructor, ta, reviewing, students):
    work = submissions.set_staff_only(ta, students[0].submissions.get(), True)
    run_jobs()
    review_everything(reviewing)
    end_phase(instructor, reviewing)
    assert checks.claim_next(ta, fresh(reviewing)).submission == work
    phases.extend(instructor, reviewing, students[0], submission_deadline=days(1))
    assert checks.check_submission(ta, work, 6).score == 6


def test_appealing_a_pending_grade_does_not_stop_staff_from_giving_one(instructor, ta, reviewing, students):
    work = submissions.set_staff_only(ta, students[0].submissions.get(), True)
    run_jobs()
    review_everything(reviewing)
    end_phase(instructor, reviewing)
    release.release(instructor, reviewing, knowingly=True)
    appeals.appeal(students[0], reviewing, SUBMISSION, "I have no grade.")
    assert checks.claim_next(ta, fresh(reviewing)).submission == work
    assert checks.check_submission(ta, work, 7).score == 7


def test_an_appeal_by_someone_set_apart_from_their_group_moves_them_alone(instructor, released, students):
    worker, idler = students[:2]
    idler.authorships.update(submission=worker.submissions.get())
    release.override(instructor, released, idler, SUBMISSION, "graded", 1, "Did not contribute.")
    before = standing_grades(released)[worker.pk, SUBMISSION]
    appeals.decide(instructor, appeals.appeal(idler, released, SUBMISSION, "I did some."), "Fair.", 3)
    grades = standing_grades(released)
    assert (grades[worker.pk, SUBMISSION], grades[idler.pk, SUBMISSION].points) == (before, 3)


def test_an_appeal_opens_when_its_grade_is_gone(instructor, released):
    newcomer = new_member(instructor.course)
    override = release.override(instructor, released, newcomer, SUBMISSION, "graded", 0)
    filed = appeals.appeal(newcomer, released, SUBMISSION, "I joined late.")
    release.undo_override(instructor, override)
    assert "I joined late." in browser_of(instructor).get(filed.get_absolute_url()).text


def test_rewording_a_check_after_release_keeps_its_feedback(instructor, ta, checking, students):
    work = students[0].submissions.get()
    checks.check_submission(ta, work, answers=answers(comment="Godo"))
    run_jobs()
    release.release(instructor, checking, knowingly=True)
    checks.check_submission(ta, work, answers=answers(comment="Good"))
    assert visibility.feedback(students[0], checking)[0]["comment"] == "Good"


def test_the_log_follows_an_override_onto_a_new_scale(instructor, checking, students):
    release.override(instructor, checking, students[0], SUBMISSION, "graded", 8)
    save_rubric(instructor, checking, [RUBRIC[0], RUBRIC[1] | {"points": 16}], accept_effect=True)
    run_jobs()
    release.release(instructor, checking, knowingly=True)
    assert list(history.reconstruct(checking, students[0]))[-1][1][SUBMISSION].points == 16


def test_a_student_who_becomes_a_ta_never_grades_their_own_work(instructor, checking, students):
    promoted = roster.update_member(instructor, students[0], role="ta")
    assert checking.submissions.graded().count() == 7
    with pytest.raises(InputError, match="your own work"):
        checks.check_submission(promoted, promoted.submissions.get(), 10)


def test_an_excluded_review_cannot_be_reported_away(ta, checking, students):
    review = students[0].reviews.first()
    for step in ("exclude", "reopen"):
        moderation.moderate(ta, review, step)
    with pytest.raises(InputError, match="no longer be swapped"):
        reviews.report(students[0], Review.objects.get(pk=review.pk), "conflict")


def test_no_page_names_the_author_of_held_work(ta, checking):
    author = checks.claim_next(ta, fresh(checking)).submission.authors.get()
    browser, page = browser_of(ta), checking.get_absolute_url()
    assert not browser.get(f"{page}/live", {"q": author.name}).context["rows"]
    assert all(row["is_hidden"] for row in browser.get(f"{page}/release").context["rows"])
