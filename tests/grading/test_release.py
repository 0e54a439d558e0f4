import io
import re
from datetime import datetime

import pandas as pd
import pytest
from django.utils import timezone

from grading.actions import appeals, checks, moderation, phases, release
from grading.exports import gradebook
from grading.grades import REVIEWING, SUBMISSION, Mark, standing_grades
from grading.models import Assignment, Grade, Review
from grading.overview import overview_for
from grading.release import Release
from grading.supervision import Supervision
from mechanisms.errors import InputError
from tests.fixtures import answers, api_of, days, new_member, run_jobs


def standing(assignment, student, kind=SUBMISSION):
    grade = standing_grades(assignment)[student.pk, kind]
    return Mark(grade.status, grade.points)


def test_release_waits_for_reviewing_the_fit_and_enough_checks(instructor, checking):
    with pytest.raises(InputError, match="It takes 5"):
        release.release(instructor, checking)
    seen = checking.course.inputs_revision
    for submission in checking.submissions.all()[:6]:
        checks.check_submission(
            instructor, submission, round(Supervision(checking).table.loc[submission.pk, "peer_mean"])
        )
    with pytest.raises(InputError, match="brought up to date"):
        release.release(instructor, checking, knowingly=True)
    run_jobs()
    with pytest.raises(InputError, match="since you looked"):
        release.release(instructor, checking, seen=seen)
    assert release.release(instructor, checking).phase == "released"
    with pytest.raises(InputError, match="already"):
        release.release(instructor, checking)


def test_nothing_is_released_while_reviewing_is_open(instructor, reviewing):
    with pytest.raises(InputError, match="once reviewing has closed"):
        release.release(instructor, reviewing, knowingly=True)


def test_a_student_sees_nothing_before_release(instructor, checking, students):
    release.override(instructor, checking, students[0], SUBMISSION, "graded", 9)
    seen = overview_for(students[0], checking)
    assert seen["grades"] == seen["feedback"] == []


def test_a_later_fit_only_proposes(instructor, released, students):
    student, frozen = students[0], standing_grades(released)
    checks.check_submission(instructor, student.submissions.get(), answers=answers(0, 1, "Off topic."))
    run_jobs()
    assert standing_grades(released) == frozen
    assert not any(said["from_staff"] for said in overview_for(student, released)["feedback"])
    assert len(Release(released).changes) > 1
    assert release.accept_changes(instructor, released, {(student.pk, SUBMISSION)}) == 1
    assert standing(released, student) == ("graded", 1)
    assert overview_for(student, released)["feedback"][0]["comment"] == "Off topic."
    assert standing_grades(released)[students[1].pk, SUBMISSION] == frozen[students[1].pk, SUBMISSION]


def test_an_override_wins_survives_and_can_be_undone_and_the_log_knows_each_state(
    instructor, released, students
):
    student, states = students[0], []

    def note():
        states.append((timezone.now(), standing(released, student)))

    note()
    override = release.override(instructor, released, student, SUBMISSION, "graded", 9.5, "Extra credit.")
    note()
    checks.check_submission(instructor, students[1].submissions.get(), 0)
    run_jobs()
    release.accept_changes(instructor, released)
    note()
    release.undo_override(instructor, override)
    note()
    release.accept_changes(instructor, released)
    note()
    first, overridden, refitted, undone, accepted = (mark for _, mark in states)
    assert overridden == refitted == ("graded", 9.5)
    assert undone == first != accepted
    Grade.objects.all().delete()
    steps = (
        api_of(instructor)
        .get(f"/api/assignments/{released.pk}/students/{student.pk}/history")
        .json()["results"]
    )
    assert steps[0]["grades"] == {}
    for at, (status, points) in states:
        last = [step for step in steps if datetime.fromisoformat(step["entry"]["at"]) <= at][-1]
        assert last["grades"][SUBMISSION] == {"status": status, "points": points}


def test_missing_excused_pending_and_zero_stay_distinct(instructor, checking, students, course):
    missing, excused, pending = (new_member(course) for _ in range(3))
    release.override(instructor, checking, excused, SUBMISSION, "excused")
    phases.extend(instructor, checking, pending, submission_deadline=days(2))
    checks.check_submission(instructor, students[0].submissions.get(), 0)
    run_jobs()
    release.release(instructor, checking, knowingly=True)
    people = [missing, excused, pending, students[0]]
    assert [standing(checking, each) for each in people] == [
        ("missing", None),
        ("excused", None),
        ("pending", None),
        ("graded", 0),
    ]
    canvas = pd.read_csv(io.StringIO(gradebook(course, "canvas")), dtype=str).set_index("SIS Login ID")[
        "Essay"
    ]
    assert canvas.reindex([each.email for each in people]).fillna("").tolist() == ["", "EX", "", "0.00"]
    assert gradebook(course, "moodle").startswith("Email address,Full name,Essay,Essay reviewing")


def test_the_account_of_a_grade_adds_up(released, students):
    for student in students:
        grade = overview_for(student, released)["grades"][0]
        first, *steps, _ = grade["explanation"]
        terms = [re.search(r"([+−]?[\d.]+)\.$", line)[1].replace("−", "-") for line in (first, *steps)]
        assert sum(map(float, terms)) == pytest.approx(grade["points"])


def test_a_hidden_comment_keeps_its_score_and_loses_its_words(released, students, ta):
    for review in Review.objects.filter(submission__authors=students[0]):
        moderation.moderate(ta, review, "hide")
    feedback = overview_for(students[0], released)["feedback"]
    assert [(said["comment"], said["score"] > 0) for said in feedback] == [("", True)] * 3


@pytest.mark.parametrize("kind", [SUBMISSION, REVIEWING])
def test_an_appeal_changes_one_grade_and_never_the_model(released, students, ta, kind):
    filed = appeals.appeal(students[0], released, kind, "Please look again.")
    with pytest.raises(InputError, match="already"):
        appeals.appeal(students[0], released, kind, "And again.")
    appeals.decide(ta, filed, "You are right.", 10)
    run_jobs()
    assert standing(released, students[0], kind) == ("graded", 10)
    assert not Release(released).changes


def test_appealed_work_cannot_become_a_check(released, students, ta):
    appeals.appeal(students[0], released, SUBMISSION, "Please look again.")
    with pytest.raises(InputError, match="appealed"):
        checks.check_submission(ta, students[0].submissions.get(), 10)


def test_appeals_close_unless_extended(instructor, released, students):
    Assignment.objects.update(released_at=days(-8))
    Grade.objects.update(released_at=days(-8))
    phases.advance_all()
    with pytest.raises(InputError, match="not open"):
        appeals.appeal(students[0], released, SUBMISSION, "Late.")
    assert released.phase == "closed"
    phases.extend(instructor, released, students[0], appeal_deadline=days(1))
    assert appeals.appeal(students[0], released, SUBMISSION, "Late.")


def test_a_second_appeal_keeps_a_groups_grade_whole(instructor, released, students):
    one, two = students[:2]
    two.authorships.update(submission=one.submissions.get())
    for student, points in ((one, 5), (two, 8)):
        appeals.decide(instructor, appeals.appeal(student, released, SUBMISSION, "Please."), "Yes.", points)
    assert [standing_grades(released)[student.pk, SUBMISSION].points for student in (one, two)] == [8, 8]


def test_a_button_pressed_while_signed_out_comes_back_to_its_page(client, released):
    page = released.get_absolute_url()
    assert client.post(f"{page}/appeal/submission", headers={"Referer": page}).url == f"/login?next={page}"
