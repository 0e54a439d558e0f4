"""How the class is getting on, and one student's record."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from grading import access, history, progress
from grading.actions import allocation, phases
from grading.actions.messages import remind
from grading.forms.assignments import ExtensionForm
from grading.forms.scoring import OverrideForm
from grading.grades import scale_of
from grading.jobs import runner
from grading.models import Assignment, GradeKind, Member, Review, Role
from grading.models.review import REPORTED
from grading.views.base import (
    PAGE_SIZE,
    Request,
    button_of,
    form_page,
    page_of,
    paged,
    posted,
    search_text,
    show,
)


@page_of(Assignment, access.STAFF)
def progress_page(request: Request, assignment: Assignment) -> HttpResponse:
    section, text = search_text(request, "section"), search_text(request).casefold()
    stuck = progress.stuck_students(assignment, section)
    reported = Review.objects.filter(submission__assignment=assignment, state__in=REPORTED)
    return show(
        request,
        "assignments/progress.html",
        title="Progress",
        assignment=assignment,
        tallies=progress.tallies(assignment),
        next_step=progress.next_step(assignment),
        job=runner.find("allocate", assignment.pk),
        mail=runner.find("mail", assignment.course_id),
        section=section,
        sections=assignment.course.members.exclude(section="")
        .values_list("section", flat=True)
        .distinct()
        .order_by("section"),
        stuck=len(stuck),
        page=paged(request, [row for row in stuck if text in row.name.casefold()]),
        reports=reported.select_related("submission", "reviewer").order_by("-pk")[:PAGE_SIZE],
    )


@button_of(Assignment, access.STAFF)
def send_reminders(request: Request, assignment: Assignment) -> None:
    count = remind(request.member, assignment, request.POST.get("section", "").replace("\0", ""))
    messages.success(request, f"Reminded {count} student{'s' * (count != 1)}.")


@button_of(Assignment, access.STAFF)
def allocate(request: Request, assignment: Assignment) -> None:
    allocation.request_allocation(request.member, assignment)


def student_of(assignment: Assignment, student: int) -> Member:
    return get_object_or_404(Member, pk=student, course=assignment.course, role=Role.STUDENT)


@page_of(Assignment, access.STAFF)
def student_page(request: Request, assignment: Assignment, student: int) -> HttpResponse:
    person = student_of(assignment, student)
    form = ExtensionForm(**posted(request), instance=assignment.extensions.filter(member=person).first())

    def extend(**deadlines: Any) -> None:
        phases.extend(request.member, assignment, person, **deadlines)
        messages.success(request, "Saved.")
        if "submission_deadline" in form.changed_data and person.submissions.filter(
            assignment=assignment, is_final=True
        ):
            messages.warning(request, "Grading of their work has begun, so they cannot replace it.")

    events = list(history.events_behind(assignment, person).order_by("-pk")[:PAGE_SIZE])
    actors = assignment.course.members.in_bulk({entry.actor_id for entry in events if entry.actor_id})
    return form_page(
        request,
        form,
        extend,
        "assignments/student.html",
        title=str(person),
        assignment=assignment,
        person=person,
        submission=person.submissions.filter(assignment=assignment).first(),
        reviews=person.reviews.filter(submission__assignment=assignment)
        .select_related("submission")
        .order_by("pk"),
        grades=[_grade(assignment, person, kind) for kind in GradeKind.values],
        events=[(entry, actors.get(entry.actor_id or 0)) for entry in events],
    )


def _grade(assignment: Assignment, person: Member, kind: str) -> dict[str, object]:
    whose = {"member": person, "kind": kind}
    override = assignment.overrides.filter(**whose).first()
    return {
        "kind": kind,
        "out_of": scale_of(assignment, kind)[1],
        "released": assignment.grades.filter(**whose).first(),
        "override": override,
        "appeal": assignment.appeals.filter(**whose).first(),
        "form": OverrideForm(initial=vars(override) if override else None, auto_id=f"{kind}_%s"),
    }
