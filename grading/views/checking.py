"""One submission, as staff check it."""

from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse

from grading import access
from grading.actions import checks
from grading.forms.scoring import CheckForm, ShownSuggestionForm
from grading.models import Assignment, Check, Claim, Submission
from grading.supervision import Supervision, open_claims
from grading.views.base import Request, button_of, page_of, show, values_of


@page_of(Submission, access.STAFF)
def submission_page(request: Request, submission: Submission) -> HttpResponse:
    assignment = submission.assignment
    staff_checks = list(submission.checks.order_by("pk"))
    own = next((check for check in staff_checks if check.marker == request.member.identifier), None)
    return show(
        request,
        "supervision/submission.html",
        title=submission.label,
        assignment=assignment,
        submission=submission,
        is_blind=open_claims(assignment).filter(submission=submission, member=request.member).exists(),
        row=Supervision(assignment).table.loc[submission.pk].to_dict(),
        checks=staff_checks,
        reviews=submission.reviews.select_related("reviewer").order_by("pk"),
        check_form=CheckForm(assignment=assignment, initial={"score": own and own.score}),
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


@button_of(Submission, access.STAFF)
def check(request: Request, submission: Submission) -> str | None:
    values = values_of(CheckForm(request.POST, assignment=submission.assignment))
    saved = checks.check_submission(request.member, submission, **values)
    messages.success(request, f"You gave {submission} {saved.score:g}.")
    return _take_next(request, submission.assignment) if request.POST.get("then") == "next" else None


@button_of(Check, access.STAFF)
def withdraw(request: Request, check: Check) -> None:
    checks.withdraw_check(request.member, check)


def _take_next(request: Request, assignment: Assignment, shown: Claim | None = None) -> str:
    if checks.claim_next(request.member, assignment, shown) is None:
        messages.info(request, "There is nothing left to check.")
    return reverse("live", args=[assignment.pk])
