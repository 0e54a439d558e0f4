"""How soon one staff member's grade shows in another's browser: by conditioning, and then by the full refit.

Run `python -m benchmarks.live [STUDENTS] [CHECKS]`. The baseline is the refit, which is all that a tool
without conditioning could show.
"""

import sys
import time

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.web import NO_RATE_LIMIT, spread, wait_for_fit
from tests.browsing import launch
from tests.stack import Stack

SHOWS_CHECKS = "count => document.getElementById('checked').textContent == count"
SHOWS_REFIT = "() => document.querySelector('[data-region=fit]').textContent.includes('Up to date')"


def measure(production: bool, students: int, checks: int) -> str:
    with Stack(production, **NO_RATE_LIMIT) as stack, sync_playwright() as playwright:
        scene = stack.call("tests.scenes.imported_course", students)
        assignment, api = scene["assignment"], stack.api(scene["staff"][0]["token"])
        wait_for_fit(api, assignment)
        context = launch(playwright).new_context(bypass_csp=True)
        context.add_cookies(
            [
                {"name": name, "value": value, "url": stack.url}
                for name, value in scene["staff"][1]["cookie"].items()
            ]
        )
        watcher = context.new_page()
        watcher.set_default_timeout(600_000)
        watcher.goto(f"{stack.url}/assignments/{assignment}/live")
        watcher.wait_for_selector("[data-connected=true]")
        shown, refitted = [], []
        for count, score in enumerate(np.random.default_rng(0).normal(6, 1.4, checks).clip(0, 10), 1):
            submission = api.post(f"assignments/{assignment}/claim").json()["submission"]
            time.sleep(0.5)
            began = time.perf_counter()
            api.post(f"submissions/{submission}/checks", json={"score": score}).raise_for_status()
            watcher.wait_for_function(SHOWS_CHECKS, arg=count)
            shown.append(time.perf_counter() - began)
            watcher.wait_for_function(SHOWS_REFIT)
            refitted.append(time.perf_counter() - began)
        return f"conditioned: {spread(shown)}; refitted: {spread(refitted)}"


if __name__ == "__main__":
    size, count = [*map(int, sys.argv[1:]), *[300, 20][len(sys.argv) - 1 :]]
    for name, is_production in (("embedded", False), ("production", True)):
        print(f"{size:,} students, {name}: {measure(is_production, size, count)}", flush=True)
