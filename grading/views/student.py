"""An assignment as a student sees it."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.urls import reverse

from grading import access, visibility
from grading.actions import appeals, calibration, reviews, submissions
from grading.forms.scoring import AppealForm, RubricForm
from grading.forms.work import SubmissionForm
from grading.models import Assignment, Member, Phase, Review
from grading.overview import overview_for
from grading.teams import receipts, works_to_replace
from grading.views.base import Request, button_of, form_page, page_of, posted, show, values_of
from mechanisms.errors import InputError


@page_of(Assignment, access.STAFF)
def preview(request: Request, assignment: Assignment) -> HttpResponse:
    return assignment_page(request, assignment, is_preview=True)


def assignment_page(request: Request, assignment: Assignment, is_preview: bool) -> HttpResponse:
    """A preview is the page of a student who has done nothing yet, and its forms do nothing."""
    student = Member(course=assignment.course) if is_preview else request.member
    if is_preview and assignment.phase == Phase.DRAFT:
        assignment.phase = Phase.SUBMITTING
    works = works_to_replace(student, assignment)
    form = SubmissionForm(
        **({} if is_preview else posted(request)), assignment=assignment, submission=next(iter(works), None)
    )

    def hand_in(**values: Any) -> None:
        try:
            submissions.submit(student, assignment, **values)
        except InputError:
            # The student has now been told of the newer work, so trying again replaces it.
            form.data = form.data.copy()  # type: ignore[attr-defined]
            form.data["replaces"] = receipts(works)
            raise
        messages.success(request, "Handed in. Your receipt is below.")

    def to_show() -> dict[str, Any]:
        seen = overview_for(student, assignment)
        grades = [(grade, AppealForm(auto_id=f"{grade['kind']}_%s")) for grade in seen["grades"]]
        return {"seen": seen, "grades": grades}

    return form_page(
        request,
        form,
        hand_in,
        "student/assignment.html",
        to_show,
        assignment=assignment,
        is_preview=is_preview,
        rubric_form=RubricForm(assignment=assignment) if is_preview and assignment.rubric else None,
    )


@page_of(Assignment, access.STUDENTS)
def as_reviewers_see_it(request: Request, assignment: Assignment) -> HttpResponse:
    submission = visibility.own_submission(request.member, assignment)
    if submission is None:
        raise Http404
    work, files_at = visibility.anonymous_work(submission), reverse("own-work", args=[assignment.pk])
    return show(
        request,
        "student/own_work.html",
        title="As reviewers see it",
        assignment=assignment,
        work=work,
        files_at=files_at,
    )


@button_of(Assignment, access.STUDENTS)
def practise(request: Request, assignment: Assignment, number: int) -> Review:
    return calibration.practise(request.member, assignment, number)


@button_of(Assignment, access.STUDENTS)
def rate(request: Request, assignment: Assignment, number: int) -> str:
    reviews.rate_feedback(request.member, assignment, number, request.POST.get("helpful") == "yes")
    return f"{assignment.get_absolute_url()}#feedback-{number}"


@button_of(Assignment, access.STUDENTS)
def appeal(request: Request, assignment: Assignment, kind: str) -> Assignment:
    appeals.appeal(request.member, assignment, kind, **values_of(AppealForm(request.POST)))
    messages.success(request, "Your appeal has gone to the course staff.")
    return assignment
