"""All that a student may see. Pages, the API and files give a student only what is built here.

Review is double-blind, so nothing here carries another student's name or id, a submission's id or label,
a file's name or a time at which someone else did something.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

from django.db.models import QuerySet
from django.http import Http404

from grading import rubrics
from grading.deadlines import Deadlines
from grading.explanations import explain
from grading.grades import Standing, scale_of, standing_grades
from grading.models import (
    Assignment,
    Attachment,
    Check,
    GradeKind,
    Member,
    Phase,
    Rating,
    Review,
    ReviewState,
    Submission,
)
from grading.models.review import REPORTED

Seen = dict[str, Any]
SHORTEST_MASKED = 5


def assignments(viewer: Member) -> QuerySet[Assignment]:
    everything = viewer.course.assignments.all()
    return everything if viewer.is_staff else everything.exclude(phase=Phase.DRAFT)


def require_reviewer(viewer: Member, review: Review) -> None:
    if (
        review.reviewer_id != viewer.pk
        or review.state in REPORTED
        or not review.submission.assignment.collects_work
    ):
        raise Http404("No Review matches the given query.")


def require_author_or_staff(viewer: Member, attachment: Attachment) -> None:
    if not (viewer.is_staff or attachment.submission.authorships.filter(member=viewer).exists()):
        raise Http404("No Attachment matches the given query.")


def own_submission(student: Member, assignment: Assignment) -> Submission | None:
    return Submission.objects.filter(assignment=assignment, authors=student.pk or 0).first()


def receipt(submission: Submission, deadlines: Deadlines) -> Seen:
    """What its own authors see of a submission."""
    authors = list(submission.authors.order_by("name"))
    due = deadlines.submission(author.pk for author in authors)
    return {
        "receipt": submission.receipt,
        "submitted_at": submission.submitted_at,
        "is_late": bool(
            due and submission.submitted_at and submission.submitted_at > due + submission.assignment.grace
        ),
        "authors": [str(author) for author in authors],
        "text": submission.text,
        "files": [
            {"id": file.pk, "name": file.name, "size": file.size}
            for file in submission.attachments.defer("text")
        ],
    }


def anonymous_work(submission: Submission) -> Seen:
    mask = _masking(submission.authors.all())
    files = [
        {
            "number": number,
            "name": anonymous_name(number, file),
            "kind": file.kind,
            "pages": file.pages,
            "text": mask(file.text),
        }
        for number, file in enumerate(submission.attachments.all(), 1)
    ]
    return {"text": mask(submission.text), "files": files}


def anonymous_name(number: int, attachment: Attachment) -> str:
    return f"file-{number}{attachment.extension}"


def anonymous_content(attachment: Attachment) -> bytes:
    with attachment.anonymous.open() as file:
        content = file.read()
    if attachment.content_type.startswith("text/"):
        return _masking(attachment.submission.authors.all())(content.decode(errors="replace")).encode()
    return content


def reviews_to_do(student: Member, deadlines: Deadlines) -> list[Seen]:
    own = Review.objects.of_classmates().filter(
        reviewer=student.pk or 0, submission__assignment=deadlines.assignment
    )
    reviews = (
        own.exclude(state__in=REPORTED)
        .select_related("submission")
        .defer("submission__text")
        .order_by("is_extra", "pk")
    )
    return (
        [_summary(review, deadlines) | {"number": number} for number, review in enumerate(reviews, 1)]
        if deadlines.assignment.collects_work
        else []
    )


def samples_to_practise(student: Member, assignment: Assignment) -> list[Seen]:
    samples = assignment.submissions.filter(is_calibration=True).order_by("pk").values_list("pk", flat=True)
    done = set(
        Review.objects.filter(
            reviewer=student.pk or 0, submission__in=samples, state=ReviewState.SUBMITTED
        ).values_list("submission", flat=True)
    )
    return [{"number": number, "is_done": pk in done} for number, pk in enumerate(samples, 1)]


def own_answers(review: Review) -> Seen:
    return review.draft or rubrics.answers_given(review, review.submission.assignment.rubric)


def own_review(review: Review) -> Seen:
    submission = review.submission
    shows_answer = submission.is_calibration and review.state == ReviewState.SUBMITTED
    return _summary(review, Deadlines(submission.assignment)) | {
        "is_practice": submission.is_calibration,
        "version": review.version,
        "has_draft": review.draft is not None,
        "answers": own_answers(review),
        "work": anonymous_work(submission),
        "staff_answers": [feedback_of(check, submission.assignment) for check in submission.checks.all()]
        if shows_answer
        else [],
    }


def reviews_received(student: Member, assignment: Assignment) -> list[Review]:
    """Nothing before release. Ids are shuffled at allocation, so their order gives nobody away."""
    if not assignment.released_at:
        return []
    received = Review.objects.counted().filter(
        submission__assignment=assignment, submission__authors=student.pk or 0
    )
    return list(received.select_related("reviewer", "rubric").order_by("score", "pk"))


def feedback(student: Member, assignment: Assignment) -> list[Seen]:
    reviews = reviews_received(student, assignment)
    rated = dict(
        Rating.objects.filter(member=student.pk or 0, review__in=reviews).values_list("review", "is_helpful")
    )
    peers = [
        feedback_of(
            review, assignment, (lambda text: "") if review.comments_hidden else _masking([review.reviewer])
        )
        | {"number": number, "comments_hidden": review.comments_hidden, "is_helpful": rated.get(review.pk)}
        for number, review in enumerate(reviews, 1)
    ]
    checks = Check.objects.filter(
        submission__assignment=assignment, submission__authors=student.pk or 0
    ).select_related("rubric")
    # A check made after release only proposes a change, so it shows once that has been accepted.
    grade = assignment.grades.filter(member=student.pk or 0, kind=GradeKind.SUBMISSION).first()
    return [
        *(
            feedback_of(check, assignment)
            for check in checks
            if grade and check.checked_at <= grade.released_at
        ),
        *peers,
    ]


def feedback_of(scoring: Review | Check, assignment: Assignment, mask: Callable[[str], str] = str) -> Seen:
    """A review or check under the rubric that it was written for, in today's wording."""
    titles = {each["key"]: each["title"] for each in assignment.rubric.criteria} if assignment.rubric else {}
    criteria = (
        scoring.rubric.criteria
        if scoring.rubric
        else [{"key": key, "title": key, "points": None} for key in scoring.criterion_scores]
    )
    return {
        "from_staff": isinstance(scoring, Check),
        "score": scoring.score,
        "comment": mask(scoring.comment),
        "criteria": [
            {
                "title": titles.get(each["key"], each["title"]),
                "score": scoring.criterion_scores.get(each["key"]),
                "out_of": each["points"],
                "comment": mask(scoring.criterion_comments.get(each["key"], "")),
            }
            for each in criteria
        ],
    }


