"""The mathematics of peer grading. Nothing here touches Django, files or the network."""

from mechanisms.estimate import estimate_grades
from mechanisms.metagrading import metagrade

__all__ = ["estimate_grades", "metagrade"]
