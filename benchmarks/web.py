"""What the benchmarks of the running service share."""

from collections.abc import Sequence
from typing import Any

import httpx
import numpy as np

from tests.services import eventually
from tests.stack import Stack

NO_RATE_LIMIT = {"SECONDMARK_API_RATE": "1000000/second"}
CSRF = "x" * 32


def browser_options(stack: Stack, person: dict[str, Any]) -> dict[str, Any]:
    """For an HTTP client that acts as this person's browser."""
    cookies = person["cookie"] | {"csrftoken": CSRF}
    return {"base_url": stack.url, "cookies": cookies, "headers": {"X-CSRFToken": CSRF}, "timeout": 600}


def wait_for_fit(api: httpx.Client, assignment: int) -> None:
    def is_done() -> bool:
        state = api.get(f"assignments/{assignment}/supervision").json()
        assert state["fit"]["state"] != "failed", state["fit"]["error"]
        return state["is_current"] and state["fit"]["state"] == "done"

    eventually(is_done, seconds=900)


def spread(seconds: Sequence[float]) -> str:
    median, p95 = 1000 * np.percentile(seconds, [50, 95])
    return f"median {median:,.0f} ms, p95 {p95:,.0f} ms"
