"""How likely peers' forecasts are to beat one instructor's, by the number of peers for each submission."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mechanisms.planning import CRITERIA, SCORES, fit_classes, peer_review
from simulations.experiment import Experiment, Figures, Study, Unit
from simulations.forecasts import scoring
from simulations.forecasts.boxes import boxes
from simulations.forecasts.settings import PeerCountSettings, classes_of, units_by_peers
from simulations.style import legend, look, panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def work(study: Study[PeerCountSettings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    settings, classes, peers = study.settings, classes_of(study, unit), unit["peers"]
    if not peers:
        return scoring.instructor_rows(classes, peers=0)
    forecasts = fit_classes(classes, peer_review(classes, peers * settings.students), draws=settings.draws)
    return pd.concat(
        scoring.peer_rows(classes, forecasts, settings.repeats, system="peers", peers=peers).values()
    )


def summarise(study: Study[PeerCountSettings], rows: pd.DataFrame) -> pd.DataFrame:
    found, by = [], ["system", "peers", "score"]
    for key, part in rows.groupby(by, sort=False):
        statistics = [scoring.distribution(study, [(1, scoring.scores_in(part))])]
        chances = part[CRITERIA.names()].dropna(axis=1)
        statistics += [
            scoring.resampled_means(study, each)
            for each in (chances.add_prefix("chance-"), (chances > 0.5).add_prefix("likely-"))
        ]
        found.append(scoring.estimates(pd.concat(statistics, axis=1), dict(zip(by, key, strict=True))))
    return pd.concat(found, ignore_index=True)


def tables(study: Study[PeerCountSettings], rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    chances = rows.loc[rows["system"] == "peers", ["peers", "score", *CRITERIA.names()]]
    chances.insert(2, "simulation", chances.groupby(["peers", "score"]).cumcount() + 1)
    return {"chances": chances}


def figures(study: Study[PeerCountSettings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    yield "figure-3.2", _survival(rows[rows["system"] == "peers"])
    height = 1.2 + 0.4 * len(study.settings.peers)
    figure, axes = panels("The average distribution of scores", 1, 2, size=(5, height + 0.6), sharey=True)
    for panel, score in zip(axes[0], SCORES, strict=True):
        own = results[results["score"] == score.name]
        peers = {f"{count} per submission": own[own["peers"] == count] for count in study.settings.peers}
        boxes(panel, {f"Peers, {label}": part for label, part in peers.items()}, own)
        panel.set_xlabel(f"{score.label} (higher is better)")
    legend(figure)
    yield "figure-3.4", figure


def _survival(rows: pd.DataFrame) -> "Figure":
    title = "How often peers are likely to beat one instructor"
    figure, axes = panels(title, 2, len(CRITERIA.names()), size=(3.7, 2.8), sharex=True, sharey=True)
    for line, score in zip(axes, SCORES, strict=True):
        for panel, criterion in zip(line, CRITERIA, strict=True):
            for number, (peers, part) in enumerate(rows[rows["score"] == score.name].groupby("peers")):
                ordered = np.sort(part[criterion.name])
                chance = np.unique([0, *ordered, 1])
                above = 1 - np.searchsorted(ordered, chance, side="right") / len(ordered)
                label = f"{peers} per submission"
                panel.step(chance, above, where="post", label=label, markevery=[0], **look(number))
            panel.set_title(criterion.label)
        line[0].set_ylabel(f"{score.label}\nShare of classes above it")
    for panel in axes[-1]:
        panel.set_xlabel("Chance that the criterion holds")
    legend(figure)
    return figure


DOMINANCE = Experiment(
    "dominance",
    "Forecast dominance",
    "How likely peers' grades are to be better than one instructor's, with 4, 6 or 8 peers.",
    "Dissertation, Figures 3.2 and 3.4",
    PeerCountSettings,
    units_by_peers,
    work,
    summarise,
    figures,
    tables,
)
