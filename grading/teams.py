"""Whose work a student hands in, when groups can change under an open assignment.

A student who is moved keeps the work that they have until their new group hands in, and never replaces their old
group's.
"""

from collections import defaultdict
from collections.abc import Sequence

from grading import visibility
from grading.models import Assignment, Member, Role, Submission


def group_of(student: Member, assignment: Assignment) -> str:
    return student.group if assignment.is_group_work else ""


def works_to_replace(student: Member, assignment: Assignment) -> list[Submission]:
    """What the student's next hand-in would take the place of, their own first. Merged groups have several."""
    own, group = visibility.own_submission(student, assignment), group_of(student, assignment)
    if own and (own.is_final or own.group == group == ""):
        return [own]
    theirs = assignment.submissions.filter(group=group, is_final=False).order_by("pk") if group else []
    return sorted(theirs, key=lambda work: work != own)


def receipts(works: Sequence[Submission]) -> str:
    """By sending this back, a student shows that they know what they are replacing."""
    return " ".join(work.receipt for work in works)


def team_of(student: Member, assignment: Assignment, works: Sequence[Submission]) -> list[int]:
    """Everyone whom the student hands in for: the authors of these works, and the rest of their group."""
    team = {student.pk, *assignment.authorships.filter(submission__in=works).values_list("member", flat=True)}
    if (group := group_of(student, assignment)) and not any(work.is_final for work in works):
        being_graded = assignment.authorships.filter(submission__is_final=True).values("member")
        members = student.course.members.filter(group=group, role=Role.STUDENT, is_active=True)
        team |= set(members.exclude(pk__in=being_graded).values_list("pk", flat=True))
    return sorted(team)


def follow_groups(assignment: Assignment) -> None:
    """Work goes with its authors when their group is renamed or merged, and keeps no name that none of them has."""
    groups: dict[tuple[int, str], set[str]] = defaultdict(set)
    authors = assignment.authorships.filter(member__is_active=True)
    for work, name, group in authors.values_list("submission", "submission__group", "member__group"):
        groups[work, name].add(group)
    renamed = [
        Submission(pk=work, group=now.pop() if len(now) == 1 else "")
        for (work, name), now in groups.items()
        if name not in now
    ]
    Submission.objects.bulk_update(renamed, ["group"], batch_size=200)
