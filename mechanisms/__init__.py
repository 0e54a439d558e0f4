"""The mathematics of peer grading. Nothing here touches Django, files or the network."""

from mechanisms.allocation import assign_reviewers
from mechanisms.estimate import estimate_grades
from mechanisms.metagrading import metagrade

__all__ = ["assign_reviewers", "estimate_grades", "metagrade"]
