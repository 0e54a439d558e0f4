"""The live page: grades as they stand, and what to check next."""

from collections import defaultdict
from typing import Any

import pandas as pd
from django.db.models import Q
from django.http import HttpResponse
from django.urls import reverse

from gradefiles import to_csv
from grading import access
from grading.actions import estimates
from grading.exports import grades_table
from grading.forms.scoring import TotalForm
from grading.jobs import runner
from grading.models import Assignment, Authorship, Claim, Course, Review
from grading.supervision import Supervision, open_claims
from grading.templatetags.secondmark import points
from grading.views import live_charts
from grading.views.base import Request, button_of, csv_download, page_of, paged, search_text, show, sorted_by

SORT_KEYS = ("label", "grade", "sd", "peer_mean", "staff_graded")


@page_of(Assignment, access.STAFF)
def live(request: Request, assignment: Assignment) -> HttpResponse:
    job = runner.find("fit", assignment.course_id)
    evidence = runner.find("evidence", assignment.pk)
    supervision = Supervision(assignment)
    claims = {
        claim.submission_id: claim for claim in open_claims(assignment).select_related("member", "submission")
    }
    own = next((claim for claim in claims.values() if claim.member_id == request.member.pk), None)
    sort, table = sorted_by(
        request, _matching(assignment, supervision.table, search_text(request), own), SORT_KEYS
    )
    page = paged(request, table)
    return show(
        request,
        "supervision/live.html",
        title="Live grades",
        assignment=assignment,
        supervision=supervision,
        total=len(supervision.table),
        job=job,
        claim=own,
        check_form=TotalForm(assignment=assignment),
        suggestion=None if own else supervision.suggestion(request.member),
        curve=live_charts.uncertainty_curve(supervision),
        grades_chart=live_charts.grades_chart(supervision, supervision.table),
        evidence=evidence,
        replay_chart=live_charts.replay_chart(evidence),
        sort=sort,
        page=page,
        rows=_rows(assignment, page.object_list, claims, own),
    )


@page_of(Assignment, access.STAFF)
def grades_csv(request: Request, assignment: Assignment) -> HttpResponse:
    return csv_download(to_csv(grades_table(assignment)), f"{assignment} grades")


@button_of(Course, access.STAFF)
def refit(request: Request, course: Course) -> None:
    estimates.refit(request.member, course)


@button_of(Assignment, access.STAFF)
def run_evidence(request: Request, assignment: Assignment) -> str:
    estimates.request_evidence(request.member, assignment)
    return reverse("live", args=[assignment.pk]) + "#evidence"


def _matching(assignment: Assignment, table: pd.DataFrame, text: str, own: Claim | None) -> pd.DataFrame:
    if not text:
        return table
    by_author = Q(authors__name__icontains=text) | Q(authors__identifier__icontains=text)
    matches = Q(label__icontains=text) | (by_author & ~Q(pk=own.submission_id if own else 0))
    return table[table.index.isin(assignment.submissions.filter(matches).values_list("pk", flat=True))]


def _rows(
    assignment: Assignment, table: Any, claims: dict[int, Claim], own: Claim | None
) -> list[dict[str, Any]]:
    rows = table.reset_index().to_dict("records")
    ids = [row["id"] for row in rows]
    scores: dict[int, list[Any]] = defaultdict(list)
    names = defaultdict(list)
    reviews = Review.objects.counted().filter(submission__in=ids).order_by("score")
    for submission, score in reviews.values_list("submission", "score"):
        scores[submission].append(score)
    for submission, name in Authorship.objects.filter(submission__in=ids).values_list(
        "submission", "member__name"
    ):
        names[submission].append(name)
    return [
        row
        | {
            "authors": ""
            if own and own.submission_id == row["id"]
            else ", ".join(filter(None, names[row["id"]])),
            "peers": ", ".join(map(points, scores[row["id"]])),
            "strip": live_charts.strip(row, scores[row["id"]], assignment.scale),
            "holder": claims[row["id"]].member if row["id"] in claims else None,
            "hidden": bool(own and own.submission_id == row["id"]),
        }
        for row in rows
    ]
