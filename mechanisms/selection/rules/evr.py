"""EVR: the check that most lowers the class's total variance."""

import numpy as np

from mechanisms.selection.rule import Rule, Situation


def priority(situation: Situation) -> np.ndarray:
    """sum_i cov_ij^2 / (var_j + staff variance), from the factors, without forming the covariance."""
    factors = situation.factors
    shared = np.einsum("ij,ij->i", factors, factors)
    others = np.einsum("ij,ij->i", factors @ (factors.T @ factors), factors) - shared**2
    return (situation.variance**2 + others) / situation.check_variance


EVR = Rule(
    "evr",
    "Most useful",
    "The submission whose check should cut the whole class's uncertainty most.",
    priority,
    "No other check is expected to cut the class's uncertainty more.",
)
