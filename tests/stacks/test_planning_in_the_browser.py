"""A site admin budgets for a course and plans an assignment, with real workers and sockets."""

import json

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browsing import assert_accessible, sign_up
from tests.stack import Stack


def test_from_a_departments_hours_to_a_plan_in_force(new_page):
    with Stack() as stack:
        page, heard = new_page(), []
        page.on(
            "websocket",
            lambda socket: socket.on("framereceived", lambda text: heard.append(json.loads(text))),
        )
        sign_up(page, stack.first_account_link, "Test Admin")
        page.get_by_role("link", name="Departments").click()
        stack.python(
            "from grading.actions import courses; from grading.demo.semester import SimulatedClass;"
            "course = courses.create_course(User.objects.get(), title='Statistics', term='Spring');"
            "SimulatedClass(course.members.get(), 100).set_up('Essay', None)"
        )
        page.get_by_label("Name").fill("Mathematics")
        page.get_by_role("button", name="Create department").click()
        page.get_by_label("A course with no department").select_option(label="Statistics (Spring)")
        page.get_by_role("button", name="Add course").click()
        assert_accessible(page)
        page.get_by_label("Staff hours").fill("6")
        page.get_by_role("button", name="Split it").click()
        expect(page.locator("#shared")).to_have_text("6.0 hours")
        expect(page.get_by_text("Simulating the courses")).to_be_hidden()
        assert_accessible(page)
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://127.0.0.1:{stack.port}/ws/budgets/1")

        page.goto(f"{stack.url}/assignments/1/plan")
        expect(page.get_by_text("Mathematics gives this assignment 6.0 hours")).to_be_visible()
        page.get_by_role("button", name="Find the best plan").click()
        expect(page.locator("#answer")).to_contain_text("120 simulated classes", timeout=120_000)
        expect(page.get_by_text("Simulating classes")).to_be_hidden()
        margins = [
            message["answer"]["plans"][0]["average_margin"] for message in heard if "answer" in message
        ]
        assert margins[-1] < margins[0]
        page.get_by_role("button", name="Apply this plan").click()
        expect(page.locator("#in-force")).to_contain_text("0.0 of 6.0")
        assert_accessible(page)
