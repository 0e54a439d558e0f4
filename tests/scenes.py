"""Courses built inside a running installation, through `Stack.call`, for tests and benchmarks."""

import hashlib
import json

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.test import Client

from grading.actions import (
    accounts,
    appeals,
    assignments,
    budgets,
    courses,
    departments,
    plans,
    release,
    reviews,
    roster,
)
from grading.actions.phases import extend
from grading.demo.semester import SimulatedClass
from grading.jobs import runner
from grading.models import Appeal, Assignment, Event, Job, Member, Review, Role, Submission
from tests.fixtures import browser_of, days, import_table, new_course, new_member, new_user, simulated_reviews
from tests.routes import all_routes, filled
from tests.services import eventually


def credentials(member):
    if member.user is None:
        member.user = new_user(member.name)
        member.save()
    session = SessionStore()
    session["_auth_user_id"] = str(member.user.pk)
    session["_auth_user_backend"] = "django.contrib.auth.backends.ModelBackend"
    session["_auth_user_hash"] = member.user.get_session_auth_hash()
    session.create()
    return {
        "member": member.pk,
        "token": accounts.create_token(member.user, "tests"),
        "cookie": {settings.SESSION_COOKIE_NAME: session.session_key},
    }


@transaction.atomic
def imported_course(size):
    """One assignment whose reviews came from a file. Its fit is left to the workers."""
    course = new_course()
    instructor = course.members.get()
    assignment = assignments.create_assignment(instructor, course, title="Essay")
    import_table(instructor, assignment, simulated_reviews(size)[0])
    staff = [instructor, new_member(course, Role.TA), new_member(course, Role.TA)]
    return {
        "course": course.pk,
        "assignment": assignment.pk,
        "staff": [credentials(member) for member in staff],
    }


@transaction.atomic
def course_in_mid_term(size, phases, signed_in=1):
    """An assignment in each of the given phases. The first `signed_in` students still owe their work and reviews."""
    course = new_course()
    instructor = course.members.get()
    simulated = SimulatedClass(instructor, size)
    everyone, others = simulated.students, simulated.students[signed_in:]
    scene = {
        "course": course.pk,
        "staff": [credentials(each) for each in (instructor, new_member(course, Role.TA))],
    }
    scene["students"] = [credentials(student) for student in everyone[:signed_in]]
    for phase in phases:
        assignment = simulated.set_up(
            phase.title(), {"released": 24, "checking": 16, "reviewing": 10, "submitting": 3}[phase]
        )
        scene[phase] = assignment.pk
        simulated.hand_in(assignment, others if phase == "submitting" else everyone)
        if phase != "submitting":
            simulated.allocate(assignment)
            simulated.review(assignment, others[::2] if phase == "reviewing" else everyone)
        if phase in ("checking", "released"):
            simulated.check(assignment, 6)
        if phase == "released":
            simulated.release(assignment)
            scene["appeal"] = appeals.appeal(everyone[-1], assignment, "submission", "Please look again.").pk
    runner.run_queued()
    return scene


@transaction.atomic
def add_plans_and_decisions(scene):
    """A budget, a plan, an override, an extension, a rating, a conflict and a decided appeal."""
    instructor, student = (Member.objects.get(pk=scene[who][0]["member"]) for who in ("staff", "students"))
    courses.update_course(instructor, instructor.course, term="Spring")
    admin = new_user(is_superuser=True)
    department = departments.create_department(admin, "Mathematics")
    departments.place_course(admin, instructor.course, department)
    budgets.create_budget(admin, department, term="Spring", hours=20)
    released, submitting = (Assignment.objects.get(pk=scene[phase]) for phase in ("released", "submitting"))
    plans.ask(instructor, submitting, hours=1)
    release.override(instructor, released, student, "reviewing", "graded", 90)
    extend(instructor, submitting, student, submission_deadline=days(9))
    reviews.rate_feedback(student, released, 1, True)
    roster.record_conflict(student, instructor.course.members.filter(role=Role.STUDENT).last())
    departments.add_admin(admin, department, instructor.user.email)
    appeals.decide(instructor, Appeal.objects.get(pk=scene["appeal"]), "You are right.", 8)


def read_everything(scene):
    """Every page and API route that reads, as the instructor and as a student."""
    statuses = set()
    for who in ("staff", "students"):
        member = Member.objects.get(pk=scene[who][0]["member"])
        browser, api = (
            browser_of(member),
            Client(headers={"Authorization": f"Token {scene[who][0]['token']}"}),
        )
        for route, address in readable_addresses(scene, scene["phases"]):
            client = api if route.startswith("api/") else browser
            statuses.add(client.get(address, headers={"Host": "localhost"}).status_code)
    mine = api.get(f"/api/assignments/{scene['released']}/mine", headers={"Host": "localhost"})
    return {"statuses": sorted(statuses), "grades": mine.json()["grades"]}


def every_row():
    """A digest of each of our tables."""
    ours = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label in ("grading", "lti")
    ]
    rows = {model._meta.label: list(model.objects.order_by("pk").values_list()) for model in ours}
    return {
        name: hashlib.sha256(json.dumps(table, sort_keys=True, default=str).encode()).hexdigest()
        for name, table in rows.items()
    }


def readable_addresses(scene, phases):
    return addresses(scene, phases, [route for route, methods in all_routes() if "get" in methods])


def addresses(scene, phases, routes):
    """Each route that is about something in the scene, with its address for each phase's assignment."""
    student = Member.objects.get(pk=scene["students"][0]["member"])
    found = set()
    for assignment in (scene[phase] for phase in phases):
        ids = {
            "courses": scene["course"],
            "assignments": assignment,
            "people": student.pk,
            "members": student.pk,
        }
        ids["appeals"] = scene.get("appeal", 0)
        ids["submissions"] = Submission.objects.filter(assignment=assignment).first().pk
        ids["reviews"] = (
            student.reviews.filter(submission__assignment=assignment).values_list("pk", flat=True).first()
            or 0
        )
        for route in routes:
            if "<" not in route or route.removeprefix("api/").partition("/")[0] in ids:
                found.add((route, filled(route, ids, student=student.pk)))
    return sorted(found)


def first_reviews(assignment):
    return dict(Review.objects.filter(submission__assignment=assignment).values_list("reviewer", "pk"))


def what_was_kept(assignment):
    """How many submissions and reviews hold the words that their own student sent."""
    work = Submission.objects.filter(assignment=assignment, attachments__isnull=False).values_list(
        "authors", "text"
    )
    written = Review.objects.counted().values_list("reviewer", "comment")
    kept = {
        name: sum(words == f"By member {pk}." for pk, words in rows)
        for name, rows in (("submissions", work), ("reviews", written))
    }
    return kept | {"fits": Event.objects.filter(verb="fitted").count()}


def wait_until_idle():
    eventually(lambda: not Job.objects.filter(state__in=["queued", "running"]).exists(), seconds=900)
