"""The published models in NumPyro: the reference for the fast sampler, and a simulator.

Nothing that users run imports this. Scales run from 0 to 1, normals are given by mean and variance, and
gammas by shape and rate. Each function takes a classroom for its review graph, and the priors that are fixed
(from `unit_priors`). It simulates scores unless it is conditioned on `observations(classroom)`.
"""

from collections.abc import Mapping

import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from jax import Array, nn
from jax.scipy.special import ndtr
from jax.typing import ArrayLike
from numpyro import deterministic, handlers, sample

from mechanisms.classroom import Classroom
from mechanisms.models.published.competence import LEAST_PRECISION, LEAST_SHARE, own_rows
from mechanisms.models.published.edges import Edges, staff_grades
from mechanisms.models.published.hyperparameters import (
    HYPERPRIORS,
    MEAN_GRADE,
    MEAN_GRADE_SD,
    ROUNDED_MEAN_GRADE_SD,
    SHARED_BIAS_PRECISION,
    staff_priors,
)

Fixed = Mapping[str, float]


def pg1(classroom: Classroom, fixed: Fixed, shared_tau: bool = False, shared_bias: bool = False) -> None:
    """s_u ~ N(mu_s, 1/tau_s);  b_v ~ N(0, 1/tau_b);  tau_v ~ Gamma(alpha_tau, beta_tau);
    z_uv ~ N(s_u + b_v, 1/tau_v).  A staff grade is s_u itself."""
    edges = Edges.of_peers(classroom)
    grade = _grades_with_staff(classroom, _means(classroom, fixed)[classroom.assignment_of], fixed)
    bias = _biases(edges.graders, fixed, shared_bias)
    tau = _reliabilities(edges.graders, fixed, shared_tau)
    sample("score", _normal(grade[edges.submission] + bias[edges.grader], tau[edges.grader]))


def pg2(classroom: Classroom, fixed: Fixed) -> None:
    """PG1 with a bias for each assignment t:  b_v1 ~ N(0, 1/tau_b);  b_vt ~ N(b_v(t-1), 1/tau_w)."""
    edges = Edges.of_peers(classroom)
    grade = _grades_with_staff(classroom, _means(classroom, fixed)[classroom.assignment_of], fixed)
    first = _biases(edges.graders, fixed)
    steps = sample(
        "steps", _normal(np.zeros((len(classroom.assignments) - 1, edges.graders)), _hyper("tau_w", fixed))
    )
    bias = deterministic("walk", jnp.vstack([first, steps]).cumsum(axis=0))
    tau = _reliabilities(edges.graders, fixed)
    sample(
        "score", _normal(grade[edges.submission] + bias[edges.assignment, edges.grader], tau[edges.grader])
    )


def pg3(classroom: Classroom, fixed: Fixed, shared_bias: bool = False) -> None:
    """PG1 with  z_uv ~ N(s_u + b_v, 1/(theta_0 + theta_1 s_v)),  where s_v is the grader's own grade."""
    edges = Edges.of_peers(classroom)
    own_row, assignment_of = own_rows(classroom, edges)
    mu = _means(classroom, fixed)
    grade = _grades_with_staff(classroom, mu[assignment_of], fixed)
    bias = _biases(edges.graders, fixed, shared_bias)
    if "theta_0" in fixed:
        tau = jnp.maximum(fixed["theta_0"] + fixed["theta_1"] * grade[own_row], LEAST_PRECISION)
    else:
        line = 1 + _hyper("precision_slope", fixed) * (grade[own_row] - mu[edges.assignment])
        tau = _hyper("typical_precision", fixed) * jnp.maximum(line, LEAST_SHARE)
    deterministic(
        "reliability", jnp.bincount(edges.grader, tau, length=edges.graders) / np.bincount(edges.grader)
    )
    sample("score", _normal(grade[edges.submission] + bias[edges.grader], tau))


