import pandas as pd
import pytest
from django.core.management import call_command

from mechanisms.errors import InputError
from simulations.experiments.budget import BUDGET
from tests.simulations.in_memory import results_of, study_of, value


def test_table_3_1_is_tried_and_divide_and_conquer_lifts_the_fifth_percentile(tmp_path):
    call_command("simulate", "budget", "--quick", "--workers", "1", "--out", tmp_path)
    results = pd.read_csv(tmp_path / "results.csv").query("score == 'log'")
    designs = results[["peer_graded", "regraded", "staff_only", "peers"]].drop_duplicates()
    table = [[120, 60, 0, 4], [96, 36, 24, 5], [80, 20, 40, 6], [69, 9, 51, 7], [60, 0, 60, 8]]
    assert designs.to_numpy().tolist() == table
    assert value(results, peers=8, part="whole", measure="gain", statistic="fifth-percentile") > 0
    whole, peers, instructor = (
        value(results, peers=6, part=part, measure="level", statistic="mean")
        for part in ("whole", "peers", "instructor")
    )
    assert whole == pytest.approx((80 * peers + 40 * instructor) / 120, abs=1e-5)
    assert (tmp_path / "figure-3.6.png").exists()


@pytest.mark.parametrize(("reviews", "staff"), [(30, 0), (30, 10), (30, 50), (6, 5), (90, 4), (95, 0)])
def test_odd_budgets_give_complete_results(reviews, staff):
    results = results_of(
        BUDGET, students=10, simulations=2, draws=20, peer_reviews=reviews, staff_grades=staff
    )
    assert (results["peer_graded"] + results["staff_only"] == 10).all()
    assert results[["mean", "se"]].notna().all(axis=None)


@pytest.mark.parametrize(("reviews", "message"), [(20, "with no grade at all"), (20_000, "take more than")])
def test_a_budget_that_cannot_be_spent_is_refused(reviews, message):
    with pytest.raises(InputError, match=message):
        BUDGET.units(study_of(BUDGET, peer_reviews=reviews))
