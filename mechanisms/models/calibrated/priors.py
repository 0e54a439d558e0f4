"""What the calibrated model expects of a class before it sees a staff grade, in standard units."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mechanisms.models.calibrated.features import DISAGREEMENT, FIRST_CRITERION, MEAN, OFFSET, SHORTFALL


class SpreadPrior(NamedTuple):
    """A scaled inverse chi-squared prior: as if `weight` effects of this `sd` had been seen already."""

    sd: float
    weight: float

    def log_density(self, sd: np.ndarray) -> np.ndarray:
        """Up to a constant."""
        return -(self.weight + 1) * np.log(sd) - self.weight / 2 * (self.sd / sd) ** 2


BIAS_SPREAD = SpreadPrior(0.45, 6)
NOISE_SPREAD = SpreadPrior(0.6, 6)

_UNSEEN_SPREAD = 0.07  # Staff may differ from peers by this share of the scale even where all peers agree.
_CROWDED_SHARES = (0.05, 0.25)  # Of reviews at an end of the scale: from no effect to the full effect.


class ScaleUse(NamedTuple):
    """How a class's peers use the scale. Staff grades play no part in it."""

    unit: float
    """The sd of the scores, as a share of the scale."""
    at_top: float
    at_bottom: float
    """The shares of reviews at each end."""
    noise: float
    """The share of the variance among peer means that reviewers' disagreement accounts for."""
    submissions: int
    """Those that have a review."""
    reviews: int


class LinkSpread(NamedTuple):
    """The prior sd of each coefficient."""

    offset: float
    mean: float
    shortfall: float
    disagreement: float
    leniency: float
    criterion: float


_COURSE = LinkSpread(offset=0.5, mean=0.25, shortfall=0.05, disagreement=0.3, leniency=0.25, criterion=0.01)
_ASSIGNMENT = LinkSpread(
    offset=0.14, mean=0.08, shortfall=0.05, disagreement=0.05, leniency=0.05, criterion=0.3
)


@dataclass(frozen=True, eq=False)
class ClassPrior:
    """The priors that depend on how the class uses the scale."""

    link_mean: np.ndarray
    course_covariance: np.ndarray
    assignment_covariance: np.ndarray
    quality: SpreadPrior
    misfit: SpreadPrior
    misfit_growth: float
    """How fast the log of the misfit's variance grows as the mean review falls."""
    reliability_shape: float

    @classmethod
    def given(cls, use: ScaleUse, features: int) -> Self:
        """Away from the ends of the scale the peer model is taken almost at its word.

        Where scores crowd at an end, reviewers agree there whether or not they looked. Agreement then says
        less about reliability, errors run one way, and the peer model shrinks real differences too far.
        """
        at_ends = use.at_top + use.at_bottom
        crowded = float(np.interp(at_ends, _CROWDED_SHARES, (0, 1)))
        toward_top = crowded * (use.at_top - use.at_bottom) / at_ends if at_ends else 0.0
        reach = float(np.hypot(1, _UNSEEN_SPREAD / use.unit))

        # Some of the shrinkage is given back, and most of it on the side away from the crowd.
        above, below = (
            0.05 + use.noise * (0.19 * crowded + 0.4 * max(side * toward_top, 0)) for side in (-1, 1)
        )
        link_mean = np.zeros(features)
        link_mean[[OFFSET, MEAN, SHORTFALL]] = 0.06 * toward_top, above, below - above

        # If peers prove generous, the lowest review was nearest the truth; if harsh, the highest.
        harshness = np.zeros(features)
        harshness[[OFFSET, DISAGREEMENT]] = reach, 0.5 * crowded * reach

        def covariance(spread: LinkSpread) -> np.ndarray:
            sd = np.array(
                [0, *spread[MEAN:FIRST_CRITERION], *[spread.criterion] * (features - FIRST_CRITERION)]
            )
            return (
                spread.offset**2 * np.outer(harshness, harshness) + np.diag((0.4 + 0.6 * crowded) * sd) ** 2
            )

        # With one review each, no amount of data tells quality from noise, so the prior holds their split.
        unconfirmed = max(use.submissions - 5 * (use.reviews - use.submissions), 0)
        return cls(
            link_mean=link_mean,
            course_covariance=covariance(_COURSE),
            assignment_covariance=covariance(_ASSIGNMENT),
            quality=SpreadPrior(0.75, 6 + unconfirmed / 5),
            misfit=SpreadPrior(0.28 * reach, 5),
            misfit_growth=0.5 * toward_top,
            reliability_shape=3 + 4 * crowded,
        )
