"""A fixed budget's allocations, compared as in the dissertation's section 3.6."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mechanisms.planning.allocations import BudgetAllocation
from mechanisms.planning.classes import Classes, instructor_grades, peer_review
from mechanisms.planning.distributions import resampled_summary
from mechanisms.planning.fitting import DRAWS, fit_classes, regrade_least_certain
from mechanisms.planning.instructor import one_instructor
from mechanisms.planning.scores import SCORES, GaussianForecasts, Score
from mechanisms.progress import Progress, ignore_progress, part_of

_RESAMPLES = 200


def carry_out(
    classes: Classes, allocation: BudgetAllocation, draws: int = DRAWS, progress: Progress = ignore_progress
) -> GaussianForecasts:
    """Peers review and are fitted, the average instructor regrades the least certain, and all is refitted.

    Only each class's first `peer_graded` submissions take part; the others keep the prior.
    """
    reviews = peer_review(classes, allocation.peer_reviews, allocation.peer_graded)
    forecasts = fit_classes(classes, reviews, draws=draws, progress=part_of(progress, 0, 2))
    if not allocation.regraded:
        return forecasts
    marks = instructor_grades(classes, average=True)
    staff = regrade_least_certain(forecasts, marks, allocation.regraded, among=allocation.peer_graded)
    return fit_classes(classes, reviews, staff, draws, part_of(progress, 1, 2))


def instructor_scores(classes: Classes, score: Score) -> dict[str, np.ndarray]:
    """One instructor's scores, (classes, submissions), in two readings.

    `expected` averages each over the instructor's luck, as the dissertation does. `realised` scores one
    drawn mark, which is how the peers are scored.
    """
    instructor = one_instructor(classes.world)
    return {
        "expected": instructor.expected_scores(score, classes.truth),
        "realised": score.of(instructor.forecasts(instructor_grades(classes)), classes.truth),
    }


def compare_allocations(
    classes: Classes,
    allocations: Sequence[BudgetAllocation],
    draws: int = DRAWS,
    progress: Progress = ignore_progress,
) -> pd.DataFrame:
    """Figure 3.6: a row for each allocation, `score`, reading of the `instructor`, and `statistic`.

    `value` is the mean or the fifth percentile of the mixture, and `se` its bootstrap error over classes.
    `peer_part` and `instructor_part` are the same statistic of the two components.
    """
    count = len(classes.truth)
    resamples = classes.random("bootstrap").integers(count, size=(_RESAMPLES, count))
    alone = {score.name: instructor_scores(classes, score) for score in SCORES}
    rows = []
    for place, allocation in enumerate(allocations):
        size = allocation.peer_graded
        forecasts = (
            carry_out(classes, allocation, draws, part_of(progress, place, len(allocations)))
            if size
            else None
        )
        for score in SCORES:
            peers = score.of(forecasts, classes.truth)[:, :size] if forecasts else np.zeros((count, 0))
            for reading, instructor in alone[score.name].items():
                names = {"score": score.name, "instructor": reading}
                design = vars(allocation) | {"peers_per_submission": allocation.peers_per_submission}
                rows += [
                    design | names | row for row in _statistics(allocation, peers, instructor, resamples)
                ]
    progress(1.0)
    return pd.DataFrame(rows)


def _statistics(
    allocation: BudgetAllocation, peers: np.ndarray, instructor: np.ndarray, resamples: np.ndarray
) -> list[dict[str, object]]:
    parts = (allocation.peer_graded, peers), (allocation.staff_only, instructor)
    whole = resampled_summary(parts, [0.05], resamples)
    columns = {
        "statistic": ["mean", "fifth percentile"],
        "value": whole[0],
        "se": whole[1:].std(axis=0),
        "peer_part": resampled_summary(parts[:1], [0.05], resamples[:0])[0],
        "instructor_part": resampled_summary([(1, instructor)], [0.05], resamples[:0])[0],
    }
    return pd.DataFrame(columns).to_dict("records")
