import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mechanisms.belief import Belief
from mechanisms.errors import InputError


def belief_of(seed=0, rows=6, factors=3):
    """The last row is unreviewed."""
    rng, reviewed = np.random.default_rng(seed), np.arange(rows) < rows - 1
    return Belief(
        mean=np.where(reviewed, rng.uniform(3, 9, rows), np.nan),
        own=rng.uniform(0.1, 1, rows) * reviewed,
        factors=rng.normal(0, 0.5, (rows, factors)) * reviewed[:, None],
        staff_variance=np.full(rows, 0.2),
        checked=np.zeros(rows, bool),
        scale_low=np.zeros(rows),
        scale_high=np.full(rows, 10.0),
    )


def covariance(belief):
    return np.diag(belief.own) + belief.factors @ belief.factors.T


@given(st.integers(0, 1000), st.integers(0, 4), st.floats(0, 10), st.floats(0, 10))
def test_conditioning_is_that_of_the_dense_gaussian(seed, factors, first, second):
    before = belief_of(seed, factors=factors)
    after = before.condition(0, first).condition(1, second)

    dense = covariance(before)
    gain = dense[2:5, :2] @ np.linalg.inv(dense[:2, :2] + 0.2 * np.eye(2))
    assert after.mean[2:5] == pytest.approx(before.mean[2:5] + gain @ ([first, second] - before.mean[:2]))
    assert covariance(after)[2:5, 2:5] == pytest.approx(dense[2:5, 2:5] - gain @ dense[:2, 2:5])


def test_a_checked_row_shows_the_staffs_grade_and_the_earlier_belief_stands():
    before = belief_of()
    after = before.condition(2, 4.5)
    assert [column[2] for column in after.table()] == [4.5, 0, 4.5, 4.5]
    assert after.checked.tolist() == [False, False, True, False, False, False]
    assert after.uncertainty() < before.uncertainty()
    np.testing.assert_array_equal(before.table(), belief_of().table())


@pytest.mark.parametrize("row", [0, 5], ids=["checked before", "unreviewed"])
def test_a_grade_that_tells_nothing_new_about_peers_moves_no_other(row):
    before = belief_of().condition(0, 9)
    after = before.condition(row, 2)
    assert after.table().grade[row] == 2
    assert not after.unreviewed[row]
    np.testing.assert_array_equal(after.mean[1:5], before.mean[1:5])


@pytest.mark.parametrize("grade", [-1, 10.5, np.nan])
def test_a_staff_grade_off_the_scale_is_refused(grade):
    with pytest.raises(InputError, match="off the scale of 0 to 10"):
        belief_of().condition(0, grade)


def test_uncertainty_counts_checked_rows_as_zero_and_leaves_out_unreviewed_ones():
    belief = belief_of(rows=3, factors=0).condition(0, 5)
    assert belief.uncertainty() == pytest.approx(np.sqrt((belief.own[1] + 0.2) / 2))
    assert belief.rows([2]).uncertainty() == belief.rows([]).uncertainty() == 0


def test_a_part_is_conditioned_as_the_whole_is():
    whole, part = belief_of().condition(3, 1), belief_of().rows([1, 3, 5]).condition(1, 1)
    np.testing.assert_allclose(part.table(), np.array(whole.table())[:, [1, 3, 5]])


def test_a_belief_survives_storage():
    belief = belief_of().condition(1, 8)
    restored = Belief.from_bytes(belief.to_bytes())
    np.testing.assert_array_equal(restored.condition(0, 3).table(), belief.condition(0, 3).table())


def test_another_format_is_refused():
    stored = io.BytesIO()
    np.savez(stored, format=2)
    with pytest.raises(InputError, match="another version"):
        Belief.from_bytes(stored.getvalue())
