"""Small courses for the tests of reviewers' grades."""

import numpy as np
import pandas as pd

from simulations.agents import simulate_semester


def semester(seed=0, students=40, assignments=3, **options):
    return simulate_semester(np.random.default_rng(seed), students, assignments, **options)


def careful_class(seed=0, assignments=3, spread=1.5, clustered=False):
    """Reviews within about half a point of the truth, and the truth as staff would record it."""
    rng = np.random.default_rng(seed)
    term = semester(seed, assignments=assignments, clustered=clustered)
    truth = np.clip(7 + spread * rng.standard_normal(len(term.reports.assignment_of)), 0, 10)
    reviews = term.table().assign(score=truth[term.reports.submission])
    staff = reviews.drop(columns="grader").drop_duplicates(["assignment", "author"])
    reviews["score"] = np.rint(reviews["score"] + rng.normal(0, 0.4, len(reviews))).clip(0, 10)
    return reviews, staff


def one_submission(*scores):
    graders = [f"g{number}" for number in range(len(scores))]
    return pd.DataFrame({"assignment": "a1", "grader": graders, "author": "x", "score": scores})
