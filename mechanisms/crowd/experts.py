"""The better of two groups of workers, and the tasks that only they get right (Section 2.5.2.4)."""

import numpy as np

from mechanisms.crowd.responses import Responses

FEWEST_OF_EACH = 2


def experts_among(logits: np.ndarray, typical: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """By a mixture of two normal distributions, fitted to the `typical` values."""
    from sklearn.mixture import GaussianMixture

    mixture = GaussianMixture(2, n_init=5, random_state=int(rng.integers(2**31))).fit(typical[:, None])
    means = mixture.means_.ravel()
    # Far out on either side, the wider component is the likelier one, whichever of the two it is.
    placed = np.nan_to_num(logits).clip(means.min(), means.max())
    return (mixture.predict(placed[:, None]) == means.argmax()) & ~np.isnan(logits)


def diabolical_tasks(responses: Responses, is_expert: np.ndarray) -> np.ndarray:
    """Whether most experts got each task right and most others got it wrong, with at least two of each."""
    by_expert = is_expert[responses.worker]
    experts_right, experts = responses.take(by_expert).by_task()
    others_right, others = responses.take(~by_expert).by_task()
    enough = np.minimum(experts, others) >= FEWEST_OF_EACH
    return enough & (2 * experts_right > experts) & (2 * others_right < others)
