import numpy as np
import pytest

from mechanisms.models import MODELS
from mechanisms.models.published.hyperparameters import MEAN_GRADE, MEAN_GRADE_SD
from mechanisms.models.sampling.chains import Schedule
from simulations.supervising.cohorts import GENERATORS, simulated_cohort
from simulations.supervising.laplace import FORMS, LaplaceFits

STUDENTS, CHECKS = 24, 9


@pytest.fixture(scope="module")
def cohort():
    generators = [GENERATORS["mixed"], GENERATORS["generous-bias"]]
    return simulated_cohort(generators, STUDENTS, 3, np.random.default_rng(0))


def first(checks):
    return np.tile(np.arange(STUDENTS) < checks, (2, 1))


def fitted(cohort, model, checks):
    fits = LaplaceFits(cohort, model)
    for done in range(checks + 1):
        fits.refit(first(done))
    return fits


@pytest.mark.parametrize("model", ["pg1", "pg1-st", "pg1-stb"])
def test_given_the_precisions_the_posterior_is_exact(cohort, model):
    fits, graph = fitted(cohort, model, CHECKS - 1), cohort.graph
    tau_s, tau_b = fits.tau_s[1, 0], fits.tau_b[1, 0]
    weights = (fits.typical * fits.relative)[1, graph.review_grader]
    fits.refit(first(CHECKS))

    # One weighted regression on every grade, every bias and the mean, where a check is a very exact review.
    unknowns = np.eye(STUDENTS + fits.biases.size + 1)
    grades, biases, mean = unknowns[:STUDENTS], unknowns[STUDENTS:-1], unknowns[-1:]
    parts = [
        (grades[graph.review_submission] + biases[fits.biases.index], cohort.scores[1] / 10, weights),
        (grades - mean, 0, tau_s),
        (biases, 0, tau_b),
        (mean, MEAN_GRADE, MEAN_GRADE_SD**-2),
        (grades[:CHECKS], cohort.truth[1, :CHECKS] / 10, 1e12),
    ]
    covariance = np.linalg.inv(sum((design.T * weight) @ design for design, _, weight in parts))
    centre = covariance @ sum((design.T * weight * seen).sum(axis=1) for design, seen, weight in parts)
    (belief,) = fits.beliefs(np.array([1]))
    assert belief.mean == pytest.approx(10 * centre[:STUDENTS], abs=1e-5)
    assert belief.factors @ belief.factors.T == pytest.approx(
        100 * covariance[:STUDENTS, :STUDENTS], abs=1e-6
    )


@pytest.mark.parametrize("model", FORMS)
def test_it_agrees_with_the_models_own_sampler(cohort, model):
    for place, belief in enumerate(fitted(cohort, model, CHECKS).beliefs(np.arange(2))):
        classroom = cohort.classroom(place).revealing(np.arange(CHECKS))
        run = MODELS[model].infer.sample(classroom, None, 0, chains=24, schedule=Schedule(30, 60, 1))
        draws = run.draws["grade"].reshape(-1, STUDENTS)[:, CHECKS:]
        sd = np.sqrt(draws.var(axis=0).mean())
        assert np.sqrt(np.mean((belief.mean[CHECKS:] - draws.mean(axis=0)) ** 2)) < 0.15 * sd
        assert np.sqrt(belief.variance[CHECKS:].mean()) == pytest.approx(sd, rel=0.12)
