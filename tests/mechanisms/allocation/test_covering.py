from collections import Counter

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st

from mechanisms.allocation import ALLOCATORS, allocate, cover
from tests.mechanisms.allocation.allocation_checks import (
    WORK,
    after,
    allowed,
    mutual,
    optimum,
    received,
    solo,
    tight_pools,
)


@hypothesis.given(tight_pools(), st.integers(1, 4), st.integers(0, 10**6))
def test_cover_is_as_full_and_as_even_as_the_rules_and_the_volunteers_allow(pool, least, seed):
    existing = allocate(pool, seed=seed).add[::2]
    room = {student: (student + seed) % 3 for student in range(8)}
    extra = cover(pool, existing, existing, room, least, seed)
    assert all(allowed(pool, *pair) and pair not in existing for pair in extra)
    assert Counter(reviewer for reviewer, _ in extra) <= Counter(room)
    assert sorted(received(pool, existing + extra)) == optimum(pool, existing, room=room, least=least)[0]
    assert cover(pool, existing[::-1], existing[::-1], dict(reversed(room.items())), least, seed) == extra


def test_the_neediest_come_first_and_an_idle_reviewer_is_not_asked_twice():
    existing = [(1, WORK), (2, WORK), (3, WORK + 1), (3, WORK + 2), (0, WORK + 3)]
    assert cover(solo(4), existing, existing[2:], {1: 0, 3: 1}, least=2) == [(3, WORK)]
    assert (1, WORK) not in cover(solo(4), existing, existing[2:], {1: 3}, least=2)


def test_volunteers_share_the_work_and_get_no_mutual_pairs():
    pool = solo(80)
    existing = allocate(pool).add
    reliable = [pair for pair in existing if pair[0] >= 15]
    extra = cover(pool, existing, reliable, dict.fromkeys(range(15, 80), 5), least=4)
    assert len(extra) == len(dict(extra)) == 60
    assert not mutual(pool, existing + extra)


@pytest.mark.parametrize("method", ALLOCATORS.names())
@pytest.mark.parametrize("seed", range(3))
def test_every_submission_is_reviewed_with_late_dropped_and_idle_students(method, seed):
    """Of 300 students, 10% submit late over three days, 5% drop out and 15% never start."""
    rng = np.random.default_rng(seed)
    late, dropped, idle, _ = np.split(rng.permutation(300), [30, 45, 90])
    rules = {"teams": {s: str(s // 3) for s in range(300)}, "quality": dict(enumerate(rng.normal(size=300)))}
    present, pairs, started = set(range(300)) - set(late.tolist()), [], set()
    for day in range(4):
        if day:
            present = (present | set(late[day - 1 :: 3].tolist())) - set(dropped[day - 1 :: 3].tolist())
        pool = solo(present, **rules)
        pairs = after(pairs, allocate(pool, method, started, pairs, seed))
        assert started <= set(pairs)
        loads = received(pool, pairs)
        assert all(
            load <= max(min(loads) + 1, begun)
            for load, begun in zip(loads, received(pool, started), strict=True)
        )
        started |= {pair for pair in pairs if pair[0] not in idle and rng.random() < 0.4}

    active = present - set(idle.tolist())
    reliable = started | {pair for pair in pairs if pair[0] in active}
    assert min(received(pool, reliable)) < 3
    done = [*reliable, *cover(pool, pairs, reliable, dict.fromkeys(active, 1), least=3, seed=seed)]
    assert min(received(pool, done)) == 3
    assert all(allowed(pool, *pair) for pair in done if pair[1] in pool.authors)
