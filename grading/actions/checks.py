"""Staff taking a submission and grading it."""

from grading import access
from grading.actions.base import acting, log
from grading.actions.estimates import inputs_changed, record_uncertainty
from grading.models import Assignment, Check, Claim, Member, Submission
from grading.supervision import Supervision, open_claims
from mechanisms.errors import InputError


def claim_next(actor: Member, assignment: Assignment, shown: Claim | None = None) -> Claim | None:
    """Keeps a submission that nobody else holds for the actor: the one they hold already, or else the next.

    `shown` is the suggestion on the actor's screen, which they get if it is still free.
    """
    with acting(actor, assignment, access.STAFF):
        claims = open_claims(assignment)
        if held := claims.filter(member=actor).first():
            return held
        free = assignment.submissions.filter(checks=None).exclude(claim__in=claims)
        if shown and free.filter(pk=shown.submission_id).exists():
            submission_id, reason = shown.submission_id, shown.reason
        elif suggestion := Supervision(assignment).suggestion(actor):
            submission_id, reason = suggestion.submission.pk, suggestion.reason
        else:
            return None
        Claim.objects.filter(submission=submission_id).delete()
        return Claim.objects.create(submission_id=submission_id, member=actor, reason=reason)


def give_back(actor: Member, assignment: Assignment) -> None:
    with acting(actor, assignment, access.STAFF):
        actor.claims.filter(submission__assignment=assignment).delete()


def check_submission(actor: Member, submission: Submission, score: float) -> Check:
    """Records the actor's grade, ends their claim, updates the curve and starts a refit."""
    assignment = submission.assignment
    with acting(actor, assignment, access.STAFF):
        low, high = assignment.scale
        if not low <= score <= high:
            raise InputError(f"The grade must be from {low:g} to {high:g}.")
        check, _ = Check.objects.update_or_create(
            submission=submission, marker=actor.identifier, defaults={"score": score, "criterion_scores": {}}
        )
        Claim.objects.filter(submission=submission, member=actor).delete()
        log(actor, "checked", submission, check=check.pk, score=score)
        _checks_changed(assignment)
    return check


def withdraw_check(actor: Member, check: Check) -> None:
    """A TA may withdraw their own grade, and an instructor anyone's."""
    assignment = check.submission.assignment
    with acting(actor, assignment, access.STAFF if check.marker == actor.identifier else access.INSTRUCTORS):
        log(actor, "check withdrawn", check.submission, check=check.pk)
        check.delete()
        _checks_changed(assignment)


def _checks_changed(assignment: Assignment) -> None:
    record_uncertainty(assignment)
    inputs_changed(assignment.course)
