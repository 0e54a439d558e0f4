"""Departments, their budgets, and who may see what."""

from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from grading.actions import assignments, budgets, checks, courses, departments, plans
from grading.models import Budget, Member, Share, User
from mechanisms.errors import InputError
from tests.fixtures import api_of, browser_of, new_course, new_user, run_jobs
from tests.planning_fixtures import answered, brief_plans  # noqa: F401
from tests.routes import all_routes

pytestmark = pytest.mark.usefixtures("brief_plans")


def clients(user):
    return browser_of(SimpleNamespace(user=user)), api_of(SimpleNamespace(user=user))


@pytest.fixture
def site_admin(db):
    return new_user(is_superuser=True)


@pytest.fixture
def department(site_admin, instructor, course):
    department = departments.create_department(site_admin, "Mathematics")
    departments.add_admin(site_admin, department, new_user().email.upper())
    courses.update_course(instructor, course, term="Spring")
    departments.place_course(site_admin, course, department)
    return department


@pytest.fixture
def admin(department):
    return department.admins.get()


@pytest.fixture
def budget(admin, department, instructor, course, assignment):
    """Six hours for two assignments of 30 students."""
    Member.objects.bulk_create(
        Member(course=course, identifier=f"secret{n}", name="Secret") for n in range(30)
    )
    assignments.create_assignment(instructor, course, title="Report")
    budget = budgets.create_budget(admin, department, term="spring", money=150, hourly_rate=25)
    run_jobs()
    return budget


def hours():
    return list(Share.objects.order_by("assignment").values_list("hours", flat=True))


def test_a_course_cannot_leave_its_budget_by_changing_its_term(budget, instructor, course):
    courses.update_course(instructor, course, title="Renamed", term="SPRING")
    with pytest.raises(InputError, match="term cannot change"):
        courses.update_course(instructor, course, term="Autumn")


def test_fixing_one_share_moves_the_rest_and_keeps_the_total(admin, budget, assignment):
    assert sum(hours()) == pytest.approx(6)
    api, address = clients(admin)[1], f"/api{budget.get_absolute_url()}/shares/{assignment.pk}"
    state = api.put(address, {"hours": 1.5}, "application/json").json()
    assert [line["hours"] for line in state["courses"][0]["assignments"]] == pytest.approx([1.5, 4.5])
    assert "need at least" in api.put(address, {"hours": 5.5}, "application/json").text
    budgets.split_again(admin, budget)
    run_jobs()
    assert hours() == pytest.approx([1.5, 4.5])


def test_instructors_plan_within_their_courses_share(admin, budget, instructor, course, assignment):
    report = course.assignments.get(title="Report")
    assert answered(instructor, assignment)["plans"][0]["hours"] == pytest.approx(hours()[0])
    answered(instructor, assignment, hours=4.5)
    plans.apply_plan(instructor, assignment)
    answered(instructor, report, hours=2)
    with pytest.raises(InputError, match=r"more than the 1\.50 hours that are left"):
        plans.apply_plan(instructor, report)
    with pytest.raises(InputError, match="need at least"):
        budgets.update_budget(admin, budget, hours=5)
    assert Budget.objects.get().hours == 6
    budgets.update_budget(admin, budget, hours=7)
    assert hours()[0] >= 4.5 and plans.apply_plan(instructor, report).applied_hours == 2


def test_a_budget_too_small_to_split_says_what_it_takes(admin, department, budget):
    budgets.delete_budget(admin, budget)
    small = budgets.create_budget(admin, department, term="Spring", hours=1)
    run_jobs()
    assert "need at least 2.67 hours" in clients(admin)[0].get(small.get_absolute_url()).text
    budgets.update_budget(admin, small, hours=3)
    run_jobs()
    assert sum(hours()) == pytest.approx(3)