def pgz(classroom: Classroom, fixed: Fixed) -> None:
    """PG1 in which grader v makes an effort with probability e_v ~ Beta(alpha_e, beta_e). Without it,
    z_uv ~ N(mu_s, 1/tau_l), or with probability epsilon is uniform on the scale. Reports are rounded to whole
    points. Staff are graders with priors of their own, who always make an effort."""
    edges = Edges.of_peers(classroom)
    cuts = (np.arange(_marks(classroom) + 2) - 0.5) / _marks(classroom)
    mu = _means(classroom, fixed, ROUNDED_MEAN_GRADE_SD)
    grade = sample("grade", _normal(mu[classroom.assignment_of], _hyper("tau_s", fixed)))

    def rounded(mean: Array, precision: ArrayLike) -> Array:
        below = ndtr((cuts[1:-1] - mean[:, None]) * jnp.sqrt(precision)[..., None])
        return jnp.maximum(jnp.diff(below, prepend=0.0, append=1.0), 1e-30)

    def with_effort(panel: Edges, priors: Fixed) -> Array:
        bias, tau = _biases(panel.graders, priors), _reliabilities(panel.graders, priors)
        return rounded(grade[panel.submission] + bias[panel.grader], tau[panel.grader])

    prior = dist.Beta(_hyper("alpha_e", fixed), _hyper("beta_e", fixed))
    effort = jnp.asarray(sample("effort", prior.expand([edges.graders])))[edges.grader, None]
    epsilon, uniform = _hyper("epsilon", fixed), np.diff(cuts.clip(0, 1))
    low_effort = (1 - epsilon) * rounded(mu[edges.assignment], _hyper("tau_l", fixed)) + epsilon * uniform
    sample("mark", dist.Categorical(effort * with_effort(edges, fixed) + (1 - effort) * low_effort))
    if len(classroom.staff_score):
        with handlers.scope(prefix="staff", divider="_"):
            sample("mark", dist.Categorical(with_effort(Edges.of_staff(classroom), staff_priors(fixed))))


def observations(classroom: Classroom) -> dict[str, np.ndarray]:
    """The classroom's scores, by the names of the sites that they fix."""
    known, scores = staff_grades(classroom), Edges.of_peers(classroom).score
    return {
        "score": scores,
        "checked_grade": known[~np.isnan(known)],
        "mark": np.round(scores * _marks(classroom)).astype(int),
        "staff_mark": np.round(Edges.of_staff(classroom).score * _marks(classroom)).astype(int),
    }


def _marks(classroom: Classroom) -> int:
    return round(classroom.high[0] - classroom.low[0])


def _normal(mean: ArrayLike, precision: ArrayLike) -> dist.Normal:
    return dist.Normal(mean, 1 / jnp.sqrt(precision))


def _hyper(name: str, fixed: Fixed) -> Array:
    if name in fixed:
        return jnp.asarray(fixed[name])
    prior = HYPERPRIORS[name]
    low, high = prior.bounds
    free = jnp.asarray(
        sample(f"free_{name}", dist.TruncatedNormal(prior.centre, prior.spread, low=low, high=high))
    )
    return free if prior.link == "identity" else jnp.exp(free) if prior.link == "log" else nn.sigmoid(free)


def _means(classroom: Classroom, fixed: Fixed, sd: float = MEAN_GRADE_SD) -> Array:
    if "mu_s" in fixed:
        return jnp.full(len(classroom.assignments), fixed["mu_s"])
    return jnp.asarray(sample("mu_s", dist.Normal(MEAN_GRADE, sd).expand([len(classroom.assignments)])))


def _grades_with_staff(classroom: Classroom, mean: Array, fixed: Fixed) -> Array:
    tau = _hyper("tau_s", fixed)
    checked = np.unique(classroom.staff_submission)
    unchecked = np.setdiff1d(np.arange(len(mean)), checked)
    grade = mean.at[unchecked].set(sample("unchecked_grade", _normal(mean[unchecked], tau)))
    if len(checked):
        grade = grade.at[checked].set(sample("checked_grade", _normal(mean[checked], tau)))
    deterministic("grade", grade[: len(classroom.authors)])
    return grade


def _biases(graders: int, fixed: Fixed, shared: bool = False) -> Array:
    precision = fixed.get("tau_b", SHARED_BIAS_PRECISION) if shared else _hyper("tau_b", fixed)
    return jnp.broadcast_to(
        sample("bias", _normal(np.zeros(1 if shared else graders), precision)), (graders,)
    )


def _reliabilities(graders: int, fixed: Fixed, shared: bool = False) -> Array:
    alpha = _hyper("alpha_tau", fixed)
    beta = fixed["beta_tau"] if "beta_tau" in fixed else alpha / _hyper("typical_precision", fixed)
    tau = sample("reliability", dist.Gamma(alpha, beta).expand([1 if shared else graders]))
    return jnp.broadcast_to(tau, (graders,))
