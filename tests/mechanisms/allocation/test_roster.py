import re

import hypothesis
import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from mechanisms import assign_reviewers
from mechanisms.allocation import ALLOCATORS
from mechanisms.errors import InputError
from tests.mechanisms.allocation.allocation_checks import optimum, solo


def roster(size, **columns):
    return pd.DataFrame({"student": [f"s{n}" for n in range(size)], **columns})


@hypothesis.settings(max_examples=80)
@hypothesis.given(
    st.integers(2, 12), st.integers(1, 5), st.sampled_from(ALLOCATORS.names()), st.integers(0, 10**6)
)
def test_rules_are_refused_exactly_when_impossible_and_the_remedy_works(size, reviews, method, seed):
    rng = np.random.default_rng(seed)
    groups = rng.choice(["", "", "a", "b", "c"], size).tolist()
    conflicts = [tuple(pair) for pair in rng.integers(0, size, (rng.integers(size), 2)).tolist()]
    teams = {student: group for student, group in enumerate(groups) if group}
    table = pd.DataFrame({"student": range(size), "group": groups})

    def possible(count):
        return optimum(solo(size, count, teams=teams, conflicts=conflicts))[0] == [count] * size

    if possible(reviews):
        pairs = assign_reviewers(table, reviews, method, seed, conflicts)
        assert sorted(pairs["grader"]) == sorted(pairs["author"]) == sorted(list(range(size)) * reviews)
        return
    with pytest.raises(InputError) as refusal:
        assign_reviewers(table, reviews, method, seed, conflicts)
    remedy = re.search(r"(\d+) reviews? each", str(refusal.value))
    most = int(remedy[1]) if remedy else 0
    assert not possible(most + 1)
    assert not most or possible(most)


@pytest.mark.parametrize("method", ALLOCATORS.names())
def test_rows_in_any_order_give_the_same_pairs_and_another_seed_gives_others(method):
    table = roster(30, group=[n // 3 for n in range(30)], quality=np.arange(30) % 7)
    pairs = assign_reviewers(table, method=method)
    assert list(pairs.columns) == ["grader", "author"]
    assert pairs.equals(assign_reviewers(table.sample(frac=1, random_state=1), method=method))
    assert not pairs.equals(assign_reviewers(table, method=method, seed=1))


def test_missing_groups_are_not_a_team_and_empty_or_doubled_rows_are_ignored():
    table = pd.DataFrame({"student": ["a", "b", None, "c", "a"], "group": [np.nan, None, None, " ", None]})
    assert len(assign_reviewers(table, 2)) == 6


def test_a_team_of_exactly_half_the_class_is_possible():
    pairs = assign_reviewers(pd.DataFrame({"student": range(2_000), "group": ["a", ""] * 1_000}))
    assert ((pairs["grader"] + pairs["author"]) % 2 == 1).all()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (roster(4), {}, "only 3 other students .* at most 3 reviews each"),
        (roster(1), {}, "at least 2 students"),
        (roster(0), {}, "at least 2 students"),
        (roster(9, group=list("aaaaabcde")), {}, "group 'a' has 5 of the 9 students"),
        (roster(7, group=list("aaabbbc")), {}, "'s6' would get 6. 3 reviews each would work"),
        (roster(5), {"conflicts": [("s0", "s1")]}, "'s0' may review only 3 students"),
        (roster(9), {"conflicts": [("s0", "zoe")]}, "'zoe', who is not on the roster"),
        (roster(9), {"reviews": 0}, "1 or more"),
        (roster(9), {"reviews": 2.5}, "whole number"),
        (roster(2_000), {"reviews": 1_600}, "limit"),
        (roster(5, quality=[1, 2, "high", None, ""]), {"method": "snake-draft"}, "'high' is not a number"),
        (pd.DataFrame({"name": ["a", "b"]}), {}, "no 'student' column"),
        (pd.DataFrame({"student": list("aab"), "group": list("xyz")}), {}, "'a' is listed twice"),
        (pd.DataFrame({"student": ["a", ""], "group": ["x", "y"]}), {}, "a group but no student"),
    ],
)
def test_a_refusal_names_its_cause(table, options, message):
    with pytest.raises(InputError, match=message):
        assign_reviewers(table, **options)
