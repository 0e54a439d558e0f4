"""Dawid and Skene's model when the truth is known: a worker's accuracy depends on the category alone."""

from dataclasses import dataclass, replace

import numpy as np

from mechanisms.crowd.responses import Responses, share


@dataclass(frozen=True, eq=False)
class DawidSkeneFit:
    accuracy: np.ndarray
    """By worker and category."""
    frequency: np.ndarray
    """Of each category among the tasks."""
    pooled: np.ndarray
    """The share of all responses in each category that are correct."""
    parameters: int
    log_likelihood: float

    def predict(self, responses: Responses) -> np.ndarray:
        return self.accuracy[responses.worker, responses.category]

    def proficiency(self) -> np.ndarray:
        return self.accuracy @ self.frequency

    def homogeneous(self) -> "DawidSkeneFit":
        return replace(self, accuracy=np.broadcast_to(self.pooled, self.accuracy.shape))


def fit_dawid_skene(responses: Responses) -> DawidSkeneFit:
    """Frequencies, hedged away from 0 and 1. In a category that they never met, a worker is the average one."""
    confusion = responses.confusion()
    right, seen = confusion[:, :, 1], confusion.sum(axis=2)
    accuracy = share(right, seen)
    accuracy = np.where(seen > 0, accuracy, share(np.nansum(accuracy, axis=0), (seen > 0).sum(axis=0)))
    tasks = responses.tasks_by_category()
    hedge = 0.5 / tasks.sum()
    accuracy = np.where(accuracy == 0, hedge, np.where(accuracy == 1, 1 - hedge, accuracy))
    return DawidSkeneFit(
        accuracy=accuracy,
        frequency=tasks / tasks.sum(),
        pooled=share(right.sum(axis=0), seen.sum(axis=0)),
        parameters=2 * int(seen.any(axis=1).sum()),
        log_likelihood=float((right * np.log(accuracy) + (seen - right) * np.log1p(-accuracy)).sum()),
    )
