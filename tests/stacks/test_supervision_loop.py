"""An instructor and a TA do the main job, each in their own browser."""

import httpx
import pandas as pd
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browsing import assert_accessible, sign_up
from tests.fixtures import simulated_reviews
from tests.stack import Stack


def test_two_staff_members_watch_the_grades_firm_up(production, new_page, tmp_path):
    reviews, truth = simulated_reviews()
    reviews.to_csv(tmp_path / "reviews.csv", index=False, sep=";")
    with Stack(production) as stack:
        instructor, ta = new_page(), new_page()
        sign_up(instructor, stack.first_account_link, "Test Instructor")
        instructor.get_by_role("link", name="New course").click()
        instructor.get_by_label("Title").fill("Statistics")
        instructor.get_by_role("button", name="Create course").click()
        course = instructor.url
        instructor.get_by_role("link", name="People").click()
        instructor.get_by_label("Role").select_option("ta")
        instructor.get_by_role("button", name="Create a link").click()
        sign_up(ta, instructor.get_by_label("Teaching assistant link").input_value(), "Test TA")

        instructor.goto(course)
        instructor.get_by_role("link", name="Import reviews").click()
        instructor.get_by_label("Title").fill("Essay")
        instructor.get_by_role("button", name="Create assignment").click()
        instructor.get_by_label("File", exact=True).set_input_files(tmp_path / "reviews.csv")
        instructor.get_by_role("button", name="Preview").click()
        expect(instructor.get_by_text("96 new")).to_be_visible()
        assert_accessible(instructor)
        instructor.get_by_role("button", name="Import").click()
        expect(instructor.get_by_text("Up to date")).to_be_visible()
        ta.goto(instructor.url)
        before = float(instructor.locator("#uncertainty").inner_text())
        assert_accessible(instructor)

        for page in (instructor, ta):
            page.get_by_role("button", name="Start checking").click()
            expect(page.get_by_text("You are checking")).to_be_visible()
        held = [page.locator("#next .lead").inner_text() for page in (instructor, ta)]
        assert held[0] != held[1]

        # What the instructor is typing outlives the TA's update.
        instructor.get_by_label("Your grade").fill(str(truth[held[0]]))
        ta.get_by_label("Your grade").fill(str(truth[held[1]]))
        ta.get_by_role("button", name="Save and take next").click()
        expect(instructor.locator("#checked")).to_have_text("1")
        instructor.get_by_role("button", name="Save", exact=True).click()
        expect(ta.locator("#checked")).to_have_text("2")
        expect(ta.get_by_text("Up to date")).to_be_visible()
        assert float(ta.locator("#uncertainty").inner_text()) < before

        # A change made while the server is down reaches the page when the socket is back.
        stack.kill("serve")
        expect(ta.get_by_text("The connection is down")).to_be_visible()
        stack.python(
            "from grading.actions.checks import check_submission;"
            "check_submission(Member.objects.get(role='instructor'), Submission.objects.filter(checks=None, claim=None)[0], 5)"
        )
        stack.start_web()
        expect(ta.locator("#checked")).to_have_text("3")
        expect(ta.get_by_text("Up to date")).to_be_visible()

        with instructor.expect_download() as download:
            instructor.get_by_role("link", name="Export CSV").click()
        export = pd.read_csv(download.value.path()).set_index("author")
        assert len(export) == 24
        assert export.loc[held, "grade"].tolist() == [truth[label] for label in held]


def test_only_the_courses_staff_can_open_the_socket():
    with Stack(demo=True) as stack:

        def first_message(role=None, course=1, origin=stack.url):
            cookies = httpx.get(f"{stack.url}/demo/{role}").cookies if role else {}
            headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}
            with connect(
                f"ws://127.0.0.1:{stack.port}/ws/courses/{course}", origin=origin, additional_headers=headers
            ) as socket:
                return socket.recv(timeout=30)

        assert "revision" in first_message("ta")
        for refused in [
            {},
            {"role": "student"},
            {"role": "ta", "course": 99},
            {"role": "ta", "origin": "http://localhost:1"},
        ]:
            with pytest.raises(InvalidStatus, match="403"):
                first_message(**refused)
