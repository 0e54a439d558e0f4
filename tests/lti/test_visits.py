"""What a launch can reach once it is in."""

import re
from datetime import timedelta

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone

from grading.actions import accounts
from grading.actions.courses import enrol
from grading.models import Course, Member, Message, Role, User
from lti.actions import registrations
from lti.models import Column, Delivery, Registration, Visit
from tests.fixtures import api_of, browser_of, new_course, new_user, run_jobs
from tests.lms_browsing import on, publish
from tests.lms_platform import LTI
from tests.routes import all_routes, filled

pytestmark = on("canvas")


def test_the_same_email_and_subject_elsewhere_is_someone_else(lms, new_lms, taught):
    admin = new_user(is_superuser=True)
    twin = new_lms("canvas").register()
    course = twin.new_course()
    tab = twin.launch(course, course.enrol("teacher"), email=admin.email)
    theirs = twin.member(course, taught.teacher)
    assert (twin.issuer, twin.client_id, course.id) == (lms.issuer, lms.client_id, taught.course.id)
    assert (
        len({theirs.user, taught.instructor.user, admin}) == 3 and theirs.course != taught.instructor.course
    )
    assert not theirs.user.has_usable_password() and not theirs.user.is_superuser
    assert tab.get(f"/assignments/{taught.assignment.pk}").status_code == 404
    shared = Client().get("/lti/login", twin.login(course, "1"))
    assert shared.url.startswith(lms.url)


def test_a_visit_opens_its_own_course_and_no_invitation(lms, taught):
    other = lms.new_course()
    second = lms.launch(other, other.enrol("teacher"))
    here, there = taught.instructor.course_id, lms.member(other, "1").course_id
    assert [taught.tab.get(f"/courses/{pk}").status_code for pk in (here, there)] == [200, 404]
    assert [second.get(f"/courses/{pk}").status_code for pk in (here, there)] == [404, 200]
    owner = new_course().members.get()
    for invitation in (
        accounts.invite_to_course(owner, owner.course, Role.INSTRUCTOR),
        accounts.invite_first_admin(),
    ):
        assert taught.tab.post(invitation.get_absolute_url()).status_code == 404
    assert taught.tab.post("/login").status_code == taught.tab.get("/lti/platforms").status_code == 404
    assert not User.objects.filter(is_superuser=True).exists() and owner.course.members.count() == 1


def test_a_password_session_in_the_same_browser_is_neither_used_nor_lost(lms, taught):
    owner = new_course().members.get()
    browser = browser_of(owner)
    tab = lms.launch(taught.course, taught.teacher, browser=browser)
    assert tab.get(f"/courses/{owner.course_id}").status_code == 404
    assert browser.get(f"/courses/{owner.course_id}").status_code == 200
    assert browser.get(f"/courses/{taught.instructor.course_id}").status_code == 404
    assert "Sign out" not in browser.get("/lti/launch").text


def test_the_address_alone_opens_nothing(lms, taught):
    response = Client().get(taught.tab.path)
    assert (
        response.status_code == 403
        and "again from your course" in response.text
        and "Essay" not in response.text
    )
    assert taught.tab.browser.get("/lti/in/" + "0" * 20 + "/").status_code == 403


@pytest.mark.parametrize("ending", ["time", "signing out", "switching off"])
def test_a_visit_ends(lms, taught, ending):
    if ending == "time":
        Visit.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif ending == "signing out":
        taught.tab.post("/logout")
    else:
        Registration.objects.update(is_active=False)
    assert taught.tab.browser.get(taught.tab.path).status_code == 403


def test_forms_need_the_visits_own_token_and_messages_come_back(lms, taught):
    tab, fields = taught.tab, {"name": "Renamed", "time_zone": ""}
    assert tab.browser.post(f"{tab.root}/account", fields).status_code == 403
    assert tab.post("/account", **fields).url == f"{tab.root}/account"
    assert "Saved." in tab.get("/account").text
    assert "Saved." not in tab.get("/account").text


def test_the_cookie_is_partitioned_and_goes_to_its_visit_alone(lms, taught, settings):
    settings.SESSION_COOKIE_SECURE = True
    browser = Client()
    response = browser.post("/lti/launch", lms.answer(lms.begin(browser, taught.course, taught.teacher)))
    parts = set(response.cookies["lti_visit"].OutputString().split("; "))
    assert {
        "Secure",
        "HttpOnly",
        "SameSite=None",
        "Partitioned",
        f"Path={Visit.objects.last().root}",
    } <= parts
    assert "lti_visit_plain" not in response.cookies


