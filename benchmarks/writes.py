"""Every API route that writes, at several class sizes. The pages' forms call the same actions.

Run `python -m benchmarks.writes [SIZE ...]`. Each request is rolled back, so it runs inside the installation and
leaves out HTTP and the commit. The baseline is `courses/<pk>`, which changes one row.
"""

import sys
import time
from typing import Any

import pandas as pd

from benchmarks.pages import PHASES
from benchmarks.web import NO_RATE_LIMIT
from tests.stack import Stack

ANSWERS = {"criterion_scores": {"claim": 2, "evidence": 3, "writing": 2, "source": 1}}
ANY_BODY = ANSWERS | {
    **{"title": "Essay", "text": "An essay.", "reason": "Please.", "response": "No.", "knowingly": True},
    **{"kind": "submission", "status": "excused", "step": "exclude", "problem": "broken", "is_helpful": True},
    **{"role": "student", "identifier": "new", "other": "s00003", "quality": 80, "hours": 20},
    **{"mechanism": "mse", "criteria": [{"title": "Overall", "points": 10}], "accept_effect": True},
}
UPLOADED_ROSTER = "student\n" + "".join(f"s{number:05}\n" for number in range(1, 3001))


def timings(scene: dict[str, Any]) -> dict[str, float]:
    """Milliseconds, in the phase in which each route is slowest. It needs Django to be set up."""
    from django.core.files.base import ContentFile
    from django.db import transaction
    from django.test import Client

    from tests.routes import all_routes
    from tests.scenes import addresses

    clients = [
        Client(headers={"Authorization": f"Token {scene[who][0]['token']}", "Host": "localhost"})
        for who in ("staff", "students")
    ]
    writes = {route: set(methods) - {"get"} for route, methods in all_routes() if route.startswith("api/")}
    slowest: dict[str, float] = {}

    def attempt(client: Client, method: str, address: str, phase: str) -> float:
        request: dict[str, Any] = {"data": ANY_BODY | {"phase": phase}, "content_type": "application/json"}
        if address.endswith("/roster"):
            request = {"data": {"file": ContentFile(UPLOADED_ROSTER[: 8 + 7 * scene["size"]], "roster.csv")}}
        with transaction.atomic():
            began = time.perf_counter()
            status = getattr(client, method)(address, **request).status_code
            seconds = time.perf_counter() - began
            transaction.set_rollback(True)
        return 1000 * seconds if status < 300 else 0

    for phase in PHASES:
        for route, address in addresses(scene, [phase], writes):
            for method in writes[route]:
                for client in clients:
                    if first := attempt(client, method, address, phase):
                        name, best = f"{method} {route}", min(first, attempt(client, method, address, phase))
                        slowest[name] = max(slowest.get(name, 0), best)
    return slowest


def measure(size: int) -> dict[str, float]:
    with Stack(starts=False, **NO_RATE_LIMIT) as stack:
        stack.run("migrate")
        scene = stack.call("tests.scenes.course_in_mid_term", size, PHASES)
        return stack.call("benchmarks.writes.timings", scene | {"size": size})


if __name__ == "__main__":
    sizes = list(map(int, sys.argv[1:])) or [30, 300, 3000]
    table = pd.DataFrame({size: measure(size) for size in sizes}).sort_values(sizes[-1], ascending=False)
    print("ms, by number of students", table.round().astype("Int64").to_string(), sep="\n")
