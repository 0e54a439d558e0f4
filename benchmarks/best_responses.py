"""A search for the strategy that gains most under `balanced`, run by `benchmarks.incentives`.

Each family's best member is chosen on one set of semesters and measured on another, so that the luck of the
search is no part of the figure.
"""

from collections.abc import Callable, Iterable
from itertools import product

import numpy as np
import pandas as pd

from mechanisms.metagrading import MECHANISMS, Options
from simulations.agents import Semester, simulate_semester
from simulations.measures import rank_gains
from simulations.strategies import Sight, Strategy

BALANCED = MECHANISMS["balanced"]
SIGNALS = np.arange(11)
SEARCH_DEVIATORS = 10


def named(name: str, intend: Callable[[Sight], np.ndarray]) -> Strategy:
    return Strategy(name, name, name, intend)


def mapping(reports: Iterable[float]) -> Strategy:
    """Named by its reports for the signals 0 to 10."""
    table = np.clip(np.rint(list(reports)), 0, 10).astype(int)
    return named(" ".join(map(str, table)), lambda sight: table[sight.signal.astype(int)])


def noisy(factor: float, sd: float) -> Strategy:
    return named(
        f"slope {factor}, noise {sd}", lambda sight: 7 + factor * (sight.signal - 7) + sd * sight.noise
    )


def mixture(factor: float, above: float) -> Strategy:
    """Hedges on the reviews whose standard normal draw is above a threshold."""
    return named(
        f"slope {factor} when z > {above}",
        lambda sight: np.where(sight.noise > above, 7 + factor * (sight.signal - 7), sight.signal),
    )


def families() -> dict[str, list[Strategy]]:
    slopes = (0.3, 0.5, 0.65, 0.75, 0.85, 0.9, 1, 1.15, 1.3)
    return {
        "affine": [
            mapping(7 + a * (SIGNALS - 7) + b) for a, b in product(slopes, (-1, -0.4, -0.2, 0, 0.2, 0.4, 1))
        ],
        "other centres": [
            mapping(c + a * (SIGNALS - c)) for a, c in product(slopes[:6], (5, 6, 6.5, 7.5, 8, 9, 10))
        ],
        "thresholds": [
            mapping(np.select([below > SIGNALS, above < SIGNALS], [low, high], 7))
            for (below, above), low, high in product(
                ((7, 6), (8, 7), (7, 7), (6, 8), (6, 7)), (4, 5, 6), (8, 9)
            )
        ],
        "clipping": [mapping(SIGNALS.clip(low, high)) for low, high in product(range(7), (8, 9, 10))],
        "rounding": [
            mapping(step * np.floor((SIGNALS - start) / step + 0.5) + start)
            for step in (2, 3, 5)
            for start in range(step)
        ],
        "noise": [noisy(a, sd) for a, sd in product((0.7, 0.8, 0.9, 1), (0.2, 0.4, 0.7))],
        "mixtures": [mixture(a, above) for a, above in product((0, 0.5, 0.75), (-0.5, 0, 0.5, 1, 1.5))],
    }


class Search:
    """A quick estimate of the gain: a tenth of the class deviates at once, each ranked in the truthful class."""

    def __init__(self, terms: list[Semester], options: Options) -> None:
        self.terms, self.options = terms, options
        self.truthful = [BALANCED.scores(term.reports, options) for term in terms]
        self.known = {mapping(SIGNALS).name: -np.inf}  # a strategy that changes nothing is no answer

    def gain(self, strategy: Strategy) -> float:
        if strategy.name not in self.known:
            few = np.arange(SEARCH_DEVIATORS)
            gains = []
            for term, before in zip(self.terms, self.truthful, strict=True):
                after = BALANCED.scores(term.playing(strategy, few).reports, self.options)
                gains.append(
                    np.count_nonzero(before[:, None] > before[few])
                    - np.count_nonzero(before[:, None] > after[few])
                )
            self.known[strategy.name] = float(np.mean(gains)) / len(few)
        return self.known[strategy.name]

    def climb(self, table: np.ndarray) -> Strategy:
        """Move one report at a time by a point, pushing its neighbours along to keep the map monotone."""
        while True:
            moves = [table]
            for signal, step in product(SIGNALS, (-1, 1)):
                bound = np.clip(table[signal] + step, 0, 10)
                moves.append(
                    np.r_[np.minimum(table[:signal], bound), bound, np.maximum(table[signal + 1 :], bound)]
                )
            best = max(moves, key=lambda move: self.gain(mapping(move)))
            if best is table:
                return mapping(table)
            table = best


def responses() -> pd.DataFrame:
    """The best of each family against `balanced`: rank gain alone and beside 10-90 classmates who do the same."""
    rng = np.random.default_rng(2028)
    searched, fresh = ([simulate_semester(rng) for _ in range(count)] for count in (60, 180))
    rows = {}
    for correction in (False, True):
        options = Options(correction)
        search = Search(searched, options)
        best = {family: max(members, key=search.gain) for family, members in families().items()}
        starts = (SIGNALS, SIGNALS.clip(4, 9), np.sort(rng.integers(0, 11, 11)))
        best["any monotone map"] = max(map(search.climb, starts), key=search.gain)
        for family, strategy in best.items():
            alone = pd.Series(
                rank_gains(term, BALANCED, options, strategy, range(4)).mean() for term in fresh
            )
            among = [
                rank_gains(
                    term.playing(strategy, np.arange(10 + n % 9 * 10)),
                    BALANCED,
                    options,
                    strategy,
                    range(96, 100),
                )
                for n, term in enumerate(fresh)
            ]
            error = [
                term.playing(strategy, np.arange(100)).squared_error().mean() / term.squared_error().mean()
                for term in fresh
            ]
            rows[correction, family] = {
                "strategy": strategy.name,
                "alone": round(alone.mean(), 1),
                "se": round(alone.sem(), 1),
                "with classmates": round(np.mean(among), 1),
                "true error, %": round(100 * (np.mean(error) - 1)),
            }
        print(f"bias correction {correction}: {len(search.known) - 1} strategies tried")
    return pd.DataFrame(rows).T
