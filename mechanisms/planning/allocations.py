"""The ways to spend a fixed budget of peer and staff grades (the dissertation's section 3.6)."""

from dataclasses import dataclass

from mechanisms.classroom.sheet import counted
from mechanisms.errors import InputError

OVERLAP = 5
"""Checks of peer-graded work that a real plan keeps, since only those show how far peers sit from staff."""
MOST_PEERS = 20
"""A real plan gives no submission more reviewers than this, unless every submission gets more."""


@dataclass(frozen=True)
class BudgetAllocation:
    peer_graded: int
    regraded: int
    """Peer-graded submissions that staff grade too."""
    staff_only: int
    peer_reviews: int

    @property
    def peers_per_submission(self) -> int:
        """Where the reviews do not divide evenly, some submissions get one more."""
        return self.peer_reviews // self.peer_graded if self.peer_graded else 0

    @property
    def staff_grades(self) -> int:
        return self.regraded + self.staff_only


def budget_allocations(submissions: int, peer_reviews: int, staff_grades: int) -> list[BudgetAllocation]:
    """From trust-but-verify to divide-and-conquer, one for each number of peers, as in Table 3.1.

    Like the table, it rounds the number of peer-graded submissions to the nearest, so one may use a few
    reviews more than the budget. `real_allocations` never does.
    """
    check_feasible(submissions, peer_reviews, staff_grades)
    fewest, most_peers = max(submissions - staff_grades, 0), submissions - 1
    peers_of = {size: min(peer_reviews // size, most_peers) if size else 0 for size in (submissions, fewest)}
    for peers in range(peer_reviews // submissions + 1, min(peer_reviews, most_peers) + 1):
        if fewest < (size := (2 * peer_reviews + peers) // (2 * peers)) < submissions:
            peers_of.setdefault(size, peers)
    return [
        with_rest_regraded(submissions, size, size * peers, staff_grades)
        for size, peers in sorted(peers_of.items(), reverse=True)
        if peers or not size
    ]


def real_allocations(
    submissions: int, peer_reviews: int, staff_grades: int, students: int | None = None
) -> list[BudgetAllocation]:
    """The same range for real use: within both budgets, with `OVERLAP` checks kept if they can be paid for.

    Every student gives all their reviews, so enough work stays with peers for each to have that many others'.
    """
    check_feasible(submissions, peer_reviews, staff_grades)
    most = min(submissions, peer_reviews)
    load = -(-peer_reviews // (students or submissions))
    fewest = min(
        max(submissions - staff_grades + OVERLAP, load + 1, OVERLAP, -(-peer_reviews // MOST_PEERS)), most
    )
    sizes = {most, fewest} | {peer_reviews // peers for peers in range(1, MOST_PEERS + 1)}
    return [
        with_rest_regraded(submissions, size, peer_reviews, staff_grades)
        for size in sorted(sizes, reverse=True)
        if fewest <= size <= most
    ]


def with_rest_regraded(
    submissions: int, peer_graded: int, reviews: int, staff_grades: int
) -> BudgetAllocation:
    staff_only = submissions - peer_graded
    return BudgetAllocation(peer_graded, min(staff_grades - staff_only, peer_graded), staff_only, reviews)


def check_feasible(submissions: int, peer_reviews: int, staff_grades: int) -> None:
    if submissions < 2 or min(peer_reviews, staff_grades) < 0:
        raise InputError("A budget needs at least 2 submissions, and cannot be negative.")
    if (short := submissions - peer_reviews - staff_grades) > 0:
        raise InputError(
            f"{counted(peer_reviews, 'peer review')} and {counted(staff_grades, 'staff grade')} would leave "
            f"{short:,} of the {submissions:,} submissions with no grade at all. Add {short:,} more of either."
        )
