"""Samples with a staff grade, on which students practise and from which the model learns their habits."""

from collections.abc import Mapping, Sequence

from django.core.files import File

from grading import access, rubrics
from grading.actions import attachments
from grading.actions.base import acting, log
from grading.actions.estimates import inputs_changed
from grading.deadlines import Deadlines
from grading.models import Assignment, Check, Member, Phase, Review, Rubric, Submission
from mechanisms.errors import InputError

MOST_SAMPLES = 10


def add_sample(
    actor: Member,
    assignment: Assignment,
    answers: rubrics.Answers,
    text: str = "",
    files: Sequence[File] = (),
) -> Submission:
    access.require(actor, assignment.course, access.STAFF)
    with attachments.stored(files) as stored, acting(actor, assignment, access.STAFF):
        if (
            assignment.rubric is None
            or assignment.submissions.filter(is_calibration=True).count() >= MOST_SAMPLES
        ):
            raise InputError(f"Only an assignment with a rubric has samples, and at most {MOST_SAMPLES}.")
        sample = Submission(assignment=assignment, is_calibration=True)
        attachments.fill(sample, text, stored)
        check = Check.objects.create(
            submission=sample, marker=actor.identifier, **rubrics.scored(assignment.rubric, answers)
        )
        log(actor, "sample added", sample, score=check.score)
    return sample


def delete_sample(actor: Member, sample: Submission) -> None:
    with acting(actor, sample, access.STAFF):
        if not sample.is_calibration:
            raise InputError("Only a calibration sample can be deleted.")
        log(actor, "sample deleted", sample)
        sample.delete()
        inputs_changed(sample.course)


def practise(actor: Member, assignment: Assignment, number: int) -> Review:
    """The actor's review of the assignment's sample of that number, made when first asked for."""
    with acting(actor, assignment, access.STUDENTS):
        samples = list(assignment.submissions.filter(is_calibration=True).order_by("pk"))
        if assignment.phase == Phase.DRAFT or not 1 <= number <= len(samples):
            raise InputError("There is no such sample.")
        if review := actor.reviews.filter(submission=samples[number - 1]).first():
            return review
        deadlines = Deadlines(assignment)
        if not deadlines.is_open(deadlines.review(actor.pk)):
            raise InputError("Practice closed with the reviews.")
        return Review.objects.create(submission=samples[number - 1], reviewer=actor)


def copy_samples(source: Assignment, copy: Assignment, versions: Mapping[int, Rubric]) -> None:
    for sample in source.submissions.filter(is_calibration=True).order_by("pk"):
        twin = Submission.objects.create(
            assignment=copy, is_calibration=True, text=sample.text, receipt=sample.receipt
        )
        for attachment in sample.attachments.all():
            attachments.duplicate(attachment, twin)
        for check in sample.checks.all():
            check.pk, check.submission, check.rubric = None, twin, versions.get(check.rubric_id or 0)
            check.save()
