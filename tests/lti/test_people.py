"""Roles, privacy and the roster."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from grading.actions import roster, submissions
from grading.actions.courses import enrol
from grading.models import Course, Review, Role
from lti.jobs import upkeep
from lti.jobs.roster import sync_before_allocation, sync_now
from lti.models import Context, Visit
from lti.roles import role_of
from tests.fixtures import end_phase, new_user, run_jobs
from tests.lms_browsing import on, publish
from tests.lms_platform import ADMIN, INSTRUCTOR, LEARNER, LIS, LTI, ROLES, Reply
from tests.lms_services import SCOPES


def sync(taught):
    sync_now(taught.instructor, taught.instructor.course)
    run_jobs()
    return Context.objects.get(course=taught.instructor.course)


def students(taught):
    return taught.instructor.course.members.filter(role=Role.STUDENT, is_active=True)


@pytest.mark.parametrize(
    ("roles", "ours"),
    [
        (ROLES["teacher"], "instructor"),
        (ROLES["ta"], "ta"),
        (ROLES["student"], "student"),
        (ROLES["designer"], "observer"),
        (ROLES["observer"], "observer"),
        (ROLES["test student"], "observer"),
        ([ADMIN], "instructor"),
        ([ADMIN, LEARNER], "student"),
        ([ADMIN, *ROLES["observer"]], "observer"),
        ([INSTRUCTOR, ADMIN, f"{LIS}system/person#Administrator"], "instructor"),
        ([INSTRUCTOR, LEARNER], "instructor"),
        (["Learner"], "student"),
        ([f"{LIS}membership/Learner#Instructor"], "student"),
        ([f"{LIS}institution/person#Instructor"], None),
        (["https://example.edu/membership#Instructor"], None),
        ([], None),
    ],
)
def test_only_roles_in_the_course_count(roles, ours):
    assert role_of(roles) == ours


@on("canvas")
def test_each_role_gets_its_rights(lms, taught):
    publish(taught)
    pages = [f"/assignments/{taught.assignment.pk}/{page}" for page in ("settings", "progress")]
    for role, expected in {
        "admin": [200, 200],
        "ta": [403, 200],
        "student": [403, 403],
        "test student": [403, 403],
        "observer": [403, 403],
    }.items():
        tab = lms.launch(taught.course, taught.course.enrol(role), taught.activity)
        assert tab.status == 200 and [tab.get(page).status_code for page in pages] == expected, role
        tab.post(f"/assignments/{taught.assignment.pk}", text="My essay.")
    assert [str(work.authors.get()) for work in taught.assignment.submissions.all()] == ["Student 4"]
    assert lms.launch(taught.course, taught.course.enrol("visitor"), taught.activity).status == 403
    sync(taught)
    assert (
        taught.instructor.course.members.filter(is_active=True).count() == 6 and students(taught).count() == 1
    )


def test_a_student_who_comes_too_early_is_told_so(lms):
    course = lms.new_course()
    teacher, student = course.enrol("teacher"), course.enrol("student")
    assert "come back later" in lms.launch(course, student).text and not Course.objects.exists()
    activity = lms.deep_link(course, teacher)
    tab = lms.launch(course, student, activity)
    assert tab.status == 200 and "come back later" in tab.text and "Essay" not in tab.text


@on("moodle")
def test_a_non_editing_teacher_stays_out_of_the_pool_until_an_instructor_says_otherwise(lms, taught):
    publish(taught)
    marker = taught.course.enrol("non-editing teacher")
    sync(taught)
    lms.launch(taught.course, marker, taught.activity)
    sync(taught)
    assert lms.member(taught.course, marker).is_staff
    taught.course.people[marker]["role"] = "student"
    lms.launch(taught.course, marker, taught.activity)
    sync(taught)
    assert not students(taught).exists()
    assert "Non-Editing Teacher 2" in taught.tab.get(f"/lti/courses/{taught.instructor.course_id}").text
    roster.update_member(taught.instructor, lms.member(taught.course, marker), role=Role.STUDENT)
    sync(taught)
    lms.launch(taught.course, marker, taught.activity)
    assert students(taught).count() == 1 and Visit.objects.last().role == Role.STUDENT


@on("moodle")
def test_a_teacher_who_switches_role_sees_the_students_page_and_keeps_their_other_tab(lms, taught):
    publish(taught)
    run_jobs()
    tab = lms.launch(taught.course, taught.teacher, taught.activity, role="student")
    settings = f"/assignments/{taught.assignment.pk}/settings"
    assert (tab.status, tab.get(settings).status_code, taught.tab.get(settings).status_code) == (
        200,
        403,
        200,
    )
    tab.post(f"/assignments/{taught.assignment.pk}", text="An essay.")
    assert not taught.assignment.submissions.exists() and not students(taught).exists()


@on("canvas")
def test_staff_who_are_demoted_or_removed_lose_their_rights_in_open_tabs(lms, taught):
    helpers = [taught.course.enrol("ta") for _ in range(2)]
    tabs = [lms.launch(taught.course, helper) for helper in helpers]
    sync(taught)
    taught.course.people[helpers[0]]["role"] = "student"
    taught.course.people[helpers[1]]["has_left"] = True
    sync(taught)
    assert [tab.get(f"/courses/{taught.instructor.course_id}/people").status_code for tab in tabs] == [
        403,
        404,
    ]
    assert not students(taught).exists()


def test_withheld_names_and_unresolved_variables_work(lms, taught):
    publish(taught)
    lms.is_anonymous = True
    first, second = taught.course.enrol("student"), taught.course.enrol("student")
    tab = lms.launch(taught.course, first, taught.activity)
    sync(taught)
    assert tab.status == 200 and "nothing can be changed" not in tab.text
    assert sorted(students(taught).values_list("name", "email", "section")) == [
        (f"LMS user {each}", "", "") for each in (first, second)
    ]
    assert lms.member(taught.course, taught.teacher).name == "Teacher 1"


@on("canvas")
def test_a_launch_brings_the_section_and_the_time_zone(lms, taught):
    publish(taught)
    custom = taught.activity.custom | {"sections": '["Lab B", "Lab A"]', "time_zone": "Asia/Tokyo"}
    tab = lms.launch(
        taught.course, taught.course.enrol("student"), taught.activity, **{f"{LTI}custom": custom}
    )
    sync(taught)
    assert students(taught).get().section == "Lab A, Lab B" and "JST" in tab.text


def test_the_roster_adds_renames_drops_and_restores(lms, taught):
    people = [taught.course.enrol("student") for _ in range(119)] + [
        taught.course.enrol("student", "O'Neil & Co")
    ]
    guest = enrol(new_user(), taught.instructor.course, Role.OBSERVER)
    taught.course.people[people[3]]["email"] = taught.course.people[people[2]]["email"]
    assert not sync(taught).roster_problem and students(taught).count() == 120
    assert lms.member(taught.course, people[-1]).name == "O'Neil & Co"
    taught.course.people[people[0]]["has_left"] = True
    taught.course.people[people[1]]["status"] = "Inactive"
    taught.course.people[people[2]]["name"] = "Renamed"
    sync(taught)
    guest.refresh_from_db()
    assert (
        students(taught).count() == 118
        and students(taught).filter(name="Renamed").exists()
        and guest.is_active
    )
    taught.course.people[people[0]]["has_left"] = False
    roster.update_member(taught.instructor, lms.member(taught.course, people[4]), is_active=False)
    sync(taught)
    assert [lms.member(taught.course, people[number]).is_active for number in (0, 1, 4)] == [
        True,
        False,
        False,
    ]
    assert "taken you out" in lms.launch(taught.course, people[4]).text


@on("canvas")
def test_a_roster_that_is_incomplete_or_odd_drops_nobody(lms, new_lms, taught):
    taught.course.enrol("student")
    address, elsewhere = sync(taught).roster_url, new_lms("moodle")
    teacher = {"members": [{"user_id": "1", "roles": [INSTRUCTOR]}]}

    def leading_to(target):
        return Reply(200, teacher, {"Link": f'<{target}>; rel="next"'})

    for replies in [
        [leading_to(f"{address}?page=2"), Reply(404)],
        [leading_to(address)],
        [leading_to(f"{elsewhere.url}/courses/1/roster")],
        [Reply(302, "", {"Location": f"{elsewhere.url}/courses/1/roster"})],
        [Reply(200, {"members": []})],
        [Reply(200, {"members": [*teacher["members"], {"roles": []}]})],
        [Reply(200, teacher | {"context": {"id": "another"}})],
        [Reply(200, "<html>")],
    ]:
        lms.scripted = [("GET", "roster", reply) for reply in replies]
        assert sync(taught).roster_problem and students(taught).count() == 1, replies
    assert not elsewhere.calls
    assert "left as it was" in taught.tab.get(f"/lti/courses/{taught.instructor.course_id}").text
    assert not sync(taught).roster_problem


def test_a_removed_permission_is_named(lms, taught):
    lms.scopes.remove(SCOPES["roster"])
    assert "does not let Secondmark read the roster" in sync(taught).roster_problem


@on("moodle")
@pytest.mark.parametrize("is_down", [False, True])
def test_the_roster_is_read_before_reviewers_are_assigned_and_an_outage_does_not_stop_them(
    lms, taught, is_down
):
    publish(taught)
    people = [taught.course.enrol("student") for _ in range(7)]
    sync(taught)
    for student in students(taught):
        submissions.submit(student, taught.assignment, text="An essay.")
    taught.course.people[people[0]]["has_left"] = True
    lms.scripted = [("GET", "roster", Reply(503))] * (20 * is_down)
    end_phase(taught.instructor, taught.assignment)
    assert Review.objects.values("reviewer").distinct().count() == (7 if is_down else 6)


@on("canvas")
def test_the_roster_is_read_daily_with_one_cached_token(lms, taught):
    run_jobs()
    for hours, reads in [(23, 1), (25, 2)]:
        Context.objects.update(roster_asked_at=timezone.now() - timedelta(hours=hours))
        upkeep.sync_rosters_daily()
        run_jobs()
        assert lms.calls["GET", "roster"] == reads
    assert lms.calls["POST", "token"] == 1
    lms.tokens.clear()
    assert not sync(taught).roster_problem and lms.calls["POST", "token"] == 2


@on("moodle")
def test_reading_a_roster_takes_no_more_queries_for_a_larger_class(lms, taught):
    run_jobs()
    counts = []
    for newcomers in (2, 2, 40):
        for _ in range(newcomers):
            taught.course.enrol("student")
        with CaptureQueriesContext(connection) as queries:
            sync_before_allocation(taught.assignment)
        counts.append(len(queries))
    assert counts[1] == counts[2]
