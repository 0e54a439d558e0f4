"""Labels whose truth is known, as right or wrong."""

from dataclasses import dataclass, replace

import numpy as np

from mechanisms.errors import InputError


class TooLittleDataError(InputError):
    """The labels are sound, but too few of them have a truth to test anything."""


@dataclass(frozen=True, eq=False)
class Responses:
    """One entry for each response. A part keeps the numbering of the whole, so a worker may have none."""

    worker: np.ndarray
    task: np.ndarray
    category: np.ndarray
    """The task's true category, 0 or 1."""
    correct: np.ndarray
    workers: int
    tasks: int

    def __len__(self) -> int:
        return len(self.worker)

    def take(self, rows: np.ndarray) -> "Responses":
        return replace(
            self,
            worker=self.worker[rows],
            task=self.task[rows],
            category=self.category[rows],
            correct=self.correct[rows],
        )

    def without_repeats(self) -> "Responses":
        """Each worker's last response to each task."""
        _, from_the_end = np.unique((self.task * self.workers + self.worker)[::-1], return_index=True)
        return self.take(len(self) - 1 - from_the_end)

    def confusion(self) -> np.ndarray:
        """Counts by worker, category and correctness."""
        cells = 4 * self.worker + 2 * self.category + self.correct
        return np.bincount(cells, minlength=4 * self.workers).reshape(-1, 2, 2)

    def met_both_categories(self) -> np.ndarray:
        """For each worker."""
        return self.confusion().sum(axis=2).min(axis=1) > 0

    def by_worker(self) -> tuple[np.ndarray, np.ndarray]:
        """How many are right, and how many there are."""
        return _tally(self.worker, self.correct, self.workers)

    def by_task(self) -> tuple[np.ndarray, np.ndarray]:
        return _tally(self.task, self.correct, self.tasks)

    def tasks_by_category(self) -> np.ndarray:
        seen = np.zeros((2, self.tasks), bool)
        seen[self.category, self.task] = True
        return seen.sum(axis=1)


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where the whole is 0."""
    return np.divide(part, whole, out=np.full(np.shape(whole), np.nan), where=whole > 0)


def _tally(group: np.ndarray, correct: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    counts = np.bincount(2 * group + correct, minlength=2 * size)
    return counts[1::2], counts[::2] + counts[1::2]
