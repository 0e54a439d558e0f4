"""Every way to spend a fixed budget of peer and instructor grades, from trust but verify to divide and conquer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mechanisms.errors import InputError
from mechanisms.planning import SCORES, BudgetAllocation, budget_allocations, carry_out
from simulations.experiment import Experiment, Figures, Study, Unit
from simulations.forecasts import scoring
from simulations.forecasts.settings import OneWorldSettings, classes_of
from simulations.settings import setting
from simulations.style import MUTED, curve, legend, look, panels

MOST_PEERS = 50
PARTS = {
    "whole": "Whole class, instructor expected",
    "whole-realised": "Whole class, instructor realised",
    "peers": "Peer-graded part",
    "instructor": "Instructor's part, expected",
    "instructor-realised": "Instructor's part, realised",
}


@dataclass(frozen=True)
class Settings(OneWorldSettings):
    peer_reviews: int = setting(480, "peer grades that a class may use", low=1, high=40_000)
    staff_grades: int = setting(60, "instructor grades that a class may use", low=0, high=2000)

    def allocations(self) -> list[BudgetAllocation]:
        """Those in which peers grade something, and every student has enough of others' work to review."""
        return [
            one
            for one in budget_allocations(self.students, self.peer_reviews, self.staff_grades)
            if -(-one.peer_reviews // self.students) < one.peer_graded
            and one.peers_per_submission <= MOST_PEERS
        ]


def units(study: Study[Settings]) -> list[Unit]:
    settings = study.settings
    settings.check_peers(settings.peer_reviews // settings.students)
    if not (allocations := settings.allocations()):
        raise InputError(f"No allocation of this budget gives a submission from 1 to {MOST_PEERS} peers.")
    sizes = [*(one.peer_graded for one in allocations), 0]
    return [{"peer_graded": size, **batch} for size in sizes for batch in settings.batches()]


def work(study: Study[Settings], unit: Unit, rng: np.random.Generator) -> pd.DataFrame:
    classes, size = classes_of(study, unit), unit["peer_graded"]
    if not size:
        return scoring.instructor_rows(classes, peer_graded=0)
    (allocation,) = (one for one in study.settings.allocations() if one.peer_graded == size)
    forecasts = carry_out(classes, allocation, study.settings.draws)
    return pd.concat(
        scoring.score_rows(
            score.of(forecasts, classes.truth)[:, :size], score=score.name, system="peers", peer_graded=size
        )
        for score in SCORES
    )


def summarise(study: Study[Settings], rows: pd.DataFrame) -> pd.DataFrame:
    """Each statistic's `level`, and its `gain` over the first allocation in the same classes."""
    found = []
    for score in SCORES:
        groups = rows[rows["score"] == score.name].groupby(["system", "peer_graded"])
        scores = {key: scoring.scores_in(part) for key, part in groups}
        alone = {name: scoring.distribution(study, [(1, scores[name, 0])]) for name in scoring.INSTRUCTORS}
        first: dict[str, pd.DataFrame] = {}
        for one in study.settings.allocations():
            peers = one.peer_graded, scores["peers", one.peer_graded]
            levels = {
                part: scoring.distribution(study, [peers, (one.staff_only, scores[instructor, 0])])
                for part, instructor in zip(("whole", "whole-realised"), scoring.INSTRUCTORS, strict=True)
            }
            levels["peers"] = scoring.distribution(study, [peers])
            gains = {part: levels[part] - level for part, level in first.items()}
            first = first or levels
            design = vars(one) | {"peers": one.peers_per_submission, "score": score.name}
            found += [
                scoring.estimates(values, design | {"part": part, "measure": measure})
                for measure, parts in (("level", levels | alone), ("gain", gains))
                for part, values in parts.items()
            ]
    return pd.concat(found, ignore_index=True)


def figures(study: Study[Settings], results: pd.DataFrame, rows: pd.DataFrame) -> Figures:
    settings, allocations = study.settings, study.settings.allocations()
    title = f"Spending {settings.peer_reviews:,} peer grades and {settings.staff_grades:,} instructor grades"
    figure, axes = panels(title, 2, 2, size=(5.2, 3.1), sharex=True)
    places = {one.peer_graded: place for place, one in enumerate(allocations)}
    levels = results[results["measure"] == "level"].assign(x=results["peer_graded"].map(places))
    ticks = dict(list(enumerate(allocations))[:: 1 + len(allocations) // 9])
    for column, score in zip(axes.T, SCORES, strict=True):
        for panel, statistic in zip(column, ("fifth-percentile", "mean"), strict=True):
            own = levels[(levels["score"] == score.name) & (levels["statistic"] == statistic)]
            for number, (part, label) in enumerate(PARTS.items()):
                line = own[own["part"] == part]
                if part in scoring.INSTRUCTORS:
                    dashes = "--" if part == "instructor" else ":"
                    panel.axhline(
                        line["mean"].iloc[0], color=MUTED, linestyle=dashes, linewidth=1, label=label
                    )
                else:
                    curve(panel, line, label, **look(number))
            panel.set_title(f"{score.label}: {statistic.replace('-', ' ')}")
        column[-1].set_xticks(
            list(ticks),
            [f"{one.peer_graded}\n{one.peers_per_submission}" for one in ticks.values()],
        )
        column[-1].set_xlabel(
            "Submissions graded by peers, and peers for each\nTrust but verify  →  divide and conquer"
        )
    legend(figure, columns=3)
    yield "figure-3.6", figure


BUDGET = Experiment(
    "budget",
    "A fixed budget",
    "Which split of a fixed budget of peer and instructor grades is best on average, and for the worst graded.",
    "Dissertation, Table 3.1 and Figure 3.6",
    Settings,
    units,
    work,
    summarise,
    figures,
)
