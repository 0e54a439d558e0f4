"""What a mechanism is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from mechanisms.errors import InputError
from mechanisms.metagrading.reports import Reports

NEEDS_A_SECOND_OPINION = "a submission with two reviews, or with a review and a staff grade"
NEEDS_OTHER_WORK = "reviewers who share a submission and also review other work in the same assignment"


@dataclass(frozen=True)
class Options:
    bias_correction: bool = True

    priors: Mapping[str, float] = field(default_factory=dict)
    """On the scale of 0 to 10. Given any, the rest are the dissertation's; given none, all are learnt."""

    as_published: bool = False
    """Draw penalty tasks and splits by `seed`, and clamp infinities, as the dissertation's program does."""

    seed: int = 0

    estimate_bias: bool = True
    """False for the dissertation's experiments with unbiased agents, which fix every bias at 0."""


@dataclass(frozen=True)
class Mechanism:
    name: str
    label: str
    summary: str

    pay: Callable[[Reports, Options], np.ndarray]
    """What each review earns, higher being better; NaN for a review that it cannot judge."""

    corrects_bias: bool = False
    """Whether `Options.bias_correction` matters to it."""

    needs: str = NEEDS_A_SECOND_OPINION

    needs_clusters: bool = False
    """Whether reviewers must share all their submissions, so that a simulation allocates them in clusters."""

    pays_grades: bool = False
    """Whether its payments are grades from 0 to 100 already."""

    def judge(self, reports: Reports, options: Options) -> np.ndarray:
        """Each grader's mean payment; NaN for one with no review that can be judged."""
        scores = reports.by_grader.known_mean(self.pay(reports, options))
        if np.isnan(scores).all():
            raise InputError(f"{self.label} cannot score this course: it needs {self.needs}.")
        return scores

    def scores(self, reports: Reports, options: Options) -> np.ndarray:
        return typical_where_unknown(self.judge(reports, options))


def typical_where_unknown(scores: np.ndarray) -> np.ndarray:
    unknown = np.isnan(scores)
    return np.where(unknown, np.median(scores[~unknown]), scores) if unknown.any() else scores
