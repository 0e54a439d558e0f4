"""For each review, the best estimate of the work's grade that does not use that review."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mechanisms.metagrading.grouping import Grouping
from mechanisms.metagrading.priors import learn_prior, weighted_mean
from mechanisms.metagrading.reports import TOP, Reports

USUAL_VARIANCE = 2.0
"""Of grades within an assignment, until staff grades show otherwise: a standard deviation of 14%."""

STAFF_VARIANCE = 1.0
"""Of a staff grade about what the peers, taken together, can see in the work."""

_REPORTED_SHARE = 0.95  # of the true variance: the ends of the scale squeeze even truthful reports
_ROUNDS = 3
_NOISE_PRIOR_REVIEWS = 12
_OUTLIER_SDS = 3.5
_COURSE_OFFSET_VARIANCE, _ASSIGNMENT_OFFSET_VARIANCE = 1.0, 0.3
_HANDFUL = 5


@dataclass(frozen=True)
class Reference:
    # Per review.
    grade: np.ndarray
    variance: np.ndarray
    centre: np.ndarray  # the mean grade of the review's assignment

    variation: np.ndarray  # per grader: an upper bound on the variance of their scores

    grade_variance: float
    expected_variance: float  # of grades, going by the priors or the staff and not by the reviews
    bias_variance: float
    noise_variance: float


def reference_for(reports: Reports, fixed: Mapping[str, float]) -> Reference:
    """Staff's grade if there is one; else the other reviews, pooled by PG1 and moved to the staff's level.

    Reviewers whose scores hardly vary carry next to no weight, so a bloc of them cannot set the reference.
    """
    graders, submissions, assignments = reports.by_grader, reports.by_submission, reports.by_assignment
    expected_variance = _REPORTED_SHARE / fixed["tau_s"] if "tau_s" in fixed else _staff_variance(reports)
    least_variance = max(expected_variance / 4, 0.01)
    variation = _most_variation(reports)
    voice = graders.spread(np.clip(variation / least_variance, 1e-2, 1) ** 3)
    prior = learn_prior(reports, voice)
    grade_variance = max(prior.grade_variance, least_variance)
    bias_variance = 1 / fixed["tau_b"] if "tau_b" in fixed else prior.bias_variance
    centre = assignments.spread(prior.mean)

    deviation = reports.score - centre
    grade = np.zeros(len(deviation))
    variance = np.full(len(deviation), grade_variance)
    for _ in range(_ROUNDS):
        surprise = deviation - grade
        trust = 1 / (prior.noise_variance + variance)
        bias = graders.spread(graders.sum(trust * surprise) / (graders.sum(trust) + 1 / bias_variance))
        limit = _OUTLIER_SDS / np.sqrt(trust)
        trusted = grade + np.clip(surprise - bias, -limit, limit)
        excess = graders.sum((surprise - bias) ** 2 - variance).clip(0)
        noise = (excess + _NOISE_PRIOR_REVIEWS * prior.noise_variance) / (
            graders.counts + _NOISE_PRIOR_REVIEWS
        )
        bias_doubt = 1 / (graders.counts / noise + 1 / bias_variance)
        weight = voice / graders.spread(noise + bias_doubt)
        variance = 1 / (1 / grade_variance + submissions.others(weight))
        grade = variance * submissions.others(weight * trusted)

    if len(reports.checked):
        crowd = submissions.spread(
            submissions.sum(weight * trusted) / (1 / grade_variance + submissions.sum(weight))
        )
        centre = centre + assignments.spread(_staff_offsets(reports, centre + crowd))
    return Reference(
        grade=reports.with_staff(np.clip(centre + grade, 0, TOP)),
        variance=reports.with_staff(variance, 0),
        centre=centre,
        variation=variation,
        grade_variance=grade_variance,
        expected_variance=expected_variance,
        bias_variance=bias_variance,
        noise_variance=prior.noise_variance,
    )


def _most_variation(reports: Reports) -> np.ndarray:
    """A 95% upper bound on the variance of each grader's scores, and no more than four times the class's."""
    graders = reports.by_grader
    deviation = reports.by_assignment.centred(reports.score)
    squares = np.minimum(*(graders.sum(graders.centred(x) ** 2) for x in (reports.score, deviation)))
    freedom = np.maximum(graders.counts - 1, 1)
    # Wilson and Hilferty's approximation to the 5% point of chi-squared.
    quantile = freedom * (1 - 2 / (9 * freedom) - 1.645 * np.sqrt(2 / (9 * freedom))) ** 3
    # A few equal scores on a coarse scale prove little, so half a point's deviation is taken as given.
    own = (squares + 0.25) / quantile
    return np.minimum(own, (4 * np.sum(deviation**2) + 1) / len(deviation))


def _staff_variance(reports: Reports) -> float:
    if reports.staff is None or not len(reports.checked):
        return USUAL_VARIANCE
    graded = ~np.isnan(reports.staff)
    assignments = Grouping.by(reports.assignment_of[graded])
    squares = np.sum(assignments.centred(reports.staff[graded]) ** 2)
    return float(squares + 2 * USUAL_VARIANCE) / (graded.sum() - assignments.size + 2)


def _staff_offsets(reports: Reports, crowd: np.ndarray) -> np.ndarray:
    """How far staff sit above the crowd in each assignment: a course's offset plus the assignment's own."""
    checked = reports.checked
    assignments = Grouping(reports.by_assignment.index[checked], reports.by_assignment.size)
    share = 1 / reports.by_submission.sizes[checked]
    gap = weighted_mean(assignments, reports.staff_score - crowd[checked], share)
    precision = assignments.sum(share) / STAFF_VARIANCE
    weight = precision / (1 + precision * _ASSIGNMENT_OFFSET_VARIANCE)
    course = np.sum(weight * gap) / (np.sum(weight) + 1 / _COURSE_OFFSET_VARIANCE)
    # Staff look at the odd cases first, so a handful of checks says little about the rest.
    trust = 1 / (1 + (_HANDFUL / share.sum()) ** 2)
    return trust * (course + weight * _ASSIGNMENT_OFFSET_VARIANCE * (gap - course))
