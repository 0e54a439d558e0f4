"""A course that has something for every address to be about."""

import pytest
from django.core.files.base import ContentFile

from grading.actions import accounts, appeals, calibration, checks, release, roster, submissions, uploads
from grading.models import Role
from tests.fixtures import (
    answers,
    end_phase,
    new_course,
    new_member,
    review_everything,
    run_jobs,
)
from tests.planted_files import planted_files


@pytest.fixture
def world(instructor, ta, course, submitting, students):
    """Something of every kind, with `owner` as the student whom it is about."""
    owner, pdf = (
        students[0],
        next(data for name, data in planted_files("Someone").items() if name.endswith(".pdf")),
    )
    sample = calibration.add_sample(instructor, submitting, answers(), text="A sample.")
    for student in students[:4]:
        work = submissions.submit(student, submitting, files=[ContentFile(pdf, "essay.pdf")])
    end_phase(instructor, submitting)
    review_everything(submitting)
    end_phase(instructor, submitting)
    check = checks.check_submission(instructor, work, 5)
    run_jobs()
    release.release(instructor, submitting, knowingly=True)
    things = {
        "courses": course,
        "assignments": submitting,
        "people": owner,
        "members": owner,
        "invitations": accounts.invite_to_course(instructor, course, Role.TA),
        "conflicts": roster.declare_conflict(ta, students[6], students[7].email),
        "uploads": uploads.receive(instructor, course, "roster", ContentFile(b"student\n1\n", "roster.csv")),
        "submissions": work,
        "samples": sample,
        "attachments": owner.submissions.get().attachments.get(),
        "reviews": owner.reviews.first(),
        "checks": check,
        "overrides": release.override(instructor, submitting, owner, "reviewing", "excused"),
        "appeals": appeals.appeal(owner, submitting, "submission", "Please."),
    }
    people = {
        "instructor": instructor,
        "ta": ta,
        "owner": owner,
        "classmate": students[5],
        "observer": new_member(course, Role.OBSERVER),
        "dropped": roster.update_member(instructor, new_member(course, Role.INSTRUCTOR), is_active=False),
        "outsider": new_course("Another course").members.get(),
    }
    return {noun: thing.pk for noun, thing in things.items()}, people
