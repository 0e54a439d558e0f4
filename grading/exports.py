"""Tables that staff download."""

import pandas as pd

from grading.models import Assignment, Authorship
from grading.supervision import Supervision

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
    authors = Authorship.objects.filter(assignment=assignment).values_list(
        "submission", "member__identifier", "member__name"
    )
    table = pd.DataFrame(list(authors), columns=["id", "author", "name"]).join(
        Supervision(assignment).table, on="id"
    )
    table = table.assign(assignment=assignment.title, submission=table["label"]).sort_values("author")
    return table[GRADE_COLUMNS].round(4)
