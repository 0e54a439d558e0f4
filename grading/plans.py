"""What a course brings to a plan, and how far a plan has got."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any

from django.db.models import Count, Q

from grading.models import Assignment, Check, Job, Member, Phase, Plan, Review, ReviewState, Role
from mechanisms.planning.assumptions import CourseParameters
from mechanisms.planning.question import MOST_MINUTES, MOST_REVIEWS_EACH, Question

ENOUGH_TIMES = 3
SHORTEST_TIME = 0.1
"""In minutes. A grade given faster than this was worked out before its clock started."""


@dataclass(frozen=True)
class Timing:
    minutes: float
    """The median, since a claim left open over lunch would spoil a mean."""
    checks: int


def measured_timings(course_ids: Iterable[int]) -> dict[int, Timing]:
    times: dict[int, list[Any]] = {course: [] for course in course_ids}
    timed = Check.objects.filter(submission__assignment__course__in=list(times), minutes__gte=SHORTEST_TIME)
    for course, minutes in timed.values_list("submission__assignment__course", "minutes"):
        times[course].append(minutes)
    return {
        course: Timing(min(round(median(minutes), 1), MOST_MINUTES), len(minutes))
        for course, minutes in times.items()
        if len(minutes) >= ENOUGH_TIMES
    }


def fitted_parameters(course_ids: Iterable[int]) -> dict[int, CourseParameters]:
    fits = Job.objects.filter(kind="fit", subject__in=list(course_ids))
    return {
        course: CourseParameters(**parameters)
        for course, parameters in fits.values_list("subject", "result__parameters")
        if parameters
    }


def class_sizes(assignments: Iterable[Assignment]) -> dict[int, tuple[int, int]]:
    """Each assignment's students and submissions: those handed in or, until that is over, those expected."""
    assignments = list(assignments)
    enrolled = Member.objects.filter(
        course__in={assignment.course_id for assignment in assignments}, role=Role.STUDENT, is_active=True
    )
    rosters = {
        course: (students, groups + alone)
        for course, students, groups, alone in enrolled.values_list("course").annotate(
            Count("pk"),
            groups=Count("group", distinct=True, filter=~Q(group="")),
            alone=Count("pk", filter=Q(group="")),
        )
    }
    authorships = enrolled.filter(authorships__assignment__in=assignments).values_list(
        "authorships__assignment"
    )
    handed_in = {
        assignment: (students, submissions)
        for assignment, students, submissions in authorships.annotate(
            Count("pk"), Count("authorships__submission", distinct=True)
        )
    }

    def size(assignment: Assignment) -> tuple[int, int]:
        if assignment.phase not in (Phase.DRAFT, Phase.SUBMITTING) and assignment.pk in handed_in:
            return handed_in[assignment.pk]
        students, groups = rosters.get(assignment.course_id, (0, 0))
        return students, groups if assignment.is_group_work else students

    return {assignment.pk: size(assignment) for assignment in assignments}


def reviews_each(assignment: Assignment, students: int) -> int:
    """As set or, where the reviews came from a file, as many as it has."""
    if assignment.collects_work or not students:
        return assignment.reviews_per_student
    given = Review.objects.counted().filter(submission__assignment=assignment).count()
    return min(round(given / students) or assignment.reviews_per_student, MOST_REVIEWS_EACH)


def settled_staff_only(assignment: Assignment) -> int | None:
    """How many submissions staff grade alone, once it is too late for a plan to choose. Otherwise None."""
    begun = (
        Review.objects.of_classmates()
        .filter(submission__assignment=assignment)
        .exclude(state=ReviewState.ASSIGNED)
    )
    if assignment.phase in (Phase.DRAFT, Phase.SUBMITTING, Phase.REVIEWING) and not begun.exists():
        return None
    return assignment.submissions.graded().filter(staff_only=True).count()


def question_from(stored: Mapping[str, Any]) -> Question:
    course = stored["course"] and CourseParameters(**stored["course"])
    return Question(**{**stored, "scale": tuple(stored["scale"]), "course": course})


@dataclass(frozen=True)
class Standing:
    """A plan in force, against what staff have done."""

    name: str
    staff_only: int
    staff_only_done: int
    checks: int
    checks_done: int
    checks_claimed: int

    @property
    def has_checks_left(self) -> bool:
        return self.checks_done + self.checks_claimed < self.checks


def standing(assignment: Assignment, claimed: Iterable[int] = ()) -> Standing | None:
    """Work that has no review is graded from the reserve or as staff's own, so it uses up no check."""
    plan = Plan.objects.filter(assignment=assignment).values_list("applied", flat=True).first()
    if not plan:
        return None
    work = assignment.submissions.graded()
    is_checked = Q(pk__in=Check.objects.filter(submission__assignment=assignment).values("submission"))
    reviewed = Review.objects.counted().filter(submission__assignment=assignment).values("submission")
    with_peers = Q(staff_only=False, pk__in=reviewed)
    counts = work.aggregate(
        alone=Count("pk", filter=Q(staff_only=True)),
        staff_only_done=Count("pk", filter=is_checked & Q(staff_only=True)),
        checks_done=Count("pk", filter=is_checked & with_peers),
        checks_claimed=Count("pk", filter=~is_checked & with_peers & Q(pk__in=list(claimed))),
    )
    alone = plan["staff_only"] if assignment.phase in (Phase.DRAFT, Phase.SUBMITTING) else counts["alone"]
    del counts["alone"]
    # Where fewer handed in than was planned for, the grades that staff are spared become checks.
    return Standing(
        plan["name"], alone, checks=plan["regraded"] + max(plan["staff_only"] - alone, 0), **counts
    )
