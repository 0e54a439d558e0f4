"""What every error model offers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mechanisms.crowd.responses import Responses


class Fitted(Protocol):
    @property
    def parameters(self) -> int:
        """How many the likelihood was maximised over. Abilities that are integrated out do not count."""

    @property
    def log_likelihood(self) -> float: ...

    def predict(self, responses: Responses) -> np.ndarray:
        """Each response's probability of being correct."""

    def proficiency(self) -> np.ndarray:
        """Each worker's probability of being correct on a new task."""

    def homogeneous(self) -> "Fitted":
        """The same tasks, with every worker made average."""


@dataclass(frozen=True)
class ErrorModel:
    name: str
    label: str
    summary: str
    fit: Callable[[Responses], Fitted]
    stand_in: "ErrorModel | None" = None
    """A simpler model, for where this one would have to be fitted a thousand times."""