def grades(student: Member, deadlines: Deadlines) -> list[Seen]:
    standing = standing_grades(deadlines.assignment, [student.pk or 0])
    return [
        _grade(student, deadlines, kind, standing[student.pk, kind])
        for kind in GradeKind.values
        if (student.pk, kind) in standing
    ]


def messages(student: Member, assignment: Assignment) -> list[Any]:
    return list(
        assignment.messages.filter(member=student.pk or 0).order_by("-pk").values("text", "created_at")[:3]
    )


def _grade(student: Member, deadlines: Deadlines, kind: str, grade: Standing) -> Seen:
    assignment = deadlines.assignment
    whose = {"member": student, "kind": kind}
    if grade.is_override:
        explanation = list(filter(None, ["Staff set this grade.", assignment.overrides.get(**whose).reason]))
    else:
        explanation = explain(kind, grade.status, grade.points, assignment.grades.get(**whose).basis)
    appeal = assignment.appeals.filter(**whose).values("reason", "response", "decided_at").first()
    until = deadlines.appeal(grade.since, student.pk)
    return {
        "kind": kind,
        "status": grade.status,
        "points": grade.points,
        "out_of": scale_of(assignment, kind)[1],
        "explanation": explanation,
        "appeal": appeal,
        "appeal_until": until if appeal is None and deadlines.is_open(until) else None,
    }


def _summary(review: Review, deadlines: Deadlines) -> Seen:
    return {
        "id": review.pk,
        "state": review.state,
        "score": review.score if review.state == ReviewState.SUBMITTED else None,
        "is_extra": review.is_extra,
        "is_excluded": review.is_excluded,
        "is_open": deadlines.takes_review(review),
    }


def _masking(people: Iterable[Member]) -> Callable[[str], str]:
    """Takes out these people's full names, addresses and ids, which students often sign their work with."""
    marks = {
        mark
        for person in people
        for mark in (person.email, person.identifier, *person.lms_ids.values())
        if not mark.isalpha()
    }
    marks |= {person.name for person in people if " " in person.name}
    patterns = [
        r"\s+".join(map(re.escape, mark.split()))
        for mark in sorted(marks, key=len, reverse=True)
        if len(mark) >= SHORTEST_MASKED
    ]
    if not patterns:
        return str
    signature = re.compile(rf"(?<![^\W_])(?:{'|'.join(patterns)})(?![^\W_])", re.IGNORECASE)
    return lambda text: signature.sub("[name removed]", text)
