"""The reviewers page, and choosing how reviewers are graded."""

from typing import Any

import numpy as np
from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse

from gradefiles import to_csv
from grading import access
from grading.actions import reviewers
from grading.charts import Chart, thinned
from grading.forms.courses import MechanismForm, QualityForm
from grading.jobs import runner
from grading.models import Course, Job, JobState, Member
from grading.records import records
from grading.reviewers import reviewers_table
from grading.views.base import (
    Request,
    button_of,
    csv_download,
    form_page,
    page_of,
    paged,
    posted,
    search_text,
    show,
    sorted_by,
    values_of,
)
from mechanisms.metagrading import MECHANISMS

SORT_KEYS = ("name", "completed", "quality", "grade", "bias", "consistency", "flagged", "helpful")
MOST_DOTS = 600
LARGEST_MOVES = 8


@page_of(Course, access.STAFF)
def reviewers_page(request: Request, course: Course) -> HttpResponse:
    job, table = runner.find("metagrade", course.pk), reviewers_table(course)
    text = search_text(request).casefold()
    matches = (
        (table["name"] + " " + table["identifier"]).astype(str).str.casefold().str.contains(text, regex=False)
    )
    sort, ordered = sorted_by(request, table[matches], SORT_KEYS)
    page = paged(request, ordered)
    return show(
        request,
        "reviewers/reviewers.html",
        title="Reviewers",
        job=job,
        mechanism=MECHANISMS[course.mechanism],
        total=len(table),
        median=table["quality"].median(),
        completion=table["completed"].sum() / table["assigned"].sum() if table["assigned"].any() else None,
        flagged=int(table["flagged"].sum()),
        sort=sort,
        page=page,
        rows=records(page.object_list),
    )


@page_of(Course, access.STAFF)
def reviewers_csv(request: Request, course: Course) -> HttpResponse:
    return csv_download(
        to_csv(reviewers_table(course).drop(columns=["id", "flagged"]).round(4)), f"{course} reviewers"
    )


@page_of(Course, access.INSTRUCTORS)
def mechanism_page(request: Request, course: Course) -> HttpResponse:
    def start_preview(**choice: Any) -> None:
        reviewers.preview_mechanism(request.member, course, **choice)

    job = runner.find("metagrade-preview", course.pk)
    choice = (
        job.arguments if job else {"mechanism": course.mechanism, "bias_correction": course.bias_correction}
    )
    context = {
        "title": "How reviewers are graded",
        "job": job,
        "previewed": MECHANISMS[str(choice["mechanism"])],
        **_comparison(course, job),
    }
    return form_page(
        request,
        MechanismForm(**posted(request), initial=choice),
        start_preview,
        "reviewers/mechanism.html",
        **context,
    )


@button_of(Course, access.INSTRUCTORS)
def apply_mechanism(request: Request, course: Course) -> str:
    reviewers.choose_mechanism(request.member, course, **values_of(MechanismForm(request.POST)))
    messages.success(request, f"Reviewers are now graded by {course.get_mechanism_display()}.")
    return reverse("reviewers", args=[course.pk])


@button_of(Member, access.INSTRUCTORS)
def override_quality(request: Request, reviewer: Member) -> None:
    reviewers.override_quality(request.member, reviewer, **values_of(QualityForm(request.POST)))


def _comparison(course: Course, job: Job | None) -> dict[str, Any]:
    if job is None or job.state != JobState.DONE or job.result is None:
        return {}
    table = reviewers_table(course)
    table = table.assign(new=table["identifier"].map(job.result["meta_grades"]).astype(float)).dropna(
        subset=["meta_grade", "new"]
    )
    if table.empty:
        return {"is_ready": True}
    shown = table.iloc[thinned(len(table), MOST_DOTS)]
    low = 10 * (table[["meta_grade", "new"]].min(axis=None) // 10) - 10
    chart = Chart(
        "Each reviewer's quality now, against what it would be.",
        (max(low, 0), 100),
        (max(low, 0), 100),
        "Quality now",
    )
    chart.line("target", "No change", chart.x_range, chart.y_range)
    chart.dots("estimate", "A reviewer's new quality", shown["meta_grade"], shown["new"])
    moves = np.abs(table["new"] - table["meta_grade"])
    largest = table.loc[moves[moves >= 0.5].nlargest(LARGEST_MOVES).index]
    return {"is_ready": True, "chart": chart, "typical_move": moves.mean(), "moves": records(largest)}
