"""PMV: the submission with the largest posterior marginal variance."""

import numpy as np

from mechanisms.selection.rule import Rule, Situation


def priority(situation: Situation) -> np.ndarray:
    return situation.variance


PMV = Rule(
    "pmv",
    "Least certain",
    "The submission whose grade the model is least sure of.",
    priority,
    "Of the submissions left, none has a less certain grade.",
)
