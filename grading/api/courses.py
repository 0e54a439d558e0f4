"""Courses and their assignments."""

from typing import Any

from rest_framework import serializers

from grading import access
from grading.actions import assignments, courses
from grading.api.base import operation, route
from grading.models import Assignment, Course, Member, User


class CourseSerializer(serializers.ModelSerializer):
    class Meta:
        model = Course
        fields = ["id", "title", "term"]


class AssignmentSerializer(serializers.ModelSerializer):
    class Meta:
        model = Assignment
        fields = [
            "id",
            "course",
            "title",
            "scale_low",
            "scale_high",
            "model",
            "rule",
            "random_share",
            "tolerance",
        ]
        read_only_fields = ["course"]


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


@operation(Course, access.EVERYONE, lists=AssignmentSerializer)
def list_assignments(member: Member, course: Course) -> Any:
    """List a course's assignments."""
    return course.assignments.all()


@operation(Course, access.INSTRUCTORS, takes=AssignmentSerializer, gives=AssignmentSerializer, status=201)
def create_assignment(member: Member, course: Course, **fields: Any) -> Assignment:
    """Create an assignment."""
    return assignments.create_assignment(member, course, **fields)


@operation(Assignment, access.EVERYONE, gives=AssignmentSerializer)
def read_assignment(member: Member, assignment: Assignment) -> Assignment:
    """Read an assignment."""
    return assignment


@operation(Assignment, access.INSTRUCTORS, takes=AssignmentSerializer, gives=AssignmentSerializer)
def update_assignment(member: Member, assignment: Assignment, **changes: Any) -> Assignment:
    """Change an assignment."""
    return assignments.update_assignment(member, assignment, **changes)


@operation(Assignment, access.INSTRUCTORS)
def delete_assignment(member: Member, assignment: Assignment) -> None:
    """Delete an assignment and everything in it."""
    assignments.delete_assignment(member, assignment)


routes = [
    route("courses", "courses", get=list_courses, post=create_course),
    route("courses/<int:pk>", "course", get=read_course, patch=update_course),
    route("courses/<int:pk>/assignments", "assignments", get=list_assignments, post=create_assignment),
    route(
        "assignments/<int:pk>",
        "assignment",
        get=read_assignment,
        patch=update_assignment,
        delete=delete_assignment,
    ),
]
