"""A blocked Gibbs sampler for the model in `statement.py`. Every array has the chains in front."""

from collections import defaultdict

import numpy as np
from scipy import sparse

from mechanisms.models.calibrated.design import Design
from mechanisms.models.calibrated.effects import dot, draw_effects, draw_sd, prior_accepts
from mechanisms.models.calibrated.features import OFFSET
from mechanisms.models.calibrated.link import Link
from mechanisms.models.calibrated.priors import BIAS_SPREAD, NOISE_SPREAD, SpreadPrior
from mechanisms.models.sampling.steps import slice_step

QUALITY_SD, BIAS_SD, NOISE_SD, MISFIT_SD = range(4)
"""The columns of a sweep's `spreads`."""


class Averages:
    """Running means over chains and sweeps."""

    def __init__(self) -> None:
        self._sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(()))
        self._counts: dict[str, int] = defaultdict(int)

    def add(self, **values: np.ndarray) -> None:
        for name, value in values.items():
            self._sums[name] = self._sums[name] + value.sum(axis=0)
            self._counts[name] += len(value)

    def __getitem__(self, name: str) -> np.ndarray:
        return self._sums[name] / self._counts[name]


class Sampler:
    """The review graph is held as sparse matrices, so a sweep makes no array as long as the reviews."""

    def __init__(self, design: Design, chains: int, rng: np.random.Generator) -> None:
        self.averages = Averages()
        self._design, self._rng = design, rng
        # A slice step uses more or fewer random numbers as the data change. Kept apart, it leaves the other
        # steps the same numbers, so a small change to the reviews brings almost no new sampling noise.
        (self._slice_rng,) = rng.spawn(1)
        self._link, self._staff_scale = Link(design), design.staff_scale
        scores, graders = design.review_score, design.review_grader
        edges = (design.review_submission.astype(np.int32), graders.astype(np.int32))
        shape = (len(design.assignment_of), design.graders)
        self._reviewed = sparse.csr_array((np.ones(len(scores)), edges), shape=shape)
        self._scored = sparse.csr_array((scores, edges), shape=shape)
        self._reviewing, self._scoring = self._reviewed.T.tocsr(), self._scored.T.tocsr()
        self._reviews, self._score_sum, self._score_squares = (
            np.bincount(graders, scores**power, design.graders) for power in range(3)
        )

        def scattered(prior: SpreadPrior) -> np.ndarray:
            return prior.sd * rng.lognormal(0, 0.3, (chains, 1))

        self._quality_sd, self._bias_sd = scattered(design.prior.quality), scattered(BIAS_SPREAD)
        self._noise_sd, self._misfit_sd = scattered(NOISE_SPREAD), scattered(design.prior.misfit)
        self._bias = self._bias_sd * rng.standard_normal((chains, design.graders))
        self._precision = np.ones_like(self._bias) / self._noise_sd**2

    def warm_up(self, sweeps: int) -> None:
        for _ in range(sweeps):
            self.sweep()
        self.averages = Averages()

    def sweep(self) -> dict[str, np.ndarray]:
        precision = _apply(self._reviewed, self._precision)
        evidence = _apply(self._scored, self._precision)
        evidence -= _apply(self._reviewed, self._precision * self._bias)
        coefficients = self._draw_link(evidence, precision)
        self._add_staff_grades(evidence, precision, coefficients)
        quality, self._quality_sd, mean, variance = draw_effects(
            self._rng, evidence, precision, self._quality_sd, self._design.prior.quality
        )
        self.averages.add(quality=mean, quality_squared=mean**2 + variance, misfit=self._misfit_sd[:, 0] ** 2)
        self._draw_graders(quality)
        self._shift_level(quality, coefficients)
        return {
            "quality": quality,
            "coefficients": coefficients,
            "bias": self._bias,
            "precision": self._precision,
            "spreads": np.hstack([self._quality_sd, self._bias_sd, self._noise_sd, self._misfit_sd]),
        }

    def _draw_link(self, evidence: np.ndarray, precision: np.ndarray) -> np.ndarray:
        """Draw the coefficients and the misfit's sd, with the qualities integrated out."""
        design, rows, scale = self._design, self._design.checked, self._staff_scale
        variance = 1 / (precision[:, rows] + self._quality_sd**-2)
        targets = design.staff_score - evidence[:, rows] * variance
        posterior = self._link.posterior(targets, 1 / (variance + self._misfit_sd**2 * scale))
        self.averages.add(coefficients=posterior.mean)
        coefficients = posterior.draw(self._rng)
        squares = (targets - self._link.predict(coefficients)) ** 2

        def log_density(log_sd: np.ndarray) -> np.ndarray:
            sd = np.exp(log_sd)
            total = variance + sd**2 * scale
            deviance = (np.log(total) + squares / total).sum(axis=1, keepdims=True)
            return design.prior.misfit.log_density(sd) + log_sd - deviance / 2

        width = 3 / (1 + len(rows)) ** 0.25
        self._misfit_sd = np.exp(slice_step(self._slice_rng, np.log(self._misfit_sd), log_density, width))
        return coefficients

    def _add_staff_grades(
        self, evidence: np.ndarray, precision: np.ndarray, coefficients: np.ndarray
    ) -> None:
        design = self._design
        weight = 1 / (self._misfit_sd**2 * self._staff_scale)
        evidence[:, design.checked] += weight * (design.staff_score - self._link.predict(coefficients))
        precision[:, design.checked] += weight

    def _draw_graders(self, quality: np.ndarray) -> None:
        rng, reviews, shape = self._rng, self._reviews, self._design.prior.reliability_shape
        gap_sum = self._score_sum - _apply(self._reviewing, quality)
        self._bias, self._bias_sd, *_ = draw_effects(
            rng, self._precision * gap_sum, self._precision * reviews, self._bias_sd, BIAS_SPREAD
        )
        errors = (
            self._score_squares - 2 * _apply(self._scoring, quality) + _apply(self._reviewing, quality**2)
        )
        errors += self._bias * (reviews * self._bias - 2 * gap_sum)
        reliability = rng.standard_gamma(shape + reviews / 2, errors.shape)
        reliability /= shape + errors / (2 * self._noise_sd**2)
        self._noise_sd = draw_sd(rng, dot(reliability, errors), len(self._design.review_score), NOISE_SPREAD)
        self._precision = reliability / self._noise_sd**2
        # Once more with the precisions held, which is the quicker way when each grader has many reviews.
        rate = shape * self._precision.sum(axis=1, keepdims=True)
        proposed = np.sqrt(rng.standard_gamma(shape * len(reviews) + 0.5, rate.shape) / rate)
        accepted = prior_accepts(rng, self._noise_sd, proposed, NOISE_SPREAD)
        self._noise_sd = np.where(accepted, proposed, self._noise_sd)

    def _shift_level(self, quality: np.ndarray, coefficients: np.ndarray) -> None:
        """Raise every quality, and lower every bias and offset alike. No score can tell the difference, so
        single steps would crawl along this line when each student reviews much of the class."""
        evidence, precision = self._link.prior_on_lowering_offsets(coefficients)
        for sign, effects, sd in ((-1, quality, self._quality_sd), (1, self._bias, self._bias_sd)):
            evidence = evidence + sign * effects.sum(axis=1, keepdims=True) / sd**2
            precision = precision + effects.shape[1] / sd**2
        shift = (evidence + np.sqrt(precision) * self._rng.standard_normal(evidence.shape)) / precision
        quality += shift
        self._bias -= shift
        coefficients[:, :, OFFSET] -= shift


def _apply(matrix: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray((matrix @ values.T).T)
