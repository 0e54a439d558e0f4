"""The ways to deal new reviews. Each only proposes: `allocate` then enforces the rules."""

from mechanisms.allocation.methods.base import Allocator
from mechanisms.allocation.methods.clusters import Clusters
from mechanisms.allocation.methods.snake_draft import SnakeDraft
from mechanisms.allocation.methods.uniform import Uniform
from mechanisms.registry import Registry

ALLOCATORS: Registry[Allocator] = Registry("allocation method", Uniform(), SnakeDraft(), Clusters())
DEFAULT_ALLOCATOR = "random"
