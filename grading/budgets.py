"""A term's budget against what its courses have planned and spent. Nothing here is about any one student."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery, Sum
from django.shortcuts import get_object_or_404

from grading.models import (
    Appeal,
    Assignment,
    Budget,
    Check,
    Course,
    Department,
    Phase,
    Share,
    UncertaintyPoint,
    User,
)
from grading.plans import SHORTEST_TIME
from mechanisms.planning.department import Demand
from mechanisms.planning.question import DEFAULT_MINUTES


def departments_of(user: User) -> QuerySet[Department]:
    """Those that the user administers. A site admin has them all."""
    every = Department.objects.order_by("name")
    if not (user.is_authenticated and user.is_active):
        return every.none()
    return every if user.is_superuser else every.filter(admins=user)


def fetch(user: User, department_id: int, budget_id: int | None = None) -> Any:
    """A department, or one of its budgets. To anyone but its admins it does not exist."""
    department = get_object_or_404(departments_of(user), pk=department_id)
    return department if budget_id is None else get_object_or_404(department.budgets, pk=budget_id)


def budget_of(course: Course) -> Budget | None:
    return Budget.objects.filter(department=course.department_id or 0, term__iexact=course.term).first()


@dataclass(frozen=True)
class Line:
    """One assignment's hours. Errors are in its points."""

    assignment: Assignment
    share: Share | None
    planned: float
    spent: float
    uncertainty: float | None

    @property
    def hours(self) -> float:
        return self.share.hours if self.share else 0.0

    @property
    def committed(self) -> float:
        """Once its appeals are over, what it planned and did not spend is free again."""
        return self.spent if self.assignment.phase == Phase.CLOSED else max(self.planned, self.spent)

    @property
    def demand(self) -> Demand:
        """Released grades gain nothing from more checks, so they keep only what they have used or reserved."""
        assert self.share
        fixed = self.share.hours if self.share.is_fixed else None
        demand = Demand(self.share.curve, self.share.minutes, self.committed, fixed)
        if self.assignment.released_at and fixed is None:
            reserve = 0 if self.planned or self.assignment.phase == Phase.CLOSED else demand.hours_for(0)
            return replace(demand, fixed=self.spent + reserve)
        return demand

    @property
    def expected_error(self) -> float | None:
        return self.demand.error_with(self.hours) * self.assignment.width if self.share else None


def lines(assignments: QuerySet[Assignment], budget: Budget | None) -> list[Line]:
    """A grading that was not timed, and a decided appeal, count as the minutes that were planned for one."""
    latest = UncertaintyPoint.objects.filter(assignment=OuterRef("pk")).order_by("-checks")
    rows: Any = (
        assignments.select_related("course").defer("instructions").order_by("course__title", "course", "pk")
    )
    rows = rows.annotate(uncertainty=Subquery(latest.values("uncertainty")[:1]))
    shares = (
        {share.assignment_id: share for share in budget.shares.filter(assignment__in=assignments)}
        if budget
        else {}
    )
    plans = {
        pk: (hours or 0.0, minutes)
        for pk, hours, minutes in assignments.values_list(
            "pk", "plan__applied_hours", "plan__applied__minutes"
        )
    }
    is_timed = Q(minutes__gte=SHORTEST_TIME)
    checks = Check.objects.filter(submission__assignment__in=assignments, submission__is_calibration=False)
    gradings = {
        pk: (measured, every - timed)
        for pk, measured, timed, every in checks.values_list("submission__assignment").annotate(
            measured=Sum("minutes", filter=is_timed, default=0.0),
            timed=Count("pk", filter=is_timed),
            every=Count("pk"),
        )
    }
    decided = Appeal.objects.filter(assignment__in=assignments, decided_at__isnull=False)
    appeals = dict(decided.values_list("assignment").annotate(Count("pk")))

    def line(assignment: Any) -> Line:
        share, (planned, minutes) = shares.get(assignment.pk), plans[assignment.pk]
        minutes = minutes or (share.minutes if share else budget.minutes if budget else DEFAULT_MINUTES)
        measured, untimed = gradings.get(assignment.pk, (0, 0))
        spent = (measured + minutes * (untimed + appeals.get(assignment.pk, 0))) / 60
        return Line(assignment, share, planned, spent, assignment.uncertainty)

    return [line(assignment) for assignment in rows]


def line_of(assignment: Assignment) -> Line:
    """For one that is in no budget."""
    return lines(Assignment.objects.filter(pk=assignment.pk), None)[0]


@dataclass(frozen=True)
class Totals:
    lines: list[Line]

    @property
    def course(self) -> Course:
        """Of a group from `by_course`."""
        return self.lines[0].assignment.course

    @property
    def hours(self) -> float:
        return sum(line.hours for line in self.lines)

    @property
    def planned(self) -> float:
        return sum(line.planned for line in self.lines)

    @property
    def spent(self) -> float:
        return sum(line.spent for line in self.lines)

    def by_course(self) -> list["Totals"]:
        return [Totals(list(own)) for _, own in groupby(self.lines, lambda line: line.assignment.course_id)]


@dataclass(frozen=True)
class Allowance:
    """What the department gives an assignment. An instructor may move hours between a course's assignments."""

    budget: Budget
    own: Line
    course_hours: float
    most: float

    @property
    def suggested(self) -> float:
        return min(self.own.hours, self.most) if self.own.share else self.most


def allowance(assignment: Assignment) -> Allowance | None:
    """None where the course has no budget for its term, and so no limit."""
    if (budget := budget_of(assignment.course)) is None:
        return None
    course = Totals(lines(assignment.course.assignments.all(), budget))
    own = next(line for line in course.lines if line.assignment.pk == assignment.pk)
    taken = sum(line.committed for line in course.lines if line is not own)
    return Allowance(budget, own, course.hours, max(course.hours - taken, 0))
