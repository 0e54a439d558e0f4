"""The job that holds peers' verdicts on pass/fail criteria against the staff's."""

from typing import Any

from grading.criteria import Verdicts
from grading.jobs.computing import compute
from grading.jobs.runner import Run
from grading.models import Course
from grading.records import records
from mechanisms.classroom.sheet import counted
from mechanisms.crowd import Diagnosis, diagnose, prepare_labels
from mechanisms.errors import InputError


def diagnose_criteria(run: Run) -> dict[str, Any]:
    """The result names people and work by their ids alone, so that erasing a student leaves nothing here."""
    course = Course.objects.get(pk=run.subject)
    verdicts = Verdicts.of(course)
    result: dict[str, Any] = {
        "inputs_revision": course.inputs_revision,
        "criteria": verdicts.by_criterion(),
        "report": None,
        "untested": None,
        "density": [],
        "experts": [],
        "diabolical": [],
        "notices": [],
    }
    if verdicts.undecided:
        result["notices"].append(
            f"Left out, because staff are split evenly: {counted(verdicts.undecided, 'task')}."
        )
    if not result["criteria"]:
        return result
    try:
        diagnosis = compute(diagnose, prepare_labels(verdicts.labels()), progress=run.progress)
    except InputError as error:
        # The counts for each criterion stand, even where they are too few to test.
        return result | {"untested": str(error)}
    return result | _found(diagnosis) | {"notices": result["notices"] + diagnosis.report["notices"]}


def _found(diagnosis: Diagnosis) -> dict[str, Any]:
    found: dict[str, Any] = {"report": diagnosis.report}
    if diagnosis.density is not None:
        found["density"] = records(diagnosis.density.round(4))
        if diagnosis.report["experts"]["distinct_group"]:
            workers, tasks = diagnosis.workers, diagnosis.tasks
            found["experts"] = [int(member) for member in workers["worker"][workers["expert"]]]
            named = (task.partition(":") for task in tasks["task"][tasks["diabolical"]])
            found["diabolical"] = [{"submission": int(work), "criterion": key} for work, _, key in named]
    return found
