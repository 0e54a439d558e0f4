import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import kendalltau

from simulations.supervising.summaries import curves, kendall


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=30))
def test_tau_is_scipys(pairs):
    first, second = np.array(pairs).T
    assert kendall(first, second) == pytest.approx(
        np.nan_to_num(kendalltau(first, second).statistic), abs=1e-6
    )


def test_a_step_between_two_checks_lies_between_them():
    truth = np.array([[1.0, 2, 3]])
    grades = truth + np.array([6, 4, 1, 0])[None, :, None]
    found = curves(grades, truth, to_unit=0.1, points=2)
    assert found["rmse"].to_numpy().tolist() == [[0.6, 0.25, 0]]
    assert (found["tau"] == 1).all(axis=None)
