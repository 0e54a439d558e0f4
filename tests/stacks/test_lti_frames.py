"""A real browser, with Secondmark on 127.0.0.1 in a frame of an LMS on localhost: two different sites."""

import json
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browsing import QUIET, assert_accessible, sign_up
from tests.lms_platform import Platform
from tests.lms_stack import LMS_SETTINGS
from tests.services import program
from tests.stack import Stack

THIRD_PARTY_BLOCKED = {"profile": {"cookie_controls_mode": 1}}
ALL_BLOCKED = {"profile": {"default_content_setting_values": {"cookies": 2}}}


@pytest.fixture(scope="module")
def site(needs):
    needs("chromium")
    with ExitStack() as exits:
        stack = exits.enter_context(Stack(**LMS_SETTINGS))
        playwright = exits.enter_context(sync_playwright())

        def browser(preferences):
            profile = Path(exits.enter_context(tempfile.TemporaryDirectory())) / "Default"
            profile.mkdir()
            (profile / "Preferences").write_text(json.dumps(preferences))
            context = playwright.chromium.launch_persistent_context(
                profile.parent, executable_path=program("chromium"), args=QUIET, timezone_id="Asia/Tokyo"
            )
            exits.callback(context.close)
            return context

        chromium = browser(THIRD_PARTY_BLOCKED)
        admin = chromium.new_page()
        sign_up(admin, stack.first_account_link, "Test Admin")
        admin.get_by_role("link", name="LMS").click()
        platforms = {}
        for family in ("canvas", "moodle"):
            platform = platforms[family] = exits.enter_context(Platform(family, host="localhost"))
            admin.get_by_role("button", name="Create a registration link").click()
            link = admin.get_by_label("Registration link").input_value()
            page = chromium.new_page()
            page.goto(f"{platform.url}/storage")
            page.evaluate("addEventListener('message', ({data}) => document.title = data.subject)")
            frame = embed(page, f"{link}?{platform.registration_query()}")
            frame.get_by_role("button", name="Finish").click()
            expect(page).to_have_title("org.imsglobal.lti.close")
            page.close()
        admin.reload()
        yield SimpleNamespace(stack=stack, chromium=chromium, admin=admin, browser=browser, **platforms)


def embed(page, address):
    page.evaluate(
        "src => document.body.append(Object.assign(document.createElement('iframe'), {name: 'tool', src}))",
        address,
    )
    return page.frame_locator("[name=tool]")


def visit(context, platform, *arguments, **named):
    page = context.new_page()
    page.goto(platform.page(*arguments, **named))
    return page, page.frame_locator("[name=tool]")


def link_essay(context, platform, course, teacher):
    page, frame = visit(context, platform, course, teacher, deep_link=True)
    frame.get_by_label("Title").fill(f"Essay for {course.title}")
    frame.get_by_role("button", name="Use this assignment").click()
    expect(frame.get_by_role("heading", name="Linked")).to_be_visible()
    page.close()
    return platform.add_activity(course)


@pytest.mark.parametrize("family", ["canvas", "moodle"])
def test_two_courses_in_two_tabs_with_third_party_cookies_blocked(site, family):
    platform = getattr(site, family)
    courses = [platform.new_course(title) for title in ("Writing", "Logic")]
    activities = [link_essay(site.chromium, platform, course, course.enrol("teacher")) for course in courses]
    (page, first), (_, second) = (
        visit(site.chromium, platform, course, "1", each)
        for course, each in zip(courses, activities, strict=True)
    )
    for frame, course in zip((first, second), courses, strict=True):
        expect(frame.locator("[data-connected=true]")).to_be_visible()
        expect(frame.get_by_role("heading", level=1)).to_contain_text(course.title)
    plain = "document.cookie = 'plain=1; samesite=none; secure', document.cookie.includes('plain')"
    assert not page.frame("tool").evaluate(plain), "third-party cookies are not blocked"
    assert page.evaluate("asked.subject") == "lti.frameResize"

    first.get_by_role("link", name="Settings").click()
    expect(first.get_by_text("Submission deadline (Asia/Tokyo)")).to_be_visible()
    for label, year in [("Opens", 2020), ("Submission deadline", 2090), ("Review deadline", 2091)]:
        first.get_by_label(label).fill(f"{year}-01-01T12:00")
    first.get_by_role("button", name="Save").click()
    expect(first.get_by_role("heading", level=1)).to_contain_text("Submitting")
    _, student = visit(site.chromium, platform, courses[0], courses[0].enrol("student"), activities[0])
    student.locator("textarea").fill("My essay.")
    student.locator("main button.primary").click()
    expect(student.get_by_text("Handed in. Your receipt")).to_be_visible()
    second.get_by_role("link", name="Logic", exact=True).click()
    second.get_by_role("link", name="LMS").click()
    expect(second.locator("[data-connected=true]")).to_be_visible()
    courses[1].enrol("student")
    _, third = visit(site.chromium, platform, courses[1], "1")
    third.get_by_role("link", name="LMS").click()
    third.get_by_role("button", name="Read it now").click()
    expect(second.locator("[data-region=roster] .lead")).to_have_text("1")
    assert site.admin.reload().ok and "/lti/platforms" in site.admin.url

    elsewhere = site.chromium.new_page()
    with Platform("moodle", host="localhost") as unregistered:
        elsewhere.goto(f"{unregistered.url}/storage")
        with elsewhere.expect_console_message(lambda note: "frame-ancestors" in note.text):
            embed(elsewhere, page.frame("tool").url)


def test_the_administrators_pages_are_accessible(site):
    assert_accessible(site.admin)
    page = site.chromium.new_page()
    page.goto(f"{site.stack.url}/lti/platforms/1")
    assert_accessible(page)


@pytest.fixture(scope="module")
def strict(site):
    """A browser that keeps no cookie of any kind for our frame, as older Safaris do."""
    ours = {f"{site.stack.url},{site.stack.url}": {"setting": 1}}
    return site.browser(
        {"profile": ALL_BLOCKED["profile"] | {"content_settings": {"exceptions": {"cookies": ours}}}}
    )


@pytest.mark.parametrize("storage", ["working", "silent", "missing", "absent"])
def test_with_no_cookies_in_the_frame_a_button_opens_a_window(site, strict, storage):
    platform = site.canvas
    platform.storage = storage
    course = platform.new_course(f"Storage {storage}")
    teacher = course.enrol("teacher")
    activity = link_essay(strict, platform, course, teacher) if storage == "working" else None
    _, frame = visit(strict, platform, course, teacher, activity)
    with strict.expect_page() as opened:
        frame.get_by_role("button" if storage == "working" else "link", name="Open in a new window").click()
    expect(opened.value.get_by_role("heading", level=1)).to_contain_text(course.title)
    platform.storage = "working"
