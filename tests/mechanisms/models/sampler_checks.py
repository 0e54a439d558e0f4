"""Two ways to test a sampler: against NUTS on the same data, and by simulation-based calibration.

Both give z-scores, which are standard normal when the sampler is right. THOROUGH=20 in the environment
makes them twenty times as long.
"""

import os

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from numpyro import handlers
from numpyro.infer import MCMC, NUTS, Predictive
from numpyro.infer.reparam import LocScaleReparam
from numpyro.infer.util import constrain_fn, potential_energy

from mechanisms.models.sampling.convergence import effective_sample_size

THOROUGH = int(os.environ.get("THOROUGH", "1"))
LIMIT = 4.5


def nuts_draws(statement, observations, non_centred=(), draws=1000):
    """Every site of a NumPyro function without arguments, shaped (1, draws, ...)."""
    model = handlers.reparam(statement, {site: LocScaleReparam(0) for site in non_centred})
    model = handlers.condition(model, observations)

    def run():
        # One flat vector and a plain start compile several times as fast as `NUTS(model)`.
        trace = handlers.trace(handlers.seed(model, 0)).get_trace()
        latent = {
            name: site for name, site in trace.items() if site["type"] == "sample" and not site["is_observed"]
        }
        start, unravel = ravel_pytree({name: jnp.zeros_like(site["value"]) for name, site in latent.items()})
        kernel = NUTS(
            potential_fn=lambda x: potential_energy(model, (), {}, unravel(x)), target_accept_prob=0.9
        )
        mcmc = MCMC(kernel, num_warmup=300, num_samples=draws * THOROUGH, progress_bar=False)
        mcmc.run(jax.random.key(0), init_params=start)
        sites = jax.vmap(lambda x: constrain_fn(model, (), {}, unravel(x), return_deterministic=True))
        return {name: value[None] for name, value in sites(mcmc.get_samples()).items()}

    return _compiled_whole(run)


def _compiled_whole(function):
    """One program compiles far sooner than each of its operations by itself."""
    return {site: np.asarray(value, float) for site, value in jax.jit(function)().items()}


def simulations(statement, count):
    """Draws of every site from the prior, one mapping for each simulated class."""
    sites = _compiled_whole(lambda: Predictive(statement, num_samples=count * THOROUGH)(jax.random.key(0)))
    return [{site: value[index] for site, value in sites.items()} for index in range(count * THOROUGH)]


def with_class_statistics(quantities):
    """Adds the mean and the spread over each quantity's last axis, where a wrong hyperparameter shows."""
    wide = {name: values for name, values in quantities.items() if values.shape[-1] > 1}
    means = {f"mean {name}": values.mean(axis=-1, keepdims=True) for name, values in wide.items()}
    spreads = {f"spread of {name}": values.std(axis=-1, keepdims=True) for name, values in wide.items()}
    return quantities | means | spreads


def disagreement(ours, reference):
    """The worst gap in location and in spread, for each quantity shaped (chains, draws, columns)."""
    scores = {}
    for name, draws in ours.items():
        centre = reference[name].mean(axis=(0, 1))
        scores[f"{name}: location"] = _worst_gap(draws, reference[name])
        scores[f"{name}: spread"] = _worst_gap(np.abs(draws - centre), np.abs(reference[name] - centre))
    return scores


def _worst_gap(first, second):
    variance = sum(draws.var(axis=(0, 1)) / effective_sample_size(draws) for draws in (first, second))
    return np.abs((first.mean(axis=(0, 1)) - second.mean(axis=(0, 1))) / np.sqrt(variance)).max()


def miscalibration(truths, posteriors):
    """How far the truth's ranks among the draws are from uniform, in their mean and in their variance.

    Ranks within one class are correlated, so each class gives one average, and the classes give the error.
    """
    scores = {}
    for name in truths[0]:
        moments = []
        for truth, posterior in zip(truths, posteriors, strict=True):
            draws = posterior[name]
            centred = (draws < truth[name]).mean(axis=(0, 1)) - 0.5
            # A rank is itself estimated from correlated draws, which widens it by a known amount.
            noise = 1 / (6 * effective_sample_size((draws < np.median(draws, axis=(0, 1))).astype(float)))
            moments.append([centred.mean(), (centred**2 - noise).mean() - 1 / 12])
        gaps = np.abs(np.mean(moments, axis=0)) / np.std(moments, axis=0, ddof=1) * np.sqrt(len(moments))
        scores[f"{name}: location"], scores[f"{name}: spread"] = gaps
    return scores


def failures(scores):
    return {name: round(float(score), 1) for name, score in scores.items() if not score < LIMIT}
