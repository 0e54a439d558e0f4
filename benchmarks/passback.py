"""Sends 1,000 grades to a test platform from a whole installation: calm, then with faults and a killed worker."""

import argparse
import time
from contextlib import suppress
from datetime import UTC, datetime

import httpx

from tests.lms_platform import Platform
from tests.lms_services import ALL_SCOPES
from tests.lms_stack import LMS_SETTINGS, LargeClass, share
from tests.services import eventually
from tests.stack import Stack

TIMEOUT = 0.5


def one_by_one(large: LargeClass) -> tuple[float, int]:
    """The baseline: a loop that posts each score once, on one connection, and reads nothing."""
    platform, course = large.platform, large.course
    platform.tokens["baseline"] = ALL_SCOPES
    kept, course.items = course.items, {}
    headers = {"Authorization": "Bearer baseline", "Content-Type": "application/vnd.ims.lis.v1.score+json"}
    began = time.perf_counter()
    with httpx.Client(headers=headers, timeout=TIMEOUT, trust_env=False) as client:
        for tag in ("submission", "reviewing"):
            number = platform.add_item(course, {"tag": tag, "scoreMaximum": 10})
            for subject in large.students:
                score = {
                    "userId": subject,
                    "scoreGiven": 10 * share(subject, tag),
                    "scoreMaximum": 10,
                }
                score |= {"timestamp": datetime.now(UTC).isoformat(), "gradingProgress": "FullyGraded"}
                with suppress(httpx.TransportError):
                    client.post(platform.address(f"courses/{course.id}/items/{number}/scores"), json=score)
    seconds = time.perf_counter() - began
    time.sleep(platform.stall)
    right, course.items = large.right(), kept
    return seconds, right


def run(production: bool, family: str, grades: int, fault_rate: float, latency: float) -> str:
    with (
        Platform(family) as platform,
        Stack(production, SECONDMARK_LTI_TIMEOUT=str(TIMEOUT), **LMS_SETTINGS) as stack,
    ):
        large = LargeClass(stack, platform, grades)
        platform.fault_rate, platform.stall, platform.latency = fault_rate, 1.5 * TIMEOUT, latency
        plain_seconds, plain_right = one_by_one(large)
        platform.calls.clear()
        large.release()
        eventually(lambda: platform.calls["GET", "results"])
        began = time.perf_counter()
        if fault_rate:
            eventually(lambda: large.right() >= grades / 2, seconds=600)
            large.kill_the_worker()
        large.wait_until_shown_as_sent(seconds=900)
        seconds = time.perf_counter() - began
        cells = [
            "production" if production else "embedded",
            family,
            f"{fault_rate:.0%}",
            large.right(),
            f"{seconds:.0f} s",
        ]
        cells += [platform.calls.total(), plain_right, f"{plain_seconds:.0f} s"]
        return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grades", type=int, default=1000)
    parser.add_argument(
        "--latency", type=float, default=0.03, help="seconds that the platform takes over a call"
    )
    parser.add_argument(
        "--stacks", nargs="+", choices=["embedded", "production"], default=["embedded", "production"]
    )
    options = parser.parse_args()
    print("| stack | platform | faults | right | time | calls | plain loop: right | plain loop: time |")
    for stack in options.stacks:
        production = stack == "production"
        for fault_rate in (0, 0.3):
            print(
                run(
                    production,
                    "canvas" if production else "moodle",
                    options.grades,
                    fault_rate,
                    options.latency,
                ),
                flush=True,
            )


if __name__ == "__main__":
    main()
