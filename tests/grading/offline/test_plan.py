import io
import json

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from tests.fixtures import simulated_reviews


def plan(options, *more):
    call_command("plan", *options.split(), "--simulations", "3", *more)


def test_the_json_has_table_3_1_and_plans_that_keep_to_the_budget(capsys):
    plan("--students 120 --peer-reviews 480 --staff-grades 60 --json")
    answer = json.loads(capsys.readouterr().out)
    table = pd.DataFrame(answer["allocations"])[
        ["peer_graded", "regraded", "staff_only", "peers_per_submission"]
    ]
    assert table.T.to_numpy().tolist() == [
        [120, 96, 80, 69, 60],
        [60, 36, 20, 9, 0],
        [0, 24, 40, 51, 60],
        [4, 5, 6, 7, 8],
    ]
    assert all(each["peer_graded"] * each["peers_per_submission"] <= 480 for each in answer["plans"])
    assert (answer["plans"][-1]["staff_only"], answer["plans"][-1]["regraded"]) == (55, 5)


def test_a_courses_own_reviews_give_its_parameters(capsys, tmp_path):
    simulated_reviews()[0].assign(assignment="a1").to_csv(tmp_path / "reviews.csv", index=False)
    plan("--students 24 --hours 2", "--earlier-reviews", str(tmp_path / "reviews.csv"))
    out, err = capsys.readouterr()
    assert pd.read_csv(io.StringIO(out))["recommended"].sum() == 1
    assert "fitted to 96 peer reviews" in err


def test_an_impossible_budget_gets_an_explanation():
    with pytest.raises(CommandError, match=r"no grade at all\. Add 10 more"):
        plan("--students 120 --peer-reviews 100 --staff-grades 10")
