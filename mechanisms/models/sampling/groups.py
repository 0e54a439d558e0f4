"""Sums and look-ups along an edge list, for all chains at once."""

import numpy as np
import scipy

# From here on a sparse product is twice as fast as `bincount`, and worth the time to import.
_MANY_MEMBERS = 6000


class Groups:
    """Each member's group, such as each review's grader. Values are shaped (chains, members or groups)."""

    def __init__(self, index: np.ndarray, size: int, chains: int) -> None:
        self.index, self.size, self.chains = index, size, chains
        self.counts = np.bincount(index, minlength=size)
        self._flat = (index + size * np.arange(chains)[:, None]).ravel()
        self._matrix = None
        if size > 1 and len(self._flat) >= _MANY_MEMBERS:
            places = np.array([self._flat, np.arange(len(self._flat))], dtype=np.int32)
            shape = (chains * size, len(self._flat))
            self._matrix = scipy.sparse.csr_array((np.ones(len(self._flat)), tuple(places)), shape)

    def sum(self, of_members: np.ndarray) -> np.ndarray:
        if self.size == 1:
            return of_members.sum(axis=1, keepdims=True, dtype=float)
        if self._matrix is None:
            sums = np.bincount(self._flat, of_members.ravel(), minlength=self.chains * self.size)
        else:
            sums = self._matrix @ of_members.ravel()
        return sums.reshape(self.chains, self.size)

    def spread(self, of_groups: np.ndarray) -> np.ndarray:
        return of_groups.take(self.index, axis=1)
