import numpy as np
import pytest

from benchmarks.simulated_classes import SOURCES
from mechanisms.classroom import prepare
from mechanisms.errors import InputError
from mechanisms.evidence import cross_validate, replay, sample


def generous_class(checks, students=60, assignments=1, scale=(0, 12)):
    """Peers sit 1.5 points above staff."""
    reviews, truth = SOURCES["pg1"].simulate(students, assignments)
    return prepare(reviews.assign(score=reviews["score"] + 1.5), truth[:checks], scale)


def test_cross_validation_shows_that_learning_the_offset_beats_the_mean():
    room, shares = generous_class(40), []
    table = cross_validate(room, ["calibrated"], progress=shares.append).set_index("model")
    assert list(table.index) == ["calibrated", "mean", "median"]
    peer_means = room.review_score.reshape(-1, 4).mean(axis=1)[:40]
    assert table.rmse["mean"] == pytest.approx(np.sqrt(np.mean((peer_means - room.staff_score) ** 2)))
    # A model that had seen the hidden grades would have no error.
    assert (
        0.2 < table.ratio_low["calibrated"] < table.ratio["calibrated"] < table.ratio_high["calibrated"] < 0.7
    )
    assert table.verdict["calibrated"] == "better than the mean"
    assert table.coverage["calibrated"] > 0.75 > table.coverage["mean"]
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize("checks", [0, 1, 9])
def test_too_few_checks_give_no_verdict_and_no_interval(checks):
    table = cross_validate(generous_class(checks), [])
    assert set(table.verdict) == {"too few checks to tell"}
    assert table.ratio_low.isna().all()
    assert table.rmse.isna().all() == (checks == 0)
    assert "mostly luck" in table.attrs["notices"][0]


def test_a_slow_model_is_given_up_and_the_others_are_kept():
    table = cross_validate(generous_class(12), ["pg1"], seconds_per_model=0).set_index("model")
    assert table.verdict["pg1"] == "too slow to compare on this course"
    assert table.rmse.isna().tolist() == [True, False, False]


def test_errors_are_shares_where_scales_differ():
    table = cross_validate(generous_class(40, 20, 2, {"a000": (0, 12), "a001": (0, 15)}), [])
    assert table.attrs["unit"] == "share"
    assert 0.05 < table.rmse[0] < 0.25


def test_a_large_course_is_cut_down_around_its_checks(monkeypatch):
    monkeypatch.setattr(sample, "MOST_REVIEWS", 400)
    room = generous_class(20, students=1000)
    part = sample.Sample.of(room, 0)
    assert len(part.classroom.review_score) == 400
    assert list(part.truth) == list(room.staff_score)
    assert "100 of the 1,000 submissions" in cross_validate(room, []).attrs["notices"][0]


def test_a_replay_starts_blind_and_gains_on_the_mean_with_a_few_checks():
    table = replay(generous_class(60, 30, 2)).set_index("checks")
    assert table.rmse[0] > 1.2
    assert table.rmse[6] < 0.6 * table.mean_rmse[6]
    # Each row has exactly its number of checks: they count as right, and nothing else does.
    np.testing.assert_allclose(table.rmse**2 * 60, table.unchecked_rmse**2 * (60 - table.index))


def test_a_replay_of_the_mean_is_its_own_baseline():
    table = replay(generous_class(60), "mean", "gdv")
    np.testing.assert_allclose(table.rmse, table.mean_rmse)


def test_a_replay_needs_enough_staff_grades():
    with pytest.raises(InputError, match=r"at least 10 .* has 3"):
        replay(generous_class(3))
