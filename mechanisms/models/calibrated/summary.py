"""From the sampler's output to grades in points."""

import numpy as np

from mechanisms.models.averages import group_means
from mechanisms.models.base import Estimate, Posterior
from mechanisms.models.calibrated.design import Design, blocks
from mechanisms.models.calibrated.features import MEAN, OFFSET
from mechanisms.models.calibrated.link import Link, LinkPosterior
from mechanisms.models.calibrated.rising import PeerEstimates, nearest_rising_grades
from mechanisms.models.calibrated.sampler import MISFIT_SD, Averages
from mechanisms.models.sampling.chains import Run

_MOST_FACTORS = 200  # Bounds the belief's size. Earlier assignments' own factors then join the diagonal.


def summarise(design: Design, run: Run, averages: Averages, rng: np.random.Generator) -> Posterior:
    """This turns `run.draws["quality"]` into the draws of the grades in place, to spare memory."""
    quality, points = averages["quality"], design.points
    quality_variance = averages["quality_squared"] - quality**2
    linked = np.vecdot(design.features, averages["coefficients"][design.assignment_of])
    spreads = np.mean(run.draws["spreads"] ** 2, axis=(0, 1), dtype=float)
    peers = PeerEstimates(quality, quality_variance, *spreads[:MISFIT_SD])
    grade = nearest_rising_grades(design, peers, linked)

    misfit = averages["misfit"] * design.misfit_scale
    weights = 1 / (_variance_given_peers(design, peers) + averages["misfit"] * design.staff_scale)
    link = Link(design).posterior(design.staff_score[None], weights[None])
    factors, unshared = _factors(design, link)
    # The intervals are for a grade given as this course gives them: by one marker, or as a mean of several.
    marker_share = np.mean(1 / design.markers) if len(design.checked) else 1
    return Posterior(
        mean=design.origin + points * grade,
        own=points**2 * (quality_variance + misfit / 2 + unshared),
        factors=factors,
        staff_variance=points**2 * misfit / 2 * marker_share,
        draws=_grade_draws(design, run, grade - quality - linked, rng),
        reviewers=_reviewers(design, run),
        offsets=_offsets(design, grade, link),
        converged=run.converged,
        diagnostics=run.diagnostics,
        notices=run.notices,
    )


def _variance_given_peers(design: Design, peers: PeerEstimates) -> np.ndarray:
    """How well typical reviewers alone would know the quality of each staff-graded submission."""
    reviews = np.bincount(design.review_submission)[design.checked]
    return 1 / (1 / peers.quality_spread + reviews / (peers.noise_spread + peers.bias_spread / 2))


def _factors(design: Design, link: LinkPosterior) -> tuple[np.ndarray, np.ndarray]:
    """The link's uncertainty: factors in points, and the standardised variance that they leave out."""
    rows, width = design.features.shape
    folded = max(design.assignments - _MOST_FACTORS // width, 0)
    factors, unshared = np.zeros((rows, 1 + design.assignments - folded, width)), np.zeros(rows)
    for assignment, block in blocks(design.assignment_of):
        factors[block, 0] = design.features[block] @ link.course_root[0, assignment]
        own = design.features[block] @ link.own_root[0, assignment]
        if assignment < folded:
            unshared[block] = np.vecdot(own, own)
        else:
            factors[block, 1 + assignment - folded] = own
    factors *= design.points[:, None, None]
    return factors.reshape(rows, -1), unshared


def _grade_draws(design: Design, run: Run, shift: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The grade that all markers would give on average: quality, link and the half of the misfit that they
    share. Where staff have graded, their grade tells part of that half. Elsewhere `shift` centres the draws
    on the grade that is reported."""
    draws, checked = run.draws["quality"], design.checked
    shift[checked] = 0
    told = design.markers / (design.markers + 1)
    variance = design.misfit_scale / 2
    variance[checked] *= 1 - told
    sd, points, origin = (
        part.astype(np.float32)
        for part in (np.sqrt(variance), design.points, design.origin + design.points * shift)
    )
    features = design.features.astype(np.float32)
    for chain, coefficients, spreads in zip(
        draws, run.draws["coefficients"], run.draws["spreads"], strict=True
    ):
        for assignment, block in blocks(design.assignment_of):
            chain[:, block] += coefficients[:, assignment] @ features[block].T
        chain[:, checked] += told * (design.staff_score - chain[:, checked])
        chain += rng.standard_normal(chain.shape, dtype=np.float32) * spreads[:, [MISFIT_SD]] * sd
        chain *= points
        chain += origin
    return draws


def _reviewers(design: Design, run: Run) -> dict[str, Estimate]:
    """Reliability is per squared point or, where the scales differ, per squared width."""
    unit = design.unit if np.ptp(design.points) else design.points[0]
    return {
        "bias": Estimate.of_draws(run.draws["bias"]).times(design.unit),
        "reliability": Estimate.of_draws(run.draws["precision"]).times(unit**-2),
    }


def _offsets(design: Design, grade: np.ndarray, link: LinkPosterior) -> Estimate:
    rows = np.unique(design.review_submission)
    assignment_of, points = design.assignment_of[rows], design.points[rows]
    lead, _ = group_means(
        assignment_of, (design.features[rows, MEAN] - grade[rows]) * points, design.assignments
    )
    unit, _ = group_means(assignment_of, points, design.assignments)
    roots = np.hstack([link.course_root[0, :, OFFSET], link.own_root[0, :, OFFSET]])
    return Estimate.of_normal(lead, unit * np.linalg.norm(roots, axis=1))
