from collections import Counter, defaultdict

import numpy as np
import pytest

from mechanisms.allocation import Pool, allocate
from tests.mechanisms.allocation.allocation_checks import (
    WORK,
    by_author,
    components,
    mutual,
    received,
    solo,
)


def spread(pool, pairs):
    """Of the submissions' mean reviewer quality."""
    met = defaultdict(list)
    for reviewer, submission in pairs:
        met[submission].append(pool.quality[reviewer])
    return np.std([np.mean(qualities) for qualities in met.values()])


def cluster_sizes(pairs):
    work = defaultdict(set)
    for reviewer, submission in pairs:
        work[reviewer].add(submission)
    return Counter(Counter(map(frozenset, work.values())).values())


@pytest.mark.parametrize("reviews", [2, 3, 4, 5])
@pytest.mark.parametrize(("shape", "most"), [("normal", 0.3), ("uniform", 0.3), ("exponential", 0.8)])
def test_the_snake_draft_balances_quality(reviews, shape, most):
    """With a long tail, no partner is weak enough to offset the very best reviewer."""
    quality = dict(enumerate(getattr(np.random.default_rng(1), shape)(size=120).tolist()))
    pool = solo(120, reviews, quality=quality, teams={s: str(s // 3) for s in range(120)})
    assert spread(pool, allocate(pool, "snake-draft").add) < most * spread(pool, allocate(pool).add)


def test_the_snake_draft_balances_group_work_and_counts_started_reviews():
    quality = dict(enumerate(np.random.default_rng(2).normal(size=120).tolist()))
    pool = Pool({WORK + g: [2 * g, 2 * g + 1] for g in range(60)}, range(120), 3, quality=quality)
    drawn = allocate(pool).add
    drafted = drawn[::3] + allocate(pool, "snake-draft", fixed=drawn[::3]).add
    assert spread(pool, drafted) < 0.4 * spread(pool, drawn)


@pytest.mark.parametrize("quality", [{}, dict.fromkeys(range(20), 0.5), {3: float("nan")}, {77: 1, 78: 2}])
def test_the_snake_draft_says_when_it_has_no_quality_to_go_by(quality):
    pool = solo(20, quality=quality)
    allocation = allocate(pool, "snake-draft")
    assert allocation.add == allocate(pool).add
    assert "no estimate of reviewer quality yet" in allocation.notices[0]


def test_the_snake_draft_says_how_many_reviewers_count_as_average():
    assert "18 of 20" in allocate(solo(20, quality={0: 1, 1: 2}), "snake-draft").notices[0]


@pytest.mark.parametrize("seed", range(5))
def test_clusters_stay_whole_despite_teams_and_earlier_pairs(seed):
    earlier = by_author(solo(100), allocate(solo(100), "clusters", seed=seed).add)
    pool = solo(100, teams={s: str(s // 4) for s in range(100)}, earlier=earlier)
    allocation = allocate(pool, "clusters", seed=seed)
    met = by_author(pool, allocation.add)
    assert cluster_sizes(allocation.add) == {4: 25}
    assert (components(met), mutual(pool, allocation.add), met & earlier) == (1, 0, set())
    assert allocation.notices == ()


@pytest.mark.parametrize(("size", "sizes"), [(41, {4: 9, 1: 5}), (42, {4: 9, 2: 3}), (43, {4: 9, 1: 7})])
def test_a_remainder_disturbs_one_cluster_and_no_load(size, sizes):
    allocation = allocate(solo(size), "clusters")
    assert cluster_sizes(allocation.add) == sizes
    assert set(received(solo(size), allocation.add)) == {4}
    assert any("DMI" in notice for notice in allocation.notices) == (1 in sizes)


def test_clusters_grow_when_there_are_fewer_submissions_than_reviewers():
    pool = Pool({WORK + g: [2 * g, 2 * g + 1] for g in range(24)}, range(48), 4)
    assert cluster_sizes(allocate(pool, "clusters").add) == {8: 6}


def test_clusters_stay_whole_among_a_few_large_teams():
    pool = solo(120, teams={s: str(s % 3) for s in range(120)})
    assert cluster_sizes(allocate(pool, "clusters").add) == {4: 30}
