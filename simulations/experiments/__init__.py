"""The experiments. A new experiment is one file and one line here."""

from typing import Any

from mechanisms.registry import Registry
from simulations.experiment import Experiment
from simulations.experiments.binary_effort import BINARY_EFFORT
from simulations.experiments.budget import BUDGET
from simulations.experiments.continuous_effort import CONTINUOUS_EFFORT
from simulations.experiments.dominance import DOMINANCE
from simulations.experiments.grade_recovery import GRADE_RECOVERY
from simulations.experiments.integrity import INTEGRITY
from simulations.experiments.interventions import INTERVENTIONS_EXPERIMENT
from simulations.experiments.predictors import PREDICTORS
from simulations.experiments.robustness import ROBUSTNESS
from simulations.experiments.strategic_integrity import STRATEGIC_INTEGRITY
from simulations.experiments.supervision import SUPERVISION
from simulations.experiments.tradeoff import TRADEOFF

EXPERIMENTS: Registry[Experiment[Any]] = Registry(
    "experiment",
    INTEGRITY,
    BINARY_EFFORT,
    CONTINUOUS_EFFORT,
    ROBUSTNESS,
    STRATEGIC_INTEGRITY,
    GRADE_RECOVERY,
    TRADEOFF,
    DOMINANCE,
    INTERVENTIONS_EXPERIMENT,
    BUDGET,
    PREDICTORS,
    SUPERVISION,
)
