"""Registering, departments, keys, and the addresses that we will fetch."""

import io
import socket
import ssl
from datetime import timedelta

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as formats
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from grading.models import Course, Department, Member
from lti import addresses, fetching, keys
from lti.actions import registrations
from lti.errors import PlatformError
from lti.fetching import Fetcher
from lti.jobs.roster import sync_before_allocation
from lti.models import Context, Registration, RegistrationInvitation, ToolKey
from tests.fixtures import browser_of, new_user
from tests.lms_browsing import on
from tests.lms_platform import LTI, TOOL, Platform, Reply, rsa_key


@pytest.fixture
def admin(db):
    return browser_of(Member(user=new_user(is_superuser=True)))


def test_registration_asks_for_names_and_records_the_deployment(lms):
    registration = lms.registration
    assert (registration.family, registration.issuer, registration.client_id) == (
        lms.family,
        lms.issuer,
        lms.client_id,
    )
    assert registration.deployments.get().identifier == lms.deployment and not lms.is_anonymous
    assert lms.tool["initiate_login_uri"].endswith(registration.slug)
    placements = [place for message in lms.tool[TOOL]["messages"] for place in message.get("placements", [])]
    assert ("assignment_selection" in placements) == lms.is_canvas


def test_an_invitation_works_once_survives_a_refusal_and_is_needed_before_any_fetch(new_lms):
    lms, link = new_lms("moodle"), registrations.invite().get_absolute_url()
    assert Client().get(f"/lti/register/made-up?{lms.registration_query()}").status_code == 404
    assert "Paste this link" in Client().get(link).text and not lms.calls
    lms.scripted.append(("POST", "register", Reply(422, {"errors": ["domain is wrong"]})))
    refused = Client().get(f"{link}?{lms.registration_query()}")
    assert "domain is wrong" in refused.text and lms.url in refused["Content-Security-Policy"]
    assert [Client().get(f"{link}?{lms.registration_query()}").status_code for _ in range(2)] == [200, 404]
    late = registrations.invite().get_absolute_url()
    RegistrationInvitation.objects.update(expires_at=timezone.now())
    assert Client().get(f"{late}?{lms.registration_query()}").status_code == 404


@on("moodle")
def test_a_registration_never_replaces_an_earlier_one(lms):
    before = Registration.objects.values().get()
    response = Client().get(f"{registrations.invite().get_absolute_url()}?{lms.registration_query()}")
    assert "registered already" in response.text and Registration.objects.values().get() == before


def test_a_configuration_that_speaks_for_another_site_or_a_private_one_is_refused(new_lms, settings):
    lms, other, link = new_lms("moodle"), new_lms("moodle"), registrations.invite().get_absolute_url()
    for change in [
        {"issuer": f"{lms.url}0"},
        {"issuer": f"{lms.url}@example.edu"},
        {"registration_endpoint": f"{other.url}/register"},
        {"authorization_endpoint": "javascript:alert(1)"},
        {"jwks_uri": None},
    ]:
        lms.scripted.append(("GET", "openid", Reply(200, lms.configuration() | change)))
        assert Client().get(f"{link}?{lms.registration_query()}").status_code == 400, change
    lms.calls.clear()
    settings.LTI_PRIVATE_HOSTS = []
    for scheme in ("http", "https"):
        query = {"openid_configuration": f"{lms.url}/openid".replace("http", scheme)}
        assert "SECONDMARK_LTI_PRIVATE_HOSTS" in Client().get(link, query).text
    assert not (lms.calls or other.calls or Registration.objects.exists())


def test_canvas_can_be_set_up_from_the_json_and_registered_by_hand(new_lms, admin):
    lms, config = new_lms("canvas"), Client().get("/lti/canvas.json").json()
    (extension,) = config["extensions"]
    assert extension["privacy_level"] == "public" and len(config["scopes"]) == 4 and config["description"]
    first = extension["settings"]["placements"][0]
    assert (first["placement"], first["message_type"]) == ("assignment_selection", "LtiDeepLinkingRequest")
    lms.tool = {
        "initiate_login_uri": config["oidc_initiation_url"],
        "redirect_uris": [config["target_link_uri"]],
    }
    lms.tool[TOOL] = {"custom_parameters": config["custom_fields"]}
    fields = {
        "name": "Campus",
        "family": "canvas",
        "issuer": lms.issuer,
        "client_id": lms.client_id,
        "is_active": "on",
    }
    fields |= {f"{name}_url": f"{lms.url}/{name}" for name in ("auth", "token", "jwks")}
    fields |= {"sites": "https://canvas.example.edu/login", "deployments": lms.deployment}
    assert (
        "does not use HTTPS"
        in admin.post("/lti/platforms/new", fields | {"jwks_url": "http://example.edu"}).text
    )
    assert "canvas.example.edu" in admin.post("/lti/platforms/new", fields, follow=True).text
    course = lms.new_course()
    assert (
        "https://canvas.example.edu "
        in lms.launch(course, course.enrol("teacher")).page["Content-Security-Policy"]
    )
    slug = Registration.objects.get().slug
    assert (
        Client().get("/lti/canvas.json", {"registration": slug}).json()["oidc_initiation_url"].endswith(slug)
    )


