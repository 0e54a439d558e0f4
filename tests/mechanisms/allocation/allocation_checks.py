"""Pools to test on, and the properties of an allocation, worked out apart from the code under test."""

from collections import Counter

import numpy as np
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mechanisms.allocation import Pool

WORK = 1_000_000


def solo(students, reviews=4, **rules):
    """Each student reviews, and has one submission whose id is theirs plus WORK."""
    students = range(students) if isinstance(students, int) else sorted(students)
    return Pool({student + WORK: [student] for student in students}, list(students), reviews, **rules)


@st.composite
def tight_pools(draw):
    """Small classes with group work, absentees, teams, conflicts and barred pairs."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    size = int(rng.integers(1, 15))
    owner = rng.integers(0, size, size) if rng.random() < 0.4 else np.arange(size)
    authors = {int(s) + WORK: np.flatnonzero(owner == s).tolist() for s in set(owner) if rng.random() < 0.9}

    def some_pairs(offset=0):
        return [(a, b + offset) for a, b in rng.integers(0, size, (rng.integers(0, 2 * size), 2)).tolist()]

    return Pool(
        authors,
        [student for student in range(size) if rng.random() < 0.9],
        int(rng.integers(1, 6)),
        teams={student: str(rng.integers(3)) for student in range(size) if rng.random() < 0.4},
        conflicts=some_pairs(),
        barred=some_pairs(WORK),
        earlier=some_pairs(),
        quality={student: rng.normal() for student in range(size) if rng.random() < 0.8},
    )


def allowed(pool, reviewer, submission):
    return (reviewer, submission) not in pool.barred and not any(
        author == reviewer
        or (reviewer in pool.teams and pool.teams[reviewer] == pool.teams.get(author))
        or (reviewer, author) in pool.conflicts
        or (author, reviewer) in pool.conflicts
        for author in pool.authors[submission]
    )


def given(pool, pairs):
    counts = Counter(reviewer for reviewer, _ in pairs)
    return [counts[reviewer] for reviewer in pool.reviewers]


def received(pool, pairs):
    counts = Counter(submission for _, submission in pairs)
    return [counts[submission] for submission in pool.authors]


def by_author(pool, pairs):
    return {
        (reviewer, author) for reviewer, submission in pairs for author in pool.authors.get(submission, ())
    }


def mutual(pool, pairs):
    met = by_author(pool, pairs)
    return sum((author, reviewer) in met for reviewer, author in met)


def components(links):
    nodes, ends = np.unique(list(links), return_inverse=True)
    matrix = coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(len(nodes), len(nodes)))
    return connected_components(matrix, directed=False)[0]


def after(pairs, allocation):
    assert set(allocation.remove) <= set(pairs)
    assert not set(allocation.add) & set(pairs)
    return sorted(set(pairs) - set(allocation.remove) | set(allocation.add))


def optimum(pool, fixed=(), movable=(), room=None, least=None):
    """By linear programming: the most even loads that the hard rules allow, and the fewest moves to them.

    With `room` and `least`, reviewers take at most their room and submissions at most `least`.
    """
    held = Counter(reviewer for reviewer, _ in fixed)
    room = room or {reviewer: max(pool.reviews - held[reviewer], 0) for reviewer in pool.reviewers}
    free = [(r, s) for r in room for s in pool.authors if allowed(pool, r, s) and (r, s) not in fixed]
    loads = dict(zip(pool.authors, received(pool, fixed), strict=True))
    steps = [(s, load) for s in pool.authors for load in range(loads[s], least or loads[s] + len(room))]
    if not free:
        return sorted(loads.values()), 0
    costs = [-int(pair in movable) for pair in free] + [1_000 * (load - 100) for _, load in steps]
    taken = [[r == reviewer for r, _ in free] + [0] * len(steps) for reviewer in room]
    balance = [[s == t for _, s in free] + [-int(s == t) for s, _ in steps] for t in pool.authors]
    chosen = linprog(costs, taken, list(room.values()), balance, [0] * len(balance), (0, 1)).x
    pairs = [pair for pair, weight in zip(free, chosen, strict=False) if weight > 0.5]
    return sorted(received(pool, [*fixed, *pairs])), len(set(movable) - set(pairs))
