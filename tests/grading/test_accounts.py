import pytest
from django.test import Client

from grading.actions import accounts
from grading.actions.installation import claim_installation
from grading.models import Role, User
from mechanisms.errors import InputError
from tests.fixtures import browser_of

PASSWORD = "a long test password"


def sign_up(invitation, email):
    return Client().post(invitation.get_absolute_url(), {"name": "New", "email": email, "password": PASSWORD})


def test_the_first_link_makes_one_administrator(db):
    invitation = accounts.invite_first_admin()
    assert sign_up(invitation, "admin@example.edu").status_code == 302
    assert sign_up(invitation, "second@example.edu").status_code == 404
    assert User.objects.get().is_superuser
    assert accounts.invite_first_admin() is None


@pytest.mark.parametrize(("role", "admitted"), [(Role.TA, 1), (Role.STUDENT, 2)])
def test_a_staff_link_works_once_and_a_class_link_for_all(instructor, course, role, admitted):
    invitation = accounts.invite_to_course(instructor, course, role)
    for email in ("one@example.edu", "two@example.edu"):
        sign_up(invitation, email)
    assert course.members.filter(role=role).count() == admitted


def test_a_ta_never_sees_the_links(instructor, ta, course):
    invitation = accounts.invite_to_course(instructor, course, Role.INSTRUCTOR)
    assert invitation.token in browser_of(instructor).get(f"/courses/{course.pk}/people").text
    assert invitation.token not in browser_of(ta).get(f"/courses/{course.pk}/people").text


def test_signing_in_ignores_case_and_locks_after_many_failures(db, client):
    sign_up(accounts.invite_first_admin(), "Admin@Example.edu")
    right = {"username": "ADMIN@example.edu", "password": PASSWORD}
    assert Client().post("/login", right).status_code == 302
    for _ in range(10):
        client.post("/login", {"username": "admin@example.edu", "password": "wrong"})
    assert client.post("/login", right).status_code == 429


def test_a_token_works_until_it_is_revoked(ta):
    api = Client(headers={"Authorization": f"Token {accounts.create_token(ta.user, 'script')}"})
    assert api.get("/api/courses").json()["count"] == 1
    browser_of(ta).post(f"/account/tokens/{ta.user.api_tokens.get().pk}/revoke")
    assert api.get("/api/courses").status_code == 401


def test_a_real_installation_has_no_demo(course, client):
    with pytest.raises(InputError, match="real installation"):
        claim_installation(as_demo=True)
    assert client.get("/demo/instructor").status_code == 404


def test_the_demos_database_cannot_serve_real_courses(db):
    claim_installation(as_demo=True)
    with pytest.raises(InputError, match="holds the demo"):
        claim_installation(as_demo=False)


def test_a_forgotten_password_is_reset_by_mail(db, client, settings, mailoutbox):
    sign_up(accounts.invite_first_admin(), "admin@example.edu")
    assert client.get("/password/forgot").status_code == 404
    settings.SENDS_MAIL = True
    client.post("/password/forgot", {"email": "admin@example.edu"})
    form = client.get(mailoutbox[0].body.split("testserver")[1].split()[0]).url
    client.post(form, {"new_password1": "another long one", "new_password2": "another long one"})
    assert User.objects.get().check_password("another long one")
