"""Tests of whole installations: real processes, sockets and a browser."""

from tests.browsing import new_page  # noqa: F401
