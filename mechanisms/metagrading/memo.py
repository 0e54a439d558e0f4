"""Work that several mechanisms share when they score the same reports."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Keeps the last result of each function, so it never grows with the number of seeds."""

    def __init__(self) -> None:
        self._last: dict[Callable[..., Any], tuple[tuple[Any, ...], Any]] = {}

    def of(self, compute: Callable[..., T], subject: Any, *key: Any) -> T:
        """`compute(subject, *key)`. The memo's owner answers for the subject being the same to `compute`."""
        if compute not in self._last or self._last[compute][0] != key:
            self._last[compute] = key, compute(subject, *key)
        return self._last[compute][1]
