"""An assignment's grades as they stand now: the last fit, conditioned on the checks made since."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np
import pandas as pd
from django.db.models import Avg, QuerySet
from django.utils import timezone

from grading import plans
from grading.models import (
    Assignment,
    Check,
    Claim,
    Estimate,
    GradeKind,
    GradeStatus,
    Member,
    Phase,
    Submission,
)
from mechanisms.belief import Belief, GradeTable
from mechanisms.selection import Forecast, ReviewGraph, choose_next, forecast

CLAIM_LASTS = timedelta(hours=2)
LEAST_CHECKS = 5
"""It takes this many to measure how far a class's scores sit from the staff's."""
# An uploaded batch of checks is left to the refit that it starts.
MOST_CHECKS_TO_CONDITION_ON = 50


@dataclass(frozen=True)
class Suggestion:
    submission: Submission
    reason: str


def open_claims(assignment: Assignment) -> QuerySet[Claim]:
    return Claim.objects.filter(
        submission__assignment=assignment, claimed_at__gt=timezone.now() - CLAIM_LASTS
    )


def appealed_work(assignment: Assignment) -> QuerySet[Submission]:
    """Work whose points were appealed. An appeal of a missing or pending grade says nothing about an estimate."""
    graded = assignment.grades.filter(kind=GradeKind.SUBMISSION, status=GradeStatus.GRADED).values("member")
    appeals = assignment.appeals.filter(kind=GradeKind.SUBMISSION, member__in=graded)
    return assignment.submissions.filter(authors__in=appeals.values("member"))


def is_blind_to(member: Member, submission: Submission) -> bool:
    """Whoever holds a submission grades it before seeing its authors, its scores or its estimate."""
    return open_claims(submission.assignment).filter(submission=submission, member=member).exists()


class Supervision:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.estimate = Estimate.objects.filter(assignment=assignment).first()
        checks = Check.objects.filter(submission__in=assignment.submissions.graded()).values("submission")
        self.staff_grades: dict[int, float] = dict(
            checks.annotate(mean=Avg("score")).values_list("submission", "mean")
        )
        self._fitted = pd.Index(
            np.frombuffer(self.estimate.submission_ids if self.estimate else b"", dtype="<i8")
        )

    @cached_property
    def belief(self) -> Belief | None:
        if self.estimate is None:
            return None
        belief = Belief.from_bytes(bytes(self.estimate.belief))
        rows = self._fitted.get_indexer(list(self.staff_grades))
        fresh = [
            (row, grade)
            for row, grade in sorted(zip(rows, self.staff_grades.values(), strict=True))
            if row >= 0
            and not belief.checked[row]
            and belief.scale_low[row] <= grade <= belief.scale_high[row]
        ]
        for row, grade in fresh[:MOST_CHECKS_TO_CONDITION_ON]:
            belief = belief.condition(row, grade)
        return belief

    @cached_property
    def graph(self) -> ReviewGraph | None:
        return ReviewGraph.from_bytes(bytes(self.estimate.graph)) if self.estimate else None

    @cached_property
    def peer_scores(self) -> pd.DataFrame:
        """The scores that the fit read, by submission id."""
        rows, scores = (self.graph.review_submission, self.graph.review_score) if self.graph else ([], [])
        return pd.DataFrame({"score": scores}, index=self._fitted.take(rows), dtype=float)

    @cached_property
    def leniency(self) -> pd.Series:
        stored = np.frombuffer(self.estimate.leniency if self.estimate else b"", dtype="<f8")
        return pd.Series(stored, index=self._fitted, name="leniency")

    @cached_property
    def table(self) -> pd.DataFrame:
        """label, grade, sd, low, high, reviews, peer_mean and staff_graded, by submission id."""
        labels = self.assignment.submissions.graded().order_by("pk").values_list("pk", "label")
        table = pd.DataFrame(list(labels), columns=["id", "label"]).set_index("id")
        fitted = pd.DataFrame(index=self._fitted, columns=list(GradeTable._fields), dtype=float)
        if self.belief is not None:
            # A checked row's grade comes from the checks as they are now, never from the fit's memory of them.
            fitted[:] = np.where(self.belief.checked, np.nan, self.belief.table()).T
        peers = self.peer_scores.groupby(level=0)["score"].agg(reviews="count", peer_mean="mean")
        table = table.join(fitted).join(peers)
        staff = pd.Series(self.staff_grades, dtype=float).reindex(table.index)
        checked = staff.notna()
        return table.assign(
            **{name: table[name].mask(checked, staff) for name in ("grade", "low", "high")},
            sd=table["sd"].mask(checked, 0.0),
            reviews=table["reviews"].fillna(0).astype(int),
            staff_graded=checked,
        )

    @property
    def checks(self) -> int:
        return len(self.staff_grades)

    @cached_property
    def ungraded(self) -> int:
        return int(self.table["grade"].isna().sum())

    @cached_property
    def uncertainty(self) -> float | None:
        return None if self.belief is None or self.belief.unreviewed.all() else self.belief.uncertainty()

    @cached_property
    def forecast(self) -> Forecast | None:
        if self.belief is None:
            return None
        return forecast(self.belief, self.assignment.target_uncertainty, self.assignment.random_share)

    @cached_property
    def offset_checks(self) -> tuple[int, int]:
        """How many peer-reviewed submissions staff have checked, and how many they must."""
        is_checked = self.table.loc[self.table["reviews"] > 0, "staff_graded"]
        return int(is_checked.sum()), min(LEAST_CHECKS, len(is_checked))

    @property
    def checks_needed(self) -> int | None:
        """However sure the model is, staff are not told to stop before they have measured the offset."""
        done, wanted = self.offset_checks
        return max(self.forecast.checks_needed, wanted - done) if self.forecast else None

    @cached_property
    def plan(self) -> plans.Standing | None:
        return plans.standing(
            self.assignment, open_claims(self.assignment).values_list("submission", flat=True)
        )

    @property
    def is_current(self) -> bool:
        return bool(self.estimate and self.estimate.inputs_revision == self.assignment.course.inputs_revision)

    def suggestion(self, member: Member) -> Suggestion | None:
        """What `member` should check next. It complements what other staff are checking."""
        if self.belief is None or self.graph is None:
            return None
        claimed = list(
            open_claims(self.assignment).exclude(member=member).values_list("submission", flat=True)
        )
        own = member.authorships.filter(assignment=self.assignment).values_list("submission", flat=True)
        held = [*claimed, *own, *self._not_ready()]
        if (plan := plans.standing(self.assignment, claimed)) and not plan.has_checks_left:
            held += self.table.index[self.table["reviews"] > 0].tolist()
        available = self._fitted.isin(self.table.index[~self.table["staff_graded"]].difference(held))
        choice = choose_next(
            self.belief,
            self.graph,
            rule=self.assignment.rule,
            taken=np.flatnonzero(~available & ~self.belief.checked).tolist(),
            checks_done=self.checks,
            random_share=self.assignment.random_share,
            seed=self.assignment.pk,
        )
        if choice is None:
            return None
        return Suggestion(self.assignment.submissions.get(pk=self._fitted[choice.row]), choice.reason)

    def _not_ready(self) -> list[int]:
        """Work that can still be replaced, that was appealed, or whose first review may yet come."""
        submissions = self.assignment.submissions
        waiting = [
            *submissions.filter(is_final=False).values_list("pk", flat=True),
            *appealed_work(self.assignment).values_list("pk", flat=True),
        ]
        if self.assignment.phase == Phase.REVIEWING:
            for_staff = submissions.filter(staff_only=True).values_list("pk", flat=True)
            waiting += self.table.index[self.table["reviews"] == 0].difference(list(for_staff)).tolist()
        return waiting
