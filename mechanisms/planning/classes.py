"""Many classes simulated at once under PG_Z. The first axis of every array is the class.

A seed fixes the students, their work and their luck, so designs that are compared differ only by design.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mechanisms.allocation import ALLOCATORS, DEFAULT_ALLOCATOR, Pool, allocate
from mechanisms.planning.world import DISSERTATION, World


@dataclass(frozen=True, eq=False)
class Classes:
    world: World
    seed: int
    truth: np.ndarray
    """(classes, submissions). Student i wrote submission i."""
    bias: np.ndarray
    reliability: np.ndarray
    effort: np.ndarray
    """These three are (classes, students)."""

    def random(self, purpose: str) -> np.random.Generator:
        """A stream that depends only on the seed and its purpose."""
        return np.random.default_rng([self.seed, *purpose.encode()])


@dataclass(frozen=True, eq=False)
class Reviews:
    """Each array is (classes, reviews). `submission` and `grader` count from 0 within their class."""

    submission: np.ndarray
    grader: np.ndarray
    score: np.ndarray
    """NaN for a review that is ignored."""

    def without(self, graders: np.ndarray) -> Self:
        """Ignoring those marked True in an array shaped (classes, students)."""
        dropped = np.take_along_axis(graders, self.grader, axis=1)
        return replace(self, score=np.where(dropped, np.nan, self.score))


def simulate_classes(
    count: int,
    students: int = 120,
    world: World = DISSERTATION,
    seed: int = 0,
    submissions: int | None = None,
) -> Classes:
    """True grades and graders' traits. There is a submission for each student unless `submissions` differs."""
    rng, graders = np.random.default_rng(seed), (count, students)
    return Classes(
        world,
        seed,
        truth=rng.normal(world.mu_s, world.tau_s**-0.5, (count, submissions or students)),
        bias=rng.normal(0, world.tau_b**-0.5, graders),
        reliability=rng.gamma(world.alpha_tau, 1 / world.beta_tau, graders),
        effort=rng.beta(world.alpha_e, world.beta_e, graders),
    )


def peer_review(
    classes: Classes,
    reviews: int,
    peer_graded: int | None = None,
    method: str = DEFAULT_ALLOCATOR,
    quality: np.ndarray | None = None,
) -> Reviews:
    """`reviews` peer grades in each class, spread evenly over its first `peer_graded` submissions (or all).

    `quality`, shaped (classes, students), is for the snake draft. Without it the classes share one review
    graph, which loses nothing because their students are drawn afresh.
    """
    world, count = classes.world, len(classes.truth)
    work = classes.truth.shape[1] if peer_graded is None else peer_graded
    rankings = list(quality) if quality is not None and ALLOCATORS[method].uses_quality else [np.zeros(0)]
    graphs = np.stack([_graph(classes, reviews, work, method, ranking) for ranking in rankings], axis=1)
    grader, submission, turn = np.broadcast_to(graphs, (3, count, graphs.shape[2]))
    of_class = np.arange(count)[:, None]

    # Luck belongs to a submission's first, second, ... review, whoever gives it.
    shape, place = (turn.max() + 1, *classes.truth.shape), (turn, of_class, submission)
    noise = classes.random("noise").standard_normal(shape)[place]
    tries, strays, guess = (
        classes.random(name).random(shape)[place] for name in ("tries", "strays", "guess")
    )
    seen = classes.truth[of_class, submission] + classes.bias[of_class, grader]
    with_effort = seen + noise / np.sqrt(classes.reliability[of_class, grader])
    without = np.where(strays < world.epsilon, guess * world.top, world.mu_s + noise / np.sqrt(world.tau_l))
    score = np.where(tries < classes.effort[of_class, grader], with_effort, without)
    return Reviews(submission, grader, world.rounded(score))


def instructor_grades(classes: Classes, average: bool = False) -> np.ndarray:
    """The mark that an instructor would give each submission, (classes, submissions).

    Each comes from a newly drawn instructor, as in section 3.4.2, or from the `average` one of section 3.5.2.
    """
    world, rng, shape = classes.world, classes.random("instructor"), classes.truth.shape
    noise = rng.standard_normal(shape)
    if average:
        return world.rounded(classes.truth + noise * np.sqrt(world.beta_tau_staff / world.alpha_tau_staff))
    reliability = rng.gamma(world.alpha_tau_staff, 1 / world.beta_tau_staff, shape)
    bias = rng.normal(0, world.tau_b_staff**-0.5, shape)
    return world.rounded(classes.truth + bias + noise / np.sqrt(reliability))


def _graph(classes: Classes, reviews: int, work: int, method: str, quality: np.ndarray) -> np.ndarray:
    """Three rows: each review's grader, its submission, and its turn among that submission's reviews."""
    students = classes.bias.shape[1]
    pool = Pool(
        authors={place: (place,) for place in range(work)},
        reviewers=range(students),
        reviews=-(-reviews // students),
        quality=dict(enumerate(quality.tolist())),
    )
    pairs = classes.random("graph").permutation(allocate(pool, method, seed=classes.seed).add)
    grader, submission = pairs[np.argsort(pairs[:, 1], kind="stable")].T
    turn = np.arange(len(pairs)) - np.searchsorted(submission, submission)
    # Where the students cannot share the reviews equally, the most reviewed work gives up the surplus.
    kept = np.sort(np.argsort(turn, kind="stable")[:reviews])
    return np.stack([grader, submission, turn])[:, kept]
