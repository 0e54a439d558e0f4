"""Staff taking a submission and grading it."""

from typing import Any

from django.utils import timezone

from grading import access, rubrics
from grading.actions.base import acting, log
from grading.actions.estimates import inputs_changed, record_uncertainty
from grading.models import Assignment, Check, Claim, Member, Submission
from grading.supervision import Supervision, appealed_work, open_claims
from mechanisms.errors import InputError


def claim_next(actor: Member, assignment: Assignment, shown: Claim | None = None) -> Claim | None:
    """Keeps a submission that nobody else holds for the actor: the one they hold already, or else the next.

    `shown` is the suggestion on the actor's screen, which they get if it is still free.
    """
    with acting(actor, assignment, access.STAFF):
        claims = open_claims(assignment)
        if held := claims.filter(member=actor).first():
            return held
        free = assignment.submissions.filter(checks=None, is_final=True).exclude(claim__in=claims)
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


def check_submission(
    actor: Member, submission: Submission, score: float | None = None, answers: rubrics.Answers | None = None
) -> Check:
    """Records the actor's grade, as a total or by the rubric, ends their claim, updates the curve and starts a refit."""
    assignment = submission.assignment
    with acting(actor, assignment, access.STAFF):
        if submission.authorships.filter(member=actor).exists():
            raise InputError("This is your own work, so a colleague must grade it.")
        if not Submission.objects.filter(pk=submission.pk, is_final=True).exists():
            raise InputError("Its authors can still replace it. Grade it once their deadline has passed.")
        if appealed_work(assignment).filter(pk=submission.pk).exists():
            raise InputError(
                "This grade was appealed, so a check of it would skew the class's. Regrade it on the appeal, or override it."
            )
        fields = _scored(assignment, score, answers or rubrics.Answers())
        if claim := open_claims(assignment).filter(submission=submission, member=actor).first():
            fields["minutes"] = (timezone.now() - claim.claimed_at).total_seconds() / 60
        own = submission.checks.filter(marker=actor.identifier)
        # Rewording keeps the check's date, by which its feedback belongs to a released grade.
        if not own.filter(score=fields["score"]).update(**fields):
            submission.checks.update_or_create(marker=actor.identifier, defaults=fields)
        check = own.get()
        Claim.objects.filter(submission=submission, member=actor).delete()
        log(actor, "checked", submission, check=check.pk, score=check.score, criteria=check.criterion_scores)
        _checks_changed(assignment)
    return check


def withdraw_check(actor: Member, check: Check) -> None:
    """A TA may withdraw their own grade, and an instructor anyone's."""
    submission = check.submission
    with acting(
        actor, submission.assignment, access.STAFF if check.marker == actor.identifier else access.INSTRUCTORS
    ):
        if submission.is_calibration and submission.checks.count() == 1:
            raise InputError("A sample needs its staff grade. Delete the sample instead.")
        log(actor, "check withdrawn", submission, check=check.pk)
        check.delete()
        _checks_changed(submission.assignment)


def _scored(assignment: Assignment, score: float | None, answers: rubrics.Answers) -> dict[str, Any]:
    if score is None and assignment.rubric:
        return rubrics.scored(assignment.rubric, answers)
    low, high = assignment.scale
    if score is None or not low <= score <= high:
        raise InputError(f"The grade must be from {low:g} to {high:g}.")
    return {
        "score": score,
        "rubric": None,
        "criterion_scores": {},
        "criterion_comments": {},
        "comment": answers.comment,
    }


def _checks_changed(assignment: Assignment) -> None:
    record_uncertainty(assignment)
    inputs_changed(assignment.course)
