from dataclasses import replace

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st

from mechanisms.allocation import ALLOCATORS, Pool, allocate
from mechanisms.errors import InputError
from tests.mechanisms.allocation.allocation_checks import (
    WORK,
    after,
    allowed,
    by_author,
    components,
    given,
    mutual,
    optimum,
    received,
    solo,
    tight_pools,
)

every_method = pytest.mark.parametrize("method", ALLOCATORS.names())
unclustered = pytest.mark.parametrize("method", ["random", "snake-draft"])
seeds = st.integers(0, 10**6)


def qualities(size, seed=0):
    return dict(enumerate(np.random.default_rng(seed).gamma(2, size=size).tolist()))


@every_method
@hypothesis.given(tight_pools(), seeds)
def test_tight_rules_are_kept_with_as_many_and_as_even_reviews_as_they_allow(method, pool, seed):
    pairs = allocate(pool, method, seed=seed).add
    assert len(set(pairs)) == len(pairs)
    assert all(allowed(pool, *pair) for pair in pairs)
    choices = [sum(allowed(pool, r, s) for s in pool.authors) for r in pool.reviewers]
    assert given(pool, pairs) == [min(pool.reviews, most) for most in choices]
    assert sorted(received(pool, pairs)) == optimum(pool)[0]


@every_method
@hypothesis.given(tight_pools(), tight_pools(), seeds)
def test_a_repair_after_any_change_is_as_even_as_can_be_and_then_changes_nothing(method, before, pool, seed):
    pairs = allocate(before, method, seed=seed).add
    fixed = pairs[::3]
    repair = allocate(pool, method, fixed, pairs, seed)
    pairs = after(pairs, repair)
    assert set(fixed) <= set(pairs)
    assert all(r in pool.reviewers and allowed(pool, r, s) for r, s in set(pairs) - set(fixed))
    assert sorted(received(pool, pairs)) == optimum(pool, fixed)[0]
    again = allocate(pool, method, fixed, pairs, seed + 1)
    assert (again.add, again.remove, again.notices) == ([], [], repair.notices)


@every_method
@hypothesis.given(tight_pools(), seeds)
def test_the_order_of_the_input_does_not_matter(method, pool, seed):
    def backwards(value):
        return dict(reversed(value.items())) if isinstance(value, dict) else value[::-1]

    turned = replace(
        pool, **{name: backwards(value) for name, value in vars(pool).items() if name != "reviews"}
    )
    first = allocate(pool, method, seed=seed)
    assert allocate(turned, method, seed=seed) == first
    fixed, movable = first.add[::3], first.add[1::3]
    assert allocate(turned, method, fixed[::-1], movable[::-1]) == allocate(pool, method, fixed, movable)


