"""PG2 of Piech et al. 2013: PG1 in which a grader's bias takes a random step at each assignment."""

from functools import partial

from mechanisms.models.base import Model
from mechanisms.models.published.biases import Biases
from mechanisms.models.published.inference import OVERCONFIDENT, Inference
from mechanisms.models.published.sampler import gaussian_sampler

PG2 = Model(
    "pg2",
    "PG2",
    "Each reviewer has a reliability, and a bias that drifts from one assignment to the next.",
    Inference(partial(gaussian_sampler, biases=Biases.drifting)),
    caution=OVERCONFIDENT,
)
