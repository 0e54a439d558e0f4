"""What an allocation is made from, and what it returns. Students and submissions are any integer ids."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

Pair = tuple[int, int]
"""(reviewer, submission)"""


@dataclass(frozen=True)
class Pool:
    authors: Mapping[int, Sequence[int]]
    """Each submission's authors, who need not be reviewers."""
    reviewers: Sequence[int]
    reviews: int
    """For each reviewer. The submissions share them as evenly as can be."""
    teams: Mapping[int, str] = field(default_factory=dict)
    """Each student's group. Teammates never review each other. A blank is no group."""
    conflicts: Collection[tuple[int, int]] = ()
    """Two students who never review each other."""
    barred: Collection[Pair] = ()
    """Pairs that are never made."""
    earlier: Collection[tuple[int, int]] = ()
    """(reviewer, author) of earlier assignments, avoided where the class allows."""
    quality: Mapping[int, float] = field(default_factory=dict)
    """For the snake draft, higher is better. A reviewer without one counts as average."""


@dataclass(frozen=True)
class Allocation:
    add: list[Pair]
    remove: list[Pair]
    notices: tuple[str, ...]
