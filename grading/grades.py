"""Each student's two grades for an assignment: what the evidence says now, and what stands."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from grading.deadlines import Deadlines
from grading.models import Assignment, GradeKind, GradeStatus, Review, ReviewState, Role
from grading.reviewers import qualities
from grading.supervision import Supervision
from mechanisms.metagrading import reviewing_grade

REVIEWING_SCALE = (0.0, 100.0)
SUBMISSION, REVIEWING = GradeKind.SUBMISSION.value, GradeKind.REVIEWING.value

Key = tuple[int, str]
"""A member and a kind of grade."""


class Mark(NamedTuple):
    status: str
    points: float | None = None


MISSING, EXCUSED, PENDING = (
    Mark(status.value) for status in (GradeStatus.MISSING, GradeStatus.EXCUSED, GradeStatus.PENDING)
)


@dataclass(frozen=True)
class Standing:
    """A grade as its student sees it."""

    status: str
    points: float | None
    since: datetime
    is_override: bool


def scale_of(assignment: Assignment, kind: str) -> tuple[float, float]:
    return assignment.scale if kind == SUBMISSION else REVIEWING_SCALE


def marks(rows: Any) -> dict[Key, Mark]:
    """The grades or overrides in a queryset."""
    return {
        (member, kind): Mark(*mark)
        for member, kind, *mark in rows.values_list("member", "kind", "status", "points")
    }


def standing_grades(assignment: Assignment, member_ids: Iterable[int] | None = None) -> dict[Key, Standing]:
    """Released grades, with overrides winning. Nothing before release."""
    if assignment.released_at is None:
        return {}
    whose = {} if member_ids is None else {"member__in": list(member_ids)}
    standing = {}
    for rows, date, is_override in (
        (assignment.grades, "released_at", False),
        (assignment.overrides, "set_at", True),
    ):
        for member, kind, status, points, since in rows.filter(**whose).values_list(
            "member", "kind", "status", "points", date
        ):
            standing[member, kind] = Standing(status, points, max(since, assignment.released_at), is_override)
    return standing


class Proposal:
    """The grades that releasing now would give, before overrides."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.supervision = Supervision(assignment)
        self._deadlines = Deadlines(assignment)
        self._reviews = Review.objects.filter(submission__assignment=assignment)
        self._submission_of = dict(assignment.authorships.values_list("member", "submission"))
        self._completion = self._reviews.completion()
        self._quality = qualities(assignment.course)
        students = assignment.course.members.filter(role=Role.STUDENT, is_active=True).order_by(
            "name", "identifier"
        )
        self._teams: dict[int, list[int]] = {}
        if assignment.is_group_work:
            groups = defaultdict(list)
            for pk, group in students.exclude(group="").values_list("pk", "group"):
                groups[group].append(pk)
                self._teams[pk] = groups[group]
        self.students = {
            pk: name or identifier
            for pk, name, identifier in students.values_list("pk", "name", "identifier")
        }

    @cached_property
    def marks(self) -> dict[Key, Mark]:
        estimates = self.supervision.table["grade"].dropna().round(2).to_dict()
        counts = np.array([self._completion.get(pk, (0, 0)) for pk in self.students]).reshape(-1, 2)
        earned = (
            reviewing_grade([self._quality.get(pk, 0) for pk in self.students], *counts.T).round(1).tolist()
        )
        unfinished = self._reviews.filter(
            state__in=[ReviewState.ASSIGNED, ReviewState.STARTED], reopened_until__gt=self._deadlines.now
        )
        reopened = set(unfinished.values_list("reviewer", flat=True))
        graded, deadlines = GradeStatus.GRADED.value, self._deadlines
        low, high = self.assignment.scale
        result = {}
        for pk, (done, due), points in zip(self.students, counts.tolist(), earned, strict=True):
            submission = self._submission_of.get(pk)
            if submission is None:
                work = PENDING if deadlines.takes_work(self._teams.get(pk, [pk]), is_first=True) else MISSING
            else:
                work = (
                    Mark(graded, min(max(estimates[submission], low), high))
                    if submission in estimates
                    else PENDING
                )
            if not due:
                reviewing = work if submission is None else EXCUSED
            elif (done and pk not in self._quality) or (
                done < due and (pk in reopened or deadlines.is_open(deadlines.review(pk)))
            ):
                reviewing = PENDING
            else:
                reviewing = Mark(graded, points)
            result[pk, SUBMISSION], result[pk, REVIEWING] = work, reviewing
        return result

    def basis(self, key: Key) -> dict[str, Any]:
        """The figures behind a grade: enough to explain it, and to work it out again."""
        member, kind = key
        if self.marks[key].status != GradeStatus.GRADED:
            return {}
        if kind == REVIEWING:
            done, due = self._completion[member]
            course = self.assignment.course
            method = {"mechanism": course.mechanism, "bias_correction": course.bias_correction}
            return {"completed": done, "assigned": due, "quality": self._quality.get(member), **method}
        return self._submission_bases[self._submission_of[member]]

    @cached_property
    def _submission_bases(self) -> dict[int, dict[str, Any]]:
        supervision, estimate = self.supervision, self.supervision.estimate
        scores = defaultdict(list)
        for submission, score in self._reviews.counted().order_by("score").values_list("submission", "score"):
            scores[submission].append(score)
        table = supervision.table.dropna(subset="grade").join(supervision.leniency).fillna({"leniency": 0})
        estimated = table[~table["staff_graded"]]
        leniency = estimated["leniency"] - estimated["leniency"].mean()
        common = {
            "model": self.assignment.model,
            "seed": estimate and estimate.seed,
            "inputs_revision": estimate and estimate.inputs_revision,
            "checks": supervision.checks,
            "class_shift": float((estimated["grade"] - estimated["peer_mean"]).mean())
            if len(estimated)
            else 0.0,
        }
        return {
            pk: {
                "submission": pk,
                "scores": scores[pk],
                "staff_graded": row["staff_graded"],
                "low": row["low"],
                "high": row["high"],
            }
            | common
            | {"leniency": float(leniency.get(pk, 0))}
            for pk, row in table.to_dict("index").items()
        }
