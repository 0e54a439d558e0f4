"""Every page and every API route that reads, over HTTP, at several class sizes.

Run `python -m benchmarks.pages [SIZE ...]`. The baseline is the sign-in page, which does no work of ours.
"""

import sys
import time

import httpx
import numpy as np
import pandas as pd

from benchmarks.web import NO_RATE_LIMIT, browser_options
from tests.stack import Stack

PHASES = ["released", "checking", "reviewing", "submitting"]
REPEATS = 20


def timings(size: int) -> dict[str, float]:
    """Each route's p95, in ms, in the phase and for the role in which it is slowest."""
    with Stack(**NO_RATE_LIMIT) as stack:
        scene = stack.call("tests.scenes.course_in_mid_term", size, PHASES)
        addresses = stack.call("tests.scenes.readable_addresses", scene, PHASES)
        slowest: dict[str, tuple[float, httpx.Client, str]] = {}
        for person in (scene["staff"][0], scene["students"][0]):
            browser, api = httpx.Client(**browser_options(stack, person)), stack.api(person["token"])
            for route, address in addresses:
                client = api if route.startswith("api/") else browser
                if client.get(stack.url + address).status_code == 200:
                    trial = (seconds(client, stack.url + address), client, stack.url + address)
                    slowest[route] = max(slowest.get(route, trial), trial, key=lambda each: each[0])
        return {
            route or "/": 1000 * float(np.percentile([seconds(client, address) for _ in range(REPEATS)], 95))
            for route, (_, client, address) in slowest.items()
        }


def seconds(client: httpx.Client, address: str) -> float:
    began = time.perf_counter()
    client.get(address).raise_for_status()
    return time.perf_counter() - began


if __name__ == "__main__":
    sizes = list(map(int, sys.argv[1:])) or [30, 300, 3000]
    table = pd.DataFrame({size: timings(size) for size in sizes}).sort_values(sizes[-1], ascending=False)
    print("p95 in ms, by number of students", table.round().astype("Int64").to_string(), sep="\n")