def test_a_course_belongs_to_its_deployments_department_or_else_its_registrations(new_lms, admin):
    arts, law, music = (Department.objects.create(name=name) for name in ("Arts", "Law", "Music"))
    lms = new_lms("canvas").register(arts)
    for deployment in ("first", "second"):
        course = lms.new_course(deployment)
        lms.launch(course, course.enrol("teacher"), **{f"{LTI}deployment_id": deployment})
    assert arts.courses.count() == 2
    admin.post(
        f"/lti/deployments/{Course.objects.get(title='second').lms.deployment_id}", {"department": law.pk}
    )
    page = admin.get(lms.registration.get_absolute_url())
    fields = {field.name: field.value() or "" for field in page.context["form"]} | {"department": music.pk}
    assert admin.post(lms.registration.get_absolute_url(), fields).status_code == 302
    assert dict(Course.objects.values_list("title", "department__name")) == {
        "first": "Music",
        "second": "Law",
    }


@on("moodle")
def test_rotation_keeps_the_old_key_published_for_a_while_and_the_new_one_works(lms, taught, admin):
    def published():
        return Client().get("/lti/jwks").json()["keys"]

    (old,) = published()
    assert (
        set(old) == {"kty", "n", "e", "kid", "alg", "use"}
        and "ENCRYPTED" in ToolKey.objects.get().private_pem
    )
    admin.post("/lti/keys/rotate")
    assert published()[1:] == [old] and keys.signer().kid == published()[0]["kid"]
    ToolKey.objects.exclude(published_until=None).update(
        published_until=timezone.now() - timedelta(seconds=1)
    )
    sync_before_allocation(taught.assignment)
    assert "can fetch our keys" in Context.objects.get().roster_problem and old not in published()
    lms.fetch_tool_keys()
    sync_before_allocation(taught.assignment)
    assert not Context.objects.get().roster_problem
    call_command("lti_rotate_keys", "--withdraw-old", stdout=io.StringIO())
    assert ToolKey.objects.count() == 1


def test_the_command_prints_an_invitation(db):
    output = io.StringIO()
    call_command(
        "lti_invite",
        department=Department.objects.create(name="Law").name,
        stdout=output,
        stderr=io.StringIO(),
    )
    assert (
        output.getvalue().strip()
        == RegistrationInvitation.objects.get(department__name="Law").get_absolute_url()
    )


NEVER = "169.254.10.10 fe80::1 0.0.0.0 :: 224.0.0.1 ::ffff:169.254.10.10"
PRIVATE = "127.0.0.1 ::1 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"


def test_private_addresses_need_their_host_to_be_named_and_some_are_never_allowed(settings):
    settings.LTI_PRIVATE_HOSTS = ["moodle.campus"]
    for listed, expected in [
        (NEVER, [False, False]),
        (PRIVATE, [False, True]),
        ("1.2.3.4 2600::1", [True, True]),
    ]:
        for address in listed.split():
            assert [
                addresses.is_allowed(host, address) for host in ("other.campus", "moodle.campus")
            ] == expected, address


@pytest.mark.parametrize(
    "address",
    [
        None,
        "",
        "file:///x",
        "http://a.edu",
        "https://u:p@a.edu",
        "https://",
        "https://a b",
        "https://a.edu:99999",
        "https://xn--",
    ],
)
def test_only_plain_https_addresses_are_used(address):
    with pytest.raises(PlatformError):
        addresses.parsed(address)


def test_a_name_is_looked_up_once_and_the_checked_address_is_the_one_used(new_lms, settings, monkeypatch):
    lms, real, looked_up = new_lms("moodle"), socket.getaddrinfo, []

    def look_up(host, *arguments, **named):
        looked_up.append(host)
        return real("127.0.0.1", *arguments, **named)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    with pytest.raises(PlatformError, match="private network"):
        addresses.resolve(httpx.URL("https://moodle.test"))
    settings.LTI_PRIVATE_HOSTS, looked_up[:] = ["moodle.test"], []
    with Fetcher() as fetcher:
        for _ in range(2):
            assert fetcher.send("GET", f"http://moodle.test:{lms.server.server_port}/jwks").is_success
    assert looked_up == [b"moodle.test", "127.0.0.1"]


def test_a_reply_that_is_too_large_or_too_slow_is_given_up(new_lms, settings, monkeypatch):
    lms = new_lms("moodle")
    monkeypatch.setattr(fetching, "LARGEST_REPLY", 100)
    with Fetcher() as fetcher:
        with pytest.raises(PlatformError, match="too large"):
            fetcher.send("GET", f"{lms.url}/jwks")
        settings.LTI_TIMEOUT = 0.1
        with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(PlatformError, match="in time"):
            fetcher.send("GET", f"http://127.0.0.1:{mute.getsockname()[1]}/")


def test_over_tls_the_certificate_must_be_trusted_and_name_the_host(settings, monkeypatch, tmp_path):
    key, pem = rsa_key("present"), tmp_path / "localhost.pem"
    name, now = x509.Name.from_rfc4514_string("CN=localhost"), timezone.now()
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1)
    )
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    private = key.private_bytes(formats.Encoding.PEM, formats.PrivateFormat.PKCS8, formats.NoEncryption())
    pem.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(formats.Encoding.PEM) + private)
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(pem)
    lms = Platform("moodle")
    lms.server.socket = serving.wrap_socket(lms.server.socket, server_side=True)
    settings.LTI_PRIVATE_HOSTS = ["localhost", "127.0.0.1"]
    monkeypatch.setattr(fetching, "_tls", fetching._tls.__wrapped__)

    def fetch(host):
        with Fetcher() as fetcher:
            return fetcher.send("GET", f"https://{host}:{lms.server.server_port}/jwks")

    with lms:
        with pytest.raises(PlatformError, match="certificate"):
            fetch("localhost")
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert fetch("localhost").json()["keys"]
        with pytest.raises(PlatformError, match="certificate"):
            fetch("127.0.0.1")
