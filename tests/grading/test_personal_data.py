import io
import json
import logging
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from grading.actions import appeals, release, reviews, submissions
from grading.grades import standing_grades
from grading.models import Attachment, Course, Review, User
from grading.operations.logs import JsonFormatter
from grading.supervision import Supervision
from tests.fixtures import (
    answers,
    days,
    end_phase,
    new_course,
    new_member,
    review_everything,
    run_jobs,
    whole_database,
)

NAME = "Quillfeather"


@pytest.fixture
def subject(instructor, course, submitting, students):
    """A student whose name is in everything that they wrote, at the end of an assignment."""
    subject = new_member(course, name=NAME)
    for student in students:
        submissions.submit(student, submitting, "An essay.")
    submissions.submit(subject, submitting, f"By {NAME}", [ContentFile(NAME.encode(), f"{NAME}.txt")])
    end_phase(instructor, submitting)
    review_everything(submitting)
    reviews.submit_review(subject, subject.reviews.first(), answers(comment=f"Says {NAME}"))
    end_phase(instructor, submitting)
    release.release(instructor, submitting, knowingly=True)
    appeals.appeal(subject, submitting, "submission", f"Signed, {NAME}")
    return subject


def run(*arguments):
    call_command(*arguments, stdout=(printed := io.StringIO()))
    return printed.getvalue()


def test_an_export_has_their_data_and_nobody_elses_name(subject, students, tmp_path):
    run("export_student", subject.email.upper(), "--out", tmp_path / "out.zip")
    archive = zipfile.ZipFile(tmp_path / "out.zip")
    text = archive.read("data.json").decode()
    assert all(words in text for words in (f"By {NAME}", f"Says {NAME}", f"Signed, {NAME}", "Well argued."))
    assert not any(student.email in text for student in students)
    assert archive.read(archive.namelist()[1]) == NAME.encode()
    with pytest.raises(CommandError, match="No student"):
        run("export_student", "nobody", "--out", tmp_path / "out.zip")


def test_erasing_leaves_no_trace_of_them_and_classmates_their_grades(
    subject, submitting, django_capture_on_commit_callbacks
):
    path, scores = Attachment.objects.get().original.name, Review.objects.counted().count()
    others = {key: grade for key, grade in standing_grades(submitting).items() if key[0] != subject.pk}
    run("erase_student", subject.email)
    assert NAME in whole_database()
    with django_capture_on_commit_callbacks(execute=True):
        run("erase_student", subject.email, "--yes")
    assert NAME not in whole_database()
    assert subject.email not in whole_database()
    assert not default_storage.exists(path)
    assert standing_grades(submitting) == others
    run_jobs()
    assert Review.objects.counted().count() == scores
    assert Supervision(submitting).table["grade"].notna().sum() == 8


def test_retention_deletes_only_idle_courses_and_their_students(subject, monkeypatch):
    later = days(400)
    monkeypatch.setattr("django.utils.timezone.now", lambda: later)
    recent = new_course()
    assert "would delete Statistics" in run("retention", "--days", "365")
    assert Course.objects.count() == 2
    run("retention", "--days", "365", "--yes")
    assert Course.objects.get() == recent
    assert not User.objects.filter(can_create_courses=False).exists()


def test_a_logged_error_keeps_its_place_and_loses_its_message():
    try:
        raise ValueError(NAME)
    except ValueError as error:
        record = logging.LogRecord(
            "django.request",
            logging.ERROR,
            "",
            0,
            "Error: %s",
            (NAME,),
            (ValueError, error, error.__traceback__),
        )
    entry = json.loads(JsonFormatter().format(record))
    assert (entry["error"], NAME in str(entry)) == ("ValueError", False)
    assert "test_personal_data.py" in entry["stack"][0]
