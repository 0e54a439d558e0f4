import numpy as np
import pytest

from mechanisms.planning import simulate_classes
from simulations.forecasts.interventions import INTERVENTIONS, Trial


@pytest.fixture
def trial():
    return Trial(
        simulate_classes(3, 20), 80, dropped=4, regraded=5, rounds=2, reliability_weight=0.75, draws=20
    )


@pytest.fixture
def fitted(monkeypatch):
    """The reviews and the staff's marks of each fit."""
    calls, fit = [], Trial.fit

    def recorded(self, reviews, staff=None):
        calls.append((reviews, staff))
        return fit(self, reviews, staff)

    monkeypatch.setattr(Trial, "fit", recorded)
    return calls


@pytest.mark.parametrize(
    ("name", "weight"), [("drop-reliability", 1), ("drop-effort", 0), ("drop-mixture", 0.75)]
)
def test_exactly_the_worst_graders_are_dropped(trial, fitted, name, weight):
    INTERVENTIONS[name].apply(trial)
    ((reviews, _),) = fitted
    for place, (reliability, effort) in enumerate(
        zip(trial.classes.reliability, trial.classes.effort, strict=True)
    ):
        quality = weight * reliability / reliability.std() + (1 - weight) * effort / effort.std()
        assert set(reviews.grader[place][np.isnan(reviews.score[place])]) == set(quality.argsort()[:4])


def test_the_draft_evens_out_the_quality_that_submissions_get(trial, fitted):
    def spread(reviews):
        quality = np.take_along_axis(trial.quality(), reviews.grader, axis=1)
        return np.std([np.bincount(*pair) for pair in zip(reviews.submission, quality, strict=True)])

    INTERVENTIONS["snake-draft"].apply(trial)
    assert spread(fitted[0][0]) < 0.6 * spread(trial.reviews)


@pytest.mark.parametrize(("name", "marked"), [("regrade", [5]), ("adaptive-regrade", [3, 5])])
def test_regrading_starts_with_the_least_certain_and_refits_after_each_round(trial, fitted, name, marked):
    outcome = INTERVENTIONS[name].apply(trial)
    assert [set(np.isfinite(staff).sum(axis=1)) for _, staff in fitted[1:]] == [{count} for count in marked]
    least_certain = np.argsort(-trial.untouched.variance)[:, : marked[0]]
    assert np.take_along_axis(outcome.regraded, least_certain, axis=1).all()
