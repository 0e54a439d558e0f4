import os

import pytest
from hypothesis import settings

from tests.services import program

# Two test processes share the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def needs():
    """Skips a test whose programs are not installed. In CI it fails instead."""

    def find(*names):
        if missing := [name for name in names if not program(name)]:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {', '.join(missing)}")

    return find


@pytest.fixture(params=["embedded", "production"])
def production(request, needs):
    """Runs a test both ways: whether its stack is PostgreSQL, Redis and prefork workers."""
    if request.param == "production":
        needs("postgres", "redis-server")
    return request.param == "production"
