"""PG_Z of Zarkoob et al., as section 3.2 of Burrell's dissertation states it."""

from mechanisms.models.base import Model
from mechanisms.models.published.effort import EffortSampler
from mechanisms.models.published.inference import OVERCONFIDENT, Inference

INFERENCE = Inference(EffortSampler)
"""Its `sample` gives bare draws from any number of chains, for work that fits many classes."""

PGZ = Model(
    "pgz",
    "PG-Z",
    "Each reviewer has a bias, a reliability and a chance of making no effort; scores are rounded.",
    INFERENCE,
    caution=OVERCONFIDENT,
)
