import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_classes import SOURCES
from mechanisms import estimate_grades
from mechanisms.classroom import prepare
from mechanisms.errors import InputError
from mechanisms.fit import NOT_CONVERGED, Fit
from mechanisms.models.base import Posterior

REVIEWS = pd.DataFrame(
    [("a1", *row) for row in [("b", "a", 2), ("c", "a", 7), ("d", "a", 9), ("a", "b", 4), ("d", "b", 8)]],
    columns=["assignment", "grader", "author", "score"],
)


@pytest.mark.parametrize("model", ["mean", "median"])
def test_a_baseline_is_the_plain_statistic(model):
    reviews = SOURCES["pg1"].simulate(30, 2, reviews=5).reviews.sample(frac=0.6, random_state=0)
    expected = reviews.groupby(["assignment", "author"]).score.agg(model)
    assert estimate_grades(reviews, model=model).grades.grade.tolist() == pytest.approx(expected.tolist())


def test_a_baseline_reports_what_can_be_seen_of_biases_and_offsets():
    fit = estimate_grades(
        REVIEWS, pd.DataFrame({"assignment": ["a1"], "author": ["a"], "score": [5]}), model="mean"
    )
    assert fit.reviewers.set_index("grader").bias.to_dict() == pytest.approx(
        {"a": -4, "b": -6, "c": 1.5, "d": 4.25}
    )
    assert fit.offsets.offset.tolist() == pytest.approx([1])
    assert fit.bias_unit == "points"


def test_a_fit_that_did_not_converge_always_says_so():
    posterior = Posterior(mean=np.full(2, 5.0), own=np.ones(2), converged=False)
    assert NOT_CONVERGED in Fit.of("any", prepare(REVIEWS, None, (0, 10)), posterior).notices


def test_an_unknown_model_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"no model named 'best'.*calibrated"):
        estimate_grades(REVIEWS, model="best")


@pytest.mark.parametrize("seed", [-1, 0.5, "1", None])
def test_a_seed_that_is_no_whole_number_is_refused(seed):
    with pytest.raises(InputError, match="seed"):
        estimate_grades(REVIEWS, seed=seed)


def test_the_default_model_runs_without_the_slow_imports():
    script = """
import sys, pandas, mechanisms
mechanisms.estimate_grades(pandas.DataFrame({"grader": ["a"], "author": ["b"], "score": [5]}))
print([name for name in ("jax", "numpyro", "scipy.stats") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
