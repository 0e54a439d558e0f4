import pytest

from mechanisms.crowd import evidence
from mechanisms.crowd.randomization import Test

EXTREME, SIGNIFICANT, NOT = Test(0.5, 0.1, 0.2, 0.001), Test(0.5, 0.1, 0.6, 0.02), Test(0.1, 0.1, 0.6, 0.5)


def test_category_dependence_and_workers():
    assert list(map(evidence.for_category_dependence, (EXTREME, SIGNIFICANT, NOT))) == [
        "Very Strong",
        "Strong",
        "None",
    ]
    pairs = ([SIGNIFICANT] * 2, [EXTREME, NOT], [NOT] * 2)
    assert list(map(evidence.for_workers_agnostic, pairs)) == ["Strong", "Moderate", "None"]
    assert [evidence.for_workers_informed(None, test) for test in (SIGNIFICANT, NOT)] == ["Moderate", "None"]


@pytest.mark.parametrize(
    ("tests", "best", "grade"),
    [
        ([EXTREME, EXTREME], ["C1PL", "C1PL"], "Strong"),
        ([EXTREME, SIGNIFICANT], ["C1PL", "C1PL"], "Moderate"),
        ([EXTREME, EXTREME], ["DS", "DS"], "Moderate"),
        ([NOT, EXTREME], ["C1PL", "DS"], "Moderate"),
        ([NOT, EXTREME], ["DS", "DS"], "Weak"),
        ([NOT, NOT], ["C1PL", "C1PL"], "Weak"),
    ],
)
def test_task_heterogeneity(tests, best, grade):
    assert evidence.for_task_heterogeneity(tests, best) == grade
