"""Sums and look-ups along an edge list, for all chains at once."""

import numpy as np


class Groups:
    """Each member's group, such as each review's grader. Values are shaped (chains, members or groups)."""

    def __init__(self, index: np.ndarray, size: int, chains: int) -> None:
        self.index, self.size, self.chains = index, size, chains
        self.counts = np.bincount(index, minlength=size)
        self._flat = (index + size * np.arange(chains)[:, None]).ravel()

    def sum(self, of_members: np.ndarray) -> np.ndarray:
        if self.size == 1:
            return of_members.sum(axis=1, keepdims=True, dtype=float)
        sums = np.bincount(self._flat, of_members.ravel(), minlength=self.chains * self.size)
        return sums.reshape(self.chains, self.size)

    def spread(self, of_groups: np.ndarray) -> np.ndarray:
        return of_groups.take(self.index, axis=1)
