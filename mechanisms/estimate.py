"""From peer reviews and staff grades to grades with their uncertainty."""

from collections.abc import Mapping
from numbers import Integral

import numpy as np
import pandas as pd

from mechanisms.classroom import Classroom, Scale, prepare
from mechanisms.errors import InputError
from mechanisms.fit import Fit
from mechanisms.models import DEFAULT_MODEL, MODELS
from mechanisms.models.base import Posterior, Priors
from mechanisms.progress import Progress, ignore_progress


def estimate_grades(
    reviews: pd.DataFrame,
    staff: pd.DataFrame | None = None,
    scale: Scale | Mapping[str, Scale] = (0, 10),
    model: str = DEFAULT_MODEL,
    priors: Priors | None = None,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> Fit:
    """Grade a class. The same rows and seed give the same grades, in any order.

    `reviews` has the columns assignment, grader, author, score and perhaps criterion; `staff` has assignment,
    author, score and perhaps criterion and staff. `scale` is of totals, for all assignments or for each.
    `priors` fixes hyperparameters that the model would otherwise learn from the class.
    """
    return fit_classroom(prepare(reviews, staff, scale), model, priors, seed, progress)


def fit_classroom(
    classroom: Classroom,
    model: str = DEFAULT_MODEL,
    priors: Priors | None = None,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> Fit:
    """`estimate_grades` for a class that has been prepared already."""
    chosen = MODELS[model]
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    if len(classroom.review_score):
        posterior = chosen.infer(classroom, priors, seed, progress)
    else:
        posterior = Posterior(
            mean=np.full(len(classroom.authors), np.nan), own=np.zeros(len(classroom.authors))
        )
    progress(1.0)
    return Fit.of(chosen.name, classroom, posterior)
