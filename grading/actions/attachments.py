"""Storing uploaded work, with the anonymous copy that reviewers get."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from gradefiles.work import MAX_FILE_BYTES, anonymise
from grading.models import Attachment, Submission
from grading.models.fields import MAX_TEXT
from mechanisms.errors import InputError

MOST_FILES = 10


@contextmanager
def stored(files: Sequence[File]) -> Iterator[list[Attachment]]:
    """Cleans and stores files before the transaction that attaches them, and removes them if that fails."""
    _refuse_too_many(len(files))
    attachments: list[Attachment] = []
    try:
        attachments.extend(map(_store, files))
        yield attachments
    except BaseException:
        _remove([name for attachment in attachments for name in _paths(attachment)])
        raise


def fill(submission: Submission, text: str, attachments: list[Attachment], keep: Sequence[int] = ()) -> None:
    """Saves the submission with this text, these new files and the old ones in `keep`."""
    if len(text) > MAX_TEXT:
        raise InputError(f"The text holds at most {MAX_TEXT:,} characters.")
    digests = [attachment.digest for attachment in attachments]
    if submission.pk:
        submission.attachments.exclude(pk__in=keep).delete()
        digests[:0] = submission.attachments.values_list("digest", flat=True)
    _refuse_too_many(len(digests))
    if not (digests or text.strip()):
        raise InputError("There is nothing to hand in: add text or a file.")
    submission.receipt = hashlib.sha256("\n".join([*digests, text]).encode()).hexdigest()
    submission.text = text
    submission.save()
    for attachment in attachments:
        attachment.submission = submission
        attachment.save()


def duplicate(attachment: Attachment, submission: Submission) -> None:
    """Each attachment owns its files, so that deleting one never breaks another."""
    attachment.pk, attachment.submission = None, submission
    for field in (attachment.original, attachment.anonymous):
        with default_storage.open(field.name) as file:
            field.save("", file, save=False)
    attachment.save()


@receiver(post_delete, sender=Attachment)
def remove_files(instance: Attachment, **_: Any) -> None:
    paths = _paths(instance)
    transaction.on_commit(lambda: _remove(paths), robust=True)


def _store(file: File) -> Attachment:
    name = str(file.name)
    if file.size > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than {MAX_FILE_BYTES // 10**6} MB.")
    data = file.read()
    try:
        clean = anonymise(data, name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    attachment = Attachment(
        name=name[-255:],
        size=len(data),
        digest=hashlib.sha256(data).hexdigest(),
        extension=clean.extension,
        content_type=clean.content_type,
        kind=clean.kind,
        pages=clean.pages,
        text=clean.text.replace("\0", ""),
    )
    attachment.original.save("", ContentFile(data), save=False)
    attachment.anonymous.save("", ContentFile(clean.data), save=False)
    return attachment


def _paths(attachment: Attachment) -> list[str]:
    return [str(attachment.original.name), str(attachment.anonymous.name)]


def _remove(paths: list[str]) -> None:
    for path in paths:
        default_storage.delete(path)


def _refuse_too_many(count: int) -> None:
    if count > MOST_FILES:
        raise InputError(f"A submission holds at most {MOST_FILES} files.")
