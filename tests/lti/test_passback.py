"""The outbox, against each platform's gradebook."""

import logging
import sys
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from grading.actions import erasure, release, submissions
from grading.actions.courses import enrol
from grading.actions.rubrics import save_rubric
from grading.grades import standing_grades
from grading.jobs import runner
from grading.models import Assignment, Grade, Role
from grading.signals import grades_changed
from lti.actions import deliveries
from lti.jobs import attempts, passback, upkeep
from lti.jobs.roster import sync_before_allocation
from lti.models import Column, Delivery, Registration, ToolKey
from tests.fixtures import RUBRIC, api_of, end_phase, new_user, review_everything, run_jobs, whole_database
from tests.lms_browsing import on, publish
from tests.lms_platform import Reply
from tests.lms_services import SCOPES, Cell


class Gradebook:
    """A released assignment with three students, whose grades a test sets as it likes."""

    def __init__(self, lms, taught):
        self.lms, self.taught, self.assignment = lms, taught, taught.assignment
        self.subjects = [taught.course.enrol("student") for _ in range(3)]
        run_jobs()
        self.assignment.released_at = timezone.now()
        self.assignment.save()
        self.item = taught.course.items[taught.activity.item]

    def give(self, *marks, kind="submission", send=True):
        members = [self.lms.member(self.taught.course, subject) for subject in self.subjects[: len(marks)]]
        for member, mark in zip(members, marks, strict=True):
            status, points = (mark, None) if isinstance(mark, str) else ("graded", mark)
            values = {"status": status, "points": points, "basis": {}, "released_at": timezone.now()}
            Grade.objects.update_or_create(
                assignment=self.assignment, member=member, kind=kind, defaults=values
            )
        grades_changed.send(
            Assignment, assignment=self.assignment, member_ids=[member.pk for member in members]
        )
        if send:
            run_jobs()

    def retry(self):
        deliveries.retry(self.taught.instructor, self.assignment)
        run_jobs()

    def wait(self):
        """Lets every pause run out."""
        Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
        Registration.objects.update(resumes_at=timezone.now())
        upkeep.resume_passback()
        run_jobs()

    @property
    def scores(self):
        return [self.item["grades"].get(subject, Cell()).score for subject in self.subjects]

    @property
    def rows(self):
        return list(Delivery.objects.order_by("member"))

    @property
    def states(self):
        return [row.state for row in self.rows]


@pytest.fixture
def book(lms, taught, monkeypatch):
    monkeypatch.setattr(passback, "WORTH_WAITING", timedelta(0))
    return Gradebook(lms, taught)


def test_releasing_fills_a_column_for_the_work_and_one_for_reviewing(lms, taught):
    publish(taught)
    subjects = [taught.course.enrol("student") for _ in range(7)]
    run_jobs()
    members = {subject: lms.member(taught.course, subject) for subject in subjects}
    assignment = taught.assignment
    save_rubric(taught.instructor, assignment, RUBRIC)
    for subject in subjects[:6]:
        submissions.submit(members[subject], Assignment.objects.get(), text="An essay.")
    end_phase(taught.instructor, assignment)
    review_everything(assignment)
    end_phase(taught.instructor, assignment)
    assert not lms.scores
    release.release(taught.instructor, assignment, knowingly=True)
    run_jobs()
    grades = standing_grades(assignment)
    assert [item["label"] for item in taught.course.items.values()] == ["Essay", "Essay (reviewing)"]
    for item, kind in zip(taught.course.items.values(), ("submission", "reviewing"), strict=True):
        shown = {
            subject: cell.score * (10 if kind == "reviewing" else 1)
            for subject, cell in item["grades"].items()
        }
        assert shown == pytest.approx(
            {subject: grades[members[subject].pk, kind].points for subject in subjects[:6]}
        )
        assert not any(cell.attempts or cell.submitted_at for cell in item["grades"].values())
    assert {score["gradingProgress"] for score in lms.scores} == {"FullyGraded"}
    page = taught.tab.get(f"/assignments/{assignment.pk}/release").text
    assert "Sent: 12" in page and "Nothing to send: 2" in page
    release.override(taught.instructor, assignment, members[subjects[0]], "submission", "graded", 9.25)
    run_jobs()
    assert taught.course.items[taught.activity.item]["grades"][subjects[0]].score == 9.25


