"""The pairs made so far, and the rules that say which others may be made."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from numbers import Integral

import numpy as np

from mechanisms.allocation.pool import Pair, Pool
from mechanisms.errors import InputError

# A mutual pair invites trading favours, which is worse than meeting the same author again.
MUTUAL_COST = 2


class Graph:
    """Everything is visited in sorted or drawn order, so the order of the input never matters."""

    def __init__(self, pool: Pool, fixed: Iterable[Pair], seed: int) -> None:
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
        self.pool: Pool = pool
        self.rng: np.random.Generator = np.random.default_rng(seed)
        self.reviewers: list[int] = sorted(set(pool.reviewers))
        self.submissions: list[int] = sorted(pool.authors)
        self.quality: dict[int, float] = {}
        """Set by a method that balances it, so that later trades upset the balance least."""

        self.own: dict[int, tuple[int, ...]] = {}
        for submission, authors in pool.authors.items():
            for author in authors:
                self.own[author] = (*self.own.get(author, ()), submission)
        self.teamwork: dict[int, Collection[int]] = self._teamwork()
        conflicts = [*pool.conflicts, *((other, one) for one, other in pool.conflicts)]
        self.barred: dict[int, set[int]] = self._work_of(conflicts)
        for reviewer, submission in pool.barred:
            self.barred[reviewer].add(submission)
        self.repeats: dict[int, set[int]] = self._work_of(pool.earlier)

        self.work: dict[int, set[int]] = defaultdict(set)
        self.readers: dict[int, list[int]] = {submission: [] for submission in self.submissions}
        self.fixed: set[Pair] = {(reviewer, submission) for reviewer, submission in fixed}
        for reviewer, submission in sorted(self.fixed):
            self.work[reviewer].add(submission)
            if submission in self.readers:
                self.readers[submission].append(reviewer)
        self.given: set[Pair] = set(self.fixed)
        """The pairs that students already have, movable or not. The others cost nothing to change."""

    def _teamwork(self) -> dict[int, Collection[int]]:
        """The submissions of each student's team. Teammates share one set, however large the team."""
        teamwork: dict[int, Collection[int]] = dict(self.own)
        by_team: dict[str, set[int]] = defaultdict(set)
        for student, team in self.pool.teams.items():
            if team != "":
                by_team[team].update(self.own.get(student, ()))
                teamwork[student] = by_team[team]
        return teamwork

    def _work_of(self, students: Iterable[tuple[int, int]]) -> dict[int, set[int]]:
        submissions: dict[int, set[int]] = defaultdict(set)
        for reviewer, author in students:
            submissions[reviewer].update(self.own.get(author, ()))
        return submissions

    def permits(self, reviewer: int, submission: int) -> bool:
        """Whether the hard rules allow this as a further pair."""
        return not (
            submission in self.work[reviewer]
            or submission in self.teamwork.get(reviewer, ())
            or (reviewer in self.barred and submission in self.barred[reviewer])
        )

    def cost(self, reviewer: int, submission: int) -> int:
        """What the soft rules hold against a pair: 1 if it is repeated, and more for being mutual."""
        cost = int(submission in self.repeats[reviewer]) if reviewer in self.repeats else 0
        for own in self.own.get(reviewer, ()):
            for author in self.pool.authors[submission]:
                if own in self.work[author]:
                    cost += MUTUAL_COST
        return cost

    def faults(self) -> dict[Pair, int]:
        """The cost of each pair that has one. Set operations first rule out the many reviewers with none."""
        suspects = {
            reviewer for reviewer, met in self.repeats.items() if not met.isdisjoint(self.work[reviewer])
        }
        for submission, readers in self.readers.items():
            their_work = [own for reader in readers for own in self.own.get(reader, ())]
            for author in self.pool.authors[submission]:
                if not self.work[author].isdisjoint(their_work):
                    suspects.add(author)
        pairs = [pair for pair in self.pairs(sorted(suspects), without=()) if pair[1] in self.readers]
        return {pair: cost for pair in pairs if (cost := self.cost(*pair))}

    def add(self, reviewer: int, submission: int) -> None:
        self.work[reviewer].add(submission)
        self.readers[submission].append(reviewer)

    def offer(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Add the pairs that are permitted, and return the rest."""
        refused = []
        for reviewer, submission in pairs:
            if self.permits(reviewer, submission):
                self.add(reviewer, submission)
            else:
                refused.append((reviewer, submission))
        return refused

    def remove(self, reviewer: int, submission: int) -> None:
        self.work[reviewer].remove(submission)
        self.readers[submission].remove(reviewer)

    def move(self, reviewer: int, source: int, target: int) -> None:
        self.remove(reviewer, source)
        self.add(reviewer, target)

    def swap_cost(self, one: Pair, other: Pair) -> int | None:
        """The change in cost if two pairs exchanged submissions, or None if a hard rule forbids it."""
        (reviewer, submission), (partner, theirs) = one, other
        if not (self.permits(reviewer, theirs) and self.permits(partner, submission)):
            return None
        return (
            self.cost(reviewer, theirs) + self.cost(partner, submission) - self.cost(*one) - self.cost(*other)
        )

    def swap(self, one: Pair, other: Pair) -> tuple[Pair, Pair]:
        """Exchange two pairs' submissions, which leaves every load as it was."""
        self.move(*one, other[1])
        self.move(*other, one[1])
        return (one[0], other[1]), (other[0], one[1])

    def pairs(self, reviewers: Iterable[int], without: Collection[Pair]) -> list[Pair]:
        pairs = [(reviewer, submission) for reviewer in reviewers for submission in self.work[reviewer]]
        return [pair for pair in pairs if pair not in without] if without else pairs

    def shuffled(self, ids: Iterable[int]) -> list[int]:
        drawn = list(ids)
        self.rng.shuffle(drawn)
        return drawn

    def pick(self, count: int) -> int:
        return int(self.rng.random() * count)
