"""The job that refits a course."""

from typing import Any

import numpy as np

from grading.actions.estimates import store_estimates
from grading.classroom import CourseScores
from grading.jobs.computing import compute
from grading.jobs.runner import Run
from grading.models import Course, Estimate, Submission
from mechanisms.course_fit import fit_assignments

SEED = 0


def fit_course(run: Run) -> dict[str, Any]:
    """Fits all of a course's reviews together, once for each model that its assignments use."""
    # Read before the scores, so that a fit never claims to be newer than it is.
    course = Course.objects.get(pk=run.subject)
    assignments = list(course.assignments.all())
    scores = CourseScores.of(assignments)
    estimates: list[Estimate] = []
    findings: dict[str, Any] = {"reviewers": {}}
    if scores.submission_ids:
        classroom = scores.prepare()
        submission_ids = scores.ids_of(classroom)
        graded = Submission.objects.filter(assignment__course=course).graded().values_list("pk", flat=True)
        models = {str(assignment.pk): assignment.model for assignment in assignments}
        parts, findings = compute(
            fit_assignments,
            classroom,
            models,
            np.isin(submission_ids, list(graded)),
            seed=SEED,
            progress=run.progress,
        )
        estimates = [
            Estimate(
                assignment_id=int(name),
                inputs_revision=course.inputs_revision,
                model=models[name],
                seed=SEED,
                submission_ids=np.ascontiguousarray(submission_ids[part.rows]).tobytes(),
                leniency=part.leniency.astype("<f8").tobytes(),
                belief=part.belief.to_bytes(),
                graph=part.graph.to_bytes(),
                offset=part.offset,
                converged=part.converged,
                notices=list(part.notices),
            )
            for name, part in parts.items()
        ]
    store_estimates(course, course.inputs_revision, estimates)
    return findings
