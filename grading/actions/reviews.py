"""A student's reviewing: opening, drafting, submitting, reporting and rating."""

from django.db.models import F
from django.http import Http404

from grading import access, rubrics, visibility
from grading.actions.allocation import allocate_reviews
from grading.actions.base import acting, log
from grading.actions.estimates import inputs_changed
from grading.actions.roster import record_conflict
from grading.deadlines import Deadlines
from grading.models import Assignment, Member, Rating, Review, ReviewState, Rubric
from grading.models.review import REPORTED
from mechanisms.errors import InputError

MOST_REPORTS = 3


class StaleVersion(InputError):
    """Another tab has saved since this one loaded."""

    def __init__(self, version: int) -> None:
        super().__init__("This review was changed in another tab. Save again to keep what you see here.")
        self.version = version


def open_review(actor: Member, review: Review) -> None:
    """From now on no reallocation moves it."""
    visibility.require_reviewer(actor, review)
    if review.state != ReviewState.ASSIGNED:
        return
    # It needs no lock on the course, since an allocation locks the reviews that it may move.
    if Review.objects.filter(pk=review.pk, state=ReviewState.ASSIGNED).update(state=ReviewState.STARTED):
        review.state = ReviewState.STARTED
        return
    try:
        review.refresh_from_db(fields=["state"])
    except Review.DoesNotExist:
        raise Http404("That review has gone to someone else.") from None


def save_draft(actor: Member, review: Review, answers: rubrics.Answers, version: int | None = None) -> Review:
    """Keeps unfinished answers. One conditional update, since a whole class may be typing at once."""
    open_review(actor, review)
    rubric = _rubric_while_open(review)
    keys = {criterion["key"] for criterion in rubric.criteria}
    scores = {key: score for key, score in answers.criterion_scores.items() if key in keys}
    review.draft = rubrics.written(rubric, answers) | {"criterion_scores": scores}
    seen = review.version if version is None else version
    if not Review.objects.filter(pk=review.pk, version=seen).update(
        draft=review.draft, version=F("version") + 1
    ):
        raise StaleVersion(Review.objects.get(pk=review.pk).version)
    review.version = seen + 1
    return review


def submit_review(
    actor: Member, review: Review, answers: rubrics.Answers, version: int | None = None
) -> Review:
    """It can be submitted again until its deadline. The course is refitted within seconds."""
    open_review(actor, review)
    with acting(actor, review, access.STUDENTS):
        review.submission.assignment.__dict__.pop("rubric", None)
        fields = rubrics.scored(_rubric_while_open(review), answers)
        if version is not None and version != review.version:
            raise StaleVersion(review.version)
        done = {"state": ReviewState.SUBMITTED, "draft": None, "version": review.version + 1}
        for name, value in (
            fields | done | {"submitted_at": Deadlines(review.submission.assignment).now}
        ).items():
            setattr(review, name, value)
        review.save(update_fields=[*fields, *done, "submitted_at"])
        log(
            actor,
            "reviewed",
            review.submission,
            review=review.pk,
            score=review.score,
            criteria=review.criterion_scores,
        )
        inputs_changed(review.course, at_once=False)
    return review


def report(actor: Member, review: Review, problem: str, details: str = "") -> None:
    """Gives the review up, shows staff why, and finds the reviewer another where there is one."""
    open_review(actor, review)
    assignment = review.submission.assignment
    with acting(actor, review, access.STUDENTS):
        _rubric_while_open(review)
        if review.submitted_at or review.submission.is_calibration:
            raise InputError("This review can no longer be swapped. Write to the course staff.")
        if (
            actor.reviews.filter(submission__assignment=assignment, state__in=REPORTED).count()
            >= MOST_REPORTS
        ):
            raise InputError(
                f"You can swap {MOST_REPORTS} reviews in one assignment. Write to the course staff."
            )
        review.state, review.report = problem, details
        review.save(update_fields=["state", "report"])
        if problem == ReviewState.CONFLICT:
            for author in review.submission.authors.all():
                record_conflict(actor, author)
        log(actor, "review reported", review.submission, review=review.pk, problem=problem)
        allocate_reviews(assignment)


def rate_feedback(actor: Member, assignment: Assignment, number: int, is_helpful: bool) -> None:
    """`number` is the review's place in the actor's feedback, from 1."""
    access.require(actor, assignment.course, access.STUDENTS)
    received = visibility.reviews_received(actor, assignment)
    if not 1 <= number <= len(received):
        raise InputError("There is no such feedback.")
    Rating.objects.update_or_create(
        review=received[number - 1], member=actor, defaults={"is_helpful": is_helpful}
    )


def _rubric_while_open(review: Review) -> Rubric:
    assignment = review.submission.assignment
    if assignment.rubric is None or not Deadlines(assignment).takes_review(review):
        raise InputError("This review is closed. Ask the course staff to reopen it.")
    return assignment.rubric
