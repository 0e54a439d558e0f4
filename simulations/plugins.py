"""A researcher's own mechanisms and strategies, from a Python file that registers them."""

import hashlib
import runpy
import traceback
from dataclasses import dataclass
from pathlib import Path

from gradefiles.console import naming, read_path
from mechanisms.errors import InputError
from mechanisms.metagrading import MECHANISMS
from simulations.strategies import STRATEGIES


@dataclass(frozen=True)
class Plugin:
    path: Path
    digest: str
    mechanisms: tuple[str, ...]
    strategies: tuple[str, ...]


LOADED: dict[str, Plugin] = {}
"""This process's plug-ins, by the digest of their text."""


def load(path: str | Path) -> Plugin:
    """Run the file, once in a process."""
    with naming(path):
        digest = hashlib.sha256(read_path(path)).hexdigest()
    if digest not in LOADED:
        mechanisms, strategies = len(MECHANISMS.names()), len(STRATEGIES.names())
        try:
            runpy.run_path(str(path))
        except Exception as error:
            raise InputError(f"{_place(error, path)}: {type(error).__name__}: {error}") from None
        added = tuple(MECHANISMS.names()[mechanisms:]), tuple(STRATEGIES.names()[strategies:])
        if not any(added):
            raise InputError(f"{path}: It calls neither MECHANISMS.register nor STRATEGIES.register.")
        LOADED[digest] = Plugin(Path(path).resolve(), digest, *added)
    return LOADED[digest]


def _place(error: Exception, path: str | Path) -> str:
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    return f"{path}, line {lines[-1]}" if lines else str(path)
