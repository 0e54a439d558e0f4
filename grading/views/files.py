"""The ways to an uploaded file."""

from django.http.response import HttpResponseBase

from grading import access, files, visibility
from grading.actions.reviews import open_review
from grading.models import Assignment, Attachment, Review, Submission
from grading.views.base import Request, page_of


@page_of(Attachment, access.PARTICIPANTS)
def original(request: Request, attachment: Attachment) -> HttpResponseBase:
    visibility.require_author_or_staff(request.member, attachment)
    return files.original(attachment)


@page_of(Review, access.STUDENTS)
def for_reviewer(request: Request, review: Review, **which: int) -> HttpResponseBase:
    open_review(request.member, review)
    return files.anonymous(review.submission, **which)


@page_of(Assignment, access.STUDENTS)
def for_author(request: Request, assignment: Assignment, **which: int) -> HttpResponseBase:
    return files.anonymous(visibility.own_submission(request.member, assignment), **which)


@page_of(Submission, access.STAFF)
def for_staff(request: Request, submission: Submission, **which: int) -> HttpResponseBase:
    return files.anonymous(submission, **which)
