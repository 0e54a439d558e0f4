"""The list of courses, and a course's own pages."""

from copy import copy
from functools import partial

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse

from grading import access
from grading.actions import courses
from grading.forms.courses import CourseForm
from grading.models import Course
from grading.views.base import Request, form_page, page_of, posted, show


@login_required
def home(request: Request) -> HttpResponse:
    memberships = request.user.memberships.filter(is_active=True).select_related("course").order_by("-course")
    return show(request, "courses/home.html", title="Your courses", memberships=memberships)


@login_required
def create(request: Request) -> HttpResponse:
    act = partial(courses.create_course, request.user)
    return form_page(request, CourseForm(**posted(request)), act, title="New course", submit="Create course")


@page_of(Course, access.EVERYONE)
def overview(request: Request, course: Course) -> HttpResponse:
    return show(request, "courses/course.html", assignments=course.assignments.all())


@page_of(Course, access.INSTRUCTORS)
def edit(request: Request, course: Course) -> HttpResponse:
    form = CourseForm(**posted(request), instance=copy(course))
    act = partial(courses.update_course, request.member, course)
    return form_page(request, form, act, frame="courses/frame.html", title="Settings")
