"""Appeals. A regrade is an override, never a check: who appeals is no fair sample of the class."""

from django.utils import timezone

from grading import access
from grading.actions.base import acting, log
from grading.actions.messages import tell
from grading.actions.release import write_override
from grading.deadlines import Deadlines
from grading.grades import SUBMISSION, Mark, standing_grades
from grading.models import Appeal, Assignment, GradeStatus, Member, Role
from mechanisms.errors import InputError

REGRADED = "Regraded on appeal."


def appeal(actor: Member, assignment: Assignment, kind: str, reason: str) -> Appeal:
    with acting(actor, assignment, access.STUDENTS):
        grade, deadlines = (
            standing_grades(assignment, [actor.pk]).get((actor.pk, kind)),
            Deadlines(assignment),
        )
        if grade is None or not deadlines.is_open(deadlines.appeal(grade.since, actor.pk)):
            raise InputError("Appeals of this grade are not open.")
        filed, is_new = Appeal.objects.get_or_create(
            assignment=assignment, member=actor, kind=kind, defaults={"reason": reason}
        )
        if not is_new:
            raise InputError("You have appealed this grade already.")
        log(actor, "appealed", assignment, member_id=actor.pk, kind=kind)
    return filed


def decide(actor: Member, filed: Appeal, response: str, new_points: float | None = None) -> Appeal:
    """Without new points the grade stands. Those of a group who share a grade share the new one."""
    assignment = filed.assignment
    with acting(actor, filed, access.STAFF):
        if filed.decided_at:
            raise InputError("This appeal has been decided already.")
        filed.response, filed.new_points, filed.decided_at = response, new_points, timezone.now()
        filed.save()
        log(
            actor, "appeal decided", assignment, member_id=filed.member_id, kind=filed.kind, points=new_points
        )
        if new_points is not None:
            for student in {filed.member, *_teammates(filed)}:
                write_override(
                    actor,
                    assignment,
                    student,
                    filed.kind,
                    Mark(GradeStatus.GRADED, new_points),
                    REGRADED,
                )
        tell(assignment, [filed.member_id], "Staff have answered your appeal.")
    return filed


def _teammates(filed: Appeal) -> list[Member]:
    if filed.kind != SUBMISSION:
        return []
    work = filed.member.submissions.filter(assignment=filed.assignment)
    set_apart = filed.assignment.overrides.filter(kind=SUBMISSION).exclude(reason=REGRADED).values("member")
    if set_apart.filter(member=filed.member):
        return []
    return list(Member.objects.filter(submissions__in=work, role=Role.STUDENT).exclude(pk__in=set_apart))
