"""Simulated crowds whose habits are known."""

import numpy as np
import pandas as pd
from scipy.special import expit

from mechanisms.crowd import prepare_labels


def crowd(workers=30, tasks=60, each=10, ability=1.0, difficulty=0.0, lean=0.0, experts=0.0, seed=0):
    """`ability` and `difficulty` are spreads, and `lean` is how much easier the category "yes" is, in log-odds.

    `experts` is the share of workers, from the first, who are far better than the rest.
    """
    random = np.random.default_rng(seed)
    skill = random.normal(0.8, ability, workers)
    if experts:
        skill += np.where(np.arange(workers) < experts * workers, 1.5, -0.7)
    hardness, truth = random.normal(0, difficulty, tasks), np.arange(tasks) % 2
    task = np.arange(tasks).repeat(each)
    worker = np.concatenate([random.choice(workers, each, replace=False) for _ in range(tasks)])
    correct = random.random(len(task)) < expit(skill[worker] - hardness[task] + lean * (truth[task] - 0.5))
    names = np.array(["no", "yes"])
    return pd.DataFrame(
        {
            "worker": [f"w{number:03}" for number in worker],
            "task": [f"t{number:03}" for number in task],
            "label": names[np.where(correct, truth[task], 1 - truth[task])],
            "truth": names[truth[task]],
        }
    )


def responses_of(**habits):
    return prepare_labels(crowd(**habits)).responses()
