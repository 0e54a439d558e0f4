"""How far a class has come with an assignment, and who is behind."""

from dataclasses import dataclass

from django.db.models import Count, Q

from grading.deadlines import Deadlines
from grading.models import Assignment, Phase, Review, ReviewState, Role

UNFINISHED = (ReviewState.ASSIGNED, ReviewState.STARTED)


@dataclass(frozen=True)
class Stuck:
    member_id: int
    name: str
    section: str
    problem: str
    reminder: str


def stuck_students(assignment: Assignment, section: str = "") -> list[Stuck]:
    """Those who still owe something that they can still do."""
    deadlines = Deadlines(assignment)
    students = assignment.course.members.filter(role=Role.STUDENT, is_active=True).order_by(
        "name", "identifier"
    )
    students = students.exclude(
        pk__in=assignment.overrides.filter(status="excused", kind="submission").values("member")
    )
    if section:
        students = students.filter(section=section)
    submitted = set(assignment.authorships.values_list("member", flat=True))
    owed = (
        Review.objects.of_classmates()
        .filter(submission__assignment=assignment, is_extra=False)
        .values("reviewer")
    )
    counts = owed.annotate(
        left=Count("pk", filter=Q(state__in=UNFINISHED)),
        begun=Count("pk", filter=~Q(state=ReviewState.ASSIGNED)),
    )
    reviews = {
        reviewer: (left, begun) for reviewer, left, begun in counts.values_list("reviewer", "left", "begun")
    }
    stuck = []
    for pk, name, identifier, own_section, user in students.values_list(
        "pk", "name", "identifier", "section", "user"
    ):
        left, begun = reviews.get(pk, (0, 0))
        if pk not in submitted and deadlines.takes_work([pk], is_first=True):
            problem, reminder = (
                "Has not handed in" if user else "Has never signed in",
                "you have not handed in your work yet.",
            )
        elif left and deadlines.is_open(deadlines.review(pk)):
            reviews_left = f"{left} review{'s' * (left > 1)} left"
            problem, reminder = (
                reviews_left if begun else "Has not started reviewing",
                f"you have {reviews_left} to do.",
            )
        else:
            continue
        stuck.append(Stuck(pk, name or identifier, own_section, problem, reminder))
    return stuck


def tallies(assignment: Assignment) -> dict[str, int]:
    students = assignment.course.members.filter(role=Role.STUDENT, is_active=True)
    reviews = Review.objects.of_classmates().filter(submission__assignment=assignment)
    return {
        "students": students.count(),
        "handed_in": assignment.authorships.filter(member__in=students).count(),
        **reviews.aggregate(
            reviews_assigned=Count("pk", filter=Q(state__in=[*UNFINISHED, ReviewState.SUBMITTED])),
            reviews_done=Count("pk", filter=Q(state=ReviewState.SUBMITTED)),
        ),
    }


def next_step(assignment: Assignment) -> str:
    """What happens next, in the words of a button that makes it happen now."""
    steps: dict[str, str] = {
        Phase.DRAFT: "Publish now",
        Phase.SUBMITTING: "Close submissions now",
        Phase.REVIEWING: "Close reviewing now",
    }
    return steps.get(assignment.phase, "")
