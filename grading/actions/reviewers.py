"""How a course grades its reviewers."""

from typing import Any

import pandas as pd

from grading import access
from grading.actions.base import acting, apply, changing, log
from grading.classroom import CourseScores
from grading.jobs import runner
from grading.models import Course, Job, Member, ReviewerScore
from mechanisms.errors import InputError
from mechanisms.metagrading import metagrade_classroom


def preview_mechanism(actor: Member, course: Course, mechanism: str, bias_correction: bool) -> Job:
    """Works out what the choice would give, and changes no grade."""
    with acting(actor, course, access.INSTRUCTORS):
        choice = {"mechanism": mechanism, "bias_correction": bias_correction}
        return runner.request("metagrade-preview", course.pk, course, arguments=choice)


def choose_mechanism(actor: Member, course: Course, mechanism: str, bias_correction: bool) -> Course:
    """Refuses one that the course's reviews cannot support. Released grades stay as they are."""
    access.require(actor, course, access.INSTRUCTORS)
    scores = CourseScores.of(course.assignments.all())
    if scores.submission_ids:
        metagrade_classroom(scores.prepare(), mechanism, bias_correction)
    with acting(actor, course, access.INSTRUCTORS):
        apply(course, {"mechanism": mechanism, "bias_correction": bias_correction})
        log(actor, "mechanism chosen", course, mechanism=mechanism, bias_correction=bias_correction)
        course.jobs.filter(kind="metagrade-preview").delete()
        runner.request("metagrade", course.pk, course)
    return course


def override_quality(actor: Member, reviewer: Member, quality: float | None) -> Member:
    """Replaces the reviewer's meta-grade for the term, or with None gives it back to the mechanism."""
    with acting(actor, reviewer, access.INSTRUCTORS):
        if quality is not None and not 0 <= quality <= 100:
            raise InputError("Quality runs from 0 to 100.")
        reviewer.quality_override = quality
        reviewer.save(update_fields=["quality_override"])
        log(actor, "quality overridden", reviewer.course, member_id=reviewer.pk, quality=quality)
    return reviewer


def store_reviewer_scores(run: runner.Run, course: Course, table: pd.DataFrame) -> None:
    members = dict(course.members.values_list("identifier", "pk"))
    rows: list[dict[str, Any]] = [row for row in table.to_dict("records") if row["grader"] in members]
    scores = [ReviewerScore(member_id=members[row.pop("grader")], **row) for row in rows]
    with changing(course):
        if not run.held().exists():
            raise runner.Superseded
        ReviewerScore.objects.filter(member__course=course).delete()
        ReviewerScore.objects.bulk_create(scores, batch_size=2000)
