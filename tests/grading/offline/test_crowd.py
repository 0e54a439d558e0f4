import json
from pathlib import Path

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from grading.offline.crowd.folder import FILES
from grading.offline.management.commands.crowd import Command
from tests.crowds import crowd

LABELS = crowd(lean=2.0)


@pytest.fixture(autouse=True)
def labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    LABELS.to_csv("labels.csv", index=False)


def run(*arguments, file="labels.csv"):
    call_command(Command(), file, "--draws", "99", *arguments)


def test_it_writes_the_report_tables_and_figures_and_users_text_stays_text(capsys):
    LABELS.replace({"yes": "=$\\yes$", "w000": "=1+1"}).to_csv("labels.csv", index=False)
    run("--json", "--out", "results/new")
    report, folder = json.loads(capsys.readouterr().out), Path("results/new")
    accuracy = (LABELS.label == LABELS.truth).groupby([LABELS.worker, LABELS.truth]).mean().unstack()
    assert report["category_dependence"]["mad"] == pytest.approx((accuracy.yes - accuracy.no).abs().median())
    assert report["best_model"]["bic"] == "DS"
    assert {path.name for path in folder.iterdir()} == set(FILES)
    assert json.loads((folder / "report.json").read_text()) == report
    assert "Category-dependent errors              Very Strong" in (folder / "summary.txt").read_text()
    assert pd.read_csv(folder / "workers.csv").worker[0] == "'=1+1"
    assert pd.read_csv(folder / "tests.csv").observed[0] == round(report["category_dependence"]["mad"], 6)


def test_without_truths_it_estimates_each_task_and_points_out_older_files(capsys):
    Path("models.csv").write_text("earlier")
    run("--column", "truth=", "--json", "--out", ".")
    out, notices = capsys.readouterr()
    estimates = pd.DataFrame(json.loads(out)["estimates"]).set_index("task")
    assert (estimates.estimate == LABELS.groupby("task").truth.first()).mean() > 0.8
    assert "not from these labels: models.csv" in notices
    assert Path("models.csv").read_text() == "earlier"

    run("--column", "truth=")
    assert "No truth is given" in capsys.readouterr().out


def test_it_refuses_before_the_work_and_never_overwrites_its_input():
    Path("labels.csv").rename("tasks.csv")
    with pytest.raises(CommandError, match="already uses that file"):
        run("--out", ".", file="tasks.csv")
    with pytest.raises(CommandError, match="The folder cannot be written"):
        run("--out", "tasks.csv", file="tasks.csv")
    with pytest.raises(CommandError, match=r"labels\.csv: The file cannot be read"):
        run()
