"""Tables that staff download."""

import pandas as pd
from django.db.models import F

from gradefiles import GradeColumn, canvas_gradebook, moodle_gradebook
from grading.grades import REVIEWING, SUBMISSION, scale_of, standing_grades
from grading.models import Assignment, Authorship, Course, GradeStatus, Role
from grading.supervision import Supervision
from mechanisms.errors import InputError

GRADEBOOKS = {"canvas": canvas_gradebook, "moodle": moodle_gradebook}
GRADE_COLUMNS = [
    "assignment",
    "author",
    "name",
    "submission",
    "grade",
    "sd",
    "low",
    "high",
    "reviews",
    "staff_graded",
]


def grades_table(assignment: Assignment) -> pd.DataFrame:
    """The present estimates, one row for each author."""
    authors = Authorship.objects.filter(assignment=assignment, member__is_active=True).values_list(
        "submission", "member__identifier", "member__name"
    )
    table = pd.DataFrame(list(authors), columns=["id", "author", "name"]).join(
        Supervision(assignment).table, on="id"
    )
    table = table.assign(assignment=assignment.title, submission=table["label"]).sort_values("author")
    return table[GRADE_COLUMNS].round(4)


def gradebook(course: Course, lms: str) -> str:
    """Every released grade, as a file that this LMS's gradebook imports."""
    if lms not in GRADEBOOKS:
        raise InputError(f"Choose one of: {', '.join(GRADEBOOKS)}.")
    released = course.assignments.filter(released_at__isnull=False)
    if not released:
        raise InputError("No grades have been released yet.")
    enrolled = course.members.filter(role=Role.STUDENT, is_active=True).order_by("identifier")
    students = list(enrolled.values("pk", "name", "email", "section", "lms_ids", student=F("identifier")))
    columns = []
    for assignment in released:
        standing = standing_grades(assignment)
        for kind, title in ((SUBMISSION, assignment.title), (REVIEWING, f"{assignment} reviewing")):
            own = {
                row["student"]: standing[row["pk"], kind] for row in students if (row["pk"], kind) in standing
            }
            excused = {student for student, grade in own.items() if grade.status == GradeStatus.EXCUSED}
            columns.append(
                GradeColumn(
                    title,
                    scale_of(assignment, kind)[1],
                    {student: grade.points for student, grade in own.items()},
                    excused,
                )
            )
    return GRADEBOOKS[lms](pd.DataFrame([row["lms_ids"] | row for row in students]), columns)
