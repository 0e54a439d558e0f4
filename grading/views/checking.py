"""One submission, as staff check it."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse

from grading import access, visibility
from grading.actions import checks, moderation, submissions
from grading.forms.scoring import ShownSuggestionForm, check_form
from grading.models import Assignment, Check, Claim, Review, Submission
from grading.supervision import Supervision, is_blind_to
from grading.views.base import Request, button_of, form_page, page_of, posted


@page_of(Submission, access.STAFF)
def submission_page(request: Request, submission: Submission) -> HttpResponse:
    assignment, member = submission.assignment, request.member
    staff_checks = list(submission.checks.select_related("rubric").order_by("pk"))
    form = check_form(
        assignment,
        next((check for check in staff_checks if check.marker == member.identifier), None),
        **posted(request),
    )

    def save(**_: Any) -> str | None:
        saved = checks.check_submission(member, submission, **form.values())
        messages.success(request, f"You gave {submission} {saved.score:g}.")
        if request.POST.get("then") == "next":
            return _take_next(request, assignment)
        return reverse("live", args=[assignment.pk]) if request.POST.get("then") == "live" else None

    context: dict[str, Any] = {"is_blind": is_blind_to(member, submission)}
    if not context["is_blind"]:
        reviews = submission.reviews.select_related("reviewer", "rubric").order_by("pk")[:50]
        context |= {
            "row": Supervision(assignment).table.reindex([submission.pk]).iloc[0].to_dict(),
            "authors": submission.authors.all(),
            "checks": [(check, visibility.feedback_of(check, assignment)) for check in staff_checks],
            "reviews": [(review, visibility.feedback_of(review, assignment)) for review in reviews],
        }
    if assignment.collects_work:
        context |= {"work": visibility.anonymous_work(submission), "files_at": submission.get_absolute_url()}
    return form_page(
        request,
        form,
        save,
        "supervision/submission.html",
        title=submission.label,
        assignment=assignment,
        submission=submission,
        **context,
    )


@button_of(Assignment, access.STAFF)
def claim(request: Request, assignment: Assignment) -> str:
    form = ShownSuggestionForm(request.POST)
    shown = (
        Claim(submission_id=form.cleaned_data["submission"], reason=form.cleaned_data["reason"])
        if form.is_valid()
        else None
    )
    return _take_next(request, assignment, shown)


@button_of(Assignment, access.STAFF)
def give_back(request: Request, assignment: Assignment) -> str:
    checks.give_back(request.member, assignment)
    return reverse("live", args=[assignment.pk])


@button_of(Check, access.STAFF)
def withdraw(request: Request, check: Check) -> None:
    checks.withdraw_check(request.member, check)


@button_of(Review, access.STAFF)
def moderate(request: Request, review: Review) -> None:
    moderation.moderate(request.member, review, request.POST.get("step", ""))


@button_of(Submission, access.STAFF)
def set_staff_only(request: Request, submission: Submission) -> None:
    submissions.set_staff_only(request.member, submission, request.POST.get("staff_only") == "yes")


def _take_next(request: Request, assignment: Assignment, shown: Claim | None = None) -> str:
    """Work that is here is graded on its own page. Work that is elsewhere only needs a number, on the live page."""
    held = checks.claim_next(request.member, assignment, shown)
    if held is None:
        messages.info(request, "There is nothing to check just now.")
    if held and assignment.collects_work:
        return held.submission.get_absolute_url()
    return reverse("live", args=[assignment.pk])
