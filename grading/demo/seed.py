"""Fills a demo installation with a simulated course."""

import numpy as np
import pandas as pd
from django.core.files.base import ContentFile
from django.db import transaction

from grading.actions import assignments, courses, uploads
from grading.demo.entrance import username_for
from grading.models import Role, UploadKind, User

STUDENTS = 80


@transaction.atomic
def seed_demo() -> None:
    if User.objects.exists():
        return
    instructor, ta, student = (
        User.objects.create_user(username_for(role), name=name, can_create_courses=role == "instructor")
        for role, name in [("instructor", "Demo instructor"), ("ta", "Demo TA"), ("student", "Demo student")]
    )
    course = courses.create_course(instructor, title="Writing about data", term="Demo term")
    actor = course.members.get()
    courses.enrol(ta, course, Role.TA)
    courses.enrol(student, course, Role.STUDENT)
    random = np.random.default_rng(0)
    assignment = assignments.create_assignment(actor, course, title="Essay 1")
    truth, bias = random.normal(6.8, 1.5, STUDENTS), random.normal(0.7, 0.6, STUDENTS)
    author = np.repeat(np.arange(STUDENTS), 4)
    grader = (author + np.tile([1, 3, 7, 12], STUDENTS)) % STUDENTS
    score = (truth[author] + bias[grader] + random.normal(0, 0.9, len(author))).round().clip(0, 10)
    table = pd.DataFrame({"grader": grader, "author": author, "score": score}).to_csv(index=False)
    upload = uploads.receive(
        actor, assignment, UploadKind.REVIEWS, ContentFile(table.encode(), "reviews.csv")
    )
    uploads.confirm(actor, upload)
