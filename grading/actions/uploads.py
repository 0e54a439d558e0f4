"""Taking in a file: kept as it came until staff have seen the preview, then imported whole or not at all."""

from collections.abc import Iterable
from datetime import timedelta

from django.core.files import File
from django.utils import timezone

from gradefiles import MAX_BYTES
from grading import access
from grading.actions.base import acting, log
from grading.actions.estimates import inputs_changed
from grading.importing import UNNAMED, Part, ScoreImport
from grading.models import (
    Assignment,
    Authorship,
    Check,
    Course,
    Member,
    Review,
    ReviewState,
    Submission,
    Upload,
)
from mechanisms.errors import InputError

UPLOAD_LASTS = timedelta(days=1)


def receive(
    actor: Member, into: Assignment | Course, kind: str, file: File, columns: dict[str, str] | None = None
) -> Upload:
    """Scores go into an assignment, and a roster into a course."""
    access.require(actor, into.course, access.INSTRUCTORS)
    assignment = into if isinstance(into, Assignment) else None
    if assignment and assignment.collects_work:
        raise InputError("This assignment is reviewed here, so it takes no file of scores.")
    if file.size > MAX_BYTES:
        raise InputError(f"The file is larger than {MAX_BYTES // 10**6} MB.")
    return Upload.objects.create(
        course=into.course,
        assignment=assignment,
        kind=kind,
        file_name=str(file.name),
        content=file.read(),
        columns=columns or {},
    )


def choose_columns(actor: Member, upload: Upload, columns: dict[str, str]) -> None:
    access.require(actor, upload.course, access.INSTRUCTORS)
    upload.columns = columns
    upload.save(update_fields=["columns"])


def confirm(actor: Member, upload: Upload) -> list[Assignment]:
    """Adds the file's scores and replaces those that it gives anew. It removes nothing. Starts a refit."""
    reading = ScoreImport(upload)
    with acting(actor, upload.course, access.INSTRUCTORS):
        if not Upload.objects.filter(pk=upload.pk).delete()[0]:
            raise InputError("This file has been imported already.")
        for part in reading.parts:
            _import(actor, part, reading.is_staff)
        inputs_changed(upload.course)
    return [part.assignment for part in reading.parts]


def forget_old_uploads() -> None:
    old = Upload.objects.filter(created_at__lt=timezone.now() - UPLOAD_LASTS)
    if old.exists():
        old.delete()


def _import(actor: Member, part: Part, is_staff: bool) -> None:
    assignment = part.assignment
    if not assignment.pk:
        assignment.save()
    if part.name != UNNAMED:
        Assignment.objects.filter(pk=assignment.pk).update(name_in_files=part.name)
    people = {
        *part.authors,
        *(() if is_staff else (reviewer for _, reviewer in [*part.scores, *part.undone])),
    }
    members = _members(assignment.course, people)
    submissions = _submissions(assignment, part.authors, members)
    model: type[Check | Review] = Check if is_staff else Review
    changes = {
        pair: score for pair, score in part.scores.items() if part.stored.get(pair, (0, None))[1] != score
    }
    model.objects.bulk_create(
        (
            model(  # type: ignore[misc]
                submission_id=submissions[author],
                score=score.total,
                criterion_scores=score.by_criterion,
                **(
                    {"marker": scorer}
                    if is_staff
                    else {"reviewer_id": members[scorer], "state": ReviewState.SUBMITTED}
                ),
            )
            for (author, scorer), score in changes.items()
        ),
        batch_size=2000,
        update_conflicts=True,
        unique_fields=["submission", "marker" if is_staff else "reviewer"],
        update_fields=["score", "criterion_scores", "checked_at" if is_staff else "state"],
    )
    undone = (
        Review(submission_id=submissions[author], reviewer_id=members[who]) for author, who in part.undone
    )
    Review.objects.bulk_create(undone, batch_size=2000, ignore_conflicts=True)
    replaced = {part.stored[pair][0]: part.stored[pair][1].total for pair in changes if pair in part.stored}
    log(
        actor,
        "checks imported" if is_staff else "reviews imported",
        assignment,
        new=part.new,
        replaced=replaced,
    )


def _members(course: Course, identifiers: Iterable[str]) -> dict[str, int]:
    members = dict(course.members.values_list("identifier", "pk"))
    new = [
        Member(course=course, identifier=identifier)
        for identifier in sorted(set(identifiers) - members.keys())
    ]
    return members | {
        member.identifier: member.pk for member in Member.objects.bulk_create(new, batch_size=2000)
    }


def _submissions(assignment: Assignment, authors: list[str], members: dict[str, int]) -> dict[str, int]:
    known = dict(assignment.submissions.values_list("label", "pk"))
    new = Submission.objects.bulk_create(
        (Submission(assignment=assignment, label=author) for author in authors if author not in known),
        batch_size=2000,
    )
    Authorship.objects.bulk_create(
        (Authorship(assignment=assignment, submission=work, member_id=members[work.label]) for work in new),
        batch_size=2000,
    )
    return known | {work.label: work.pk for work in new}
