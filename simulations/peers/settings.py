"""The settings that these experiments have in common."""

from dataclasses import dataclass
from typing import Any

from mechanisms.errors import InputError
from mechanisms.metagrading import MECHANISMS
from mechanisms.models import MODELS
from simulations.settings import setting
from simulations.strategies import STRATEGIES

_DIVERGENCES = ("tvd", "kl", "chi2", "h2")
COMPARED = (
    *("balanced", "mse", "oa", "pts", "dmi", "mse-p"),
    *(f"{family}-{divergence}" for family in ("phi", "phi-p") for divergence in _DIVERGENCES),
)
"""The mechanisms of section 4.3, and ours."""

INFORMED = ("hedge", "fix-bias", "add-noise", "merge-signals")
DEVIATIONS = ("all-tens", "revert-to-prior", *INFORMED)
ONE_TO_FIFTEEN = tuple(range(1, 16))
STAFF_ONLY = "staff"


def students(default: int, help: str = "in a simulated class") -> Any:
    return setting(default, help, low=4, high=100_000, only="simulated")


def semesters(default: int, quick: int, *, repeats_a_real_class: bool = False, of: str = "") -> Any:
    help = f"{of}simulated for each point" + ", or repeats of a real class" * repeats_a_real_class
    return setting(
        default, help, quick=quick, low=2, high=10_000, only=None if repeats_a_real_class else "simulated"
    )


def assignments(default: int | tuple[int, ...], help: str = "in a semester") -> Any:
    return setting(default, help, low=1, high=100, only="simulated")


def strategies(default: tuple[str, ...]) -> Any:
    return setting(default, "to try, one at a time", choices=STRATEGIES)


def bias_correction(*default: bool) -> Any:
    return setting(default, "whether mechanisms that can subtract a grader's bias do; list both for both")


def blocks() -> Any:
    return setting(
        4, "real class: the parts of the term, after each of which to measure", low=1, high=100, only="real"
    )


def counts(of_whom: str, default: str) -> Any:
    return setting(None, f"numbers of {of_whom} (default: {default})", low=0, high=100_000, only="simulated")


def settle_counts(settings: Any, name: str, tenths: range, *, least: int = 0, spare: int = 0) -> None:
    """Fill in a setting made by `counts`, and refuse a count that leaves fewer than `spare` other students."""
    most = settings.students - spare
    usual = dict.fromkeys(min(max(settings.students * tenth // 10, least), most) for tenth in tenths)
    object.__setattr__(settings, name, getattr(settings, name) or tuple(usual))
    if not all(least <= count <= most for count in getattr(settings, name)):
        raise InputError(f"With {settings.students} students, {name} must be from {least} to {most}.")


@dataclass(frozen=True)
class Scoring:
    mechanisms: tuple[str, ...] = setting(COMPARED, "to compare; see metagrade --help", choices=MECHANISMS)
    bias_correction: tuple[bool, ...] = bias_correction(False, True)
    reviews_per_student: int = setting(4, "in each simulated assignment", low=2, high=50, only="simulated")
    biased: bool = setting(True, "whether students have a bias, and parametric mechanisms estimate one")
    known_prior: bool = setting(True, "whether mechanisms are told the prior, or learn it as in a course")
    as_published: bool = setting(
        True, "whether penalty tasks and splits are drawn by lot, or averaged over as for real grades"
    )


@dataclass(frozen=True)
class ScoringAnyClass(Scoring):
    truth: str = setting(
        "vancouver",
        f"real class: the model that grades what staff did not, or {STAFF_ONLY} to measure on theirs alone",
        choices=(STAFF_ONLY, *MODELS.names()),
        only="real",
    )
