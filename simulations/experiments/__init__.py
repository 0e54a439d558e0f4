"""The experiments. A new experiment is one file and one line here."""

from typing import Any

from mechanisms.registry import Registry
from simulations.experiment import Experiment

EXPERIMENTS: Registry[Experiment[Any]] = Registry(
    "experiment",
)
