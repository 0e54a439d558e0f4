"""The experiments of chapter 4, on few semesters."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.published_results import PUBLISHED, compared, read
from mechanisms.classroom import prepare
from mechanisms.metagrading import Options
from simulations.experiments import EXPERIMENTS
from simulations.peers.terms import Scorer, Variant
from simulations.style import styled
from tests.semesters import careful_class, semester
from tests.shared_data import needs_shared_data
from tests.simulations.in_memory import results_of, rows_of, study_of, value

PUBLISHED_POINTS = {
    "integrity": {"assignments": 2, "semesters": 12},
    "binary-effort": {"active": 30, "semesters": 20},
    "continuous-effort": {"assignments": 6, "semesters": 20},
    "robustness": {"strategic": 70, "strategies": "hedge,all-tens", "semesters": 20},
    "strategic-integrity": {"strategic": 50, "strategies": "hedge,merge-signals", "semesters": 15},
}


@needs_shared_data
@pytest.mark.parametrize(("name", "settings"), PUBLISHED_POINTS.items())
def test_the_published_means_are_matched(name, settings):
    ours, published = results_of(EXPERIMENTS[name], **settings), read(PUBLISHED)
    assert list(ours.columns) == list(published.columns)
    tried = published.merge(ours[["experiment", "strategy", "x"]].drop_duplicates())
    assert len(tried) >= 13
    assert compared(ours, tried)["matched"].mean() >= 0.9
    assert compared(ours.assign(mean=-ours["mean"]), tried)["matched"].mean() < 0.5


def test_a_mechanisms_results_do_not_depend_on_its_company():
    settings = {"students": 20, "semesters": 3, "strategic": 5, "assignments": 2}
    alone = results_of(EXPERIMENTS["robustness"], mechanisms="phi-p-kl", strategies="hedge", **settings)
    among = results_of(EXPERIMENTS["robustness"], **settings)
    assert len(alone.merge(among)) == len(alone) == 6


def test_robustness_gives_the_sample_variance_and_an_auc_that_favours_the_better_paid():
    robustness = EXPERIMENTS["robustness"]
    study = study_of(
        robustness, mechanisms="mse", strategies="hedge,add-noise,truthful", strategic=30, semesters=12
    )
    rows = rows_of(robustness, study)
    results = robustness.summarise(study, rows)
    gains = rows.query("metric == 'rank_gain' and strategy == 'hedge'")["value"]
    assert value(results, strategy="hedge", metric="rank_gain_variance") == pytest.approx(gains.var())
    hedge, noise, truthful = (
        value(results, strategy=name, metric="auc") for name in study.settings.strategies
    )
    assert hedge < 0.2 < 0.45 < truthful < 0.55 < 0.65 < noise
    assert value(results, strategy="truthful", metric="rank_gain") == 0


def test_the_tradeoff_is_the_mean_of_its_two_experiments_and_balanced_breaks_it():
    common = {"mechanisms": "balanced,mse-p", "bias_correction": False, "semesters": 4}
    integrity = results_of(EXPERIMENTS["integrity"], students=60, assignments="5,10", **common)
    robustness = results_of(EXPERIMENTS["robustness"], strategic="20,60", **common)
    own = {"integrity_students": 60, "integrity_assignments": "5,10", "integrity_semesters": 4}
    tradeoff = results_of(EXPERIMENTS["tradeoff"], strategic="20,60", **own, **common)
    means = pd.concat([integrity, robustness]).groupby(["mechanism", "metric"])["mean"].mean()
    for point in tradeoff[tradeoff["strategy"] == ""].itertuples():
        assert point.mean == pytest.approx(means[point.mechanism, point.metric])
    assert means["balanced", "tau"] > 0.65
    assert means["balanced", "rank_gain"] < -10 < 0 < means["mse-p", "rank_gain"]


def test_estimating_bias_recovers_grades_better_where_there_is_bias():
    results = results_of(EXPERIMENTS["grade-recovery"], assignments=40)
    consensus, blind, full = results.query("metric == 'mse_biased_agents'")["mean"]
    assert full < blind < consensus


def test_a_class_that_has_no_clusters_leaves_dmi_out_and_scales_the_sweep(capsys):
    results = results_of(
        EXPERIMENTS["binary-effort"], students=30, assignments=1, semesters=2, mechanisms="mse,dmi"
    )
    assert "dmi needs clusters" in capsys.readouterr().err
    assert results["x"].tolist() == list(range(3, 30, 3))


def test_students_who_earned_the_same_are_tied():
    reports = semester(0, 100, 10).reports
    scores = Scorer(Variant("oa", False), Options())(reports)
    assert len(set(scores)) == len(set(np.rint(scores * 3 * 40)))


TINY = {"students": 12, "mechanisms": "mse-p,loo", "semesters": 2, "assignments": 2}


@pytest.mark.parametrize(
    ("name", "is_real", "settings", "names"),
    [
        ("integrity", False, TINY, ["integrity", "integrity-corrected"]),
        ("integrity", True, {"mechanisms": "oa", "semesters": 2}, ["integrity"]),
        ("binary-effort", False, TINY, ["binary-effort"]),
        ("strategic-integrity", False, TINY | {"strategic": "0,12"}, ["strategic-integrity"]),
        (
            "robustness",
            False,
            TINY | {"strategic": "0,6", "mechanisms": "oa"},
            ["rank-gain", "auc", "rank-gain-variance"],
        ),
        ("robustness", True, {"mechanisms": "oa", "deviators": 3}, ["rank-gain", "rank-gain-variance"]),
        ("tradeoff", True, {"mechanisms": "oa,mse", "deviators": 3, "blocks": 1}, ["tradeoff"]),
        ("grade-recovery", False, {"assignments": 3}, ["grade-recovery"]),
    ],
)
def test_every_figure_has_its_data_on_it(name, is_real, settings, names):
    experiment = EXPERIMENTS[name]
    study = study_of(experiment, prepare(*careful_class(), (0, 10)) if is_real else None, **settings)
    rows = rows_of(experiment, study)
    with styled():
        figures = dict(experiment.figures(study, experiment.summarise(study, rows), rows))
    assert sorted(figures) == sorted(names)
    assert all(
        len(panel.lines) + len(panel.patches) > 1 for figure in figures.values() for panel in figure.axes
    )
