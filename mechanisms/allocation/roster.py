"""Allocation for a roster in which every student has one submission, refusing rules that cannot be met."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from numbers import Integral

import numpy as np
import pandas as pd

from mechanisms.allocation.allocating import complete
from mechanisms.allocation.graph import Graph
from mechanisms.allocation.levelling import level
from mechanisms.allocation.methods import ALLOCATORS, DEFAULT_ALLOCATOR
from mechanisms.allocation.pool import Pool
from mechanisms.allocation.trading import seat
from mechanisms.classroom.sheet import Names, as_text, counted, quoted
from mechanisms.errors import InputError

MAX_PAIRS = 3_000_000
MAX_TRIAL_PAIRS = 200_000


def assign_reviewers(
    roster: pd.DataFrame,
    reviews: int = 4,
    method: str = DEFAULT_ALLOCATOR,
    seed: int = 0,
    conflicts: Iterable[tuple[object, object]] = (),
) -> pd.DataFrame:
    """Who reviews whom, as the columns grader and author. Everyone gives and gets `reviews` reviews.

    `roster` has the column student, and perhaps group and quality. Teammates, and the two students of a
    conflict, never review each other. Any notices are in the result's `attrs["notices"]`.
    """
    if isinstance(reviews, bool) or not isinstance(reviews, Integral) or reviews < 1:
        raise InputError(f"The number of reviews must be a whole number, 1 or more, not {reviews!r}.")
    students, names, pool = _read(roster, int(reviews), conflicts, ALLOCATORS[method].uses_quality)
    if len(names) * pool.reviews > MAX_PAIRS and pool.reviews < len(names):
        raise InputError(f"That would be more than {MAX_PAIRS:,} reviews in all, which is the limit.")
    graph = Graph(pool, (), seed)
    _refuse_the_plainly_impossible(graph, names)
    notices = complete(graph, method)
    if not _is_even(graph):
        crowded = max(graph.submissions, key=lambda submission: len(graph.readers[submission]))
        raise InputError(
            f"Not everyone can give and get {counted(pool.reviews, 'review')}: the groups and conflicts leave "
            f"some students so few others to review that {quoted(names[crowded])} would get "
            f"{len(graph.readers[crowded]):,}. {_remedy(pool, pool.reviews - 1)}"
        )
    authors = np.fromiter(chain.from_iterable(map(graph.work.__getitem__, graph.reviewers)), np.int64)
    graders = np.repeat(np.arange(len(names)), pool.reviews)
    authors = np.sort(authors.reshape(len(names), -1)).ravel()
    pairs = pd.DataFrame({"grader": students.take(graders), "author": students.take(authors)})
    pairs.attrs["notices"] = notices
    return pairs


def _read(
    roster: pd.DataFrame, reviews: int, conflicts: Iterable[tuple[object, object]], uses_quality: bool
) -> tuple[pd.Index, list[str], Pool]:
    """The students as given and as text, in the order of that text, and the pool of their places in it."""
    headers = list(roster.columns)
    if "student" not in headers:
        raise InputError("The roster has no 'student' column. It may also have 'group' and 'quality'.")
    if doubled := [column for column in ("student", "group", "quality") if headers.count(column) > 1]:
        raise InputError(f"The roster has more than one {doubled[0]!r} column.")
    student, group = Names.of(roster, "student"), Names.of(roster, "group")
    quality = _qualities(roster) if uses_quality and "quality" in headers else np.full(len(roster), np.nan)
    if (student.blank & ~group.blank).any():
        raise InputError("The roster has a row with a group but no student.")
    rows = pd.DataFrame({"student": student.codes, "group": group.codes, "quality": quality})
    rows = rows[~student.blank].drop_duplicates().sort_values("student")
    names = student.texts[rows["student"]].tolist()
    if (again := rows["student"].duplicated()).any():
        name = quoted(names[again.argmax()])
        raise InputError(f"The student {name} is listed twice, with a different group or quality.")
    if len(names) < 2:
        raise InputError(f"Peer review needs at least 2 students, and the roster has {len(names)}.")
    pool = Pool(
        authors={place: (place,) for place in range(len(names))},
        reviewers=range(len(names)),
        reviews=reviews,
        teams={place: team for place, team in enumerate(group.texts[rows["group"]].tolist()) if team},
        conflicts=[(_place(names, one), _place(names, other)) for one, other in conflicts],
        quality=rows["quality"].reset_index(drop=True).dropna().to_dict(),
    )
    return pd.Index(roster["student"].iloc[rows.index]), names, pool


def _qualities(roster: pd.DataFrame) -> np.ndarray:
    numbers = pd.to_numeric(roster["quality"], errors="coerce").to_numpy(float, na_value=np.nan)
    doubtful = roster["quality"][~np.isfinite(numbers)].dropna()
    if wrong := [value for value in doubtful if as_text(value)]:
        raise InputError(f"The quality {quoted(wrong[0])} is not a number.")
    return numbers


def _place(names: list[str], student: object) -> int:
    place = bisect_left(names, name := as_text(student))
    if names[place : place + 1] != [name]:
        raise InputError(f"A conflict names {quoted(name)}, who is not on the roster.")
    return place


def _refuse_the_plainly_impossible(graph: Graph, names: list[str]) -> None:
    pool, size = graph.pool, len(names)
    team, members = max(
        sorted(Counter(pool.teams.values()).items()), key=lambda item: item[1], default=("", 0)
    )
    if 2 * members > size:
        raise InputError(
            f"The group {quoted(team)} has {members:,} of the {size:,} students. Teammates never review each "
            f"other, so even loads need every group to have at most half of the class, {size // 2:,}. "
            "Split it, or leave the groups out if they are sections and not teams."
        )

    def choices(student: int) -> int:
        teamwork = graph.teamwork[student]
        return size - len(teamwork) - sum(other not in teamwork for other in graph.barred.get(student, ()))

    tightest = min(range(size), key=choices) if pool.teams or pool.conflicts else 0
    if (most := choices(tightest)) < pool.reviews:
        cause = (
            f"a class of {size:,} has only {counted(most, 'other student')} for each to review"
            if most == size - 1
            else f"without teammates and conflicts, {quoted(names[tightest])} may review only {counted(most, 'student')}"
        )
        raise InputError(
            f"Not everyone can give {counted(pool.reviews, 'review')}: {cause}. {_remedy(pool, most)}"
        )


def _is_even(graph: Graph) -> bool:
    return set(map(len, graph.readers.values())) == {graph.pool.reviews}


def _remedy(pool: Pool, at_most: int) -> str:
    """Whenever some number of reviews works, so does any smaller one (König), so bisection finds the most."""

    def fails(reviews: int) -> bool:
        graph = Graph(replace(pool, reviews=reviews), (), 0)
        seat(graph, ALLOCATORS[DEFAULT_ALLOCATOR].deal(graph))
        level(graph)
        return not _is_even(graph)

    if not (pool.teams or pool.conflicts):
        return f"Ask for at most {counted(at_most, 'review')} each."
    if most := bisect_left(
        range(1, min(at_most, MAX_TRIAL_PAIRS // len(pool.reviewers) + 1) + 1), True, key=fails
    ):
        return f"{counted(most, 'review')} each would work, or else make groups smaller or conflicts fewer."
    return "No number of reviews would work until groups are smaller or conflicts fewer."
