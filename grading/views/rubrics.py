"""The rubric editor and the calibration samples."""

from typing import Any

from django.contrib import messages
from django.db.models import Avg, Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from grading import access
from grading.actions import calibration
from grading.actions.rubrics import effect_of, save_rubric
from grading.forms.rubrics import rubric_form
from grading.forms.scoring import RubricForm
from grading.forms.work import WorkForm
from grading.models import Assignment, ReviewState, Submission
from grading.views.base import Request, button_of, form_page, page_of, posted, show
from mechanisms.errors import InputError


@page_of(Assignment, access.INSTRUCTORS)
def edit(request: Request, assignment: Assignment) -> HttpResponse:
    if assignment.rubric is None:
        raise Http404
    formset = rubric_form(assignment.rubric.criteria, posted(request).get("data"))
    context: dict[str, Any] = {}
    if "add" in request.POST:
        data = request.POST.copy()
        data["form-TOTAL_FORMS"] = str(formset.total_form_count() + 1)
        formset, context["is_adding"] = rubric_form(assignment.rubric.criteria, data), True
    elif formset.is_valid():
        try:
            effect = effect_of(assignment, formset.criteria())
            # Consent is to the effect that was shown, not to whatever the form holds by then.
            is_accepted = request.POST.get("accept") == " ".join(effect.changes)
            if not effect.needs_consent or is_accepted or assignment.released_at:
                save_rubric(request.member, assignment, formset.criteria(), is_accepted)
                messages.success(request, f"Saved. The rubric is worth {assignment.scale_high:g} points.")
                return redirect(request.path)
            context["effect"] = effect
        except InputError as error:
            context["error"] = error
    return show(
        request, "assignments/rubric.html", title="Rubric", assignment=assignment, formset=formset, **context
    )


@page_of(Assignment, access.STAFF)
def samples(request: Request, assignment: Assignment) -> HttpResponse:
    if assignment.rubric is None:
        raise Http404
    work, grade = WorkForm(**posted(request)), RubricForm(**posted(request), assignment=assignment)
    grade.fields["comment"].label = "Why it earns this grade"

    def add(**values: Any) -> None:
        calibration.add_sample(request.member, assignment, grade.answers(), **values)

    done = Q(reviews__state=ReviewState.SUBMITTED)
    existing = assignment.submissions.filter(is_calibration=True).order_by("pk")
    existing = existing.annotate(
        practised=Count("reviews", filter=done, distinct=True),
        class_mean=Avg("reviews__score", filter=done),
        staff_grade=Avg("checks__score"),
    )
    context = {"title": "Calibration", "assignment": assignment, "grade_form": grade, "samples": existing}
    return form_page(request, work, add, "assignments/samples.html", **context)


@button_of(Submission, access.STAFF)
def delete_sample(request: Request, sample: Submission) -> None:
    calibration.delete_sample(request.member, sample)
