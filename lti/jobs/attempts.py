"""One try at one grade: look at what the LMS holds, then write only over what is ours."""

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from grading.grades import scale_of
from lti import gradebook
from lti.actions.deliveries import share_of, why_blank
from lti.diagnosis import sentence
from lti.errors import PlatformError, Remedy
from lti.gradebook import Result
from lti.models import Delivery, DeliveryState, Family
from lti.services import Connection

# Moodle compares whole seconds, and refuses an equal time.
STAMP_GAP = timedelta(seconds=1)
QUICK_TRIES = 5
LONGEST_BACKOFF = 900
MOST_STRIKES = 8
BLOCKED_FIRST, BLOCKED_LONGEST, BLOCKED_TRIES = 300, 86_400, 40
IMPLAUSIBLE_SHARE = 2


@dataclass
class Outcome:
    verdict: dict[str, Any]
    """Holds only if the grade has not changed meanwhile."""
    facts: dict[str, Any] = field(default_factory=dict)
    """What happened at the LMS, which holds in any case."""
    error: PlatformError | None = None
    was_answered: bool = False


def attempt(
    connection: Connection, delivery: Delivery, subject: str | None, submitted_at: datetime | None
) -> Outcome:
    column, share, lms = delivery.column, share_of(delivery), connection.lms
    outcome = Outcome({})
    try:
        if subject is None:
            raise PlatformError(
                f"This student did not come from {lms}, so it has no place for the grade.", Remedy.NONE
            )
        if delivery.points is not None and (share is None or share < 0):
            raise PlatformError(sentence("{lms} cannot hold a grade below zero.", lms), Remedy.NONE)
        held = gradebook.results(connection, column.url, subject).get(subject, Result())
        outcome.was_answered = True
        ours = [
            delivery.accepted_share,
            *delivery.unconfirmed_shares,
            *([delivery.their_share] * delivery.may_overwrite),
        ]
        if not any(map(held.equals, [share, *ours])):
            outcome.verdict = conflict(connection, delivery, held)
            outcome.facts = {
                "unconfirmed_shares": [each for each in delivery.unconfirmed_shares if each != share]
            }
            return outcome
        # Another score that we never heard back about could still land, unless a later one is there to refuse it.
        if not held.equals(share, gradebook.EXACTLY) or any(
            each != share for each in delivery.unconfirmed_shares
        ):
            now = timezone.now()
            stamp = outcome.facts["stamped_at"] = max(
                now, (delivery.stamped_at or now - STAMP_GAP) + STAMP_GAP
            )
            maximum = scale_of(column.assignment, column.kind)[1]
            gradebook.send_score(
                connection, column.url, subject, delivery.points, maximum, stamp, held, submitted_at
            )
        outcome.facts |= {"accepted_share": share, "unconfirmed_shares": []}
        outcome.verdict = delivered(delivery)
    except PlatformError as error:
        outcome.error, outcome.verdict = error, setback(delivery, error, may_be_locked=outcome.was_answered)
    return outcome


def delivered(delivery: Delivery) -> dict[str, Any]:
    if delivery.points is None:
        return _settled(DeliveryState.WITHHELD, why_blank(delivery.status))
    return _settled(DeliveryState.SENT, "")


def conflict(connection: Connection, delivery: Delivery, held: Result) -> dict[str, Any]:
    lms, column = connection.lms, delivery.column
    if held.share is None:
        reason = f"Someone removed this grade in {lms}."
    elif held.share > IMPLAUSIBLE_SHARE:
        reason = f"Someone entered another grade in {lms}."
    else:
        maximum = scale_of(column.assignment, column.kind)[1]
        has = "{lms} has " if held.maximum == maximum else "{lms} has the equivalent of "
        amount = f"{round(held.share * maximum, 2):g} of {maximum:g}"
        reason = sentence(f"{has}{amount}: it was edited or capped there.", lms)
    if connection.registration.family == Family.MOODLE and column.kind == "submission":
        reason += " Moodle keeps an overridden grade until you untick Overridden in its gradebook."
    return _settled(DeliveryState.CONFLICT, reason) | {"their_share": held.share}


def setback(delivery: Delivery, error: PlatformError, may_be_locked: bool = False) -> dict[str, Any]:
    attempts = delivery.attempts + 1
    strikes = delivery.strikes + (error.remedy != Remedy.WAIT)
    state, reason, seconds = DeliveryState.WAITING, str(error), backoff(attempts - QUICK_TRIES)
    if error.remedy == Remedy.NONE:
        return _settled(DeliveryState.FAILED, reason)
    if error.remedy == Remedy.STAFF or (error.remedy == Remedy.TRY_A_FEW_TIMES and strikes >= MOST_STRIKES):
        # Teachers mend these in the LMS and forget to come back, so we look again now and then.
        waits = strikes - (1 if error.remedy == Remedy.STAFF else MOST_STRIKES)
        state, seconds = DeliveryState.BLOCKED, min(BLOCKED_FIRST * 2 ** min(waits, 10), BLOCKED_LONGEST)
        if error.status == 500 and may_be_locked:
            reason += " If the column or the grade is locked there, unlock it."
    is_given_up = state == DeliveryState.BLOCKED and strikes >= BLOCKED_TRIES
    due_at = None if is_given_up else timezone.now() + timedelta(seconds=max(seconds, error.retry_after))
    return {"state": state, "reason": reason, "attempts": attempts, "strikes": strikes, "due_at": due_at}


def backoff(failures: int) -> float:
    return min(2.0 ** min(max(failures, 0), 12), LONGEST_BACKOFF) * random.uniform(1, 1.25)


def _settled(state: str, reason: str) -> dict[str, Any]:
    return {
        "state": state,
        "reason": reason,
        "due_at": None,
        "attempts": 0,
        "strikes": 0,
        "may_overwrite": False,
    }
