"""How far an assignment's estimates really were from the staff's grades."""

import numpy as np
import scipy

from mechanisms.classroom import Classroom
from mechanisms.estimate import fit_classroom
from mechanisms.evidence.sample import root_mean_square
from mechanisms.evidence.validation import FOLDS
from mechanisms.progress import Progress, ignore_progress, part_of


def realised_gap(
    classroom: Classroom, checked: np.ndarray, model: str, progress: Progress = ignore_progress
) -> dict[str, float]:
    """The root mean square `gap`, in points, between the `checked` rows' staff grades and their estimates.

    Each fifth of those staff grades is hidden in turn. True grades are never seen, so the gap holds the
    staff's error as well as the estimate's. `low` and `high` bound a 90% interval, taking gaps as normal.
    """
    folds = [checked[start::FOLDS] for start in range(min(FOLDS, len(checked)))]
    gaps = []
    for place, hidden in enumerate(folds):
        shown = classroom.revealing(np.setdiff1d(classroom.staff_submission, hidden))
        fit = fit_classroom(shown, model, progress=part_of(progress, place, len(folds)))
        gaps.append((fit.belief.table().grade - classroom.staff_means())[hidden])
    gap, count = root_mean_square(np.concatenate(gaps)), len(checked)
    low, high = gap * np.sqrt(count / scipy.special.chdtri(count, [0.05, 0.95]))
    return {"gap": gap, "low": float(low), "high": float(high), "checks": count}
