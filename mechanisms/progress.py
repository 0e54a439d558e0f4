"""How long work reports how far it is."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the share done, from 0 to 1."""


def ignore_progress(share_done: float) -> None:
    """The default for callers that show nothing."""
