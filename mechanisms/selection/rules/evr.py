"""EVR: the check that most lowers the class's total variance."""

import numpy as np

from mechanisms.selection.rule import Rule, Situation


def priority(situation: Situation) -> np.ndarray:
    """The fall in the sum that `Belief.uncertainty` is the root of, without forming the covariance.

    Each other row i loses cov_ij^2 / (var_j + staff variance). Row j loses all it has, since the staff's
    grade becomes its grade.
    """
    factors = situation.factors
    shared = np.einsum("ij,ij->i", factors, factors)
    others = np.einsum("ij,ij->i", factors @ (factors.T @ factors), factors) - shared**2
    return situation.check_variance + others / situation.check_variance


EVR = Rule(
    "evr",
    "Most useful",
    "The submission whose check should cut the whole class's uncertainty most.",
    priority,
    "No other check is expected to cut the class's uncertainty more.",
)