@unclustered
@hypothesis.given(st.integers(40, 90), st.integers(1, 5), seeds)
def test_an_ordinary_class_is_even_and_connected_without_mutual_or_repeated_pairs(
    method, size, reviews, seed
):
    pool = solo(size, reviews, teams={s: str(s // 4) for s in range(size)}, quality=qualities(size, seed))
    for week in range(3):
        allocation = allocate(pool, method, seed=seed + week)
        met = by_author(pool, allocation.add)
        assert set(given(pool, allocation.add)) == set(received(pool, allocation.add)) == {reviews}
        assert components(allocation.add if reviews > 1 else met) == 1
        assert not mutual(pool, allocation.add)
        assert not met & set(pool.earlier)
        assert allocation.notices == ()
        pool = replace(pool, earlier=[*pool.earlier, *met])


@unclustered
@pytest.mark.parametrize("reviews", range(1, 9))
def test_the_smallest_class_that_can_avoid_mutual_pairs_does(method, reviews):
    pool = solo(2 * reviews + 1, reviews, quality=qualities(2 * reviews + 1))
    assert not any(mutual(pool, allocate(pool, method, seed=seed).add) for seed in range(4))


@unclustered
def test_group_work_is_shared_evenly_among_more_reviewers_than_submissions(method):
    pool = Pool({WORK + g: range(3 * g, 3 * g + 3) for g in range(35)}, range(103), 3, quality=qualities(103))
    pairs = allocate(pool, method).add
    assert set(given(pool, pairs)) == {3}
    assert set(received(pool, pairs)) == {8, 9}
    assert (components(pairs), mutual(pool, pairs)) == (1, 0)


@every_method
def test_a_place_on_the_roster_says_nothing_about_whom_one_reviews(method):
    pool = solo(24, quality=qualities(24))
    counts = np.zeros((24, 24))
    for seed in range(230):
        for reviewer, submission in allocate(pool, method, seed=seed).add:
            counts[reviewer, submission - WORK] += 1
    others = counts[~np.eye(24, dtype=bool)]
    assert others.mean() == 40
    assert others.std() < 1.15 * np.sqrt(40 * (1 - 4 / 23))


def test_one_latecomer_moves_only_the_reviews_that_their_work_needs():
    pairs = allocate(solo(60)).add
    repair = allocate(solo(61), fixed=pairs[::2], movable=pairs[1::2])
    assert len(repair.remove) == 4
    assert set(received(solo(61), after(pairs, repair))) == {4}


@pytest.mark.parametrize("seed", range(5))
def test_late_work_and_dropped_students_take_the_fewest_moves(seed):
    pairs = allocate(solo(40), seed=seed).add
    pool = replace(solo(range(2, 43)), reviewers=range(2, 40))
    fixed = pairs[seed::5]
    movable = [(r, s) for r, s in set(pairs) - set(fixed) if r in pool.reviewers and s in pool.authors]
    repair = allocate(pool, fixed=fixed, movable=movable, seed=seed)
    assert (sorted(received(pool, after(movable + fixed, repair))), len(repair.remove)) == optimum(
        pool, fixed, movable
    )


def test_latecomers_are_linked_to_the_class_and_do_not_just_review_each_other():
    pairs = allocate(solo(60)).add
    for late in (2, 5, 12):
        repaired = after(pairs, allocate(solo(60 + late), movable=pairs))
        assert (components(repaired), mutual(solo(60 + late), repaired)) == (1, 0)


def test_a_started_review_counts_after_its_reviewer_or_its_submission_has_left():
    pool = solo(10, 2)
    pairs = allocate(pool, fixed=[(0, WORK + 99), (99, WORK + 1), (98, WORK + 1)]).add
    assert given(pool, pairs)[0] == 1
    assert received(pool, pairs)[1] <= 1


def test_a_reviewer_who_reports_a_submission_gets_another():
    pairs = allocate(solo(30)).add
    pool = solo(30, barred=pairs[:1])
    repaired = after(pairs, allocate(pool, movable=pairs))
    assert pairs[0] not in repaired
    assert set(given(pool, repaired)) == set(received(pool, repaired)) == {4}
    assert len(set(pairs) - set(repaired)) == 2


def test_asking_for_fewer_reviews_takes_unopened_ones_back():
    pairs = allocate(solo(30)).add
    repaired = after(pairs, allocate(solo(30, 2), movable=pairs))
    assert set(given(solo(30), repaired)) == set(received(solo(30), repaired)) == {2}


@pytest.mark.parametrize(
    ("pool", "pairs", "notice"),
    [
        (Pool({}, [1, 2], 3), 0, "no submissions"),
        (Pool({WORK: [1]}, [], 3), 0, "No reviewer is free for 1 submission."),
        (solo(3), 6, "Reviewers with fewer: 3 of 3. The fewest is 2."),
        (solo(5), 20, "reviewing each other, in 20 reviews"),
        (solo(3, 1, earlier=[(0, 1), (0, 2)]), 3, "earlier assignments, in 1 review."),
        (solo(30, 2, teams=dict.fromkeys(range(20), "a")), 60, "between 1 and 4 reviewers"),
        (solo(30, 2, teams={s: str(s % 2) for s in range(30)}), 60, "fall into 2 sets"),
    ],
)
def test_what_cannot_be_had_is_explained(pool, pairs, notice):
    allocation = allocate(pool)
    assert len(allocation.add) == pairs
    assert notice in " ".join(allocation.notices)


def test_an_unknown_method_or_a_negative_seed_is_refused():
    with pytest.raises(InputError, match="random, snake-draft, clusters"):
        allocate(solo(5), "alphabetical")
    with pytest.raises(InputError, match="seed"):
        allocate(solo(5), seed=-1)
