"""A course's connection to its LMS, and each grade's way there."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from grading import access
from grading.jobs import runner
from grading.models import Assignment, Course, Role
from grading.views.base import Request, button_of, page_of, paged, search_text, show
from lti import outbox
from lti.actions import deliveries, links
from lti.jobs import roster
from lti.models import ColumnState, Context, Delivery


def context_of(course: Course) -> Context:
    return get_object_or_404(Context.objects.select_related("registration"), course=course)


@page_of(Course, access.STAFF)
def connection(request: Request, course: Course) -> HttpResponse:
    context = context_of(course)
    members = course.members.filter(is_active=True)
    return show(
        request,
        "lti/course.html",
        title="LMS",
        context=context,
        lms=context.registration.lms,
        job=runner.find(roster.JOB, course.pk),
        students=members.filter(role=Role.STUDENT).count(),
        former_staff=members.filter(role=Role.OBSERVER, lms__was_staff=True).order_by("name"),
        assignments=course.assignments.prefetch_related("lms_links"),
        earlier=Course.objects.filter(pk__in=context.earlier_course_ids, members__user=request.user),
    )


@button_of(Course, access.STAFF)
def sync(request: Request, course: Course) -> str:
    roster.sync_now(request.member, course)
    return reverse("lti-course", args=[course.pk])


@button_of(Course, access.INSTRUCTORS)
def new_term(request: Request, course: Course) -> Course:
    fresh = links.start_new_term(request.member, course)
    messages.success(request, "The new term has a copy of each assignment. Give them their dates.")
    return fresh


@page_of(Assignment, access.STAFF)
def grades(request: Request, assignment: Assignment) -> HttpResponse:
    text, columns = search_text(request), assignment.lms_columns.all()
    rows = outbox.deliveries(assignment).filter(
        Q(member__name__icontains=text) | Q(member__identifier__icontains=text)
    )
    return show(
        request,
        "lti/grades.html",
        title="Grades in the LMS",
        assignment=assignment,
        platform=context_of(assignment.course).registration,
        page=paged(request, rows),
        checked_at=min((column.checked_at for column in columns if column.checked_at), default=None),
        missing=[column for column in columns if column.state == ColumnState.MISSING],
    )


@button_of(Assignment, access.STAFF)
def retry_all(request: Request, assignment: Assignment) -> None:
    deliveries.retry(request.member, assignment)
    messages.success(request, "Trying again, and reading the gradebook back.")


@button_of(Delivery, access.STAFF)
def retry(request: Request, delivery: Delivery) -> None:
    deliveries.retry(request.member, delivery.column.assignment, only=delivery)


@button_of(Delivery, access.INSTRUCTORS)
def settle(request: Request, delivery: Delivery, overwrite: bool) -> None:
    deliveries.settle_conflict(request.member, delivery, overwrite)