def test_links_for_other_people_carry_no_visit(lms, taught):
    course = taught.instructor.course
    taught.course.enrol("student")
    run_jobs()
    publish(taught)
    taught.tab.post(f"/assignments/{taught.assignment.pk}/remind")
    taught.tab.post(f"/courses/{course.pk}/invite", role="ta")
    assert Message.objects.get().path == f"/assignments/{taught.assignment.pk}"
    assert 'value="http://testserver/join/' in taught.tab.get(f"/courses/{course.pk}/people").text


def test_no_page_links_out_of_its_visit(lms, taught):
    publish(taught)
    ids, seen = {"courses": taught.instructor.course_id, "assignments": taught.assignment.pk}, 0
    for route, _ in all_routes():
        name = route.removeprefix("lti/")
        if name.startswith(("courses/<pk>", "assignments/<pk>")) and name.count("<") == 1:
            page = taught.tab.get("/lti" * (name != route) + filled(name, ids))
            addresses = re.findall(r'(?:href|action|src)="(/[^"]*)"', page.text if not page.streaming else "")
            assert all(each.startswith((taught.tab.root, "/static/")) for each in addresses), route
            seen += len(addresses)
    assert seen > 100


def test_someone_acting_as_a_student_can_look_and_not_touch(lms, taught):
    publish(taught)
    acting = {f"{LTI}custom": taught.activity.custom | {"masquerader": 42}}
    tab = lms.launch(taught.course, taught.course.enrol("student"), taught.activity, **acting)
    assert tab.status == 200 and "nothing can be changed" in tab.text
    assert tab.post(f"/assignments/{taught.assignment.pk}", text="Not theirs.").status_code == 403
    assert tab.post("/account/tokens", label="x").status_code == 403
    assert not taught.assignment.submissions.exists()


PUBLIC = "login login/<slug> launch confirm window choose jwks canvas.json register/<token>"
ADMINS = "platforms platforms/new platforms/<pk> invitations invitations/<pk>/withdraw deployments/<pk> keys/rotate"
STAFF = """
    courses/<pk> courses/<pk>/sync assignments/<pk>/grades assignments/<pk>/retry deliveries/<pk>/retry
    assignments/<pk>/deliveries
"""
INSTRUCTORS = "courses/<pk>/new-term deliveries/<pk>/overwrite deliveries/<pk>/keep deliveries/<pk>/settle"


def test_every_route_is_open_to_its_roles_and_no_others(lms, taught):
    publish(taught)
    course = Course.objects.get()
    people = {role: enrol(new_user(), course, role) for role in Role.values}
    people |= {"outsider": new_course().members.get(), "admin": Member(user=new_user(is_superuser=True))}
    delivery = Delivery.objects.create(
        column=Column.objects.get(), member=people["student"], state="conflict"
    )
    ids = {"courses": course.pk, "assignments": taught.assignment.pk, "deliveries": delivery.pk}
    ids |= {
        "platforms": lms.registration.pk,
        "invitations": registrations.invite().pk,
        "deployments": course.lms.deployment_id,
    }
    allowed = dict.fromkeys(ADMINS.split(), ("admin",)) | dict.fromkeys(STAFF.split(), ("instructor", "ta"))
    allowed |= dict.fromkeys(INSTRUCTORS.split(), ("instructor",))
    clients = {who: (browser_of(member), api_of(member)) for who, member in people.items()} | {
        "nobody": (Client(), Client())
    }
    routes = [
        (route.partition("lti/"), methods)
        for route, methods in all_routes()
        if route.startswith(("lti/", "api/lti/"))
    ]
    for (api, _, name), methods in routes:
        for who, (browser, script) in clients.items() if name not in PUBLIC.split() else ():
            statuses = set()
            for method in methods:
                with transaction.atomic():
                    response = getattr(script if api else browser, method)(f"/{api}lti{filled(name, ids)}")
                    transaction.set_rollback(True)
                statuses.add(
                    401 if response.get("Location", "").startswith("/login") else response.status_code
                )
            expected = {200, 204, 302, 400} if who in allowed[name] else {401, 403, 404}
            assert statuses - {405} and statuses - {405} <= expected, (api, name, who, statuses)
