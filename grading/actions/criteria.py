"""Asking how peers err on a course's pass/fail criteria."""

from grading import access
from grading.actions.base import acting
from grading.jobs import runner
from grading.models import Course, Job, Member


def request_diagnosis(actor: Member, course: Course) -> Job:
    with acting(actor, course, access.STAFF):
        return runner.request("criteria", course.pk, course)
