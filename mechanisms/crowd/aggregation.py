"""The truth from the labels alone: Dawid and Skene's model, by Gibbs sampling.

    truth of a task ~ Bernoulli(prevalence),   prevalence ~ Beta(1, 1)
    a worker's accuracy in category k ~ Beta(mean_k * weight_k, (1 - mean_k) * weight_k)

The crowd's mean and weight are learnt too, so a worker with three labels is taken to be much like the rest,
and a task's probability allows for how little is known of its workers.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.special import betaln, expit, logit

from mechanisms.crowd.labels import UNKNOWN, Labels
from mechanisms.crowd.responses import Responses, share
from mechanisms.progress import Progress, ignore_progress

WARM_UP, KEPT = 300, 1200
# Normal priors on the logit of the mean and the log of the weight: better than chance, and little else.
PRIOR_CENTRE, PRIOR_SPREAD = np.array([[1.0], [2.0]]), np.array([[1.0], [1.5]])
EDGE = 1e-9


def vote_shares(labels: Labels) -> np.ndarray:
    """The share of each task's labels that name the second category."""
    return share(*_as_votes(labels).by_task())


def aggregate(
    labels: Labels, known: np.ndarray, rng: np.random.Generator, progress: Progress = ignore_progress
) -> tuple[np.ndarray, np.ndarray]:
    """Each task's probability of the second category, and each worker's accuracy in each category.

    `known` holds the truths that it may use. A worker's last label for a task stands.
    """
    votes = _as_votes(labels)
    cells = (votes.task, 2 * votes.worker + votes.correct)
    by_task = coo_array((np.ones(len(votes)), cells), shape=(votes.tasks, 2 * votes.workers)).tocsr()
    by_worker = by_task.T.tocsr()
    given = by_worker.sum(axis=1).reshape(-1, 2)

    chance = np.where(known == UNKNOWN, vote_shares(labels), known)
    crowd = PRIOR_CENTRE.repeat(2, axis=1)
    chances, accuracies = np.zeros(votes.tasks), np.zeros((votes.workers, 2))
    for sweep in range(WARM_UP + KEPT):
        truth = rng.random(votes.tasks) < chance
        on_second = (by_worker @ truth.astype(float)).reshape(-1, 2)
        on_first = given - on_second
        right = np.column_stack([on_first[:, 0], on_second[:, 1]])
        wrong = np.column_stack([on_first[:, 1], on_second[:, 0]])
        if (known == UNKNOWN).all() and right.sum() < wrong.sum():
            # Every truth reversed explains the labels as well. Workers are taken to be right more often than not.
            truth, right, wrong = ~truth, wrong[:, ::-1], right[:, ::-1]
            crowd = crowd[:, ::-1] * [[-1], [1]]

        crowd = _next_crowd(crowd, right, wrong, rng)
        prior_right, prior_wrong = _beta_parameters(crowd)
        accuracy = rng.beta(prior_right + right, prior_wrong + wrong).clip(EDGE, 1 - EDGE)
        prevalence = rng.beta(1 + truth.sum(), 1 + (~truth).sum())
        first, second = accuracy.T
        evidence = np.log(np.column_stack([(1 - second) / first, second / (1 - first)]))
        chance = np.where(known == UNKNOWN, expit(logit(prevalence) + by_task @ evidence.ravel()), known)
        if sweep >= WARM_UP:
            chances += chance
            accuracies += accuracy
        progress((sweep + 1) / (WARM_UP + KEPT))
    return chances / KEPT, accuracies / KEPT


def _as_votes(labels: Labels) -> Responses:
    """As if every truth were the second category, so that a correct response is a vote for it."""
    sizes = len(labels.workers), len(labels.tasks)
    return Responses(
        labels.worker, labels.task, np.ones_like(labels.task), labels.label == 1, *sizes
    ).without_repeats()


def _beta_parameters(crowd: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return expit(crowd[0]) * np.exp(crowd[1]), expit(-crowd[0]) * np.exp(crowd[1])


def _next_crowd(
    crowd: np.ndarray, right: np.ndarray, wrong: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A Metropolis step for each category, with the workers' accuracies integrated out."""

    def log_density(values: np.ndarray) -> np.ndarray:
        a, b = _beta_parameters(values)
        prior = -0.5 * (((values - PRIOR_CENTRE) / PRIOR_SPREAD) ** 2).sum(axis=0)
        return prior + (betaln(a + right, b + wrong) - betaln(a, b)).sum(axis=0)

    proposal = crowd + rng.normal(size=(2, 2)) * [[1.5], [3.0]] / np.sqrt(len(right))
    return np.where(np.log(rng.random(2)) < log_density(proposal) - log_density(crowd), proposal, crowd)
