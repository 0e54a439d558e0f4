"""From peer reviews and staff grades to a table of the reviewers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mechanisms.classroom import Classroom, Scale, prepare
from mechanisms.metagrading.balanced import BALANCED, loss
from mechanisms.metagrading.base import Options, typical_where_unknown
from mechanisms.metagrading.grades import accuracy_grades, in_order_of
from mechanisms.metagrading.priors import priors_out_of_ten
from mechanisms.metagrading.profile import profile_of
from mechanisms.metagrading.registry import DEFAULT_MECHANISM, MECHANISMS
from mechanisms.metagrading.reports import TOP, Reports
from mechanisms.progress import Progress, ignore_progress

GRADE_COLUMNS = ["grader", "score", "meta_grade", "reviews"]
COLUMNS = {
    "grader": str,
    "score": float,
    "meta_grade": float,
    "reviews": int,
    "bias": float,
    "consistency": float,
    "constant": bool,
    "hedged": bool,
}


def metagrade(
    reviews: pd.DataFrame,
    staff: pd.DataFrame | None = None,
    scale: Scale | Mapping[str, Scale] = (0, 10),
    mechanism: str = DEFAULT_MECHANISM,
    bias_correction: bool = True,
    priors: Mapping[str, float] | None = None,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> pd.DataFrame:
    """Grade the reviewers: one row each, with grader, score, meta_grade and reviews.

    The tables, `scale` and `priors` are as for `estimate_grades`. `score` is the mechanism's mean payment per
    review over all assignments, higher being better; `meta_grade` is from 0 to 100. The built-in mechanisms
    take expectations where the dissertation draws at random, so `seed` changes none of their results.
    """
    classroom = prepare(reviews, staff, scale)
    table = metagrade_classroom(classroom, mechanism, bias_correction, priors, seed, progress)
    return table[GRADE_COLUMNS]


def metagrade_classroom(
    classroom: Classroom,
    mechanism: str = DEFAULT_MECHANISM,
    bias_correction: bool = True,
    priors: Mapping[str, float] | None = None,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> pd.DataFrame:
    """`metagrade` for a prepared class, with four more columns that no choice of mechanism changes.

    `bias` is how far the reviewer scores above the reference and `consistency` their typical error apart from
    that (lower is steadier), both as shares of the scale's width. `constant` and `hedged` are flags.
    """
    chosen = MECHANISMS[mechanism]
    options = Options(bias_correction, priors_out_of_ten(priors, classroom), seed=seed)
    if not len(classroom.review_score):
        progress(1.0)
        return pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS)
    reports = Reports.of(classroom)
    profile = profile_of(reports, options.priors)
    progress(0.5)
    # A mechanism that counts bias against a reviewer is graded by a standard that does too.
    losses = loss(profile, bias_correction and chosen.corrects_bias)
    scores, grades = -losses, accuracy_grades(losses)
    if chosen is not BALANCED:
        judged = chosen.judge(reports, options)
        scores = typical_where_unknown(judged)
        grades = scores if chosen.pays_grades else in_order_of(judged, grades)
    progress(1.0)
    columns = (
        classroom.graders,
        scores + 0.0,  # no negative zero
        grades,
        reports.by_grader.counts,
        profile.bias / TOP,
        np.sqrt(profile.noise) / TOP,
        profile.constant,
        profile.hedged,
    )
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))
