import json

import pandas as pd
import pytest

from mechanisms.crowd import diagnose, prepare_labels
from mechanisms.errors import InputError
from tests.crowds import crowd
from tests.shared_data import DATA, needs_shared_data


def diagnosis_of(frame, **options):
    return diagnose(prepare_labels(frame), **{"draws": 99} | options)


def test_the_order_of_rows_changes_nothing_and_progress_runs_to_the_end():
    frame, shares = crowd(), []
    report = diagnosis_of(frame, progress=shares.append).report
    assert json.dumps(report, allow_nan=False) == json.dumps(
        diagnosis_of(frame.sample(frac=1, random_state=0)).report
    )
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)


def test_without_truths_aggregation_beats_the_majority_and_knows_how_well():
    frame = crowd(workers=40, tasks=1500, each=5, ability=1.2)
    found, truth = diagnosis_of(frame.drop(columns="truth")), frame.groupby("task")["truth"].first()
    tasks = found.tasks.set_index("task").assign(truth=truth)
    accuracy = (tasks["estimate"] == tasks["truth"]).mean()
    assert accuracy > (tasks["majority"] == tasks["truth"]).mean() + 0.05
    assert found.report["aggregation"]["expected_accuracy"] == pytest.approx(accuracy, abs=0.02)
    assert found.report["category_dependence"] is None


def test_a_few_truths_are_too_few_to_test_but_set_a_contrary_crowd_right():
    frame = crowd(ability=0.3)
    truth = frame.groupby("task")["truth"].first()
    frame["label"] = frame["label"].map({"yes": "no", "no": "yes"})
    frame.loc[frame["task"] >= "t008", "truth"] = ""
    found = diagnosis_of(frame)
    assert "So the labels were only aggregated" in found.report["notices"][0]
    assert (found.tasks.set_index("task")["estimate"] == truth).mean() > 0.8
    assert found.report["aggregation"]["tasks"] == 52


def test_tasks_without_a_truth_are_left_out_of_the_tests():
    frame = crowd()
    known = frame["task"] < "t040"
    part = diagnosis_of(frame.assign(truth=frame["truth"].where(known))).report
    assert part["category_dependence"] == diagnosis_of(frame[known]).report["category_dependence"]
    assert part["notices"][0] == "Left out of the tests, for want of a truth: 20 tasks."


def test_identical_workers_with_few_labels_each_yield_no_experts():
    report = diagnosis_of(crowd(workers=200, tasks=200, each=5, ability=0)).report
    assert report["proficiency"]["dip_p"] < 0.05
    assert not report["experts"]["distinct_group"]
    assert "Ties can pass for modes" in report["notices"][0]


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (crowd(tasks=9), {}, "5 tasks of each true category, and 'yes' has 4"),
        (
            crowd(workers=4, each=4),
            {},
            "5 workers who each labelled tasks of both true categories, and only 4",
        ),
        (crowd(workers=8, each=1), {}, "whose worker and task both have other labels, and there are 0"),
        (crowd(each=1).drop(columns="truth"), {}, "No task has more than one label"),
        (crowd().assign(label=lambda rows: rows["truth"]), {}, "there are no errors"),
        (crowd(), {"seed": -1}, "The seed must be 0 or more"),
        (crowd(), {"draws": 5}, "draws must be from 99"),
    ],
)
def test_what_cannot_be_diagnosed_is_refused_with_the_cause(frame, options, cause):
    with pytest.raises(InputError, match=cause):
        diagnosis_of(frame, **options)


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "statistics", "best", "expertise"),
    [
        ("WB", [0.408, 0.176, 0.266, 0.381, 0.462], "C1PL", "Strong"),
        ("TEMP", [0.085, 0.142, 0.186, 0.254, 0.359], "DS", "Weak"),
    ],
)
def test_the_dissertations_figures(name, statistics, best, expertise):
    """On labels collected by Welinder et al. and by Snow et al. The benchmark holds all seven sets."""
    report = diagnosis_of(pd.read_csv(DATA / "crowd" / f"{name}.csv")).report
    dims = [test["dim"] for test in report["task_heterogeneity"] + report["worker_heterogeneity"]]
    assert [report["category_dependence"]["mad"], *dims] == pytest.approx(statistics, abs=0.0005)
    assert (report["best_model"]["cross_validation"], report["evidence"]["expertise"]) == (best, expertise)
    if name == "WB":
        assert (report["experts"]["diabolical_tasks"], report["experts"]["majority_still_right"]) == (27, 17)
