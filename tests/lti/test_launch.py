"""The protocol: what opens a visit, and what never does."""

import time
from datetime import timedelta
from urllib.parse import parse_qsl

import pytest
from cryptography.hazmat.primitives import serialization
from django.test import Client
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from grading.models import Course
from lti import claims, id_tokens
from lti.errors import Refusal
from lti.jobs import upkeep
from lti.models import Login, Registration, Visit
from tests.lms_browsing import Tab, on
from tests.lms_platform import LTI, Reply, form_in, rsa_key

IN_A_FRAME = {"Sec-Fetch-Dest": "iframe"}


@pytest.fixture
def arriving(lms):
    course = lms.new_course()
    return course, course.enrol("teacher")


def is_refused(response, words):
    return response.status_code in (400, 403) and words in response.text and not Visit.objects.exists()


def test_a_teacher_lands_in_a_new_course_that_only_their_platform_may_frame(lms, arriving):
    tab = lms.launch(*arriving)
    assert tab.path == f"{tab.root}/courses/{Course.objects.get(title='Writing').pk}"
    assert tab.page["Content-Security-Policy"].endswith(f"frame-ancestors {lms.url}")
    assert "X-Frame-Options" not in tab.page
    assert Client().get("/login")["X-Frame-Options"] == "DENY"


@on("canvas")
def test_every_wrong_claim_is_refused_with_what_to_do_next(lms, arriving):
    now = int(time.time())
    for change, words in [
        ({"exp": now - 70}, "has expired"),
        ({"exp": None}, "incomplete"),
        ({"iat": now + 120}, "in the future"),
        ({"iat": now - 600}, "earlier request"),
        ({"iat": []}, "could not be read"),
        ({"aud": "another"}, "another tool"),
        ({"aud": [lms.client_id, "another"]}, "another tool"),
        ({"azp": "another"}, "another tool"),
        ({"iss": lms.issuer[:-1]}, "another LMS"),
        ({"nonce": "another"}, "earlier request"),
        ({"nonce": None}, "incomplete"),
        ({"sub": None}, "Sign in to your LMS"),
        ({"sub": "a\0b"}, "Sign in to your LMS"),
        ({f"{LTI}version": "1.1"}, "LTI version"),
        ({f"{LTI}message_type": "LtiSubmissionReviewRequest"}, "message type"),
        ({f"{LTI}deployment_id": None}, "deployment"),
        ({f"{LTI}roles": "Instructor"}, "list of roles"),
        ({f"{LTI}target_link_uri": "http://testserver.example.edu/"}, "target address"),
        ({f"{LTI}resource_link": {}}, "resource link"),
        ({f"{LTI}context": None}, "inside a course"),
    ]:
        assert is_refused(lms.launch(*arriving, **change).page, words), change
    assert not Course.objects.exists()


@on("moodle")
def test_forged_unsigned_and_wrong_algorithm_tokens_are_refused(lms, arriving):
    form = serialization.Encoding.DER, serialization.PublicFormat.PKCS1
    public = rsa_key("present").public_key().public_bytes(*form).hex()
    for signing, words in [
        ({"key": rsa_key("past")}, "wrong signature"),
        ({"key": rsa_key("past"), "kid": "past"}, "has not published"),
        ({"algorithm": "none"}, "not signed with RS256"),
        ({"algorithm": "HS256", "key": public}, "not signed with RS256"),
        ({"algorithm": "RS512"}, "not signed with RS256"),
    ]:
        browser = Client()
        assert is_refused(
            browser.post("/lti/launch", lms.answer(lms.begin(browser, *arriving), **signing)), words
        )
    for token in ["", "a.b.c", "é" * 200_000]:
        fields = {"state": lms.begin(browser, *arriving)["state"], "id_token": token}
        assert is_refused(browser.post("/lti/launch", fields), "could not be read")


def test_clocks_may_differ_by_most_of_a_minute(lms, arriving):
    now = int(time.time())
    assert lms.launch(*arriving, iat=now + 50).root
    assert lms.launch(*arriving, iat=now - 50, exp=now - 40).root


@on("canvas")
def test_a_launch_works_once_and_its_token_fits_no_other_login(lms, arriving):
    browser = Client()
    fields = lms.answer(lms.begin(browser, *arriving))
    cookies = browser.cookies.output(header="", sep=";")
    assert browser.post("/lti/launch", fields).status_code == 303
    Visit.objects.all().delete()
    assert is_refused(Client(headers={"Cookie": cookies}).post("/lti/launch", fields), "has been used")
    fields["state"] = lms.begin(browser, *arriving)["state"]
    assert is_refused(browser.post("/lti/launch", fields), "earlier request")


@on("moodle")
def test_a_launch_begun_in_another_browser_or_long_ago_is_refused(lms, arriving):
    browser = Client()
    assert is_refused(Client().post("/lti/launch", lms.answer(lms.begin(browser, *arriving))), "cookie")
    fields = lms.answer(lms.begin(browser, *arriving))
    Login.objects.update(created_at=timezone.now() - timedelta(hours=2))
    assert is_refused(browser.post("/lti/launch", fields), "has expired")
    upkeep.forget_the_expired()
    assert not Login.objects.exists()
    assert is_refused(browser.get("/lti/launch"), "Open it again from your course")


