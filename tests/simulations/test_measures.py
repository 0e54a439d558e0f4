import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from simulations.measures import CORRELATIONS, aucc


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=4))
def test_aucc_is_scikit_learns_auc_for_the_upper_half_with_ties(students):
    scores, quality = np.array(students, float).T
    assume(quality.min() < np.median(quality) < quality.max())
    assert aucc(scores, quality) == pytest.approx(
        2 * roc_auc_score(pd.qcut(quality, 2, labels=False), scores) - 1
    )


@pytest.mark.parametrize("correlation", CORRELATIONS.values())
def test_a_correlation_runs_from_minus_one_to_one_and_is_blank_where_all_are_alike(correlation):
    quality = np.arange(8.0)
    assert [correlation(quality, quality), correlation(-quality, quality)] == pytest.approx([1, -1])
    assert np.isnan(correlation(quality, np.ones(8)))
