"""Whose work a student hands in, when groups can change under an open assignment.

A student who is moved keeps the work that they have until their new group hands in, and never replaces their old group's.
"""

from django.db.models import Q

from grading import visibility
from grading.models import Assignment, Member, Role, Submission


def group_of(student: Member, assignment: Assignment) -> str:
    return student.group if assignment.is_group_work else ""


def work_to_replace(student: Member, assignment: Assignment) -> Submission | None:
    """What the student's next hand-in would take the place of."""
    own, group = visibility.own_submission(student, assignment), group_of(student, assignment)
    if own is None or own.is_final or own.group == group:
        return own
    if group and (theirs := assignment.submissions.filter(group=group, is_final=False).first()):
        return theirs
    # It stays theirs if the group was only renamed, or if they worked alone.
    return None if _has_outsiders(own, student, group) else own


def team_of(student: Member, assignment: Assignment, work: Submission | None) -> list[int]:
    """Everyone whom the student hands in for, if `work` is what they replace."""
    group = group_of(student, assignment)
    if work and (work.is_final or not group):
        return list(work.authorships.values_list("member", flat=True))
    if not group:
        return [student.pk]
    members = student.course.members.filter(group=group, role=Role.STUDENT, is_active=True)
    # Nobody is taken from work that is being graded, or that would be left with no author.
    held = assignment.submissions.filter(authors__in=members).exclude(pk=work.pk if work else 0).distinct()
    kept = [each for each in held if each.is_final or not _has_outsiders(each, student, group)]
    joining = members.exclude(~Q(pk=student.pk) & Q(submissions__in=kept))
    staying = work.authorships.values_list("member", flat=True) if work else ()
    return sorted({*joining.values_list("pk", flat=True), *staying})


def _has_outsiders(work: Submission, student: Member, group: str) -> bool:
    others = work.authors.exclude(pk=student.pk)
    return (others.exclude(group=group) if group else others).exists()
