"""Whether peer grades are as good as an instructor's, and how to spend a grading budget.

The dissertation's chapter 3, a batch of classes at a time:

    classes = simulate_classes(100, students=120)
    reviews = peer_review(classes, 4 * 120)
    forecasts = fit_classes(classes, reviews)
    staff = regrade_least_certain(forecasts, instructor_grades(classes, average=True), 24)
    forecasts = fit_classes(classes, reviews, staff)
    ScoreDistribution.averaged(SCORES["log"].of(forecasts, classes.truth)).quantile(0.25)
    chances_against_instructor(classes, forecasts, SCORES["log"])["second-order"]

`planner` answers an instructor's question on top of that, and `department` splits a term's hours.
"""

from mechanisms.planning.allocations import BudgetAllocation, budget_allocations, real_allocations
from mechanisms.planning.classes import Classes, Reviews, instructor_grades, peer_review, simulate_classes
from mechanisms.planning.comparing import carry_out, compare_allocations, instructor_scores
from mechanisms.planning.distributions import ScoreDistribution
from mechanisms.planning.dominance import CRITERIA, chances_against_instructor
from mechanisms.planning.fitting import fit_classes, regrade_least_certain
from mechanisms.planning.instructor import one_instructor
from mechanisms.planning.scores import SCORES, GaussianForecasts, log_score, squared_error
from mechanisms.planning.world import DISSERTATION, World

__all__ = [
    "CRITERIA",
    "DISSERTATION",
    "SCORES",
    "BudgetAllocation",
    "Classes",
    "GaussianForecasts",
    "Reviews",
    "ScoreDistribution",
    "World",
    "budget_allocations",
    "carry_out",
    "chances_against_instructor",
    "compare_allocations",
    "fit_classes",
    "instructor_grades",
    "instructor_scores",
    "log_score",
    "one_instructor",
    "peer_review",
    "real_allocations",
    "regrade_least_certain",
    "simulate_classes",
    "squared_error",
]
