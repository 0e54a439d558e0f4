"""What staff can do about a peer's review."""

from datetime import timedelta

from django.utils import timezone

from grading import access
from grading.actions.base import acting, log
from grading.actions.estimates import inputs_changed
from grading.actions.messages import tell
from grading.models import Member, Review, ReviewState
from grading.models.review import REPORTED
from mechanisms.errors import InputError

REOPENED_FOR = timedelta(days=3)
STEPS = ("exclude", "restore", "reopen", "hide", "show")


def moderate(actor: Member, review: Review, step: str) -> Review:
    """An excluded review counts for no grade, its reviewer's included. Hiding keeps the score and withholds the words."""
    with acting(actor, review, access.STAFF):
        if step not in STEPS:
            raise InputError(f"Choose one of: {', '.join(STEPS)}.")
        was_excluded = review.is_excluded
        if step in ("exclude", "restore"):
            review.is_excluded = step == "exclude"
        elif step in ("hide", "show"):
            review.comments_hidden = step == "hide"
        else:
            _reopen(review)
        review.save(update_fields=["is_excluded", "comments_hidden", "reopened_until", "state"])
        log(actor, "review moderated", review.submission, review=review.pk, step=step)
        if review.is_excluded != was_excluded or step == "reopen":
            inputs_changed(review.course)
    return review


def _reopen(review: Review) -> None:
    assignment = review.submission.assignment
    if review.state in REPORTED or review.submission.is_calibration or not assignment.collects_work:
        raise InputError("That review cannot be reopened.")
    review.reopened_until = timezone.now() + REOPENED_FOR
    # An excluded score counts again only once it has been given anew.
    if review.is_excluded:
        review.is_excluded, review.state = False, ReviewState.STARTED
    tell(
        assignment,
        [review.reviewer_id],
        f"Staff have reopened one of your reviews for {REOPENED_FOR.days} days.",
    )
