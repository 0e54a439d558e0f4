"""The job that mails a course's messages, one to an envelope so that no address is shared."""

import smtplib
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core import mail
from django.utils import timezone

from grading.jobs import runner
from grading.models import Job, JobState, Message
from mechanisms.errors import InputError

RETRY_AFTER = timedelta(minutes=2)
GIVE_UP_AFTER = timedelta(days=3)


def send_mail(run: runner.Run) -> None:
    waiting = Message.objects.filter(member__course=run.subject, awaits_mail=True)
    waiting.filter(created_at__lt=timezone.now() - GIVE_UP_AFTER).update(awaits_mail=False)
    try:
        with mail.get_connection() as connection:
            for message in waiting.select_related("member__course", "assignment"):
                about = ": ".join(str(part) for part in (message.member.course, message.assignment) if part)
                body = f"{message.text}\n\n{settings.PUBLIC_URL}{message.path}\n"
                # One bad address must not hold up the class; the message is on their page too.
                with suppress(smtplib.SMTPRecipientsRefused, ValueError):
                    mail.EmailMessage(
                        " ".join(about.split()), body, to=[message.member.email], connection=connection
                    ).send()
                Message.objects.filter(pk=message.pk).update(awaits_mail=False)
    except OSError as error:
        raise InputError(
            f"The mail server did not take the messages ({type(error).__name__}). They will be sent again."
        ) from error


def retry_mail() -> None:
    """The tick's step."""
    for job in Job.objects.filter(
        kind="mail", state=JobState.FAILED, heartbeat_at__lt=timezone.now() - RETRY_AFTER
    ):
        runner.request("mail", job.subject, job.course)
