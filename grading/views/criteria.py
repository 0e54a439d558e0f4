"""The page on how peers err on a course's pass/fail criteria."""

from collections import Counter
from typing import Any

import pandas as pd
from django.http import HttpResponse
from django.urls import reverse

from grading import access
from grading.actions import criteria
from grading.charts import Chart, thinned
from grading.jobs import runner
from grading.models import Course, Submission
from grading.views.base import Request, button_of, page_of, show
from mechanisms.crowd import evidence
from mechanisms.crowd.models import ERROR_MODELS

MOST_LISTED = 50
COUNTS = ("on_failing", "wrongly_passed", "on_passing", "wrongly_failed")
QUESTIONS = {
    "category_dependence": "Is a reviewer more reliable on passing work than on failing work, or the reverse?",
    "task_heterogeneity": "Is some work harder to judge than other work with the same staff verdict?",
    "worker_heterogeneity_agnostic": "Do some reviewers agree with staff more often than others?",
    "worker_heterogeneity_informed": "Do reviewers still differ under the model that fits best?",
    "expertise": "Does a distinct group of reviewers stand above the rest?",
}


@page_of(Course, access.STAFF)
def criteria_page(request: Request, course: Course) -> HttpResponse:
    job = runner.find("criteria", course.pk)
    result = job.result if job else None
    context: dict[str, Any] = {}
    if result:
        titles = dict(course.assignments.values_list("pk", "title"))
        context = {
            "is_stale": result["inputs_revision"] != course.inputs_revision,
            "rows": [
                _with_shares(row) | {"of": titles.get(row["assignment"], "Deleted")}
                for row in result["criteria"]
            ],
            "overall": _with_shares({name: sum(row[name] for row in result["criteria"]) for name in COUNTS}),
        }
        if result["report"]:
            context |= _findings(result["report"]) | _standing_out(course, result)
            context["chart"] = _density_chart(result["density"])
    return show(request, "criteria/criteria.html", title="Criteria", job=job, result=result, **context)


@button_of(Course, access.STAFF)
def run_diagnosis(request: Request, course: Course) -> str:
    criteria.request_diagnosis(request.member, course)
    return reverse("criteria", args=[course.pk])


def _with_shares(counts: dict[str, Any]) -> dict[str, Any]:
    failing, passed, passing, failed = (counts[name] for name in COUNTS)
    return counts | {
        "verdicts": failing + passing,
        "agreement": 1 - (passed + failed) / (failing + passing) if failing + passing else None,
        "leniency": passed / failing if failing else None,
        "harshness": failed / passing if passing else None,
    }


def _findings(report: dict[str, Any]) -> dict[str, Any]:
    dependence, resampling = report["category_dependence"], report["resampling"]
    tests = [dependence | {"name": "Passing and failing work", "observed": dependence["mad"]}]
    for kind, section in (("Tasks", "task_heterogeneity"), ("Reviewers", "worker_heterogeneity")):
        tests += [
            test | {"name": f"{kind}, on {test['category']}ing work", "observed": test["dim"]}
            for test in report[section]
        ]
    tests.append(resampling | {"name": "Variance of proficiency", "observed": resampling["variance"]})
    grades = report["evidence"]
    return {
        "report": report,
        "questions": [
            (question, grades[name], grades[name] in (evidence.STRONG, evidence.VERY_STRONG))
            for name, question in QUESTIONS.items()
        ],
        "tests": tests,
        "models": [row | {"label": ERROR_MODELS[row["model"]].label} for row in report["models"]],
        "best": ERROR_MODELS[report["best_model"]["cross_validation"]],
    }


def _standing_out(course: Course, result: dict[str, Any]) -> dict[str, Any]:
    """The experts, and the work on which they alone agree with staff, that with the most criteria first."""
    misjudged = dict(Counter(task["submission"] for task in result["diabolical"]).most_common(MOST_LISTED))
    work = Submission.objects.filter(assignment__course=course, pk__in=misjudged).select_related("assignment")
    return {
        "experts": course.members.filter(pk__in=result["experts"]).order_by("name", "identifier")[
            :MOST_LISTED
        ],
        "misjudged": sorted(((each, misjudged[each.pk]) for each in work), key=lambda pair: -pair[1]),
        "most_listed": MOST_LISTED,
    }


def _density_chart(density: list[dict[str, float]]) -> Chart | None:
    if not density:
        return None
    curve = pd.DataFrame(density).iloc[thinned(len(density), 200)]
    chart = Chart(
        "How the reviewers' proficiency is distributed.",
        x_range=(curve["logit"].min(), curve["logit"].max()),
        y_range=(0, 1.1 * curve["density"].max()),
        x_label="Log-odds of agreeing with staff",
    )
    chart.line("curve", "", curve["logit"], curve["density"])
    return chart
