"""Courses."""

from typing import Any

from rest_framework import serializers

from grading import access
from grading.actions import courses
from grading.api.base import FILE, operation, route
from grading.exports import gradebook
from grading.models import Course, Event, Member, User
from grading.views.base import csv_download


class CourseSerializer(serializers.ModelSerializer):
    class Meta:
        model = Course
        fields = ["id", "title", "term", "mechanism", "bias_correction"]
        read_only_fields = ["mechanism", "bias_correction"]


class EventSerializer(serializers.ModelSerializer):
    class Meta:
        model = Event
        exclude = ["course"]


@operation(lists=CourseSerializer)
def list_courses(user: User) -> Any:
    """List your courses."""
    return Course.objects.filter(members__user=user, members__is_active=True).order_by("pk")


@operation(takes=CourseSerializer, gives=CourseSerializer, status=201)
def create_course(user: User, **fields: Any) -> Course:
    """Create a course, with you as its instructor."""
    return courses.create_course(user, **fields)


@operation(Course, access.EVERYONE, gives=CourseSerializer)
def read_course(member: Member, course: Course) -> Course:
    """Read a course."""
    return course


@operation(Course, access.INSTRUCTORS, takes=CourseSerializer, gives=CourseSerializer)
def update_course(member: Member, course: Course, **changes: Any) -> Course:
    """Change a course."""
    return courses.update_course(member, course, **changes)


@operation(Course, access.INSTRUCTORS, lists=EventSerializer)
def list_events(member: Member, course: Course) -> Any:
    """Read the course's append-only log, oldest first."""
    return course.events.all()


@operation(Course, access.INSTRUCTORS, gives=FILE)
def export_gradebook(member: Member, course: Course, lms: str) -> Any:
    """Download the released grades as a gradebook file. `lms` is canvas or moodle."""
    return csv_download(gradebook(course, lms), f"{course} for {lms.title()}")


routes = [
    route("courses", "courses", get=list_courses, post=create_course),
    route("courses/<int:pk>", "course", get=read_course, patch=update_course),
    route("courses/<int:pk>/events", "events", get=list_events),
    route("courses/<int:pk>/gradebook/<slug:lms>.csv", "gradebook", get=export_gradebook),
]
