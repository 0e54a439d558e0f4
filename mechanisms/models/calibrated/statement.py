"""The calibrated model in NumPyro: the reference for the fast sampler. Nothing that users run imports it."""

import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from jax import Array
from numpyro import deterministic, sample

from mechanisms.models.calibrated.design import Design
from mechanisms.models.calibrated.priors import BIAS_SPREAD, NOISE_SPREAD, SpreadPrior


def calibrated(design: Design) -> None:
    """For submission u of assignment a, and grader v, in the design's standard units:

        quality        q_u  ~ N(0, quality_sd²)
        bias           b_v  ~ N(0, bias_sd²)
        reliability    r_v  ~ Gamma(k, k)
        review         z_uv ~ N(q_u + b_v, noise_sd² / r_v)
        link           w    ~ N(link_mean, course_covariance);  w_a ~ N(w, assignment_covariance)
        staff grade    y_u  ~ N(q_u + w_a · x_u, misfit_sd² · staff_scale_u)

    The features x_u and the class's priors are fixed by the design. It simulates `review_score` and
    `staff_score` unless it is conditioned on them.
    """
    prior, features = design.prior, design.features.shape[1]
    quality_sd, bias_sd = _sd("quality", prior.quality), _sd("bias", BIAS_SPREAD)
    noise_sd, misfit_sd = _sd("noise", NOISE_SPREAD), _sd("misfit", prior.misfit)
    deterministic("spreads", jnp.stack([quality_sd, bias_sd, noise_sd, misfit_sd]))

    quality = quality_sd * _standard("quality_z", len(design.assignment_of))
    bias = bias_sd * _standard("bias_z", design.graders)
    shape = prior.reliability_shape
    precision = (
        jnp.asarray(sample("reliability", dist.Gamma(shape, shape).expand([design.graders]))) / noise_sd**2
    )
    expected_review = quality[design.review_submission] + bias[design.review_grader]
    sample("review_score", dist.Normal(expected_review, precision[design.review_grader] ** -0.5))

    course = _standard("course_z", features) @ np.linalg.cholesky(prior.course_covariance).T
    own = _standard("own_z", design.assignments, features) @ np.linalg.cholesky(prior.assignment_covariance).T
    coefficients = course + own + prior.link_mean
    grade = quality + (coefficients[design.assignment_of] * design.features).sum(axis=1)
    sample("staff_score", dist.Normal(grade[design.checked], misfit_sd * np.sqrt(design.staff_scale)))

    for name, value in {
        "quality": quality,
        "bias": bias,
        "precision": precision,
        "coefficients": coefficients,
    }.items():
        deterministic(name, value)


def _sd(name: str, prior: SpreadPrior) -> Array:
    return jnp.sqrt(
        sample(f"{name}_variance", dist.InverseGamma(prior.weight / 2, prior.weight * prior.sd**2 / 2))
    )


def _standard(name: str, *shape: int) -> Array:
    return jnp.asarray(sample(name, dist.Normal().expand(shape)))
