"""Every route, for every role and for outsiders. A route that is not listed here fails the test."""

from django.db import transaction
from django.test import Client

from tests.fixtures import (
    api_of,
    browser_of,
)
from tests.routes import all_routes, filled

INSTRUCTOR = """
    courses/<pk>/settings courses/<pk>/gradebook/<lms>.csv courses/<pk>/people/new courses/<pk>/roster
    courses/<pk>/invite courses/<pk>/links/mail courses/<pk>/links.csv invitations/<pk>/revoke people/<pk>/invite
    courses/<pk>/mechanism courses/<pk>/mechanism/apply people/<pk>/quality courses/<pk>/assignments/new
    courses/<pk>/assignments/import assignments/<pk>/settings assignments/<pk>/model assignments/<pk>/tolerance
    assignments/<pk>/advance assignments/<pk>/copy assignments/<pk>/delete assignments/<pk>/rubric
    assignments/<pk>/upload uploads/<pk> uploads/<pk>/columns uploads/<pk>/confirm assignments/<pk>/release/publish
    assignments/<pk>/release/changes assignments/<pk>/students/<student>/override/<kind> overrides/<pk>/undo
    checks/<pk>/withdraw
    patch:api/courses/<pk> api/courses/<pk>/events api/courses/<pk>/gradebook/<lms>.csv post:api/courses/<pk>/members
    api/members/<pk> api/courses/<pk>/roster api/courses/<pk>/invitations api/courses/<pk>/personal-links
    api/invitations/<pk> post:api/courses/<pk>/assignments patch:api/assignments/<pk> delete:api/assignments/<pk>
    api/assignments/<pk>/advance api/assignments/<pk>/copy put:api/assignments/<pk>/rubric
    api/assignments/<pk>/rubric/effect api/assignments/<pk>/uploads api/uploads/<pk>/confirm
    post:api/assignments/<pk>/release api/assignments/<pk>/grades/accept api/overrides/<pk> api/checks/<pk>
    api/assignments/<pk>/students/<student>/overrides api/courses/<pk>/mechanism api/courses/<pk>/mechanism/preview
    api/members/<pk>/quality
    post:assignments/<pk>/plan assignments/<pk>/plan/cancel assignments/<pk>/plan/apply assignments/<pk>/plan/withdraw
    post:api/assignments/<pk>/plan api/assignments/<pk>/plan/cancel api/assignments/<pk>/plan/applied
"""
STAFF = """
    courses/<pk>/people people/<pk> people/<pk>/conflicts conflicts/<pk>/remove courses/<pk>/reviewers
    courses/<pk>/reviewers.csv assignments/<pk>/samples submissions/<pk>/delete-sample assignments/<pk>/preview
    assignments/<pk>/progress assignments/<pk>/remind assignments/<pk>/allocate assignments/<pk>/students/<student>
    assignments/<pk>/live assignments/<pk>/grades.csv assignments/<pk>/evidence courses/<pk>/refit
    assignments/<pk>/claim assignments/<pk>/give-back submissions/<pk> submissions/<pk>/staff-only
    submissions/<pk>/files/<number> submissions/<pk>/files/<number>/pages/<page> reviews/<pk>/moderate
    assignments/<pk>/release assignments/<pk>/appeals appeals/<pk>
    api/courses/<pk>/members api/courses/<pk>/conflicts api/members/<pk>/conflicts api/conflicts/<pk>
    api/assignments/<pk>/samples api/samples/<pk> api/assignments/<pk>/progress api/assignments/<pk>/stuck
    api/assignments/<pk>/reminders api/assignments/<pk>/allocation api/assignments/<pk>/submissions
    api/submissions/<pk> api/assignments/<pk>/reviews api/reviews/<pk>/moderation api/assignments/<pk>/extensions
    api/assignments/<pk>/students/<student>/extension api/assignments/<pk>/supervision api/assignments/<pk>/estimates
    api/assignments/<pk>/estimates.csv api/assignments/<pk>/claim api/submissions/<pk>/checks api/courses/<pk>/refit
    api/assignments/<pk>/evidence api/assignments/<pk>/release api/assignments/<pk>/grades
    api/assignments/<pk>/overrides api/assignments/<pk>/students/<student>/history api/assignments/<pk>/appeals
    api/appeals/<pk>/decision api/courses/<pk>/reviewers api/members/<pk>/traits
    assignments/<pk>/plan api/assignments/<pk>/plan
    courses/<pk>/criteria courses/<pk>/criteria/run api/courses/<pk>/criteria
"""
ANY_STUDENT = """
    assignments/<pk>/practice/<number> assignments/<pk>/feedback/<number>/rate assignments/<pk>/appeal/<kind>
    api/assignments/<pk>/mine api/assignments/<pk>/mine/submission api/assignments/<pk>/mine/practice/<number>
    api/assignments/<pk>/mine/feedback/<number> api/assignments/<pk>/mine/appeals
"""
OWNER = """
    assignments/<pk>/own-work assignments/<pk>/own-work/files/<number>
    assignments/<pk>/own-work/files/<number>/pages/<page> reviews/<pk> reviews/<pk>/draft reviews/<pk>/report
    reviews/<pk>/files/<number> reviews/<pk>/files/<number>/pages/<page>
    api/reviews/<pk> api/reviews/<pk>/draft api/reviews/<pk>/report api/reviews/<pk>/files/<number>
"""
MEMBERS = """
    courses/<pk> assignments/<pk> api/courses/<pk> api/courses/<pk>/assignments api/assignments/<pk>
    api/assignments/<pk>/rubric
"""
OPEN_TO = {
    route: who.split()
    for routes, who in [
        (INSTRUCTOR, "instructor"),
        (STAFF, "instructor ta"),
        (ANY_STUDENT, "owner classmate"),
        (OWNER, "owner"),
        (MEMBERS, "instructor ta owner classmate observer"),
        ("attachments/<pk> api/attachments/<pk>", "instructor ta owner"),
    ]
    for route in routes.split()
}
SIGNED_IN = [
    "",
    "account",
    "account/password",
    "account/tokens",
    "account/tokens/<pk>/revoke",
    "account/invite",
]
SIGNED_IN += ["courses/new", "api/courses", "api/mechanisms"]
PUBLIC = [
    "password/forgot",
    "password/sent",
    "password/<uidb64>/<token>",
    "healthz",
    "readyz",
    "metrics",
    "login",
    "logout",
    "join/<token>",
    "api/schema",
    "api/docs",
]
# These have their own ways in, and their own tests.
ELSEWHERE = ("lti/", "api/lti/", "departments", "api/departments")


