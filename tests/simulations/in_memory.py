"""An experiment's results with no folder, workers or figures."""

import pandas as pd

from simulations.experiment import Study
from simulations.settings import choose


def study_of(experiment, classroom=None, **settings):
    return Study(choose(experiment.settings, settings, quick=True), 0, classroom)


def rows_of(experiment, study):
    units = experiment.units(study)
    return pd.concat([experiment.work(study, unit, study.rng(unit)) for unit in units], ignore_index=True)


def results_of(experiment, classroom=None, **settings):
    study = study_of(experiment, classroom, **settings)
    return experiment.summarise(study, rows_of(experiment, study))


def value(table, column="mean", **names):
    """From the one row that has these names."""
    (found,) = table.loc[(table[list(names)] == pd.Series(names)).all(axis=1), column]
    return found
