"""Against lti1p3platform, a platform library that we did not write."""

from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from cryptography.hazmat.primitives import serialization as formats
from django.test import Client
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration as TheirRegistration

from grading.models import Member
from lti.actions import registrations
from lti.models import Registration
from lti.services import SCORES, Connection
from tests.lms_browsing import Tab
from tests.lms_platform import INSTRUCTOR, Reply, form_in, rsa_key

LAUNCH = "http://testserver/lti/launch"


class Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self):
        key = rsa_key("present")
        private = key.private_bytes(formats.Encoding.PEM, formats.PrivateFormat.PKCS8, formats.NoEncryption())
        public = key.public_key().public_bytes(
            formats.Encoding.PEM, formats.PublicFormat.SubjectPublicKeyInfo
        )
        self._registration = (
            TheirRegistration()
            .set_iss("https://platform.example.edu")
            .set_client_id("client")
            .set_deployment_id("1")
            .set_oidc_login_url("/lti/login")
            .set_launch_url(LAUNCH)
            .set_deeplink_launch_url(LAUNCH)
            .set_platform_private_key(private.decode())
            .set_platform_public_key(public.decode())
            .set_tool_key_set(Client().get("/lti/jwks").json())
        )

    def get_registration_by_params(self, **_):
        return self._registration


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **_):
        return launch_data


@pytest.fixture
def theirs(new_lms):
    """The library has no server, so the test platform's carries its key set and its token endpoint."""
    configuration, server = Configuration(), new_lms("moodle")
    server._jwks = lambda *_: Reply(200, configuration.get_jwks())
    server._token = lambda form: Reply(200, configuration.get_access_token(form))
    urls = {f"{name}_url": f"{server.url}/{name}" for name in ("auth", "token", "jwks")}
    registrations.register(
        Registration(),
        name="Theirs",
        family="other",
        issuer="https://platform.example.edu",
        client_id="client",
        **urls,
    )
    return configuration


def launched(configuration, prepare):
    browser, login = Client(), Login(None, configuration)
    login.set_lti_message_hint("hint")
    asked = dict(parse_qsl(urlsplit(browser.get(login.initiate_login("someone")).url).query))
    launch = Launch(SimpleNamespace(get_data=asked), configuration)
    launch.set_user_data("someone", [INSTRUCTOR], full_name="Test Teacher")
    launch.set_launch_context_claim("course", context_title="Logic")
    prepare(launch)
    form = launch.lti_launch()
    return Tab(browser, browser.post(form.pop("launch_url"), form, follow=True))


def test_it_deep_links_and_then_launches_the_assignment(theirs):
    tab = launched(theirs, lambda launch: launch.set_dl("https://platform.example.edu/back"))
    (item,) = theirs.validate_deeplinking_resp(form_in(tab.submit(title="Proofs"))[1])

    def as_activity(launch):
        launch.set_resource_link_claim("activity")
        launch.set_custom_parameters_claim(item["custom"])

    tab = launched(theirs, as_activity)
    assert tab.path.endswith("/progress") and "Proofs" in tab.text
    assert Member.objects.values_list("name", "role").get() == ("Test Teacher", "instructor")


def test_it_accepts_our_assertion_and_grants_a_token(theirs):
    with Connection(Registration.objects.get()) as connection:
        assert theirs.validate_token(connection._token(SCORES, rejected=""), allowed_scopes=[SCORES])
