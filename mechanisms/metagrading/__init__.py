"""Grades for reviewers, by peer prediction mechanisms."""

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.grades import reviewing_grade
from mechanisms.metagrading.priors import DISSERTATION
from mechanisms.metagrading.registry import DEFAULT_MECHANISM, MECHANISMS
from mechanisms.metagrading.reports import Reports
from mechanisms.metagrading.table import metagrade, metagrade_classroom

__all__ = [
    "DEFAULT_MECHANISM",
    "DISSERTATION",
    "MECHANISMS",
    "Mechanism",
    "Options",
    "Reports",
    "metagrade",
    "metagrade_classroom",
    "reviewing_grade",
]
