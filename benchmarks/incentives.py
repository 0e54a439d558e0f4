"""How well each mechanism measures reviewers, and what a student gains by gaming it.

Run `python -m benchmarks.incentives [tradeoff|balanced|responses|short_terms|flags|skipping|classes]`.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.best_responses import BALANCED, responses
from mechanisms.classroom import Classroom, prepare
from mechanisms.errors import InputError
from mechanisms.metagrading import (
    MECHANISMS,
    Mechanism,
    Options,
    Reports,
    metagrade,
    metagrade_classroom,
    reviewing_grade,
)
from simulations.agents import Semester, simulate_semester
from simulations.measures import rank_gains, tau
from simulations.strategies import STRATEGIES, Strategy
from tests.shared_data import CLASS_SCALES, DATA, real_class

SEED = 2027  # none of the semesters on which the constants of `balanced` were chosen
CLASSMATES = range(10, 100, 10)
DEVIATIONS = [strategy for strategy in STRATEGIES if strategy.name != "truthful"]


def semesters(count: int, assignments: int = 10, clustered: bool = False) -> list[Semester]:
    rng = np.random.default_rng(SEED)
    return [simulate_semester(rng, 100, assignments, clustered=clustered) for _ in range(count)]


def taus(mechanism: Mechanism, options: Options, terms: list[Semester]) -> pd.Series:
    """Against effort with bias correction, and against squared error without."""
    return pd.Series(
        tau(
            mechanism.scores(term.reports, options),
            term.effort if options.bias_correction else -term.squared_error(),
        )
        for term in terms
    )


def gains(
    mechanism: Mechanism, options: Options, strategy: Strategy, terms: list[Semester], deviators: int
) -> pd.DataFrame:
    """The mean rank gain in each semester; the semesters take turns through the numbers of strategic classmates."""
    rows = []
    for number, term in enumerate(terms):
        classmates = CLASSMATES[number % len(CLASSMATES)]
        played = term.playing(strategy, np.arange(classmates))
        rows.append(
            (classmates, rank_gains(played, mechanism, options, strategy, range(100 - deviators, 100)).mean())
        )
    return pd.DataFrame(rows, columns=["classmates", "gain"])


def tradeoff() -> pd.DataFrame:
    """Every mechanism on 45 semesters: tau, and the mean rank gain of hedging and of the best listed strategy.

    `fix-bias` is left out, since it makes reports better.
    """
    rows = {}
    for mechanism in MECHANISMS:
        terms = semesters(45, clustered=mechanism.name == "dmi")
        row: dict[tuple[str, str], object] = {}
        for name, options in (("error", Options(False)), ("effort", Options(True))):
            if name == "error" or mechanism.corrects_bias:
                gaming = (strategy for strategy in DEVIATIONS if strategy.name != "fix-bias")
                gain = pd.Series(
                    {s.name: gains(mechanism, options, s, terms, 2)["gain"].mean() for s in gaming}
                )
            row[name, "tau"] = round(taus(mechanism, options, terms).mean(), 2)
            row[name, "hedge"] = round(gain["hedge"])
            row[name, "best"] = f"{gain.max():+.0f} {gain.idxmax()}"
        rows[mechanism.name] = row
    return pd.DataFrame(rows).T


def balanced() -> pd.DataFrame:
    """`balanced` on 540 semesters: tau, and each strategy's rank gain by the number of strategic classmates."""
    terms, rows = semesters(540), {}
    for correction in (False, True):
        options = Options(correction)
        found = taus(BALANCED, options, terms)
        print(f"bias correction {correction}: tau {found.mean():.3f} ± {found.sem():.3f}")
        for strategy in DEVIATIONS:
            table = gains(BALANCED, options, strategy, terms, 4)
            summary = {"mean": table["gain"].mean(), "se": table["gain"].sem()}
            rows[correction, strategy.name] = summary | table.groupby("classmates")["gain"].mean().to_dict()
    return pd.DataFrame(rows).T.round(1)


