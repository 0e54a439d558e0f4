"""A course with its people, in the test database."""

import uuid
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.test import Client
from django.utils import timezone

from grading.actions import accounts, assignments, courses, phases, release, reviews, submissions, uploads
from grading.actions.rubrics import save_rubric
from grading.jobs import runner
from grading.models import Review, Role, User
from grading.rubrics import Answers


def new_user(name="", **fields):
    address = f"user-{uuid.uuid4().hex[:8]}@example.edu"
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


run_jobs = runner.run_queued


def whole_database():
    return " ".join(str(list(model._base_manager.values_list())) for model in apps.get_models())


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


RUBRIC = [
    {
        "key": "idea",
        "title": "Idea",
        "levels": [{"points": points, "label": f"Level {points}"} for points in range(5)],
    },
    {"key": "style", "title": "Style", "points": 6},
]


def days(number):
    return timezone.now() + timedelta(days=number)


def answers(idea=3, style=4, comment=""):
    return Answers({"idea": idea, "style": style}, {}, comment)


def open_assignment(instructor, **fields):
    """One that students can hand in to now."""
    dates = {"opens_at": days(-1), "submission_deadline": days(1), "review_deadline": days(8)}
    created = assignments.create_assignment(
        instructor, instructor.course, **{"title": "Essay", "collects_work": True, **dates, **fields}
    )
    save_rubric(instructor, created, RUBRIC)
    return created


def end_phase(instructor, assignment):
    phases.advance_now(instructor, assignment, assignment.phase)
    run_jobs()
    assignment.refresh_from_db()


def review_everything(assignment, reviewers=None):
    """Scores that vary with the work and, a little, with the reviewer."""
    waiting = Review.objects.of_classmates().filter(
        submission__assignment=assignment, state__in=["assigned", "started"]
    )
    for review in waiting.filter(**({} if reviewers is None else {"reviewer__in": reviewers})):
        reviews.submit_review(
            review.reviewer, review, answers(1 + review.submission_id % 4, 3 + review.pk % 3, "Well argued.")
        )


@pytest.fixture
def students(course):
    return [new_member(course) for _ in range(8)]


@pytest.fixture
def submitting(instructor):
    return open_assignment(instructor, reviews_per_student=3)


@pytest.fixture
def reviewing(instructor, submitting, students):
    for student in students:
        submissions.submit(student, submitting, text="An essay.")
    end_phase(instructor, submitting)
    return submitting


@pytest.fixture
def checking(instructor, reviewing):
    review_everything(reviewing)
    end_phase(instructor, reviewing)
    return reviewing


@pytest.fixture
def released(instructor, checking):
    return release.release(instructor, checking, knowingly=True)
