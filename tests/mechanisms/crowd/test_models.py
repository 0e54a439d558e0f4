from dataclasses import replace

import girth
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import gaussian_kde

from mechanisms.crowd.comparison import best_models, compare_models
from mechanisms.crowd.models import ERROR_MODELS
from mechanisms.crowd.responses import Responses
from mechanisms.progress import ignore_progress
from tests.crowds import responses_of


def complete(chances, seed=0):
    """Every worker's response to every task, from chances by task and worker."""
    task, worker = np.indices(chances.shape).reshape(2, -1)
    correct = np.random.default_rng(seed).random(chances.size) < chances.ravel()
    return Responses(worker, task, task % 2, correct, *chances.shape[::-1])


def curves_of(name, responses):
    fitted = ERROR_MODELS[name].fit(responses)
    return fitted.curves.take(fitted.curve_of)


def test_the_1pl_is_girths():
    responses = responses_of(difficulty=1.0, tasks=30, each=20)
    matrix = np.full((responses.tasks, responses.workers), girth.INVALID_RESPONSE)
    matrix[responses.task, responses.worker] = responses.correct
    theirs = girth.onepl_mml(matrix)
    a, b, _ = curves_of("1PL", responses)
    assert a[0] == pytest.approx(theirs["Discrimination"], abs=0.005)
    assert b == pytest.approx(theirs["Difficulty"], abs=0.01)
    abilities = girth.ability_mle(matrix, b, a)
    expected = np.nan_to_num(abilities, nan=np.nanmean(abilities))
    assert ERROR_MODELS["1PL"].fit(responses).ability == pytest.approx(expected, abs=0.01)


def test_the_2pl_and_3pl_recover_their_curves():
    ability = np.random.default_rng(1).normal(size=3000)
    a, b = np.tile([0.8, 2.5], 10), np.linspace(-1, 1, 20)
    logistic = expit(a[:, None] * (ability - b[:, None]))
    found = curves_of("2PL", complete(logistic))
    assert found.discrimination == pytest.approx(a, rel=0.25)
    assert found.difficulty == pytest.approx(b, abs=0.25)

    c = np.tile([0, 0, 0.3, 0.3], 5)
    found = curves_of("3PL", complete(c[:, None] + (1 - c[:, None]) * logistic))
    # Only on a steep, hard task do many workers have to guess.
    telling = (a > 1) & (b > 0)
    assert found.guessing[telling] == pytest.approx(c[telling], abs=0.05)


def test_dawid_skene_hedges_a_perfect_record_and_fills_in_an_unmet_category():
    worker, task = np.array([0, 0, 0, 0, 1, 1]), np.array([0, 1, 2, 3, 0, 1])
    fitted = ERROR_MODELS["DS"].fit(
        Responses(worker, task, task // 2, np.array([1, 1, 1, 0, 0, 0], bool), 2, 4)
    )
    assert fitted.accuracy.tolist() == [[7 / 8, 0.5], [1 / 8, 0.5]]
    assert fitted.log_likelihood == pytest.approx(4 * np.log(7 / 8) + 2 * np.log(0.5))


def test_proficiency_is_what_sampling_difficulties_would_give():
    responses = responses_of(difficulty=1.5)
    fitted = ERROR_MODELS["1PL"].fit(responses)
    a, b, _ = curves_of("1PL", responses)
    drawn = gaussian_kde(b, "silverman").resample(50_000, seed=0)
    assert fitted.proficiency() == pytest.approx(
        expit(a[0] * (fitted.ability[:, None] - drawn)).mean(1), abs=0.005
    )


@pytest.mark.parametrize(
    ("habits", "best"), [({"lean": 1.0}, "DS"), ({"difficulty": 2.0, "workers": 60, "each": 50}, "1PL")]
)
def test_both_comparisons_choose_the_model_that_made_the_data(habits, best):
    table = compare_models(responses_of(**habits), np.random.default_rng(0), ignore_progress)
    assert best_models(table) == {"cross_validation": best, "bic": best}


@given(st.integers(0, 10**6), st.sampled_from([0, 0.1, 0.5, 1]), st.sampled_from(ERROR_MODELS.names()))
def test_every_model_gives_probabilities_for_any_pattern_of_errors(seed, accuracy, name):
    responses = responses_of(workers=6, tasks=8, each=2, seed=seed)
    responses = replace(responses, correct=np.random.default_rng(seed).random(len(responses)) < accuracy)
    fitted = ERROR_MODELS[name].fit(responses)
    for chances in (fitted.predict(responses), fitted.proficiency(), fitted.homogeneous().predict(responses)):
        assert ((chances >= 0) & (chances <= 1 + 1e-12)).all()
    assert -np.inf < fitted.log_likelihood <= 1e-9
