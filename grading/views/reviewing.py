"""Writing a review."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from grading import access, visibility
from grading.actions import reviews
from grading.forms.scoring import ReportForm, ReviewForm
from grading.models import Assignment, Review
from grading.views.base import Request, button_of, form_page, page_of, posted, values_of
from mechanisms.errors import InputError


@page_of(Review, access.STUDENTS)
def review_page(request: Request, review: Review) -> HttpResponse:
    reviews.open_review(request.member, review)
    assignment, is_practice = review.submission.assignment, review.submission.is_calibration
    form = ReviewForm(
        **posted(request),
        assignment=assignment,
        answers=visibility.own_answers(review),
        initial={"version": review.version},
    )

    def submit(version: int, **_: Any) -> Review | Assignment:
        try:
            reviews.submit_review(request.member, review, form.answers(), version)
        except reviews.StaleVersion as conflict:
            form.data = form.data.copy()  # type: ignore[attr-defined]
            form.data["version"] = str(conflict.version)
            raise
        messages.success(request, "Review submitted.")
        return review if is_practice else assignment

    def to_show() -> dict[str, Any]:
        return {
            "title": "Practice review" if is_practice else "Review",
            "assignment": assignment,
            "review": visibility.own_review(review),
            "files_at": review.get_absolute_url(),
            "report_form": ReportForm(),
        }

    return form_page(request, form, submit, "student/review.html", to_show)


@require_POST
@page_of(Review, access.STUDENTS)
def save_draft(request: Request, review: Review) -> JsonResponse:
    visibility.require_reviewer(request.member, review)
    form = ReviewForm(request.POST, assignment=review.submission.assignment)
    answers = form.answers()
    try:
        reviews.save_draft(request.member, review, answers, form.cleaned_data.get("version", -1))
    except reviews.StaleVersion as conflict:
        return JsonResponse({"version": conflict.version}, status=409)
    except InputError as error:
        return JsonResponse({"detail": str(error)}, status=400)
    return JsonResponse({"version": review.version})


@button_of(Review, access.STUDENTS)
def report(request: Request, review: Review) -> Assignment:
    visibility.require_reviewer(request.member, review)
    reviews.report(request.member, review, **values_of(ReportForm(request.POST)))
    messages.success(
        request, "Staff have been told. If there is other work for you to review, it is listed below."
    )
    return review.submission.assignment
