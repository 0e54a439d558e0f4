import io
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from benchmarks.simulated_classes import SOURCES
from gradefiles import console
from grading.offline.management.commands import evidence, grade
from mechanisms import estimate_grades
from mechanisms.models import MODELS

MANAGE = Path(__file__).resolve().parents[3] / "manage.py"
REVIEWS, TRUTH = (table.round(1) for table in SOURCES["pg1"].simulate(20))
WITH_STAFF = ["reviews.csv", "--staff", "staff.csv", "--scale", "0:10"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    REVIEWS.to_csv("reviews.csv", index=False)
    TRUTH[:12].to_csv("staff.csv", index=False)


@pytest.fixture
def run(capsys):
    def run(command, *arguments):
        call_command(command.Command(), *arguments)
        out, notices = capsys.readouterr()
        return pd.read_csv(io.StringIO(out)) if out else None, notices

    return run


def process(*arguments, **options):
    return subprocess.run([sys.executable, MANAGE, *arguments], capture_output=True, check=False, **options)


def test_grade_gives_what_the_library_gives(run):
    grades, _ = run(grade, *WITH_STAFF, "--seed", "3", "--reviewers-out", "reviewers.csv")
    fit = estimate_grades(REVIEWS, TRUTH[:12], seed=3)
    pd.testing.assert_frame_equal(grades, fit.grades, check_dtype=False, atol=1e-6)
    pd.testing.assert_frame_equal(pd.read_csv("reviewers.csv"), fit.reviewers, check_dtype=False, atol=1e-6)


def test_as_a_process_it_keeps_the_table_and_the_notices_apart_in_any_locale():
    data = "grader;author;score\nx;Łoś;-2,5\nx;b;\nb;b;1\n".encode()
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = process("grade", "-", "--scale=-5:5", "--model", "mean", input=data, env=environment)
    assert pd.read_csv(io.BytesIO(done.stdout)).set_index("author").grade.dropna().to_dict() == {"Łoś": -2.5}
    for notice in (b"1 blank score", b"1 self-review", b"no grade: 1 submission"):
        assert notice in done.stderr


def test_an_error_is_one_line_and_leaves_the_output_alone():
    Path("out.csv").write_text("earlier")
    done = process("grade", "reviews.csv", "--scale", "0:1", "--out", "out.csv", text=True)
    assert (done.returncode, done.stdout, Path("out.csv").read_text()) == (1, "", "earlier")
    [message] = done.stderr.splitlines()
    assert "reviews.csv: Reviews, line 2" in message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv --scale 0:10", "absent.csv: The file cannot be read"),
        ("reviews.csv --scale 10", "LOW:HIGH"),
        ("reviews.csv --scale other=0:10", "No --scale was given for the assignment 'a000'"),
        ("reviews.csv --scale 0:10 --scale typo=0:20", "'typo', which is not in the files"),
        ("staff.csv --scale 0:10", "--column grader=HEADER"),
        ("reviews.csv --scale 0:10 --column mark=score", "'mark' is not a column to map"),
        ("reviews.csv --scale 0:10 --staff reviews.csv", "look like peer reviews"),
        ("reviews.csv --scale 0:10 --out ./reviews.csv", "already uses that file"),
        ("reviews.csv --scale 0:10 --out absent/out.csv", "folder does not exist"),
        ("reviews.csv --scale 0:10 --out out.xlsx", "written as CSV"),
        ("reviews.csv --scale 0:10 --seed=-1", "seed"),
    ],
)
def test_bad_arguments_are_explained(run, arguments, message):
    with pytest.raises(CommandError, match=message):
        run(grade, *arguments.split())


def test_a_replaced_file_stays_private_and_no_draft_is_left(run):
    Path("out.csv").touch(0o600)
    assert run(grade, *WITH_STAFF, "--model", "median", "--out", "out.csv")[0] is None
    assert (len(pd.read_csv("out.csv")), Path("out.csv").stat().st_mode & 0o777) == (20, 0o600)
    assert len(list(Path().iterdir())) == 3


def test_the_help_describes_every_model():
    text = " ".join(grade.Command().create_parser("secondmark", "grade").format_help().split())
    assert all(f"{model.name} {model.summary[:12]}" in text for model in MODELS)


def test_long_work_shows_a_bar_and_short_work_none(capsys, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("tqdm.std.time", lambda: now[0])
    with console.progress_bar("Grading") as progress:
        progress(0.1)
        assert capsys.readouterr().err == ""
        now[0] = 6
        progress(0.5)
    assert "Grading  50%" in capsys.readouterr().err


def test_evidence_compares_models_and_reports_the_offset(run):
    table, notices = run(evidence, *WITH_STAFF, "--model", "calibrated")
    assert table[["model", "checked"]].to_numpy().tolist() == [
        ["calibrated", 12],
        ["mean", 12],
        ["median", 12],
    ]
    assert "a000: peers differ from staff by" in notices


def test_evidence_gives_the_offsets_or_a_replay_as_tables(run):
    offsets, _ = run(evidence, *WITH_STAFF, "--offsets", "--model", "mean")
    gaps = REVIEWS.groupby("author").score.mean().to_numpy()[:12] - TRUTH.score[:12]
    assert (offsets.offset[0], offsets.checked[0]) == (pytest.approx(gaps.mean(), abs=1e-6), 12)
    replayed, _ = run(evidence, *WITH_STAFF, "--replay", "--model", "mean", "--rule", "gpd")
    assert replayed.checks[0] == 0
    assert replayed.rmse.is_monotonic_decreasing
