"""A course with its people, in the test database."""

import itertools

import numpy as np
import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.test import Client

from grading.actions import accounts, assignments, courses, uploads
from grading.jobs import runner
from grading.models import Job, JobState, Role, User

_numbers = itertools.count(1)


def new_user(name="", **fields):
    address = f"user{next(_numbers)}@example.edu"
    return User.objects.create_user(address, address, name=name or address.partition("@")[0], **fields)


def new_course(title="Statistics"):
    return courses.create_course(new_user(can_create_courses=True), title=title)


def new_member(course, role=Role.STUDENT, name=""):
    return courses.enrol(new_user(name), course, role)


def browser_of(member):
    client = Client()
    client.force_login(member.user, backend="django.contrib.auth.backends.ModelBackend")
    return client


def api_of(member):
    return Client(headers={"Authorization": f"Token {accounts.create_token(member.user, 'tests')}"})


def run_jobs():
    """Does what a worker would, until nothing is queued."""
    while job := Job.objects.filter(state=JobState.QUEUED).first():
        runner.run(job.pk)


def simulated_reviews(students=24, offset=1.0, seed=0):
    """Four reviews of each submission from generous peers, and the true grades by author."""
    random = np.random.default_rng(seed)
    names = np.array([f"s{number:03}" for number in range(students)])
    truth, bias = random.normal(6, 1.4, students).clip(0, 10), random.normal(offset, 0.5, students)
    author = np.repeat(np.arange(students), 4)
    grader = (author + np.tile([1, 2, 4, 7], students)) % students
    score = (truth[author] + bias[grader] + random.normal(0, 0.8, len(author))).round().clip(0, 10)
    reviews = pd.DataFrame({"grader": names[grader], "author": names[author], "score": score})
    return reviews, dict(zip(names.tolist(), truth.round(1).tolist(), strict=True))


def import_table(instructor, assignment, table, kind="reviews"):
    text = table if isinstance(table, str) else table.to_csv(index=False)
    return uploads.confirm(
        instructor, uploads.receive(instructor, assignment, kind, ContentFile(text.encode(), "table.csv"))
    )


@pytest.fixture
def course(db):
    return new_course()


@pytest.fixture
def instructor(course):
    return course.members.get(role=Role.INSTRUCTOR)


@pytest.fixture
def ta(course):
    return new_member(course, Role.TA)


@pytest.fixture
def student(course):
    return new_member(course)


@pytest.fixture
def assignment(instructor, course):
    """An assignment with nothing in it, whose reviews will come from a file."""
    return assignments.create_assignment(instructor, course, title="Essay")


@pytest.fixture
def fitted(instructor, assignment):
    """The same with 24 reviewed submissions and a finished fit."""
    import_table(instructor, assignment, simulated_reviews()[0])
    run_jobs()
    assignment.course.refresh_from_db()
    return assignment
