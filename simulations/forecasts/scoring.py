"""A row for each class and score, and the summaries of many such rows with their standard errors."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mechanisms.planning import (
    SCORES,
    Classes,
    GaussianForecasts,
    chances_against_instructor,
    instructor_scores,
)
from mechanisms.planning.distributions import resampled_summary
from simulations.experiment import Study

QUANTILES = {"fifth-percentile": 0.05, "first-quartile": 0.25, "median": 0.5, "third-quartile": 0.75}
STATISTICS = ["mean", *QUANTILES]
INSTRUCTORS = {"instructor": "expected", "instructor-realised": "realised"}
"""The dissertation scores the instructor in expectation, and the peers on the marks that they gave."""

_RESAMPLES = 200


def score_rows(scores: np.ndarray, **columns: Any) -> pd.DataFrame:
    """`scores`, shaped (classes, submissions), with a column for each submission."""
    wide = pd.DataFrame(scores.round(6)).add_prefix("submission ")
    return pd.concat([pd.DataFrame(columns, index=wide.index), wide], axis=1)


def scores_in(rows: pd.DataFrame) -> np.ndarray:
    return rows.filter(like="submission ").dropna(axis=1).to_numpy(float)


def peer_rows(
    classes: Classes, forecasts: GaussianForecasts, repeats: int, **columns: Any
) -> dict[str, pd.DataFrame]:
    """By score, each class's scores and its chance by each criterion of beating one instructor."""
    return {
        score.name: score_rows(
            score.of(forecasts, classes.truth),
            score=score.name,
            **columns,
            **chances_against_instructor(classes, forecasts, score, repeats),
        )
        for score in SCORES
    }


def instructor_rows(classes: Classes, **columns: Any) -> pd.DataFrame:
    readings = {score.name: instructor_scores(classes, score) for score in SCORES}
    return pd.concat(
        score_rows(scores[reading], score=name, system=system, **columns)
        for name, scores in readings.items()
        for system, reading in INSTRUCTORS.items()
    )


def resamples(study: Study[Any]) -> np.ndarray:
    """The same for every design, so that a difference between two has a paired error."""
    count = study.settings.simulations
    return study.rng("bootstrap").integers(count, size=(_RESAMPLES, count))


def distribution(study: Study[Any], parts: Iterable[tuple[float, np.ndarray]]) -> pd.DataFrame:
    """The `STATISTICS` of the average distribution of scores: of all classes, and then of each resample."""
    summary = resampled_summary(parts, list(QUANTILES.values()), resamples(study))
    return pd.DataFrame(summary, columns=STATISTICS)


def resampled_means(study: Study[Any], of_classes: pd.DataFrame) -> pd.DataFrame:
    """The mean of each column, in the same form as `distribution`."""
    values = of_classes.to_numpy(float)
    means = [values[chosen].mean(axis=0) for chosen in (slice(None), *resamples(study))]
    return pd.DataFrame(means, columns=of_classes.columns)


def estimates(resampled: pd.DataFrame, names: Mapping[str, Any]) -> pd.DataFrame:
    """A tidy row for each of its statistics."""
    found = {"statistic": resampled.columns, "mean": resampled.iloc[0], "se": resampled.iloc[1:].std()}
    return pd.DataFrame({**names, **found}).dropna(subset="mean").reset_index(drop=True)
