"""Which assumptions about errors hold in a set of labels with two categories (Burrell 2023, chapter 2)."""

from mechanisms.crowd.diagnosis import Diagnosis, diagnose
from mechanisms.crowd.labels import Labels, prepare_labels

__all__ = ["Diagnosis", "Labels", "diagnose", "prepare_labels"]
