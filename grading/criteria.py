"""A course's pass/fail criteria as crowd labels: reviewers are the workers, and staff give the truth."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from grading.models import Check, Course, Review, Rubric
from grading.records import records

FAIL, PASS = "fail", "pass"
TASK = ["assignment", "criterion", "submission"]
STAFF = 0
"""In place of a reviewer's id."""


@dataclass(frozen=True)
class Verdicts:
    rows: pd.DataFrame
    """One for each peer's verdict on checked work: TASK, `title`, `reviewer`, `passed` and `truth`."""
    undecided: int
    """Tasks that are left out, because staff are split evenly."""

    @classmethod
    def of(cls, course: Course) -> "Verdicts":
        within = {"submission__assignment__course": course}
        fields = ("submission__assignment", "submission", "rubric", "criterion_scores")
        reviews = Review.objects.counted().filter(**within).values_list(*fields, "reviewer")
        checks = Check.objects.filter(**within).values_list(*fields)
        scorings: list[Any] = [*reviews, *((*row, STAFF) for row in checks)]
        scores = pd.DataFrame(
            [
                (assignment, key, submission, rubric or 0, score, reviewer)
                for assignment, submission, rubric, given, reviewer in scorings
                for key, score in given.items()
            ],
            columns=[*TASK, "rubric", "score", "reviewer"],
        )
        verdicts = _pass_or_fail(course, scores)
        by_staff = verdicts["reviewer"] == STAFF
        passing = verdicts[by_staff].groupby(TASK)["passed"].mean()
        truth = (passing[passing != 0.5] > 0.5).rename("truth").reset_index()
        return cls(verdicts[~by_staff].merge(truth, on=TASK), int((passing == 0.5).sum()))

    def labels(self) -> pd.DataFrame:
        """A task is named by its submission's id, a colon and its criterion's key."""
        rows, names = self.rows, {False: FAIL, True: PASS}
        return pd.DataFrame(
            {
                "worker": rows["reviewer"],
                "task": rows["submission"].astype(str) + ":" + rows["criterion"],
                "label": rows["passed"].map(names),
                "truth": rows["truth"].map(names),
            }
        )

    def by_criterion(self) -> list[dict[str, object]]:
        passed, truth = self.rows["passed"], self.rows["truth"]
        marked = self.rows.assign(on_failing=~truth, too_kind=passed & ~truth, too_harsh=truth & ~passed)
        table = marked.groupby(["assignment", "criterion"], as_index=False).agg(
            title=("title", "last"),
            checked=("submission", "nunique"),
            on_failing=("on_failing", "sum"),
            wrongly_passed=("too_kind", "sum"),
            on_passing=("truth", "sum"),
            wrongly_failed=("too_harsh", "sum"),
        )
        return records(table.sort_values(["assignment", "title"]))


def _pass_or_fail(course: Course, scores: pd.DataFrame) -> pd.DataFrame:
    """The scores of two-level criteria, each judged by the version of the rubric that it was given under.

    An uploaded criterion has no levels, so it counts if its scores are 0 and just one higher value.
    """
    titles, in_rubrics, pass_marks = {}, defaultdict(set), {}
    for rubric in Rubric.objects.filter(assignment__course=course).order_by("version"):
        for criterion in rubric.criteria:
            titles[rubric.assignment_id, criterion["key"]] = criterion["title"]
            in_rubrics[rubric.assignment_id].add(criterion["key"])
            if len(criterion["levels"]) == 2:
                pass_marks[rubric.pk, criterion["key"]] = criterion["points"]

    parts = []
    for (assignment, key, version), given in scores.groupby(["assignment", "criterion", "rubric"]):
        values = sorted(given["score"].unique())
        if version and key in in_rubrics[assignment]:
            pass_mark = pass_marks.get((version, key))
        else:
            pass_mark = values[1] if len(values) == 2 and values[0] == 0 else None
        if pass_mark is not None:
            parts.append(
                given.assign(title=titles.get((assignment, key), key), passed=given["score"] == pass_mark)
            )
    return pd.concat(parts) if parts else scores[:0].assign(title="", passed=False)