def test_an_admin_follows_hours_and_uncertainty_but_sees_no_student(admin, department, instructor, fitted):
    budget = budgets.create_budget(admin, department, term="Spring", hours=3, minutes=15)
    checks.check_submission(instructor, work := fitted.submissions.first(), 7.125)
    run_jobs()
    browser, api = clients(admin)
    line = api.get(f"/api{budget.get_absolute_url()}").json()["courses"][0]["assignments"][0]
    assert (line["spent"], line["uncertainty"]) == (0.25, fitted.uncertainty_points.last().uncertainty)
    for address in (department.get_absolute_url(), budget.get_absolute_url()):
        for text in (browser.get(address).text, api.get(f"/api{address}").text):
            assert "Statistics" in text and work.label not in text and "7.12" not in text
    for address in (
        work.get_absolute_url(),
        f"/assignments/{fitted.pk}/plan",
        f"/courses/{fitted.course_id}",
    ):
        assert browser.get(address).status_code == 404


def test_a_course_that_leaves_loses_its_share_and_its_limit(
    site_admin, budget, instructor, course, assignment
):
    departments.place_course(site_admin, course, None)
    run_jobs()
    answered(instructor, assignment, hours=50)
    assert not hours() and plans.apply_plan(instructor, assignment).applied


def test_an_invitation_makes_an_admin_and_nothing_more(site_admin, department):
    link = clients(site_admin)[1].post(f"/api/departments/{department.pk}/invitations").json()["url"]
    signed_up = {"name": "New admin", "email": "new@example.edu", "password": "a long test password"}
    assert Client().post(link, signed_up).url == department.get_absolute_url()
    user = User.objects.get(username="new@example.edu")
    assert user in department.admins.all() and not user.may_create_courses
    assert Client().get(link).status_code == 404


def test_the_budget_page_takes_no_more_queries_for_more_courses(site_admin, admin, department, budget):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert browser.get(budget.get_absolute_url()).status_code == 200
        return len(captured)

    browser = clients(admin)[0]
    before = queries()
    for _ in range(3):
        teacher = new_course().members.get()
        assignments.create_assignment(
            teacher, courses.update_course(teacher, teacher.course, term="Spring"), title="A"
        )
        departments.place_course(site_admin, teacher.course, department)
    assert queries() == before


def test_every_department_route_admits_exactly_its_roles(
    site_admin, admin, department, budget, instructor, assignment
):
    elsewhere = departments.create_department(site_admin, "History")
    other = departments.add_admin(site_admin, elsewhere, new_user().email)
    people = {"site": site_admin, "admin": admin, "other": other, "instructor": instructor.user}
    ways = {who: clients(user) for who, user in people.items()} | {"nobody": (Client(), Client())}
    numbers = {"admins": admin.pk, "invitations": 1, "courses": assignment.course_id, "shares": assignment.pk}
    body = {"name": "Physics", "email": other.email, "hours": 3, "term": "Autumn", "course": new_course().pk}
    as_json = {"content_type": "application/json"}
    wrong, routes = (
        [],
        [each for each in all_routes() if each[0].removeprefix("api/").startswith("departments")],
    )
    for route, methods in routes:
        noun, is_api = next((noun for noun in numbers if noun in route), None), route.startswith("api/")
        values = {
            "pk": department.pk,
            "department": department.pk,
            "budget": budget.pk,
            "number": numbers.get(noun),
        }
        address = "/" + route.replace("<", "{").replace(">", "}").format(**values)
        for method in methods:
            is_list = "<" not in route
            for_site = noun in ("admins", "invitations", "courses") or (is_list and method == "post")
            allowed = {"site"} if for_site else set(people) if is_list else {"site", "admin"}
            for who, (browser, api) in ways.items():
                with transaction.atomic():
                    sent = {} if method == "get" else {"data": body, **(as_json if is_api else {})}
                    reply = getattr(api if is_api else browser, method)(address, **sent)
                    transaction.set_rollback(True)
                got_in = reply.status_code not in (401, 403, 404) and not reply.get(
                    "Location", ""
                ).startswith("/login")
                if reply.status_code != 405 and got_in != (who in allowed):
                    wrong.append((who, method, route, reply.status_code))
    assert len(routes) > 20 and not wrong
    assert clients(other)[1].get(f"/api/departments/{elsewhere.pk}/budgets/{budget.pk}").status_code == 404
    assert [each["name"] for each in clients(other)[1].get("/api/departments").json()["results"]] == [
        "History"
    ]
