import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command

from mechanisms.errors import InputError
from simulations.experiments.dominance import DOMINANCE
from tests.simulations.in_memory import results_of, study_of, value


def test_more_peers_beat_the_instructor_more_often_and_stricter_criteria_hold_less_often(tmp_path):
    call_command("simulate", "dominance", "--quick", "--peers", "4,8", "--workers", "1", "--out", tmp_path)
    results, chances = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("results", "chances"))
    for score in ("log", "squared-error"):
        four, instructor, eight = (
            value(results, system=system, peers=peers, score=score, statistic="mean")
            for system, peers in (("peers", 4), ("instructor", 0), ("peers", 8))
        )
        assert four < instructor < eight
    assert len(chances) == 2 * 2 * 10
    assert (chances["first-order"] <= chances["second-order"]).all()
    assert (chances["second-order"] <= chances["greater-mean"]).all()
    own = chances.query("peers == 4 and score == 'log'")["greater-mean"]
    names = {"peers": 4, "score": "log", "statistic": "chance-greater-mean"}
    assert value(results, **names) == pytest.approx(own.mean(), abs=1e-5)
    assert value(results, "se", **names) == pytest.approx(own.sem(), rel=0.25)
    assert {path.stem for path in tmp_path.glob("*.png")} == {"figure-3.2", "figure-3.4"}


def test_the_hyperparameters_reach_the_classes():
    small = {"students": 30, "simulations": 4, "peers": 3, "repeats": 10}
    usual, exact = (results_of(DOMINANCE, **small, **more) for more in ({}, {"alpha_tau": 50, "tau_b": 100}))
    names = {"system": "peers", "score": "squared-error", "statistic": "mean"}
    assert value(usual, **names) < 1.5 * value(exact, **names)
    assert np.isfinite(exact[["mean", "se"]]).all(axis=None)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"students": 8}, "take more than 8 students"),
        ({"mu_s": 6}, "above the highest mark"),
        ({"students": 2000, "simulations": 1000}, "at most 500,000"),
    ],
)
def test_impossible_settings_are_refused_before_any_work(settings, message):
    with pytest.raises(InputError, match=message):
        DOMINANCE.units(study_of(DOMINANCE, **settings))
