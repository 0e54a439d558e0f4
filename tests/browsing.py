"""A real browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.services import program

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
WCAG_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}
PASSWORD = "a long test password"

expect.set_options(timeout=30_000)


def launch(playwright, *flags):
    return playwright.chromium.launch(executable_path=program("chromium"), args=[*QUIET, *flags])


@pytest.fixture
def new_page(needs):
    """Opens a page with cookies of its own. A script error or a blocked resource fails the test."""
    needs("chromium")
    errors = []
    with sync_playwright() as playwright:
        browser = launch(playwright)

        def open_page(**options):
            page = browser.new_context(**options).new_page()
            page.on("pageerror", lambda error: errors.append(error))
            page.on(
                "console", lambda note: "Content Security Policy" in note.text and errors.append(note.text)
            )
            return page

        yield open_page
        browser.close()
    assert not errors


def sign_up(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Email").fill(f"{name.lower().replace(' ', '.')}@example.edu")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


def assert_accessible(page):
    results = Axe().run(page, options=WCAG_AA)
    assert not results.violations_count, f"{page.url}\n{results.generate_report()}"
