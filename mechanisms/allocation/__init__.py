"""Who reviews what: the first allocation, its repairs, and extra reviewers for neglected work."""

from mechanisms.allocation.allocating import allocate
from mechanisms.allocation.covering import cover
from mechanisms.allocation.methods import ALLOCATORS, DEFAULT_ALLOCATOR
from mechanisms.allocation.pool import Allocation, Pair, Pool
from mechanisms.allocation.roster import assign_reviewers

__all__ = [
    "ALLOCATORS",
    "DEFAULT_ALLOCATOR",
    "Allocation",
    "Pair",
    "Pool",
    "allocate",
    "assign_reviewers",
    "cover",
]
