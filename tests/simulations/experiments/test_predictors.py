from itertools import product

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command
from scipy.stats import beta

from mechanisms.errors import InputError
from simulations.experiments.predictors import PREDICTORS, Regression, Settings
from tests.simulations.in_memory import study_of, value

GRID = np.array(list(product((1.2, 2, 2.8), (0.7, 0.8, 0.9))))


def test_better_peers_are_predicted_to_win_more_often(tmp_path):
    small = ["--students", "40", "--simulations", "6", "--mu-e", "0.6,0.9", "--alpha-tau", "1.2,2.8"]
    call_command("simulate", "predictors", "--quick", *small, "--workers", "1", "--out", tmp_path)
    fits = pd.read_csv(tmp_path / "regressions.csv").query("criterion == 'greater-mean' and score == 'log'")
    assert value(fits, statistic="slope-alpha-tau") > 0
    assert value(fits, statistic="slope-mu-e") > 0
    assert 0 < value(fits, statistic="gain-from-mu-e") < value(fits, statistic="r-squared") <= 1
    assert len(pd.read_csv(tmp_path / "results.csv")) == 4 * 2 * 3
    assert {path.stem for path in tmp_path.glob("*.png")} == {"figure-3.7", "figure-b.1", "figure-b.2"}


@pytest.mark.parametrize("mean", [0.1, 0.7, 0.8, 0.9])
def test_effort_keeps_its_variance_as_its_mean_moves(mean):
    assert beta(*Settings().effort(mean).values()).stats() == pytest.approx((mean, beta(8, 2).var()))


@pytest.mark.parametrize("size", [1, 1e-4])
def test_the_regression_recovers_a_line_however_small_the_chances(size):
    noise = np.random.default_rng(0).normal(0, 0.003, len(GRID))
    line = Regression(GRID, size * (GRID @ [0.2, 0.9] - 0.7 + noise))
    assert [line.intercept, *line.slopes] == pytest.approx(size * np.array([-0.7, 0.2, 0.9]), rel=0.05)
    mean, sd = line.predict(np.array([[2, 0.8], [6, 0.2]]))
    assert mean[0] == pytest.approx(size * 0.42, rel=0.02)
    assert 0 < sd[0] < sd[1]


def test_chances_that_never_vary_have_no_r_squared():
    line = Regression(GRID, np.zeros(len(GRID)))
    assert np.isnan(line.r_squared)
    assert not line.predict(GRID)[0].any()


@pytest.mark.parametrize(("efforts", "message"), [("0.8", "two values"), ("0.8,0.99", "mean of 0.99")])
def test_a_grid_that_cannot_be_fitted_is_refused(efforts, message):
    with pytest.raises(InputError, match=message):
        PREDICTORS.units(study_of(PREDICTORS, mu_e=efforts))
