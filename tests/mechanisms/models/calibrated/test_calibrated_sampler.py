"""The fast sampler draws from the posterior that the NumPyro statement defines."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_classes import SOURCES
from mechanisms.classroom import prepare
from mechanisms.models.calibrated.design import Design
from mechanisms.models.calibrated.sampler import Sampler
from mechanisms.models.calibrated.statement import calibrated
from mechanisms.models.sampling.chains import Schedule, run_chains
from tests.mechanisms.models import sampler_checks as checks

SITES = ("quality", "bias", "precision", "coefficients", "spreads")


@pytest.fixture(scope="module")
def design():
    """Two assignments crowded at the top of the scale, with uneven reviews and one or two markers."""
    reviews, truth = SOURCES["pgz"].simulate(9, 2)
    staff = pd.concat([truth[::2].assign(staff="t1"), truth[::6].round().assign(staff="t2")])
    return Design.of(prepare(reviews.sample(frac=0.8, random_state=0), staff, (0, 5)))


def columns(sites, leading):
    flat = {name: sites[name].reshape(*sites[name].shape[:leading], -1) for name in SITES}
    each = {f"spread {place}": flat["spreads"][..., [place]] for place in range(4)}
    return checks.with_class_statistics(flat) | each


def sample(design, chains, draws, seed=0):
    sampler = Sampler(design, chains, np.random.default_rng(seed))
    sampler.warm_up(15)
    return run_chains(sampler.sweep, Schedule(0, draws, max_rounds=1), ["spreads"]).draws, sampler.averages


def test_it_agrees_with_nuts(design):
    observed = {"review_score": design.review_score, "staff_score": design.staff_score}
    reference = checks.nuts_draws(partial(calibrated, design), observed, draws=4000)
    draws, averages = sample(design, 32, 400 * checks.THOROUGH)
    assert not checks.failures(checks.disagreement(columns(draws, 2), columns(reference, 2)))
    for name in ("quality", "coefficients"):
        assert averages[name] == pytest.approx(reference[name].mean(axis=(0, 1)), abs=0.03)
    variance = averages["quality_squared"] - averages["quality"] ** 2
    assert variance == pytest.approx(reference["quality"].var(axis=(0, 1)), rel=0.15)


def test_it_is_calibrated_on_classes_drawn_from_its_prior(design):
    truths, posteriors = checks.simulations(partial(calibrated, design), 100), []
    for seed, truth in enumerate(truths):
        simulated = replace(design, review_score=truth["review_score"], staff_score=truth["staff_score"])
        posteriors.append(columns(sample(simulated, 8, 40, seed)[0], 2))
    assert not checks.failures(checks.miscalibration([columns(truth, 0) for truth in truths], posteriors))
