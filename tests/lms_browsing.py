"""Going through a launch as a browser would, with Django's test client."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
from django.test import Client

from grading.actions.assignments import update_assignment
from grading.models import Assignment, Member
from lti.actions import registrations
from lti.models import Registration
from tests.fixtures import days
from tests.lms_platform import Platform, form_in


class Lms(Platform):
    """A test platform, with the steps that its people take."""

    def register(self, department=None):
        link = registrations.invite(department).get_absolute_url()
        response = Client().get(f"{link}?{self.registration_query()}")
        assert response.status_code == 200, response.text
        self.fetch_tool_keys()
        self.registration = Registration.objects.latest("pk")
        return self

    def fetch_tool_keys(self):
        listed = Client().get("/lti/jwks").json()
        self.tool_keys = lambda: listed

    def begin(self, browser, *arguments, **named):
        """Logs in, and returns the authentication request."""
        response = browser.post(
            urlsplit(self.tool["initiate_login_uri"]).path, self.login(*arguments, **named)
        )
        assert response.status_code == 302 and response.url.startswith(f"{self.url}/auth?"), response.text
        return dict(parse_qsl(urlsplit(response.url).query))

    def launch(self, *arguments, browser=None, **named):
        browser = browser or Client(enforce_csrf_checks=True)
        return Tab(
            browser,
            browser.post("/lti/launch", self.answer(self.begin(browser, *arguments, **named)), follow=True),
        )

    def deep_link(self, course, teacher, **choice):
        """Returns the activity, saved and not yet launched."""
        page = self.launch(course, teacher, deep_link=True).submit(**(choice or {"title": "Essay"}))
        self.hand_over(page)
        return self.add_activity(course)

    def hand_over(self, page):
        address, fields = form_in(page)
        reply = httpx.post(address, data=fields, trust_env=False)
        assert reply.status_code == 200, reply.text

    def member(self, course, subject):
        return Member.objects.get(
            lms__subject=subject,
            course__lms__identifier=course.id,
            course__lms__registration=self.registration,
        )

    def assignment(self, activity):
        return Assignment.objects.get(
            lms_links__identifier=activity.id, lms_links__context__registration=self.registration
        )


class Tab:
    def __init__(self, browser, page):
        self.browser, self.page, self.text, self.status = (
            browser,
            page,
            html.unescape(page.text),
            page.status_code,
        )
        self.path = page.redirect_chain[-1][0] if page.redirect_chain else ""
        self.root = self.path and re.match(r"/lti/in/\w+", self.path)[0]

    def get(self, path, **options):
        return self.browser.get(self.root + path, **options)

    def post(self, path, **fields):
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.page.text)[1]
        return self.browser.post(self.root + path, fields | {"csrfmiddlewaretoken": token})

    def submit(self, **values):
        address, fields = form_in(self.page)
        return self.browser.post(address, fields | values, follow=True)


def on(*families):
    """For a test of something that only these platforms do, or that is the same on both."""
    return pytest.mark.parametrize("lms", families, indirect=True)


def publish(taught):
    dates = {"opens_at": days(-1), "submission_deadline": days(1), "review_deadline": days(8)}
    update_assignment(taught.instructor, taught.assignment, **dates)