def test_a_blank_is_never_a_zero_and_a_zero_is_never_a_blank(lms, book):
    book.give("missing", "pending", 0)
    assert book.scores == [None, None, 0] and len(lms.scores) == 1
    book.give(7, "pending", "excused")
    assert book.scores == [7, None, None] and book.states == ["sent", "withheld", "withheld"]


def test_grades_are_rescaled_to_the_column_and_sent_once(lms, book):
    book.item["scoreMaximum"] = 33
    book.give(7.77, 10, 3)
    book.give(7.77, 10, 3)
    book.retry()
    assert (
        book.scores == pytest.approx([25.641, 33, 9.9])
        and book.states == ["sent"] * 3
        and len(lms.scores) == 3
    )


@on("canvas")
def test_grades_and_their_deliveries_are_saved_together_or_not_at_all(lms, book):
    with transaction.atomic():
        book.give(7, send=False)
        transaction.set_rollback(True)
    run_jobs()
    assert not book.rows and not lms.scores


def test_a_teachers_edit_is_a_conflict_whenever_it_was_made(lms, book):
    lms.edit(book.item, book.subjects[0], 2)
    book.give(7, 7, 7)
    assert book.scores == [2, 7, 7] and book.states == ["conflict", "sent", "sent"]
    lms.edit(book.item, book.subjects[1], 4.5)
    lms.edit(book.item, book.subjects[2], None)
    Column.objects.update(check_at=timezone.now())
    book.wait()
    assert book.states == ["conflict"] * 3
    book.give(8, 8, 8)
    book.retry()
    assert book.scores == [2, 4.5, None] and book.states == ["conflict"] * 3
    assert "4.5 of 10" in book.rows[1].reason and "removed" in book.rows[2].reason


@on("canvas")
def test_an_instructor_settles_a_conflict_either_way_and_only_the_one_that_they_saw(lms, book):
    book.give(7, 7, 7)
    for subject in book.subjects:
        lms.edit(book.item, subject, 4)
    book.retry()
    for row, choice in zip(book.rows, ("keep", "overwrite", "overwrite"), strict=True):
        book.taught.tab.post(f"/lti/deliveries/{row.pk}/{choice}")
    lms.edit(book.item, book.subjects[2], 5)
    run_jobs()
    book.retry()
    assert book.scores == [4, 7, 5] and book.states == ["kept", "sent", "conflict"]


@on("moodle")
def test_reading_back_shows_an_override_that_stayed_and_a_capped_score(lms, book):
    book.item["cap"] = 8
    book.item["grades"][book.subjects[0]] = Cell(score=3, by_teacher=True)
    book.give(7, 9)
    script = api_of(book.taught.instructor)
    script.post(f"/api/lti/deliveries/{book.rows[0].pk}/settle", {"overwrite": True})
    run_jobs()
    listed = script.get(f"/api/lti/assignments/{book.assignment.pk}/deliveries").json()["results"]
    assert [row["state"] for row in listed] == ["conflict"] * 2 and book.scores[:2] == [3, 8]
    assert "untick Overridden" in listed[0]["reason"] and "has 8 of 10" in listed[1]["reason"]


@on("moodle")
def test_a_409_is_tried_again_with_a_later_time_and_the_teachers_feedback_stays(lms, book):
    lms.clock_ahead = 30
    book.give(7)
    cell = book.item["grades"][book.subjects[0]]
    cell.comment = "See me."
    book.give(8)
    assert book.states == ["waiting"] and "later time" in book.rows[0].reason
    cell.stamp -= 30
    book.wait()
    assert (book.states, cell.score, cell.comment) == (["sent"], 8, "See me.")
    stamps = [score["timestamp"][:19] for score in lms.scores]
    assert stamps == sorted(set(stamps))