@on("canvas")
@pytest.mark.parametrize("error", ["login_required", "launch_no_longer_valid", "unauthorized_client", "<b>"])
def test_the_platforms_own_errors_are_explained_inside_its_frame(lms, arriving, error):
    browser = Client()
    response = browser.post("/lti/launch", {"state": lms.begin(browser, *arriving)["state"], "error": error})
    assert is_refused(response, "switch it on" if "client" in error else "again from your course")
    assert lms.url in response["Content-Security-Policy"] and "<b>" not in response.text


@on("canvas")
def test_a_new_key_is_fetched_but_made_up_key_ids_cause_no_stream_of_fetches(lms, arriving):
    lms.launch(*arriving)
    for number in range(5):
        browser = Client()
        browser.post("/lti/launch", lms.answer(lms.begin(browser, *arriving), kid=f"made up {number}"))
    assert lms.calls["GET", "jwks"] == 1
    lms.kid = "future"
    Registration.objects.update(keys_asked_at=timezone.now() - id_tokens.ASK_AT_MOST_EVERY)
    assert lms.launch(*arriving).root and lms.calls["GET", "jwks"] == 2


@on("moodle")
def test_known_keys_outlast_a_short_outage_of_the_key_set_and_not_a_long_one(lms, arriving):
    lms.launch(*arriving)
    for hours, opens in [(2, True), (25, False)]:
        then = timezone.now() - timedelta(hours=hours)
        Registration.objects.update(keys_asked_at=then, keys_fetched_at=then)
        lms.scripted.append(("GET", "jwks", Reply(503)))
        assert bool(lms.launch(*arriving).root) == opens


def test_a_new_deployment_keeps_the_course_on_canvas_and_is_refused_on_moodle(lms, arriving):
    lms.launch(*arriving)
    tab = lms.launch(*arriving, **{f"{LTI}deployment_id": "9"})
    assert bool(tab.root) == lms.is_canvas
    assert Course.objects.get().lms.deployment.identifier == ("9" if lms.is_canvas else "2")


@on("canvas")
def test_a_school_domain_in_a_signed_launch_may_frame_us_and_cannot_break_the_header(lms, arriving):
    for address in ["https://school.example.edu/courses/1", "https://a.edu; script-src *"]:
        tab = lms.launch(*arriving, **{f"{LTI}launch_presentation": {"return_url": address}})
    assert tab.page["Content-Security-Policy"].endswith(
        f"frame-ancestors {lms.url} https://school.example.edu"
    )


@on("canvas")
def test_the_shared_login_address_serves_known_platforms_alone(lms, arriving):
    fields = lms.login(*arriving)
    assert Client().get("/lti/login", fields).url.startswith(f"{lms.url}/auth")
    for wrong in [{"iss": "https://other.example.edu"}, {"client_id": "\0"}, {"login_hint": ""}]:
        assert Client().get("/lti/login", fields | wrong).status_code == 400
    Registration.objects.update(is_active=False)
    assert "switched off" in Client().get("/lti/login", fields).text


@on("canvas")
def test_with_platform_storage_only_the_browser_that_holds_the_secret_goes_on(lms, arriving):
    def arrive():
        page = Client().get("/lti/login", lms.login(*arriving) | {"probed": 1}, headers=IN_A_FRAME)
        storage = page.context["storage"]
        query = dict(parse_qsl(storage["next"].partition("?")[2]))
        address, fields = form_in(Client().post("/lti/launch", lms.answer(query)))
        return address, fields | {"secret": storage["value"]}

    address, fields = arrive()
    assert is_refused(Client().post(address, fields | {"secret": "a guess"}), "has been used")
    assert is_refused(
        Client().post(address, fields, headers={"Origin": "https://other.example.edu"}), "has been used"
    )
    offer = Client().post(address, fields)
    assert Client().post(address, fields).status_code == 400
    browser = Client()
    assert Tab(browser, browser.post(*form_in(offer), follow=True)).status == 200
    assert Client().post(*form_in(offer)).status_code == 400


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "title", "sections"]), inner)
    ),
    max_leaves=4,
)
NAMES = [
    "sub",
    "name",
    "email",
    claims.AGS,
    claims.NRPS,
    *(LTI + name for name in ["roles", "context", "custom", "lis"]),
]


@given(st.dictionaries(st.sampled_from(NAMES), JSON))
def test_claims_of_any_shape_are_read_or_refused(changes):
    sound = {"version": "1.3.0", "message_type": claims.RESOURCE_LINK, "deployment_id": "1", "roles": []}
    sound |= {"target_link_uri": "https://a.edu/", "resource_link": {"id": "1"}, "context": {"id": "1"}}
    try:
        launch = claims.Launch(
            {"sub": "1"} | {LTI + name: value for name, value in sound.items()} | changes, "https://a.edu"
        )
    except Refusal as refusal:
        assert str(refusal).endswith(".")
    else:
        assert launch.person.subject and launch.context and "\0" not in launch.person.name