def flags() -> pd.DataFrame:
    """Per cent of reviewers flagged, and their mean grade, when ten of 100 play a strategy, in 60 semesters."""
    rows = {}
    for name in ("truthful", "mild-hedge", "hedge", "revert-to-prior", "all-tens"):
        players = 100 if name == "truthful" else 10
        played = (term.playing(STRATEGIES[name], np.arange(players)) for term in semesters(60))
        table = pd.concat(
            metagrade_classroom(prepare(term.table(), None, (0, 10)))[:players] for term in played
        )
        rows[name] = {
            "grade": table["meta_grade"].mean(),
            "1% grade": table["meta_grade"].quantile(0.01),
        } | dict(100 * table[["constant", "hedged"]].mean())
    return pd.DataFrame(rows).T.round(1)


def short_terms() -> pd.DataFrame:
    """The rank gain of hedging beside ten who do the same, by the length of the term, in 60 semesters."""
    rows = {}
    for assignments in (1, 2, 3, 5, 10):
        terms = semesters(60, assignments)
        rows[f"{4 * assignments} reviews"] = {
            strategy.name: np.mean(
                [
                    rank_gains(
                        term.playing(strategy, np.arange(10)), BALANCED, Options(), strategy, range(96, 100)
                    )
                    for term in terms
                ]
            )
            for strategy in (
                STRATEGIES["hedge"],
                STRATEGIES["mild-hedge"],
                STRATEGIES["revert-to-prior"],
                STRATEGIES["all-tens"],
            )
        }
    return pd.DataFrame(rows).T.round()


def skipping() -> pd.DataFrame:
    """Change in the reviewing grade of a student who scores at random and stops early, in 40 semesters.

    With hindsight, the student knows every grade in advance and stops at the best moment short of finishing.
    """
    rng, rows = np.random.default_rng(SEED), {}
    for assignments in (1, 3, 10):
        changes = []
        for term in semesters(40, assignments):
            table = term.table()
            own = table.index[table["grader"] == "s000"]
            table.loc[own, "score"] = rng.integers(0, 11, len(own))
            done = np.arange(1, len(own) + 1)
            quality = [metagrade(table.drop(own[count:]))["meta_grade"][0] for count in done]
            grades = reviewing_grade(quality, done, len(own))
            changes.append(grades[:-1] - grades[-1])
        change = np.array(changes)
        rows[f"{4 * assignments} reviews"] = {
            "after one": change[:, 0].mean(),
            "after one, luckiest": change[:, 0].max(),
            "skips the last": change[:, -1].mean(),
            "with hindsight": change.max(axis=1).mean(),
            "hindsight pays, %": 100 * np.mean(change.max(axis=1) > 0),
        }
    return pd.DataFrame(rows).T.round(1)


def _tau_on_hidden_work(classroom: Classroom, mechanism: str, share: float, seed: int) -> float:
    reports = Reports.of(classroom)
    shown = np.random.default_rng(seed).random(len(classroom.authors)) < share
    misses = (reports.score - reports.with_staff(np.full(len(reports.score), np.nan))) ** 2
    error = reports.by_grader.known_mean(np.where(shown[reports.submission], np.nan, misses))
    try:
        table = metagrade_classroom(
            classroom.revealing(np.flatnonzero(shown)), mechanism, bias_correction=False
        )
    except InputError:
        return np.nan
    return tau(table["score"].to_numpy()[~np.isnan(error)], -error[~np.isnan(error)])


def classes() -> pd.DataFrame:
    """Tau against reviewers' squared error from staff grades that the mechanism did not see.

    No bias correction. The last column shows it a random 20% of the staff grades (10 draws, mean of the classes).
    """
    if not DATA.is_dir():
        print("The real classes are skipped: the research data in ../shared is absent.")
        return pd.DataFrame()
    rooms = {name: prepare(*real_class(name)) for name in CLASS_SCALES}
    rows = {}
    for mechanism in MECHANISMS.names():
        row = {name: _tau_on_hidden_work(room, mechanism, 0, 0) for name, room in rooms.items()}
        shown = [
            _tau_on_hidden_work(room, mechanism, 0.2, seed) for room in rooms.values() for seed in range(10)
        ]
        rows[mechanism] = row | {"mean": pd.Series(row).mean(), "20% shown": pd.Series(shown).mean()}
    return pd.DataFrame(rows).T.round(2)


if __name__ == "__main__":
    parts: dict[str, Callable[[], pd.DataFrame]] = {
        part.__name__: part for part in (tradeoff, balanced, responses, short_terms, flags, skipping, classes)
    }
    for name in sys.argv[1:] or parts:
        print(parts[name].__doc__, parts[name]().to_string(), sep="\n", end="\n\n")
