"""The next check: unreviewed work first, then by the rule, with a share drawn at random."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mechanisms.belief import Belief
from mechanisms.selection.graph import ReviewGraph
from mechanisms.selection.rule import RANDOM_SHARE, Situation, drawn_at_random
from mechanisms.selection.rules import DEFAULT_RULE, RULES
from mechanisms.selection.rules.rnd import RND

UNREVIEWED = "No peer has reviewed it, so it has no grade until staff give one."
MOST_ROUNDS = 25


@dataclass(frozen=True)
class Choice:
    row: int
    reason: str
    at_random: bool


def choose_next(
    belief: Belief,
    classroom_part: ReviewGraph,
    rule: str = DEFAULT_RULE,
    taken: Iterable[int] = (),
    checks_done: int = 0,
    random_share: float = RANDOM_SHARE,
    seed: int = 0,
) -> Choice | None:
    """The row to check next, given the rows that other staff hold. None when no row is left."""
    return next(
        iter(plan_checks(belief, classroom_part, 1, rule, taken, checks_done, random_share, seed)), None
    )


def plan_checks(
    belief: Belief,
    classroom_part: ReviewGraph,
    count: int,
    rule: str = DEFAULT_RULE,
    taken: Iterable[int] = (),
    checks_done: int = 0,
    random_share: float = RANDOM_SHARE,
    seed: int = 0,
) -> list[Choice]:
    """The next `count` checks, each allowing for those before it.

    A long plan takes several rows from each ranking, so that its cost does not grow with its length.
    """
    chosen_rule = RULES[rule]
    settled = belief.checked.copy()
    settled[list(taken)] = True
    count = min(count, int((~settled).sum()))
    under_way = int((settled & ~belief.checked).sum())
    random = drawn_at_random(checks_done + under_way, count, random_share)
    # One lottery for all calls, so that a suggestion does not change when a page is reloaded.
    lots = np.random.default_rng(seed).random(len(belief))

    unreviewed = np.flatnonzero(belief.unreviewed & ~settled)[:count]
    choices = [Choice(int(row), UNREVIEWED, at_random=False) for row in unreviewed]
    settled[unreviewed] = True
    for turns in np.array_split(random[len(choices) :], min(count, MOST_ROUNDS) or 1):
        for member, wanted in ((chosen_rule, int((~turns).sum())), (RND, int(turns.sum()))):
            if wanted:
                situation = Situation(belief, classroom_part, settled.copy())
                rows = situation.best(member, lots, wanted)
                settled[rows] = True
                choices += [Choice(int(row), member.reason, at_random=member is RND) for row in rows]
    return choices
