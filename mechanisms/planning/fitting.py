"""Fitting a batch of simulated classes with PG_Z's own sampler.

With fixed hyperparameters the classes are independent, so they are laid side by side as one course and each
sweep serves them all.
"""

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.models.pgz import INFERENCE
from mechanisms.models.published.sampler import add
from mechanisms.planning.classes import Classes, Reviews
from mechanisms.planning.scores import GaussianForecasts
from mechanisms.progress import Progress, ignore_progress

WARMUP, DRAWS = 25, 200
_REVIEWS_AT_ONCE = 12_000  # Up to here the arrays stay in cache.


def fit_classes(
    classes: Classes,
    reviews: Reviews,
    staff: np.ndarray | None = None,
    draws: int = DRAWS,
    progress: Progress = ignore_progress,
) -> GaussianForecasts:
    """The posterior mean and variance of every true grade, (classes, submissions).

    `staff` has that shape too: the marks of each class's one instructor, and NaN elsewhere.
    A submission with neither reviews nor a mark gets the prior.
    """
    staff = np.full(classes.truth.shape, np.nan) if staff is None else staff
    batches = min(-(-reviews.score.size // _REVIEWS_AT_ONCE), len(staff))
    moments = []
    for place, batch in enumerate(np.array_split(np.arange(len(staff)), batches)):
        progress(place / batches)
        seed = int(classes.random(f"fit {place}").integers(2**63))
        moments.append(_moments(classes, _side_by_side(classes, reviews, staff, batch), seed, draws))
    progress(1.0)
    return GaussianForecasts(*np.concatenate(moments, axis=1).reshape(2, *staff.shape))


def regrade_least_certain(
    forecasts: GaussianForecasts,
    marks: np.ndarray,
    count: int,
    staff: np.ndarray | None = None,
    among: int | None = None,
) -> np.ndarray:
    """`staff` for `fit_classes`, with `marks` revealed for `count` more submissions of each class.

    They are those of highest variance that have no mark yet, `among` its first so many (section 3.5.2).
    """
    staff = np.full(marks.shape, np.nan) if staff is None else staff.copy()
    doubt = np.where(np.isnan(staff), forecasts.variance, -np.inf)[:, :among]
    chosen = np.arange(len(marks))[:, None], np.argsort(-doubt, axis=1)[:, :count]
    staff[chosen] = marks[chosen]
    return staff


def _side_by_side(classes: Classes, reviews: Reviews, staff: np.ndarray, batch: np.ndarray) -> Classroom:
    submissions, students = classes.truth.shape[1], classes.bias.shape[1]
    place = np.arange(len(batch))[:, None]
    score, marks = reviews.score[batch], staff[batch].ravel()
    given, marked = ~np.isnan(score), np.flatnonzero(~np.isnan(marks))
    return Classroom(
        assignments=np.array(["simulated"], dtype=object),
        low=np.zeros(1),
        high=np.full(1, float(classes.world.top)),
        graders=np.arange(len(batch) * students),
        authors=np.arange(len(marks)),
        assignment_of=np.zeros(len(marks), dtype=int),
        review_submission=(reviews.submission[batch] + submissions * place)[given],
        review_grader=(reviews.grader[batch] + students * place)[given],
        review_score=score[given],
        staff_submission=marked,
        staff_member=marked // submissions,
        staff_score=marks[marked],
    )


def _moments(classes: Classes, classroom: Classroom, seed: int, draws: int) -> np.ndarray:
    """Averages each grade's conditional normal and not its draws, which needs far fewer sweeps."""
    sampler = INFERENCE.start(classroom, classes.world.priors, seed, chains=1)
    prior_precision, prior_mean = sampler.grades.tau.value, sampler.grades.mu
    first, second = np.zeros((2, 1, len(classroom.authors)))
    for sweep in range(WARMUP + draws):
        sampler.sweep()
        if sweep >= WARMUP:
            precision, pull = add([panel.evidence(panel.weights()) for panel in sampler.panels])
            variance = 1 / (precision + prior_precision)
            mean = (pull + prior_precision * prior_mean) * variance
            first += mean / draws
            second += (mean * mean + variance) / draws
    top = classes.world.top
    return np.concatenate([top * first, top**2 * (second - first**2)])
