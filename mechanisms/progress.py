"""How long work reports how far it is."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the share done, from 0 to 1."""


def ignore_progress(share_done: float) -> None:
    """The default for callers that show nothing."""


def part_of(progress: Progress, place: int, parts: int) -> Progress:
    """The progress of one of several equal parts of the work."""
    return lambda share_done: progress((place + share_done) / parts)
