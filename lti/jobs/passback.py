"""The job that empties one registration's outbox. There is one such job, so each grade has one sender."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from django.db.models import F, Min, QuerySet
from django.utils import timezone

from grading.actions.base import changing
from grading.grades import SUBMISSION
from grading.jobs import runner
from lti.actions.deliveries import JOB, share_of
from lti.errors import PlatformError, Remedy
from lti.jobs import columns
from lti.jobs.attempts import Outcome, attempt, backoff, setback
from lti.models import Column, ColumnState, Delivery, DeliveryState, Enrolment, Registration
from lti.services import LONGEST_PAUSE, Connection

logger = logging.getLogger(__name__)

SENDERS = 6
BATCH = 120
# A run then gives way to other jobs, and goes on in the next.
TURN_SECONDS = 10
WORTH_WAITING = timedelta(seconds=3)
SILENCES_IN_AN_OUTAGE = SENDERS


def outbox(registration: Registration | int) -> QuerySet[Delivery]:
    return Delivery.objects.filter(column__assignment__course__lms__registration=registration)


def send_grades(run: runner.Run) -> None:
    registration = Registration.objects.filter(
        pk=run.subject, is_active=True, resumes_at__lte=timezone.now()
    ).first()
    if registration is None:
        return
    with Connection(registration) as connection:
        sender = Sender(connection)
        while not sender.outage and run.held().exists():
            if time.monotonic() > sender.ends:
                runner.request(JOB, registration.pk, None)
                break
            if not sender.take_a_step():
                break
            connection.share_tokens()
    row = Registration.objects.filter(pk=registration.pk)
    if sender.outage:
        pause = max(backoff(registration.outages + 1), sender.outage.retry_after)
        row.update(outages=F("outages") + 1, resumes_at=timezone.now() + timedelta(seconds=pause))
    elif registration.outages:
        row.update(outages=0)


class Sender:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.registration = connection, connection.registration
        self.ends = time.monotonic() + TURN_SECONDS
        self.outage: PlatformError | None = None
        self._silences = 0

    def take_a_step(self) -> bool:
        """Sends a batch, waits for a retry or reads a column back. False when nothing is left for now."""
        now, waiting = timezone.now(), outbox(self.registration)
        ours = Column.objects.filter(assignment__course__lms__registration=self.registration)
        ours = ours.select_related("assignment__course")
        if first := waiting.filter(due_at__lte=now).order_by("due_at", "pk").first():
            self._send(ours.get(pk=first.column_id))
        elif (soon := waiting.aggregate(at=Min("due_at"))["at"]) and soon < now + WORTH_WAITING:
            time.sleep(max(0, (soon - timezone.now()).total_seconds()))
        elif column := ours.filter(check_at__lte=now).order_by("check_at").first():
            columns.read_back(self.connection, column)
        else:
            return False
        return True

    def _send(self, column: Column) -> None:
        due = column.deliveries.filter(due_at__lte=timezone.now()).order_by("due_at", "pk")
        if column.state == ColumnState.UNKNOWN:
            try:
                columns.locate(self.connection, column)
            except PlatformError as error:
                with changing(column.assignment.course):
                    if first := due.first():
                        due.update(**setback(first, error))
            return
        batch = self._claim(column, due)
        members = [delivery.member_id for delivery in batch]
        subjects = dict(Enrolment.objects.filter(member__in=members).values_list("member", "subject"))
        work = column.assignment.authorships.filter(member__in=members if column.kind == SUBMISSION else [])
        handed_in = dict(work.values_list("member", "submission__submitted_at"))
        with ThreadPoolExecutor(SENDERS) as pool:
            outcomes = list(
                pool.map(self._attempt, batch, map(subjects.get, members), map(handed_in.get, members))
            )
        self._record(
            column, [(row, outcome) for row, outcome in zip(batch, outcomes, strict=True) if outcome]
        )

    def _claim(self, column: Column, due: QuerySet[Delivery]) -> list[Delivery]:
        """Notes each score before it leaves, so that after a crash we still know it for our own."""
        with changing(column.assignment.course, quietly=True):
            batch = list(due[:BATCH])
            unnoted = [row for row in batch if share_of(row) not in row.unconfirmed_shares]
            for row in unnoted:
                row.unconfirmed_shares.append(share_of(row))
            Delivery.objects.bulk_update(unnoted, ["unconfirmed_shares"])
        return batch

    def _attempt(
        self, delivery: Delivery, subject: str | None, submitted_at: datetime | None
    ) -> Outcome | None:
        if self.outage or time.monotonic() > self.ends:
            return None
        try:
            outcome = attempt(self.connection, delivery, subject, submitted_at)
        except Exception as error:
            # Only the kind of error is logged, since its text could hold a token.
            logger.error("Delivery %s failed with %s.", delivery.pk, type(error).__name__)
            return Outcome(
                setback(delivery, PlatformError("An unexpected error stopped it.", Remedy.TRY_A_FEW_TIMES))
            )
        problem = outcome.error
        is_silence = problem and problem.remedy == Remedy.WAIT and not outcome.was_answered
        self._silences = self._silences + 1 if is_silence else 0
        if problem and (self._silences >= SILENCES_IN_AN_OUTAGE or problem.retry_after > LONGEST_PAUSE):
            self.outage = problem
        return outcome

    def _record(self, column: Column, outcomes: list[tuple[Delivery, Outcome]]) -> None:
        with changing(column.assignment.course):
            unmoved = Column.objects.filter(pk=column.pk, url=column.url)
            if not unmoved.exists():
                return
            for delivery, outcome in outcomes:
                row = Delivery.objects.filter(pk=delivery.pk)
                if not row.filter(version=delivery.version).update(**outcome.verdict, **outcome.facts):
                    row.update(**outcome.facts)
            if any("stamped_at" in outcome.facts for _, outcome in outcomes):
                unmoved.update(check_at=timezone.now())
            if any(outcome.error and outcome.error.status == 404 for _, outcome in outcomes):
                unmoved.update(state=ColumnState.MISSING)
            if self.outage:
                untried = Delivery.objects.filter(
                    column__assignment=column.assignment, state=DeliveryState.WAITING
                )
                untried.filter(reason="").update(reason=str(self.outage))
