"""A Canvas or a Moodle on loopback, over real HTTP, with the habits and refusals of each. `lms_services` has its services."""

import html
import json
import random
import re
import secrets
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.lms_services import ALL_SCOPES, Reply, Services

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DL = "https://purl.imsglobal.org/spec/lti-dl/claim/"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
INSTRUCTOR, LEARNER = f"{LIS}membership#Instructor", f"{LIS}membership#Learner"
ADMIN = f"{LIS}institution/person#Administrator"
ROLES = {
    "teacher": [INSTRUCTOR],
    "student": [LEARNER, f"{LIS}institution/person#Instructor"],
    "ta": [INSTRUCTOR, f"{LIS}membership/Instructor#TeachingAssistant"],
    "designer": [f"{LIS}membership#ContentDeveloper"],
    "observer": [f"{LIS}membership#Mentor"],
    "test student": [LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"],
    "admin": [ADMIN],
    "non-editing teacher": [INSTRUCTOR],
    "visitor": [f"{LIS}system/person#User"],
}
STORAGE_FRAME = """<script>const kept = {}; addEventListener("message", ({data, origin, source}) => {
  if (data.subject === "lti.put_data") kept[origin + data.key] = data.value;
  source.postMessage({...data, subject: data.subject + ".response", value: kept[origin + data.key]}, origin);
})</script>"""


@cache
def rsa_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass
class Course:
    id: str
    title: str
    history: str = ""
    people: dict = field(default_factory=dict)
    items: dict = field(default_factory=dict)
    is_closed: bool = False

    def enrol(self, role, name=None):
        """Ids are small numbers, as in Moodle, so they collide between platforms."""
        subject = str(len(self.people) + 1)
        self.people[subject] = {
            "role": role,
            "name": name or f"{role.title()} {subject}",
            "email": f"p{subject}@example.edu",
        }
        return subject


@dataclass
class Activity:
    id: str
    custom: dict
    item: str | None
    title: str = ""


class Platform(Services):
    def __init__(self, family, host="127.0.0.1"):
        super().__init__()
        self.family, self.is_canvas = family, family == "canvas"
        self.server = _Server(("127.0.0.1", 0), _Handler)
        self.server.platform = self
        self.url = f"http://{host}:{self.server.server_port}"
        self.issuer = "https://canvas.instructure.com" if self.is_canvas else self.url
        self.client_id, self.deployment = (
            ("10000000000001", "7:c0ffee") if self.is_canvas else ("AbC123", "2")
        )
        self.kid, self.tool, self.tool_keys = "present", {}, None
        self.registration_token = secrets.token_urlsafe(30)
        self.courses, self.hints, self.linked = {}, {}, []
        self.is_anonymous, self.storage = False, "working" if self.is_canvas else "absent"
        self.calls, self.fault_rate, self.faults, self.stall = Counter(), 0, Counter(), 1
        self.latency = 0
        self.scripted, self.random, self.lock = [], random.Random(0), threading.RLock()

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def new_course(self, title="Writing"):
        course = Course(str(len(self.courses) + 1), title)
        self.courses[course.id] = course
        return course

    def add_activity(self, course, item=None):
        """What saving the form does after deep linking."""
        item = item or self.linked[-1]
        link = str(next(self.numbers))
        column = "lineItem" in item and self.add_item(
            course, item["lineItem"] | {"label": item["title"], "resourceLinkId": link}
        )
        return Activity(link, dict(item.get("custom", {})), column or None, item["title"])

    def copy_activity(self, source, activity, into):
        item = {name: value for name, value in source.items[activity.item].items() if name != "grades"}
        return self.add_activity(into, {"title": item["label"], "custom": activity.custom, "lineItem": item})

    def registration_query(self):
        return urlencode(
            {"openid_configuration": f"{self.url}/openid", "registration_token": self.registration_token}
        )

    def login(self, course, subject, activity=None, deep_link=False, role=None, **more):
        """The parameters of a login. `more` goes into the launch's claims, and None takes a claim out."""
        hint = json.dumps({"launchid": secrets.token_hex(8)})
        self.hints[hint] = self._claims(course, subject, activity, deep_link, role) | more
        return {
            "iss": self.issuer,
            "client_id": self.client_id,
            "login_hint": subject,
            "lti_message_hint": hint,
            "target_link_uri": self.tool["redirect_uris"][0],
            "deployment_id" if self.is_canvas else "lti_deployment_id": self.deployment,
        } | ({} if self.storage == "absent" else {"lti_storage_target": "post_message_forwarding"})

    def page(self, *arguments, **named):
        """The address of a course page that shows the tool in a frame."""
        return f"{self.url}/page?{urlencode(self.login(*arguments, **named))}"

    def answer(self, query, key=None, algorithm="RS256", kid=None):
        """The fields that the authentication endpoint posts to the tool."""
        assert query["redirect_uri"] in self.tool["redirect_uris"] and query["client_id"] == self.client_id
        wanted = {
            "prompt": "none",
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
        }
        assert wanted.items() <= query.items()
        claims = self.hints.pop(query["lti_message_hint"], None)
        if claims is None:
            return {"state": query["state"], "error": "launch_no_longer_valid"}
        now = int(time.time())
        claims = {"nonce": query["nonce"], "iat": now, "exp": now + (3600 if self.is_canvas else 60)} | claims
        claims = {name: value for name, value in claims.items() if value is not None}
        key = None if algorithm == "none" else key or rsa_key(self.kid)
        token = jwt.api_jws.encode(
            json.dumps(claims).encode(), key, algorithm, headers={"kid": kid or self.kid}
        )
        return {"state": query["state"], "id_token": token}

    def _claims(self, course, subject, activity, deep_link, role):
        person = course.people[subject]
        variables = {"$Context.id.history": course.history}
        custom = {
            name: variables.get(value, value) for name, value in self.tool[TOOL]["custom_parameters"].items()
        }
        endpoint = {"lineitems": self.address(f"courses/{course.id}/items"), "scope": list(self.scopes)}
        claims = {
            "iss": self.issuer,
            "aud": self.client_id,
            "azp": self.client_id if self.is_canvas else None,
            "sub": subject,
            f"{LTI}version": "1.3.0",
            f"{LTI}deployment_id": self.deployment,
            f"{LTI}target_link_uri": self.tool["redirect_uris"][0],
            f"{LTI}roles": ROLES[role or person["role"]],
            f"{LTI}context": {"id": course.id, "title": course.title, "type": ["CourseSection"]},
            f"{LTI}custom": custom | (activity.custom if activity else {}),
            "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": endpoint,
            "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice": {
                "context_memberships_url": f"{self.url}/courses/{course.id}/roster"
            },
        } | ({} if self.is_anonymous else {"name": person["name"], "email": person["email"]})
        if deep_link:
            settings = {
                "deep_link_return_url": f"{self.url}/linked?state=a%20b",
                "accept_types": ["ltiResourceLink"],
            }
            return claims | {
                f"{LTI}message_type": "LtiDeepLinkingRequest",
                f"{DL}deep_linking_settings": settings,
            }
        if activity and activity.item:
            endpoint["lineitem"] = self.address(f"courses/{course.id}/items/{activity.item}")
        link = {"id": activity.id, "title": activity.title} if activity else {"id": f"menu-{course.id}"}
        return claims | {f"{LTI}message_type": "LtiResourceLinkRequest", f"{LTI}resource_link": link}

    def verify(self, token, **options):
        kid = jwt.get_unverified_header(token)["kid"]
        listed = (
            self.tool_keys() if self.tool_keys else httpx.get(self.tool["jwks_uri"], trust_env=False).json()
        )
        key = next(key for key in listed["keys"] if key["kid"] == kid and key["use"] == "sig")
        claims = jwt.decode(token, jwt.PyJWK(key), [key["alg"]], issuer=self.client_id, **options)
        assert time.time() - 300 < claims["iat"] <= time.time() - 3
        return claims

    def handle(self, method, path, query, headers, body):
        name = "items" if path.rpartition("/")[2].isdigit() else path.rpartition("/")[2]
        with self.lock:
            self.calls[method, name] += 1
            scripted = next((each for each in self.scripted if each[:2] == (method, name)), None)
            if scripted:
                self.scripted.remove(scripted)
                return scripted[2]
            is_service = path.startswith(("/courses", "/token"))
            kinds = ["fail", "throttle", "stall", "stall after"]
            fault = (
                is_service
                and self.random.random() < self.fault_rate
                and self.random.choices(kinds, [2, 2, 1, 1])[0]
            )
            self.faults[fault or "none"] += is_service
        if "User-Agent" not in headers:
            return Reply(403)
        if fault == "fail":
            return Reply(self.random.choice([500, 502, 503]))
        if fault == "throttle":
            return (
                Reply(403, "403 Forbidden (Rate Limit Exceeded)")
                if self.random.random() < 0.5
                else Reply(429)
            )
        if fault == "stall":
            # It is carried out long after the caller has given up.
            time.sleep(self.stall)
        if is_service:
            time.sleep(self.latency)
            reply = self.serve(method, path, query, headers, body)
        else:
            reply = getattr(self, f"_{name}", lambda *_: Reply(404))(query, headers, body)
        if fault == "stall after":
            time.sleep(self.stall)
        return reply

    def _openid(self, query, headers, body):
        if self.is_canvas and headers.get("Authorization") != f"Bearer {self.registration_token}":
            return Reply(401)
        return Reply(200, self.configuration())

    def configuration(self):
        paths = {
            "authorization_endpoint": "auth",
            "token_endpoint": "token",
            "jwks_uri": "jwks",
            "registration_endpoint": "register",
        }
        product = {
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {"product_family_code": self.family}
        }
        return {
            "issuer": self.issuer,
            **product,
            **{name: f"{self.url}/{path}" for name, path in paths.items()},
        }

    def _register(self, query, headers, body):
        if headers.get("Authorization") != f"Bearer {self.registration_token}":
            return Reply(401, "invalid_registration_token")
        self.tool, self.registration_token = json.loads(body), secrets.token_urlsafe(30)
        ours = self.tool[TOOL]
        assert ours["domain"] == urlsplit(ours["target_link_uri"]).netloc
        self.scopes = set(self.tool["scope"].split()) & ALL_SCOPES
        if self.is_canvas:
            self.is_anonymous = ours.get("https://canvas.instructure.com/lti/privacy_level") != "public"
            return Reply(200, {"client_id": self.client_id, "deployment_id": self.deployment})
        self.is_anonymous = "name" not in ours["claims"]
        return Reply(200, {"client_id": self.client_id, TOOL: {"deployment_id": self.deployment}})

    def _jwks(self, *_):
        names = dict.fromkeys(["past", self.kid] if self.is_canvas else [self.kid])
        jwk = jwt.algorithms.RSAAlgorithm.to_jwk
        return Reply(
            200, {"keys": [jwk(rsa_key(name).public_key(), as_dict=True) | {"kid": name} for name in names]}
        )

    def _auth(self, query, *_):
        return Reply(200, _posting(query["redirect_uri"], self.answer(query), "_self"))

    def _page(self, query, *_):
        source = {"working": "/storage", "silent": "/nothing"}.get(self.storage)
        storage = f'<iframe name="post_message_forwarding" src="{source}" hidden></iframe>' if source else ""
        resize = (
            "<script>addEventListener('message', ({data}) => data.height && (window.asked = data))</script>"
        )
        frame = '<iframe name="tool" style="width: 100%; height: 95vh; border: 0"></iframe>'
        return Reply(200, storage + resize + frame + _posting(self.tool["initiate_login_uri"], query, "tool"))

    def _storage(self, *_):
        return Reply(200, STORAGE_FRAME)

    def _linked(self, query, headers, body):
        assert query == {"state": "a b"}
        claims = self.verify(
            dict(parse_qsl(body))["JWT"], audience=self.issuer, options={"require": ["nonce"]}
        )
        assert (
            claims[f"{LTI}deployment_id"] == self.deployment
            and claims[f"{LTI}message_type"] == "LtiDeepLinkingResponse"
        )
        self.last_answer = claims
        self.linked += claims[f"{DL}content_items"]
        return Reply(200, "<h1>Linked</h1>")


def form_in(page):
    hidden = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text)
    return html.unescape(re.search(r'<form method="post" action="([^"]+)"', page.text)[1]), dict(hidden)


def _posting(address, fields, target):
    inputs = "".join(
        f'<input type="hidden" name="{name}" value="{html.escape(value)}">' for name, value in fields.items()
    )
    send = "<script>onload = () => document.forms[0].submit()</script>"
    return f'<form method="post" action="{address}" target="{target}">{inputs}</form>{send}'


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, address):
        """A caller that has given up is part of the test."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize, disable_nagle_algorithm = "HTTP/1.1", -1, True

    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        try:
            reply = self.server.platform.handle(
                self.command, url.path, dict(parse_qsl(url.query)), self.headers, body
            )
        except (AssertionError, LookupError, StopIteration, jwt.PyJWTError) as error:
            reply = Reply(400, f"The test platform objects: {error!r}")
        is_text = isinstance(reply.body, str)
        content = (reply.body if is_text else json.dumps(reply.body)).encode()
        self.send_response(reply.status, reply.reason)
        headers = {
            "Content-Type": "text/html" if is_text else "application/json",
            "Content-Length": len(content),
        }
        for name, value in (headers | (reply.headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass
