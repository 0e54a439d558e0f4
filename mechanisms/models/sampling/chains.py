"""Run chains until they agree, or until it must be said that they do not."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from mechanisms.models.sampling.convergence import MAX_R_HAT, MIN_ESS, Convergence, assess
from mechanisms.progress import Progress, ignore_progress

Sweep = Callable[[], Mapping[str, np.ndarray]]
"""Advances every chain by one step, and returns the quantities to keep, each shaped (chains, ...)."""

_FIRST_ROUND_SHARE = 0.8  # Of the progress bar; most fits end there.
_REPORTS_PER_ROUND = 25


@dataclass(frozen=True)
class Schedule:
    """A round that has not converged is doubled, as long as that keeps to `max_draws`.

    After that it becomes warm-up for one twice as long, thinned to the same size.
    """

    warmup: int = 100
    draws: int = 250
    max_rounds: int = 4
    max_draws: int = 0


@dataclass(frozen=True)
class Run:
    draws: dict[str, np.ndarray]
    """Each quantity as float32, shaped (chains, draws, ...)."""
    convergence: Convergence
    sweeps: int

    @property
    def converged(self) -> bool:
        return self.convergence.reached

    @property
    def diagnostics(self) -> dict[str, float]:
        return {"r_hat": self.convergence.r_hat, "ess": self.convergence.ess, "sweeps": float(self.sweeps)}

    @property
    def notices(self) -> tuple[str, ...]:
        if self.converged:
            return ()
        return (
            f"The fit has not converged after {self.sweeps:,} steps (R-hat {self.convergence.r_hat:.2f}, "
            f"at most {MAX_R_HAT} wanted; {self.convergence.ess:.0f} effective draws, at least "
            f"{MIN_ESS:.0f} wanted), so its grades and intervals may be off. "
            "Add staff grades or choose a simpler model.",
        )


def run_chains(
    sweep: Sweep,
    schedule: Schedule,
    watch: Collection[str] | None = None,
    progress: Progress = ignore_progress,
) -> Run:
    """Draw from `sweep` until the quantities named in `watch` (by default all) have converged."""
    kept: dict[str, np.ndarray] = {}
    sweeps, done = 0, 0.0
    warmup, held, size, thinning = schedule.warmup, 0, schedule.draws, 1
    for round_number in range(schedule.max_rounds):
        steps = warmup + thinning * (size - held)
        share = (1 - done) * (0.5 if round_number else _FIRST_ROUND_SHARE)
        for step in range(steps):
            if step % (1 + steps // _REPORTS_PER_ROUND) == 0:
                progress(done + share * step / steps)
            state = sweep()
            position, skipped = divmod(step - warmup, thinning)
            if position >= 0 and not skipped:
                kept = kept or {name: _store(value, size) for name, value in state.items()}
                for name, value in state.items():
                    kept[name][:, held + position] = value
        sweeps, done, warmup = sweeps + steps, done + share, 0
        convergence = assess(kept[name] for name in (kept if watch is None else watch))
        if convergence.reached or round_number == schedule.max_rounds - 1:
            break
        if 2 * size <= schedule.max_draws:
            held, size = size, 2 * size
            kept = {name: np.concatenate([draws, draws], axis=1) for name, draws in kept.items()}
        else:
            held, thinning = 0, 2 * thinning
    progress(1.0)
    return Run(kept, convergence, sweeps)


def _store(value: np.ndarray, draws: int) -> np.ndarray:
    return np.empty((len(value), draws, *value.shape[1:]), dtype=np.float32)
