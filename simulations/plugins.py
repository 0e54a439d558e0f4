"""A researcher's own mechanisms and strategies, from a Python file that registers them."""

import hashlib
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np

from gradefiles.console import naming, read_path
from mechanisms.errors import InputError
from mechanisms.metagrading import DISSERTATION, MECHANISMS, Options
from simulations.agents import simulate_semester
from simulations.strategies import STRATEGIES


@dataclass(frozen=True)
class Plugin:
    path: str
    source: bytes  # as it was when the run began, whatever becomes of the file
    mechanisms: tuple[str, ...]
    strategies: tuple[str, ...]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.source).hexdigest()


LOADED: dict[bytes, Plugin] = {}
"""This process's plug-ins, by their source."""


def load(path: str | Path) -> Plugin:
    with naming(path):
        source = read_path(path)
    return install(str(path), source)


def install(path: str, source: bytes) -> Plugin:
    """Run the source, once in a process, and try what it registered."""
    if source in LOADED:
        return LOADED[source]
    mechanisms, strategies = len(MECHANISMS.names()), len(STRATEGIES.names())
    module = ModuleType(f"secondmark_plugin_{len(LOADED)}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, path, "exec"), vars(module))
        plugin = Plugin(
            path, source, tuple(MECHANISMS.names()[mechanisms:]), tuple(STRATEGIES.names()[strategies:])
        )
        _try(plugin)
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path
        ]
        place = f"{path}, line {lines[-1]}" if lines else path
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{place}: {cause}") from None
    LOADED[source] = plugin
    return plugin


def _try(plugin: Plugin) -> None:
    """Find the usual slips now, and not as wrong results or a failure minutes into a run."""
    if not plugin.mechanisms + plugin.strategies:
        raise InputError("It calls neither MECHANISMS.register nor STRATEGIES.register.")
    options = Options(priors=DISSERTATION, as_published=True)
    for name in plugin.mechanisms:
        mechanism = MECHANISMS[name]
        reports = simulate_semester(
            np.random.default_rng(0), 40, 2, clustered=mechanism.needs_clusters
        ).reports
        # All mechanisms score the same arrays.
        for array in (reports.score, reports.grader, reports.submission):
            array.setflags(write=False)
        _check(name, [mechanism.pay(reports, options) for _ in range(2)], len(reports.score), "options.seed")
    for name in plugin.strategies:
        sight = simulate_semester(np.random.default_rng(0), 40, 2).sight
        for array in (sight.signal, sight.noise, sight.correction):
            array.setflags(write=False)
        intended = [STRATEGIES[name].intend(sight) for _ in range(2)]
        _check(name, intended, len(sight.signal), "sight.noise")
        if np.isnan(intended[0]).any():
            raise InputError(f"{name} must report a score for every review, but gave NaN.")


def _check(name: str, answers: list[np.ndarray], reviews: int, luck: str) -> None:
    first, second = answers
    if not isinstance(first, np.ndarray) or first.shape != (reviews,) or first.dtype.kind not in "fiub":
        gave = (
            f"one of shape {first.shape} and type {first.dtype}"
            if isinstance(first, np.ndarray)
            else type(first).__name__
        )
        raise InputError(
            f"{name} must give an array of one number per review. For {reviews} reviews it gave {gave}."
        )
    if not np.array_equal(first, second, equal_nan=True):
        raise InputError(
            f"{name} gave two answers to one question, so no seed could repeat it. Take luck from {luck}."
        )
