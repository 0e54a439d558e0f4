"""A whole course's fit, where each assignment may have a model of its own."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from mechanisms.belief import Belief
from mechanisms.classroom import Classroom
from mechanisms.estimate import fit_classroom
from mechanisms.fit import Fit
from mechanisms.planning.assumptions import CourseParameters
from mechanisms.progress import Progress, part_of
from mechanisms.selection import ReviewGraph


@dataclass(frozen=True)
class AssignmentFit:
    rows: np.ndarray
    leniency: np.ndarray
    """The mean bias of each row's reviewers, in points."""
    belief: Belief
    graph: ReviewGraph
    offset: dict[str, float] | None
    converged: bool
    notices: tuple[str, ...]


def fit_assignments(
    classroom: Classroom, models: Mapping[str, str], graded: np.ndarray, seed: int, progress: Progress
) -> tuple[dict[str, AssignmentFit], dict[str, Any]]:
    """Each assignment's part of its model's fit, and what was found about the course as a whole.

    That is the `reviewers` as the latest assignment's model sees them, and any `parameters` for the planner.
    Only the `graded` rows are in the parts. The rest, such as calibration samples, still inform the fit.
    """
    wanted = list(dict.fromkeys(models[name] for name in classroom.assignments))
    fits: dict[str, Fit] = {}
    for place, model in enumerate(wanted):
        fits[model] = fit_classroom(
            classroom, model, seed=seed, progress=part_of(progress, place, len(wanted))
        )
    parts = {
        str(name): _part(classroom, fits[models[name]], index, rows)
        for index, name in enumerate(classroom.assignments)
        if len(rows := np.flatnonzero(graded & (classroom.assignment_of == index)))
    }
    latest = fits[models[classroom.assignments[-1]]]
    table = latest.reviewers.astype(object).where(latest.reviewers.notna(), None)
    reviewers = {"model": latest.model, "bias_unit": latest.bias_unit, "columns": table.to_dict("list")}
    parameters = next(filter(None, (CourseParameters.of(classroom, fit) for fit in fits.values())), None)
    return parts, {"reviewers": reviewers, "parameters": parameters and asdict(parameters)}


def _part(classroom: Classroom, fit: Fit, index: int, rows: np.ndarray) -> AssignmentFit:
    to_points = 1 if fit.bias_unit == "points" else classroom.high[index] - classroom.low[index]
    biases = to_points * np.nan_to_num(fit.reviewers["bias"].to_numpy(float))[classroom.review_grader]
    leniency = np.bincount(
        classroom.review_submission, biases, len(classroom.authors)
    ) / classroom.review_counts().clip(1)
    offset = {name: float(fit.offsets[name].iloc[index]) for name in ("offset", "low", "high")}
    return AssignmentFit(
        rows=rows,
        leniency=leniency[rows],
        belief=fit.belief.rows(rows),
        graph=ReviewGraph.of(classroom, rows),
        offset=offset if np.isfinite(list(offset.values())).all() else None,
        converged=fit.converged,
        # The classroom's own notices count blanks, which here only stand for unreviewed work.
        notices=fit.notices[len(classroom.notices) :],
    )
