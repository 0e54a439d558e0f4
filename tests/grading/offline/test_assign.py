import io
from pathlib import Path

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from grading.offline.management.commands import assign
from mechanisms import assign_reviewers

STUDENTS = ["007", "NA", "Zoë", *(f"s{n}" for n in range(9))]
ROSTER = pd.DataFrame({"student": STUDENTS, "group": list("aabbccddeeff"), "quality": range(12)})


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROSTER.to_csv("roster.csv", index=False)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        call_command(assign.Command(), "roster.csv", *arguments)
        out, notices = capsys.readouterr()
        return pd.read_csv(
            io.StringIO(out), dtype=str, na_filter=False
        ).values.tolist() if out else None, notices

    return run


def test_the_command_gives_the_librarys_pairs(run):
    pairs, notices = run("--reviews", "3", "--method", "snake-draft", "--seed", "5")
    assert pairs == assign_reviewers(ROSTER, 3, "snake-draft", 5).values.tolist()
    assert notices == ""


def test_a_roster_as_a_spreadsheet_saves_it_gives_the_same_pairs(run):
    clean, _ = run()
    saved = ROSTER[::-1].rename(columns={"student": "Kennung", "group": "Team"}).to_csv(sep=";", index=False)
    Path("roster.csv").write_text(f"Spring term\n\n{saved}", encoding="utf-16")
    assert run("--column", "student=Kennung")[0] == clean


def test_notices_go_to_standard_error_and_pairs_to_the_file(run):
    ROSTER[["student"]].to_csv("roster.csv", index=False)
    out, notices = run("--method", "snake-draft", "--out", "pairs.csv")
    assert out is None
    assert "no estimate of reviewer quality" in notices
    assert pd.read_csv("pairs.csv").shape == (48, 2)


def test_conflicts_hold_both_ways(run):
    Path("conflicts.csv").write_text("Student,Other\n007,s0\ns1,007\n")
    pairs, _ = run("--conflicts", "conflicts.csv", "--reviews", "8")
    met = {other for pair in pairs if "007" in pair for other in pair}
    assert met == set(STUDENTS) - {"NA", "s0", "s1"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("007,s0\ns1,s2\n", "Head the two columns 'student' and 'other'"),
        ("student,other\ns0,s1\n7,s2\n", "conflicts.csv: On line 3, '7' is not on the roster"),
        ("student,other\ns0,\n", "On line 2, a conflict needs two students"),
    ],
)
def test_no_conflict_is_silently_lost(run, text, message):
    Path("conflicts.csv").write_text(text)
    with pytest.raises(CommandError, match=message):
        run("--conflicts", "conflicts.csv")


def test_groups_that_are_really_sections_are_refused_and_can_be_ignored(run):
    ROSTER.assign(group="Monday").to_csv("roster.csv", index=False)
    with pytest.raises(CommandError, match="'Monday' has 12 of the 12"):
        run("--out", "pairs.csv")
    assert not Path("pairs.csv").exists()
    assert len(run("--column", "group=")[0]) == 48
