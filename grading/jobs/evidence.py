"""The job that tests the models on a course's own staff grades."""

from typing import Any

from grading.classroom import CourseScores
from grading.jobs.computing import compute
from grading.jobs.runner import Run
from grading.models import Assignment
from grading.records import records
from mechanisms.errors import InputError
from mechanisms.evidence import ENOUGH_CHECKS, cross_validate, replay
from mechanisms.progress import part_of


def gather_evidence(run: Run) -> dict[str, Any] | None:
    """Compares all models over the course, and replays it with this assignment's model and rule."""
    assignment = Assignment.objects.filter(pk=run.subject).first()
    if assignment is None:
        return None
    scores = CourseScores.of(assignment.course.assignments.all())
    if scores.staff.empty:
        raise InputError("The models are judged against staff grades, and there are none yet.")
    classroom = scores.prepare()
    models = compute(cross_validate, classroom, progress=part_of(run.progress, 0, 2))
    checks = int(models["checked"].max())
    evidence = {"checks": checks, "models": records(models), "replay": [], **models.attrs}
    if checks >= ENOUGH_CHECKS:
        settings = {
            "model": assignment.model,
            "rule": assignment.rule,
            "random_share": assignment.random_share,
        }
        steps = compute(replay, classroom, progress=part_of(run.progress, 1, 2), **settings)
        evidence |= {
            "replay": records(steps),
            "notices": list(dict.fromkeys(evidence["notices"] + steps.attrs["notices"])),
        }
    return evidence
