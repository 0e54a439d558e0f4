"""Does a worker's chance of being right depend on the true category? (Section 2.4)"""

from dataclasses import dataclass, replace

import numpy as np

from mechanisms.crowd.randomization import Test
from mechanisms.crowd.responses import Responses
from mechanisms.progress import Progress, part_of


@dataclass(frozen=True)
class CategoryDependence:
    test: Test
    """Of the median, over workers, of the absolute difference between their accuracies in the categories."""
    interval: tuple[float, float]
    """95%, from resampling workers."""
    published_interval: tuple[float, float]
    """As in Table 2.2: 99%, from resampling a worker for each category they met, and then their responses."""


def category_dependence(
    responses: Responses, draws: int, rng: np.random.Generator, progress: Progress
) -> CategoryDependence:
    _, first, task = np.unique(responses.task, return_index=True, return_inverse=True)
    truths = responses.category[first]

    def permuted() -> float:
        return _median_gap(replace(responses, category=rng.permutation(truths)[task]).confusion())

    confusion = responses.confusion()
    test = Test.of(_median_gap(confusion), permuted, draws, part_of(progress, 0, 2))

    categories_met = confusion.any(axis=2).sum(axis=1)
    comparable = confusion[categories_met == 2]
    pool = confusion.repeat(categories_met, axis=0).reshape(-1, 4)
    of_workers, of_responses = np.empty((2, draws))
    for number in range(draws):
        of_workers[number] = _median_gap(rng.choice(comparable, len(comparable)))
        drawn = rng.choice(pool, len(pool))
        totals = drawn.sum(axis=1)
        of_responses[number] = _median_gap(rng.multinomial(totals, drawn / totals[:, None]).reshape(-1, 2, 2))
        progress(0.5 + 0.5 * (number + 1) / draws)
    return CategoryDependence(test, _central(of_workers, 0.95), _central(of_responses, 0.99))


def _median_gap(confusion: np.ndarray) -> float:
    right = confusion[:, :, 1]
    seen = confusion[:, :, 0] + right
    both = (seen[:, 0] > 0) & (seen[:, 1] > 0)
    accuracy = right[both] / seen[both]
    return float(np.median(np.abs(accuracy[:, 0] - accuracy[:, 1]))) if both.any() else 0.0


def _central(values: np.ndarray, mass: float) -> tuple[float, float]:
    low, high = np.quantile(values, [(1 - mass) / 2, (1 + mass) / 2]).tolist()
    return low, high
