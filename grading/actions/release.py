"""Releasing grades, accepting later changes to them, and overriding them."""

from collections.abc import Collection, Iterable

from django.utils import timezone

from grading import access
from grading.actions import phases
from grading.actions.base import acting, event, log
from grading.actions.messages import tell
from grading.actions.plans import measure_outcome
from grading.grades import Key, Mark, Proposal, scale_of
from grading.models import Assignment, Event, Grade, GradeStatus, Member, Override, Role
from grading.release import Release
from grading.signals import grades_changed
from mechanisms.errors import InputError


def release(
    actor: Member, assignment: Assignment, knowingly: bool = False, seen: int | None = None
) -> Assignment:
    """Freezes every student's grades, logs what each rests on, and tells the students.

    `seen` is the course's `inputs_revision` when the actor previewed, so that they release what they saw.
    """
    with acting(actor, assignment, access.INSTRUCTORS):
        if assignment.released_at:
            raise InputError("These grades have been released already.")
        state = _settled(assignment, seen)
        if state.doubts and not knowingly:
            raise InputError(" ".join(state.doubts))
        assignment.released_at = timezone.now()
        assignment.save(update_fields=["released_at"])
        log(actor, "released", assignment, despite_doubts=bool(state.doubts))
        _freeze(actor, state.proposal, state.proposal.marks, "Your grades and feedback are ready.")
        phases.follow_the_clock(assignment)
        measure_outcome(assignment)
    return assignment


def accept_changes(
    actor: Member, assignment: Assignment, keys: Collection[Key] | None = None, seen: int | None = None
) -> int:
    """Releases the proposed changes to these grades, or to all. Returns how many there were."""
    with acting(actor, assignment, access.INSTRUCTORS):
        state = _settled(assignment, seen)
        accepted = [change.key for change in state.changes if keys is None or change.key in keys]
        _freeze(actor, state.proposal, accepted, "Staff have updated one of your grades.")
    return len(accepted)


def override(
    actor: Member,
    assignment: Assignment,
    student: Member,
    kind: str,
    status: str,
    points: float | None = None,
    reason: str = "",
) -> Override:
    with acting(actor, assignment, access.INSTRUCTORS):
        return write_override(actor, assignment, student, kind, Mark(status, points), reason)


def write_override(
    actor: Member, assignment: Assignment, student: Member, kind: str, mark: Mark, reason: str
) -> Override:
    """For actions that hold the course's lock. The student sees the reason."""
    if student.course_id != assignment.course_id or student.role != Role.STUDENT:
        raise InputError("Only a student of this course has grades.")
    low, high = scale_of(assignment, kind)
    if mark.status != GradeStatus.GRADED:
        mark = Mark(mark.status)
    elif mark.points is None or not low <= mark.points <= high:
        raise InputError(f"Give the points, from {low:g} to {high:g}.")
    saved, _ = Override.objects.update_or_create(
        assignment=assignment, member=student, kind=kind, defaults=mark._asdict() | {"reason": reason}
    )
    log(actor, "overridden", assignment, member_id=student.pk, kind=kind, **mark._asdict())
    _announce(assignment, [student.pk], "Staff have updated one of your grades.")
    return saved


def undo_override(actor: Member, override: Override) -> None:
    assignment = override.assignment
    with acting(actor, assignment, access.INSTRUCTORS):
        if Override.objects.filter(pk=override.pk).delete()[0]:
            log(actor, "override undone", assignment, member_id=override.member_id, kind=override.kind)
            _announce(assignment, [override.member_id], "Staff have updated one of your grades.")


def _settled(assignment: Assignment, seen: int | None) -> Release:
    state = Release(assignment)
    if state.obstacles:
        raise InputError(" ".join(state.obstacles))
    if seen is not None and seen != assignment.course.inputs_revision:
        raise InputError("A review or a check has changed the grades since you looked. Look again first.")
    return state


def _freeze(actor: Member, proposal: Proposal, keys: Iterable[Key], news: str) -> None:
    assignment, now = proposal.assignment, timezone.now()
    grades = [
        Grade(
            assignment=assignment,
            member_id=key[0],
            kind=key[1],
            basis=proposal.basis(key),
            released_at=now,
            **proposal.marks[key]._asdict(),
        )
        for key in keys
    ]
    Grade.objects.bulk_create(
        grades,
        batch_size=2000,
        update_conflicts=True,
        unique_fields=["assignment", "member", "kind"],
        update_fields=["status", "points", "basis", "released_at"],
    )
    entries = (
        event(
            actor,
            "grade released",
            assignment,
            grade.member_id,
            kind=grade.kind,
            status=grade.status,
            points=grade.points,
            basis=grade.basis,
        )
        for grade in grades
    )
    Event.objects.bulk_create(entries, batch_size=2000)
    _announce(assignment, sorted({grade.member_id for grade in grades}), news)


def _announce(assignment: Assignment, member_ids: list[int], news: str) -> None:
    if assignment.released_at and member_ids:
        tell(assignment, member_ids, news)
        grades_changed.send(Assignment, assignment=assignment, member_ids=member_ids)