@on("canvas")
def test_a_score_that_landed_unheard_is_known_as_ours_when_the_grade_changes(lms, book, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(passback.Sender, "_record", lambda *_: sys.exit())
        book.give(7)
    runner.revive(dead_after=timedelta(0))
    assert book.scores[0] == 7 and book.states == ["waiting"]
    book.give(8)
    assert book.scores[0] == 8 and book.states == ["sent"]


@on("canvas")
def test_a_grade_that_changes_while_it_is_being_sent_is_sent_again(lms, book, monkeypatch):
    record = passback.Sender._record

    def change_first(*arguments):
        book.give(9, send=False)
        record(*arguments)

    monkeypatch.setattr(passback.Sender, "_record", change_first)
    book.give(7)
    assert book.scores[0] == 9 and book.states == ["sent"]


def test_one_students_failure_does_not_stop_the_rest(lms, book):
    book.taught.course.people[book.subjects[0]]["role"] = "non-editing teacher"
    guest = enrol(new_user(), book.assignment.course, Role.STUDENT)
    release.override(book.taught.instructor, book.assignment, guest, "submission", "graded", 5)
    book.give(7, -1, 9)
    assert book.scores == [None, None, 9] and book.states == ["blocked", "failed", "sent", "failed"]
    page = book.taught.tab.get(f"/lti/assignments/{book.assignment.pk}/grades").text
    assert all(
        words in page
        for words in ("as a student of the course", "below zero", "did not come from", ">Retry<")
    )


@on("canvas")
@pytest.mark.parametrize(
    ("reply", "state", "words"),
    [
        (
            Reply(422, {"errors": {"message": "This assignment is still unpublished"}}),
            "blocked",
            "Publish it",
        ),
        (Reply(422, {"errors": [{"message": "This course has concluded."}]}), "blocked", "has ended"),
        (
            Reply(422, "The maximum number of allowed attempts has been reached"),
            "blocked",
            "no attempts left",
        ),
        (Reply(412), "blocked", "another tool"),
        (Reply(403), "blocked", "permissions"),
        (Reply(403, "403 Forbidden (Rate Limit Exceeded)"), "waiting", "slow down"),
        (Reply(429), "waiting", "slow down"),
        (Reply(400, "Provided timestamp of a before last updated timestamp of b"), "waiting", "later time"),
        (Reply(418, {"why": "odd", "token": "a1b2c3d4"}), "failed", "(418): why odd token"),
    ],
)
def test_each_refusal_has_plain_words_and_the_button_mends_it(lms, book, reply, state, words):
    lms.scripted.append(("POST", "scores", reply))
    book.give(7)
    (row,) = book.rows
    assert row.state == state and words in row.reason and "a1b2" not in row.reason
    assert (row.due_at is None) == (state == "failed")
    book.taught.tab.post(f"/lti/deliveries/{row.pk}/retry")
    run_jobs()
    assert book.states == ["sent"] and book.scores[0] == 7


@on("moodle")
def test_a_locked_column_is_tried_a_few_times_then_shown_to_staff_and_sent_once_unlocked(lms, book):
    book.item["is_locked"] = True
    book.give(7)
    for _ in range(attempts.MOST_STRIKES - 1):
        assert book.states == ["waiting"]
        book.wait()
    assert book.states == ["blocked"] and "unlock it" in book.rows[0].reason
    assert book.rows[0].due_at > timezone.now() + timedelta(minutes=4)
    book.item["is_locked"] = False
    book.wait()
    assert book.states == ["sent"]


@on("canvas")
def test_an_outage_or_a_long_throttle_pauses_the_whole_platform(lms, book):
    book.subjects += [book.taught.course.enrol("student") for _ in range(27)]
    sync_before_allocation(book.assignment)
    lms.scripted = [("GET", "results", Reply(503))] * 500
    book.give(*[7] * 30)
    upkeep.resume_passback()
    run_jobs()
    assert lms.calls["GET", "results"] <= 48 and all("not answering" in row.reason for row in book.rows)
    lms.scripted = [("POST", "scores", Reply(429, "", {"Retry-After": "120"}))]
    book.wait()
    assert Registration.objects.get().resumes_at > timezone.now() + timedelta(seconds=110)
    book.wait()
    assert book.scores == [7] * 30 and Registration.objects.get().outages == 0


def test_a_column_whose_creation_went_unheard_or_that_was_copied_is_found_and_not_made_twice(lms, book):
    lms.scripted.append(("POST", "items", Reply(504)))
    book.give(70, kind="reviewing")
    names = {"resourceId": book.item["resourceId"], "tag": "reviewing", "label": "Renamed", "scoreMaximum": 5}
    made = book.taught.course.items[lms.add_item(book.taught.course, names)]
    book.wait()
    assert len(book.taught.course.items) == 2 and made["grades"][book.subjects[0]].score == 3.5


@on("moodle")
def test_a_deleted_column_is_made_again_only_when_staff_ask(lms, book):
    book.give(7, 8)
    book.taught.course.items.clear()
    book.give(9)
    book.wait()
    assert not book.taught.course.items and "cannot find it" in book.rows[0].reason
    book.retry()
    (book.item,) = book.taught.course.items.values()
    assert book.scores == [9, 8, None]


@on("canvas")
def test_a_column_that_is_deleted_after_all_was_sent_is_noticed_and_refilled(lms, book):
    book.give(7, 8)
    book.taught.course.items.clear()
    book.retry()
    assert (
        "cannot find the submission column"
        in book.taught.tab.get(f"/lti/assignments/{book.assignment.pk}/grades").text
    )
    book.retry()
    (book.item,) = book.taught.course.items.values()
    assert book.scores == [7, 8, None]


@on("canvas")
def test_excusing_a_grade_that_never_arrived_leaves_what_the_teacher_typed(lms, book):
    lms.scripted.append(("POST", "scores", Reply(503)))
    book.give(7)
    lms.edit(book.item, book.subjects[0], 6)
    book.give("excused")
    assert book.scores[0] == 6


@on("moodle")
def test_grades_wait_for_a_column_that_cannot_be_made_yet(lms, book):
    lms.scopes.remove(SCOPES["items"])
    book.give(70, kind="reviewing")
    book.retry()
    assert book.states == ["blocked"] and "manage gradebook columns" in book.rows[0].reason
    lms.scopes.add(SCOPES["items"])
    book.wait()
    assert book.states == ["sent"]


@on("moodle")
def test_without_leave_to_read_grades_nothing_is_written_blindly(lms, book):
    lms.scopes.remove(SCOPES["results"])
    book.give(7)
    assert not lms.scores and "does not let Secondmark read grades" in book.rows[0].reason


@on("canvas")
def test_no_key_or_token_reaches_a_log_or_a_page(lms, book, caplog):
    caplog.set_level(logging.DEBUG)
    book.give(7)
    lms.scripted.append(("POST", "scores", Reply(400, f"Bad request: Bearer {lms.secrets_seen[-2]}")))
    book.give(8)
    browser = Client()
    fields = lms.answer(lms.begin(browser, book.taught.course, "1", exp=1))
    browser.post("/lti/launch", fields)
    written = caplog.text + book.taught.tab.get(f"/lti/assignments/{book.assignment.pk}/grades").text
    assert "has expired" in written and "Bad request" in written
    planted = [*lms.secrets_seen, *fields.values(), ToolKey.objects.get().private_pem.splitlines()[1]]
    assert not [secret for secret in planted if secret in written]


@on("moodle")
def test_queueing_and_showing_take_no_more_queries_for_a_larger_class(lms, book):
    counts = []
    for size in (3, 3, 40):
        book.subjects += [book.taught.course.enrol("student") for _ in range(size - len(book.subjects))]
        sync_before_allocation(book.assignment)
        book.give(*[len(counts)] * size, send=False)
        Grade.objects.update(points=9)
        with CaptureQueriesContext(connection) as queries:
            deliveries.queue_grades(book.assignment)
            book.taught.tab.get(f"/lti/assignments/{book.assignment.pk}/grades")
        counts.append(len(queries))
    assert counts[1] == counts[2]


def test_erasing_and_retention_reach_what_came_from_the_lms(lms, taught, book):
    book.give(7, 8, 9)
    subject = book.subjects[0]
    lms.launch(taught.course, subject, taught.activity)
    person = taught.course.people[subject]
    assert person["email"] in whole_database()
    erasure.erase_student(lms.member(taught.course, subject))
    assert person["email"] not in whole_database() and person["name"] not in whole_database()
    book.wait()
    assert book.scores == [7, 8, 9]
    erasure.delete_course(taught.instructor.course)
    assert "@example.edu" not in whole_database()
