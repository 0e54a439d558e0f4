import json

import pytest
from django.core.management import CommandError

from tests.semesters import careful_class
from tests.simulations.commands import SMALL, documented, simulate

pytestmark = pytest.mark.usefixtures("no_figures")


def test_the_manuals_toml_is_read_and_options_win_over_it(tmp_path):
    (tmp_path / "study.toml").write_text("quick = true\n" + documented("toml"), encoding="utf-8-sig")
    simulate("integrity --students 12", tmp_path, "--config", tmp_path / "study.toml")
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    expected = {
        "students": 12,
        "semesters": 5,
        "assignments": [2, 4, 6, 8, 10, 12],
        "bias_correction": [False],
    }
    assert manifest["seed"] == 7
    assert manifest["settings"].items() >= expected.items()


def test_a_class_is_found_beside_its_toml_and_a_changed_one_does_not_resume(tmp_path):
    reviews, _ = careful_class()
    reviews.to_csv(tmp_path / "reviews.csv", index=False)
    (tmp_path / "study.toml").write_text(
        'reviews = "reviews.csv"\nscale = "0:10"\nmechanisms = "mse"\nsemesters = 2'
    )
    assert set(simulate("integrity", tmp_path, "--config", tmp_path / "study.toml")["x"]) == {1, 2, 3}
    reviews[1:].to_csv(tmp_path / "reviews.csv", index=False)
    with pytest.raises(CommandError, match="the reviews, staff grades or scale differ"):
        simulate("integrity", tmp_path, "--config", tmp_path / "study.toml")


def test_a_setting_without_effect_is_pointed_out_and_the_files_are_on_record(tmp_path, capsys):
    careful_class()[0].to_csv(path := tmp_path / "reviews.csv", index=False)
    options = "tradeoff --quick --scale 0:10 --mechanisms mse --students 50 --deviators 2"
    simulate(options, tmp_path, "--reviews", path)
    notices = capsys.readouterr().err
    assert "students has no effect on a real class" in notices
    assert notices.count("no effect") == notices.count("Kept 480 of 480") == 1
    assert json.loads((tmp_path / "manifest.json").read_text())["inputs"] == {
        "reviews": str(path),
        "scale": ["0:10"],
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"students: 5", "study.toml: This is not valid TOML.*line 1"),
        ("students = 5".encode("utf-16"), "UTF-8"),
        (b"plugin = 5", "plugin takes text in quotes"),
        (b"seed = -1", "seed must be at least 0"),
        (b"workers = 2", "workers is an option of the command line only"),
        (b"[integrity]\nstudents = 5", "no setting 'integrity'"),
        (b"bias-correction = true\nbias_correction = false", "given twice"),
    ],
)
def test_a_bad_toml_is_explained(tmp_path, text, message):
    (tmp_path / "study.toml").write_bytes(text)
    with pytest.raises(CommandError, match=message):
        simulate(SMALL, tmp_path, "--config", tmp_path / "study.toml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("integrity --staff staff.csv", "--staff goes with --reviews"),
        ("integrity --reviews reviews.csv", "needs --scale"),
        ("integrity --students 100000 --assignments 100", "the limit is 10,000,000"),
        ("integrity --students 100000 --semesters 7000", "units of work"),
        ("integrity --students 4", "more students than reviews"),
        ("integrity --students 50 --mechanisms dmi", "dmi needs clusters"),
        ("robustness --strategic 100", "from 0 to 99"),
        ("binary-effort --active 0", "from 1 to 99"),
    ],
)
def test_an_impossible_study_is_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(CommandError, match=message):
        simulate(options, tmp_path / "out")
    assert not (tmp_path / "out").exists()
