"""What dropping graders, drafting them and regrading do to the scores of peer grading."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mechanisms.planning import CRITERIA, SCORES
from simulations.experiment import Experiment, Figures, Study, Unit
from simulations.forecasts import scoring
from simulations.forecasts.boxes import boxes
from simulations.forecasts.interventions import INTERVENTIONS, Outcome, Trial
from simulations.forecasts.settings import PeerCountSettings, classes_of, units_by_peers
from simulations.settings import setting
from simulations.style import INK, Z_95, legend, look, panels

NONE = "none"
HITS = "regraded-in-worst-quarter"


@dataclass(frozen=True)
class Settings(PeerCountSettings):
    interventions: tuple[str, ...] = setting(
        tuple(INTERVENTIONS.names()), "each is set beside no intervention", choices=INTERVENTIONS
    )
    drop_share: float = setting(0.2, "the share of graders who are ignored", low=0, high=0.8)
    reliability_weight: float = setting(0.75, "reliability's weight in a mix with effort", low=0, high=1)
    regrade_share: float = setting(0.2, "the share of submissions that are regraded", low=0, high=1)
    rounds: int = setting(2, "rounds of adaptive regrading", low=1, high=20)


def work(study: Study[Settings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    settings, classes, peers = study.settings, classes_of(study, unit), unit["peers"]
    if not peers:
        return scoring.instructor_rows(classes, peers=0)
    trial = Trial(
        classes,
        peer_reviews=peers * settings.students,
        dropped=round(settings.drop_share * settings.students),
        regraded=round(settings.regrade_share * settings.students),
        rounds=settings.rounds,
        reliability_weight=settings.reliability_weight,
        draws=settings.draws,
    )
    outcomes = {NONE: Outcome(trial.untouched)}
    outcomes |= {name: INTERVENTIONS[name].apply(trial) for name in settings.interventions}
    found = []
    for name, outcome in outcomes.items():
        by_score = scoring.peer_rows(classes, outcome.forecasts, settings.repeats, system=name, peers=peers)
        for score, rows in by_score.items():
            if outcome.regraded is not None:
                rank = SCORES[score].of(trial.untouched, classes.truth).argsort(axis=1).argsort(axis=1)
                rows[HITS] = np.sum(outcome.regraded & (rank < settings.students / 4), axis=1)
            found.append(rows)
    return pd.concat(found)


def summarise(study: Study[Settings], rows: pd.DataFrame) -> pd.DataFrame:
    """Each statistic's `level`, and its `gain` over no intervention in the same classes."""
    found, levels = [], {}
    for (system, peers, score), part in rows.groupby(["system", "peers", "score"], sort=False):
        of_classes = pd.concat([part[CRITERIA.names()].add_prefix("chance-"), part.filter([HITS])], axis=1)
        statistics = [scoring.distribution(study, [(1, scoring.scores_in(part))])]
        level = pd.concat([*statistics, scoring.resampled_means(study, of_classes)], axis=1)
        levels[system, peers, score] = level
        names = {"system": system, "peers": peers, "score": score}
        found.append(scoring.estimates(level, names | {"measure": "level"}))
        if system in study.settings.interventions:
            found.append(scoring.estimates(level - levels[NONE, peers, score], names | {"measure": "gain"}))
    return pd.concat(found, ignore_index=True)


def figures(study: Study[Settings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    counts = study.settings.peers
    labels = {name: INTERVENTIONS[name].label for name in study.settings.interventions}
    title, size = (
        "The average distribution of scores under each intervention",
        (5.4, 1.2 + 0.27 * len(labels)),
    )
    figure, axes = panels(title, len(counts), 2, size=size, sharex="col", sharey=True)
    for column, score in zip(axes.T, SCORES, strict=True):
        own = results[(results["score"] == score.name) & (results["measure"] == "level")]
        for panel, peers in zip(column, counts, strict=True):
            systems = dict(list(own[own["peers"] == peers].groupby("system")))
            named = {NONE: "No intervention", **labels}
            boxes(panel, {label: systems[name] for name, label in named.items()}, own)
            panel.set_title(f"Peers per submission: {peers}")
        column[-1].set_xlabel(f"{score.label} (higher is better)")
    legend(figure)
    yield "figure-3.5", figure

    title = "Each intervention's gain in the same classes, with 95% intervals"
    figure, axes = panels(title, 2, 2, size=(size[0], size[1] + 0.2), sharex="col", sharey=True)
    gains = results[results["measure"] == "gain"].set_index(["score", "statistic", "peers"]).sort_index()
    for line, statistic in zip(axes, ("mean", "first-quartile"), strict=True):
        for panel, score in zip(line, SCORES, strict=True):
            for number, peers in enumerate(counts):
                part = gains.loc[[(score.name, statistic, peers)]].set_index("system").loc[list(labels)]
                places = np.arange(len(labels)) + 0.7 * ((number + 0.5) / len(counts) - 0.5)
                style = {"linestyle": "", "label": f"{peers} per submission", **look(number)}
                panel.errorbar(part["mean"], places, xerr=Z_95 * part["se"], **style)
            panel.axvline(0, color=INK, linewidth=0.8)
            panel.locator_params(axis="x", nbins=6)
            panel.set(title=f"{score.label}: {statistic.replace('-', ' ')}", ylim=(len(labels) - 0.5, -0.5))
            panel.set_yticks(range(len(labels)), labels.values())
    for panel in axes[-1]:
        panel.set_xlabel("Gain over no intervention")
    legend(figure)
    yield "gains", figure


INTERVENTIONS_EXPERIMENT = Experiment(
    "interventions",
    "Interventions",
    "Whether dropping bad graders, a snake draft or regrading the least certain improves peer grading.",
    "Dissertation, Figure 3.5",
    Settings,
    units_by_peers,
    work,
    summarise,
    figures,
)
