"""Sums, look-ups and pairs along an edge list."""

from functools import cached_property

import numpy as np

from mechanisms.errors import InputError

MOST_PAIRS = 20_000_000


class Grouping:
    """Which group each member is in, such as each review's grader."""

    def __init__(self, index: np.ndarray, size: int) -> None:
        self.index, self.size = index, size
        self.counts = np.bincount(index, minlength=size)

    @classmethod
    def by(cls, keys: np.ndarray) -> "Grouping":
        """One group for each distinct non-negative whole number, in their order."""
        if len(keys) and keys.max() < 4 * len(keys):
            codes = np.cumsum(np.bincount(keys) > 0) - 1
            return cls(codes[keys], int(codes[-1]) + 1)
        distinct, index = np.unique(keys, return_inverse=True)
        return cls(index, len(distinct))

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.index, values, self.size).astype(float, copy=False)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """0 for an empty group."""
        return self.sum(values) / np.maximum(self.counts, 1)

    def known_mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of the values that are not NaN; NaN for a group without any."""
        known = ~np.isnan(values)
        if known.all():
            return ratio(self.sum(values), self.counts)
        return ratio(self.sum(np.where(known, values, 0)), self.sum(known))

    def max(self, values: np.ndarray) -> np.ndarray:
        largest = np.full(self.size, -np.inf)
        np.maximum.at(largest, self.index, values)
        return largest

    def spread(self, of_groups: np.ndarray) -> np.ndarray:
        return of_groups.take(self.index)

    def others(self, values: np.ndarray) -> np.ndarray:
        """For each member, the sum over the rest of its group."""
        return self.spread(self.sum(values)) - values

    def centred(self, values: np.ndarray) -> np.ndarray:
        return values - self.spread(self.mean(values))

    @cached_property
    def sizes(self) -> np.ndarray:
        """For each member, the size of its group."""
        return self.spread(self.counts)

    @cached_property
    def order(self) -> np.ndarray:
        """The members, group by group."""
        return np.argsort(self.index, kind="stable")

    @cached_property
    def starts(self) -> np.ndarray:
        """Where in `order` each group begins."""
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def places(self) -> np.ndarray:
        """For each member, its place within its group, from 0."""
        position = np.empty_like(self.order)
        position[self.order] = np.arange(len(position))
        return position - self.spread(self.starts)

    def other(self, members: np.ndarray, which: np.ndarray) -> np.ndarray:
        """The fellow of each member that comes `which`th in their group, not counting the member."""
        return self.order[self.starts[self.index[members]] + which + (which >= self.places[members])]

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Every two members of one group, once."""
        later = self.sizes - 1 - self.places
        first, position = runs(self.spread(self.starts) + self.places + 1, later)
        return first, self.order[position]


def runs(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Consecutive numbers from each start, laid end to end, and which run each belongs to."""
    refuse_beyond(int(lengths.sum()), MOST_PAIRS)
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(lengths) + lengths)[owner]


def refuse_beyond(comparisons: int, limit: int) -> None:
    if comparisons > limit:
        raise InputError(
            f"This mechanism compares reviews in pairs, and this course has {comparisons:,} such pairs; "
            f"the limit is {limit:,}. Choose one that does not, such as balanced."
        )


def ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(np.shape(top), otherwise, float), where=bottom > 0)
