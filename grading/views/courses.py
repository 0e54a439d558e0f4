"""The list of courses, and a course's own pages."""

from copy import copy
from functools import partial
from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import Prefetch
from django.http import HttpResponse

from grading import access, visibility
from grading.actions import courses
from grading.deadlines import Deadlines
from grading.forms.courses import CourseForm
from grading.models import Assignment, Course, Member, Phase
from grading.views.base import Request, form_page, page_of, posted, show


@login_required
def home(request: Request) -> HttpResponse:
    memberships = request.user.memberships.filter(is_active=True).select_related("course").order_by("-course")
    under_way = Assignment.objects.filter(phase__in=[Phase.SUBMITTING, Phase.REVIEWING, Phase.CHECKING])
    memberships = memberships.prefetch_related(
        Prefetch("course__assignments", under_way.order_by("-pk")[:3], "under_way")
    )
    return show(request, "courses/home.html", title="Your courses", memberships=memberships)


@login_required
def create(request: Request) -> HttpResponse:
    act = partial(courses.create_course, request.user)
    return form_page(request, CourseForm(**posted(request)), act, title="New course", submit="Create course")


@page_of(Course, access.EVERYONE)
def overview(request: Request, course: Course) -> HttpResponse:
    member = request.member
    assignments = visibility.assignments(member).prefetch_related(
        Prefetch("extensions", member.extensions.all())
    )
    rows = [(assignment, _own_deadlines(member, assignment)) for assignment in assignments]
    return show(
        request, "courses/course.html", rows=rows, has_released=any(each.released_at for each in assignments)
    )


def _own_deadlines(member: Member, assignment: Assignment) -> dict[str, Any]:
    deadlines = Deadlines(assignment)
    return {"submission": deadlines.submission([member.pk]), "review": deadlines.review(member.pk)}


@page_of(Course, access.INSTRUCTORS)
def edit(request: Request, course: Course) -> HttpResponse:
    form = CourseForm(**posted(request), instance=copy(course))
    act = partial(courses.update_course, request.member, course)
    return form_page(request, form, act, frame="courses/frame.html", title="Settings")
