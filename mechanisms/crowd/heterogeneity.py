"""Within one category, do tasks differ in how often they are got right, or workers? (Section 2.5.1)"""

import numpy as np

from mechanisms.crowd.randomization import Test
from mechanisms.progress import Progress


def heterogeneity(
    group: np.ndarray, correct: np.ndarray, draws: int, rng: np.random.Generator, progress: Progress
) -> Test:
    """The mean accuracy of the better half of the groups less that of the worse, against shuffled groups."""
    _, group, sizes = np.unique(group, return_inverse=True, return_counts=True)
    errors = int((~correct).sum())
    worse = (len(sizes) + 1) // 2

    def difference(erring: np.ndarray) -> float:
        accuracy = np.sort(1 - np.bincount(erring, minlength=len(sizes)) / sizes)
        return float(accuracy[worse:].mean() - accuracy[:worse].mean())

    # A shuffle of all the groups matters only in which of them it puts beside the errors.
    def shuffled() -> float:
        return difference(rng.choice(group, errors, replace=False, shuffle=False))

    return Test.of(difference(group[~correct]), shuffled, draws, progress)
