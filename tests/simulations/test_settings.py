from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mechanisms.errors import InputError
from simulations.experiments import EXPERIMENTS
from simulations.experiments.integrity import Settings
from simulations.settings import choose, described, written


@given(
    st.lists(st.integers(1, 100), min_size=1, unique=True) | st.integers(1, 9).map(lambda n: range(1, 99, n))
)
def test_a_list_is_read_as_it_is_written(values):
    assert choose(Settings, {"assignments": written(tuple(values))}).assignments == tuple(values)


@pytest.mark.parametrize("experiment", list(EXPERIMENTS), ids=EXPERIMENTS.names())
@pytest.mark.parametrize("quick", [False, True])
def test_every_default_is_within_its_limits_and_can_be_typed(experiment, quick):
    settings = choose(experiment.settings, {}, quick=quick)
    typed = {name: written(value) for name, value in asdict(settings).items() if value is not None}
    assert choose(experiment.settings, typed) == choose(experiment.settings, asdict(settings)) == settings
    assert any(one.quick is not None for one in described(experiment.settings))


def test_what_is_given_wins_over_quick():
    assert [choose(Settings, {}, quick=quick).semesters for quick in (False, True)] == [50, 5]
    assert choose(Settings, {"semesters": "9"}, quick=True).semesters == 9


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"student": 5}, "Did you mean students"),
        ({"students": "many"}, "a whole number, not 'many'"),
        ({"students": 10.5}, "a whole number"),
        ({"students": True}, "a whole number"),
        ({"students": "1000000000"}, "at most 100,000"),
        ({"semesters": 1}, "at least 2"),
        ({"biased": 1}, "true or false"),
        ({"assignments": "5..1"}, "runs backwards"),
        ({"assignments": "1..99999999999999999999999"}, "at most 100"),
        ({"assignments": []}, "from 1 to 1,000 values"),
        ({"mechanisms": "mse,best"}, "cannot be 'best'. Choose from: balanced"),
    ],
)
def test_a_bad_setting_is_named(given, message):
    with pytest.raises(InputError, match=message):
        choose(Settings, given)
