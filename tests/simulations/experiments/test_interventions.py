import pandas as pd
from django.core.management import call_command

from simulations.experiments.dominance import DOMINANCE
from simulations.experiments.interventions import INTERVENTIONS_EXPERIMENT
from tests.simulations.in_memory import results_of, value

SMALL = {"students": 20, "simulations": 3, "peers": 3, "repeats": 10, "draws": 20}


def test_dropping_graders_hurts_and_regrading_helps(tmp_path):
    options = ["--quick", "--peers", "4", "--repeats", "10", "--workers", "1", "--out", tmp_path]
    call_command("simulate", "interventions", *options)
    results = pd.read_csv(tmp_path / "results.csv").query("score == 'squared-error'")
    gains = results.query("measure == 'gain' and statistic == 'mean'").set_index("system")
    assert gains["mean"]["drop-effort"] < -2 * gains["se"]["drop-effort"]
    assert (gains["mean"] > 2 * gains["se"])[["regrade", "adaptive-regrade"]].all()
    hits = results.query("statistic == 'regraded-in-worst-quarter'")
    assert list(hits["system"]) == ["regrade", "adaptive-regrade"]
    assert hits["mean"].between(6, 10).all()
    assert {path.stem for path in tmp_path.glob("*.png")} == {"figure-3.5", "gains"}


def test_an_intervention_on_nobody_gains_exactly_nothing():
    names = "drop-mixture,regrade,adaptive-regrade"
    results = results_of(
        INTERVENTIONS_EXPERIMENT, **SMALL, interventions=names, drop_share=0, regrade_share=0
    )
    gains = results[results["measure"] == "gain"]
    assert gains["system"].nunique() == 3
    assert (gains[["mean", "se"]] == 0).all(axis=None)


def test_the_classes_are_those_of_the_dominance_experiment():
    names = {"score": "log", "statistic": "first-quartile"}
    ours = results_of(INTERVENTIONS_EXPERIMENT, **SMALL, interventions="regrade")
    assert value(ours, system="none", **names) == value(
        results_of(DOMINANCE, **SMALL), system="peers", **names
    )
