import pytest
from django.core.management import CommandError

from mechanisms.errors import InputError
from simulations import plugins
from tests.simulations.commands import SMALL, documented, simulate
from tests.simulations.in_memory import value

pytestmark = pytest.mark.usefixtures("own_registries")


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(documented("python"))
    return tmp_path / "mine.py"


def test_the_manuals_example_joins_the_comparison(mine, tmp_path, no_figures):
    assert len(mine.read_text().splitlines()) < 20
    options = "--students 20 --strategic 2 --semesters 4 --assignments 5 --integrity-students 40 --integrity-assignments 5"
    results = simulate(f"tradeoff {options} --integrity-semesters 2", tmp_path / "out", "--plugin", mine)
    assert value(results, mechanism="distance", metric="tau") > 0.4
    assert value(results, mechanism="distance", strategy="hedge") > 0
    assert value(results, mechanism="mse", strategy="generous", column="se") > 0


def test_a_list_that_was_asked_for_is_kept_and_an_edited_plugin_does_not_resume(mine, tmp_path, no_figures):
    assert set(simulate(SMALL, tmp_path / "out", "--plugin", mine)["mechanism"]) == {"mse", "phi-p-kl"}
    mine.write_text(mine.read_text().replace('"distance"', '"gap"').replace('"generous"', '"kind"'))
    with pytest.raises(CommandError, match="the plug-ins differ"):
        simulate(SMALL, tmp_path / "out", "--plugin", mine)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("reports.by_submission", "reports.by_work", "mine.py, line 6: AttributeError"),
        ("def pay(reports, options):", "def pay(reports, options)", r"SyntaxError.*line 5"),
        ('"distance"', '"mse"', "line 11: There is already a mechanism named 'mse'"),
        ("-abs(reports.score - others_mean)", "reports.by_grader.mean(others_mean)", "one number per review"),
        ("    return -abs", "    reports.score[0] = 0\n    return -abs", "line 8: ValueError.*read-only"),
        ("sight.signal + 1", "7", "For 320 reviews it gave int"),
        ("sight.signal + 1", "sight.signal * float('nan')", "gave NaN"),
        ("sight.signal + 1", "sight.signal + __import__('random').random()", "Take luck from sight.noise"),
        (".register(", ".names() and (", "neither"),
    ],
)
def test_a_slip_in_a_plugin_is_found_before_the_run(mine, old, new, message):
    mine.write_text(mine.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        plugins.load(mine)
