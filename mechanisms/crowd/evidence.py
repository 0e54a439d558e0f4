"""How strong the evidence for each assumption is, by the rules of the dissertation's Appendix A.2.

Where those rules name no grade because no test rejects, it is "None".
"""

from collections.abc import Iterable, Sequence

from mechanisms.crowd.models import DAWID_SKENE
from mechanisms.crowd.proficiency import Shape
from mechanisms.crowd.randomization import Test

NONE, WEAK, MODERATE, STRONG, VERY_STRONG = "None", "Weak", "Moderate", "Strong", "Very Strong"

TITLES = {
    "category_dependence": "Category-dependent errors",
    "task_heterogeneity": "Task heterogeneity",
    "worker_heterogeneity_agnostic": "Worker heterogeneity, model-agnostic",
    "worker_heterogeneity_informed": "Worker heterogeneity, model-informed",
    "expertise": "Expertise",
}


def for_category_dependence(test: Test) -> str:
    if test.beats_every_draw:
        return VERY_STRONG
    return STRONG if test.rejects else NONE


def for_task_heterogeneity(tests: Sequence[Test], best_models: Iterable[str]) -> str:
    tasks_differ = [name != DAWID_SKENE.name for name in best_models]
    rejections = [test.rejects for test in tests]
    if all(test.beats_every_draw for test in tests) and all(tasks_differ):
        return STRONG
    return MODERATE if all(rejections) or (any(rejections) and any(tasks_differ)) else WEAK


def for_workers_agnostic(tests: Sequence[Test]) -> str:
    return (NONE, MODERATE, STRONG)[sum(test.rejects for test in tests)]


def for_workers_informed(shape: Shape | None, resampling: Test) -> str:
    rejections = shape.rejections if shape else 0
    if rejections == 2:
        return STRONG
    return MODERATE if rejections or resampling.rejects else NONE


def for_expertise(shape: Shape | None) -> str:
    if not shape or not shape.rejections:
        return WEAK
    if shape.largest_mode < shape.modes[-1]:
        return STRONG
    return MODERATE if shape.rejections == 2 else WEAK
