import pytest

from benchmarks.accuracy import SEEDS, SUMMARISED, accuracy, against_true_model, overall
from mechanisms.classroom import prepare
from tests.shared_data import needs_shared_data, real_class


def on_real_classes(share, seeds):
    return overall(accuracy(prepare(*real_class(name)), "calibrated", share, seeds) for name in SUMMARISED)


@needs_shared_data
def test_with_a_fifth_checked_it_beats_the_mean_and_its_intervals_hold():
    error, coverage = on_real_classes(0.2, SEEDS)
    assert error <= 0.74
    assert 0.85 <= coverage <= 0.95


@needs_shared_data
def test_with_no_staff_grades_it_is_no_worse_than_the_mean():
    error, coverage = on_real_classes(0, [0])
    assert error <= 1
    assert coverage >= 0.8


@pytest.mark.parametrize("share", [0, 0.2])
@pytest.mark.parametrize("source", ["pg1", "pg3", "pgz"])
def test_it_is_within_a_tenth_of_the_true_model(source, share):
    assert against_true_model(source, 300, 1, share, seeds=[0]) <= 1.1
