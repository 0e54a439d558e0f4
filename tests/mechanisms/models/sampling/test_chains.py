import numpy as np

from mechanisms.models.sampling.chains import Schedule, run_chains


def walker(correlation, centres=0.0):
    rng, state = np.random.default_rng(0), np.zeros(4)

    def sweep():
        state[:] = correlation * state + rng.standard_normal(4)
        return {"x": state + centres, "noise": rng.standard_normal((4, 3))}

    return sweep


def test_chains_that_mix_well_stop_after_one_round():
    run = run_chains(walker(0.0), Schedule(warmup=10, draws=200))
    assert (run.converged, run.sweeps, run.notices) == (True, 210, ())
    assert run.draws["noise"].shape == (4, 200, 3)


def test_slow_chains_run_longer_in_the_same_memory():
    run = run_chains(walker(0.93), Schedule(warmup=10, draws=200))
    assert run.converged
    assert run.sweeps > 210
    assert run.draws["x"].shape == (4, 200)


def test_where_there_is_room_a_longer_run_keeps_the_draws_so_far():
    run = run_chains(walker(0.93), Schedule(warmup=10, draws=100, max_rounds=6, max_draws=10_000))
    at_once = run_chains(walker(0.93), Schedule(warmup=10, draws=run.sweeps - 10))
    assert run.sweeps > 110
    np.testing.assert_array_equal(run.draws["x"], at_once.draws["x"])


def test_chains_that_never_agree_say_so_and_progress_only_rises():
    shares = []
    run = run_chains(walker(0.0, centres=np.arange(4.0)), Schedule(10, 100, 3), progress=shares.append)
    assert (run.converged, run.sweeps) == (False, 710)
    assert "has not converged" in run.notices[0]
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_only_watched_quantities_decide():
    assert run_chains(walker(0.0, centres=np.arange(4.0)), Schedule(10, 100), watch=["noise"]).converged
