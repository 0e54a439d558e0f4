"""A test platform connected to a whole installation, and a large release through it."""

import time
from urllib.parse import parse_qsl, urlsplit

import httpx

from tests.lms_platform import form_in
from tests.services import eventually

LMS_SETTINGS = {"SECONDMARK_LTI_PRIVATE_HOSTS": "localhost,127.0.0.1"}
RELEASE = """
import random
from django.utils import timezone
from grading.actions.base import changing
from grading.signals import grades_changed
assignment = Assignment.objects.get(lms_links__token="{token}")
members = list(assignment.course.members.filter(role="student").values_list("pk", "lms__subject"))
with changing(assignment):
    assignment.released_at = now = timezone.now()
    assignment.save()
    Grade.objects.bulk_create(
        Grade(assignment=assignment, member_id=pk, kind=kind, status="graded", points=points, basis={{}}, released_at=now)
        for pk, subject in members
        for kind, points in [("submission", int(subject) % 41 / 4), ("reviewing", int(subject) % 101)]
    )
    grades_changed.send(Assignment, assignment=assignment, member_ids=[pk for pk, _ in members])
"""


def share(subject, kind):
    return int(subject) % 101 / 100 if kind == "reviewing" else int(subject) % 41 / 40


def invitation(stack):
    return stack.url + stack.run("lti_invite").strip()


def launch(platform, browser, *arguments, **named):
    asked = browser.post(platform.tool["initiate_login_uri"], data=platform.login(*arguments, **named))
    query = dict(parse_qsl(urlsplit(asked.headers["location"]).query))
    return browser.post(query["redirect_uri"], data=platform.answer(query), follow_redirects=True)


class LargeClass:
    """Registers, links and reads the roster over HTTP. Grades follow from ids, so that each can be checked."""

    def __init__(self, stack, platform, grades):
        self.stack, self.platform, self.course = stack, platform, platform.new_course()
        teacher = self.course.enrol("teacher")
        self.students = [self.course.enrol("student") for _ in range(grades // 2)]
        self.browser = browser = stack.enter_context(
            httpx.Client(base_url=stack.url, timeout=60, trust_env=False)
        )
        browser.get(f"{invitation(stack)}?{platform.registration_query()}").raise_for_status()
        address, fields = form_in(launch(platform, browser, self.course, teacher, deep_link=True))
        address, fields = form_in(browser.post(address, data=fields | {"title": "Essay"}))
        browser.post(address, data=fields).raise_for_status()
        self.activity = platform.add_activity(self.course)
        page = launch(platform, browser, self.course, teacher, self.activity).url.path
        self.status_page = page.replace("/assignments/", "/lti/assignments/").replace("/progress", "/grades")
        eventually(lambda: f"of {len(self.students)}" in browser.get(page).text)

    def release(self):
        self.stack.python(RELEASE.format(token=self.activity.custom["secondmark_link"]))

    def right(self):
        """How many cells of the platform's gradebook hold their grade."""
        with self.platform.lock:
            return sum(
                cell.score is not None
                and abs(cell.score / item["scoreMaximum"] - share(subject, item["tag"])) < 1e-6
                for item in self.course.items.values()
                for subject, cell in item["grades"].items()
            )

    def kill_the_worker(self):
        name = "worker" if self.stack.production else "serve"
        self.stack.kill(name)
        self.stack.start_worker() if self.stack.production else self.stack.start_web()

    def wait_until_shown_as_sent(self, seconds):
        def is_done():
            time.sleep(0.4)
            return f'data-count="sent">{2 * len(self.students)}<' in self.browser.get(self.status_page).text

        eventually(is_done, seconds, ignoring=httpx.TransportError)
