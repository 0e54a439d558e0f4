"""The hyperparameters of PG1, fixed by the caller or learnt from the class by the method of moments."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.metagrading.grouping import Grouping
from mechanisms.metagrading.reports import TOP, Reports
from mechanisms.models.published.priors import unit_priors

DISSERTATION = {"mu_s": 7.0, "tau_s": 1 / 2.1, "alpha_tau": 10 / 1.05, "beta_tau": 10.0, "tau_b": 1.0}

_POWER_OF_THE_SCALE = {"mu_s": 1, "tau_s": -2, "alpha_tau": 0, "beta_tau": 2, "tau_b": -2}
_SMALLEST_VARIANCE = 0.05
_PAIRS_OF_DOUBT = 10  # the weight of an even split of the variance, which steadies a tiny class


@dataclass(frozen=True)
class Prior:
    mean: np.ndarray  # of the grades, per assignment
    grade_variance: float
    bias_variance: float
    noise_variance: float
    shape: float  # of the gamma distribution of reliabilities


def priors_out_of_ten(priors: Mapping[str, float] | None, classroom: Classroom) -> dict[str, float]:
    """A user's priors, checked and carried from the course's scale to that of the mechanisms."""
    unit = unit_priors(priors, classroom)
    return {name: unit[name] * TOP**power for name, power in _POWER_OF_THE_SCALE.items() if name in unit}


def prior_for(reports: Reports, fixed: Mapping[str, float]) -> Prior:
    if fixed:
        given = {**DISSERTATION, **fixed}
        return Prior(
            mean=np.full(reports.by_assignment.size, given["mu_s"]),
            grade_variance=1 / given["tau_s"],
            bias_variance=1 / given["tau_b"],
            noise_variance=given["beta_tau"] / given["alpha_tau"],
            shape=given["alpha_tau"],
        )
    return learn_prior(reports, np.ones(len(reports.score)))


def learn_prior(reports: Reports, weight: np.ndarray) -> Prior:
    """Reviews of one submission share its grade, reviews by one grader share a bias; the rest is noise."""
    mean = weighted_mean(reports.by_assignment, reports.score, weight)
    deviation = reports.score - reports.by_assignment.spread(mean)
    total = float(np.average(deviation**2, weights=weight))

    def shared(within: Grouping) -> float:
        weighted = weight * deviation
        products = np.sum(within.sum(weighted) ** 2) - np.sum(weighted**2)
        pairs = np.sum(within.sum(weight) ** 2) - np.sum(weight**2)
        covariance = (products + _PAIRS_OF_DOUBT * total / 3) / (pairs + _PAIRS_OF_DOUBT)
        return max(float(covariance), total / 50, _SMALLEST_VARIANCE)

    grades, biases = shared(reports.by_submission), shared(reports.by_grader)
    within = reports.score - reports.by_submission.spread(
        weighted_mean(reports.by_submission, reports.score, weight)
    )
    # Disagreement about one submission measures bias and noise together, free of the grades' own variance.
    own_share = weight / reports.by_submission.spread(reports.by_submission.sum(weight))
    disagreement = (np.sum(weight * within**2) + total / 2) / (np.sum(weight * (1 - own_share)) + 1)
    biases = max(min(biases, 0.9 * disagreement), _SMALLEST_VARIANCE)
    noise = max(disagreement - biases, _SMALLEST_VARIANCE)
    return Prior(mean, grades, biases, noise, DISSERTATION["alpha_tau"])


def weighted_mean(within: Grouping, values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return within.sum(weight * values) / np.maximum(within.sum(weight), 1e-300)
