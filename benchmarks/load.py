"""A deadline rush on loopback, and one huge fit beside a small course.

Run `python -m benchmarks.load rush [embedded|production] [WEB PROCESSES]` or `python -m benchmarks.load workers`.
"""

import asyncio
import random
import sys
import time
from contextlib import AsyncExitStack
from typing import Any

import httpx
from websockets.asyncio.client import connect

from benchmarks.web import CSRF, NO_RATE_LIMIT, spread, wait_for_fit
from tests.stack import Stack

STUDENTS, SOCKETS, SECONDS = 1000, 300, 60
ANSWERS = {"score-claim": "2.0", "score-evidence": "3.0", "score-writing": "2.0", "score-source": "1.0"}
HUGE_CLASS, SMALL_COURSES = 30_000, 8


class OneShell(Stack):
    """Linux weighs priorities only within a session, so this is how a fit's low priority comes to count."""

    grouping = {"process_group": 0}


async def send(request: httpx.Request) -> int:
    """On a new connection, as from a browser of its own. httpx's pool would take a quarter of the machine."""
    reader, writer = await asyncio.open_connection(request.url.host, request.url.port)
    head = [
        f"POST {request.url.path} HTTP/1.1",
        *map(": ".join, request.headers.items()),
        "connection: close",
    ]
    writer.write("\r\n".join([*head, "", ""]).encode() + request.read())
    reply = await reader.read()
    writer.close()
    return int(reply[9:12] or 0)


async def rush(stack: Stack, scene: dict[str, Any], reviews: dict[str, int]) -> tuple[list[float], list[str]]:
    """Each student hands in a file, saves a draft review and submits it, through the pages' own forms."""
    seconds: list[float] = []
    errors: list[str] = []
    arrivals = random.Random(0)

    async def student(person: dict[str, Any]) -> None:
        cookie = "; ".join(
            f"{name}={value}" for name, value in (person["cookie"] | {"csrftoken": CSRF}).items()
        )
        review, words = f"/reviews/{reviews[str(person['member'])]}", f"By member {person['member']}."
        steps: list[tuple[str, dict[str, Any], int]] = [
            (
                f"/assignments/{scene['submitting']}",
                {"data": {"text": words}, "files": {"files": ("essay.txt", words * 500)}},
                302,
            ),
            (f"{review}/draft", {"data": {"version": 0, "comment": words}}, 200),
            (review, {"data": {"version": 1, "comment": words, **ANSWERS}}, 302),
        ]
        for due, (address, request, expected) in zip(
            sorted(arrivals.uniform(0, SECONDS) for _ in steps), steps, strict=True
        ):
            await asyncio.sleep(began + due - time.perf_counter())
            sent = time.perf_counter()
            try:
                headers = {"Cookie": cookie, "X-CSRFToken": CSRF}
                status = await send(httpx.Request("POST", stack.url + address, headers=headers, **request))
                errors.extend([str(status)] * (status != expected))
            except OSError as error:
                errors.append(type(error).__name__)
            seconds.append(time.perf_counter() - sent)

    async with AsyncExitStack() as opened:
        address = f"ws://127.0.0.1:{stack.port}/ws/courses/{scene['course']}"
        token = {"Authorization": f"Token {scene['staff'][1]['token']}"}
        sockets = [
            await opened.enter_async_context(connect(address, additional_headers=token, max_queue=None))
            for _ in range(SOCKETS)
        ]
        began = time.perf_counter()
        await asyncio.gather(*(student(person) for person in scene["students"]))
        errors += ["socket closed" for socket in sockets if socket.close_code is not None]
    return seconds, errors


def run_rush(mode: str = "production", web_processes: str = "2") -> None:
    with OneShell(mode == "production", starts=False, **NO_RATE_LIMIT) as stack:
        web_processes = web_processes if stack.production else "1"
        stack.start_web("--workers", web_processes)
        scene = stack.call("tests.scenes.course_in_mid_term", STUDENTS, ["reviewing", "submitting"], STUDENTS)
        reviews = stack.call("tests.scenes.first_reviews", scene["reviewing"])
        if stack.production:
            stack.start_worker()
            stack.start("scheduler")
        time.sleep(8)
        seconds, errors = asyncio.run(rush(stack, scene, reviews))
        kept = stack.call("tests.scenes.what_was_kept", scene["submitting"])
    print(
        f"{mode}, {web_processes} web: {len(seconds):,} requests, {spread(seconds)}, errors {errors[:5] or 0}, kept {kept}"
    )


def run_workers() -> None:
    """How long small courses wait for a refit, all at once, and then one at a time while a huge fit runs."""
    with OneShell(production=True, **NO_RATE_LIMIT) as stack:
        small = [stack.call("tests.scenes.imported_course", 300) for _ in range(SMALL_COURSES)]
        huge = stack.call("tests.scenes.imported_course", HUGE_CLASS)

        def refit(*scenes: dict[str, Any], wait: bool = True) -> float:
            began, apis = time.perf_counter(), [stack.api(scene["staff"][0]["token"]) for scene in scenes]
            for api, scene in zip(apis, scenes, strict=True):
                api.post(f"courses/{scene['course']}/refit").raise_for_status()
            for api, scene in zip(apis, scenes, strict=True) if wait else ():
                wait_for_fit(api, scene["assignment"])
            return time.perf_counter() - began

        for workers in (1, 2, 4):
            stack.call("tests.scenes.wait_until_idle")
            stack.kill("worker")
            stack.workers = workers
            stack.start_worker()
            refit(*small)
            together = refit(*small)
            refit(huge, wait=False)
            time.sleep(1)
            beside = refit(small[0])
            print(
                f"{workers} workers: all the small in {together:.1f} s; one beside the huge in {beside:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    run_workers() if sys.argv[1:2] == ["workers"] else run_rush(*sys.argv[2:])
