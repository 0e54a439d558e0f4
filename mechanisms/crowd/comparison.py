"""Which error model fits best, by cross-validation and by BIC (Section 2.5.2.1)."""

import numpy as np
import pandas as pd

from mechanisms.crowd.models import ERROR_MODELS, ErrorModel
from mechanisms.crowd.responses import Responses, TooLittleDataError
from mechanisms.progress import Progress, part_of

FOLDS = 10
FEWEST_PREDICTIONS = 20


def compare_models(responses: Responses, rng: np.random.Generator, progress: Progress) -> pd.DataFrame:
    """One row for each model. `score` is the mean quadratic score on held-out responses; higher is better.

    `behind` is its distance from the best, and `behind_se` the standard error of that. Every model is fitted
    and scored on the same responses.
    """
    # Dealt in turn within each category, so that no fold takes the whole of a rare one.
    fold = np.empty(len(responses), int)
    fold[np.lexsort((rng.random(len(responses)), responses.category))] = np.arange(len(responses)) % FOLDS
    splits = [_split(responses, fold == number) for number in range(FOLDS)]
    if (predictable := sum(len(held_out) for _, held_out in splits)) < FEWEST_PREDICTIONS:
        raise TooLittleDataError(
            f"Comparing models takes {FEWEST_PREDICTIONS} labels whose worker and task both have other labels, "
            f"and there are {predictable}."
        )

    rows, scores = [], []
    for place, model in enumerate(ERROR_MODELS):
        scores.append(_held_out_scores(model, splits, part_of(progress, place, len(ERROR_MODELS.names()))))
        fitted = model.fit(responses)
        rows.append(
            {
                "model": model.name,
                "parameters": fitted.parameters,
                "log_likelihood": fitted.log_likelihood,
                "bic": fitted.parameters * np.log(len(responses)) - 2 * fitted.log_likelihood,
                "score": scores[-1].mean(),
            }
        )
    table = pd.DataFrame(rows)
    gaps = scores[int(table["score"].argmax())] - np.array(scores)
    return table.assign(behind=gaps.mean(axis=1), behind_se=gaps.std(axis=1) / np.sqrt(gaps.shape[1]))


def best_models(table: pd.DataFrame) -> dict[str, str]:
    names = table["model"].tolist()
    return {"cross_validation": names[table["score"].argmax()], "bic": names[table["bic"].argmin()]}


def _split(responses: Responses, held_out: np.ndarray) -> tuple[Responses, Responses]:
    """A held-out response is skipped if the rest say nothing of its worker or of its task."""
    rest = responses.take(~held_out)
    known = (rest.by_worker()[1] > 0)[responses.worker] & (rest.by_task()[1] > 0)[responses.task]
    return rest, responses.take(held_out & known)


def _held_out_scores(
    model: ErrorModel, splits: list[tuple[Responses, Responses]], progress: Progress
) -> np.ndarray:
    errors = []
    for number, (rest, held_out) in enumerate(splits, 1):
        errors.append(model.fit(rest).predict(held_out) - held_out.correct)
        progress(number / len(splits))
    return 1 - 2 * np.concatenate(errors) ** 2
