"""Previewing and releasing grades, overrides and appeals."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from grading import access, visibility
from grading.actions import appeals, release
from grading.deadlines import Deadlines
from grading.exports import gradebook
from grading.forms.scoring import DecisionForm, OverrideForm
from grading.grades import REVIEWING, SUBMISSION
from grading.models import Appeal, Assignment, Course, GradeKind, Override
from grading.release import Release
from grading.supervision import open_claims
from grading.views.base import (
    PAGE_SIZE,
    Request,
    button_of,
    csv_download,
    form_page,
    page_of,
    paged,
    posted,
    search_text,
    show,
    values_of,
)
from grading.views.progress import student_of
from mechanisms.errors import InputError


@page_of(Assignment, access.STAFF)
def release_page(request: Request, assignment: Assignment) -> HttpResponse:
    state, text = Release(assignment), search_text(request).casefold()
    shown = (state.released if assignment.released_at else state.proposal.marks) | state.overrides
    students = state.proposal.students
    page = paged(request, [pk for pk, name in students.items() if text in name.casefold()])
    # Hiding one row would name its author.
    is_hidden = not assignment.released_at and open_claims(assignment).filter(member=request.member).exists()
    rows = [
        {
            "id": pk,
            "name": students[pk],
            "is_hidden": is_hidden,
            "marks": [
                (shown.get((pk, kind)), (pk, kind) in state.overrides) for kind in (SUBMISSION, REVIEWING)
            ],
        }
        for pk in page
    ]
    return show(
        request,
        "release/release.html",
        title="Release",
        assignment=assignment,
        state=state,
        counts=Counter(shown[pk, SUBMISSION].status for pk in students if (pk, SUBMISSION) in shown),
        changes=state.changes[:PAGE_SIZE],
        page=page,
        rows=rows,
        open_appeals=assignment.appeals.filter(decided_at=None).count(),
    )


@button_of(Assignment, access.INSTRUCTORS)
def publish(request: Request, assignment: Assignment) -> None:
    release.release(request.member, assignment, "knowingly" in request.POST, _seen(request))
    messages.success(request, "Released. Students can see their grades and feedback.")


@button_of(Assignment, access.INSTRUCTORS)
def accept_changes(request: Request, assignment: Assignment) -> None:
    ticked = [entry.partition("-") for entry in request.POST.getlist("change")]
    keys = (
        None
        if "all" in request.POST
        else {(int(member), kind) for member, _, kind in ticked if member.isdecimal()}
    )
    count = release.accept_changes(request.member, assignment, keys, _seen(request))
    messages.success(request, f"{count} grade{'s' * (count != 1)} updated.")


@button_of(Assignment, access.INSTRUCTORS)
def override(request: Request, assignment: Assignment, student: int, kind: str) -> None:
    if kind not in GradeKind.values:
        raise Http404
    release.override(
        request.member,
        assignment,
        student_of(assignment, student),
        kind,
        **values_of(OverrideForm(request.POST)),
    )


@button_of(Override, access.INSTRUCTORS)
def undo_override(request: Request, override: Override) -> None:
    release.undo_override(request.member, override)


@page_of(Assignment, access.STAFF)
def appeals_page(request: Request, assignment: Assignment) -> HttpResponse:
    filed = (
        assignment.appeals.select_related("member")
        .alias(is_open=Q(decided_at=None))
        .order_by("-is_open", "pk")
    )
    return show(
        request, "release/appeals.html", title="Appeals", assignment=assignment, page=paged(request, filed)
    )


@page_of(Appeal, access.STAFF)
def appeal_page(request: Request, appeal: Appeal) -> HttpResponse:
    assignment = appeal.assignment

    def decide(**decision: Any) -> str:
        appeals.decide(request.member, appeal, **decision)
        return reverse("appeals", args=[assignment.pk])

    seen = visibility.grades(appeal.member, Deadlines(assignment))
    grade = next((grade for grade in seen if grade["kind"] == appeal.kind), None)
    submission = visibility.own_submission(appeal.member, assignment)
    context = {
        "title": "Appeal",
        "assignment": assignment,
        "appeal": appeal,
        "grade": grade,
        "submission": submission,
    }
    return form_page(request, DecisionForm(**posted(request)), decide, "release/appeal.html", **context)


@page_of(Course, access.INSTRUCTORS)
def download_gradebook(request: Request, course: Course, lms: str) -> HttpResponse:
    try:
        return csv_download(gradebook(course, lms), f"{course} for {lms.title()}")
    except InputError as error:
        messages.error(request, str(error))
        return redirect(course)


def _seen(request: Request) -> int:
    seen = request.POST.get("seen", "")
    return int(seen) if seen.isdecimal() else -1
