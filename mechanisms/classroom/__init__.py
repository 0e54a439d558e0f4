"""The one validator and encoder of reviews and staff grades."""

from mechanisms.classroom.arrays import Classroom, Scale, check_scale
from mechanisms.classroom.encoding import prepare

__all__ = ["Classroom", "Scale", "check_scale", "prepare"]
