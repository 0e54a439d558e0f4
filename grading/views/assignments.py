"""Setting an assignment up."""

from copy import copy
from functools import partial
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from grading import access
from grading.actions import assignments
from grading.forms.courses import AssignmentForm, GradingSettingsForm, ToleranceForm
from grading.models import Assignment, Course
from grading.views.base import Request, button_of, form_page, page_of, posted, values_of

FRAME = "assignments/frame.html"


@page_of(Course, access.INSTRUCTORS)
def create(request: Request, course: Course) -> HttpResponse:
    def act(**fields: Any) -> str:
        return reverse("upload", args=[assignments.create_assignment(request.member, course, **fields).pk])

    form = AssignmentForm(**posted(request))
    return form_page(
        request, form, act, frame="courses/frame.html", title="New assignment", submit="Create assignment"
    )


@page_of(Assignment, access.STAFF)
def landing(request: Request, assignment: Assignment) -> HttpResponse:
    return redirect("live", assignment.pk)


@page_of(Assignment, access.INSTRUCTORS)
def edit(request: Request, assignment: Assignment) -> HttpResponse:
    form = AssignmentForm(**posted(request), instance=copy(assignment))
    act = partial(assignments.update_assignment, request.member, assignment)
    return form_page(
        request, form, act, "assignments/settings.html", frame=FRAME, title="Settings", assignment=assignment
    )


@page_of(Assignment, access.INSTRUCTORS)
def edit_grading(request: Request, assignment: Assignment) -> HttpResponse:
    form = GradingSettingsForm(**posted(request), instance=copy(assignment))
    act = partial(assignments.update_assignment, request.member, assignment)
    return form_page(request, form, act, frame=FRAME, title="How grades are estimated", assignment=assignment)


@button_of(Assignment, access.INSTRUCTORS)
def set_tolerance(request: Request, assignment: Assignment) -> None:
    assignments.update_assignment(request.member, assignment, **values_of(ToleranceForm(request.POST)))


@button_of(Assignment, access.INSTRUCTORS)
def delete(request: Request, assignment: Assignment) -> Course:
    assignments.delete_assignment(request.member, assignment)
    return assignment.course
