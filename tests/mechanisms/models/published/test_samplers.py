"""Each fast sampler draws from the posterior of its NumPyro statement."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_classes import PGZ, SOURCES
from mechanisms.classroom import prepare
from mechanisms.models import MODELS
from mechanisms.models.published import statements
from mechanisms.models.published.priors import unit_priors
from mechanisms.models.sampling.chains import Schedule
from tests.mechanisms.models import sampler_checks as checks

TOP = 5
FIXED = PGZ | {"tau_w": 6, "theta_0": 0.2, "theta_1": 0.6}
STATEMENTS = {
    "pg1": statements.pg1,
    "pg1-st": partial(statements.pg1, shared_tau=True),
    "pg1-stb": partial(statements.pg1, shared_tau=True, shared_bias=True),
    "pg2": statements.pg2,
    "pg3": statements.pg3,
    "pg3-sb": partial(statements.pg3, shared_bias=True),
    "pgz": statements.pgz,
}


@cache
def course():
    """Three uneven assignments, with staff grades, unreviewed work, absences and a reviewer from outside."""
    reviews, truth = SOURCES["pgz"].simulate(students=8, assignments=3, reviews=3, seed=1)
    away = ((reviews.grader == "s000001") & (reviews.assignment == "a001")) | (
        (reviews.grader == "s000002") & (reviews.assignment == "a000")
    )
    reviews = reviews[~away].replace({"grader": {"s000003": "visitor"}})
    reviews.loc[(reviews.author == "s000004") & (reviews.assignment == "a002"), "score"] = np.nan
    first, second = truth.iloc[[0, 5, 9, 23]].assign(staff="one"), truth.iloc[[5, 17]].assign(staff="two")
    return prepare(reviews, pd.concat([first, second]).round(), (0, TOP))


def statement_of(model, priors):
    return partial(STATEMENTS[model], course(), unit_priors(priors, course()))


def compared(model, sites):
    """The uncertain quantities, on scales where their tails are light."""
    unchecked = np.isnan(course().staff_means()) | (model == "pgz")
    quantities = {
        "grade": sites["grade"][..., unchecked],
        "bias": sites["walk"][..., -1, :] if "walk" in sites else sites["bias"],
        "log reliability": np.log(sites["reliability"]),
    }
    return checks.with_class_statistics(quantities | ({"effort": sites["effort"]} if model == "pgz" else {}))


def fast_draws(model, classroom, priors, seed, chains, schedule):
    draws = MODELS[model].infer.sample(classroom, priors, seed, chains, schedule, with_traits=True).draws
    return compared(model, draws | {"grade": draws["grade"] / TOP})


@cache
def nuts(model, fixed):
    statement = statement_of(model, FIXED if fixed else None)
    return compared(model, checks.nuts_draws(statement, statements.observations(course()), ["bias", "steps"]))


def disagreement(model, priors, reference):
    ours = fast_draws(model, course(), priors, 0, 16, Schedule(100, 500 * checks.THOROUGH, max_rounds=1))
    return checks.failures(checks.disagreement(ours, reference))


@pytest.mark.parametrize("model", STATEMENTS)
def test_with_learnt_hyperparameters_the_sampler_agrees_with_nuts(model):
    assert disagreement(model, None, nuts(model, False)) == {}


@pytest.mark.parametrize("model", ["pg1", "pg3", "pgz"] if checks.THOROUGH == 1 else STATEMENTS)
def test_with_fixed_priors_the_sampler_agrees_with_nuts(model):
    assert disagreement(model, FIXED, nuts(model, True)) == {}


def test_the_comparison_with_nuts_notices_a_wrong_prior():
    assert disagreement("pg1", FIXED | {"tau_b": 6}, nuts("pg1", True))


def simulated_course(model, sites):
    if model == "pgz":
        return replace(course(), review_score=sites["mark"], staff_score=sites["staff_mark"])
    staff_score = TOP * sites["grade"][course().staff_submission]
    return replace(course(), review_score=TOP * sites["score"], staff_score=staff_score)


@cache
def simulations(model, fixed):
    return checks.simulations(statement_of(model, FIXED if fixed else None), 40)


def miscalibration(model, priors, classes):
    schedule = Schedule(30, 60 if checks.THOROUGH == 1 else 300, max_rounds=1)
    posteriors = [
        fast_draws(model, simulated_course(model, sites), priors, seed, 4, schedule)
        for seed, sites in enumerate(classes)
    ]
    return checks.failures(checks.miscalibration([compared(model, sites) for sites in classes], posteriors))


@pytest.mark.parametrize("model", STATEMENTS)
def test_the_sampler_is_calibrated_on_classes_drawn_from_its_prior(model):
    assert miscalibration(model, None, simulations(model, False)) == {}


def test_calibration_passes_the_true_priors_and_notices_wrong_ones():
    classes = simulations("pg1", True)
    assert miscalibration("pg1", FIXED, classes) == {}
    assert miscalibration("pg1", FIXED | {"beta_tau": 1}, classes)
