"""Creating, changing, copying and deleting assignments."""

from typing import Any

from grading import access, rubrics
from grading.actions import phases
from grading.actions.base import acting, apply, log
from grading.actions.calibration import copy_samples
from grading.actions.estimates import inputs_changed
from grading.deadlines import Deadlines
from grading.models import Assignment, Check, Course, Member, Override, Phase, Review, Rubric
from mechanisms.errors import InputError

SCALE = {"scale_low", "scale_high"}
READ_BY_FITS = SCALE | {"model"}
COPIED = SCALE | {
    *("collects_work", "instructions", "work_format", "is_group_work", "grace_minutes", "accepts_late"),
    *("reviews_per_student", "allocator", "within_sections", "model", "rule", "random_share", "tolerance"),
}


def create_assignment(actor: Member, course: Course, **fields: Any) -> Assignment:
    """One that collects work starts as a draft, with a rubric of one criterion."""
    with acting(actor, course, access.INSTRUCTORS):
        assignment = Assignment(course=course)
        if fields.get("collects_work"):
            fields |= {"phase": Phase.DRAFT, "scale_low": 0}
        apply(assignment, fields)
        if assignment.collects_work:
            overall = rubrics.cleaned([{"title": "Overall", "points": assignment.scale_high}])
            Rubric.objects.create(assignment=assignment, version=1, criteria=overall)
        log(actor, "assignment created", assignment)
        phases.follow_the_clock(assignment)
    return assignment


def update_assignment(actor: Member, assignment: Assignment, **changes: Any) -> Assignment:
    """Also moves the phase, the allocation and the fit on, as far as the change calls for."""
    with acting(actor, assignment, access.INSTRUCTORS):
        changed = apply(assignment, changes)
        _refuse_unsafe(assignment, changed)
        log(
            actor,
            "assignment changed",
            assignment,
            **{name: changes[name] for name in changed - {"title", "instructions"}},
        )
        phases.follow_the_clock(assignment)
        deadlines = Deadlines(assignment)
        if (
            "submission_deadline" in changed
            and assignment.collects_work
            and deadlines.is_open(deadlines.submission())
        ):
            phases.reopen_work(assignment, assignment.submissions.filter(is_calibration=False))
        if changed & {"reviews_per_student", "allocator", "within_sections"}:
            phases.reallocate(assignment.course)
        if changed & READ_BY_FITS:
            inputs_changed(assignment.course)
    return assignment


def copy_assignment(actor: Member, assignment: Assignment, into: Member | None = None) -> Assignment:
    """A draft in the actor's course, or in another where the same person (`into`) is an instructor."""
    access.require(actor, assignment.course, access.INSTRUCTORS)
    owner = into or actor
    with acting(owner, owner.course, access.INSTRUCTORS):
        copy = clone(assignment, owner.course)
        log(owner, "assignment copied", copy, source=assignment.pk)
    return copy


def clone(assignment: Assignment, course: Course) -> Assignment:
    """Copies the settings, rubric and calibration samples, and no dates or student data. Needs the course's lock."""
    copy = Assignment.objects.create(
        course=course,
        title=f"{assignment.title[:190]} (copy)" if course == assignment.course else assignment.title,
        phase=Phase.DRAFT if assignment.collects_work else Phase.CHECKING,
        **{name: getattr(assignment, name) for name in COPIED},
    )
    versions = {
        rubric.pk: Rubric.objects.create(assignment=copy, version=rubric.version, criteria=rubric.criteria)
        for rubric in assignment.rubrics.all()
    }
    copy_samples(assignment, copy, versions)
    return copy


def delete_assignment(actor: Member, assignment: Assignment) -> None:
    with acting(actor, assignment, access.INSTRUCTORS):
        if assignment.released_at:
            raise InputError("Its grades have been released, so it stays on record.")
        log(actor, "assignment deleted", assignment)
        assignment.delete()
        inputs_changed(assignment.course)


def _refuse_unsafe(assignment: Assignment, changed: set[str]) -> None:
    if "collects_work" in changed:
        raise InputError("Whether an assignment collects work is settled when it is created.")
    if "is_group_work" in changed and assignment.authorships.exists():
        raise InputError(
            "Work has been handed in, so it is too late to switch between group and individual work."
        )
    if not changed & SCALE:
        return
    if assignment.collects_work:
        raise InputError("The scale comes from the rubric. Change that instead.")
    if assignment.released_at:
        raise InputError("Grades have been released on this scale, so it cannot change.")
    given = [
        *Review.objects.filter(submission__assignment=assignment).values_list("score", flat=True).distinct(),
        *Check.objects.filter(submission__assignment=assignment).values_list("score", flat=True).distinct(),
        *Override.objects.filter(assignment=assignment, kind="submission").values_list("points", flat=True),
    ]
    for score in given:
        if score is not None and not assignment.scale_low <= score <= assignment.scale_high:
            raise InputError(f"A score of {score:g} has been given, and it would be off this scale.")