def status_of(client, method, address):
    body = (
        {"data": {"problem": "broken"}, "content_type": "application/json"}
        if address.startswith("/api") and method != "get"
        else {}
    )
    with transaction.atomic():
        response = getattr(client, method)(address, **body)
        transaction.set_rollback(True)
    return (
        "sign in"
        if response.status_code == 401 or response.get("Location", "").startswith("/login")
        else response.status_code
    )


def test_every_route_admits_exactly_its_roles(world):
    ids, people = world
    clients = {who: (browser_of(member), api_of(member)) for who, member in people.items()}
    wrong = []
    for route, methods in all_routes():
        if route in PUBLIC or route.startswith(ELSEWHERE):
            continue
        address = filled(route, ids | {"account": 1}, student=people["owner"].pk)
        for method in methods:
            if status_of(Client(), method, address) not in ("sign in", 405):
                wrong.append(("nobody", method, route))
            if route in SIGNED_IN:
                continue
            for who, (browser, api) in clients.items():
                status = status_of(api if route.startswith("api/") else browser, method, address)
                if who in OPEN_TO.get(f"{method}:{route}", OPEN_TO[route]):
                    is_right = status in (200, 201, 202, 204, 302, 400, 405, 409)
                else:
                    is_right = status in ((404, 405) if who in ("dropped", "outsider") else (403, 404, 405))
                if not is_right:
                    wrong.append((who, method, route, status))
    assert not wrong


def test_a_ta_who_can_see_a_person_cannot_change_them(ta):
    assert (
        browser_of(ta).post(ta.get_absolute_url(), {"role": "instructor", "is_active": "on"}).status_code
        == 403
    )


def test_a_draft_does_not_exist_for_students(instructor, student, submitting):
    type(submitting).objects.update(phase="draft")
    assert browser_of(student).get(submitting.get_absolute_url()).status_code == 404
    assert api_of(student).get(f"/api/courses/{student.course_id}/assignments").json()["count"] == 0
