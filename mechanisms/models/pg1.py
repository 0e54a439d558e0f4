"""PG1 of Piech et al. 2013, where each grader has a bias and a reliability, and two simplifications."""

from functools import partial

from mechanisms.models.base import Model
from mechanisms.models.published.biases import Biases
from mechanisms.models.published.inference import OVERCONFIDENT, Inference
from mechanisms.models.published.reliabilities import Reliabilities
from mechanisms.models.published.sampler import gaussian_sampler

PG1 = Model(
    "pg1",
    "PG1",
    "Each reviewer has a bias and a reliability.",
    Inference(gaussian_sampler),
    caution=OVERCONFIDENT,
)

PG1_ST = Model(
    "pg1-st",
    "PG1, shared reliability",
    "Each reviewer has a bias, and all are equally reliable.",
    Inference(partial(gaussian_sampler, reliabilities=Reliabilities.shared)),
    caution=OVERCONFIDENT,
)

PG1_STB = Model(
    "pg1-stb",
    "PG1, shared reliability and bias",
    "All reviewers share one bias and one reliability.",
    Inference(partial(gaussian_sampler, biases=Biases.shared, reliabilities=Reliabilities.shared)),
    caution=OVERCONFIDENT,
)
