"""PG3 of Piech et al. 2013, where a grader's reliability follows their own grade, and a simplification."""

from functools import partial

from mechanisms.models.base import Model
from mechanisms.models.published.biases import Biases
from mechanisms.models.published.competence import CompetenceSampler
from mechanisms.models.published.inference import OVERCONFIDENT, Inference

_CAUTION = (
    "This model ties a grade to the author's own reviewing: of two students with the same work and the same "
    f"reviews, the one who reviewed others less accurately can get a different grade. {OVERCONFIDENT}"
)

PG3 = Model(
    "pg3",
    "PG3",
    "Each reviewer has a bias, and a reliability that follows their own grade.",
    Inference(CompetenceSampler),
    caution=_CAUTION,
)

PG3_SB = Model(
    "pg3-sb",
    "PG3, shared bias",
    "All reviewers share one bias, and each one's reliability follows their own grade.",
    Inference(partial(CompetenceSampler, biases=Biases.shared)),
    caution=_CAUTION,
)
