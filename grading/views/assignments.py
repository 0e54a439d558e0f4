"""Setting an assignment up."""

from copy import copy
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from grading import access
from grading.actions import assignments, phases
from grading.forms.assignments import (
    AssignmentForm,
    CopyForm,
    GradingSettingsForm,
    ImportedAssignmentForm,
    ToleranceForm,
)
from grading.models import Assignment, Course, Phase, Role
from grading.views import student
from grading.views.base import Request, button_of, form_page, page_of, posted, values_of

FRAME = "assignments/frame.html"
STAFF_LANDING: dict[str, str] = {Phase.CHECKING: "live", Phase.RELEASED: "release", Phase.CLOSED: "release"}


@page_of(Course, access.INSTRUCTORS)
def create(request: Request, course: Course, collects_work: bool) -> HttpResponse:
    def act(**fields: Any) -> str:
        assignment = assignments.create_assignment(
            request.member, course, collects_work=collects_work, **fields
        )
        return reverse("rubric" if collects_work else "upload", args=[assignment.pk])

    form = (AssignmentForm if collects_work else ImportedAssignmentForm)(**posted(request))
    title = "New assignment" if collects_work else "New assignment, from a file of reviews"
    return form_page(request, form, act, frame="courses/frame.html", title=title, submit="Create assignment")


@page_of(Assignment, access.EVERYONE)
def landing(request: Request, assignment: Assignment) -> HttpResponse:
    """Students get their own page, and staff the one that the phase calls for."""
    if request.member.is_staff:
        return redirect(STAFF_LANDING.get(assignment.phase, "progress"), assignment.pk)
    return student.assignment_page(request, assignment, is_preview=request.member.role != Role.STUDENT)


@page_of(Assignment, access.INSTRUCTORS)
def edit(request: Request, assignment: Assignment) -> HttpResponse:
    form = (AssignmentForm if assignment.collects_work else ImportedAssignmentForm)(
        **posted(request), instance=copy(assignment)
    )
    act = partial(assignments.update_assignment, request.member, assignment)
    context = {
        "frame": FRAME,
        "title": "Settings",
        "assignment": assignment,
        "copy_form": CopyForm(member=request.member),
    }
    return form_page(request, form, act, "assignments/settings.html", **context)


@page_of(Assignment, access.INSTRUCTORS)
def edit_grading(request: Request, assignment: Assignment) -> HttpResponse:
    def act(**changes: Any) -> str:
        assignments.update_assignment(request.member, assignment, **changes)
        return reverse("live", args=[assignment.pk])

    form = GradingSettingsForm(**posted(request), instance=copy(assignment))
    return form_page(request, form, act, frame=FRAME, title="How grades are estimated", assignment=assignment)


@button_of(Assignment, access.INSTRUCTORS)
def set_tolerance(request: Request, assignment: Assignment) -> None:
    assignments.update_assignment(request.member, assignment, **values_of(ToleranceForm(request.POST)))


@button_of(Assignment, access.INSTRUCTORS)
def advance(request: Request, assignment: Assignment) -> Assignment:
    return phases.advance_now(request.member, assignment, request.POST.get("phase", ""))


@button_of(Assignment, access.INSTRUCTORS)
def duplicate(request: Request, assignment: Assignment) -> str:
    twin = assignments.copy_assignment(
        request.member, assignment, **values_of(CopyForm(request.POST, member=request.member))
    )
    messages.success(request, "This is the copy. It has no dates yet.")
    return reverse("assignment-settings", args=[twin.pk])


@button_of(Assignment, access.INSTRUCTORS)
def delete(request: Request, assignment: Assignment) -> Course:
    assignments.delete_assignment(request.member, assignment)
    return assignment.course
