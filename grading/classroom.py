"""A course's stored scores, as the mathematics takes them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Min

from grading.models import Assignment, Check, Review, Submission
from mechanisms.classroom import Classroom, Scale, prepare

Name = tuple[str, str]
"""A submission's assignment and author."""


@dataclass(frozen=True)
class CourseScores:
    """Assignments go by their ids, which are in order of time, and people by their identifiers."""

    reviews: pd.DataFrame
    staff: pd.DataFrame
    scales: dict[str, Scale]
    submission_ids: dict[Name, int]

    @classmethod
    def of(cls, assignments: Iterable[Assignment]) -> "CourseScores":
        scales = {str(assignment.pk): assignment.scale for assignment in assignments}
        submissions = Submission.objects.filter(assignment__in=list(map(int, scales)))
        authors = submissions.annotate(author=Min("authors__identifier")).values_list(
            "pk", "assignment", "author"
        )
        names = {pk: (str(assignment), author or f"(sample {pk})") for pk, assignment, author in authors}

        def stored(scorings: Any, scorer: str) -> list[tuple[Any, ...]]:
            rows = scorings.filter(submission__in=submissions).values_list(
                "submission", scorer, "score", "criterion_scores"
            )
            # After a change of rubric, the criteria as first given no longer add up to the total.
            return [
                (names[submission], who, total, parts if abs(sum(parts.values()) - total) < 1e-10 else {})
                for submission, who, total, parts in rows
                if submission in names
            ]

        reviews = stored(Review.objects.counted(), "reviewer__identifier")
        criteria = _common_criteria(reviews)
        unreviewed: list[tuple[Any, ...]] = [
            (name, "", np.nan, {}) for name in set(names.values()) - {review[0] for review in reviews}
        ]
        return cls(
            reviews=_table(reviews + unreviewed, "grader", criteria),
            staff=_table(stored(Check.objects.all(), "marker"), "staff", criteria),
            scales=scales,
            submission_ids={name: pk for pk, name in names.items()},
        )

    def prepare(self) -> Classroom:
        return prepare(self.reviews, self.staff if len(self.staff) else None, self.scales)

    def ids_of(self, classroom: Classroom) -> np.ndarray:
        """The submission behind each of the classroom's rows."""
        names = zip(classroom.assignments[classroom.assignment_of], classroom.authors, strict=True)
        return np.array([self.submission_ids[name] for name in names], dtype="<i8")


def _common_criteria(reviews: list[tuple[Any, ...]]) -> dict[str, frozenset[str]]:
    """The criteria of each assignment whose reviews all score the same ones."""
    seen: dict[str, set[frozenset[str]]] = {}
    for (assignment, _), _, _, by_criterion in reviews:
        seen.setdefault(assignment, set()).add(frozenset(by_criterion))
    return {assignment: sets.pop() for assignment, sets in seen.items() if len(sets) == 1 and all(sets)}


def _table(
    scorings: list[tuple[Any, ...]], scorer_column: str, criteria: dict[str, frozenset[str]]
) -> pd.DataFrame:
    rows = [
        (*name, scorer, score, criterion)
        for name, scorer, total, by_criterion in scorings
        for criterion, score in (
            by_criterion if by_criterion.keys() == criteria.get(name[0]) else {"": total}
        ).items()
    ]
    return pd.DataFrame(rows, columns=["assignment", "author", scorer_column, "score", "criterion"])
