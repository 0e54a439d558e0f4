"""The mathematics of peer grading. Nothing here touches Django, files or the network."""

from mechanisms.estimate import estimate_grades

__all__ = ["estimate_grades"]
