"""Are workers more spread out than the model would make identical workers seem? (Section 2.5.2.3)"""

from dataclasses import replace

import numpy as np

from mechanisms.crowd.models import ErrorModel
from mechanisms.crowd.proficiency import logits_of
from mechanisms.crowd.randomization import Test
from mechanisms.crowd.responses import Responses
from mechanisms.progress import Progress


def resampling_test(
    model: ErrorModel, responses: Responses, draws: int, rng: np.random.Generator, progress: Progress
) -> Test:
    """Of the variance of the logit-probabilities. The model is fitted afresh to each draw."""

    def variance(sample: Responses) -> float:
        return float(np.nanvar(logits_of(model.fit(sample), sample)))

    chance = model.fit(responses).homogeneous().predict(responses)
    return Test.of(
        variance(responses),
        lambda: variance(replace(responses, correct=rng.random(len(responses)) < chance)),
        draws,
        progress,
    )
