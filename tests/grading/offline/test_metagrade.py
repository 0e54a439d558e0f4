import io

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from grading.offline.management.commands.metagrade import Command
from mechanisms import metagrade
from mechanisms.metagrading import MECHANISMS
from tests.semesters import careful_class

REVIEWS, TRUTH = careful_class()
STAFF = TRUTH[:20].round(1)


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    REVIEWS.to_csv("reviews.csv", index=False, sep=";")
    STAFF.to_csv("staff.csv", index=False)


def run(*arguments):
    call_command(Command(), "reviews.csv", "--scale", "0:10", *arguments)


def test_it_prints_what_the_library_gives(capsys):
    run("--staff", "staff.csv", "--mechanism", "mse-p", "--no-bias-correction")
    expected = metagrade(REVIEWS, STAFF, mechanism="mse-p", bias_correction=False)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(capsys.readouterr().out)), expected, atol=1e-6)


def test_details_go_to_a_file_and_notices_to_standard_error(capsys):
    REVIEWS.assign(score=REVIEWS["score"].mask(REVIEWS.index == 0)).to_csv("reviews.csv", index=False)
    run("--details", "--out", "grades.csv")
    out, notices = capsys.readouterr()
    assert not out
    assert "1 blank score" in notices
    assert list(pd.read_csv("grades.csv"))[4:] == ["bias", "consistency", "constant", "hedged"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [(["--mechanism", "dmi"], "needs clusters"), (["--out", "reviews.csv"], "already uses")],
)
def test_a_refusal_gives_its_reason(arguments, reason):
    with pytest.raises(CommandError, match=reason):
        run(*arguments)


def test_the_help_describes_every_mechanism():
    text = "".join(Command().create_parser("secondmark", "metagrade").format_help().split())
    assert all("".join(mechanism.summary.split()) in text for mechanism in MECHANISMS)
