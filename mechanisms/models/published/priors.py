"""The `priors` that a user may fix, checked and carried from points to a scale of 0 to 1."""

import sys
from collections.abc import Mapping
from numbers import Real

import numpy as np

from mechanisms.classroom import Classroom
from mechanisms.errors import InputError
from mechanisms.models.base import Priors

# The power of the scale's width by which each is multiplied.
_POSITIVE = {
    "tau_s": 2,
    "alpha_tau": 0,
    "beta_tau": -2,
    "tau_b": 2,
    "tau_w": 2,
    "alpha_e": 0,
    "beta_e": 0,
    "tau_l": 2,
    "alpha_tau_staff": 0,
    "beta_tau_staff": -2,
    "tau_b_staff": 2,
}
_UNITLESS = {"epsilon", *(name for name, power in _POSITIVE.items() if not power)}
NAMES = ("mu_s", *_POSITIVE, "epsilon", "theta_0", "theta_1")

# Past these, on a scale of 0 to 1, a prior means nothing that floats can follow.
_SMALLEST, _LARGEST = 1e-12, 1e12
_SMALLEST_SHAPE = 1e-3


def unit_priors(priors: Priors | None, classroom: Classroom) -> dict[str, float]:
    """The priors on a scale of 0 to 1. A model ignores those that it has no use for."""
    given = _numbers({} if priors is None else priors)
    low, high = float(classroom.low[0]), float(classroom.high[0])
    in_points = [name for name in given if name not in _UNITLESS]
    if in_points and (np.ptp(classroom.low) or np.ptp(classroom.high)):
        raise InputError(
            f"The prior {in_points[0]} is in points, but the assignments have different scales. "
            "Leave it out, or fit one scale at a time."
        )
    unit = {name: _positive(name, given[name], high - low) for name in _POSITIVE if name in given}
    if "epsilon" in given:
        if not 0 <= given["epsilon"] <= 1:
            raise InputError(f"The prior epsilon is a probability, from 0 to 1, not {given['epsilon']:g}.")
        unit["epsilon"] = given["epsilon"]
    if "mu_s" in given:
        if not low <= given["mu_s"] <= high:
            raise InputError(f"The prior mu_s, {given['mu_s']:g}, is off the scale of {low:g} to {high:g}.")
        unit["mu_s"] = (given["mu_s"] - low) / (high - low)
    return unit | _precision_line(given, low, high)


def _numbers(priors: Priors) -> dict[str, float]:
    if not isinstance(priors, Mapping):
        raise InputError("Priors map names to numbers, such as {'mu_s': 7, 'tau_s': 0.5}.")
    for name, value in priors.items():
        if name not in NAMES:
            raise InputError(f"There is no prior named {name!r}. Choose from: {', '.join(NAMES)}.")
        if isinstance(value, bool) or not isinstance(value, Real) or not abs(value) <= sys.float_info.max:
            raise InputError(f"The prior {name} must be a finite number, not {value!r}.")
    return {name: float(value) for name, value in priors.items()}


def _positive(name: str, value: float, width: float) -> float:
    if value <= 0:
        raise InputError(f"The prior {name} must be above 0, not {value:g}.")
    factor = width ** _POSITIVE[name]
    smallest, largest = (_SMALLEST_SHAPE if name in _UNITLESS else _SMALLEST) / factor, _LARGEST / factor
    if not smallest <= value <= largest:
        raise InputError(f"The prior {name} must be between {smallest:g} and {largest:g}, not {value:g}.")
    return value * factor


def _precision_line(given: Mapping[str, float], low: float, high: float) -> dict[str, float]:
    if "theta_0" not in given and "theta_1" not in given:
        return {}
    if "theta_0" not in given or "theta_1" not in given:
        raise InputError("The priors theta_0 and theta_1 describe one line. Give both or neither.")
    bottom, top = ((given["theta_0"] + given["theta_1"] * end) * (high - low) ** 2 for end in (low, high))
    if not (max(bottom, top) > 0 and max(abs(bottom), abs(top)) <= _LARGEST):
        raise InputError(
            "The priors theta_0 and theta_1 must give a positive, finite precision, "
            f"theta_0 + theta_1 * grade, somewhere between {low:g} and {high:g}."
        )
    return {"theta_0": bottom, "theta_1": top - bottom}
