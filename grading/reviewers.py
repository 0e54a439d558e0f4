"""A course's reviewers over the term, as staff see them."""

from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Count, Q

from grading.jobs import runner
from grading.models import Course, Member, Rating, Review, Role
from mechanisms.metagrading import reviewing_grade

SCORE_FIELDS = ("meta_grade", "score", "bias", "consistency", "constant", "hedged")


def qualities(course: Course) -> dict[int, float]:
    """Each reviewer's meta-grade, or the staff's override of it."""
    rows = course.members.values_list("pk", "quality_override", "reviewer_score__meta_grade")
    return {
        pk: earned if given is None else given
        for pk, given, earned in rows
        if (given, earned) != (None, None)
    }


def reviewers_table(course: Course) -> pd.DataFrame:
    """One row for each student who has had a review to do, or has practised."""
    completion = Review.objects.filter(reviewer__course=course).completion()
    fields = [
        "pk",
        "identifier",
        "name",
        "quality_override",
        *(f"reviewer_score__{name}" for name in SCORE_FIELDS),
    ]
    rows = course.members.filter(role=Role.STUDENT, is_active=True).values_list(*fields)
    table = pd.DataFrame(list(rows), columns=["id", "identifier", "name", "override", *SCORE_FIELDS])
    table = table.astype(
        dict.fromkeys(["override", *SCORE_FIELDS[:4]], float) | dict.fromkeys(SCORE_FIELDS[4:], bool)
    )
    table[["completed", "assigned"]] = np.array(
        [completion.get(pk, (0, 0)) for pk in table["id"]], int
    ).reshape(-1, 2)
    table = table[(table["assigned"] > 0) | table["meta_grade"].notna()]
    quality = table["override"].fillna(table["meta_grade"])
    is_known = quality.notna() | (table["completed"] == 0)
    ratings = Rating.objects.filter(review__reviewer__course=course).values("review__reviewer")
    counts = ratings.annotate(rated=Count("pk"), helpful=Count("pk", filter=Q(is_helpful=True)))
    rated = pd.DataFrame(
        list(counts.values_list("review__reviewer", "rated", "helpful")),
        columns=["id", "rated", "helpful"],
        dtype=int,
    )
    return (
        table.assign(
            name=table["name"].where(table["name"] != "", table["identifier"]),
            quality=quality,
            grade=np.where(
                is_known, reviewing_grade(quality.fillna(0), table["completed"], table["assigned"]), np.nan
            ),
            flagged=table["constant"] | table["hedged"],
        )
        .merge(rated, "left", on="id")
        .fillna({"rated": 0, "helpful": 0})
        .astype({"rated": int, "helpful": int})
    )


def model_traits(member: Member) -> dict[str, Any]:
    """The reviewer's bias and, where the grading model has them, reliability and effort, with 90% intervals."""
    fit = runner.find("fit", member.course_id)
    found = ((fit and fit.result) or {}).get("reviewers")
    if not found or member.identifier not in found["columns"]["grader"]:
        return {}
    columns, row = found["columns"], found["columns"]["grader"].index(member.identifier)
    traits = [
        {
            "name": name,
            "value": columns[name][row],
            "low": columns[f"{name}_low"][row],
            "high": columns[f"{name}_high"][row],
        }
        for name in ("bias", "reliability", "effort")
        if name in columns
    ]
    return {"model": found["model"], "bias_unit": found["bias_unit"], "traits": traits}
