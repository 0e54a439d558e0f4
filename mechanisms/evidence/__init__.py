"""What a course's own staff grades say about the models: evidence for a sceptical instructor."""

from mechanisms.evidence.replaying import replay
from mechanisms.evidence.validation import BASELINES, ENOUGH_CHECKS, SECONDS_PER_MODEL, cross_validate

__all__ = ["BASELINES", "ENOUGH_CHECKS", "SECONDS_PER_MODEL", "cross_validate", "replay"]
