"""The jobs that grade a course's reviewers, over the whole term."""

from typing import Any

import pandas as pd

from grading.actions.reviewers import store_reviewer_scores
from grading.classroom import CourseScores
from grading.jobs.computing import compute
from grading.jobs.runner import Run
from grading.models import Course
from mechanisms.metagrading import metagrade_classroom


def grade_reviewers(run: Run) -> None:
    course = Course.objects.get(pk=run.subject)
    store_reviewer_scores(run, course, _table(run, course, course.mechanism, course.bias_correction))


def preview(run: Run) -> dict[str, Any]:
    table = _table(run, Course.objects.get(pk=run.subject), **run.job.arguments)
    return {**run.job.arguments, "meta_grades": dict(zip(table["grader"], table["meta_grade"], strict=True))}


def _table(run: Run, course: Course, mechanism: str, bias_correction: bool) -> pd.DataFrame:
    scores = CourseScores.of(course.assignments.all())
    if not scores.submission_ids:
        return pd.DataFrame(columns=["grader", "meta_grade"])
    return compute(metagrade_classroom, scores.prepare(), mechanism, bias_correction, progress=run.progress)
